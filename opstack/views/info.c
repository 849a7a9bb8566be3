/* The info view: what a profile holds, and where each image got its names. */
#include "libcli/advice.h"
#include "libutil/text.h"
#include "opstack/table.h"

/* Samples by some text, which is printable. */
struct listing {
	struct ut_pool keys;
	ut_u64s samples;
};

static void count(struct listing *listing, char *key, uint64_t samples)
{
	UT_AUTO char *text = ut_printable(key);
	size_t position =
		(size_t)(ut_pool_put(&listing->keys, text, strlen(text)) - listing->keys.strings.at);
	ut_cover(&listing->samples, position + 1);
	listing->samples.at[position] += samples;
	free(key);
}

struct row {
	uint64_t samples;
	const char *text;
};

static int heaviest_first(const void *first, const void *second)
{
	const struct row *a = first, *b = second;
	return a->samples != b->samples ? UT_ORDER(b->samples, a->samples) : strverscmp(a->text, b->text);
}

/* Prints the listing and frees it. */
static void put_listing(struct report *report, const char *title, struct listing *listing)
{
	UT_VECTOR(struct row) rows = {};
	for (size_t i = 0; i < listing->samples.count; i++)
		ut_push(&rows, {listing->samples.at[i], listing->keys.strings.at[i].text});
	ut_sort(&rows, heaviest_first);
	if (rows.count)
		ut_printf(report->out, "\n%s:\n", title);
	ut_each (row, &rows) {
		ut_put_number(report->out, row->samples, 10);
		ut_printf(report->out, "  %s\n", row->text);
	}
	free(rows.at);
	free(listing->samples.at);
	ut_pool_free(&listing->keys);
}

static char *describe_event(const struct cg_census_row *row)
{
	uint32_t period = row->numbers[CG_PERIOD];
	if (period && period != CG_NONE)
		return ut_format("%s, every %u", row->event, period);
	return row->event_note ? ut_format("%s (%s)", row->event, row->event_note) : ut_strdup(row->event);
}

static void put_census(struct report *report)
{
	struct listing events = {}, processes = {}, threads = {}, cpus = {};
	cg_census census = cg_graph_census(report->graph, CG_MAIN);
	ut_each (row, &census) {
		count(&events, describe_event(row), row->samples);
		if (!row->selected)
			continue;
		const char *program = row->app ? sym_image_record(row->app)->path : row->comm;
		if (row->numbers[CG_TGID] != CG_NONE)
			count(&processes, ut_format("%u %s", row->numbers[CG_TGID], program ? program : ""),
			      row->selected);
		else if (program)
			count(&processes, ut_strdup(program), row->selected);
		if (row->numbers[CG_TID] != CG_NONE)
			count(&threads,
			      ut_format("%u%s%s", row->numbers[CG_TID], row->comm ? " " : "",
					row->comm ? row->comm : ""),
			      row->selected);
		else if (row->comm)
			count(&threads, ut_strdup(row->comm), row->selected);
		if (row->numbers[CG_CPU] != CG_NONE)
			count(&cpus, ut_format("cpu %u", row->numbers[CG_CPU]), row->selected);
	}
	free(census.at);
	put_listing(report, "Events", &events);
	put_listing(report, "Processes", &processes);
	put_listing(report, "Threads", &threads);
	put_listing(report, "CPUs", &cpus);
}

static char *describe_image(struct report *report, const struct cg_recorded_image *image)
{
	const struct sym_record *record = sym_image_record(image->key);
	struct sym_status status = sym_image_status(image->key);
	char *text = report->summary->has_domains ? ut_format("domain %u, ", record->domain) : nullptr;
	ut_append(&text, "%s: ", record->path);
	if (status.file)
		ut_append(&text, "named by %s%s%s", status.file, status.debug_file ? " and " : "",
			  status.debug_file ? status.debug_file : "");
	else if (record->kind == SYM_GIVEN || record->kind == SYM_ROUTINE)
		ut_append(&text, "named by the profile");
	else
		ut_append(&text, "unnamed%s%s", status.tried ? "; tried " : "",
			  status.tried ? status.tried : "");
	if (status.advice && image->has_unnamed_code)
		ut_append(&text, "; %s", status.advice);
	return text;
}

static void put_images(struct report *report)
{
	struct listing domains = {}, images = {};
	ut_each (image, &report->summary->images) {
		const struct sym_record *record = sym_image_record(image->key);
		if (report->summary->has_domains)
			count(&domains,
			      ut_format("domain %u %s", record->domain, sym_layer_names[record->layer]),
			      image->samples);
		count(&images, describe_image(report, image), image->samples);
	}
	put_listing(report, "Domains", &domains);
	put_listing(report, "Images", &images);
}

static void put_problems(struct report *report)
{
	struct listing lost = {}, damage = {};
	ut_each (problem, &report->summary->problems) {
		if (problem->kind == CG_LOST_SAMPLES)
			count(&lost, ut_strdup(problem->message), problem->count);
		else if (cg_problem_kinds[problem->kind].effect == CG_DAMAGES_FILE)
			count(&damage, ut_format("%s: %s", problem->path, problem->message), problem->count);
	}
	put_listing(report, "Lost samples", &lost);
	put_listing(report, "Damage", &damage);
	cli_lines slight = cli_describe_problems(report->graph, CLI_SLIGHT);
	ut_puts(report->out, slight.count ? "\nSlight problems:\n" : "");
	ut_each (line, &slight) {
		UT_AUTO char *text = ut_printable(*line);
		ut_printf(report->out, "  %s\n", text);
	}
	cli_lines_free(&slight);
}

bool write_info(struct report *report, struct ut_error *)
{
	table_header(report);
	ut_puts(report->out, "Inputs:\n");
	ut_each (input, &report_measure(report)->inputs) {
		const char *content = (*input)->has_arcs_only ? "arcs" : "stacks";
		UT_AUTO char *raw = ut_format("%s: %s, with %s", (*input)->path, (*input)->format,
					      (*input)->has_call_chains ? content : "no call chains");
		UT_AUTO char *line = ut_printable(raw);
		ut_printf(report->out, "  %s\n", line);
	}
	put_census(report);
	put_problems(report);
	put_images(report);
	return true;
}
