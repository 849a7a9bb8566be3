#include "opstack/picture/drawing.h"

#include <graphviz/gvc.h>
#include <math.h>

#include "libcli/amount.h"
#include "opstack/compare/words.h"
#include "opstack/picture/colour.h"

enum {
	NAME_LETTERS = 48,
	DOT_STRING_LIMIT = 16000, /* dot's scanner takes no longer token */
	LARGE_GRAPH = 150,
};

static const char chain_colour[] = "#c00000";

static void set(void *object, const char *name, const char *value)
{
	agsafeset(object, (char *)name, (char *)value, "");
}

static void UT_PRINTF(3, 4) set_formatted(void *object, const char *name, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	UT_AUTO char *value = ut_vformat(format, args);
	va_end(args);
	set(object, name, value);
}

/* Graphviz expands backslashes and entities in what it shows; in a tooltip, backslashes twice. In
 * TEXT a newline ends a centred line, and a carriage return one that is flush left. */
void drawing_set_text(const struct drawing *drawing, void *object, const char *name, const char *text)
{
	bool is_tooltip = ut_ends_with(name, "tooltip");
	struct ut_output escaped = {0};
	for (; *text &&
	       !(drawing->is_dot && escaped.buffer.count >= DOT_STRING_LIMIT && (*text & 0xc0) != 0x80);
	     text++) {
		if (*text == '\\')
			ut_put_repeated(&escaped, '\\', is_tooltip ? 4 : 2);
		else if (*text == '&')
			ut_puts(&escaped, "&amp;");
		else if (*text == '\n' || *text == '\r')
			ut_puts(&escaped, *text == '\n' ? "\\n" : "\\l");
		else
			ut_putc(&escaped, *text);
	}
	ut_putc(&escaped, 0);
	set(object, name, (const char *)escaped.buffer.at);
	free(escaped.buffer.at);
}

static Agraph_t *add_cluster(struct drawing *drawing, Agraph_t *parent, const char *title, unsigned layer,
			     double paleness)
{
	UT_AUTO char *name = ut_format(
		"cluster_%016llx",
		(unsigned long long)ut_hash(title, strlen(title),
					    ut_hash(agnameof(parent), strlen(agnameof(parent)), 0)));
	Agraph_t *cluster = agsubg(parent, name, 0);
	if (cluster)
		return cluster;
	cluster = agsubg(parent, name, 1);
	char *label = ut_strdup(title);
	ut_shorten(label, NAME_LETTERS);
	ut_push(&drawing->regions, {cluster, label, layer});
	drawing_set_text(drawing, cluster, "label", label);
	drawing_set_text(drawing, cluster, "tooltip", label);
	set(cluster, "style", "filled,rounded");
	set(cluster, "fillcolor", colour_of_layer(layer, paleness).text);
	set(cluster, "color", colour_of_layer(layer, 0).text);
	set(cluster, "fontsize", "16");
	set(cluster, "labelloc", "t");
	return cluster;
}

/* Under Xen: the hypervisor, each kernel with its modules, and each domain's programs. */
static Agraph_t *region_of(struct drawing *drawing, const struct cg_image *image)
{
	if (!drawing->report->summary->has_domains)
		return drawing->graph;
	unsigned layer = image->layer == SYM_MODULES ? SYM_KERNEL : image->layer;
	UT_AUTO char *title = layer == SYM_XEN ? ut_strdup("Xen hypervisor")
					       : ut_format("domain %u %s", image->domain,
							   layer == SYM_KERNEL ? "kernel" : "programs");
	Agraph_t *region = add_cluster(drawing, drawing->graph, title, layer, image->domain % 2 ? 0.6 : 0.75);
	set(region, "penwidth", "3");
	set(region, "fontsize", "24");
	return region;
}

static Agraph_t *cluster_of(struct drawing *drawing, const struct cg_image *image)
{
	struct report *report = drawing->report;
	if (!image->name || !strcmp(image->name, CG_SCHEDULER_IMAGE))
		return drawing->graph;
	Agraph_t **cluster = &drawing->clusters[image->number];
	if (!*cluster) {
		*cluster = region_of(drawing, image);
		bool is_region =
			*cluster != drawing->graph && (image->layer == SYM_XEN || image->layer == SYM_KERNEL);
		if (!is_region && report->query->group_by != CG_BY_IMAGE) {
			*cluster = add_cluster(drawing, *cluster, report_image_label(report, image),
					       colour_layer(image), 0.9);
			set(*cluster, "penwidth", "1");
		}
	}
	return *cluster;
}

