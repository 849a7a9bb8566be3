/* A profile.proto message: its fields, and its tables by id. */
#ifndef CG_PPROF_MESSAGE_H
#define CG_PPROF_MESSAGE_H

#include "libcg/pprof_format.h"
#include "libutil/cursor.h"
#include "libutil/hash.h"

struct pp_field {
	uint64_t number, value;
	struct ut_cursor bytes;
	bool has_bytes;
};

/* False at the end, or with `overrun` set at a field that is cut short or invalid. */
static inline bool pp_next_field(struct ut_cursor *in, struct pp_field *field)
{
	if (!ut_left(in) || in->overrun)
		return false;
	uint64_t tag = ut_uleb(in), wire = tag & 7;
	*field = (struct pp_field){
		.number = tag >> 3, .bytes = ut_cursor(nullptr, 0, false), .has_bytes = wire == PPROF_BYTES};
	if (wire == PPROF_VARINT)
		field->value = ut_uleb(in);
	else if (wire == PPROF_BYTES)
		field->bytes = ut_slice(in, ut_uleb(in));
	else if (wire == PPROF_FIXED64 || wire == PPROF_FIXED32)
		ut_take(in, wire == PPROF_FIXED64 ? 8 : 4, 1);
	else
		in->overrun = true;
	return !in->overrun;
}

/* The numbers in a message, by field. */
struct pp_numbers {
	uint64_t of[PPROF_LAST_FIELD];
};

struct pp_numbers pp_numbers_of(struct ut_cursor message);
/* A repeated number may be packed or not. Stops just past MOST. */
void pp_add_repeated(struct pp_field field, ut_u64s *list, size_t most);

/* A mapping, a location or a function. */
struct pp_entry {
	uint64_t key; /* its id */
	struct ut_cursor message;
};
typedef UT_MAP(struct pp_entry) pp_table;

/* A zeroed one is empty. */
struct pp_message {
	struct pp_numbers numbers;
	struct pp_numbers period_type;
	ut_words strings;
	pp_table mappings, locations, functions;
	UT_VECTOR(struct pp_numbers) types;
	ut_u64s notes; /* and comments */
	bool is_cut, repeats_ids;
	struct ut_pool pool;
};

/* Could HEAD be the start of one? */
bool pp_is_message(struct ut_cursor head, bool is_all);
void pp_message_index(struct pp_message *message, struct ut_cursor whole);
void pp_message_free(struct pp_message *message);
/* nullptr for the empty string, and for one that is not there. */
const char *pp_string(const struct pp_message *message, uint64_t number);

#endif
