#include "libcg/read/perf/waits/plan.h"

#include "libcg/model/event_names.h"
#include "libcg/read/facts.h"
#include "libcg/read/perf/scan.h"
#include "libcg/read/perf/waits/tracepoints.h"

static bool is_called(const struct cg_loader *loader, const struct pf_attr *attr, const char *name)
{
	return cg_is_event_name(name, loader->profile->events.at[attr->event]);
}

static bool is_clock(const struct cg_loader *loader, const struct pf_attr *attr)
{
	return is_called(loader, attr, "cpu-clock") || is_called(loader, attr, "task-clock");
}

static bool counts_cycles(const struct cg_loader *loader, const struct pf_attr *attr)
{
	return is_called(loader, attr, "cycles") || is_called(loader, attr, "cpu-cycles") ||
	       is_called(loader, attr, "ref-cycles");
}

static void assign_roles(struct pf_header *header, const struct cg_loader *loader, struct pf_wait_plan *plan)
{
	pf_find_tracepoints(header);
	uint32_t cpu_event = CG_NONE;
	ut_each (attr, &header->attrs) {
		if (!plan->has_clock &&
		    (is_clock(loader, attr) || (cpu_event == CG_NONE && counts_cycles(loader, attr)))) {
			cpu_event = attr->event;
			plan->has_clock = is_clock(loader, attr);
		}
	}
	plan->has_cpu_samples = cpu_event != CG_NONE;
	ut_each (attr, &header->attrs) {
		if (attr->role)
			continue;
		if (attr->event == cpu_event)
			attr->role = PF_SAMPLES_CPU;
		else if (is_called(loader, attr, "offcpu-time"))
			attr->role = PF_SUMS_WAITS;
		else if ((attr->type == PF_SOFTWARE && attr->config == PF_CONTEXT_SWITCHES) ||
			 is_called(loader, attr, "context-switches") ||
			 is_called(loader, attr, "sched_switch"))
			attr->role = PF_SAMPLES_SWITCHES;
	}
}

static const struct pf_attr *attr_with_role(const struct pf_header *header, enum pf_role role)
{
	ut_each (attr, &header->attrs)
		if (attr->role == role)
			return attr;
	return nullptr;
}

/* Old recordings do not say what their counters follow. */
static bool follows_cpus(const struct pf_header *header, const struct pf_attr *attr)
{
	ut_each (id, &header->ids)
		if (id->has_target && &header->attrs.at[id->attr] == attr)
			return id->tid == CG_NONE;
	return attr->fields & PF_CPU && !pf_has_flag(attr, PF_ENABLE_ON_EXEC);
}

static bool sees_every_switch(const struct pf_header *header, const struct pf_attr *attr)
{
	return attr && follows_cpus(header, attr) && attr->fields & PF_CPU && attr->period <= 1 &&
	       !pf_has_flag(attr, PF_FREQUENCY);
}

static enum pf_switch_source source_of(const struct pf_header *header, bool has_switch_records)
{
	ut_each (attr, &header->attrs)
		has_switch_records |= pf_has_flag(attr, PF_CONTEXT_SWITCH);
	if (!pf_is_timed(header))
		return PF_NO_SWITCHES;
	if (has_switch_records)
		return PF_FROM_RECORDS;
	if (sees_every_switch(header, attr_with_role(header, PF_TRACES_SWITCHES)))
		return PF_FROM_TRACEPOINT;
	return sees_every_switch(header, attr_with_role(header, PF_SAMPLES_SWITCHES)) ? PF_FROM_SAMPLES
										      : PF_NO_SWITCHES;
}

static size_t count_attrs_of_waits(const struct pf_header *header, const struct cg_loader *loader)
{
	ut_each (attr, &header->attrs) {
		bool is_of_waits = !(attr->fields & PF_READ);
		ut_each (scope, &loader->scopes)
			is_of_waits &= !cg_event_is_wanted(scope->event, &scope->selection->words[CG_EVENTS],
							   loader->profile->events.at[attr->event]);
		if (!is_of_waits)
			return (size_t)(attr - header->attrs.at);
	}
	return header->attrs.count;
}

struct pf_wait_plan pf_plan_waits(struct pf_header *header, const struct cg_loader *loader,
				  bool has_switch_records)
{
	struct pf_wait_plan plan = {};
	assign_roles(header, loader, &plan);
	plan.source = source_of(header, has_switch_records);
	bool has_switch_samples =
		attr_with_role(header, PF_TRACES_SWITCHES) || attr_with_role(header, PF_SAMPLES_SWITCHES);
	plan.uses_summed_waits =
		attr_with_role(header, PF_SUMS_WAITS) && !(plan.source && has_switch_samples);
	plan.wants_wait_stacks = plan.source == PF_FROM_SAMPLES; /* only they tell who was preempted */
	ut_each (scope, &loader->scopes) {
		/* With no event named, another input may be an export that has nothing else. */
		bool is_open = !scope->event && !scope->selection->words[CG_EVENTS].count &&
			       (scope->selection->inputs.count > 1 || loader->profile->scopes.count > 1);
		if (!is_open && !cg_names_waits(scope->event, scope->selection))
			continue;
		plan.wants_wait_stacks = true;
		plan.wants_cpu_stacks |=
			cg_event_is_wanted(scope->event, &scope->selection->words[CG_EVENTS], CG_WALL);
		plan.wants_wakers |= scope->wants_wakers;
	}
	plan.attrs_of_waits = count_attrs_of_waits(header, loader);
	struct cg_input *input = loader->input;
	input->has_waits = pf_has_steps(&plan);
	input->has_wall = plan.source || (plan.uses_summed_waits && plan.has_clock);
	input->has_wakers =
		plan.source && !plan.uses_summed_waits && attr_with_role(header, PF_TRACES_WAKE_UPS);
	input->has_half_switches = has_switch_samples && !plan.source;
	return plan;
}

void pf_report_unrecorded_cpus(const struct pf_header *header, const struct cg_loader *loader)
{
	UT_AUTO bool *is_recorded = ut_alloc(PF_MOST_CPUS, sizeof(*is_recorded));
	uint32_t recorded = 0;
	ut_each (id, &header->ids) {
		if (!id->has_target || !header->attrs.at[id->attr].role || id->cpu >= PF_MOST_CPUS)
			continue;
		recorded += !is_recorded[id->cpu];
		is_recorded[id->cpu] = true;
	}
	if (recorded && recorded < header->online_cpus)
		cg_loader_problem(loader, CG_UNRECORDED_CPUS, loader->path, 1,
				  "only %u of %u cpus were recorded, so a thread that ran on another seems "
				  "to have waited; record without -C",
				  recorded, header->online_cpus);
}
