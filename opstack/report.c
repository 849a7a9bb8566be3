#include "opstack/report.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "libcg/event.h"
#include "libcg/explain.h"
#include "libutil/parallel.h"
#include "opstack/views/views.h"

void report_init(struct report *report, const struct options *options, const struct cg_analysis *analysis,
		 struct ut_output *out)
{
	const struct cg_request *request = &options->request;
	*report = (struct report){options,	    request, analysis,
				  &analysis->graph, out,     .threshold = request->threshold};
	if (report->threshold < 0)
		report->threshold = options->view->threshold;
	if (isatty(out->fd)) {
		struct winsize size = {0};
		ioctl(out->fd, TIOCGWINSZ, &size);
		report->columns = size.ws_col ? size.ws_col : 80;
		const char *no_colour = getenv("NO_COLOR");
		report->has_colour = !(no_colour && *no_colour) && ut_compare_text(getenv("TERM"), "dumb");
	}
	report->labels = ut_alloc(analysis->graph.nodes.count, sizeof(char *));
	report->image_labels = ut_alloc(analysis->naming.homes.count, sizeof(char *));
}

void report_free(struct report *report)
{
	for (size_t i = 0; i < report->graph->nodes.count; i++)
		free(report->labels[i]);
	for (size_t i = 0; i < report->analysis->naming.homes.count; i++)
		free(report->image_labels[i]);
	free(report->labels);
	free(report->image_labels);
}

/* Takes over NAME, and returns it printable and with the node's part. */
static char *finish_label(const struct report *report, const struct cg_identity *identity, char *name)
{
	UT_AUTO char *part = NULL;
	for (unsigned tag = 0; identity->part && tag <= CG_TGID; tag++) {
		UT_AUTO char *item =
			identity->part->numbers[tag] == CG_ALL
				? ut_format("%s all", cg_number_tag_names[tag])
				: ut_format("%s %u", cg_number_tag_names[tag], identity->part->numbers[tag]);
		if (report->request->separate >> tag & 1)
			ut_append_item(&part, item);
	}
	if (identity->part && identity->part->app)
		ut_append_item(&part, identity->part->app);
	if (identity->label.form == CG_INLINED && report->options->view->traits & VIEW_HAS_HEADER)
		ut_append(&name, " (inlined)");
	if (part)
		ut_append(&name, " {%s}", part);
	char *label = ut_printable(name);
	free(name);
	return label;
}

const char *report_label(struct report *report, uint32_t node)
{
	const struct cg_identity *identity = &report_node(report, node)->is;
	if (!report->labels[node])
		report->labels[node] =
			finish_label(report, identity, cg_identity_name(identity, report->request));
	return report->labels[node];
}

enum { LABELS_A_TASK = 256 };

static void make_labels(void *context, size_t task, unsigned worker)
{
	(void)worker;
	struct report *report = context;
	for (size_t i = task * LABELS_A_TASK;
	     i < UT_MIN((task + 1) * LABELS_A_TASK, report->graph->nodes.count); i++)
		report_label(report, (uint32_t)i);
}

void report_prepare_labels(struct report *report)
{
	ut_parallel(report->request->jobs, report->graph->nodes.count / LABELS_A_TASK + 1, make_labels,
		    report);
}

char *report_brief_label(struct report *report, uint32_t node, size_t limit)
{
	const struct cg_identity *identity = &report_node(report, node)->is;
	UT_AUTO char *name = cg_identity_name(identity, report->request);
	char *label = finish_label(report, identity,
				   cg_identity_symbol(identity) ? sym_brief_name(name) : ut_strdup(name));
	ut_shorten(label, limit);
	return label;
}

const char *report_image_label(struct report *report, const struct cg_home *home)
{
	char **label = &report->image_labels[home->number];
	if (!*label) {
		const char *name = report->request->long_filenames ? home->path : home->name;
		bool adds_domain = name && home->domain != CG_ALL && !ut_starts_with(home->name, "domain");
		UT_AUTO char *text =
			adds_domain ? ut_format("dom%u:%s", home->domain, name) : ut_strdup(name ? name : "");
		*label = ut_printable(text);
	}
	return *label;
}

