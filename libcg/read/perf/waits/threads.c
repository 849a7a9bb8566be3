#include "libcg/read/perf/waits/threads.h"

#include "libutil/sort.h"
#include "libutil/text.h"

enum {
	LONGEST_SWITCH = 1'000'000, /* nanoseconds in which a thread that is out may still be sampled */
	MOST_SAMPLES_A_STRETCH = 1024,
};

enum thread_state { UNSEEN, NEW, RUNS, WAITS, ENDED };

struct cpu_sample {
	uint64_t time, period;
	struct cg_span_stack stack;
};

struct pf_thread {
	uint32_t key, pid; /* the second is 0 until it has a step of its own */
	enum thread_state state;
	uint32_t cpu;
	uint64_t since;
	uint64_t first_seen; /* on a cpu, if it waited until then and that is not yet entered */
	uint64_t sampled_at; /* the first time while it was thought to wait */
	uint64_t unsampled;  /* of its time on a cpu so far */
	struct cg_span_kind wait;
	struct cg_span_stack next_stack; /* for the wait that is about to begin */
	bool is_runnable;		 /* says the tracepoint, for kernels whose switch records do not */
	bool is_expected;
	UT_VECTOR(struct cpu_sample) samples; /* of this stretch */

	uint32_t task, generation; /* in the ledger; it holds for the times below */
	uint64_t task_since, task_until;
};

/* The kernel's id of a thread in a container. */
struct pf_alias {
	uint32_t key, tid;
};

struct pf_cpu {
	uint64_t last_switch;
	uint32_t last_tid; /* that went out */
};

constexpr struct cg_span_kind no_span = {CG_NO_STACK, CG_NO_STACK};

static bool has_gap(const struct pf_threads *threads, uint64_t from, uint64_t to)
{
	const struct pf_gap *gap = to > from ? ut_floor(&threads->gaps, to - 1) : nullptr;
	return gap && gap->to > from;
}

[[gnu::noinline]] static void renew_task(struct pf_threads *threads, struct pf_thread *thread, uint64_t time)
{
	struct pf_ledger *ledger = &threads->ledger;
	struct pf_view view = pf_machine_view(threads->machine, thread->pid, thread->key,
					      (struct pf_moment){time - 1, UINT64_MAX});
	thread->generation = threads->machine->generation;
	thread->task_since = view.since.time;
	thread->task_until = view.until.time;
	thread->task = ut_map_id(&ledger->tasks, {view.app, view.comm, thread->pid, thread->key,
						  ledger->keeps_cpus ? thread->cpu : CG_NONE});
}

/* What the thread was called just before TIME. */
static inline uint32_t task_of(struct pf_threads *threads, struct pf_thread *thread, uint64_t time)
{
	const struct pf_ledger *ledger = &threads->ledger;
	if (thread->generation != threads->machine->generation || time <= thread->task_since ||
	    time > thread->task_until ||
	    (ledger->keeps_cpus && ledger->tasks.at[thread->task].key.cpu != thread->cpu))
		renew_task(threads, thread, time);
	return thread->task;
}

static void enter(struct pf_threads *threads, struct pf_thread *thread, const struct cg_span_kind *kind,
		  uint64_t from, uint64_t to)
{
	if (thread->pid && to > from)
		pf_ledger_add(&threads->ledger, task_of(threads, thread, to), kind, from, to - from);
}

/* Time without a stack, which is no wait of off-cpu. */
static void enter_state(struct pf_threads *threads, struct pf_thread *thread, enum cg_activity activity,
			uint64_t from, uint64_t to)
{
	struct cg_span_kind kind = no_span;
	kind.activity = activity;
	kind.traits = CG_OF_THREAD_TIMES | (activity == CG_RUNNING ? 0 : CG_OF_WALL);
	if (!has_gap(threads, from, to))
		enter(threads, thread, &kind, from, to);
}

