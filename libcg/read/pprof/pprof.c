/* Reads pprof's profile.proto: its columns, its samples, and what opstack adds to its own files. */
#include <errno.h>

#include "libcg/read/facts.h"
#include "libcg/read/pprof/locations.h"
#include "libutil/file.h"
#include "libutil/text.h"

struct column {
	uint32_t event; /* CG_NONE if it only counts the samples of the others */
	uint64_t scale; /* to nanoseconds or bytes */
};

struct reader {
	struct cg_loader *loader;
	struct cg_shard *shard;
	struct pp_message message;
	struct pp_locations locations;
	UT_VECTOR(struct column) columns;
	size_t count_column; /* SIZE_MAX if none counts samples */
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
				    .name = *fields ? fields : NULL,
				    .kind = SYM_GIVEN,
				    .layer = (uint16_t)layer,
				    .build_id = pp_string(message, numbers.of[PPROF_MAPPING_BUILD_ID]),
				    .domain = domain == CG_NONE || reader->loader->domain
						      ? reader->loader->domain
						      : (uint32_t)domain};
	reader->locations.own_images[mapping - message->mappings.at] =
		sym_catalog_image(reader->locations.catalog, &record);
}

static void read_comment(struct reader *reader, const char *comment)
{
	enum { MOST_DECIMALS = 9 };
	UT_AUTO char *copy = ut_strdup(comment);
	struct cg_input *input = reader->loader->input;
	reader->locations.is_own |= !strcmp(comment, PPROF_OWN_FILE);
	input->has_arcs_only |= !strcmp(comment, PPROF_ARCS_ONLY);
	input->has_call_chains &= strcmp(comment, PPROF_NO_CHAINS) != 0;
	if (ut_starts_with(comment, PPROF_IMAGE)) {
		describe_image(reader, copy + strlen(PPROF_IMAGE));
	} else if (ut_starts_with(comment, PPROF_DECIMALS)) {
		char *fields = copy + strlen(PPROF_DECIMALS);
		reader->decimals = (uint32_t)(take_number(&fields) % (MOST_DECIMALS + 1));
	} else if (ut_starts_with(comment, PPROF_INLINED)) {
		char *fields = copy + strlen(PPROF_INLINED);
		const struct pp_entry *location =
			ut_map_get(&reader->message.locations, take_number(&fields));
		if (location)
			reader->locations.all[location - reader->message.locations.at].is_inlined = true;
	} else if (ut_starts_with(comment, PPROF_PROBLEM)) {
		char *fields = copy + strlen(PPROF_PROBLEM);
		uint64_t count = take_number(&fields);
		const char *kind = strsep(&fields, "\t"), *message = strsep(&fields, "\t");
		for (enum cg_problem_kind known = 0; fields && known < CG_PROBLEM_KINDS; known++)
			if (!strcmp(kind, cg_problem_kinds[known].name))
				cg_loader_problem(reader->loader, known, fields, count, "%s", message);
	}
}

/* Files of one event may differ in their unit. */
static uint64_t scale_of(const char *unit)
{
	static const struct {
		const char *names[2];
		uint64_t scale;
	} units[] = {
		{{"microsecond", "us"}, 1000},	 {{"millisecond", "ms"}, 1000000},
		{{"second", "s"}, 1000000000},	 {{"minute", "min"}, 60000000000},
		{{"hour", "hr"}, 3600000000000}, {{"kilobyte", "kb"}, 1 << 10},
		{{"megabyte", "mb"}, 1 << 20},	 {{"gigabyte", "gb"}, 1 << 30},
	};
	for (size_t i = 0; unit && i < UT_COUNT(units); i++)
		if (!strncasecmp(unit, units[i].names[0], strlen(units[i].names[0])) ||
		    !strcasecmp(unit, units[i].names[1]))
			return units[i].scale;
	return 1;
}

static void read_columns(struct reader *reader)
{
	const struct pp_message *message = &reader->message;
	const char *preferred = pp_string(message, message->numbers.of[PPROF_DEFAULT_TYPE]);
	size_t count = message->types.count, chosen = count - 1; /* pprof's default is the last */
	reader->count_column = SIZE_MAX;
	for (size_t i = count; i--;) {
		const char *name = pp_string(message, message->types.at[i].of[PPROF_TYPE_NAME]);
		reader->count_column =
			count > 1 && !ut_compare_text(name, "samples") ? i : reader->count_column;
		chosen = preferred && !ut_compare_text(name, preferred) ? i : chosen;
	}
	bool wants_samples = chosen == reader->count_column;
	ut_each (scope, &reader->loader->scopes)
		wants_samples |= !ut_compare_text(scope->event, "samples");
	wants_samples &= !reader->locations.is_own;
	for (size_t i = 0; i < count; i++) {
		const char *name = pp_string(message, message->types.at[i].of[PPROF_TYPE_NAME]);
		struct column column = {
			CG_NONE, scale_of(pp_string(message, message->types.at[i].of[PPROF_TYPE_UNIT]))};
		if (i != reader->count_column || wants_samples)
			column.event = cg_loader_event(
				reader->loader, (struct cg_event_facts){name ? name : CG_NAMELESS_EVENT,
									i == chosen ? 0 : count - i});
		ut_push(&reader->columns, column);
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

/* A negative value is the base's side of a difference. */
static void add_column(struct reader *reader, size_t column, struct cg_context context, struct cg_count arc)
{
	struct cg_shard *shard = reader->shard;
	struct cg_input *input = reader->loader->input;
	uint64_t value = reader->values.at[column];
	context.is_base = (int64_t)value < 0;
	input->has_base |= context.is_base;
	context.event = reader->columns.at[column].event;
	uint32_t id = cg_loader_find_context(reader->loader, shard, &context);
	struct cg_count count = {UT_MAX(
		size_of(reader->values.at[reader->count_column == SIZE_MAX ? column : reader->count_column]),
		1)};
	shard->has_overflowed |=
		__builtin_mul_overflow(size_of(value), reader->columns.at[column].scale, &count.weight);
	if (input->has_arcs_only && arc.samples && reader->stack.count == 2 && shard->contexts.at[id].scopes)
		ut_push(&shard->arcs,
			{{shard->contexts.at[id].bucket, reader->stack.at[1], reader->stack.at[0]}, arc});
	if (value && cg_shard_admit(shard, id, count.samples))
		cg_shard_add(shard, (struct cg_sample){id, count}, reader->stack.at,
			     input->has_arcs_only ? 1 : reader->stack.count);
}

static bool read_sample(struct reader *reader, struct ut_cursor message, struct ut_error *error)
{
	struct cg_context context = cg_loader_context(reader->loader, 0);
	context.decimals = reader->decimals;
	struct cg_count arc = {0};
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
			add_column(reader, column, context, arc);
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
	ut_each (comment, &message->comments)
		if (pp_string(message, *comment))
			read_comment(reader, pp_string(message, *comment));
	read_columns(reader);
	for (struct pp_field field; pp_next_field(&whole, &field);)
		if (field.number == PPROF_SAMPLE && !read_sample(reader, field.bytes, error))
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
						 cg_profile_catalog(loader->profile, NULL, error)};
	if (!reader.locations.catalog)
		return false;
	loader->input->format = ut_strdup("pprof");
	loader->input->has_call_chains = true;
	ut_bytes bytes = {0};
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
