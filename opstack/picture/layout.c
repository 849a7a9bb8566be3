#include "opstack/picture/layout.h"

#include "opstack/picture/choice.h"
#include "opstack/picture/labels.h"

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

static struct layout_box box_of(const struct drawing *drawing, size_t number)
{
	const struct box *shown = &drawing->subgraph->boxes.at[number];
	Agnode_t *drawn = drawing->boxes.at[number];
	struct layout_box box = {area_of(drawing, drawing_box_of(drawn)), ND_label(drawn)->fontsize};
	ut_each (member, &shown->members)
		ut_push(&box.nodes, drawing->subgraph->candidates->list.at[*member].node);
	ut_each (line, &shown->lines)
		ut_push(&box.lines, ut_strdup(*line));
	return box;
}

static void add_arc(struct layout *layout, const struct drawing *drawing, size_t number)
{
	const struct link *link = &drawing->subgraph->links.at[number];
	const struct candidate *candidates = drawing->subgraph->candidates->list.at;
	Agedge_t *drawn = drawing->links.at[number];
	const bezier *curve = drawing_curve_of(drawn);
	if (!curve)
		return;
	const textlabel_t *label = ED_label(drawn) ? ED_label(drawn) : ED_head_label(drawn);
	struct layout_arc arc = {candidates[link->arc.ends.caller].node,
				 candidates[link->arc.ends.callee].node,
				 link->arc.is_indirect,
				 label->set,
				 point_of(drawing, label->pos),
				 point_of(drawing, link->is_upward ? curve->sp : curve->ep)};
	for (size_t i = 0, count = (size_t)curve->size; i < count; i++)
		ut_push(&arc.curve, point_of(drawing, curve->list[link->is_upward ? count - 1 - i : i]));
	ut_push(&layout->arcs, arc);
}

struct layout layout_create(struct report *report, unsigned thinning)
{
	struct layout layout = {};
	struct choice choice;
	choice_create(&choice, report, thinning);
	struct drawing drawing = drawing_create(&choice.subgraph, false);
	if (drawing_lay_out(&drawing)) {
		labels_place(&drawing);
		layout.size = area_of(&drawing, GD_bb(drawing.graph)).size;
		ut_each (region, &drawing.regions)
			ut_push(&layout.regions,
				{area_of(&drawing, GD_bb(region->cluster)), ut_strdup(region->title)});
		for (size_t i = 0; i < drawing.boxes.count; i++)
			ut_push(&layout.boxes, box_of(&drawing, i));
		for (size_t i = 0; i < drawing.links.count; i++)
			add_arc(&layout, &drawing, i);
	}
	drawing_free(&drawing);
	choice_free(&choice);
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
