#include "opstack/run/abilities.h"

#include <errno.h>
#include <linux/capability.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "libutil/file.h"

enum { KIB = 1024, MIB = KIB * KIB };

static long read_number(const char *path, long otherwise)
{
	UT_AUTO char *text = ut_load(path, nullptr);
	return text ? strtol(text, nullptr, 10) : otherwise;
}

/* Returns errno, or 0 if this process could sample itself so. */
static int try_event(struct perf_event_attr attr)
{
	attr.size = sizeof(attr);
	attr.disabled = 1;
	attr.sample_period = attr.type == PERF_TYPE_TRACEPOINT ? 1 : 1'000'000;
	UT_AUTO_FD int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
	return fd < 0 ? errno : 0;
}

static bool can_trace(const char *name)
{
	static const char *const mounts[] = {"/sys/kernel/tracing", "/sys/kernel/debug/tracing"};
	for (size_t i = 0; i < UT_COUNT(mounts); i++) {
		UT_AUTO char *path = ut_format("%s/events/sched/%s/id", mounts[i], name);
		long id = read_number(path, 0);
		if (id > 0)
			return !try_event((struct perf_event_attr){.type = PERF_TYPE_TRACEPOINT,
								   .config = (uint64_t)id,
								   .sample_type = PERF_SAMPLE_RAW});
	}
	return false;
}

static bool may_lock_memory(void)
{
	struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3};
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {};
	return !syscall(SYS_capget, &header, sets) && sets->effective >> CAP_IPC_LOCK & 1;
}

/* perf gives up if it cannot. Under another policy than the usual, the user has chosen. */
static bool may_take_priority(void)
{
	return sched_getscheduler(0) == SCHED_OTHER &&
	       !sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){.sched_priority = 1}) &&
	       !sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){});
}

/* Stack dumps fill perf's usual buffer in a few samples. It has a page beyond its size. */
static uint64_t largest_buffer(unsigned cpus, long paranoia)
{
	uint64_t allowed = 512 * (uint64_t)MIB / cpus, size = 32 * (uint64_t)MIB;
	struct rlimit limit = {};
	getrlimit(RLIMIT_MEMLOCK, &limit);
	if (paranoia >= 0 && !may_lock_memory())
		allowed = UT_MIN(allowed,
				 (uint64_t)read_number("/proc/sys/kernel/perf_event_mlock_kb", 0) * KIB +
					 UT_MIN(limit.rlim_cur / cpus, allowed));
	uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
	while (size > page && size + page > allowed)
		size /= 2;
	return size;
}

static bool explain_refusal(int cause, long paranoia, struct ut_error *error)
{
	if (cause != EACCES && cause != EPERM)
		return ut_fail(error,
			       "this kernel cannot record (perf_event_open: %s); it needs CONFIG_PERF_EVENTS",
			       strerror(cause));
	if (paranoia > 2)
		return ut_fail(error,
			       "kernel.perf_event_paranoid is %ld, which forbids recording; run `sudo sysctl "
			       "kernel.perf_event_paranoid=2` "
			       "(1 adds the kernel and the stacks of waits), or run opstack as root",
			       paranoia);
	return ut_fail(error,
		       "recording is forbidden here (perf_event_open: %s), though kernel.perf_event_paranoid "
		       "allows it; in a container, "
		       "add --cap-add=PERFMON to docker run",
		       strerror(cause));
}

bool abilities_find(struct abilities *abilities, struct ut_error *error)
{
	long paranoia = read_number("/proc/sys/kernel/perf_event_paranoid", 2);
	struct perf_event_attr clock = {.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CPU_CLOCK};
	*abilities =
		(struct abilities){!try_event(clock), can_trace("sched_switch"), can_trace("sched_waking"),
				   .cpus = (unsigned)UT_MAX(sysconf(_SC_NPROCESSORS_ONLN), 1)};
	clock.exclude_kernel = clock.exclude_hv = 1;
	int cause = try_event(clock);
	clock.mmap2 = clock.build_id = 1;
	abilities->has_build_ids = !try_event(clock);
	abilities->may_take_priority = may_take_priority();
	abilities->buffer_size = largest_buffer(abilities->cpus, paranoia);
	return !cause || explain_refusal(cause, paranoia, error);
}
