/* The pprof view: a gzipped profile.proto with a location for each node, or with -g for each line. */
#include <inttypes.h>

#include "libcg/pprof_format.h"
#include "libcli/advice.h"
#include "libcli/amount.h"
#include "libutil/compress.h"
#include "opstack/details.h"

struct writer {
	struct report *report;
	struct ut_output profile, message, inner; /* all in memory */
	struct ut_pool strings, files;
	uint64_t mapping_count;
	const struct cg_figures *located; /* whose nodes are the locations */
	bool has_weights;
};

static void put_number(struct ut_output *out, unsigned field, uint64_t number)
{
	if (number) {
		ut_put_varint(out, field << 3 | PPROF_VARINT);
		ut_put_varint(out, number);
	}
}

static void put_bytes(struct ut_output *out, unsigned field, const void *data, size_t size)
{
	ut_put_varint(out, field << 3 | PPROF_BYTES);
	ut_put_varint(out, size);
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
	UT_AUTO char *printable = text ? ut_printable(text) : nullptr;
	put_number(out, field, string_number(writer, printable));
}

static void put_note(struct writer *writer, const char *prefix, const char *const *fields, size_t count)
{
	UT_AUTO char *note = ut_strdup(prefix);
	for (size_t i = 0; i < count; i++) {
		UT_AUTO char *field = ut_printable(fields[i]);
		ut_append(&note, "%s%s", i ? "\t" : "", field);
	}
	put_number(&writer->profile, PPROF_OWN_NOTE, string_number(writer, note));
}

static void put_type(struct writer *writer, const char *name, const char *unit)
{
	put_string(writer, &writer->message, PPROF_TYPE_NAME, name);
	put_string(writer, &writer->message, PPROF_TYPE_UNIT, unit);
	put_part(&writer->profile, PPROF_SAMPLE_TYPE, &writer->message);
}

static size_t event_count(const struct cg_figures *figures)
{
	return figures->is_difference ? 1 : figures->measures.count;
}

static void put_types(struct writer *writer)
{
	const struct cg_figures *figures = writer->report->figures;
	for (size_t i = 0; i < event_count(figures); i++) {
		const struct cg_measure *measure = &figures->measures.at[i];
		UT_AUTO char *counter =
			ut_format("%s%s%s", measure->scale.is_unsampled ? PPROF_RECORDS : PPROF_SAMPLES,
				  i ? ":" : "", i ? measure->event : "");
		put_type(writer, counter, "count");
		if (writer->has_weights)
			put_type(writer, measure->event,
				 measure->scale.unit == CG_IN_EVENTS ? "count"
								     : cli_unit_name(measure->scale.unit));
	}
	const struct cg_measure *first = figures->measures.at;
	/* Two columns of one name are the samples and the weights of no named event. */
	if (first->has_named_event || !first->is_weighted)
		put_string(writer, &writer->profile, PPROF_DEFAULT_TYPE,
			   first->is_weighted || !cli_shows_samples(first) ? first->event : PPROF_SAMPLES);
}

