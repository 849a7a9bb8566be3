/* The html view: the page's markup, style and script, and a dataset for each thing that it can show. */
#include <resolv.h>

#include "libcli/advice.h"
#include "libcli/process.h"
#include "libutil/compress.h"
#include "libutil/text.h"
#include "opstack/page/choices.h"
#include "opstack/page/dataset.h"

enum { PHASE_CELLS = 60 };

/* All but the data. It ends before the body does. */
static const uint8_t shell[] = {
#embed "opstack/page/shell.html"
};

struct page {
	struct report *report;
	struct ut_output index; /* JSON: what each dataset is of */
	struct ut_pool quoted;
};

static void put_member(struct ut_output *out, const void *member, size_t size)
{
	size_t room = size / 3 * 4 + 8;
	UT_AUTO char *text = ut_resize(nullptr, room, 1);
	ut_write(out, text, (size_t)b64_ntop(member, size, text, room));
	ut_putc(out, ' ');
}

/* Encoded, so that no name can be taken for markup. */
static void put_data(const struct page *page, struct ut_output *data)
{
	struct ut_output *out = page->report->out;
	ut_puts(out, "<script type=\"application/octet-stream\">");
	ut_gzip_members(data->buffer.at, data->buffer.count, page->report->request->load.jobs, put_member,
			out);
	ut_puts(out, "</script>\n");
	free(data->buffer.at);
}

static bool put_dataset(struct page *page, struct report *report, struct ut_error *error)
{
	const struct cg_query *query = report->query;
	json_next(&page->index);
	ut_puts(&page->index, "{\"event\": ");
	json_string(&page->index, report_measure(report)->event);
	json_flag(&page->index, "hasWakers", query->wants_wakers);
	json_optional(&page->index, "domain", query->has_one_domain ? query->one_domain : CG_NONE);
	ut_putc(&page->index, '}');
	struct dataset dataset = {report, dataset_make_grid(report), .quoted = &page->quoted};
	ut_printf(&dataset.facts, "{\"hasInlines\": %s", query->expands_inlines ? "true" : "false");
	if (dataset_has_tracks(&dataset))
		dataset.history = history_create(report, PHASE_CELLS, dataset_thinning(&dataset));
	if (report_has_wait_sites(report))
		dataset.sites = wait_sites_find(report);
	dataset_describe(&dataset);
	dataset_add_functions(&dataset);
	dataset_add_listings(&dataset);
	dataset_add_drawing(&dataset);
	bool ok = dataset_add_samples(&dataset, error);
	ut_putc(&dataset.facts, '}');
	put_data(page, &dataset.facts);
	put_data(page, &dataset.columns);
	details_free(&dataset.details);
	history_free(&dataset.history);
	free(dataset.sites.at);
	return ok;
}

/* A query that has no answer is no choice. */
static bool put_other_dataset(struct page *page, const struct cg_query *query, struct ut_error *error)
{
	struct options options = *page->report->options;
	options.request.query = *query;
	struct ut_error refusal = {};
	struct cg_graph *graph = cg_ask(cg_graph_profile(page->report->graph), query, &refusal);
	bool ok = true;
	if (graph && cg_has_samples(cg_graph_figures(graph), cg_graph_figures(graph)->all)) {
		struct report report;
		report_init(&report, &options, graph, page->report->out);
		ok = put_dataset(page, &report, error);
		report_free(&report);
	}
	cg_graph_destroy(graph);
	free(refusal.message);
	return ok;
}

static void say_quoted(const struct ut_pool *quoted)
{
	enum { MOST_NAMED = 3 };
	UT_AUTO char *files = nullptr;
	size_t count = quoted->strings.count;
	for (size_t i = 0; i < UT_MIN(count, MOST_NAMED); i++)
		ut_append_item(&files, ut_base_name(quoted->strings.at[i].text));
	if (count > MOST_NAMED)
		ut_append(&files, " and %zu more", count - MOST_NAMED);
	if (count)
		cli_say("the page embeds source lines of %s; --no-source leaves them out", files);
}

bool write_page(struct report *report, struct ut_error *error)
{
	struct page page = {report};
	struct choices choices = choices_find(report);
	ut_write(report->out, shell, sizeof(shell));
	ut_puts(&page.index, "{\"datasets\": [");
	bool ok = put_dataset(&page, report, error);
	for (size_t i = 1; ok && i < choices.queries.count; i++)
		ok = put_other_dataset(&page, &choices.queries.at[i], error);
	ut_putc(&page.index, ']');
	UT_AUTO char *inputs = cli_describe_inputs(report_measure(report));
	json_text(&page.index, "title", inputs);
	json_number(&page.index, "eventsLeftOut", choices.events_left_out);
	json_number(&page.index, "domainsLeftOut", choices.domains_left_out);
	choices_put_command(report, &page.index);
	ut_putc(&page.index, '}');
	put_data(&page, &page.index);
	ut_puts(report->out, "</body>\n</html>\n");
	if (ok)
		say_quoted(&page.quoted);
	ut_pool_free(&page.quoted);
	free(choices.queries.at);
	return ok;
}
