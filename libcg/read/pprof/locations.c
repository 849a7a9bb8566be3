#include "libcg/read/pprof/locations.h"

#include "libcg/read/facts.h"
#include "libcg/read/named.h"
#include "libutil/text.h"

void pp_locations_init(struct pp_locations *locations)
{
	const struct pp_message *message = locations->message;
	locations->own_images = ut_alloc(message->mappings.count, sizeof(struct sym_image *));
	locations->all = ut_alloc(message->locations.count, sizeof(*locations->all));
	if (!pp_pruning_compile(&locations->pruning,
				pp_string(message, message->numbers.of[PPROF_DROP_FRAMES]),
				pp_string(message, message->numbers.of[PPROF_KEEP_FRAMES])))
		cg_loader_problem(
			locations->loader, CG_UNKNOWN_RECORDS, locations->loader->path, 1,
			"its pattern of frames to drop is too intricate to follow, so they are shown");
}

void pp_locations_free(struct pp_locations *locations)
{
	pp_pruning_free(&locations->pruning);
	free(locations->own_images);
	free(locations->all);
	free(locations->frames.at);
}

/* The numbers of the entry ID of TABLE; all 0 if there is none. */
static struct pp_numbers entry_of(struct pp_locations *locations, const pp_table *table, uint64_t id)
{
	const struct pp_entry *entry = ut_map_get(table, id);
	locations->dangling += !entry && (id || table == &locations->message->functions);
	return entry ? pp_numbers_of(entry->message) : (struct pp_numbers){};
}

static const char *string_of(struct pp_locations *locations, uint64_t number)
{
	locations->dangling += number && number >= locations->message->strings.count;
	return pp_string(locations->message, number);
}

static struct sym_given given_of(struct pp_locations *locations, const struct pp_location *location,
				 uint64_t address, struct ut_cursor line_message)
{
	struct pp_numbers line = pp_numbers_of(line_message);
	struct pp_numbers function =
		entry_of(locations, &locations->message->functions, line.of[PPROF_LINE_FUNCTION]);
	const char *name = string_of(locations, function.of[PPROF_FUNCTION_NAME]);
	struct sym_given given = {.symbol = string_of(locations, function.of[PPROF_FUNCTION_SYMBOL]),
				  .file = string_of(locations, function.of[PPROF_FUNCTION_FILE]),
				  .line = (uint32_t)line.of[PPROF_LINE_NUMBER],
				  .start_line = (uint32_t)function.of[PPROF_FUNCTION_START]};
	if (locations->is_own) {
		given.offset = address;
		if (locations->has_own_lines && !given.start_line)
			given.start_line = SYM_STARTS_ELSEWHERE;
		given.has_start = given.symbol || address;
		given.is_inlined = location->is_inlined && given.symbol;
	} else if (name && !(given.symbol &&
			     (ut_starts_with(given.symbol, "_Z") || ut_starts_with(given.symbol, "_R")))) {
		given.symbol = name;
	}
	return given;
}

/* pprof takes a binary on its command line for the first mapping, if that has no path. */
static const char *path_of(struct pp_locations *locations, const struct pp_numbers *mapping)
{
	const pp_table *mappings = &locations->message->mappings;
	const char *path = string_of(locations, mapping->of[PPROF_MAPPING_FILE]);
	ut_each (word, &locations->loader->profile->options.symbols.named_files)
		if (!path && !locations->is_own &&
		    (!mappings->count || mapping->of[PPROF_ID] == mappings->at[0].key) &&
		    sym_is_elf_file(*word))
			path = *word;
	return path;
}