static void leave_out(struct pf_threads *threads, struct pf_thread *thread, uint64_t time)
{
	struct cg_span_kind kind = no_span;
	kind.activity = CG_BLOCKED;
	kind.traits = has_gap(threads, thread->since, time) ? CG_SPANS_LOSS : CG_LACKS_END;
	enter(threads, thread, &kind, thread->since, time);
}

/* A clock's sample weighs its period, as far as the thread has run. Cycles share the stretch. */
static void share_stretch(struct pf_threads *threads, struct pf_thread *thread, uint64_t length, uint64_t end)
{
	double periods = 0, done = 0;
	ut_each (sample, &thread->samples)
		periods += (double)sample->period;
	uint32_t task = task_of(threads, thread, end);
	uint64_t given = 0;
	ut_each (sample, &thread->samples) {
		done += (double)sample->period;
		uint64_t part =
			threads->plan->has_clock
				? UT_MIN(sample->period, thread->unsampled)
				: (uint64_t)(UT_MIN((double)length * (done / periods), 0x1p63)) - given;
		part = threads->plan->has_clock || sample < &ut_last(&thread->samples) ? part
										       : length - given;
		struct cg_span_kind kind = {sample->stack, CG_NO_STACK, .traits = CG_OF_WALL};
		pf_ledger_add(&threads->ledger, task, &kind,
			      threads->plan->has_clock ? sample->time - UT_MIN(part, sample->time)
						       : end - length + given,
			      part);
		thread->unsampled -= UT_MIN(part, thread->unsampled);
		given += part;
	}
	thread->samples.count = 0;
}

/* Where records are missing, only a clock's samples show that the thread ran. */
static uint64_t proven_time(const struct pf_threads *threads, const struct pf_thread *thread, uint64_t time)
{
	uint64_t periods = 0;
	ut_each (sample, &thread->samples)
		periods = ut_add_up_to_most(periods, threads->plan->has_clock ? sample->period : 0);
	return UT_MIN(periods, time - thread->since);
}

static void end_stretch(struct pf_threads *threads, struct pf_thread *thread, uint64_t time, bool is_whole)
{
	is_whole = is_whole && !has_gap(threads, thread->since, time);
	uint64_t length = is_whole ? time - thread->since : proven_time(threads, thread, time);
	if (thread->pid && length)
		pf_ledger_add_running(&threads->ledger, task_of(threads, thread, time), time - length,
				      length);
	thread->unsampled += length;
	if (thread->samples.count)
		share_stretch(threads, thread, length, time);
	thread->since = time;
}

static void end_wait(struct pf_threads *threads, struct pf_thread *thread, uint64_t time)
{
	struct cg_span_kind *wait = &thread->wait;
	if (has_gap(threads, thread->since, time) ||
	    (thread->sampled_at && time - thread->sampled_at > LONGEST_SWITCH)) {
		leave_out(threads, thread, time);
		return;
	}
	bool is_summed = threads->plan->uses_summed_waits && wait->activity != CG_PREEMPTED;
	wait->traits |= CG_OF_THREAD_TIMES | (is_summed ? 0 : CG_OF_OFF_CPU | CG_OF_WALL);
	wait->traits |= wait->stack.id == CG_NONE && !threads->plan->uses_summed_waits ? CG_LACKS_STACK : 0;
	enter(threads, thread, wait, thread->since, time);
}

static void come_in(struct pf_threads *threads, struct pf_thread *thread, uint64_t time)
{
	switch (thread->state) {
	case ENDED: return;
	case UNSEEN: thread->first_seen = time; break;
	case NEW: enter_state(threads, thread, CG_PREEMPTED, thread->since, time); break;
	case WAITS: end_wait(threads, thread, time); break;
	case RUNS: leave_out(threads, thread, time); end_stretch(threads, thread, time, false);
	}
	thread->state = RUNS;
	thread->since = time;
}

