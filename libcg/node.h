/* What a node of the graph is: a function, a piece of unnamed code, or a group. */
#ifndef CG_NODE_H
#define CG_NODE_H

#include "libcg/profile.h"

/* An image as reports show it. Several recorded images may be one, such as Xen in each domain. */
struct cg_home {
	const char *name, *path; /* NULL for the nodes of --group-by=domain and --classes */
	const char *build_id;
	uint32_t layer;
	uint32_t domain; /* CG_ALL if it has none */
	bool is_unknown;
	uint32_t number;
};

enum cg_form {
	CG_FUNCTION,
	CG_INLINED,
	CG_SPLIT,   /* unnamed code that unwind tables delimit */
	CG_UNNAMED, /* all other unnamed code of an image */
	CG_LINE,
	CG_GROUP,
};

struct cg_label {
	const char *text; /* a symbol, a source file or a group's name; NULL for unnamed code */
	uint64_t offset;  /* tells labels with one text apart */
	uint64_t address; /* of a function, in its symbol file */
	const char *file; /* where a function starts, if that was asked for and is known */
	uint32_t line;
	uint32_t form;
};

struct cg_identity {
	const struct cg_home *home;
	const struct cg_part_key *part; /* NULL without --separate */
	struct cg_label label;
};

/* The allocated name of a node. It may hold any bytes. */
char *cg_identity_name(const struct cg_identity *identity, const struct cg_request *request);
/* Total orders that do not depend on how the profile was read. The first takes no notice of parts. */
int cg_compare_wholes(const struct cg_identity *a, const struct cg_identity *b);
int cg_compare_parts(const struct cg_part_key *a, const struct cg_part_key *b);

static inline const char *cg_identity_symbol(const struct cg_identity *identity)
{
	return identity->label.form <= CG_INLINED ? identity->label.text : NULL;
}

/* Is this the node of addresses that no mapping covers? */
static inline bool cg_identity_is_unknown(const struct cg_identity *identity)
{
	return identity->label.form == CG_UNNAMED && identity->home->is_unknown;
}

#endif
