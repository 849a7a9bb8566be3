#include "libcg/read/perf/samplers.h"

static struct cg_context context_of_event(const struct cg_loader *loader, const struct pf_attr *attr)
{
	enum { RAW_EVENT = 4 };
	struct cg_context context = cg_loader_context(loader, attr->event);
	context.numbers[CG_PERIOD] = pf_has_flag(attr, PF_FREQUENCY) ? CG_NONE : (uint32_t)attr->period;
	context.numbers[CG_UNIT_MASK] = attr->type == RAW_EVENT ? (uint8_t)(attr->config >> 8) : 0;
	return context;
}

uint32_t pf_context_of(struct pf_decoder *decoder, const struct pf_attr *attr)
{
	const struct cg_loader *loader = decoder->recording->machine.loader;
	struct cg_context context = context_of_event(loader, attr);
	context.missed_scopes = decoder->sampler->missed_scopes;
	context.app = decoder->sampler->view.app;
	context.comm = decoder->sampler->view.comm;
	context.numbers[CG_CPU] = decoder->sampler->cpu;
	context.numbers[CG_TID] = decoder->sampler->tid;
	context.numbers[CG_TGID] = decoder->sampler->pid;
	return cg_loader_find_context(loader, decoder->shard, &context);
}

void pf_renew_sampler(struct pf_decoder *decoder, struct pf_sampler *sampler, const struct pf_sample *sample,
		      struct pf_moment moment)
{
	const struct pf_recording *recording = decoder->recording;
	const struct pf_attr *attr = sample->attr;
	*sampler = (struct pf_sampler){
		attr,
		sample->pid,
		sample->tid,
		sample->cpu,
		recording->machine.generation,
		.view = pf_machine_view(&recording->machine, sample->pid, sample->tid, moment),
		.missed_scopes = pf_missed_scopes(decoder, sample)};
	if (attr->is_unwanted)
		return;
	sampler->context = pf_context_of(decoder, attr);
	sampler->is_kept = decoder->shard->contexts.at[sampler->context].scopes;
}

void pf_count_unwanted(struct pf_decoder *decoder)
{
	const ut_u64s *samples = &decoder->unwanted;
	const struct cg_loader *loader = decoder->recording->machine.loader;
	for (size_t attr = 0; attr < samples->count; attr++) {
		if (!samples->at[attr])
			continue;
		struct cg_context context =
			context_of_event(loader, &decoder->recording->header.attrs.at[attr]);
		cg_shard_admit(decoder->shard, cg_loader_find_context(loader, decoder->shard, &context),
			       samples->at[attr]);
	}
}