static void put_opening(struct writer *writer)
{
	const struct report *report = writer->report;
	string_number(writer, "");
	put_types(writer);
	put_number(&writer->profile, PPROF_DURATION, UT_MIN(report_measure(report)->duration, INT64_MAX));
	put_note(writer, PPROF_OWN_FILE, nullptr, 0);
	if (writer->located != report->figures)
		put_note(writer, PPROF_OWN_LINES, nullptr, 0);
	UT_AUTO char *decimals = ut_format(PPROF_DECIMALS "%u", report_measure(report)->decimals);
	if (report_measure(report)->decimals)
		put_note(writer, decimals, nullptr, 0);
	if (!report_measure(report)->has_stacks)
		put_note(writer, PPROF_ARCS_ONLY, nullptr, 0);
	if (!report->summary->has_call_chains)
		put_note(writer, PPROF_NO_CHAINS, nullptr, 0);
	ut_each (problem, &report->summary->problems) {
		UT_AUTO char *prefix = ut_format(PPROF_PROBLEM "%" PRIu64 "\t", problem->count);
		put_note(writer, prefix,
			 (const char *[]){cg_problem_kinds[problem->kind].name, cli_problem_message(problem),
					  problem->path},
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
	put_note(writer, prefix, (const char *[]){image->name ? image->name : ""}, 1);
}

/* A function has an entry for each file that its lines are in. */
struct function {
	struct {
		const char *file;
		uintptr_t node;
	} key;
};
typedef UT_MAP(struct function) function_map;

static uint64_t put_function(struct writer *writer, function_map *functions, uint32_t node, const char *file)
{
	size_t known = functions->count;
	file = ut_intern(&writer->files, file);
	uint64_t id = ut_map_id(functions, {file, node}) + 1;
	if (id <= known)
		return id;
	struct ut_output *message = &writer->message;
	const struct cg_name *name = report_node(writer->report, node)->name;
	const char *label = report_label(writer->report, node);
	put_number(message, PPROF_ID, id);
	put_string(writer, message, PPROF_FUNCTION_NAME, label);
	put_string(writer, message, PPROF_FUNCTION_SYMBOL, cg_name_is_code(name) ? name->text : label);
	put_string(writer, message, PPROF_FUNCTION_FILE, file);
	if (writer->located != writer->report->figures && !ut_compare_text(file, name->file))
		put_number(message, PPROF_FUNCTION_START, name->line);
	put_part(&writer->profile, PPROF_FUNCTION, message);
	return id;
}

static void put_location(struct writer *writer, function_map *functions, uint32_t number, uint64_t *mappings)
{
	const struct cg_node *located = &writer->located->nodes.at[number];
	uint32_t node = writer->located == writer->report->figures ? number : located->parent;
	const struct cg_name *name = report_node(writer->report, node)->name;
	uint64_t *mapping = &mappings[name->image->number];
	if (!*mapping)
		put_mapping(writer, name->image, *mapping = ++writer->mapping_count);
	uint64_t function = put_function(writer, functions, node, located->name->file);
	struct ut_output *message = &writer->message;
	put_number(message, PPROF_ID, number + 1);
	put_number(message, PPROF_LOCATION_MAPPING, *mapping);
	put_number(message, PPROF_LOCATION_ADDRESS, name->offset);
	put_number(&writer->inner, PPROF_LINE_FUNCTION, function);
	put_number(&writer->inner, PPROF_LINE_NUMBER, located->name->line);
	put_part(message, PPROF_LOCATION_LINE, &writer->inner);
	put_part(&writer->profile, PPROF_LOCATION, message);
	if (name->form == CG_INLINED) {
		UT_AUTO char *note = ut_format(PPROF_INLINED "%u", number + 1);
		put_note(writer, note, nullptr, 0);
	}
}

static void put_locations(struct writer *writer)
{
	UT_AUTO uint64_t *mappings = ut_alloc(writer->report->figures->image_count, sizeof(*mappings));
	function_map functions = {};
	report_prepare_labels(writer->report);
	for (uint32_t number = 0; number < writer->located->nodes.count; number++)
		put_location(writer, &functions, number, mappings);
	ut_map_free(&functions);
}

/* SIGN is 1 or -1. */
static void put_values(struct writer *writer, unsigned field, const uint32_t *path, size_t depth,
		       const struct cg_count *counts, int64_t sign)
{
	for (size_t i = depth; i--;)
		ut_put_varint(&writer->inner, path[i] + 1);
	put_part(&writer->message, PPROF_SAMPLE_LOCATION, &writer->inner);
	for (size_t i = 0; i < event_count(writer->located); i++) {
		ut_put_varint(&writer->inner, counts[i].samples * (uint64_t)sign);
		if (writer->has_weights)
			ut_put_varint(&writer->inner, counts[i].weight * (uint64_t)sign);
	}
	put_part(&writer->message, PPROF_SAMPLE_VALUE, &writer->inner);
	put_part(&writer->profile, field, &writer->message);
}

static bool put_sample(void *context, const uint32_t *path, size_t depth, const struct cg_count *counts)
{
	struct writer *writer = context;
	if (!writer->located->is_difference || counts[CG_MAIN].samples)
		put_values(writer, PPROF_SAMPLE, path, depth, counts, 1);
	if (writer->located->is_difference && counts[CG_BASE].samples)
		put_values(writer, PPROF_SAMPLE, path, depth, counts + CG_BASE, -1);
	return true;
}

bool write_pprof(struct report *report, struct ut_error *)
{
	struct details lines = details_for_export(report);
	const struct cg_measure *measure = report_measure(report);
	struct writer writer = {.report = report,
				.located = lines.graph ? lines.figures : report->figures,
				.has_weights = measure->has_named_event || measure->is_weighted ||
					       report->figures->measures.count > 1};
	put_opening(&writer);
	put_locations(&writer);
	struct cg_tree *tree =
		cg_tree_create(lines.graph ? lines.graph : report->graph, &(struct cg_tree_options){});
	cg_tree_each_chain(tree, report->threshold, put_sample, &writer);
	cg_tree_destroy(tree);
	for (size_t i = 0; !measure->has_stacks && i < writer.located->arcs.count; i++) {
		const struct cg_arc *arc = &writer.located->arcs.at[i];
		put_values(&writer, PPROF_OWN_ARC, (uint32_t[]){arc->caller, arc->callee}, 2, arc->count, 1);
	}
	ut_gzip_members(writer.profile.buffer.at, writer.profile.buffer.count, report->request->load.jobs,
			ut_write, report->out);
	free(writer.profile.buffer.at);
	free(writer.message.buffer.at);
	free(writer.inner.buffer.at);
	ut_pool_free(&writer.strings);
	ut_pool_free(&writer.files);
	details_free(&lines);
	return true;
}
