/* What code, images and owners are called. */
#ifndef CG_PUBLIC_NAMES_H
#define CG_PUBLIC_NAMES_H

#include "libcg/public/query.h"

/* An image as reports show it. Several recorded ones may be one, such as Xen in each domain. */
struct cg_image {
	const char *name, *path; /* nullptr for the nodes of groups that span images */
	const char *build_id;
	uint32_t layer, domain;
	bool has_layer, is_unknown, is_generated;
	bool is_one_build; /* on both sides of a comparison, so that all its names match */
	uint32_t number;   /* below the figures' `image_count` */
};

/* Names of one image sort in this order. */
enum cg_form {
	CG_FUNCTION,
	CG_INLINED,
	CG_SPLIT,   /* unnamed code that unwind tables delimit */
	CG_UNNAMED, /* all other unnamed code of an image */
	CG_LINE,
	CG_INSTRUCTION,
	CG_GROUP,
	CG_OWNER, /* its text is the name of the thread or process, if that has one */
};

/* What code is called under the query's grouping. */
struct cg_name {
	const struct cg_image *image;
	const char *text; /* a symbol, a source file or a group's name; nullptr for unnamed code */
	uint64_t offset;  /* tells names with one text apart */
	uint64_t address; /* of a function in its symbol file; of an instruction as objdump has it */
	const char *file; /* where a function starts, if that was asked for and is known */
	uint32_t line;
	enum cg_form form;
	const struct cg_name *function; /* that a line or an instruction is in; else nullptr */

	/* Only in a listing: see cg_graph_details(). */
	const struct cg_name *outer; /* the line that it is inlined at, or else the function */
	struct sym_image *recorded;  /* the image to ask for its code and its text */
	const char *symbol_file;     /* which tells builds apart */
	uint64_t symbol_address;     /* in that file, of a line or an instruction */
};

/* Allocated, and demangled. It may hold any bytes. */
char *cg_name_text(const struct cg_name *name, const struct cg_query *query);

/* The ways to show a function's name. The later ones tell apart those that have one short name. Each depends
 * on that function alone, so that it means the same to any query. */
enum cg_spelling {
	CG_SHORT,
	CG_WITH_TEMPLATES,
	CG_WITH_PARAMETERS,
	CG_WITH_BOTH,
	CG_WITH_ORIGIN,
	CG_WHOLE,
	CG_TAGGED, /* short, with a hash of the symbol and its address */
	CG_SPELLINGS
};

/* Like cg_name_text(), which is the only spelling of what is neither a symbol nor an instruction of one. */
char *cg_name_spelled(const struct cg_name *name, const struct cg_query *query, enum cg_spelling spelling);
/* Allocated. It takes over the text of the instruction's FUNCTION, which is nullptr for unnamed code. */
char *cg_instruction_text(const struct cg_name *name, char *function);

/* Several of them, each made when it is first asked for. Zero what follows `query`. */
struct cg_spellings {
	const struct cg_name *name;
	const struct cg_query *query;
	char *of[CG_SPELLINGS];
};

const char *cg_spelled(struct cg_spellings *spellings, enum cg_spelling spelling);
void cg_spellings_free(struct cg_spellings *spellings);

/* What tables add to the name of an inlined function, and put between a line and its function. */
#define CG_INLINED_MARK " (inlined)"
#define CG_LINE_MARK " in "

static inline const char *cg_name_symbol(const struct cg_name *name)
{
	return name->form == CG_FUNCTION || name->form == CG_INLINED ? name->text : nullptr;
}

/* Is it a function, named or not, rather than a line or a group? */
static inline bool cg_name_is_code(const struct cg_name *name)
{
	return cg_name_symbol(name) || name->form == CG_SPLIT || name->form == CG_UNNAMED;
}

static inline bool cg_name_has_address(const struct cg_name *name)
{
	return name->form == CG_FUNCTION || name->form == CG_SPLIT || name->form == CG_INSTRUCTION;
}

/* Is this the name of addresses that no mapping covers? */
static inline bool cg_name_is_unknown(const struct cg_name *name)
{
	return name->form == CG_UNNAMED && name->image->is_unknown;
}

/* The group of a function's lines that have no equal in the build that it is matched to. */
#define CG_CHANGED_LINES "[changed lines]"

/* Frames that stand for no code. Any input may have them, since exports do. */
#define CG_SCHEDULER_IMAGE "[scheduler]"
#define CG_WOKEN_BY "[woken by "

static inline bool cg_name_is_waker(const struct cg_name *name)
{
	return name->text && !strncmp(name->text, CG_WOKEN_BY, strlen(CG_WOKEN_BY));
}

/* Is WORD its short name without what a compiler or a runtime has added? `f` is that of `f.isra.0`, and both
 * `f` and `JS:f` are that of `JS:*f app.js:1:2`. */
bool cg_name_is_plainly(const struct cg_name *name, const struct cg_query *query, const char *word);

/* Do the lists of symbols to keep and to drop let the name through? They may have it, or its function, in any
 * spelling or as a symbol. */
bool cg_name_is_listed(const struct cg_name *name, const struct cg_query *query, const ut_words *kept,
		       const ut_words *dropped);

/* Whose samples a node holds, as far as the query keeps them apart. The rest is nullptr or CG_NONE. */
struct cg_owner {
	const char *app;
	const char *comm; /* the name under which the thread, or else the process, took most samples */
	uint32_t cpu, tid, tgid, no_padding;
};

#endif
