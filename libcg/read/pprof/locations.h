/* From the locations of a pprof file to frames. */
#ifndef CG_PPROF_LOCATIONS_H
#define CG_PPROF_LOCATIONS_H

#include "libcg/read/loader.h"
#include "libcg/read/pprof/message.h"
#include "libcg/read/pprof/prune.h"

struct pp_location {
	uint32_t first_frame, frame_count; /* innermost first; no frames until it is used */
	uint32_t pruned_count;		   /* of those, up to the outermost one that is to be dropped */
	bool is_inlined;		   /* in opstack's own files */
};

struct pp_locations {
	const struct pp_message *message;
	const struct cg_loader *loader;
	struct sym_catalog *catalog;
	bool is_own; /* opstack wrote the file */
	bool has_own_lines;
	struct sym_image **own_images; /* and these are its mappings' */
	struct pp_location *all;       /* as in the message's table */
	ut_u32s frames;
	struct pp_pruning pruning;
	uint64_t dangling; /* references to what is not there */
};

/* Takes the first three members, and zeros the rest. */
void pp_locations_init(struct pp_locations *locations);
void pp_locations_free(struct pp_locations *locations);
/* Sets STACK to the frames of the locations IDS. False if one is missing, as in a file that is cut short. */
bool pp_build_stack(struct pp_locations *locations, const ut_u64s *ids, ut_u32s *stack);

#endif
