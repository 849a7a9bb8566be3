/* The constants of perf's file format. They are spelled out here because files come from kernels
 * that are newer than any installed header. */
#ifndef CG_PERF_FORMAT_H
#define CG_PERF_FORMAT_H

#include <stdint.h>

enum pf_record_type {
	PF_MMAP = 1,
	PF_LOST = 2,
	PF_COMM = 3,
	PF_EXIT = 4,
	PF_THROTTLE = 5,
	PF_FORK = 7,
	PF_SAMPLE = 9,
	PF_MMAP2 = 10,
	PF_LOST_SAMPLES = 13,
	PF_SWITCH = 14,
	PF_SWITCH_CPU_WIDE = 15,
	PF_KSYMBOL = 17,
	PF_DEFERRED_CHAIN = 22,
	PF_LAST_KERNEL_TYPE = 22,
	PF_HEADER_ATTR = 64,
	PF_HEADER_EVENT_TYPE = 65,
	PF_TRACING_DATA = 66,
	PF_HEADER_BUILD_ID = 67,
	PF_FINISHED_ROUND = 68,
	PF_ID_INDEX = 69,
	PF_AUXTRACE = 71,
	PF_EVENT_UPDATE = 78,
	PF_HEADER_FEATURE = 80,
	PF_COMPRESSED = 81,
	PF_COMPRESSED2 = 83,
	PF_LAST_USER_TYPE = 86,
};

enum { PF_RECORD_HEADER_SIZE = 8, PF_MOST_CPUS = 8192 };

enum pf_misc {
	PF_MISC_MODE = 7,
	PF_MISC_DATA_MAPPING = 1 << 13,
	PF_MISC_EXEC = 1 << 13, /* of COMM */
	PF_MISC_MADE_UP_FORK = 1 << 13,
	PF_MISC_SWITCH_OUT = 1 << 13,
	PF_MISC_PREEMPTED = 1 << 14, /* since Linux 4.17 */
	PF_MISC_HAS_BUILD_ID = 1 << 14,
	PF_MISC_HAS_ID_SIZE = 1 << 15, /* of a build-id entry */
	PF_MISC_FILTERED = 1 << 15,    /* of LOST_SAMPLES */
};

enum pf_event_type { PF_HARDWARE, PF_SOFTWARE, PF_TRACEPOINT };
enum pf_software_event { PF_CPU_CLOCK = 0, PF_TASK_CLOCK = 1, PF_CONTEXT_SWITCHES = 3, PF_BPF_OUTPUT = 10 };

/* The times from here on are made up, to put records last. */
constexpr uint64_t PF_AFTER_ALL_TIME = UINT64_MAX << 32;

static inline bool pf_is_real_time(uint64_t time)
{
	return time && time < PF_AFTER_ALL_TIME;
}

enum pf_mode { PF_NO_MODE, PF_KERNEL, PF_USER, PF_HYPERVISOR, PF_GUEST_KERNEL, PF_GUEST_USER };

enum pf_field {
	PF_IP = 1 << 0,
	PF_TID = 1 << 1,
	PF_TIME = 1 << 2,
	PF_ADDR = 1 << 3,
	PF_READ = 1 << 4,
	PF_CALLCHAIN = 1 << 5,
	PF_ID = 1 << 6,
	PF_CPU = 1 << 7,
	PF_PERIOD = 1 << 8,
	PF_STREAM_ID = 1 << 9,
	PF_RAW = 1 << 10,
	PF_BRANCH_STACK = 1 << 11,
	PF_REGS_USER = 1 << 12,
	PF_STACK_USER = 1 << 13,
	PF_IDENTIFIER = 1 << 16,
	PF_BESIDE_CHAIN = PF_BRANCH_STACK | PF_REGS_USER | PF_STACK_USER, /* other sources of frames */
};

enum pf_read_format {
	PF_READ_ENABLED = 1,
	PF_READ_RUNNING = 2,
	PF_READ_ID = 4,
	PF_READ_GROUP = 8,
	PF_READ_LOST = 16
};

enum pf_branch_type {
	PF_BRANCH_CALL_STACK = 1 << 11,
	PF_BRANCH_HW_INDEX = 1 << 17,
	PF_BRANCH_COUNTERS = 1 << 19
};

/* Bit numbers in an attribute's flags. */
enum pf_flag {
	PF_INHERIT = 1,
	PF_EXCLUDE_USER = 4,
	PF_EXCLUDE_KERNEL = 5,
	PF_FREQUENCY = 10,
	PF_ENABLE_ON_EXEC = 12,
	PF_SAMPLE_ID_ALL = 18,
	PF_NO_USER_CHAIN = 22,
	PF_COMM_EXEC = 24,
	PF_USE_CLOCK = 25,
	PF_CONTEXT_SWITCH = 26,
	PF_WRITE_BACKWARD = 27,
};

/* Markers in a call chain, negated. */
enum pf_marker {
	PF_IN_HYPERVISOR = 32,
	PF_IN_KERNEL = 128,
	PF_IN_USER = 512,
	PF_USER_DEFERRED = 640,
	PF_IN_GUEST_KERNEL = 2176,
	PF_IN_GUEST_USER = 2560,
	PF_LAST_MARKER = 4095,
};

enum pf_feature {
	PF_TRACING = 1,
	PF_BUILD_IDS = 2,
	PF_HOSTNAME = 3,
	PF_RELEASE = 4,
	PF_VERSION = 5,
	PF_ARCH = 6,
	PF_CPU_COUNTS = 7,
	PF_EVENT_NAMES = 12,
	PF_SAMPLE_TIMES = 21,
	PF_CLOCK = 29,
};

#endif
