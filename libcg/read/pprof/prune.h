/* A profile's drop_frames and keep_frames: the functions that its writer wants cut off, with all that they
 * call. */
#ifndef CG_PPROF_PRUNE_H
#define CG_PPROF_PRUNE_H

#include <regex.h>

/* A zeroed one drops nothing. */
struct pp_pruning {
	regex_t patterns[2]; /* to drop, and to keep all the same */
	unsigned count;
};

/* The patterns are in Go's syntax, and may be nullptr. False if they use more of it than can be followed. */
bool pp_pruning_compile(struct pp_pruning *pruning, const char *drop, const char *keep);
void pp_pruning_free(struct pp_pruning *pruning);
bool pp_is_pruned(const struct pp_pruning *pruning, const char *symbol);

#endif
