/* The names that perf's agent for the JVM writes, such as `LWork;crunch(I)J`. */
#ifndef SYM_JIT_JAVA_H
#define SYM_JIT_JAVA_H

/* The allocated `long Work.crunch(int)`, as in the JVM's own map; nullptr for any other SYMBOL. */
char *sym_java_name(const char *symbol);

#endif
