#include "libcg/read/perf/scales.h"

#include "libcg/model/event_names.h"

struct cg_scale pf_scale_of(const char *event)
{
	static const struct {
		const char *name;
		bool is_cpu_time;
	} timed[] = {{"cpu-clock", true},
		     {"task-clock", true},
		     {"sched_stat_runtime", true},
		     {"sched_stat_wait"},
		     {"sched_stat_sleep"},
		     {"sched_stat_iowait"},
		     {"sched_stat_blocked"},
		     {"offcpu-time"},
		     {CG_OFF_CPU},
		     {CG_WALL}};
	for (size_t i = 0; i < UT_COUNT(timed); i++)
		if (cg_is_event_name(timed[i].name, event))
			return (struct cg_scale){CG_IN_NANOSECONDS, timed[i].is_cpu_time,
						 .quantum = timed[i].is_cpu_time ? 0 : CG_QUANTUM_OF_WAITS};
	return (struct cg_scale){CG_IN_EVENTS};
}
