/* The callgrind view, for KCachegrind and callgrind_annotate. A call's count is its samples. */
#include "libcli/amount.h"
#include "opstack/details.h"
#include "opstack/header.h"

/* One of the file's events. */
struct column {
	unsigned measure;
	bool is_weight;
};

struct writer {
	struct report *report;
	UT_VECTOR(struct column) columns;
	const struct cg_figures *lines; /* or nullptr */
	const char *file;		/* that line numbers are in now */
	struct ut_pool objects, files;
	bool *is_introduced;
	uint32_t *namesakes; /* for each node, how many before it have its file and name */
};

/* Writes `KEY=(N) TEXT` the first time, and then only `KEY=(N)`. */
static void put_compressed(struct ut_output *out, const char *key, struct ut_pool *known, const char *text)
{
	struct ut_string *entry = ut_pool_put(known, text, strlen(text));
	ut_puts(out, key);
	ut_puts(out, "=(");
	ut_put_number(out, (uint64_t)(entry - known->strings.at) + 1, 0);
	ut_putc(out, ')');
	if (!entry->value++) {
		UT_AUTO char *printable = ut_printable(text);
		ut_printf(out, " %s", printable);
	}
	ut_putc(out, '\n');
}

static const char *object_of(const struct cg_name *name)
{
	return name->image->path ? name->image->path : "???";
}

/* The readers know a function by its file and name, and "???" is their word for no file. */
static const char *file_of(const struct cg_name *name)
{
	return name->file ? name->file : "???";
}

static void count_namesakes(struct writer *writer)
{
	struct ut_pool seen = {};
	for (uint32_t node = 0; node < writer->report->figures->nodes.count; node++) {
		UT_AUTO char *key = ut_format("%s:%s", file_of(report_node(writer->report, node)->name),
					      report_label(writer->report, node));
		writer->namesakes[node] = ut_pool_put(&seen, key, strlen(key))->value++;
	}
	ut_pool_free(&seen);
}

static void put_function(struct writer *writer, uint32_t node, bool is_callee)
{
	struct ut_output *out = writer->report->out;
	const struct cg_name *name = report_node(writer->report, node)->name;
	put_compressed(out, is_callee ? "cob" : "ob", &writer->objects, object_of(name));
	put_compressed(out, is_callee ? "cfi" : "fl", &writer->files, file_of(name));
	ut_puts(out, is_callee ? "cfn=(" : "fn=(");
	ut_put_number(out, node + 1, 0);
	ut_putc(out, ')');
	if (!writer->is_introduced[node]) {
		ut_printf(out, " %s", report_label(writer->report, node));
		if (writer->namesakes[node])
			ut_printf(out, " #%u", writer->namesakes[node] + 1);
	}
	writer->is_introduced[node] = true;
	ut_putc(out, '\n');
}

static void put_counts(const struct writer *writer, const struct cg_count *counts)
{
	struct ut_output *out = writer->report->out;
	ut_each (column, &writer->columns) {
		ut_putc(out, ' ');
		ut_put_number(out,
			      column->is_weight ? counts[column->measure].weight
						: counts[column->measure].samples,
			      0);
	}
	ut_putc(out, '\n');
}

static void put_call(struct writer *writer, uint32_t line, uint32_t callee, const struct cg_count *counts)
{
	struct ut_output *out = writer->report->out;
	uint64_t samples = 0;
	ut_each (column, &writer->columns)
		samples = UT_MAX(samples, counts[column->measure].samples);
	put_function(writer, callee, true);
	ut_puts(out, "calls=");
	ut_put_number(out, samples, 0);
	ut_putc(out, ' ');
	ut_put_number(out, report_node(writer->report, callee)->name->line, 0);
	ut_putc(out, '\n');
	ut_put_number(out, line, 0);
	put_counts(writer, counts);
}

/* The readers would add a call to itself to the function's inclusive cost. */
static bool is_call_shown(const struct writer *writer, uint32_t caller, uint32_t callee)
{
	return callee != caller && report_passes(writer->report, callee);
}

static void put_whole_function(struct writer *writer, uint32_t id)
{
	const struct cg_node *node = report_node(writer->report, id);
	ut_put_number(writer->report->out, node->name->line, 0);
	put_counts(writer, node->self);
	ut_each (arc, &node->callees)
		if (is_call_shown(writer, id, (*arc)->callee))
			put_call(writer, node->name->line, (*arc)->callee, (*arc)->count);
}

static void put_line(struct writer *writer, struct detail_calls *calls, uint32_t detail)
{
	const struct cg_node *line = &writer->lines->nodes.at[detail];
	const char *file = line->name->file ? line->name->file
					    : file_of(report_node(writer->report, line->parent)->name);
	if (strcmp(file, writer->file) != 0)
		put_compressed(writer->report->out, "fi", &writer->files, writer->file = file);
	ut_put_number(writer->report->out, line->name->line, 0);
	put_counts(writer, line->self);
	detail_calls_take(calls, detail);
	ut_each (call, &calls->taken)
		if (is_call_shown(writer, line->parent, call->callee))
			put_call(writer, line->name->line, call->callee, call->count);
}

