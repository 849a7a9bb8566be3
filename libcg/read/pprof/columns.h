/* The sample types of a pprof file, as events. */
#ifndef CG_READ_PPROF_COLUMNS_H
#define CG_READ_PPROF_COLUMNS_H

#include "libcg/read/loader.h"
#include "libcg/read/pprof/message.h"

struct pp_column {
	uint32_t event;	 /* CG_NONE if it only counts the samples of others */
	uint64_t factor; /* to nanoseconds or bytes */
	size_t counter;	 /* the column that has its samples; SIZE_MAX if each record is one */
};
typedef UT_VECTOR(struct pp_column) pp_columns;

/* IS_OWN: opstack wrote the file. */
pp_columns pp_read_columns(const struct cg_loader *loader, const struct pp_message *message, bool is_own);

#endif
