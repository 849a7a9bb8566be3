#include "opstack/page/choices.h"

#include "libutil/sort.h"
#include "libutil/text.h"
#include "opstack/json_text.h"

enum { MOST_EVENTS = 8, MOST_DOMAINS = 16 };

static void add_event(struct choices *choices, const struct report *report, const char *event,
		      bool wants_wakers)
{
	if (!strcmp(event, report_measure(report)->event) && wants_wakers == report->query->wants_wakers)
		return;
	struct cg_query query = *report->query;
	query.event = event;
	query.wants_wakers = wants_wakers;
	if (choices->queries.count < MOST_EVENTS)
		ut_push(&choices->queries, query);
	else
		choices->events_left_out++;
}

static void add_events(struct choices *choices, const struct report *report)
{
	static const char *of_switches[] = {"sched:*", "context-switches*", "cs", "cs[:/]*", "offcpu-time*"};
	bool has_waits = true, has_wakers = true;
	ut_each (measure, &report->figures->measures) {
		ut_each (input, &measure->inputs) {
			has_waits &= (*input)->has_waits;
			has_wakers &= (*input)->has_wakers;
		}
	}
	ut_words events = cg_graph_all_events(report->graph);
	ut_each (event, &events) {
		/* What the waits are made from says nothing that they do not. */
		if (!has_waits || !ut_matches_any(&(ut_words){of_switches, UT_COUNT(of_switches)}, *event))
			add_event(choices, report, *event, false);
		if (has_wakers && !strcmp(*event, CG_OFF_CPU))
			add_event(choices, report, *event, true);
	}
	free(events.at);
}

struct domain {
	uint64_t key;
	uint64_t rank;
};

static void add_domains(struct choices *choices, const struct report *report)
{
	UT_MAP(struct domain) domains = {};
	ut_each (image, &report->summary->images)
		if (image->samples)
			ut_map_put(&domains, sym_image_record(image->key)->domain)->rank -= image->samples;
	ut_sort_keyed(&domains);
	ut_each (domain, &domains)
		*domain = (struct domain){domain->rank, domain->key};
	ut_sort_keyed(&domains);
	size_t events = choices->queries.count,
	       kept = domains.count > 1 ? UT_MIN(domains.count, MOST_DOMAINS) : 0;
	choices->domains_left_out = kept ? domains.count - kept : 0;
	for (size_t i = 0; i < events * kept; i++) {
		struct cg_query query = choices->queries.at[i / kept];
		query.has_one_domain = true;
		query.one_domain = (uint32_t)domains.at[i % kept].rank;
		ut_push(&choices->queries, query);
	}
	ut_map_free(&domains);
}

struct choices choices_find(const struct report *report)
{
	struct choices choices = {};
	ut_push(&choices.queries, *report->query);
	add_events(&choices, report);
	if (report->summary->has_domains)
		add_domains(&choices, report);
	return choices;
}

/* Those that change no figure are the page's to choose. */
static bool is_kept(const struct cli_option *option)
{
	static const char *of_figures[] = {"inline", "include-symbols", "exclude-symbols"};
	return !option || !(option->traits & CLI_OF_ONE_REPORT) ||
	       ut_has_word(&(ut_words){of_figures, UT_COUNT(of_figures)}, option->name);
}

void choices_put_command(const struct report *report, struct ut_output *out)
{
	ut_puts(out, ", \"command\": [");
	ut_each (argument, &report->request->arguments) {
		if (!is_kept(argument->option))
			continue;
		UT_AUTO char *word = cli_argument_word(argument);
		json_next(out);
		json_string(out, word);
	}
	ut_putc(out, ']');
}
