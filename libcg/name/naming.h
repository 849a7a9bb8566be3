/* From the frames of all shards to locations. Each distinct address is looked up once. */
#ifndef CG_NAME_NAMING_H
#define CG_NAME_NAMING_H

#include "libcg/model/profile.h"
#include "libcg/name/name_table.h"

struct cg_named_frames {
	uint32_t *locations; /* for each frame */
	uint32_t *images; /* for each frame: its recorded image's number times 2, plus 1 if it is unnamed */
};

struct cg_naming {
	struct cg_name_table table;
	UT_MAP(struct cg_recorded_image) images;
	UT_VECTOR(struct cg_named_frames) shards;
};

/* A frame's use is one of the first three, and in a comparison has a bit for each side from CG_OF_FIRST_SIDE
 * on. */
enum cg_frame_use { CG_UNUSED, CG_BY_GROUPING, CG_AS_FUNCTION, CG_OF_FIRST_SIDE = 4 };

/* NAMING is zero but for what its table needs. USES has an array for each shard that says how to name each
 * frame, or is nullptr to name all by the grouping. */
void cg_name_frames(struct cg_naming *naming, const struct cg_profile *profile, uint8_t *const *uses);
void cg_naming_free(struct cg_naming *naming);

#endif