char *report_location(const struct report *report, uint32_t node)
{
	const struct cg_label *label = &report_node(report, node)->is.label;
	if (!label->file)
		return NULL;
	UT_AUTO char *text =
		ut_format("%s:%u", report->request->long_filenames ? label->file : ut_base_name(label->file),
			  label->line);
	return ut_printable(text);
}

const char *report_event(const struct report *report, unsigned side)
{
	const struct cg_profile *profile = report->analysis->profile;
	return profile->events.at[profile->chosen_event[side]].name;
}

unsigned report_decimals(const struct report *report, unsigned side)
{
	const struct cg_profile *profile = report->analysis->profile;
	return profile->events.at[profile->chosen_event[side]].decimals;
}

bool report_is_weighted(const struct report *report)
{
	if (report_decimals(report, CG_NEW))
		return true;
	struct cg_count all = report->graph->all[CG_NEW];
	uint64_t period = all.samples ? all.weight / all.samples : 0;
	ut_each (node, &report->graph->nodes)
		if (node->self[CG_NEW].weight != node->self[CG_NEW].samples * period)
			return true;
	ut_each (arc, &report->graph->arcs)
		if (arc->count[CG_NEW].weight != arc->count[CG_NEW].samples * period)
			return true;
	return false;
}

static char *describe_side(const struct report *report, unsigned side)
{
	const struct cg_summary *summary = &report->analysis->summary;
	uint64_t samples = report->graph->all[side].samples;
	const char *event = report_event(report, side), *tags = report->request->specs[side].text;
	UT_AUTO char *inputs = cg_describe_inputs(report->analysis->profile, side);
	char *line = ut_format("%s%s%s%s: %s", side == CG_BASE ? "Base " : "", inputs, tags ? " " : "",
			       tags ? tags : "", ut_grouped(samples).text);
	if (side == CG_NEW && samples != summary->selected)
		ut_append(&line, " of %s", ut_grouped(summary->selected).text);
	ut_append(&line, " sample%s", ut_plural(side == CG_NEW ? summary->selected : samples));
	if (strcmp(event, CG_NAMELESS_EVENT) != 0)
		ut_append(&line, " of %s", event);
	if (side == CG_NEW && summary->processes)
		ut_append(&line, " in %s process%s", ut_grouped(summary->processes).text,
			  summary->processes == 1 ? "" : "es");
	if (side == CG_NEW && (summary->lost || !summary->is_damaged))
		ut_append(&line, ", %s lost", summary->lost ? ut_grouped(summary->lost).text : "none");
	if (side == CG_NEW && summary->is_damaged)
		ut_append(&line, ", from damaged input");
	return line;
}

cg_notes report_header(const struct report *report)
{
	const struct cg_analysis *analysis = report->analysis;
	cg_notes lines = {0};
	for (unsigned side = 0; side < report->analysis->profile->side_count; side++)
		ut_push(&lines, describe_side(report, side));
	UT_AUTO char *others =
		cg_describe_events(analysis->profile, CG_NEW, analysis->profile->chosen_event[CG_NEW]);
	if (others)
		ut_push(&lines, ut_format("Other events, for --event: %s", others));
	if (!analysis->summary.has_call_chains)
		ut_push(&lines, ut_strdup("The profile has no call chains; record with perf record -g, or "
					  "operf --callgraph"));
	if (cg_graph_is_estimate(report->graph))
		ut_push(&lines, ut_strdup("OProfile keeps arcs but no stacks, so with these filters all "
					  "figures are estimates"));
	if (report_is_weighted(report))
		ut_push(&lines, ut_strdup("Percentages weigh each sample by its period"));
	ut_each (note, &analysis->summary.notes)
		ut_push(&lines, ut_strdup(*note));
	ut_each (line, &lines) {
		UT_AUTO char *raw = *line;
		*line = ut_printable(raw);
	}
	return lines;
}
