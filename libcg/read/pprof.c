/* Reads pprof's profile.proto. */
#include "libcg/pprof.h"

#include <errno.h>

#include "libcg/read/named.h"
#include "libcg/read/source.h"
#include "libutil/cursor.h"
#include "libutil/file.h"
#include "libutil/text.h"

struct field {
	uint64_t number, value;
	struct ut_cursor bytes;
	bool has_bytes;
};

/* False at the end, or with `overrun` set at a field that is cut short or invalid. */
static bool next_field(struct ut_cursor *in, struct field *field)
{
	if (!ut_left(in) || in->overrun)
		return false;
	uint64_t tag = ut_uleb(in), wire = tag & 7;
	*field = (struct field){
		.number = tag >> 3, .bytes = ut_cursor(NULL, 0, false), .has_bytes = wire == PPROF_BYTES};
	if (wire == PPROF_VARINT)
		field->value = ut_uleb(in);
	else if (wire == PPROF_BYTES)
		field->bytes = ut_slice(in, ut_uleb(in));
	else if (wire == PPROF_FIXED64 || wire == PPROF_FIXED32)
		ut_take(in, wire == PPROF_FIXED64 ? 8 : 4, 1);
	else
		in->overrun = true;
	return !in->overrun;
}

/* The numbers in a message, by field. */
struct numbers {
	uint64_t of[8];
};

static struct numbers numbers_of(struct ut_cursor message)
{
	struct numbers numbers = {0};
	for (struct field field; next_field(&message, &field);)
		if (field.number < UT_COUNT(numbers.of))
			numbers.of[field.number] = field.value;
	return numbers;
}

/* A repeated number may be packed or not. */
static void add_repeated(struct field field, ut_u64s *list)
{
	if (!field.has_bytes)
		ut_push(list, field.value);
	while (ut_left(&field.bytes) && list->count <= CG_DEPTH_LIMIT)
		ut_push(list, ut_uleb(&field.bytes));
}

static bool recognises(const struct cg_source *source)
{
	/* Text can pass for a few fields by chance, but not without a control byte. */
	struct ut_cursor in = ut_cursor(source->head.at, source->head.count, false);
	size_t sound = 0;
	bool has_control_byte = false;
	for (size_t i = 0; i < UT_MIN(source->head.count, 16); i++)
		has_control_byte |= source->head.at[i] <= '\b';
	for (struct field field; has_control_byte && sound < 8 && next_field(&in, &field); sound++)
		if (!field.number || field.number > PPROF_LAST_FIELD ||
		    field.has_bytes != (field.number <= PPROF_STRING || field.number == PPROF_PERIOD_TYPE ||
					(field.has_bytes && field.number == PPROF_COMMENT)))
			return false;
	return sound >= 3;
}

struct entry {
	uint64_t key; /* its id */
	struct ut_cursor message;
	struct sym_image *image; /* of a mapping that opstack wrote */
	bool is_inlined;
	uint32_t first_frame, frame_count; /* of a location; no frames until it is used */
};
typedef UT_MAP(struct entry) entries;

struct reader {
	struct cg_source *source;
	struct sym_catalog *catalog;
	struct cg_shard *shard;
	struct ut_pool pool;
	ut_words strings;
	entries mappings, locations, functions;
	UT_VECTOR(struct numbers) types;
	ut_u64s comments, ids, values;
	ut_u32s frames, stack, events;
	size_t count_type; /* the column that counts samples; SIZE_MAX if none does */
	uint64_t default_type, broken_samples;
	bool is_own;
};

static const char *string_at(const struct reader *reader, uint64_t number)
{
	return number < reader->strings.count && *reader->strings.at[number] ? reader->strings.at[number]
									     : NULL;
}

static void index_field(struct reader *reader, struct field field)
{
	entries *tables[] = {[PPROF_MAPPING] = &reader->mappings,
			     [PPROF_LOCATION] = &reader->locations,
			     [PPROF_FUNCTION] = &reader->functions};
	if (field.number == PPROF_SAMPLE_TYPE)
		ut_push(&reader->types, numbers_of(field.bytes));
	else if (field.number == PPROF_STRING)
		ut_push(&reader->strings,
			ut_pool_put(&reader->pool, (const char *)field.bytes.at, ut_text_length(&field.bytes))
				->text);
	else if (field.number == PPROF_COMMENT)
		add_repeated(field, &reader->comments);
	else if (field.number == PPROF_DEFAULT_TYPE)
		reader->default_type = field.value;
	else if (field.number < UT_COUNT(tables) && tables[field.number])
		ut_map_put(tables[field.number], numbers_of(field.bytes).of[PPROF_ID])->message = field.bytes;
}

