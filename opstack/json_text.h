/* The syntax of JSON. */
#ifndef OPSTACK_JSON_TEXT_H
#define OPSTACK_JSON_TEXT_H

#include "libutil/output.h"

/* TEXT may hold any bytes, or be nullptr. */
void json_string(struct ut_output *out, const char *text);

/* These add a member to an object that has one already. */
void json_key(struct ut_output *out, const char *key);
void json_text(struct ut_output *out, const char *key, const char *text);
void json_number(struct ut_output *out, const char *key, uint64_t number);
/* CG_NONE is null. */
void json_optional(struct ut_output *out, const char *key, uint32_t number);
void json_flag(struct ut_output *out, const char *key, bool is_set);

/* Comes before each element of an array in memory, and puts the comma if one is due. */
static inline void json_next(struct ut_output *out)
{
	if (ut_last(&out->buffer) != '[')
		ut_putc(out, ',');
}

#endif
