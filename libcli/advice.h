/* The words for what is wrong with a report, and what to do about it. */
#ifndef CLI_ADVICE_H
#define CLI_ADVICE_H

#include "libcg/cg.h"

#define CLI_NO_STACKS "OProfile keeps arcs but no stacks"
#define CLI_ESTIMATED_STACKS "the stacks are estimated from OProfile's arcs; only the self counts are exact"
#define CLI_NO_CHAINS "The profile has no call chains; record with perf record -g, or operf --callgraph"
#define CLI_RECORD_WAITS \
	"record with opstack --event=wall --run COMMAND, or with perf record --call-graph dwarf " \
	"--switch-events " \
	"-e cpu-clock -e sched:sched_switch"
#define CLI_GUEST_ADVICE \
	"a guest is recorded only if --passive-domains is in the same opcontrol call as --start or " \
	"--start-daemon, with one --passive-images file for each domain, by an OProfile and a dom0 kernel " \
	"that have the Xenoprof patch; a restarted guest has a new number; an active guest has a session " \
	"of its own, for --domain-input"

typedef UT_VECTOR(char *) cli_lines;
void cli_lines_free(cli_lines *lines);

/* Why a word of the command line is neither a profile nor a sampled image. */
const char *cli_explain_word(const char *word);

/* Its cause and its cure. */
const char *cli_problem_message(const struct cg_problem *problem);

/* Less of a profile than this is not worth a line of the header. */
enum { CLI_LEAST_PERCENT = 1 };

enum cli_gravity {
	CLI_SLIGHT = 1,
	CLI_SLIGHT_LOSS = 2, /* which is said all the same, but needs no cure */
	CLI_GRAVE = 4,	     /* it could change a conclusion, or is damage */
};

/* A line for each kind of problem that has one of these GRAVITIES, with its count and its cure. */
cli_lines cli_describe_problems(const struct cg_graph *graph, unsigned gravities);

/* The paths of a measure's inputs, allocated, and abridged if there are many. */
char *cli_describe_inputs(const struct cg_measure *measure);

#endif
