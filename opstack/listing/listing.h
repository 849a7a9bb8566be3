/* What the listings of source and of instructions share: the choice of functions, and the columns. */
#ifndef OPSTACK_LISTING_LISTING_H
#define OPSTACK_LISTING_LISTING_H

#include "opstack/details.h"
#include "opstack/table.h"

struct listing {
	struct report *report;
	struct details details;
	struct table table;
	const struct cg_node *function;		/* among the details */
	struct cg_count self[CG_MOST_MEASURES]; /* the function's */
	bool keeps_form;			/* that only an instruction's line may have */
};

/* Calls PUT for each function that is asked for, or else is hot. */
bool listing_write(struct report *report, enum cg_grouping by, void (*put)(struct listing *listing),
		   struct ut_error *error);

/* A line or an instruction. */
struct listing_part {
	uint64_t key; /* its number or its address */
	const struct cg_node *node;
	struct cg_count self[CG_MOST_MEASURES]; /* with that of the lines that are inlined at it */
};
typedef UT_VECTOR(struct listing_part) listing_parts;

/* Those of a function, or those that are inlined at a line; by key. Free `at`. */
listing_parts listing_parts_of(const struct listing *listing, const struct cg_node *node);
/* Does it reach the threshold, as a share of the function? */
bool listing_is_hot(const struct listing *listing, const struct listing_part *part);

/* Consecutive lines or instructions. */
struct listing_rows {
	const char *kind;
	const struct listing_part **parts; /* for each, or NULL */
	size_t count;
	size_t margin; /* how many are shown on each side of a hot one */
	size_t kept;   /* one that is shown however cold it is; or SIZE_MAX */
	void (*put)(void *context, size_t row, bool follows_fold);
	void *context;
};

/* Puts the hot rows, and folds the cold stretches. */
void listing_put_rows(struct listing *listing, const struct listing_rows *rows);

/* Self and total, as shares of the function's; blank for NULL. */
void listing_figures(struct listing *listing, const struct listing_part *part);
/* A row for COUNT rows of a kind that are left out, and whose selfs add up to SELF. */
void listing_fold(struct listing *listing, const struct cg_count *self, size_t count, const char *kind);
/* A row for each function that NODE calls, except the one at the address NAMED. */
void listing_callees(struct listing *listing, const struct cg_node *node, size_t indent,
		     const uint64_t *named);
/* Ends the row with any bytes, made printable. */
void listing_say(struct listing *listing, enum style style, const char *format, ...) UT_PRINTF(3, 4);

/* A row of its own about what is missing, which a terminal does not cut. */
void listing_remark(struct listing *listing, const char *format, ...) UT_PRINTF(2, 3);

/* The text of FILE, which the function's DWARF gives at ADDRESS; NULL with --no-source. */
const struct sym_text *listing_text(const struct listing *listing, const char *file, uint64_t address);
/* An allocated `file:line in function  text`. Of those, the function and the text may be missing. */
char *listing_quote(const struct listing *listing, const struct sym_source *source, uint64_t address);

#endif
