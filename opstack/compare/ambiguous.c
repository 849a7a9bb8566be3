#include "opstack/compare/ambiguous.h"

enum { HAS_BARE = 1, HAS_PLACED = 2 };

static bool is_unmatched_function(const struct cg_node *node)
{
	return cg_name_symbol(node->name) && (!node->total[CG_MAIN].samples || !node->total[CG_BASE].samples);
}

static bool has_bare_names(const struct cg_figures *figures)
{
	ut_each (node, &figures->nodes)
		if (is_unmatched_function(node) && node->name->image->is_unknown)
			return true;
	return false;
}

bool *ambiguous_nodes(const struct report *report)
{
	const struct cg_figures *figures = report->figures;
	bool *is_ambiguous = ut_alloc(figures->nodes.count, sizeof(*is_ambiguous));
	if (!has_bare_names(figures))
		return is_ambiguous;
	struct ut_pool names = {};
	UT_AUTO uint32_t *positions = ut_alloc(figures->nodes.count, sizeof(*positions));
	for (size_t i = 0; i < figures->nodes.count; i++) {
		const struct cg_node *node = &figures->nodes.at[i];
		if (!is_unmatched_function(node))
			continue;
		UT_AUTO char *brief = report_brief_text(report, node->name);
		struct ut_string *name = ut_pool_put(&names, brief, strlen(brief));
		name->value |= node->name->image->is_unknown ? HAS_BARE : HAS_PLACED;
		positions[i] = (uint32_t)(name - names.strings.at);
	}
	for (size_t i = 0; i < figures->nodes.count; i++)
		is_ambiguous[i] = is_unmatched_function(&figures->nodes.at[i]) &&
				  names.strings.at[positions[i]].value == (HAS_BARE | HAS_PLACED);
	ut_pool_free(&names);
	return is_ambiguous;
}
