/* Finds the files and the lines that are the same in two builds. */
#ifndef CG_NAME_MATCH_LINES_H
#define CG_NAME_MATCH_LINES_H

#include "libcg/model/profile.h"
#include "libcg/name/match/build.h"

/* Zero what follows `table`. */
struct cg_line_matcher {
	const struct cg_profile *profile;
	struct cg_name_table *table;
	UT_MAP(struct cg_known_file) files;
	UT_MAP(struct cg_file_pair) pairs;
};

/* NAME is a line, a file or an instruction of BUILD, in what MODEL has as FUNCTION. Gives it the name that it
 * has in MODEL, or one that nothing there has. */
void cg_match_detail(struct cg_line_matcher *matcher, const struct cg_build *build,
		     const struct cg_build *model, const struct cg_name *function, struct cg_name *name);
void cg_line_matcher_free(struct cg_line_matcher *matcher);

#endif