/* The frame of an address that the writer left unnamed; its binary may be at hand. */
static struct cg_frame_key unnamed_frame(struct pp_locations *locations, struct sym_image *image,
					 const struct pp_numbers *mapping, uint64_t address)
{
	const struct sym_record *named = sym_image_record(image);
	const uint64_t *numbers = locations->message->numbers.of, start = mapping->of[PPROF_MAPPING_START],
		       offset = mapping->of[PPROF_MAPPING_OFFSET];
	struct sym_record record = {.path = named->path,
				    .domain = named->domain,
				    .build_id = string_of(locations, mapping->of[PPROF_MAPPING_BUILD_ID])};
	if (ut_starts_with(named->path, "[kernel.kallsyms]")) {
		record.name = named->name;
		record.kind = SYM_VMLINUX;
		record.layer = SYM_KERNEL;
		record.base = offset >> 63 ? offset : start;
		record.anchor =
			record.base ? (ut_ends_with(named->path, "_stext") ? "_stext" : "_text") : nullptr;
	} else if (named->layer == SYM_APPS && named->path[0] != '[' &&
		   strcmp(named->path, SYM_GENERATED_PATH) != 0) {
		record.kind = SYM_PROGRAM;
		/* A mapping of everything says that the addresses are the file's own. */
		if (!start && !offset && mapping->of[PPROF_MAPPING_LIMIT] + 1 <= 1)
			record.flags = SYM_LINKED_ADDRESSES;
		address += offset - start;
		if (!record.build_id)
			record.recorded_by = numbers[PPROF_TIME]
						     ? numbers[PPROF_TIME] + numbers[PPROF_DURATION]
						     : locations->loader->modified;
	} else {
		return (struct cg_frame_key){sym_image_define(image, (struct sym_given){}), image};
	}
	return (struct cg_frame_key){address, sym_catalog_image(locations->catalog, &record)};
}

static void add_frame(struct pp_locations *locations, struct pp_location *location, struct cg_frame_key frame)
{
	ut_push(&locations->frames, cg_shard_keyed_frame(locations->loader->profile->shards, frame));
	location->frame_count++;
	if (locations->pruning.count &&
	    pp_is_pruned(&locations->pruning, sym_image_lookup(frame.image, frame.address).symbol))
		location->pruned_count = location->frame_count;
}

static void find_frames(struct pp_locations *locations, struct pp_location *location, struct ut_cursor in)
{
	const pp_table *mappings = &locations->message->mappings;
	struct pp_numbers numbers = pp_numbers_of(in);
	uint64_t address = numbers.of[PPROF_LOCATION_ADDRESS];
	struct pp_numbers mapping = entry_of(locations, mappings, numbers.of[PPROF_LOCATION_MAPPING]);
	const struct pp_entry *entry = ut_map_get(mappings, numbers.of[PPROF_LOCATION_MAPPING]);
	struct sym_image *image = entry ? locations->own_images[entry - mappings->at] : nullptr;
	if (!image) {
		const char *path = path_of(locations, &mapping);
		image = cg_named_image(locations->catalog, path ? path : "[unknown]",
				       locations->loader->domain);
	}
	location->first_frame = (uint32_t)locations->frames.count;
	for (struct pp_field field; pp_next_field(&in, &field);)
		if (field.number == PPROF_LOCATION_LINE)
			add_frame(
				locations, location,
				(struct cg_frame_key){sym_image_define(image, given_of(locations, location,
										       address, field.bytes)),
						      image});
	if (!location->frame_count)
		add_frame(locations, location, unnamed_frame(locations, image, &mapping, address));
}

bool pp_build_stack(struct pp_locations *locations, const ut_u64s *ids, ut_u32s *stack)
{
	const pp_table *table = &locations->message->locations;
	size_t cut = 0, pending_cut = 0;
	stack->count = 0;
	ut_each (id, ids) {
		const struct pp_entry *entry = ut_map_get(table, *id);
		if (!entry)
			return false;
		struct pp_location *location = &locations->all[entry - table->at];
		if (!location->frame_count)
			find_frames(locations, location, entry->message);
		/* The outermost match counts, unless no other code lies beyond it. */
		if (location->pruned_count)
			pending_cut = stack->count + location->pruned_count;
		else
			cut = pending_cut;
		if (stack->count <= CG_DEPTH_LIMIT)
			ut_extend(stack, locations->frames.at + location->first_frame, location->frame_count);
	}
	if (cut && stack->count <= CG_DEPTH_LIMIT)
		memmove(stack->at, stack->at + cut, (stack->count -= cut) * sizeof(*stack->at));
	if (!stack->count)
		ut_push(stack, cg_shard_frame(locations->loader->profile->shards,
					      sym_catalog_unknown(locations->catalog), 0, CG_EXACT));
	return true;
}