/* The thread is on its cpu. Nothing may have said so: then it has been since the last switch there. */
static void see_running(struct pf_threads *threads, struct pf_thread *thread)
{
	struct pf_cpu cpu =
		thread->cpu < threads->cpus.count ? threads->cpus.at[thread->cpu] : (struct pf_cpu){};
	if (thread->state == UNSEEN)
		come_in(threads, thread, UT_MAX(cpu.last_switch, threads->start));
	else if (thread->state != RUNS && threads->plan->source == PF_FROM_SAMPLES &&
		 cpu.last_tid != thread->key && cpu.last_switch >= thread->since)
		come_in(threads, thread, cpu.last_switch);
}

static void stop_running(struct pf_threads *threads, struct pf_thread *thread, uint64_t time)
{
	if (thread->state != RUNS)
		leave_out(threads, thread, time);
	end_stretch(threads, thread, time, thread->state == RUNS);
}

static void end_thread(struct pf_threads *threads, struct pf_thread *thread)
{
	if (!threads->plan->uses_summed_waits)
		enter_state(threads, thread, CG_SINCE_BEFORE, threads->start, thread->first_seen);
	free(thread->samples.at);
	*thread = (struct pf_thread){thread->key, thread->pid, ENDED, CG_NONE};
}

static void exit_thread(struct pf_threads *threads, struct pf_thread *thread, uint64_t time)
{
	see_running(threads, thread);
	stop_running(threads, thread, time);
	end_thread(threads, thread);
}

static void forget_sampled_switch(struct pf_thread *thread)
{
	thread->next_stack = CG_NO_STACK;
	thread->is_runnable = false;
}

static void come_back(struct pf_threads *threads, struct pf_thread *thread, uint64_t time)
{
	come_in(threads, thread, time);
	forget_sampled_switch(thread);
}

static void go_out(struct pf_threads *threads, struct pf_thread *thread, const struct pf_step *step)
{
	see_running(threads, thread);
	stop_running(threads, thread, step->time);
	thread->state = WAITS;
	thread->sampled_at = 0;
	thread->wait = (struct cg_span_kind){
		thread->next_stack, CG_NO_STACK, nullptr,
		step->flags & PF_IS_RUNNABLE || thread->is_runnable ? CG_PREEMPTED : CG_BLOCKED,
		threads->plan->source == PF_FROM_SAMPLES ? CG_MAY_BE_PREEMPTED : 0};
	forget_sampled_switch(thread);
}

[[gnu::noinline]] static uint32_t search_thread(struct pf_threads *threads, uint32_t tid)
{
	size_t known = threads->all.count;
	uint32_t position = ut_map_id(&threads->all, tid);
	if (position == known)
		threads->all.at[position] =
			(struct pf_thread){tid, .cpu = CG_NONE, .next_stack = CG_NO_STACK};
	return position;
}

static inline struct pf_thread *thread_of(struct pf_threads *threads, uint32_t tid)
{
	uint32_t *guess = &threads->guesses[tid % PF_THREAD_GUESSES];
	if (!threads->all.count || threads->all.at[*guess].key != tid)
		*guess = search_thread(threads, tid);
	return &threads->all.at[*guess];
}

/* The idle task has the id 0, and one that has all but gone has none. */
static bool is_thread(uint32_t tid)
{
	return tid && tid != CG_NONE;
}

/* The thread that a tracepoint names, or nullptr. */
static struct pf_thread *other_thread(struct pf_threads *threads, const struct pf_step *step)
{
	const struct pf_alias *alias = ut_map_get(&threads->aliases, step->task_ids.other);
	uint32_t tid = alias ? alias->tid : (threads->aliases.count ? 0 : step->task_ids.other);
	return is_thread(tid) ? thread_of(threads, tid) : nullptr;
}

