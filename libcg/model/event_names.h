/* The spellings of an event's name, which may have a PMU, terms and modifiers. */
#ifndef CG_MODEL_EVENT_NAMES_H
#define CG_MODEL_EVENT_NAMES_H

#include "libutil/vector.h"

/* An allocated copy of NAME without the PMU, if that is one kind of core of several. */
char *cg_event_for_all_cores(const char *name);

/* Allocated: what NAME counts, without how often, how precisely and with which stacks. */
char *cg_event_identity(const char *name);
/* The same without the modes that it counts in. */
char *cg_event_kind(const char *name);

bool cg_is_whole_event_name(const char *wanted, const char *name);
/* WANTED may also leave out the modifiers, or a tracepoint's subsystem. */
bool cg_is_event_name(const char *wanted, const char *name);

/* LIST is a query's event, which may be nullptr, and GLOBS are a selection's. */
bool cg_event_is_wanted(const char *list, const ut_words *globs, const char *name);

#endif
