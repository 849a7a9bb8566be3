#include "opstack/picture/drawing.h"

#include <math.h>

#include "libutil/sort.h"
#include "libutil/text.h"
#include "opstack/picture/colour.h"
#include "opstack/picture/rows.h"

enum { DOT_STRING_LIMIT = 16000 }; /* dot's scanner takes no longer token */

static const char path_colour[] = "#c00000";

static void set(void *object, const char *name, const char *value)
{
	agsafeset(object, (char *)name, (char *)value, "");
}

UT_PRINTF(3, 4) static void set_formatted(void *object, const char *name, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	UT_AUTO char *value = ut_vformat(format, args);
	va_end(args);
	set(object, name, value);
}

/* Graphviz expands backslashes and entities in what it shows; in a tooltip, backslashes twice. In
 * TEXT a newline ends a centred line, and a carriage return one that is flush left. */
static void set_text(const struct drawing *drawing, void *object, const char *name, const char *text)
{
	bool is_tooltip = ut_ends_with(name, "tooltip");
	struct ut_output escaped = {};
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

void drawing_set(const struct drawing *drawing, const char *name, const char *text)
{
	set_text(drawing, drawing->graph, name, text);
}

static void set_inches(void *object, const char *name, double pixels)
{
	set_formatted(object, name, "%.3f", pixels / POINTS_PER_INCH);
}

/* Under Xen: the hypervisor, each kernel with its modules, and each domain's programs. */
static Agraph_t *region_of(struct drawing *drawing, const struct cg_image *image)
{
	if (!drawing->subgraph->candidates->report->summary->has_domains || !image->name ||
	    !strcmp(image->name, CG_SCHEDULER_IMAGE))
		return drawing->graph;
	unsigned layer = image->layer == SYM_MODULES ? SYM_KERNEL : image->layer;
	UT_AUTO char *title = layer == SYM_XEN ? ut_strdup("Xen hypervisor")
					       : ut_format("domain %u %s", image->domain,
							   layer == SYM_KERNEL ? "kernel" : "programs");
	ut_each (region, &drawing->regions)
		if (!strcmp(region->title, title))
			return region->cluster;
	UT_AUTO char *name = ut_format("cluster_%zu", drawing->regions.count);
	Agraph_t *cluster = agsubg(drawing->graph, name, 1);
	ut_push(&drawing->regions, {cluster, ut_strdup(title)});
	set(cluster, "label", title);
	set(cluster, "tooltip", title);
	set(cluster, "style", "filled,rounded");
	set(cluster, "fillcolor", colour_of_layer(layer, image->domain % 2 ? 0.84 : 0.9).text);
	set(cluster, "color", colour_of_layer(layer, 0).text);
	set(cluster, "penwidth", "2");
	set(cluster, "fontsize", "18");
	return cluster;
}

static void set_box_texts(const struct drawing *drawing, Agnode_t *drawn, const struct box *box)
{
	const struct candidates *candidates = drawing->subgraph->candidates;
	UT_AUTO char *label = nullptr, *tooltip = nullptr;
	ut_each (line, &box->lines)
		ut_append(&label, "%s\n", *line);
	ut_append(&label, "%s", subgraph_owner(drawing->subgraph, box)->caption.figures);
	ut_each (member, &box->members)
		ut_append(&tooltip, "%s%s", tooltip ? "\n" : "",
			  report_label(candidates->report, candidates->list.at[*member].node));
	set_text(drawing, drawn, "label", label);
	set_text(drawing, drawn, "tooltip", tooltip);
}

static Agnode_t *add_box(struct drawing *drawing, const struct box *box)
{
	const struct report *report = drawing->subgraph->candidates->report;
	const struct candidate *owner = subgraph_owner(drawing->subgraph, box);
	const struct cg_name *name = report_node(report, owner->node)->name;
	UT_AUTO char *id = ut_format("n%u", owner->node);
	Agnode_t *drawn = agnode(region_of(drawing, name->image), id, 1);
	set_box_texts(drawing, drawn, box);
	set_formatted(drawn, "fontsize", "%.0f", owner->caption.font_size);
	set_inches(drawn, "height", box->height);
	unsigned layer = colour_layer(name->image);
	set(drawn, "fillcolor",
	    (report->figures->is_comparison ? colour_of_change(0xffffff, 0.7 * owner->caption.heat)
					    : colour_of_layer(layer, 0.93 * (1 - owner->caption.heat)))
		    .text);
	if (box->is_on_path) {
		set(drawn, "color", path_colour);
		set(drawn, "penwidth", "2");
	}
	if (cg_name_is_waker(name)) {
		set(drawn, "shape", "ellipse");
		set(drawn, "fillcolor", colour_of_waking(0.8).text);
	}
	return drawn;
}

/* Graphviz starts from the order in which it gets them. In any other, the rows of a fan would form stairs. */
static void add_boxes(struct drawing *drawing)
{
	const struct subgraph *subgraph = drawing->subgraph;
	UT_VECTOR(struct box_turn) turns = {};
	for (uint32_t box = 0; box < subgraph->boxes.count; box++)
		ut_push(&turns, {(uint64_t)(subgraph->boxes.at[box].across * 1e6), box});
	ut_sort_keyed(&turns);
	ut_cover(&drawing->boxes, turns.count);
	ut_each (turn, &turns)
		drawing->boxes.at[turn->box] = add_box(drawing, &subgraph->boxes.at[turn->box]);
	free(turns.at);
}

static void set_link_texts(const struct drawing *drawing, Agedge_t *drawn, const struct arc *arc,
			   const struct cg_count *capped)
{
	const struct cg_figures *figures = drawing->subgraph->candidates->report->figures;
	bool is_estimated = figures->is_estimated || (arc->is_indirect && figures->has_estimated_chains);
	UT_AUTO char *figure = caption_figure(figures, arc->count, capped, is_estimated);
	int length = (int)strcspn(figure, " :");
	set(drawn, "tooltip", figure);
	set(drawn, drawing_leaves_labels(drawing) ? "headtooltip" : "labeltooltip", figure);
	if (drawing_leaves_labels(drawing))
		set_formatted(drawn, "headlabel", "%.*s", length, figure);
	else
		set_formatted(drawn, "label", "  %.*s", length, figure);
}

static void set_link_style(const struct candidates *candidates, Agedge_t *drawn, const struct link *link,
			   const struct cg_count *capped)
{
	const struct cg_figures *figures = candidates->report->figures;
	const struct cg_node *callee = candidate_node(candidates, link->arc.ends.callee);
	double size = UT_MIN(cg_size(figures, capped), 100), strength = sqrt(size / 100);
	struct colour colour =
		figures->is_comparison
			? colour_of_change(0x888888, caption_heat(figures, capped, callee->total_spread) /
							     candidates->hottest)
			: colour_between(0x707070, 0x101010, strength);
	set(drawn, "color", link->is_on_path ? path_colour : colour.text);
	set_formatted(drawn, "penwidth", "%.1f", 1 + 3 * strength);
	set_formatted(drawn, "weight", "%d", 1 + (int)(size / 10));
	if (link->arc.is_indirect || link->is_waking)
		set(drawn, "style", "dashed");
	if (link->is_waking) {
		set(drawn, "arrowsize", "1.2");
		set(drawn, link->is_upward ? "arrowtail" : "arrowhead", "empty");
		set(drawn, "color", colour_of_waking(0).text);
	}
}

static void add_link(struct drawing *drawing, const struct link *link)
{
	const struct candidates *candidates = drawing->subgraph->candidates;
	const struct arc *arc = &link->arc;
	struct cg_count capped[CG_MOST_MEASURES];
	cg_cap_arc(candidates->report->figures,
		   &(struct cg_arc){candidates->list.at[arc->ends.caller].node,
				    candidates->list.at[arc->ends.callee].node, arc->count},
		   capped);
	Agedge_t *drawn =
		ut_push(&drawing->links, agedge(drawing->graph, drawing->boxes.at[link_upper_end(link)],
						drawing->boxes.at[link_lower_end(link)], nullptr, 1));
	set_link_texts(drawing, drawn, arc, capped);
	set_link_style(candidates, drawn, link, capped);
	if (link->is_upward)
		set(drawn, "dir", "back");
	if (link->least_rows > 1)
		set_formatted(drawn, "minlen", "%u", link->least_rows);
}

static void set_defaults(const struct drawing *drawing)
{
	static const struct {
		int kind;
		const char *name, *value;
	} defaults[] = {
		{AGRAPH, "fontname", "Helvetica"}, {AGRAPH, "fontsize", "13"},
		{AGRAPH, "labelloc", "t"},	   {AGRAPH, "labeljust", "l"},
		{AGNODE, "fontname", "Helvetica"}, {AGNODE, "shape", "box"},
		{AGNODE, "style", "filled"},	   {AGNODE, "margin", "0.08,0.03"},
		{AGNODE, "color", "#606060"},	   {AGNODE, "penwidth", "1"},
		{AGEDGE, "fontname", "Helvetica"}, {AGEDGE, "fontsize", "12"},
		{AGEDGE, "arrowsize", "0.7"},	   {AGEDGE, "labeldistance", "0"},
	};
	for (size_t i = 0; i < UT_COUNT(defaults); i++)
		agattr(drawing->graph, defaults[i].kind, (char *)defaults[i].name, (char *)defaults[i].value);
	set_inches(drawing->graph, "ranksep", drawing_leaves_labels(drawing) ? ROWS_GAP : ROWS_GAP - 14);
	set_inches(drawing->graph, "nodesep", ROWS_BOX_GAP);
	if (subgraph_is_large(drawing->subgraph)) { /* a plainer layout, since its time is cubic */
		set(drawing->graph, "nslimit", "1");
		set(drawing->graph, "nslimit1", "2");
		set(drawing->graph, "mclimit", "0.2");
		set(drawing->graph, "splines", "line");
	}
}

/* cgraph orders objects by id, and its id for a name is the name's address, which differs from run to
 * run. Refusing names makes it number the objects in order, and keep their names aside. */
static typeof(AgIdDisc.map(0, 0, 0, 0, 0)) number_in_order(void *state, int type, char *name, IDTYPE *id,
							   int creates)
{
	return !name && AgIdDisc.map(state, type, nullptr, id, creates);
}

struct drawing drawing_create(const struct subgraph *subgraph, bool is_dot)
{
	static Agiddisc_t ids;
	ids = AgIdDisc;
	ids.map = number_in_order;
	agseterr(AGMAX);
	struct drawing drawing = {subgraph,
				  agopen("profile", Agdirected, &(Agdisc_t){.id = &ids, .io = &AgIoDisc}),
				  .is_dot = is_dot};
	set_defaults(&drawing);
	add_boxes(&drawing);
	ut_each (link, &subgraph->links)
		add_link(&drawing, link);
	for (size_t i = 0; i < subgraph->boxes.count; i++)
		if (subgraph->boxes.at[i].above != CG_NONE)
			set(agedge(drawing.graph, drawing.boxes.at[subgraph->boxes.at[i].above],
				   drawing.boxes.at[i], nullptr, 1),
			    "style", "invis");
	return drawing;
}

void drawing_free(struct drawing *drawing)
{
	if (drawing->context)
		gvFreeLayout(drawing->context, drawing->graph);
	agclose(drawing->graph);
	ut_each (region, &drawing->regions)
		free(region->title);
	free(drawing->regions.at);
	free(drawing->links.at);
	free(drawing->boxes.at);
}

/* Graphviz sets lines so close that underscores touch the next one. */
static void space_lines(textlabel_t *label)
{
	label->dimen.y = 0;
	for (size_t i = 0; i < (size_t)label->u.txt.nspans; i++)
		label->dimen.y += label->u.txt.span[i].size.y = SUBGRAPH_LINE_HEIGHT * label->fontsize;
}

bool drawing_lay_out(struct drawing *drawing)
{
	/* Graphviz's font plugin keeps pointers into the first context, so there must be no second. */
	static GVC_t *context;
	drawing->context = context = context ? context : gvContext();
	if (gvLayout(drawing->context, drawing->graph, "dot"))
		return false;
	ut_each (box, &drawing->boxes)
		space_lines(ND_label(*box));
	return true;
}
