/* One step of unwinding a user stack, on any host. A rule is found once for an address; a step by
 * that rule is then a few loads. */
#ifndef SYM_UNWIND_H
#define SYM_UNWIND_H

#include "libsym/sym.h"
#include "libsym/unwind/thread.h"

/* Prepares a thread whose registers are set for its first step. STACK begins at its sp. */
void sym_thread_start(struct sym_thread *thread, struct ut_cursor stack);

struct sym_unwinder; /* for one thread at a time */
struct sym_rule;

/* Generated code is taken to be for the NATIVE machine. */
struct sym_unwinder *sym_unwinder_create(enum sym_machine native);
void sym_unwinder_destroy(struct sym_unwinder *unwinder);

/* The rule at ADDRESS of IMAGE, or nullptr if it has none. It lives as long as the unwinder. */
const struct sym_rule *sym_unwinder_rule(struct sym_unwinder *unwinder, struct sym_image *image,
					 uint64_t address);

/* Is this the trampoline to which a signal handler returns? */
bool sym_rule_is_signal(const struct sym_rule *rule);
/* Is the return address still in the link register? */
bool sym_rule_is_frameless(const struct sym_rule *rule);
/* Is it in no memory, although the function has moved the sp? */
bool sym_rule_has_bare_frame(const struct sym_rule *rule);

/* Turns THREAD into its caller. */
enum sym_step sym_rule_step(const struct sym_rule *rule, struct sym_thread *thread);
/* The same without a rule, if the frame pointer lies in the dump and above the sp. */
enum sym_step sym_follow_frame_pointer(struct sym_thread *thread);

#endif
