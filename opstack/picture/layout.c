#include "opstack/picture/layout.h"

#include <graphviz/gvc.h>

#include "opstack/picture/drawing.h"

/* Graphviz counts from the bottom. */
static struct layout_point point_of(const struct drawing *drawing, pointf point)
{
	boxf whole = GD_bb(drawing->graph);
	return (struct layout_point){point.x - whole.LL.x, whole.UR.y - point.y};
}

static struct layout_area area_of(const struct drawing *drawing, boxf box)
{
	return (struct layout_area){point_of(drawing, (pointf){box.LL.x, box.UR.y}),
				    {box.UR.x - box.LL.x, box.UR.y - box.LL.y}};
}

static struct layout_box box_of(const struct drawing *drawing, uint32_t node)
{
	Agnode_t *drawn = drawing->nodes[node];
	pointf middle = ND_coord(drawn);
	boxf around = {{middle.x - ND_lw(drawn), middle.y - ND_ht(drawn) / 2},
		       {middle.x + ND_rw(drawn), middle.y + ND_ht(drawn) / 2}};
	struct layout_box box = {area_of(drawing, around), ND_label(drawn)->fontsize};
	ut_push(&box.nodes, node);
	ut_push(&box.lines, drawing_name(drawing->report, node));
	return box;
}

static void add_arc(struct layout *layout, const struct drawing *drawing, size_t number)
{
	const struct subgraph_arc *link = &drawing->subgraph.arcs.at[number];
	Agedge_t *drawn = drawing->arcs.at[number];
	if (!ED_spl(drawn) || !ED_spl(drawn)->size) /* Graphviz found no route */
		return;
	const bezier *curve = ED_spl(drawn)->list;
	struct layout_arc arc = {
		link->ends.caller, link->ends.callee, link->is_indirect, ED_label(drawn) != NULL,
		.tip = point_of(drawing, curve->eflag ? curve->ep : curve->list[curve->size - 1])};
	if (arc.has_label)
		arc.label = point_of(drawing, ED_label(drawn)->pos);
	for (size_t i = 0; i < (size_t)curve->size; i++)
		ut_push(&arc.curve, point_of(drawing, curve->list[i]));
	ut_push(&layout->arcs, arc);
}

struct layout layout_create(struct report *report)
{
	struct layout layout = {0};
	struct drawing drawing;
	drawing_create(&drawing, report, false);
	if (drawing_lay_out(&drawing)) {
		layout.size = area_of(&drawing, GD_bb(drawing.graph)).size;
		ut_each (region, &drawing.regions)
			ut_push(&layout.regions, {area_of(&drawing, GD_bb(region->cluster)),
						  ut_strdup(region->title), region->layer});
		for (uint32_t node = 0; node < report->figures->nodes.count; node++)
			if (drawing.nodes[node])
				ut_push(&layout.boxes, box_of(&drawing, node));
		for (size_t i = 0; i < drawing.arcs.count; i++)
			add_arc(&layout, &drawing, i);
	}
	drawing_free(&drawing);
	return layout;
}

void layout_free(struct layout *layout)
{
	ut_each (region, &layout->regions)
		free(region->title);
	ut_each (box, &layout->boxes) {
		ut_each (line, &box->lines)
			free((char *)*line);
		free(box->lines.at);
		free(box->nodes.at);
	}
	ut_each (arc, &layout->arcs)
		free(arc->curve.at);
	free(layout->regions.at);
	free(layout->boxes.at);
	free(layout->arcs.at);
}