/* An allocated "12.3% (456)", or in a comparison of shares "+2.0: 10.3% to 12.3% (380 to 456)". */
static char *describe_figure(const struct cg_figures *figures, const struct cg_count *counts,
			     const struct cg_count *shares, bool is_estimated)
{
	const char *mark = is_estimated ? "~" : "";
	const struct cg_measure *measures = figures->measures.at;
	struct ut_digits main = cli_figure(&measures[CG_MAIN], counts[CG_MAIN]);
	if (!figures->is_comparison)
		return ut_format("%s%.1f%% (%s)", mark, cg_share(figures, shares, CG_MAIN), main.text);
	if (figures->is_difference)
		return ut_format("%s%+.1f%% (%s)", mark, cg_change(figures, shares),
				 cli_net_amount(measures, counts, false).text);
	if (!figures->compares_shares)
		return ut_format("%s%+.1f%% (%s to %s)", mark, cg_change(figures, shares),
				 compared_amount(figures, shares, CG_BASE, false).text,
				 compared_amount(figures, shares, CG_MAIN, false).text);
	return ut_format("%s%+.1f: %.1f%% to %.1f%% (%s to %s)", mark, cg_change(figures, shares),
			 cg_share(figures, shares, CG_BASE), cg_share(figures, shares, CG_MAIN),
			 cli_figure(&measures[CG_BASE], counts[CG_BASE]).text, main.text);
}

static double heat_of(const struct cg_figures *figures, const struct cg_count *counts,
		      struct cg_spread spread)
{
	return figures->is_comparison ? cg_significant_change(figures, counts, spread)
				      : cg_share(figures, counts, CG_MAIN);
}

char *drawing_name(struct report *report, uint32_t node)
{
	return report_brief_label(report, node, NAME_LETTERS);
}

static void add_node(struct drawing *drawing, uint32_t id)
{
	struct report *report = drawing->report;
	const struct cg_figures *figures = report->figures;
	const struct cg_node *node = report_node(report, id);
	UT_AUTO char *name = ut_format("n%u", id);
	Agnode_t *drawn = drawing->nodes[id] = agnode(cluster_of(drawing, node->name->image), name, 1);
	UT_AUTO char *label = drawing_name(report, id),
		     *location = report->query->wants_locations ? report_location(report, id) : NULL;
	UT_AUTO char *total = describe_figure(figures, report_total(report, id), report_total(report, id),
					      node->is_estimated);
	UT_AUTO char *self = describe_figure(figures, node->self, node->self, figures->is_estimated);
	if (location)
		ut_append(&label, "\n%s", location);
	ut_append(&label, "\ntotal %s", total);
	if (cg_size(figures, node->self) > 0)
		ut_append(&label, "\nself %s", self);
	drawing_set_text(drawing, drawn, "label", label);
	drawing_set_text(drawing, drawn, "tooltip", report_label(report, id));
	double heat = heat_of(figures, node->self, node->self_spread) / drawing->largest_self,
	       strength = sqrt(fabs(heat));
	set(drawn, "fillcolor",
	    (figures->is_comparison ? colour_of_change(0xffffff, copysign(strength, heat) * 0.7)
				    : colour_between(0xffffff, 0xff7a45, strength))
		    .text);
	set_formatted(drawn, "fontsize", "%.0f", 11 + 9 * strength);
	if (drawing->subgraph.is_on_chain[id]) {
		set(drawn, "color", chain_colour);
		set(drawn, "penwidth", "3");
	}
	if (cg_name_is_waker(node->name)) {
		set(drawn, "shape", "ellipse");
		set(drawn, "fillcolor", colour_of_waking(0.8).text);
	}
}

static void add_arc(struct drawing *drawing, const struct subgraph_arc *link)
{
	const struct cg_figures *figures = drawing->report->figures;
	struct cg_count capped[CG_MOST_MEASURES];
	cg_cap_arc(figures, &(struct cg_arc){link->ends.caller, link->ends.callee, link->count}, capped);
	Agedge_t *drawn = agedge(drawing->graph, drawing->nodes[link->ends.caller],
				 drawing->nodes[link->ends.callee], NULL, 1);
	ut_push(&drawing->arcs, drawn);
	bool is_estimated = figures->is_estimated || (link->is_indirect && figures->has_estimated_chains);
	UT_AUTO char *figure = describe_figure(figures, link->count, capped, is_estimated);
	set(drawn, "tooltip", figure);
	set(drawn, "labeltooltip", figure);
	set_formatted(drawn, "label", " %.*s", (int)strcspn(figure, " :"), figure);
	double size = UT_MIN(cg_size(figures, capped), 100), strength = sqrt(size / 100);
	struct colour colour =
		figures->is_comparison
			? colour_of_change(
				  0x999999,
				  heat_of(figures, capped,
					  report_node(drawing->report, link->ends.callee)->total_spread) /
					  drawing->largest_self)
			: colour_between(0x888888, 0x101010, strength);
	set(drawn, "color", link->is_on_chain ? chain_colour : colour.text);
	set_formatted(drawn, "penwidth", "%.1f", (link->is_on_chain ? 3 : 1) + 5 * strength);
	set_formatted(drawn, "weight", "%d", 1 + (int)(size / 5) + (link->is_on_chain ? 20 : 0));
	if (link->is_indirect)
		set(drawn, "style", "dotted");
	if (cg_name_is_waker(report_node(drawing->report, link->ends.caller)->name) ||
	    cg_name_is_waker(report_node(drawing->report, link->ends.callee)->name)) {
		set(drawn, "style", "dashed");
		set(drawn, "arrowhead", "empty");
		set(drawn, "color", colour_of_waking(0).text);
	}
}