/* THREAD is nullptr for the idle task. */
static void wake(struct pf_threads *threads, struct pf_thread *thread, const struct pf_step *step,
		 struct cg_span_stack stack)
{
	uint32_t task = thread ? task_of(threads, thread, step->time) : CG_NONE;
	const char *comm = thread ? threads->ledger.tasks.at[task].key.comm : nullptr;
	bool is_in_interrupt = step->flags & PF_IN_INTERRUPT || !thread;
	struct pf_thread *woken = other_thread(threads, step);
	if (!woken || woken->state != WAITS || woken->wait.waker || woken->wait.activity == CG_PREEMPTED)
		return;
	woken->wait.waker = comm ? comm : "[unknown]";
	woken->wait.waker_stack = stack;
	woken->wait.traits |= (is_in_interrupt ? CG_WOKEN_IN_INTERRUPT : 0) |
			      (step->flags & PF_IN_SOFT_INTERRUPT ? CG_WOKEN_IN_SOFT_INTERRUPT : 0);
}

static void add_sample(struct pf_threads *threads, struct pf_thread *thread, const struct pf_step *step,
		       struct cg_span_stack stack)
{
	if (!threads->plan->source) {
		struct cg_span_kind kind = {stack, CG_NO_STACK, .traits = CG_OF_WALL};
		if (threads->plan->has_clock)
			enter(threads, thread, &kind, step->time - UT_MIN(step->period, step->time),
			      step->time);
		return;
	}
	see_running(threads, thread);
	if (thread->state == WAITS && !thread->sampled_at && step->time - thread->since > LONGEST_SWITCH)
		thread->sampled_at = step->time;
	ut_push(&thread->samples, {step->time, UT_MAX(step->period, 1), stack});
	if (thread->samples.count >= MOST_SAMPLES_A_STRETCH && thread->state == RUNS)
		end_stretch(threads, thread, step->time, true);
}

static void add_summed_wait(struct pf_threads *threads, struct pf_thread *thread, const struct pf_step *step,
			    struct cg_span_stack stack)
{
	struct cg_span_kind kind = {stack, CG_NO_STACK, nullptr, CG_BLOCKED, CG_OF_OFF_CPU | CG_OF_WALL};
	if (!threads->plan->uses_summed_waits)
		return;
	threads->machine->loader->input->has_summed_waits |= !pf_is_real_time(step->time);
	uint64_t from =
		pf_is_real_time(step->time) ? step->time - UT_MIN(step->period, step->time) : threads->start;
	pf_ledger_add(&threads->ledger, task_of(threads, thread, step->time), &kind, from, step->period);
}

/* A thread that execs takes the id of its process, whose other threads have ended. */
static void take_over(struct pf_threads *threads, struct pf_thread *leader, uint64_t time)
{
	ut_each (thread, &threads->all)
		if (thread->pid == leader->key && thread->state == RUNS)
			exit_thread(threads, thread, time);
	*leader =
		(struct pf_thread){leader->key, leader->key, RUNS, CG_NONE, time, .next_stack = CG_NO_STACK};
}

static void rename_thread(struct pf_threads *threads, struct pf_thread *thread, const struct pf_step *step)
{
	if (step->kind == PF_EXECS)
		see_running(threads, thread);
	if (thread->state == RUNS)
		end_stretch(threads, thread, step->time, true);
	thread->unsampled = 0;
}

static bool is_the_switch(const struct pf_threads *threads, const struct pf_step *step)
{
	enum pf_switch_source source = threads->plan->source;
	return step->kind == PF_GOES_OUT ||
	       (step->kind == PF_IS_SWITCHED &&
		(source == PF_FROM_SAMPLES || (source == PF_FROM_TRACEPOINT && step->flags & PF_HAS_STATE)));
}

/* Of the two events that sample switches, the tracepoint comes first, and both before the record. */
static void note_sampled_switch(const struct pf_threads *threads, struct pf_thread *thread,
				const struct pf_step *step, struct cg_span_stack stack, bool goes_out)
{
	bool is_late = !goes_out && threads->plan->source == PF_FROM_TRACEPOINT;
	if (stack.id != CG_NONE && (!is_late || thread->wait.stack.id == CG_NONE))
		*(is_late ? &thread->wait.stack : &thread->next_stack) = stack;
	thread->is_runnable |= step->flags & PF_IS_RUNNABLE;
}

