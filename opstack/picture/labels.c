#include "opstack/picture/labels.h"

#include "opstack/picture/scene.h"

enum {
	CLEARANCE = 3,	      /* in pixels */
	AMPLE_CLEARANCE = 12, /* from other arcs, where there is room: then it is plain whose label it is */
	PLACES = 32,	      /* to try along an arc */
};

/* Digits are not as high as their line. */
static boxf area_of(const textlabel_t *label, pointf middle)
{
	return drawing_around(middle, label->dimen.x, label->fontsize * 0.8);
}

static bool place_beside(struct scene *scene, const struct scene_dot *dot, double clearance)
{
	static const pointf sides[] = {{1, 0}, {-1, 0}, {1, 1}, {-1, 1}, {1, -1}, {-1, -1}, {0, 1}, {0, -1}};
	textlabel_t *label = ED_head_label(dot->link);
	pointf half = area_of(label, (pointf){}).UR;
	double gap = dot->radius + CLEARANCE;
	for (size_t i = 0; i < UT_COUNT(sides); i++) {
		label->pos = (pointf){dot->at.x + sides[i].x * (half.x + gap),
				      dot->at.y + sides[i].y * (half.y + gap)};
		if (scene_is_clear(scene, area_of(label, label->pos), dot->link, CLEARANCE - 1, clearance)) {
			ut_push(&scene->areas, drawing_around(label->pos, label->dimen.x + 4 * CLEARANCE,
							      label->dimen.y + 2 * CLEARANCE));
			return true;
		}
	}
	return false;
}

/* From the middle of the arc outwards. */
static bool place_along(struct scene *scene, size_t link, double clearance)
{
	size_t first = scene->first_dots[link], count = scene->first_dots[link + 1] - first;
	for (size_t i = 0; i < PLACES && count; i++) {
		size_t place = i % 2 ? (PLACES - 1 - i) / 2 : (PLACES + i) / 2;
		if (place_beside(scene, &scene->dots.at[first + place * count / PLACES], clearance))
			return true;
	}
	return false;
}

static void reserve_title(struct scene *scene, const textlabel_t *title)
{
	if (title)
		ut_push(&scene->areas, drawing_around(title->pos, title->dimen.x, title->dimen.y));
}

/* Arcs enter a region at the top, so its title moves to the right until none strikes it. */
static void place_title(struct scene *scene, Agraph_t *region)
{
	textlabel_t *title = GD_label(region);
	double room = GD_bb(region).UR.x - title->pos.x - title->dimen.x / 2;
	for (int i = 0; i < PLACES; i++) {
		pointf middle = {title->pos.x + room * i / PLACES, title->pos.y};
		if (scene_is_clear(scene, area_of(title, middle), nullptr, 0, CLEARANCE)) {
			title->pos = middle;
			break;
		}
	}
	reserve_title(scene, title);
}

void labels_place(const struct drawing *drawing)
{
	if (!drawing_leaves_labels(drawing))
		return;
	struct scene scene = scene_create(drawing);
	reserve_title(&scene, GD_label(drawing->graph));
	ut_each (region, &drawing->regions)
		place_title(&scene, region->cluster);
	for (size_t i = 0; i < drawing->links.count; i++)
		ED_head_label(drawing->links.at[i])->set =
			place_along(&scene, i, AMPLE_CLEARANCE) || place_along(&scene, i, CLEARANCE);
	scene_free(&scene);
}
