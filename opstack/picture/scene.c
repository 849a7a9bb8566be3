#include "opstack/picture/scene.h"

#include <math.h>

enum { DOT_SPACING = 3, ARROW_WIDTH = 4, BOX_MARGIN = 2 }; /* in pixels */

static pointf between(pointf a, pointf b, double part)
{
	return (pointf){a.x + (b.x - a.x) * part, a.y + (b.y - a.y) * part};
}

static void add_piece(struct scene *scene, const pointf *controls, struct scene_dot dot)
{
	double length = 0;
	for (int i = 0; i < 3; i++)
		length += hypot(controls[i + 1].x - controls[i].x, controls[i + 1].y - controls[i].y);
	for (size_t i = 0, steps = (size_t)(length / DOT_SPACING) + 1; i <= steps; i++) {
		double part = (double)i / (double)steps;
		pointf middle = between(controls[1], controls[2], part);
		dot.at = between(between(between(controls[0], controls[1], part), middle, part),
				 between(middle, between(controls[2], controls[3], part), part), part);
		ut_push(&scene->dots, dot);
	}
}

/*  Returns the number of dots in the scene. */
static size_t add_curve(struct scene *scene, Agedge_t *link)
{
	const bezier *curve = drawing_curve_of(link);
	if (!curve)
		return scene->dots.count;
	double radius = strtod(agget(link, "penwidth"), nullptr) / 2;
	for (size_t i = 0; i + 3 < (size_t)curve->size; i += 3)
		add_piece(scene, curve->list + i, (struct scene_dot){.radius = radius, .link = link});
	pointf base = curve->list[curve->sflag ? 0 : curve->size - 1],
	       tip = curve->sflag ? curve->sp : curve->ep;
	add_piece(scene, (pointf[]){base, base, tip, tip},
		  (struct scene_dot){.radius = radius + ARROW_WIDTH / 2.0, .link = link});
	return scene->dots.count;
}

static bool overlap(boxf a, boxf b)
{
	return a.LL.x < b.UR.x && b.LL.x < a.UR.x && a.LL.y < b.UR.y && b.LL.y < a.UR.y;
}

static boxf grown(boxf area, double by)
{
	return (boxf){{area.LL.x - by, area.LL.y - by}, {area.UR.x + by, area.UR.y + by}};
}

struct scene scene_create(const struct drawing *drawing)
{
	struct scene scene = {drawing, .first_dots = ut_alloc(drawing->links.count + 1, sizeof(size_t))};

	ut_each (box, &drawing->boxes)
		ut_push(&scene.areas, grown(drawing_box_of(*box), BOX_MARGIN));
	for (size_t i = 0; i < drawing->links.count; i++)
		scene.first_dots[i + 1] = add_curve(&scene, drawing->links.at[i]);
	return scene;
}

void scene_free(struct scene *scene)
{
	free(scene->dots.at);
	free(scene->first_dots);
	free(scene->areas.at);
}

bool scene_is_clear(const struct scene *scene, boxf area, Agedge_t *link, double own, double others)
{
	boxf whole = GD_bb(scene->drawing->graph);
	if (area.LL.x < whole.LL.x || area.UR.x > whole.UR.x || area.LL.y < whole.LL.y ||
	    area.UR.y > whole.UR.y)
		return false;
	ut_each (other, &scene->areas)
		if (overlap(area, *other))
			return false;
	ut_each (dot, &scene->dots)
		if (overlap(area, grown((boxf){dot->at, dot->at},
					dot->radius + (dot->link == link ? own : others))))
			return false;
	return true;
}