static void put_functions(struct writer *writer)
{
	struct details details = details_for_export(writer->report);
	struct detail_calls calls = {};
	writer->lines = details.figures;
	for (uint32_t id = 0; id < writer->report->figures->nodes.count; id++) {
		if (!report_passes(writer->report, id))
			continue;
		ut_putc(writer->report->out, '\n');
		put_function(writer, id, false);
		writer->file = file_of(report_node(writer->report, id)->name);
		if (!writer->lines) {
			put_whole_function(writer, id);
			continue;
		}
		detail_calls_start(&calls, writer->report->figures, &details, id);
		for (uint32_t i = details.starts[id]; i < details.starts[id + 1]; i++)
			put_line(writer, &calls, details.nodes[i]);
	}
	detail_calls_free(&calls);
	details_free(&details);
}

/* The readers take the calls to a function for its inclusive cost, which broken stacks leave short. */
static void put_stand_in(struct writer *writer)
{
	const struct cg_figures *figures = writer->report->figures;
	struct cg_count *missing[CG_MOST_MEASURES] = {}, counts[CG_MOST_MEASURES];
	for (unsigned i = 0; i < figures->measures.count; i++)
		missing[i] = cg_missing_callers(figures, i);
	bool is_open = false;
	for (uint32_t node = 0; node < figures->nodes.count; node++) {
		for (unsigned i = 0; i < figures->measures.count; i++)
			counts[i] = missing[i][node];
		if (!cg_has_samples(figures, counts) || !report_passes(writer->report, node))
			continue;
		if (!is_open) {
			ut_putc(writer->report->out, '\n');
			put_compressed(writer->report->out, "ob", &writer->objects, "???");
			put_compressed(writer->report->out, "fl", &writer->files, "???");
			ut_printf(writer->report->out, "fn=(%zu) " CG_STAND_IN "\n",
				  figures->nodes.count + 1);
		}
		is_open = true;
		put_call(writer, 0, node, counts);
	}
	for (unsigned i = 0; i < figures->measures.count; i++)
		free(missing[i]);
}

/* The readers sort by the first, so that is the one that percentages go by. */
static void choose_columns(struct writer *writer)
{
	const struct cg_figures *figures = writer->report->figures;
	for (unsigned i = 0; i < figures->measures.count; i++) {
		const struct cg_measure *measure = &figures->measures.at[i];
		if (measure->is_weighted)
			ut_push(&writer->columns, {i, true});
		if (!measure->scale.is_unsampled)
			ut_push(&writer->columns, {i, false});
		if (!measure->is_weighted && measure->scale.unit != CG_IN_EVENTS)
			ut_push(&writer->columns, {i, true});
	}
}

/* An allocated word of letters and digits. */
static char *name_column(const struct cg_figures *figures, const struct column *column)
{
	static const char *const weights[] = {
		[CG_IN_EVENTS] = "Weight", [CG_IN_NANOSECONDS] = "Nanoseconds", [CG_IN_BYTES] = "Bytes"};
	const char *noun =
		column->is_weight ? weights[figures->measures.at[column->measure].scale.unit] : "Samples";
	if (figures->is_difference)
		return ut_format("%s%s", noun, column->measure == CG_BASE ? "TakenAway" : "Added");
	return figures->measures.count > 1 ? ut_format("%s%u", noun, column->measure + 1) : ut_strdup(noun);
}

static void put_opening(struct writer *writer)
{
	const struct report *report = writer->report;
	ut_puts(report->out, "# callgrind format\nversion: 1\ncreator: opstack\n");
	cli_lines header = header_lines(report, nullptr);
	ut_each (line, &header)
		ut_printf(report->out, "desc: Profile: %s\n", *line);
	cli_lines_free(&header);
	ut_puts(report->out, "positions: line\n");
	UT_AUTO char *names = nullptr;
	ut_each (column, &writer->columns) {
		const struct cg_measure *measure = &report->figures->measures.at[column->measure];
		UT_AUTO char *name = name_column(report->figures, column),
			     *event = ut_printable(measure->event);
		if (report->figures->measures.count > 1 && !report->figures->is_difference)
			ut_printf(report->out, "event: %s : %s, %s\n", name, event,
				  column->is_weight ? cli_unit_name(measure->scale.unit) : "samples");
		ut_append(&names, " %s", name);
	}
	ut_printf(report->out, "events:%s\nsummary:", names);
	put_counts(writer, report->figures->all);
}

bool write_callgrind(struct report *report, struct ut_error *)
{
	size_t count = report->figures->nodes.count;
	UT_AUTO bool *is_introduced = ut_alloc(count, sizeof(*is_introduced));
	UT_AUTO uint32_t *namesakes = ut_alloc(count, sizeof(*namesakes));
	struct writer writer = {.report = report,

				.is_introduced = is_introduced,
				.namesakes = namesakes};
	report_prepare_labels(report);
	count_namesakes(&writer);
	choose_columns(&writer);
	put_opening(&writer);
	put_functions(&writer);
	put_stand_in(&writer);
	free(writer.columns.at);
	ut_pool_free(&writer.objects);
	ut_pool_free(&writer.files);
	return true;
}
