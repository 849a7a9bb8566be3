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

static bool is_wanted(const struct cg_loader *loader, const struct pf_attr *attr)
{
	bool wanted = attr->fields & PF_READ; /* its counters may be another event's */
	ut_each (scope, &loader->scopes)
		wanted |= cg_event_is_wanted(scope->event, &scope->selection->words[CG_EVENTS],
					     loader->profile->events.at[attr->event]);
	return wanted;
}

struct wishes {
	bool wait_stacks, cpu_stacks, wakers;
};

static struct wishes wishes_of(const struct cg_loader *loader)
{
	struct wishes wishes = {};
	ut_each (scope, &loader->scopes) {
		/* With no event named, another input may be an export that has nothing else. */
		bool is_open = !scope->event && !scope->selection->words[CG_EVENTS].count &&
			       (scope->selection->inputs.count > 1 || loader->profile->scopes.count > 1);
		if (!is_open && !cg_names_waits(scope->event, scope->selection))
			continue;
		wishes.wait_stacks = true;
		wishes.cpu_stacks |=
			cg_event_is_wanted(scope->event, &scope->selection->words[CG_EVENTS], CG_WALL);
		wishes.wakers |= scope->wants_wakers;
	}
	return wishes;
}

static bool steps_have_stacks(const struct pf_attr *attr, struct wishes wishes)
{
	switch (attr->role) {
	case PF_NO_ROLE: return false;
	case PF_SAMPLES_CPU: return wishes.cpu_stacks;
	case PF_TRACES_WAKE_UPS: return wishes.wakers;
	case PF_SUMS_WAITS: return wishes.wait_stacks;
	default: return wishes.wait_stacks && pf_has_stacks(attr);
	}
}

static void assign_uses(struct pf_header *header, const struct cg_loader *loader,
			enum pf_switch_source source)
{
	struct wishes wishes = wishes_of(loader);
	wishes.wait_stacks |= source == PF_FROM_SAMPLES; /* only they tell who was preempted */
	ut_each (attr, &header->attrs) {
		attr->gives_steps = attr->role && (attr->role != PF_TRACES_WAKE_UPS || wishes.wakers);
		attr->steps_have_stacks = steps_have_stacks(attr, wishes);
		attr->is_unwanted = !is_wanted(loader, attr);
	}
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
	if (pf_has_steps(&plan))
		assign_uses(header, loader, plan.source);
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
