#include "libcg/read/wait_stacks.h"

#include <fnmatch.h>

/* A frame has the bit of each activity that it is a sign of, and these. */
enum meaning {
	SCHEDULES = CG_ACTIVITIES,
	RETURNS_FROM_INTERRUPT,
	WAKES,
	ENTERS_INTERRUPT,
	RUNS_SOFT_INTERRUPTS,
	TRANSMITS,
	IS_IN_KERNEL,
	IS_KNOWN,
};

struct sign {
	unsigned meaning;
	const char *globs; /* with blanks between them */
};

/* Of several activities in one stack, the first here is the reason. */
static const struct sign kernel_signs[] = {
	{CG_ON_FAULT, "*page_fault* handle_mm_fault do_mem_abort"},
	{CG_ON_LOCK, "*mutex_lock* *mutex_slowlock* rwsem_down_* __down* futex_lock_pi fcntl_setlk* "
		     "*sys_flock *semtimedop"},
	{CG_ON_FUTEX, "*futex*"},
	{CG_ON_SLEEP, "*nanosleep* msleep*"},
	{CG_ON_POLL,
	 "ep_poll *epoll_*wait* do_sys_poll do_select core_sys_select io_cqring_wait *io_*getevents"},
	{CG_ON_ACCEPT, "*_accept *_accept4*"},
	{CG_ON_CHILD, "do_wait kernel_wait* wait_for_vfork_done kernel_clone"},
	{CG_ON_SIGNAL, "*sigtimedwait *sigsuspend *sys_pause do_signal_stop signalfd_read*"},
	{CG_ON_READ, "vfs_read* *sys_read* *sys_pread* *recvmsg *recvfrom do_msgrcv *mq_timedreceive"},
	{CG_ON_WRITE, "vfs_write* *sys_write* *sys_pwrite* *sendmsg *sendto do_sendfile"},
	{CG_ON_DISK, "io_schedule* *fsync* *sys_sync* *sys_fdatasync"},
	{CG_PREEMPTED, "preempt_schedule* *cond_resched* irqentry_exit* *exit_to_user* *sched_yield retint_* "
		       "do_notify_resume"},
	{SCHEDULES, "schedule __schedule schedule_idle schedule_timeout* schedule_hrtimeout* "
		    "schedule_preempt* io_schedule* preempt_schedule* "
		    "*cond_resched* context_switch *_task_switch* *perf_event_task_sched* *perf_sw_event* "
		    "*trace*_sched_switch perf_tp_event perf_trace_*"},
	{RETURNS_FROM_INTERRUPT, "irqentry_exit* *exit_to_user* retint_* do_notify_resume ret_to_user"},
	{WAKES, "try_to_wake_up ttwu_* wake_up_* __wake_up* *_wake_function *trace*_sched_wak* perf_tp_event "
		"perf_trace_*"},
	{ENTERS_INTERRUPT, "asm_sysvec_* sysvec_* asm_*_interrupt common_interrupt *apic_timer_interrupt "
			   "ret_from_intr do_IRQ el?_irq* el?h_64_irq* "
			   "el?t_64_irq* el?_interrupt __irq_svc __irq_usr *_int_handler"},
	{RUNS_SOFT_INTERRUPTS, "handle_softirqs *do_softirq*"},
	{TRANSMITS, "*_xmit"},
};

static const struct sign user_signs[] = {
	{CG_ON_JOIN, "*pthread_*join*"},
	{CG_ON_LOCK, "*lll_*lock_wait* *mutex*lock* *rwlock* *semaphorelock*"},
	{CG_ON_CONDITION,
	 "*cond_*wait* *sem_*wait* *barrier_wait* *condvar* *condition_variable* *park runtime.notesleep"},
	{CG_ON_FUTEX, "*futex*"},
	{CG_ON_SLEEP, "*nanosleep* usleep sleep"},
	{CG_ON_POLL, "*epoll_*wait* poll ppoll __poll *select"},
	{CG_ON_ACCEPT, "accept accept4 __libc_accept"},
	{CG_ON_CHILD, "*wait4 *waitpid *waitid"},
	{CG_ON_SIGNAL, "*sig*wait* *sigsuspend pause"},
	{CG_ON_READ, "read readv pread* __*read recv recvfrom recvmsg __libc_recv*"},
	{CG_ON_WRITE, "write writev pwrite* __*write send sendto sendmsg __libc_send*"},
	{CG_ON_DISK, "fsync fdatasync"},
};

static uint32_t match_signs(const struct sign *signs, size_t count, const char *name)
{
	uint32_t meanings = 0;
	for (const struct sign *sign = signs; sign < signs + count; sign++) {
		UT_AUTO char *globs = ut_strdup(sign->globs);
		for (char *rest = globs, *glob; (glob = strsep(&rest, " "));)
			meanings |= (uint32_t)!fnmatch(glob, name, FNM_CASEFOLD) << sign->meaning;
	}
	return meanings;
}