static uint64_t take_number(char **fields)
{
	uint64_t number = 0;
	const char *field = strsep(fields, "\t");
	return field && ut_parse_number(field, 10, &number) ? number : 0;
}

static void describe_image(struct reader *reader, char *fields)
{
	struct entry *mapping = ut_map_get(&reader->mappings, take_number(&fields));
	uint64_t layer = take_number(&fields), domain = take_number(&fields);
	if (!mapping || !fields || layer >= SYM_LAYER_COUNT)
		return;
	struct numbers numbers = numbers_of(mapping->message);
	const char *path = string_at(reader, numbers.of[PPROF_MAPPING_FILE]);
	reader->source->profile->has_domains |= domain != CG_ALL;
	struct sym_record record = {.path = path ? path : "[unknown]",
				    .name = *fields ? fields : NULL,
				    .kind = SYM_GIVEN,
				    .layer = (uint16_t)layer,
				    .build_id = string_at(reader, numbers.of[PPROF_MAPPING_BUILD_ID]),
				    .domain = domain == CG_ALL || reader->source->domain
						      ? reader->source->domain
						      : (uint32_t)domain};
	mapping->image = sym_catalog_image(reader->catalog, &record);
}

static void read_comment(struct reader *reader, const char *comment)
{
	UT_AUTO char *copy = ut_strdup(comment);
	struct cg_input *input = reader->source->input;
	reader->is_own |= !strcmp(comment, PPROF_OWN_FILE);
	input->has_arcs_only |= !strcmp(comment, PPROF_ARCS_ONLY);
	input->has_call_chains &= strcmp(comment, PPROF_NO_CHAINS) != 0;
	if (ut_starts_with(comment, PPROF_IMAGE)) {
		describe_image(reader, copy + strlen(PPROF_IMAGE));
	} else if (ut_starts_with(comment, PPROF_INLINED)) {
		char *fields = copy + strlen(PPROF_INLINED);
		struct entry *location = ut_map_get(&reader->locations, take_number(&fields));
		if (location)
			location->is_inlined = true;
	} else if (ut_starts_with(comment, PPROF_PROBLEM)) {
		char *fields = copy + strlen(PPROF_PROBLEM);
		uint64_t count = take_number(&fields);
		const char *kind = strsep(&fields, "\t"), *message = strsep(&fields, "\t");
		if (fields)
			cg_profile_problem(reader->source->profile, kind, fields, count, "%s", message);
	}
}

static void read_types(struct reader *reader)
{
	reader->count_type = SIZE_MAX;
	for (size_t i = 0; i < reader->types.count; i++)
		if (reader->types.count > 1 &&
		    !ut_compare_text(string_at(reader, reader->types.at[i].of[PPROF_TYPE_NAME]), "samples"))
			reader->count_type = UT_MIN(reader->count_type, i);
	for (size_t i = 0; i < reader->types.count; i++) {
		/* pprof's default is the last column. */
		uint64_t name = reader->types.at[i].of[PPROF_TYPE_NAME],
			 position = name == reader->default_type ? 0 : reader->types.count - i;
		const char *text = string_at(reader, name);
		ut_push(&reader->events,
			i == reader->count_type
				? CG_ALL
				: cg_profile_event(reader->source->profile, text ? text : CG_NAMELESS_EVENT,
						   position));
	}
}

static struct sym_given given_of(const struct reader *reader, const struct entry *location, uint64_t address,
				 struct ut_cursor line_message)
{
	struct numbers line = numbers_of(line_message);
	const struct entry *entry = ut_map_get(&reader->functions, line.of[PPROF_LINE_FUNCTION]);
	struct numbers function = entry ? numbers_of(entry->message) : (struct numbers){0};
	struct sym_given given = {.symbol = string_at(reader, function.of[PPROF_FUNCTION_SYMBOL]),
				  .file = string_at(reader, function.of[PPROF_FUNCTION_FILE]),
				  .line = (uint32_t)line.of[PPROF_LINE_NUMBER]};
	if (reader->is_own) {
		given.offset = address;
		given.has_start = given.symbol || address;
		given.is_inlined = location->is_inlined && given.symbol;
		return given;
	}
	given.symbol = given.symbol ? given.symbol : string_at(reader, function.of[PPROF_FUNCTION_NAME]);
	/* Only their files tell two static functions of one name apart. */
	const char *file = given.file && given.symbol ? ut_base_name(given.file) : NULL;
	given.offset = file ? (uint32_t)ut_hash(file, strlen(file), 0) : 0;
	return given;
}

