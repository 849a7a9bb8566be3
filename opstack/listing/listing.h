/* What the listings of source and of instructions share. They make rows, which a view puts in its own form.
 */
#ifndef OPSTACK_LISTING_LISTING_H
#define OPSTACK_LISTING_LISTING_H

#include "opstack/details.h"
#include "opstack/table.h"

struct listing_row {
	const struct cg_node *node;	     /* the line or instruction that it is of; or nullptr */
	const struct cg_node *callee;	     /* if it is of that one's calls to a function */
	const struct cg_count *self, *total; /* each may be nullptr */
	const char *margin;		     /* for loops; or nullptr */
	size_t indent;
	enum style style;
	bool is_instruction, is_hottest;
	bool is_remark; /* about what is missing */
};

struct listing {
	struct report *report;
	const struct details *details;
	double threshold; /* percent of the function */
	void (*put)(struct listing *listing, const struct listing_row *row,
		    const char *text); /* of any bytes */
	void *context;
	bool is_live;		/* its figures will change, so no text may depend on them */
	struct ut_pool *quoted; /* gathers the files whose text it has; may be nullptr */

	const struct cg_node *function;		/* among the details */
	struct cg_count self[CG_MOST_MEASURES]; /* the function's */
};

/* Each makes the rows of the current function. */
void list_source(struct listing *listing);
void list_instructions(struct listing *listing);

/* Makes DETAIL the current function, if it is one. */
bool listing_enter(struct listing *listing, uint32_t detail);

/* A line or an instruction. */
struct listing_part {
	uint64_t key; /* its number or its address */
	const struct cg_node *node;
	struct cg_count self[CG_MOST_MEASURES]; /* with that of the lines that are inlined at it */
};
typedef UT_VECTOR(struct listing_part) listing_parts;

/* The lines of a function, or those that are inlined at a line; by key. Free `at`. */
listing_parts listing_lines_of(const struct listing *listing, const struct cg_node *node);
/* Those of the current function, likewise. */
listing_parts listing_instructions(const struct listing *listing);
/* Does it reach the threshold, as a share of the function? */
bool listing_is_hot(const struct listing *listing, const struct listing_part *part);
/* A row with its figures, which is strong if it is hot. PART may be nullptr. */
struct listing_row listing_row_of(const struct listing *listing, const struct listing_part *part);

/* Consecutive lines or instructions. */
struct listing_rows {
	const char *kind;
	const struct listing_part **parts; /* for each, or nullptr */
	size_t count;
	size_t margin; /* how many are shown on each side of a hot one */
	size_t kept;   /* one that is shown however cold it is; or SIZE_MAX */
	void (*put)(void *context, size_t row, bool follows_fold);
	void *context;
};

/* Puts the hot rows, and folds the cold stretches. */
void listing_put_rows(struct listing *listing, const struct listing_rows *rows);

/* A row for COUNT rows of a kind that are left out, and whose selfs add up to SELF. */
void listing_fold(struct listing *listing, const struct cg_count *self, size_t count, const char *kind);
/* A row for each function that NODE calls, except the one at the address NAMED. */
void listing_callees(struct listing *listing, const struct cg_node *node, size_t indent,
		     const uint64_t *named);
UT_PRINTF(3, 4) void listing_say(struct listing *listing, struct listing_row row, const char *format, ...);
#define listing_remark(listing, ...) \
	listing_say(listing, (struct listing_row){.is_remark = true}, __VA_ARGS__)

/* The text of FILE, which the function's DWARF gives at ADDRESS; nullptr with --no-source. */
const struct sym_text *listing_text(const struct listing *listing, const char *file, uint64_t address);
/* An allocated `file:line in function  text`. Of those, the function and the text may be missing. */
char *listing_quote(const struct listing *listing, const struct sym_source *source, uint64_t address);

#endif
