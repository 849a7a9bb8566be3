/* What takes up room in a drawing that is laid out. */
#ifndef OPSTACK_PICTURE_SCENE_H
#define OPSTACK_PICTURE_SCENE_H

#include "opstack/picture/drawing.h"

/* A curve is a line of dots. */
struct scene_dot {
	pointf at;
	double radius;
	Agedge_t *link;
};

struct scene {
	const struct drawing *drawing;
	UT_VECTOR(struct scene_dot) dots;
	size_t *first_dots;    /* for each link, and one more */
	UT_VECTOR(boxf) areas; /* of the boxes, and what the caller adds */
};

struct scene scene_create(const struct drawing *drawing);
void scene_free(struct scene *scene);

/* Is AREA in the picture, off all areas, and at least OWN pixels from LINK and OTHERS from the other links?
 */
bool scene_is_clear(const struct scene *scene, boxf area, Agedge_t *link, double own, double others);

#endif
