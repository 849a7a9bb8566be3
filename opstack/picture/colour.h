/* The colours of the pictures. */
#ifndef OPSTACK_PICTURE_COLOUR_H
#define OPSTACK_PICTURE_COLOUR_H

#include "libcg/cg.h"

struct colour {
	char text[8]; /* #rrggbb */
};

/* From FROM at 0 to TO at 1. */
struct colour colour_between(uint32_t from, uint32_t to, double part);

/* Generated code is coloured as if it were one more layer. */
enum { COLOUR_GENERATED = SYM_LAYER_COUNT, COLOUR_LAYERS };

static inline unsigned colour_layer(const struct cg_image *image)
{
	return image->is_generated ? COLOUR_GENERATED : image->layer;
}

/* A layer's colour; lighter as PALENESS goes from 0 to 1. */
struct colour colour_of_layer(unsigned layer, double paleness);
/* Of wake-ups, likewise. */
struct colour colour_of_waking(double paleness);
/* Red for growth and blue for shrinkage, from NEUTRAL at 0 to full at 1 or -1. */
struct colour colour_of_change(uint32_t neutral, double change);

#endif