/* Adds the frames of a location to `frames`, innermost first. */
static void resolve_location(struct reader *reader, struct entry *location)
{
	struct numbers numbers = numbers_of(location->message);
	uint64_t address = numbers.of[PPROF_LOCATION_ADDRESS];
	const struct entry *mapping = ut_map_get(&reader->mappings, numbers.of[PPROF_LOCATION_MAPPING]);
	struct numbers mapped = mapping ? numbers_of(mapping->message) : (struct numbers){0};
	const char *path = string_at(reader, mapped.of[PPROF_MAPPING_FILE]);
	struct sym_image *image =
		mapping && mapping->image
			? mapping->image
			: cg_named_image(reader->catalog, path ? path : "[unknown]", reader->source->domain);
	size_t first = reader->frames.count;
	struct ut_cursor in = location->message;
	for (struct field field; next_field(&in, &field);)
		if (field.number == PPROF_LOCATION_LINE)
			ut_push(&reader->frames,
				cg_shard_frame(reader->shard, image,
					       sym_image_define(image, given_of(reader, location, address,
										field.bytes)),
					       CG_EXACT));
	if (reader->frames.count == first && path && path[0] == '/' &&
	    sym_image_record(image)->layer == SYM_APPS) {
		/* Not named yet, but the binary may be at hand. */
		struct sym_record record = {.path = path,
					    .kind = SYM_PROGRAM,
					    .domain = reader->source->domain,
					    .build_id = string_at(reader, mapped.of[PPROF_MAPPING_BUILD_ID])};
		record.recorded_by = reader->source->modified;
		image = sym_catalog_image(reader->catalog, &record);
		ut_push(&reader->frames, cg_shard_frame(reader->shard, image,
							address - mapped.of[PPROF_MAPPING_START] +
								mapped.of[PPROF_MAPPING_OFFSET],
							CG_EXACT));
	} else if (reader->frames.count == first) {
		ut_push(&reader->frames,
			cg_shard_frame(reader->shard, image, sym_image_define(image, (struct sym_given){0}),
				       CG_EXACT));
	}
	location->first_frame = (uint32_t)first;
	location->frame_count = (uint32_t)(reader->frames.count - first);
}

/* False if a location is missing, as in a file that is cut short. */
static bool build_stack(struct reader *reader)
{
	reader->stack.count = 0;
	ut_each (id, &reader->ids) {
		struct entry *location = ut_map_get(&reader->locations, *id);
		if (!location)
			return false;
		if (!location->frame_count)
			resolve_location(reader, location);
		if (reader->stack.count <= CG_DEPTH_LIMIT)
			ut_extend(&reader->stack, reader->frames.at + location->first_frame,
				  location->frame_count);
	}
	if (!reader->stack.count)
		ut_push(&reader->stack,
			cg_shard_frame(reader->shard, sym_catalog_unknown(reader->catalog), 0, CG_EXACT));
	return true;
}

static void read_label(struct reader *reader, struct ut_cursor message, struct cg_context *context,
		       struct cg_count *arc)
{
	struct numbers label = numbers_of(message);
	const char *key = string_at(reader, label.of[PPROF_LABEL_KEY]),
		   *text = string_at(reader, label.of[PPROF_LABEL_TEXT]);
	uint64_t number = label.of[PPROF_LABEL_NUMBER];
	for (unsigned tag = 0; tag <= CG_TGID; tag++)
		if (!ut_compare_text(key, cg_number_tag_names[tag]) ||
		    (tag == CG_TGID && !ut_compare_text(key, "pid")))
			context->numbers[tag] = (uint32_t)number;
	if (text && !ut_compare_text(key, "comm"))
		context->comm = cg_profile_intern(reader->source->profile, text, strlen(text));
	if (!ut_compare_text(key, PPROF_ARC_SAMPLES))
		arc->samples = number;
	if (!ut_compare_text(key, PPROF_ARC_WEIGHT))
		arc->weight = number;
}

