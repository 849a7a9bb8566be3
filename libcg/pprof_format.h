/* The fields of pprof's profile.proto, and what opstack adds so that its own files lose nothing. */
#ifndef CG_PPROF_H
#define CG_PPROF_H

enum { PPROF_VARINT = 0, PPROF_FIXED64 = 1, PPROF_BYTES = 2, PPROF_FIXED32 = 5 };

enum {
	PPROF_SAMPLE_TYPE = 1,
	PPROF_SAMPLE,
	PPROF_MAPPING,
	PPROF_LOCATION,
	PPROF_FUNCTION,
	PPROF_STRING,
	PPROF_DROP_FRAMES,
	PPROF_KEEP_FRAMES,
	PPROF_TIME,
	PPROF_DURATION,
	PPROF_PERIOD_TYPE,
	PPROF_PERIOD,
	PPROF_COMMENT,
	PPROF_DEFAULT_TYPE,
	PPROF_LAST_FIELD,
};

enum { PPROF_TYPE_NAME = 1, PPROF_TYPE_UNIT };
enum { PPROF_SAMPLE_LOCATION = 1, PPROF_SAMPLE_VALUE, PPROF_SAMPLE_LABEL };
enum { PPROF_LABEL_KEY = 1, PPROF_LABEL_TEXT, PPROF_LABEL_NUMBER };
/* Mappings, locations and functions all begin with their id. */
enum { PPROF_ID = 1 };
enum {
	PPROF_MAPPING_START = 2,
	PPROF_MAPPING_LIMIT,
	PPROF_MAPPING_OFFSET,
	PPROF_MAPPING_FILE,
	PPROF_MAPPING_BUILD_ID,
	PPROF_MAPPING_IS_NAMED
};
enum { PPROF_LOCATION_MAPPING = 2, PPROF_LOCATION_ADDRESS, PPROF_LOCATION_LINE };
enum { PPROF_LINE_FUNCTION = 1, PPROF_LINE_NUMBER };
enum { PPROF_FUNCTION_NAME = 2, PPROF_FUNCTION_SYMBOL, PPROF_FUNCTION_FILE, PPROF_FUNCTION_START };

/* Two fields of opstack's own, which other readers skip. */
enum {
	PPROF_OWN_NOTE = 20001, /* the number of a string; version 1 has these as comments */
	PPROF_OWN_ARC, /* a sample of two locations: the exact counts of an arc, where stacks are estimates */
};

/* Notes, whose fields are separated by tabs. The first says that a location's address is its function's
 * offset, and that the function of unnamed code has no symbol. */
#define PPROF_OWN_FILE "opstack\tnodes"
#define PPROF_ARCS_ONLY "opstack\testimated stacks"
#define PPROF_DECIMALS "opstack\tdecimals\t" /* of the weights */
#define PPROF_NO_CHAINS "opstack\tno call chains"
#define PPROF_OWN_LINES "opstack\tlines"   /* locations have the sampled lines, not their functions' first */
#define PPROF_IMAGE "opstack\timage\t"	   /* mapping, layer, domain, name */
#define PPROF_INLINED "opstack\tinlined\t" /* location */
#define PPROF_PROBLEM "opstack\tproblem\t" /* count, kind, message, path */

/* opstack's columns come in pairs: one of these, which for further events ends in `:EVENT`, and the weight.
 * Samples of no named event that all weigh the same have only the first. */
#define PPROF_SAMPLES "samples"
#define PPROF_RECORDS "records" /* for an event that is not sampled */

/* Version 1 has an arc as a sample of value 0 with these labels. */
#define PPROF_ARC_SAMPLES "opstack.arc.samples"
#define PPROF_ARC_WEIGHT "opstack.arc.weight"

#endif
