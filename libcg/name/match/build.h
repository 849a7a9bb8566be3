/* Matching makes one name of what several builds, or several kinds of input, call the same code. */
#ifndef CG_NAME_MATCH_BUILD_H
#define CG_NAME_MATCH_BUILD_H

#include "libcg/name/address.h"
#include "libcg/name/name_table.h"

/* A recorded image, with the names that were found in it. */
struct cg_build {
	struct sym_image *image;
	unsigned sides; /* a bit for each side of a comparison that uses it */
	cg_inline_levels *levels;

	struct cg_build *leader; /* of the builds that are one image; the new side's, if that has one */
	const char *identity;	 /* equal if the code is the same; nullptr if that cannot be told */
	bool is_mixed;		 /* the leader's builds differ, so that only names can match */
	bool is_on_both_sides;	 /* under its leader */
	const struct cg_image *shown;
};
typedef UT_VECTOR(struct cg_build) cg_builds;

static inline bool cg_build_is_given(const struct cg_build *build)
{
	return sym_image_record(build->image)->kind == SYM_GIVEN;
}

/* Folded stacks have names without images. */
static inline bool cg_build_is_nowhere(const struct cg_build *build)
{
	return !strcmp(sym_image_record(build->image)->path, "[unknown]");
}

/* Which of two builds speaks for both: the new side, and a file rather than a profile's names. */
int cg_compare_builds(const struct cg_build *a, const struct cg_build *b);

/* Sets `leader`, `identity` and the two flags. */
void cg_match_images(cg_builds *builds, struct cg_name_table *table);

#endif
