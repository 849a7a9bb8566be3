/* The folded view: `root;caller;leaf COUNT`, a line for each distinct chain, in order of the names. */
#include "opstack/report.h"

struct folder {
	struct report *report;
	struct ut_pool names; /* sorted once all are in */
	bool is_weighted;
};

/* Numbers the nodes by name. Nodes of one name get one number, since a reader cannot tell them apart. */
static uint32_t *number_names(struct folder *folder)
{
	size_t count = folder->report->figures->nodes.count;
	uint32_t *numbers = ut_alloc(count, sizeof(*numbers));
	report_prepare_labels(folder->report);
	for (uint32_t node = 0; node < count; node++) {
		const char *label = report_label(folder->report, node);
		/* A line that starts so would be a comment. */
		UT_AUTO char *name = label[0] == '#' && strchr(" #", label[1])
					     ? ut_format("\\x23%s", label + 1)
					     : ut_strdup(label);
		for (char *separator = name; (separator = strchr(separator, ';'));)
			*separator = ':';
		struct ut_string *entry = ut_pool_put(&folder->names, name, strlen(name));
		numbers[node] = entry->value = (uint32_t)(entry - folder->names.strings.at);
	}
	ut_pool_sort(&folder->names);
	UT_AUTO uint32_t *sorted = ut_alloc(count, sizeof(*sorted));
	for (uint32_t i = 0; i < folder->names.strings.count; i++)
		sorted[folder->names.strings.at[i].value] = i;
	for (size_t node = 0; node < count; node++)
		numbers[node] = sorted[numbers[node]];
	return numbers;
}

static bool put_chain(void *context, const uint32_t *path, size_t depth, const struct cg_count *counts)
{
	const struct folder *folder = context;
	struct ut_output *out = folder->report->out;
	for (size_t i = 0; i < depth; i++) {
		const struct ut_string *name = &folder->names.strings.at[path[i]];
		ut_write(out, name->text, name->length);
		ut_putc(out, i + 1 < depth ? ';' : ' ');
	}
	/* A difference has its base's count first, as difffolded.pl writes it. */
	for (size_t i = folder->report->figures->measures.count; i--;) {
		ut_put_decimal(out, folder->is_weighted ? counts[i].weight : counts[i].samples,
			       folder->report->figures->measures.at[i].decimals);
		ut_puts(out, i ? " " : "");
	}
	ut_putc(out, '\n');
	return !out->failure;
}

bool write_folded(struct report *report, struct ut_error *)
{
	struct folder folder = {.report = report,
				.is_weighted = report_measure(report)->is_weighted ||
					       report->figures->is_difference};
	UT_AUTO uint32_t *numbers = number_names(&folder);
	struct cg_tree *tree = cg_tree_create(
		report->graph,
		&(struct cg_tree_options){.is_inverted = report->options->is_inverted, .renamed = numbers});
	cg_tree_each_chain(tree, report->threshold, put_chain, &folder);
	cg_tree_destroy(tree);
	ut_pool_free(&folder.names);
	return true;
}
