/* The pprof view: a gzipped profile.proto in which each node is one location and one function. */
#include "libcg/pprof_format.h"
#include "libcli/advice.h"
#include "libutil/compress.h"
#include "libutil/text.h"
#include "opstack/report.h"

#include <inttypes.h>

struct writer {
	struct report *report;
	struct ut_output profile, message, inner; /* all in memory */
	struct ut_pool strings;
	bool has_weights;
};

static inline void put_varint(struct ut_output *out, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		ut_putc(out, (char)(number | 0x80));
	ut_putc(out, (char)number);
}

static void put_number(struct ut_output *out, unsigned field, uint64_t number)
{
	if (number) {
		put_varint(out, field << 3 | PPROF_VARINT);
		put_varint(out, number);
	}
}

static void put_bytes(struct ut_output *out, unsigned field, const void *data, size_t size)
{
	put_varint(out, field << 3 | PPROF_BYTES);
	put_varint(out, size);
	ut_write(out, data, size);
}

/* Moves what PART has collected into a field of OUT. */
static void put_part(struct ut_output *out, unsigned field, struct ut_output *part)
{
	put_bytes(out, field, part->buffer.at, part->buffer.count);
	part->buffer.count = 0;
}

/* A string is written when it is first used, so a file that is cut short has all that it refers to. */
static uint64_t string_number(struct writer *writer, const char *text)
{
	text = text ? text : "";
	struct ut_string *entry = ut_pool_put(&writer->strings, text, strlen(text));
	if (!entry->value++)
		put_bytes(&writer->profile, PPROF_STRING, text, entry->length);
	return (uint64_t)(entry - writer->strings.strings.at);
}

/* Strings must be UTF-8; other bytes are spelled out as they are in the JSON. */
static void put_string(struct writer *writer, struct ut_output *out, unsigned field, const char *text)
{
	UT_AUTO char *printable = text ? ut_printable(text) : NULL;
	put_number(out, field, string_number(writer, printable));
}

static void put_comment(struct writer *writer, const char *prefix, const char *const *fields, size_t count)
{
	UT_AUTO char *comment = ut_strdup(prefix);
	for (size_t i = 0; i < count; i++) {
		UT_AUTO char *field = ut_printable(fields[i]);
		ut_append(&comment, "%s%s", i ? "\t" : "", field);
	}
	put_number(&writer->profile, PPROF_COMMENT, string_number(writer, comment));
}

static void put_type(struct writer *writer, const char *name, const char *unit)
{
	put_string(writer, &writer->message, PPROF_TYPE_NAME, name);
	put_string(writer, &writer->message, PPROF_TYPE_UNIT, unit);
	put_part(&writer->profile, PPROF_SAMPLE_TYPE, &writer->message);
}

static void put_opening(struct writer *writer)
{
	const struct report *report = writer->report;
	const char *event = report_measure(report)->event;
	string_number(writer, "");
	put_type(writer, "samples", "count");
	if (writer->has_weights)
		put_type(writer, event,
			 ut_starts_with(event, "cpu-clock") || ut_starts_with(event, "task-clock")
				 ? "nanoseconds"
				 : "count");
	if (!report_measure(report)->is_weighted)
		put_string(writer, &writer->profile, PPROF_DEFAULT_TYPE, "samples");
	put_comment(writer, PPROF_OWN_FILE, NULL, 0);
	UT_AUTO char *decimals = ut_format(PPROF_DECIMALS "%u", report_measure(report)->decimals);
	if (report_measure(report)->decimals)
		put_comment(writer, decimals, NULL, 0);
	if (!report_measure(report)->has_stacks)
		put_comment(writer, PPROF_ARCS_ONLY, NULL, 0);
	if (!report->summary->has_call_chains)
		put_comment(writer, PPROF_NO_CHAINS, NULL, 0);
	ut_each (problem, &report->summary->problems) {
		UT_AUTO char *prefix = ut_format(PPROF_PROBLEM "%" PRIu64 "\t", problem->count);
		put_comment(writer, prefix,
			    (const char *[]){cg_problem_kinds[problem->kind].name,
					     cli_problem_message(problem), problem->path},
			    3);
	}
}

static void put_mapping(struct writer *writer, const struct cg_image *image, uint64_t id)
{
	struct ut_output *message = &writer->message;
	put_number(message, PPROF_ID, id);
	put_number(message, PPROF_MAPPING_LIMIT, UINT64_MAX);
	put_string(writer, message, PPROF_MAPPING_FILE, image->path);
	put_string(writer, message, PPROF_MAPPING_BUILD_ID, image->build_id);
	put_number(message, PPROF_MAPPING_IS_NAMED, 1);
	put_part(&writer->profile, PPROF_MAPPING, message);
	UT_AUTO char *prefix =
		ut_format(PPROF_IMAGE "%" PRIu64 "\t%u\t%u\t", id, image->layer, image->domain);
	put_comment(writer, prefix, (const char *[]){image->name ? image->name : ""}, 1);
}