static void set_defaults(const struct drawing *drawing)
{
	static const struct {
		int kind;
		const char *name, *value;
	} defaults[] = {
		{AGRAPH, "fontname", "Helvetica"}, {AGRAPH, "fontsize", "14"},
		{AGRAPH, "labelloc", "t"},	   {AGRAPH, "labeljust", "l"},
		{AGRAPH, "ranksep", "0.3"},	   {AGRAPH, "nodesep", "0.2"},
		{AGRAPH, "newrank", "true"},	   {AGNODE, "fontname", "Helvetica"},
		{AGNODE, "shape", "box"},	   {AGNODE, "style", "filled"},
		{AGNODE, "color", "#606060"},	   {AGNODE, "penwidth", "1"},
		{AGEDGE, "fontname", "Helvetica"}, {AGEDGE, "fontsize", "10"},
	};
	for (size_t i = 0; i < UT_COUNT(defaults); i++)
		agattr(drawing->graph, defaults[i].kind, (char *)defaults[i].name, (char *)defaults[i].value);
	if (drawing->subgraph.node_count > LARGE_GRAPH) { /* a plainer layout, since its time is cubic */
		set(drawing->graph, "nslimit", "1");
		set(drawing->graph, "nslimit1", "2");
		set(drawing->graph, "mclimit", "0.2");
		set(drawing->graph, "splines", "line");
	}
}

static void build(struct drawing *drawing)
{
	const struct cg_figures *figures = drawing->report->figures;
	set_defaults(drawing);
	drawing->largest_self = 0.01;
	ut_each (node, &figures->nodes)
		drawing->largest_self =
			UT_MAX(drawing->largest_self, fabs(heat_of(figures, node->self, node->self_spread)));
	for (uint32_t id = 0; id < figures->nodes.count; id++)
		if (drawing->subgraph.is_kept[id])
			add_node(drawing, id);
	ut_each (link, &drawing->subgraph.arcs)
		add_arc(drawing, link);
}

/* cgraph orders objects by id, and its id for a name is the name's address, which differs from run to
 * run. Refusing names makes it number the objects in order, and keep their names aside. */
static __typeof__(AgIdDisc.map(0, 0, 0, 0, 0)) number_in_order(void *state, int type, char *name, IDTYPE *id,
							       int creates)
{
	return !name && AgIdDisc.map(state, type, NULL, id, creates);
}

void drawing_create(struct drawing *drawing, struct report *report, bool is_dot)
{
	static Agiddisc_t ids;
	ids = AgIdDisc;
	ids.map = number_in_order;
	agseterr(AGMAX);
	*drawing = (struct drawing){
		.report = report,
		.graph = agopen("profile", Agdirected, &(Agdisc_t){.id = &ids, .io = &AgIoDisc}),
		.nodes = ut_alloc(report->figures->nodes.count, sizeof(Agnode_t *)),
		.clusters = ut_alloc(report->figures->image_count, sizeof(Agraph_t *)),
		.is_dot = is_dot};
	subgraph_create(&drawing->subgraph, report);
	build(drawing);
}

void drawing_free(struct drawing *drawing)
{
	if (drawing->context) {
		gvFreeLayout(drawing->context, drawing->graph);
		gvFreeContext(drawing->context);
	}
	agclose(drawing->graph);
	subgraph_free(&drawing->subgraph);
	ut_each (region, &drawing->regions)
		free(region->title);
	free(drawing->regions.at);
	free(drawing->arcs.at);
	free(drawing->nodes);
	free(drawing->clusters);
}

bool drawing_lay_out(struct drawing *drawing)
{
	drawing->context = gvContext();
	return !gvLayout(drawing->context, drawing->graph, "dot");
}
