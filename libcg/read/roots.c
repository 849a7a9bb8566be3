#include "libcg/read/roots.h"

#include "libsym/names.h"

enum frame_role { UNSEEN, JUNK, ORDINARY, THREAD_ROOT };

static enum frame_role role_of(struct cg_shard *shard, uint32_t frame)
{
	ut_cover(&shard->frame_roles, frame + 1);
	uint8_t *role = &shard->frame_roles.at[frame];
	if (!*role) {
		const struct cg_frame_key *key = &shard->frames.at[frame].key;
		const struct sym_record *record = sym_image_record(key->image);
		const char *symbol = record->layer == SYM_APPS
					     ? sym_image_lookup(key->image, key->address).symbol
					     : nullptr;
		if (!symbol && !strcmp(record->path, "[unknown]"))
			*role = JUNK;
		else
			*role = sym_is_thread_root(symbol) ? THREAD_ROOT : ORDINARY;
	}
	return *role;
}

bool cg_is_broken(struct cg_shard *shard, const uint32_t *frames, size_t depth)
{
	for (size_t i = 0; i < depth; i++) {
		enum frame_role role = role_of(shard, frames[i]);
		if (role == THREAD_ROOT || (role == JUNK && i))
			return role == JUNK;
	}
	return depth == 1;
}

bool cg_is_thread_root(struct cg_shard *shard, uint32_t frame)
{
	return role_of(shard, frame) == THREAD_ROOT;
}

bool cg_has_thread_root(struct cg_shard *shard, const uint32_t *frames, size_t depth)
{
	enum { START_UP_FRAMES = 4 };
	for (size_t i = depth - UT_MIN(depth, START_UP_FRAMES); i < depth; i++)
		if (role_of(shard, frames[i]) == THREAD_ROOT)
			return true;
	return false;
}