static void add_column(struct reader *reader, size_t column, struct cg_context context, struct cg_count arc)
{
	struct cg_shard *shard = reader->shard;
	context.event = reader->events.at[column];
	uint32_t id = cg_shard_context(shard, &context);
	struct cg_count count = {
		reader->values.at[reader->count_type == SIZE_MAX ? column : reader->count_type],
		reader->values.at[column]};
	bool has_arcs_only = reader->source->input->has_arcs_only;
	if (has_arcs_only && arc.samples && reader->stack.count == 2 && shard->contexts.at[id].is_selected)
		ut_push(&shard->arcs,
			{{shard->contexts.at[id].reduced, reader->stack.at[1], reader->stack.at[0]}, arc});
	if ((int64_t)count.samples < 0 || (int64_t)count.weight < 0)
		reader->broken_samples++;
	else if (count.samples && cg_shard_admit(shard, id, count.samples, true))
		cg_shard_add(shard, id, reader->stack.at, has_arcs_only ? 1 : reader->stack.count, count);
}

static bool read_sample(struct reader *reader, struct ut_cursor message, struct ut_error *error)
{
	struct cg_context context = cg_profile_context(reader->source->profile, 0);
	struct cg_count arc = {0};
	reader->ids.count = reader->values.count = 0;
	for (struct field field; next_field(&message, &field);) {
		if (field.number == PPROF_SAMPLE_LABEL)
			read_label(reader, field.bytes, &context, &arc);
		else if (field.number == PPROF_SAMPLE_LOCATION || field.number == PPROF_SAMPLE_VALUE)
			add_repeated(field,
				     field.number == PPROF_SAMPLE_VALUE ? &reader->values : &reader->ids);
	}
	if (message.overrun || reader->values.count != reader->types.count || !build_stack(reader)) {
		reader->broken_samples++;
		return true;
	}
	if (reader->stack.count > CG_DEPTH_LIMIT)
		return ut_fail(error, "%s: " CG_TOO_DEEP, reader->source->path);
	for (size_t column = 0; column < reader->types.count; column++)
		if (column != reader->count_type)
			add_column(reader, column, context, arc);
	return true;
}

static bool read_message(struct reader *reader, struct ut_cursor whole, struct ut_error *error)
{
	struct cg_source *source = reader->source;
	struct ut_cursor in = whole;
	struct field field;
	while (next_field(&in, &field))
		index_field(reader, field);
	if (in.overrun)
		cg_profile_problem(
			source->profile, "damaged-input", source->path, 1,
			"the profile is damaged or cut short; the whole records before that point are used");
	ut_each (comment, &reader->comments)
		if (string_at(reader, *comment))
			read_comment(reader, string_at(reader, *comment));
	read_types(reader);
	for (in = whole; next_field(&in, &field);)
		if (field.number == PPROF_SAMPLE && !read_sample(reader, field.bytes, error))
			return false;
	if (reader->broken_samples)
		cg_profile_problem(source->profile, "damaged-records", source->path, reader->broken_samples,
				   "records with missing locations or with negative values were skipped");
	return true;
}

static bool read_pprof(struct cg_source *source, struct ut_error *error)
{
	struct reader reader = {.source = source,
				.catalog = cg_profile_catalog(source->profile, NULL, error),
				.shard = source->profile->shards};
	if (!reader.catalog)
		return false;
	source->input->format = ut_strdup("pprof");
	source->input->has_call_chains = true;
	ut_bytes bytes = {0};
	ut_extend(&bytes, source->head.at, source->head.count);
	bool ok = ut_read_rest(source->fd, &bytes)
			  ? read_message(&reader, ut_cursor(bytes.at, bytes.count, false), error)
			  : ut_fail(error, "%s: %s", source->path, ut_file_failure(errno));
	void *vectors[] = {bytes.at,	       reader.strings.at, reader.types.at,
			   reader.comments.at, reader.ids.at,	  reader.values.at,
			   reader.frames.at,   reader.stack.at,	  reader.events.at};
	for (size_t i = 0; i < UT_COUNT(vectors); i++)
		free(vectors[i]);
	ut_map_free(&reader.mappings);
	ut_map_free(&reader.locations);
	ut_map_free(&reader.functions);
	ut_pool_free(&reader.pool);
	return ok;
}

const struct cg_reader cg_pprof_reader = {recognises, read_pprof};
