/* Reads pprof's profile.proto: its columns, its samples, and what opstack adds to its own files. */
#include <errno.h>
#include <stdckdint.h>

#include "libcg/read/facts.h"
#include "libcg/read/pprof/columns.h"
#include "libcg/read/pprof/locations.h"
#include "libutil/file.h"
#include "libutil/text.h"

struct reader {
	struct cg_loader *loader;
	struct cg_shard *shard;
	struct pp_message message;
	struct pp_locations locations;
	pp_columns columns;
	uint32_t decimals;
	ut_u64s ids, values;
	ut_u32s stack;
	uint64_t broken_samples;
};

static bool recognises(const struct cg_loader *loader)
{
	return pp_is_message(ut_cursor(loader->head.at, loader->head.count, false), loader->head_is_all);
}

static uint64_t take_number(char **fields)
{
	uint64_t number = 0;
	const char *field = strsep(fields, "\t");
	return field && ut_parse_number(field, 10, &number) ? number : 0;
}

static void describe_image(struct reader *reader, char *fields)
{
	const struct pp_message *message = &reader->message;
	const struct pp_entry *mapping = ut_map_get(&message->mappings, take_number(&fields));
	uint64_t layer = take_number(&fields), domain = take_number(&fields);
	if (!mapping || !fields || layer >= SYM_LAYER_COUNT)
		return;
	struct pp_numbers numbers = pp_numbers_of(mapping->message);
	const char *path = pp_string(message, numbers.of[PPROF_MAPPING_FILE]);
	reader->loader->input->has_domains |= domain != CG_NONE;
	struct sym_record record = {.path = path ? path : "[unknown]",
				    .name = *fields ? fields : nullptr,
				    .kind = SYM_GIVEN,
				    .layer = (enum sym_layer)layer,
				    .build_id = pp_string(message, numbers.of[PPROF_MAPPING_BUILD_ID]),
				    .domain = domain == CG_NONE || reader->loader->domain
						      ? reader->loader->domain
						      : (uint32_t)domain};
	reader->locations.own_images[mapping - message->mappings.at] =
		sym_catalog_image(reader->locations.catalog, &record);
}

static void read_note(struct reader *reader, const char *note)
{
	enum { MOST_DECIMALS = 9 };
	UT_AUTO char *copy = ut_strdup(note);
	struct cg_input *input = reader->loader->input;
	reader->locations.is_own |= !strcmp(note, PPROF_OWN_FILE);
	reader->locations.has_own_lines |= !strcmp(note, PPROF_OWN_LINES);
	input->has_arcs_only |= !strcmp(note, PPROF_ARCS_ONLY);
	input->has_call_chains &= strcmp(note, PPROF_NO_CHAINS) != 0;
	if (ut_starts_with(note, PPROF_IMAGE)) {
		describe_image(reader, copy + strlen(PPROF_IMAGE));
	} else if (ut_starts_with(note, PPROF_DECIMALS)) {
		char *fields = copy + strlen(PPROF_DECIMALS);
		reader->decimals = (uint32_t)(take_number(&fields) % (MOST_DECIMALS + 1));
	} else if (ut_starts_with(note, PPROF_INLINED)) {
		char *fields = copy + strlen(PPROF_INLINED);
		const struct pp_entry *location =
			ut_map_get(&reader->message.locations, take_number(&fields));
		if (location)
			reader->locations.all[location - reader->message.locations.at].is_inlined = true;
	} else if (ut_starts_with(note, PPROF_PROBLEM)) {
		char *fields = copy + strlen(PPROF_PROBLEM);
		uint64_t count = take_number(&fields);
		const char *kind = strsep(&fields, "\t"), *message = strsep(&fields, "\t");
		for (enum cg_problem_kind known = 0; fields && known < CG_PROBLEM_KINDS; known++)
			if (!strcmp(kind, cg_problem_kinds[known].name))
				cg_loader_problem(reader->loader, known, fields, count, "%s", message);
	}
}

