/* The callgrind view, for KCachegrind and callgrind_annotate. A call's count is its samples. */
#include "libutil/text.h"
#include "opstack/header.h"

struct writer {
	struct report *report;
	bool is_weighted;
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
	struct ut_pool seen = {0};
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

static void put_count(const struct writer *writer, struct cg_count count)
{
	struct ut_output *out = writer->report->out;
	if (writer->is_weighted) {
		ut_putc(out, ' ');
		ut_put_number(out, count.weight, 0);
	}
	ut_putc(out, ' ');
	ut_put_number(out, count.samples, 0);
	ut_putc(out, '\n');
}

static void put_call(struct writer *writer, uint32_t line, uint32_t callee, struct cg_count count)
{
	struct ut_output *out = writer->report->out;
	put_function(writer, callee, true);
	ut_puts(out, "calls=");
	ut_put_number(out, count.samples, 0);
	ut_putc(out, ' ');
	ut_put_number(out, report_node(writer->report, callee)->name->line, 0);
	ut_putc(out, '\n');
	ut_put_number(out, line, 0);
	put_count(writer, count);
}

static void put_node(struct writer *writer, uint32_t id)
{
	const struct cg_node *node = report_node(writer->report, id);
	ut_putc(writer->report->out, '\n');
	put_function(writer, id, false);
	ut_put_number(writer->report->out, node->name->line, 0);
	put_count(writer, node->self[CG_MAIN]);
	/* The readers would add a call to itself to the function's inclusive cost. */
	ut_each (arc, &node->callees)
		if ((*arc)->callee != id && report_passes(writer->report, (*arc)->callee))
			put_call(writer, node->name->line, (*arc)->callee, (*arc)->count[CG_MAIN]);
}

/* The readers take the calls to a function for its inclusive cost, which broken stacks leave short. */
static void put_stand_in(struct writer *writer)
{
	const struct cg_figures *figures = writer->report->figures;
	UT_AUTO struct cg_count *missing = cg_missing_callers(figures, CG_MAIN);
	bool is_open = false;
	for (uint32_t node = 0; node < figures->nodes.count; node++) {
		if (!missing[node].samples || !report_passes(writer->report, node))
			continue;
		if (!is_open) {
			ut_putc(writer->report->out, '\n');
			put_compressed(writer->report->out, "ob", &writer->objects, "???");
			put_compressed(writer->report->out, "fl", &writer->files, "???");
			ut_printf(writer->report->out, "fn=(%zu) " CG_STAND_IN "\n",
				  figures->nodes.count + 1);
		}
		is_open = true;
		put_call(writer, 0, node, missing[node]);
	}
}

bool write_callgrind(struct report *report, struct ut_error *error)
{
	(void)error;
	size_t count = report->figures->nodes.count;
	UT_AUTO bool *is_introduced = ut_alloc(count, sizeof(*is_introduced));
	UT_AUTO uint32_t *namesakes = ut_alloc(count, sizeof(*namesakes));
	struct writer writer = {.report = report,
				.is_weighted = report_measure(report)->is_weighted,
				.is_introduced = is_introduced,
				.namesakes = namesakes};
	report_prepare_labels(report);
	count_namesakes(&writer);
	ut_puts(report->out, "# callgrind format\nversion: 1\ncreator: opstack\n");
	cli_lines header = header_lines(report, NULL);
	ut_each (line, &header)
		ut_printf(report->out, "desc: Profile: %s\n", *line);
	cli_lines_free(&header);
	ut_printf(report->out,
		  "positions: line\nevents: %sSamples\nsummary:", writer.is_weighted ? "Weight " : "");
	put_count(&writer, report->figures->all[CG_MAIN]);
	for (uint32_t node = 0; node < count; node++)
		if (report_passes(report, node))
			put_node(&writer, node);
	put_stand_in(&writer);
	ut_pool_free(&writer.objects);
	ut_pool_free(&writer.files);
	return true;
}
