#include "opstack/waits/thread_states.h"

#include "libcli/amount.h"

struct thread_states thread_states_create(const struct report *report)
{
	size_t count = cg_graph_thread_count(report->graph);
	UT_AUTO struct cg_count *running = ut_alloc(count, sizeof(*running));
	for (size_t i = 0; i < count; i++)
		running[i] = (struct cg_count){thread_time_in_all(&report->thread_times[i]).samples,
					       report->thread_times[i].in[CG_RUNNING].weight};
	struct thread_states states = {
		thread_rows_choose(report, running, UT_MAX(report->request->threshold, 0))};
	states.times = ut_alloc(states.threads.rows.count, sizeof(*states.times));
	for (size_t i = 0; i < count; i++)
		thread_time_add(&states.times[states.threads.of_thread[i]], &report->thread_times[i]);
	return states;
}

void thread_states_free(struct thread_states *states)
{
	thread_rows_free(&states->threads);
	free(states->times);
}

void thread_time_put(struct ut_output *out, const struct cg_thread_time *time)
{
	static const struct {
		enum cg_activity state;
		const char *title;
	} columns[] = {{CG_RUNNING, "running"}, {CG_BLOCKED, " blocked"}, {CG_PREEMPTED, " preempted"}};
	for (size_t i = 0; i < UT_COUNT(columns); i++)
		ut_printf(out, "%*s", (int)strlen(columns[i].title),
			  time ? cli_amount(CG_IN_NANOSECONDS, time->in[columns[i].state].weight, true).text
			       : columns[i].title);
}
