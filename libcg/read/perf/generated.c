#include "libcg/read/perf/generated.h"

#include <time.h>

#include "libcg/read/facts.h"
#include "libsym/runtimes.h"
#include "libutil/sort.h"

static uint32_t add_generator(struct pf_generated *generated, struct pf_generator generator)
{
	ut_cover(&generated->generators, 1);
	ut_push(&generated->generators, generator);
	return (uint32_t)generated->generators.count - 1;
}

uint32_t pf_generate(struct pf_generated *generated, uint32_t generator, const struct sym_record *map)
{
	generated->is_read_early |= map->runtime == SYM_PYTHON;
	return generator ? generator
			 : add_generator(generated,
					 (struct pf_generator){map->pid, .map = sym_catalog_image(
										 generated->catalog, map)});
}

uint32_t pf_add_dump(struct pf_generated *generated, uint32_t generator, const struct sym_record *dump,
		     uint64_t time)
{
	struct sym_record undecided = {.path = SYM_GENERATED_PATH,
				       .kind = SYM_OPAQUE,
				       .domain = dump->domain,
				       .detail = "their addresses held several functions in turn, and the "
						 "jitdump's times are on another "
						 "clock; record with perf record -k mono"};
	struct pf_generator next = generated->generators.at[generator];
	struct sym_image *image = sym_catalog_image(generated->catalog, dump);
	if (next.dump && generated->dumps.at[next.dump - 1].image == image)
		return generator;
	ut_push(&generated->dumps, {image, sym_catalog_image(generated->catalog, &undecided), time});
	next.dump = (uint32_t)generated->dumps.count;
	struct sym_record map = *sym_image_record(next.map);
	map.flags |= SYM_BESIDE_DUMP;
	map.kernel = image;
	next.map = sym_catalog_image(generated->catalog, &map);
	generated->is_read_early = true;
	return add_generator(generated, next);
}

uint32_t pf_fork_generator(struct pf_generated *generated, uint32_t generator, uint32_t pid, uint64_t time)
{
	struct sym_image *inherited = generated->generators.at[generator].map;
	struct sym_record map = *sym_image_record(inherited);
	map.pid = pid;
	map.flags &= (uint16_t)~SYM_BESIDE_DUMP;
	map.kernel = inherited;
	return add_generator(generated, (struct pf_generator){pid, 0, generator, time,
							      sym_catalog_image(generated->catalog, &map)});
}

static bool is_monotonic(const struct pf_header *header)
{
	const struct pf_attr *attr = header->attrs.at;
	return header->attrs.count && attr->fields & PF_TIME && pf_has_flag(attr, PF_USE_CLOCK) &&
	       attr->clock == CLOCK_MONOTONIC;
}

/* A container's process has the same number, and so the same dump, in every run. */
static bool is_of_other_run(const struct pf_dump *dump, const struct pf_header *header)
{
	enum { SLACK = 1'000'000'000 };
	const struct sym_code_load *first = dump->loads.at, *last = first + dump->loads.count - 1;
	return (header->last_sample_time && first->time > header->last_sample_time) ||
	       cg_elapsed(last->time, dump->mapped_at) > SLACK;
}

static void read_dump(struct pf_dump *dump, const struct pf_header *header, const struct cg_loader *loader)
{
	dump->is_read = true;
	dump->loads = sym_image_loads(dump->image);
	dump->has_our_clock = is_monotonic(header) && !dump->loads.counts_cycles;
	if (dump->loads.is_damaged)
		cg_loader_problem(loader, CG_DAMAGED_RECORDS, sym_image_record(dump->image)->detail, 1,
				  "the jitdump is cut short or damaged; its whole records are used");
	if (dump->loads.count && dump->has_our_clock && is_of_other_run(dump, header))
		dump->loads.count = 0;
	uint32_t space = 0;
	ut_each (load, &dump->loads) {
		uint64_t end = load->start + load->size;
		ut_push(&dump->overwrites, !pf_space_is_free(&dump->spaces, space, load->start, end));
		space = pf_space_map(&dump->spaces, space, load->start, end,
				     &(struct pf_mapping){dump->image, load->address - load->start,
							  (uint32_t)dump->after_load.count});
		ut_push(&dump->after_load, space);
	}
}

void pf_read_dumps(struct pf_generated *generated, const struct pf_header *header,
		   const struct cg_loader *loader)
{
	ut_each (dump, &generated->dumps)
		if (!dump->is_read)
			read_dump(dump, header, loader);
}

static const struct pf_mapping *after_loads(const struct pf_dump *dump, size_t count, uint64_t address)
{
	return count ? pf_space_find(&dump->spaces, dump->after_load.at[count - 1], address) : nullptr;
}

/* Some load must cover ADDRESS. */
static const struct pf_mapping *first_at(const struct pf_dump *dump, uint64_t address)
{
	size_t low = 0, high = dump->loads.count;
	while (high - low > 1) {
		size_t middle = (low + high) / 2;
		*(after_loads(dump, middle, address) ? &high : &low) = middle;
	}
	return after_loads(dump, high, address);
}

/* A JVM reports code only after it has begun to run, so before any load an address has its first. */
static bool find_in_dump(const struct pf_dump *dump, uint64_t address, uint64_t time,
			 struct pf_mapping *found, bool *is_lasting)
{
	const struct pf_mapping *last = after_loads(dump, dump->loads.count, address);
	if (!last)
		return false;
	*found = *last;
	if (!dump->overwrites.at[last->number])
		return true;
	if (!dump->has_our_clock) {
		*found = first_at(dump, address) == last ? *last : (struct pf_mapping){dump->undecided};
		return true;
	}
	const struct pf_mapping *then = after_loads(
		dump, ut_count_up_to(dump->loads.at, dump->loads.count, sizeof(*dump->loads.at), time),
		address);
	*found = *(then ? then : first_at(dump, address));
	*is_lasting = false;
	return true;
}

struct pf_mapping pf_find_generated(const struct pf_generated *generated, uint32_t generator,
				    uint64_t address, uint64_t time, bool *is_lasting)
{
	enum { MOST_ANCESTORS = 64 };
	const struct pf_generator *all = generated->generators.at, *owner = &all[generator];
	struct pf_mapping found = {owner->map};
	*is_lasting = true;
	for (unsigned i = 0; owner != all && i < MOST_ANCESTORS; owner = &all[owner->parent], i++) {
		if (owner->dump &&
		    find_in_dump(&generated->dumps.at[owner->dump - 1], address, time, &found, is_lasting))
			break;
		time = owner->forked_at;
	}
	return found;
}

void pf_generated_free(struct pf_generated *generated)
{
	ut_each (dump, &generated->dumps) {
		pf_spaces_free(&dump->spaces);
		free(dump->after_load.at);
		free(dump->overwrites.at);
	}
	free(generated->dumps.at);
	free(generated->generators.at);
}