static void read_label(struct reader *reader, struct ut_cursor message, struct cg_context *context,
		       struct cg_count *arc)
{
	enum { COMM = CG_NUMBER_TAGS };
	static const struct {
		const char *key;
		unsigned tag;
	} meanings[] = {{"cpu", CG_CPU},       {"tid", CG_TID},		{"thread id", CG_TID},
			{"thread_id", CG_TID}, {"thread.id", CG_TID},	{"pid", CG_TGID},
			{"tgid", CG_TGID},     {"process_id", CG_TGID}, {"process.pid", CG_TGID},
			{"comm", COMM},	       {"thread", COMM},	{"thread name", COMM},
			{"thread_name", COMM}, {"thread.name", COMM}};
	struct pp_numbers label = pp_numbers_of(message);
	const char *key = pp_string(&reader->message, label.of[PPROF_LABEL_KEY]),
		   *text = pp_string(&reader->message, label.of[PPROF_LABEL_TEXT]);
	uint64_t number = label.of[PPROF_LABEL_NUMBER];
	if (!ut_compare_text(key, PPROF_ARC_SAMPLES))
		arc->samples = number;
	if (!ut_compare_text(key, PPROF_ARC_WEIGHT))
		arc->weight = number;
	for (size_t i = 0; key && i < UT_COUNT(meanings); i++) {
		if (strcmp(key, meanings[i].key) != 0)
			continue;
		if (meanings[i].tag == COMM && text)
			context->comm = cg_profile_intern(reader->loader->profile, text, strlen(text));
		else if (meanings[i].tag != COMM && (!text || ut_parse_number(text, 10, &number)))
			context->numbers[meanings[i].tag] = (uint32_t)number;
	}
}

static uint64_t size_of(uint64_t value)
{
	return (int64_t)value < 0 ? -value : value;
}

/* OLD_ARC is from the labels of version 1. A negative value is the base's side of a difference. */
static void add_column(struct reader *reader, size_t number, struct cg_context context, bool is_arc,
		       struct cg_count old_arc)
{
	struct cg_shard *shard = reader->shard;
	struct cg_input *input = reader->loader->input;
	const struct pp_column *column = &reader->columns.at[number];
	uint64_t value = reader->values.at[number];
	context.is_base = (int64_t)value < 0;
	input->is_difference = input->has_base |= context.is_base;
	context.event = column->event;
	uint32_t id = cg_loader_find_context(reader->loader, shard, &context);
	struct cg_count count = {
		column->counter == SIZE_MAX ? 1 : UT_MAX(size_of(reader->values.at[column->counter]), 1)};
	shard->has_overflowed |= ckd_mul(&count.weight, size_of(value), column->factor);
	const uint32_t *frames = reader->stack.at;
	if (is_arc || old_arc.samples) {
		if (input->has_arcs_only && (value || !is_arc) && reader->stack.count == 2 &&
		    shard->contexts.at[id].scopes)
			ut_push(&shard->arcs, {{shard->contexts.at[id].bucket, frames[1], frames[0]},
					       is_arc ? count : old_arc});
	} else if (value && cg_shard_admit(shard, id, count.samples)) {
		cg_shard_add(shard, (struct cg_sample){id, count}, frames,
			     input->has_arcs_only ? 1 : reader->stack.count);
	}
}

