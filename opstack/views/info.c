/* The info view: what a profile holds, and where each image got its names. */
#include "libcg/select.h"
#include "opstack/table.h"
#include "opstack/views/views.h"

/* Samples by some text, which is printable. */
struct census {
	struct ut_pool keys;
	ut_u64s samples;
};

static void count(struct census *census, char *key, uint64_t samples)
{
	UT_AUTO char *text = ut_printable(key);
	size_t position = (size_t)(ut_pool_put(&census->keys, text, strlen(text)) - census->keys.strings.at);
	ut_cover(&census->samples, position + 1);
	census->samples.at[position] += samples;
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

/* Prints the census and frees it. */
static void put_census(struct report *report, const char *title, struct census *census)
{
	UT_VECTOR(struct row) rows = {0};
	for (size_t i = 0; i < census->samples.count; i++)
		ut_push(&rows, {census->samples.at[i], census->keys.strings.at[i].text});
	ut_sort(&rows, heaviest_first);
	if (rows.count)
		ut_printf(report->out, "\n%s:\n", title);
	ut_each (row, &rows) {
		ut_put_number(report->out, row->samples, 10);
		ut_printf(report->out, "  %s\n", row->text);
	}
	free(rows.at);
	free(census->samples.at);
	ut_pool_free(&census->keys);
}

static void put_contexts(struct report *report)
{
	const struct cg_profile *profile = report->analysis->profile;
	struct census events = {0}, processes = {0}, cpus = {0};
	cg_each_shard (shard, profile) {
		ut_each (tally, &shard->contexts) {
			const struct cg_context *context = &tally->key;
			uint32_t period = context->numbers[CG_COUNT], tgid = context->numbers[CG_TGID];
			const char *event = profile->events.at[context->event].name;
			if (tally->samples)
				count(&events,
				      period && period != CG_ALL
					      ? ut_format("%s, every %u", event, period)
					      : ut_format("%s%s", event,
							  strcmp(event, "TIMER") != 0 ? "" : " (timer mode)"),
				      tally->samples);
			if (!cg_is_reported(shard, tally))
				continue;
			const char *program =
				context->app ? sym_image_record(context->app)->path : context->comm;
			if (tgid != CG_ALL)
				count(&processes, ut_format("%u %s", tgid, program ? program : ""),
				      tally->kept_samples);
			else if (program)
				count(&processes, ut_strdup(program), tally->kept_samples);
			if (context->numbers[CG_CPU] != CG_ALL)
				count(&cpus, ut_format("cpu %u", context->numbers[CG_CPU]),
				      tally->kept_samples);
		}
	}
	put_census(report, "Events", &events);
	put_census(report, "Processes", &processes);
	put_census(report, "CPUs", &cpus);
}

static char *describe_image(struct report *report, const struct cg_image *image)
{
	const struct sym_record *record = sym_image_record(image->key);
	struct sym_status status = sym_image_status(image->key);
	char *text = report->analysis->naming.has_domains ? ut_format("domain %u, ", record->domain) : NULL;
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
	struct census domains = {0}, images = {0};
	ut_each (image, &report->analysis->naming.images) {
		const struct sym_record *record = sym_image_record(image->key);
		if (report->analysis->naming.has_domains)
			count(&domains,
			      ut_format("domain %u %s", record->domain, sym_layer_names[record->layer]),
			      image->samples);
		count(&images, describe_image(report, image), image->samples);
	}
	put_census(report, "Domains", &domains);
	put_census(report, "Images", &images);
}

static void put_problems(struct report *report)
{
	struct census lost = {0}, damage = {0};
	ut_each (problem, &report->analysis->profile->problems) {
		if (!strcmp(problem->key.kind, "lost-samples"))
			count(&lost, ut_strdup(problem->key.message), problem->count);
		else if (ut_ends_with(problem->key.kind, "-input"))
			count(&damage, ut_format("%s: %s", problem->key.path, problem->key.message),
			      problem->count);
	}
	put_census(report, "Lost samples", &lost);
	put_census(report, "Damage", &damage);
}

bool write_info(struct report *report, struct ut_error *error)
{
	(void)error;
	table_header(report);
	ut_puts(report->out, "Inputs:\n");
	ut_each (input, &report->analysis->profile->inputs) {
		const char *content = input->has_arcs_only ? "arcs" : "stacks";
		UT_AUTO char *raw = ut_format("%s: %s, with %s", input->path, input->format,
					      input->has_call_chains ? content : "no call chains");
		UT_AUTO char *line = ut_printable(raw);
		ut_printf(report->out, "  %s\n", line);
	}
	put_contexts(report);
	put_problems(report);
	put_images(report);
	return true;
}
