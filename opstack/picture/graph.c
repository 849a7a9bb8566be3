/* The dot, svg, png and pdf views, through Graphviz. */
#include <graphviz/gvc.h>
#include <math.h>

#include "libcli/amount.h"
#include "opstack/picture/colour.h"
#include "opstack/compare/words.h"
#include "opstack/header.h"
#include "opstack/picture/subgraph.h"

enum {
	NAME_LETTERS = 48,
	NOTE_LETTERS = 150,
	DOT_STRING_LIMIT = 16000, /* dot's scanner takes no longer token */
	LARGE_GRAPH = 150,
	PNG_INCHES = 80,
};

static const char chain_colour[] = "#c00000";

struct picture {
	struct report *report;
	struct subgraph subgraph;
	Agraph_t *graph;
	Agnode_t **nodes;
	Agraph_t **clusters; /* by image */
	double largest_self; /* or the largest change */
	bool is_dot;
};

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
static void set_text(const struct picture *picture, void *object, const char *name, const char *text)
{
	bool is_tooltip = ut_ends_with(name, "tooltip");
	struct ut_output escaped = {0};
	for (; *text &&
	       !(picture->is_dot && escaped.buffer.count >= DOT_STRING_LIMIT && (*text & 0xc0) != 0x80);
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

static Agraph_t *add_cluster(const struct picture *picture, Agraph_t *parent, const char *title,
			     struct colour fill, struct colour border)
{
	UT_AUTO char *name = ut_format(
		"cluster_%016llx",
		(unsigned long long)ut_hash(title, strlen(title),
					    ut_hash(agnameof(parent), strlen(agnameof(parent)), 0)));
	Agraph_t *cluster = agsubg(parent, name, 1);
	UT_AUTO char *label = ut_strdup(title);
	ut_shorten(label, NAME_LETTERS);
	set_text(picture, cluster, "label", label);
	set_text(picture, cluster, "tooltip", label);
	set(cluster, "style", "filled,rounded");
	set(cluster, "fillcolor", fill.text);
	set(cluster, "color", border.text);
	set(cluster, "fontsize", "16");
	set(cluster, "labelloc", "t");
	return cluster;
}

/* Under Xen: the hypervisor, each kernel with its modules, and each domain's programs. */
static Agraph_t *region_of(const struct picture *picture, const struct cg_image *image)
{
	if (!picture->report->summary->has_domains)
		return picture->graph;
	unsigned layer = image->layer == SYM_MODULES ? SYM_KERNEL : image->layer;
	UT_AUTO char *title = layer == SYM_XEN ? ut_strdup("Xen hypervisor")
					       : ut_format("domain %u %s", image->domain,
							   layer == SYM_KERNEL ? "kernel" : "programs");
	Agraph_t *region = add_cluster(picture, picture->graph, title,
				       colour_of_layer(layer, image->domain % 2 ? 0.6 : 0.75),
				       colour_of_layer(layer, 0));
	set(region, "penwidth", "3");
	set(region, "fontsize", "24");
	return region;
}

static Agraph_t *cluster_of(struct picture *picture, const struct cg_image *image)
{
	struct report *report = picture->report;
	if (!image->name || !strcmp(image->name, CG_SCHEDULER_IMAGE))
		return picture->graph;
	Agraph_t **cluster = &picture->clusters[image->number];
	if (!*cluster) {
		*cluster = region_of(picture, image);
		bool is_region =
			*cluster != picture->graph && (image->layer == SYM_XEN || image->layer == SYM_KERNEL);
		if (!is_region && report->query->group_by != CG_BY_IMAGE) {
			*cluster = add_cluster(picture, *cluster, report_image_label(report, image),
					       colour_of_layer(colour_layer(image), 0.9),
					       colour_of_layer(colour_layer(image), 0));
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

static void add_node(struct picture *picture, uint32_t id)
{
	struct report *report = picture->report;
	const struct cg_figures *figures = report->figures;
	const struct cg_node *node = report_node(report, id);
	UT_AUTO char *name = ut_format("n%u", id);
	Agnode_t *drawn = picture->nodes[id] = agnode(cluster_of(picture, node->name->image), name, 1);
	UT_AUTO char *label = report_brief_label(report, id, NAME_LETTERS),
		     *location = report->query->wants_locations ? report_location(report, id) : NULL;
	UT_AUTO char *total = describe_figure(figures, report_total(report, id), report_total(report, id),
					      node->is_estimated);
	UT_AUTO char *self = describe_figure(figures, node->self, node->self, figures->is_estimated);
	if (location)
		ut_append(&label, "\n%s", location);
	ut_append(&label, "\ntotal %s", total);
	if (cg_size(figures, node->self) > 0)
		ut_append(&label, "\nself %s", self);
	set_text(picture, drawn, "label", label);
	set_text(picture, drawn, "tooltip", report_label(report, id));
	double heat = heat_of(figures, node->self, node->self_spread) / picture->largest_self,
	       strength = sqrt(fabs(heat));
	set(drawn, "fillcolor",
	    (figures->is_comparison ? colour_of_change(0xffffff, copysign(strength, heat) * 0.7)
				    : colour_between(0xffffff, 0xff7a45, strength))
		    .text);
	set_formatted(drawn, "fontsize", "%.0f", 11 + 9 * strength);
	if (picture->subgraph.is_on_chain[id]) {
		set(drawn, "color", chain_colour);
		set(drawn, "penwidth", "3");
	}
	if (cg_name_is_waker(node->name)) {
		set(drawn, "shape", "ellipse");
		set(drawn, "fillcolor", colour_of_waking(0.8).text);
	}
}

static void add_arc(const struct picture *picture, const struct subgraph_arc *link)
{
	const struct cg_figures *figures = picture->report->figures;
	struct cg_count capped[CG_MOST_MEASURES];
	cg_cap_arc(figures, &(struct cg_arc){link->ends.caller, link->ends.callee, link->count}, capped);
	Agedge_t *drawn = agedge(picture->graph, picture->nodes[link->ends.caller],
				 picture->nodes[link->ends.callee], NULL, 1);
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
					  report_node(picture->report, link->ends.callee)->total_spread) /
					  picture->largest_self)
			: colour_between(0x888888, 0x101010, strength);
	set(drawn, "color", link->is_on_chain ? chain_colour : colour.text);
	set_formatted(drawn, "penwidth", "%.1f", (link->is_on_chain ? 3 : 1) + 5 * strength);
	set_formatted(drawn, "weight", "%d", 1 + (int)(size / 5) + (link->is_on_chain ? 20 : 0));
	if (link->is_indirect)
		set(drawn, "style", "dotted");
	if (cg_name_is_waker(report_node(picture->report, link->ends.caller)->name) ||
	    cg_name_is_waker(report_node(picture->report, link->ends.callee)->name)) {
		set(drawn, "style", "dashed");
		set(drawn, "arrowhead", "empty");
		set(drawn, "color", colour_of_waking(0).text);
	}
}

static void add_legend(const struct picture *picture)
{
	const struct report *report = picture->report;
	const struct cg_figures *figures = report->figures;
	const struct subgraph *subgraph = &picture->subgraph;
	cli_lines lines = header_lines(report, NULL);
	UT_AUTO char *text = NULL;
	ut_each (line, &lines) {
		ut_shorten(*line, NOTE_LETTERS);
		ut_append(&text, "%s\r", *line);
	}
	cli_lines_free(&lines);
	ut_append(&text, "Showing %s of %s nodes and %s of %s arcs", ut_grouped(subgraph->node_count).text,
		  ut_grouped(figures->nodes.count).text, ut_grouped(subgraph->direct_arc_count).text,
		  ut_grouped(figures->arcs.count).text);
	if (subgraph->node_count < figures->nodes.count || subgraph->direct_arc_count < figures->arcs.count)
		ut_append(&text, "; --nodes and -t show what is left out");
	ut_append(&text,
		  "\rLegend: %s; wider arcs carry more; dotted arcs skip functions that are left out\r",
		  figures->is_comparison
			  ? "red grew and blue shrank, in percent of the whole; noise has no colour"
			  : "darker boxes have a larger self");
	if (report->query->wants_wakers)
		ut_append(&text,
			  "Dashed arcs are no calls: they lead from a wait to the thread that ended it\r");
	if (subgraph->chain[CG_MAIN].samples)
		ut_append(&text, "Red is the heaviest whole chain, with %.1f%% of the whole\r",
			  cg_share(figures, subgraph->chain, CG_MAIN));
	if (figures->has_estimated_chains)
		ut_append(&text, "~ marks an estimate or an upper bound; " CLI_NO_STACKS
				 ", so chains are estimates too\r");
	set_text(picture, picture->graph, "label", text);
}

static void set_defaults(const struct picture *picture)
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
		agattr(picture->graph, defaults[i].kind, (char *)defaults[i].name, (char *)defaults[i].value);
	if (picture->subgraph.node_count > LARGE_GRAPH) { /* a plainer layout, since its time is cubic */
		set(picture->graph, "nslimit", "1");
		set(picture->graph, "nslimit1", "2");
		set(picture->graph, "mclimit", "0.2");
		set(picture->graph, "splines", "line");
	}
}

static void build(struct picture *picture)
{
	const struct cg_figures *figures = picture->report->figures;
	set_defaults(picture);
	picture->largest_self = 0.01;
	ut_each (node, &figures->nodes)
		picture->largest_self =
			UT_MAX(picture->largest_self, fabs(heat_of(figures, node->self, node->self_spread)));
	for (uint32_t id = 0; id < figures->nodes.count; id++)
		if (picture->subgraph.is_kept[id])
			add_node(picture, id);
	ut_each (link, &picture->subgraph.arcs)
		add_arc(picture, link);
	add_legend(picture);
}

static bool render(const struct picture *picture, const char *format, FILE *stream)
{
	if (picture->is_dot)
		return !agwrite(picture->graph, stream);
	if (!strcmp(format, "png")) /* cairo cannot make an image of any size */
		set_formatted(picture->graph, "size", "%d,%d", PNG_INCHES, PNG_INCHES);
	GVC_t *context = gvContext();
	bool ok = !gvLayout(context, picture->graph, "dot");
	if (ok) {
		ok = !gvRender(context, picture->graph, format, stream);
		gvFreeLayout(context, picture->graph);
	}
	gvFreeContext(context);
	return ok;
}

/* cgraph orders objects by id, and its id for a name is the name's address, which differs from run to
 * run. Refusing names makes it number the objects in order, and keep their names aside. */
static __typeof__(AgIdDisc.map(0, 0, 0, 0, 0)) number_in_order(void *state, int type, char *name, IDTYPE *id,
							       int creates)
{
	return !name && AgIdDisc.map(state, type, NULL, id, creates);
}

bool write_picture(struct report *report, struct ut_error *error)
{
	const char *format = report->options->view->name;
	UT_AUTO Agnode_t **nodes = ut_alloc(report->figures->nodes.count, sizeof(Agnode_t *));
	UT_AUTO Agraph_t **clusters = ut_alloc(report->figures->image_count, sizeof(Agraph_t *));
	struct picture picture = {
		.report = report, .nodes = nodes, .clusters = clusters, .is_dot = !strcmp(format, "dot")};
	subgraph_create(&picture.subgraph, report);
	agseterr(AGMAX);
	Agiddisc_t ids = AgIdDisc;
	ids.map = number_in_order;
	picture.graph = agopen("profile", Agdirected, &(Agdisc_t){.id = &ids, .io = &AgIoDisc});
	build(&picture);
	UT_AUTO char *bytes = NULL;
	size_t size = 0;
	FILE *stream = open_memstream(&bytes, &size);
	if (!stream)
		ut_out_of_memory();
	bool ok = render(&picture, format, stream);
	fclose(stream);
	agclose(picture.graph);
	subgraph_free(&picture.subgraph);
	ut_write(report->out, bytes, size);
	return (ok && size) ||
	       ut_fail(error,
		       "Graphviz cannot render %s here; install the graphviz package, or write a .dot file",
		       format);
}
