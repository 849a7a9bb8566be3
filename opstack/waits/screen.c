#include "opstack/waits/screen.h"

#include "libutil/text.h"
#include "opstack/listing/lead.h"
#include "opstack/waits/sites.h"
#include "opstack/waits/thread_states.h"

enum { MOST_SITES = 7, MOST_IDLE_SITES = 4, COUNT_WIDTH = 8, REASON_WIDTH = 11 };

const char *const wait_reasons[CG_ACTIVITIES] = {
	[CG_RUNNING] = "running",     [CG_PREEMPTED] = "preempted",    [CG_BLOCKED] = "blocked",
	[CG_ON_LOCK] = "lock",	      [CG_ON_CONDITION] = "condition", [CG_ON_FUTEX] = "lock/cond",
	[CG_ON_JOIN] = "join",	      [CG_ON_CHILD] = "child",	       [CG_ON_SIGNAL] = "signal",
	[CG_ON_SLEEP] = "sleep",      [CG_ON_POLL] = "poll",	       [CG_ON_ACCEPT] = "accept",
	[CG_ON_READ] = "read",	      [CG_ON_WRITE] = "write",	       [CG_ON_DISK] = "disk",
	[CG_ON_FAULT] = "page fault", [CG_SINCE_BEFORE] = "blocked",
};

static void put_columns(struct table *table, const char *count, const char *reason)
{
	ut_printf(table->report->out, "%*s  %-*s", COUNT_WIDTH, count, REASON_WIDTH, reason);
	table->used += COUNT_WIDTH + 2 + REASON_WIDTH;
}

static void put_chains(struct table *table, const struct wait_site *site, const struct site_chain *chains,
		       bool are_wakers)
{
	enum { LEAST_PERCENT = 10 };
	for (const struct site_chain *chain = chains; chain < chains + SITE_CHAINS; chain++) {
		double share = ut_percent(chain->count.weight, site->count.weight);
		if (!chain->count.samples || chain->nodes[0] == CG_NONE ||
		    (share < LEAST_PERCENT && (chain > chains || are_wakers)))
			continue;
		size_t depth = 0;
		while (depth < SITE_CHAIN_LENGTH && chain->nodes[depth] != CG_NONE)
			depth++;
		table_figure(table, nullptr, false);
		put_columns(table, "", "");
		UT_AUTO char *waker =
			are_wakers ? report_brief_label(table->report, chain->nodes[0], SIZE_MAX) : nullptr;
		UT_AUTO char *opening = ut_format(" %.0f%%%s%s", share, waker ? " " : "", waker ? waker : "");
		table_end_with_callers(table, opening, chain->nodes + are_wakers, depth - are_wakers);
	}
}

static void put_site(struct table *table, const struct wait_site *site)
{
	struct report *report = table->report;
	bool is_counted =
		site->activity != CG_RUNNING && !report_measure(report)->inputs.at[0]->has_summed_waits;
	table_figure(table, &site->count, false);
	put_columns(table, is_counted ? ut_grouped(site->count.samples).text : "",
		    wait_reasons[site->activity]);
	UT_AUTO char *comm = ut_printable(site->comm ? site->comm : "");
	UT_AUTO char *threads = site->threads > 1
					? ut_format("  (%s threads%s%s)", ut_grouped(site->threads).text,
						    *comm ? " of " : "", comm)
					: ut_format(*comm ? "  (%s)" : "%s", comm);
	table_name(table, site->node, site->is_idle ? PLAIN : STRONG, ut_width(threads));
	table_text(table, threads, FAINT, 0);
	table_end_line(table);
	put_chains(table, site, site->callers, false);
	put_chains(table, site, site->wakers, true);
}

/* Idle threads would make all else seem small, so the threshold is of the others' time. */
static void put_sites(struct table *table, const wait_sites *sites, bool are_idle, struct entries *shown)
{
	const struct report *report = table->report;
	uint64_t whole = 0;
	ut_each (site, sites)
		whole += site->is_idle == are_idle ? site->count.weight : 0;
	size_t left = are_idle ? MOST_IDLE_SITES : MOST_SITES, first = shown->shown.count;
	ut_each (site, sites) {
		if (site->is_idle != are_idle || !left ||
		    ut_percent(site->count.weight, whole) < report->threshold ||
		    !report_lists(report, site->node))
			continue;
		if (are_idle && shown->shown.count == first) {
			table_text(table, "Idle, or waiting for others to finish:", PLAIN, 0);
			table_end_line(table);
		}
		put_site(table, site);
		ut_push(&shown->shown, {0, site->node});
		left--;
	}
}

static void put_threads(struct report *report)
{
	struct thread_states states = thread_states_create(report);
	thread_time_put(report->out, nullptr);
	ut_printf(report->out, "%*s  thread\n", COUNT_WIDTH + 1, "waits");
	for (size_t i = 0; i < states.threads.rows.count; i++) {
		const struct cg_thread_time *time = &states.times[i];
		thread_time_put(report->out, time);
		ut_printf(report->out, " %*s  %s\n", COUNT_WIDTH,
			  ut_grouped(time->in[CG_BLOCKED].samples + time->in[CG_PREEMPTED].samples).text,
			  states.threads.rows.at[i].label);
	}
	ut_putc(report->out, '\n');
	thread_states_free(&states);
}

static bool is_marker(const struct report *report, const struct wait_site *site)
{
	return !ut_compare_text(report_node(report, site->node)->name->image->name, CG_SCHEDULER_IMAGE);
}

void put_waits(struct report *report)
{
	wait_sites sites = wait_sites_find(report);
	bool has_stacks = false, has_wait_stacks = false;
	ut_each (site, &sites) {
		has_stacks |= !is_marker(report, site);
		has_wait_stacks |= !is_marker(report, site) && site->activity != CG_RUNNING;
	}
	if (!has_wait_stacks && report->thread_times) {
		put_threads(report);
		size_t kept = 0;
		ut_each (site, &sites)
			if (site->activity == CG_RUNNING)
				sites.at[kept++] = *site;
		sites.count = kept;
	}
	if (has_stacks || !report->thread_times) {
		struct table table = table_create(report, nullptr);
		struct entries shown = {};
		table_figure_title(&table, "time");
		put_columns(&table, "waits", "reason");
		table_text(&table, "where, with its heaviest callers", PLAIN, 0);
		table_end_line(&table);
		put_sites(&table, &sites, false, &shown);
		put_sites(&table, &sites, true, &shown);
		lead_put_command(report, &shown);
		table_end_line(&table);
		free(shown.shown.at);
	}
	free(sites.at);
}