static void put_node(struct writer *writer, uint32_t node, uint64_t mapping)
{
	struct ut_output *message = &writer->message;
	const struct cg_name *name = report_node(writer->report, node)->name;
	const char *label = report_label(writer->report, node);
	put_number(message, PPROF_ID, node + 1);
	put_string(writer, message, PPROF_FUNCTION_NAME, label);
	put_string(writer, message, PPROF_FUNCTION_SYMBOL,
		   name->form == CG_LINE || name->form == CG_GROUP ? label : name->text);
	put_string(writer, message, PPROF_FUNCTION_FILE, name->file);
	put_part(&writer->profile, PPROF_FUNCTION, message);

	put_number(message, PPROF_ID, node + 1);
	put_number(message, PPROF_LOCATION_MAPPING, mapping);
	put_number(message, PPROF_LOCATION_ADDRESS, name->offset);
	put_number(&writer->inner, PPROF_LINE_FUNCTION, node + 1);
	put_number(&writer->inner, PPROF_LINE_NUMBER, name->line);
	put_part(message, PPROF_LOCATION_LINE, &writer->inner);
	put_part(&writer->profile, PPROF_LOCATION, message);
	if (name->form == CG_INLINED) {
		UT_AUTO char *comment = ut_format(PPROF_INLINED "%u", node + 1);
		put_comment(writer, comment, NULL, 0);
	}
}

static void put_nodes(struct writer *writer)
{
	UT_AUTO uint64_t *mappings = ut_alloc(writer->report->figures->image_count, sizeof(*mappings));
	uint64_t count = 0;
	report_prepare_labels(writer->report);
	for (uint32_t node = 0; node < writer->report->figures->nodes.count; node++) {
		const struct cg_image *image = report_node(writer->report, node)->name->image;
		if (!mappings[image->number])
			put_mapping(writer, image, mappings[image->number] = ++count);
		put_node(writer, node, mappings[image->number]);
	}
}

/* Also closes the sample, to which labels may have been added. */
static bool put_sample(void *context, const uint32_t *path, size_t depth, const struct cg_count *counts)
{
	struct writer *writer = context;
	for (size_t i = depth; i--;)
		put_varint(&writer->inner, path[i] + 1);
	put_part(&writer->message, PPROF_SAMPLE_LOCATION, &writer->inner);
	put_varint(&writer->inner, counts->samples);
	if (writer->has_weights)
		put_varint(&writer->inner, counts->weight);
	put_part(&writer->message, PPROF_SAMPLE_VALUE, &writer->inner);
	put_part(&writer->profile, PPROF_SAMPLE, &writer->message);
	return true;
}

static void put_label(struct writer *writer, const char *key, uint64_t number)
{
	put_number(&writer->inner, PPROF_LABEL_KEY, string_number(writer, key));
	put_number(&writer->inner, PPROF_LABEL_NUMBER, number);
	put_part(&writer->message, PPROF_SAMPLE_LABEL, &writer->inner);
}

static void put_exact_arcs(struct writer *writer)
{
	ut_each (arc, &writer->report->figures->arcs) {
		put_label(writer, PPROF_ARC_SAMPLES, arc->count[CG_MAIN].samples);
		put_label(writer, PPROF_ARC_WEIGHT, arc->count[CG_MAIN].weight);
		put_sample(writer, (uint32_t[]){arc->caller, arc->callee}, 2, &(struct cg_count){0});
	}
}

bool write_pprof(struct report *report, struct ut_error *error)
{
	(void)error;
	struct writer writer = {.report = report,
				.has_weights = report_measure(report)->has_named_event ||
					       report_measure(report)->is_weighted};
	put_opening(&writer);
	put_nodes(&writer);
	struct cg_tree *tree = cg_tree_create(report->graph, &(struct cg_tree_options){0});
	cg_tree_each_chain(tree, report->threshold, put_sample, &writer);
	cg_tree_destroy(tree);
	if (!report_measure(report)->has_stacks)
		put_exact_arcs(&writer);
	ut_write_gzip(report->out, writer.profile.buffer.at, writer.profile.buffer.count,
		      report->request->load.jobs);
	free(writer.profile.buffer.at);
	free(writer.message.buffer.at);
	free(writer.inner.buffer.at);
	ut_pool_free(&writer.strings);
	return true;
}
