#include "libcg/read/perf/waits/waits.h"

#include "libcg/read/facts.h"
#include "libcg/read/perf/waits/plan.h"
#include "libutil/sort.h"

void pf_waits_plan(struct pf_waits *waits)
{
	struct pf_recording *recording = waits->recording;
	const struct pf_findings *findings = waits->findings;
	if (pf_has_steps(&recording->wait_plan) ||
	    (waits->is_planned && waits->knew_switch_records == findings->has_switch_records))
		return;
	waits->is_planned = true;
	waits->knew_switch_records = findings->has_switch_records;
	recording->wait_plan =
		pf_plan_waits(&recording->header, recording->machine.loader, findings->has_switch_records);
	if (!pf_has_steps(&recording->wait_plan))
		return;
	/* Switches may be all that there is. */
	recording->first_time =
		recording->first_time ? recording->first_time : findings->record_times.earliest;
	waits->threads = (struct pf_threads){
		&recording->machine, &recording->wait_plan,
		pf_is_real_time(findings->record_times.earliest) ? findings->record_times.earliest : 0};
	pf_ledger_init(&waits->threads.ledger, recording->machine.loader, recording->first_time);
}

static void join_gaps(pf_gaps *gaps)
{
	ut_sort_keyed(gaps);
	size_t kept = 0;
	ut_each (gap, gaps) {
		if (kept && gap->from <= gaps->at[kept - 1].to)
			gaps->at[kept - 1].to = UT_MAX(gaps->at[kept - 1].to, gap->to);
		else if (gap->to > gap->from)
			gaps->at[kept++] = *gap;
	}
	gaps->count = kept;
}

static void add_gap(struct pf_waits *waits, struct pf_gap gap)
{
	ut_push(&waits->threads.gaps, gap);
}

void pf_waits_advance(struct pf_waits *waits, uint64_t earliest)
{
	if (!pf_has_steps(&waits->recording->wait_plan))
		return;
	waits->until = earliest - (earliest > 0 && earliest < UINT64_MAX);
	for (; waits->known_gaps < waits->losses->gaps.count; waits->known_gaps++)
		add_gap(waits, waits->losses->gaps.at[waits->known_gaps]);
	join_gaps(&waits->threads.gaps);
}

void pf_waits_take(struct pf_waits *waits, struct pf_decoder *decoder)
{
	ut_each (run, &decoder->runs)
		pf_queue_add(&waits->queue, *run);
	decoder->runs.count = 0;
	ut_each (sample, &decoder->waiting)
		waits->until = UT_MIN(waits->until, sample->time - (sample->time > 0));
}

void pf_waits_replay(struct pf_waits *waits)
{
	struct pf_step step;
	for (uint32_t shard; pf_queue_next(&waits->queue, waits->until, &step, &shard);)
		pf_threads_step(&waits->threads, &step, shard);
}

/* A thread that perf was attached to, and that no clock ever sampled, has waited throughout. */
static void expect_attached_threads(struct pf_waits *waits)
{
	const struct pf_recording *recording = waits->recording;
	ut_each (id, &recording->header.ids) {
		const struct pf_history *thread =
			id->has_target ? ut_map_get(&recording->machine.threads, id->tid) : nullptr;
		if (thread && recording->header.attrs.at[id->attr].role == PF_SAMPLES_CPU &&
		    recording->wait_plan.source == PF_FROM_RECORDS)
			pf_threads_expect(&waits->threads, thread->pid, id->tid);
	}
}

static uint32_t add_event(const struct cg_loader *loader, const char *name, uint64_t rank)
{
	return cg_loader_event(
		loader,
		(struct cg_event_facts){
			name, rank, {CG_IN_NANOSECONDS, .has_waits = true, .quantum = CG_QUANTUM_OF_WAITS}});
}

/* The time of the last record of the cpu whose records end first. */
static uint64_t reached_by_all_cpus(const struct pf_waits *waits)
{
	const ut_u64s *times = &waits->losses->last_times;
	uint64_t reached = times->count ? UINT64_MAX : 0;
	ut_each (time, times)
		reached = UT_MIN(reached, *time);
	ut_each (id, &waits->recording->header.ids)
		reached = id->has_target && id->cpu >= times->count ? 0 : reached;
	return reached;
}

void pf_waits_finish(struct pf_waits *waits, uint64_t whole_until)
{
	const struct pf_recording *recording = waits->recording;
	const struct cg_loader *loader = recording->machine.loader;
	if (!pf_has_steps(&recording->wait_plan))
		return;
	add_gap(waits, (struct pf_gap){UT_MAX(whole_until, reached_by_all_cpus(waits)), UINT64_MAX});
	/* Each ring has overwritten its own start. */
	ut_each (oldest, &waits->losses->last_times)
		add_gap(waits, (struct pf_gap){0, pf_runs_backwards(&recording->header) ? *oldest : 0});
	pf_waits_advance(waits, UINT64_MAX);
	pf_waits_replay(waits);
	expect_attached_threads(waits);
	pf_threads_finish(&waits->threads, waits->findings->record_times.latest);
	size_t last_rank = recording->header.attrs.count;
	uint32_t off_cpu = add_event(loader, CG_OFF_CPU, last_rank),
		 wall = loader->input->has_wall ? add_event(loader, CG_WALL, last_rank + 1) : CG_NONE;
	if (recording->wait_plan.source)
		pf_report_unrecorded_cpus(&recording->header, loader);
	pf_ledger_close(&waits->threads.ledger, off_cpu, wall);
	free(waits->queue.heap.at);
}
