/* A dataset's functions, and all that they are called. */
#include "libutil/parallel.h"
#include "libutil/text.h"
#include "opstack/page/dataset.h"

enum { FUNCTIONS_A_TASK = 256 };

/* The page's filters look a text up among these, and so find what its pattern does. */
static void put_spellings(struct dataset *dataset, const struct cg_name *function)
{
	struct cg_spellings spellings = {function, dataset->report->query};
	UT_AUTO char *shown = report_shown_text(dataset->report, function);
	const char *texts[CG_SPELLINGS + 1] = {shown};
	ut_words known = {texts, 1};
	for (enum cg_spelling spelling = 0; spelling < CG_SPELLINGS; spelling++)
		if (!ut_has_word(&known, cg_spelled(&spellings, spelling)))
			texts[known.count++] = cg_spelled(&spellings, spelling);
	ut_each (text, &known) {
		json_next(&dataset->facts);
		json_string(&dataset->facts, *text);
	}
	cg_spellings_free(&spellings);
}

static void put_names(struct dataset *dataset, uint32_t id)
{
	struct ut_output *out = &dataset->facts;
	const struct cg_name *name = report_node(dataset->report, id)->name,
			     *function = name->function ? name->function : name;
	const char *whole = report_label(dataset->report, id),
		   *brief = report_shown_label(dataset->report, id);
	ut_puts(out, "{\"spellings\": [");
	if (cg_name_is_code(function))
		put_spellings(dataset, function);
	ut_putc(out, ']');
	json_text(out, "name", whole);
	if (strcmp(brief, whole) != 0)
		json_text(out, "brief", brief);
}

static void put_if_set(struct ut_output *out, const char *key, bool is_set)
{
	if (is_set)
		json_flag(out, key, true);
}

/* The page has a colour for each. */
static const char *kind_of(const struct cg_name *name)
{
	if (cg_name_is_waker(name))
		return "waker";
	if (!name->image->has_layer || name->image->is_unknown)
		return "none";
	if (name->image->is_generated)
		return "generated";
	bool is_library =
		name->image->layer == SYM_APPS && name->image->name && strstr(name->image->name, ".so");
	return is_library ? "library" : sym_layer_names[name->image->layer];
}

static void put_function(struct dataset *dataset, uint32_t id)
{
	struct ut_output *out = &dataset->facts;
	const struct cg_figures *figures = dataset->report->figures;
	const struct cg_node *node = &figures->nodes.at[id];
	const struct cg_image *image = node->name->image;
	put_names(dataset, id);
	json_text(out, "image", report_image_label(dataset->report, image));
	json_text(out, "layer", kind_of(node->name));
	put_if_set(out, "isUnknown", cg_name_is_unknown(node->name));
	put_if_set(out, "selfChanged",
		   figures->is_comparison && cg_is_significant(figures, node->self, node->self_spread));
	put_if_set(out, "totalChanged",
		   figures->is_comparison && cg_is_significant(figures, node->total, node->total_spread));
	if (dataset_lacks_stacks(dataset)) {
		dataset_put_figure(dataset, "self", node->self);
		dataset_put_figure(dataset, "total", node->total);
		put_if_set(out, "isEstimated", node->is_estimated);
	}
	ut_putc(out, '}');
}

/* Each of the PARTS is a dataset of its own, for a run of the functions. */
static void put_part(void *parts, size_t task, unsigned)
{
	struct dataset *part = (struct dataset *)parts + task;
	size_t end = UT_MIN((task + 1) * FUNCTIONS_A_TASK, part->report->figures->nodes.count);
	for (size_t id = task * FUNCTIONS_A_TASK; id < end; id++) {
		ut_puts(&part->facts, id ? "," : "");
		put_function(part, (uint32_t)id);
	}
}

void dataset_add_functions(struct dataset *dataset)
{
	struct report *report = dataset->report;
	ut_each (node, &report->figures->nodes) /* before threads would race to make them */
		report_image_label(report, node->name->image);
	size_t count = report->figures->nodes.count / FUNCTIONS_A_TASK + 1;
	UT_AUTO struct dataset *parts = ut_alloc(count, sizeof(*parts));
	for (size_t i = 0; i < count; i++)
		parts[i].report = report;
	ut_parallel(report->request->load.jobs, count, put_part, parts);
	ut_puts(&dataset->facts, ", \"functions\": [");
	for (size_t i = 0; i < count; i++) {
		ut_write(&dataset->facts, parts[i].facts.buffer.at, parts[i].facts.buffer.count);
		free(parts[i].facts.buffer.at);
	}
	ut_putc(&dataset->facts, ']');
}