static void step_living(struct pf_threads *threads, struct pf_thread *thread, const struct pf_step *step,
			struct cg_span_stack stack)
{
	bool goes_out = is_the_switch(threads, step);
	if (step->kind == PF_IS_SWITCHED)
		note_sampled_switch(threads, thread, step, stack, goes_out);
	if (step->kind == PF_EXITS || (goes_out && step->flags & PF_IS_DEAD))
		exit_thread(threads, thread, step->time);
	else if (goes_out)
		go_out(threads, thread, step);
	else if (step->kind == PF_COMES_IN)
		come_back(threads, thread, step->time);
	else if (step->kind == PF_IS_SAMPLED)
		add_sample(threads, thread, step, stack);
	else if (step->kind == PF_EXECS || step->kind == PF_IS_RENAMED)
		rename_thread(threads, thread, step);
}

static void note_switch(struct pf_threads *threads, const struct pf_step *step)
{
	if (step->cpu != PF_NO_CPU) {
		ut_cover(&threads->cpus, step->cpu + 1U);
		threads->cpus.at[step->cpu] = (struct pf_cpu){step->time, step->tid};
	}
	struct pf_thread *next =
		threads->plan->source == PF_FROM_TRACEPOINT ? other_thread(threads, step) : nullptr;
	if (next) {
		come_in(threads, next, step->time);
		next->cpu = step->cpu;
	}
}

void pf_threads_step(struct pf_threads *threads, struct pf_step *step, uint32_t shard)
{
	/* A record can come later than perf's rounds allow. */
	threads->now = step->time = UT_MAX(step->time, threads->now);
	struct cg_span_stack stack =
		step->stack == CG_NONE ? CG_NO_STACK : (struct cg_span_stack){shard, step->stack};
	struct pf_thread *thread = is_thread(step->tid) ? thread_of(threads, step->tid) : nullptr;
	if (thread && step->kind == PF_IS_FORKED) {
		end_thread(threads, thread);
		*thread = (struct pf_thread){step->tid, step->pid,  NEW,
					     CG_NONE,	step->time, .next_stack = CG_NO_STACK};
		return;
	}
	if (thread) {
		thread->pid = step->pid;
		thread->cpu = step->cpu == PF_NO_CPU || step->kind == PF_IS_RENAMED ? thread->cpu : step->cpu;
		if (step->kind == PF_IS_SWITCHED && step->flags & PF_HAS_TASK_IDS &&
		    step->task_ids.own != step->tid)
			ut_map_put(&threads->aliases, step->task_ids.own)->tid = step->tid;
	}
	if (step->kind == PF_WAKES)
		wake(threads, thread, step, stack);
	else if (thread && step->kind == PF_HAS_WAITED)
		add_summed_wait(threads, thread, step, stack);
	else if (thread && thread->state == ENDED && step->kind == PF_EXECS)
		take_over(threads, thread, step->time);
	else if (thread && thread->state != ENDED)
		step_living(threads, thread, step, stack);
	if (is_the_switch(threads, step))
		note_switch(threads, step);
}

void pf_threads_expect(struct pf_threads *threads, uint32_t pid, uint32_t tid)
{
	struct pf_thread *thread = thread_of(threads, tid);
	thread->pid = thread->pid ? thread->pid : pid;
	thread->is_expected = true;
}

void pf_threads_finish(struct pf_threads *threads, uint64_t end)
{
	ut_each (thread, &threads->all) {
		uint64_t time = UT_MAX(end, thread->since);
		if (thread->state == RUNS)
			end_stretch(threads, thread, time, true);
		else if (thread->state != UNSEEN || thread->is_expected)
			come_in(threads, thread, time);
		end_thread(threads, thread);
	}
	ut_map_free(&threads->all);
	ut_map_free(&threads->aliases);
	free(threads->cpus.at);
	free(threads->gaps.at);
}
