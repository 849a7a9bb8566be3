#include "libcg/read/perf/rules.h"

#include "libsym/unwind/unwind.h"

const struct sym_rule *pf_rule_of(struct pf_decoder *decoder, uint32_t frame)
{
	ut_cover(&decoder->rules, frame + 1);
	struct pf_cached_rule *cached = &decoder->rules.at[frame];
	if (!cached->is_known) {
		const struct cg_frame_key *key = &decoder->shard->frames.at[frame].key;
		decoder->unwinder = decoder->unwinder ? decoder->unwinder
						      : sym_unwinder_create(decoder->recording->native);
		*cached = (struct pf_cached_rule){
			sym_unwinder_rule(decoder->unwinder, key->image, key->address), true};
	}
	return cached->rule;
}