static uint32_t look_at(const struct cg_frame_key *frame)
{
	bool is_in_kernel = sym_image_record(frame->image)->layer != SYM_APPS;
	uint32_t meanings = 1U << IS_KNOWN | (uint32_t)is_in_kernel << IS_IN_KERNEL;
	const char *symbol = sym_image_lookup(frame->image, frame->address).symbol;
	if (!symbol)
		return meanings;
	if (is_in_kernel) {
		UT_AUTO char *original = ut_copy(symbol, strcspn(symbol, ".")); /* of a clone */
		return meanings | match_signs(kernel_signs, UT_COUNT(kernel_signs), original);
	}
	UT_AUTO char *name = sym_demangle(symbol, SYM_DEMANGLE_NORMAL), *brief = sym_brief_name(name);
	return meanings | match_signs(user_signs, UT_COUNT(user_signs), brief);
}

static uint32_t meanings_of(struct cg_stack_reader *reader, uint32_t frame)
{
	ut_cover(&reader->meanings, frame + 1);
	uint32_t *meanings = &reader->meanings.at[frame];
	return *meanings ? *meanings : (*meanings = look_at(&reader->shard->frames.at[frame].key));
}

static size_t skip(struct cg_stack_reader *reader, const struct cg_stack *stack, size_t first,
		   uint32_t wanted)
{
	while (first < stack->depth && meanings_of(reader, stack->frames[first]) & wanted)
		first++;
	return first;
}

static uint32_t meanings_in(struct cg_stack_reader *reader, const struct cg_stack *stack, size_t first,
			    size_t end)
{
	uint32_t meanings = 0;
	for (size_t i = first; i < UT_MIN(end, stack->depth); i++)
		meanings |= meanings_of(reader, stack->frames[i]);
	return meanings;
}

static enum cg_activity first_reason(const struct sign *signs, size_t count, uint32_t meanings)
{
	for (const struct sign *sign = signs; sign < signs + count; sign++)
		if (sign->meaning > CG_BLOCKED && sign->meaning < CG_ACTIVITIES &&
		    meanings >> sign->meaning & 1)
			return sign->meaning;
	return CG_BLOCKED;
}

/* Only the program knows what it uses a futex for; and its system call tells if the kernel has no names. */
static enum cg_activity reason_of(struct cg_stack_reader *reader, const struct cg_stack *stack,
				  size_t kernel_depth)
{
	enum {
		WRAPPERS_OF_FUTEX = 5,
		WRAPPERS_OF_CALL = 2,
		OF_FUTEX = 1 << CG_ON_JOIN | 1 << CG_ON_LOCK | 1 << CG_ON_CONDITION
	};
	enum cg_activity reason = first_reason(kernel_signs, UT_COUNT(kernel_signs),
					       meanings_in(reader, stack, 0, kernel_depth));
	if (reason == CG_BLOCKED)
		reason = first_reason(
			user_signs, UT_COUNT(user_signs),
			meanings_in(reader, stack, kernel_depth, kernel_depth + WRAPPERS_OF_CALL));
	uint32_t uses = reason == CG_ON_FUTEX
				? meanings_in(reader, stack, kernel_depth, kernel_depth + WRAPPERS_OF_FUTEX) &
					  OF_FUTEX
				: 0;
	return uses ? first_reason(user_signs, UT_COUNT(user_signs), uses) : reason;
}

struct cg_stack_part cg_read_wait(struct cg_stack_reader *reader, const struct cg_stack *stack,
				  struct cg_span_kind *kind)
{
	size_t kernel_depth = skip(reader, stack, 0, 1U << IS_IN_KERNEL);
	if (kind->traits & CG_MAY_BE_PREEMPTED &&
	    meanings_in(reader, stack, 0, kernel_depth) >> CG_PREEMPTED & 1)
		kind->activity = CG_PREEMPTED;
	if (kind->activity == CG_BLOCKED)
		kind->activity = reason_of(reader, stack, kernel_depth);
	uint32_t dropped =
		1U << SCHEDULES |
		(kind->activity == CG_PREEMPTED ? 1U << RETURNS_FROM_INTERRUPT | 1U << ENTERS_INTERRUPT : 0);
	return (struct cg_stack_part){skip(reader, stack, 0, dropped), stack->depth};
}

struct cg_stack_part cg_read_wake_up(struct cg_stack_reader *reader, const struct cg_stack *stack,
				     struct cg_span_kind *kind)
{
	size_t kernel_depth = skip(reader, stack, 0, 1U << IS_IN_KERNEL),
	       first = skip(reader, stack, 0, 1U << WAKES);
	uint32_t all = meanings_in(reader, stack, 0, kernel_depth);
	/* What a thread sends over the loopback is received in a soft interrupt that it runs itself. */
	if (all >> ENTERS_INTERRUPT & 1 ||
	    (kind->traits & CG_WOKEN_IN_SOFT_INTERRUPT && !(all >> TRANSMITS & 1)))
		kind->traits |= CG_WOKEN_IN_INTERRUPT;
	if (!(kind->traits & CG_WOKEN_IN_INTERRUPT))
		return (struct cg_stack_part){first, stack->depth};
	for (size_t i = first; i < kernel_depth; i++)
		if (meanings_of(reader, stack->frames[i]) &
		    (1U << ENTERS_INTERRUPT | 1U << RUNS_SOFT_INTERRUPTS))
			return (struct cg_stack_part){first, i + 1};
	return (struct cg_stack_part){};
}
