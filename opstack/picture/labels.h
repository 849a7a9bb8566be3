/* Puts the labels of arcs and regions clear of everything else. */
#ifndef OPSTACK_PICTURE_LABELS_H
#define OPSTACK_PICTURE_LABELS_H

#include "opstack/picture/drawing.h"

/* For a drawing that is laid out. Heavier arcs choose first; one that finds no place loses its label. */
void labels_place(const struct drawing *drawing);

#endif
