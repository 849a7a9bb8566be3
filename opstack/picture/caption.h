/* What the pictures write for a function and for a figure. */
#ifndef OPSTACK_PICTURE_CAPTION_H
#define OPSTACK_PICTURE_CAPTION_H

#include "opstack/report.h"

struct caption {
	char *name;
	char *owner;   /* such as " {tid 12}", or empty */
	char *figures; /* the lines below the name */
	double heat;   /* of its self, from 0 to 1; below 0 for one that shrank */
	double font_size;
};

/* HOTTEST is the caption_heat() that gets the strongest colour and the largest font. */
struct caption caption_create(struct report *report, uint32_t id, double hottest);
void caption_free(struct caption *caption);

/* A share, or in a comparison a change beyond the noise. */
double caption_heat(const struct cg_figures *figures, const struct cg_count *counts, struct cg_spread spread);
/* The largest of any self. */
double caption_hottest(const struct cg_figures *figures);

/* An allocated "12.3% (456)", or in a comparison of shares "+2.0: 10.3% to 12.3% (380 to 456)". */
char *caption_figure(const struct cg_figures *figures, const struct cg_count *counts,
		     const struct cg_count *shares, bool is_estimated);

#endif