static bool read_sample(struct reader *reader, struct ut_cursor message, bool is_arc, struct ut_error *error)
{
	struct cg_context context = cg_loader_context(reader->loader, 0);
	context.decimals = reader->decimals;
	struct cg_count arc = {};
	reader->ids.count = reader->values.count = 0;
	for (struct pp_field field; pp_next_field(&message, &field);) {
		if (field.number == PPROF_SAMPLE_LABEL)
			read_label(reader, field.bytes, &context, &arc);
		else if (field.number == PPROF_SAMPLE_LOCATION || field.number == PPROF_SAMPLE_VALUE)
			pp_add_repeated(field,
					field.number == PPROF_SAMPLE_VALUE ? &reader->values : &reader->ids,
					CG_DEPTH_LIMIT);
	}
	if (message.overrun || !reader->values.count || reader->values.count != reader->columns.count ||
	    !pp_build_stack(&reader->locations, &reader->ids, &reader->stack)) {
		reader->broken_samples++;
		return true;
	}
	if (reader->stack.count > CG_DEPTH_LIMIT)
		return ut_fail(error, "%s: " CG_TOO_DEEP, reader->loader->path);
	for (size_t column = 0; column < reader->columns.count; column++)
		if (reader->columns.at[column].event != CG_NONE)
			add_column(reader, column, context, is_arc, arc);
	return true;
}

static bool read_message(struct reader *reader, struct ut_cursor whole, struct ut_error *error)
{
	struct cg_loader *loader = reader->loader;
	struct pp_message *message = &reader->message;
	pp_message_index(message, whole);
	if (message->repeats_ids)
		return ut_fail(error,
			       "%s: it uses an id twice, so it is damaged, or several profiles were joined "
			       "into it; give each as a file of its own",
			       loader->path);
	if (message->is_cut)
		cg_loader_problem(
			loader, CG_DAMAGED_INPUT, loader->path, 1,
			"the profile is damaged or cut short; the whole records before that point are used");
	pp_locations_init(&reader->locations);
	ut_each (note, &message->notes)
		if (pp_string(message, *note))
			read_note(reader, pp_string(message, *note));
	if (message->numbers.of[PPROF_TIME])
		loader->input->made_by = message->numbers.of[PPROF_TIME];
	reader->columns = pp_read_columns(reader->loader, message, reader->locations.is_own);
	reader->loader->input->duration =
		message->numbers.of[PPROF_DURATION] >> 63 ? 0 : message->numbers.of[PPROF_DURATION];
	for (struct pp_field field; pp_next_field(&whole, &field);)
		if ((field.number == PPROF_SAMPLE ||
		     (field.number == PPROF_OWN_ARC && reader->locations.is_own)) &&
		    !read_sample(reader, field.bytes, field.number == PPROF_OWN_ARC, error))
			return false;
	if (reader->broken_samples)
		cg_loader_problem(loader, CG_DAMAGED_RECORDS, loader->path, reader->broken_samples,
				  "samples with missing locations or values were skipped");
	if (reader->locations.dangling)
		cg_loader_problem(loader, CG_DAMAGED_RECORDS, loader->path, reader->locations.dangling,
				  "locations refer to functions, mappings or strings that are not there, "
				  "and stay unnamed");
	return true;
}

static bool read_pprof(struct cg_loader *loader, struct ut_error *error)
{
	struct reader reader = {.loader = loader, .shard = loader->profile->shards};
	reader.locations = (struct pp_locations){&reader.message, loader,
						 cg_profile_catalog(loader->profile, nullptr, error)};
	if (!reader.locations.catalog)
		return false;
	loader->input->format = ut_strdup("pprof");
	loader->input->has_call_chains = true;
	ut_bytes bytes = {};
	ut_extend(&bytes, loader->head.at, loader->head.count);
	bool ok = ut_read_rest(loader->fd, &bytes)
			  ? read_message(&reader, ut_cursor(bytes.at, bytes.count, false), error)
			  : ut_fail(error, "%s: %s", loader->path, ut_file_failure(errno));
	void *vectors[] = {bytes.at, reader.columns.at, reader.ids.at, reader.values.at, reader.stack.at};
	for (size_t i = 0; i < UT_COUNT(vectors); i++)
		free(vectors[i]);
	pp_locations_free(&reader.locations);
	pp_message_free(&reader.message);
	return ok;
}

const struct cg_format cg_pprof_format = {recognises, read_pprof};
