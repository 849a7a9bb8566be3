/* The table of views. A new one is a file, a row in views.c and its writer in view.h. */
#ifndef OPSTACK_VIEWS_H
#define OPSTACK_VIEWS_H

#include "opstack/view.h"

const struct view *view_named(const char *name, struct ut_error *error);

#endif
