/* bpftrace does not say whose a stack is. Those that show it by their addresses or their roots speak for
 * the others of their map. */
#include "libcg/read/text/bpftrace_stacks.h"

#include <fnmatch.h>

#include "libcg/read/facts.h"
#include "libcg/read/named.h"
#include "libsym/names.h"
#include "libutil/text.h"

enum { MOST_MAPS = 256 };
enum side { KERNEL, USER, UNTOLD };

struct frame {
	const char *name; /* nullptr if there is only an address */
	size_t length;
	uint64_t address;
	const char *image; /* up to a parenthesis; or nullptr */
};

struct map {
	uint64_t first_position;
	uint64_t told[UNTOLD]; /* among its entries with one stack */
	bool has_stacks, has_pairs, has_user_first;
};

struct builder {
	struct cg_loader *loader;
	struct sym_catalog *catalog;
	struct sym_image *named[UNTOLD], *addressed, *unknown;
	struct ut_pool names; /* each value is a place in `maps` + 1 */
	UT_VECTOR(struct map) maps;
};

/* `name+12` or `0xffff...`; in perf mode `address name+12 (image)`; in raw mode `address`. */
static struct frame parse_frame(const char *text)
{
	enum { SHORTEST_ADDRESS = 6 };
	struct frame frame = {text, strlen(text)};
	const char *at = text;
	uint64_t number;
	if (ut_scan_number(&at, 16, &number) &&
	    (at - text >= SHORTEST_ADDRESS || text[1] == 'x' || ut_ends_with(at, ")")) &&
	    (!*at || *at == ' ') && strpbrk(text, "0123456789")) {
		frame.address = number;
		frame.name = at + strspn(at, " ");
		frame.length = strlen(frame.name);
		const char *image = strrchr(frame.name, '(');
		if (image && image > frame.name && image[-1] == ' ' && strchr("/[", image[1]) &&
		    ut_ends_with(image, ")")) {
			frame.length = (size_t)(image - 1 - frame.name);
			frame.image = image + 1;
		}
	}
	size_t end = frame.length;
	while (end && strchr("0123456789", frame.name[end - 1]))
		end--;
	frame.length = end > 1 && end < frame.length && frame.name[end - 1] == '+' ? end - 1 : frame.length;
	if (!frame.length || ut_starts_with(frame.name, "0x") || ut_starts_with(frame.name, "[unknown]") ||
	    frame.name[0] == '(')
		frame.name = nullptr;
	return frame;
}

static enum side side_of(const char *const *frames, size_t depth)
{
	static const char kernel_roots[] =
		"@(entry_SYS*|entry_INT80*|asm_@(sysvec|exc|common)_*|ret_from_*|secondary_start*|common_"
		"startup_*|"
		"?(x86_64_)start_@(kernel|secondary)|__@(primary|secondary)_switched|cpu_startup_entry|do_"
		"idle|kthread|el[01]*_*|"
		"system_call*|do_syscall_64|tracesys|xen_*|*_interrupt|?(async_)page_fault)";
	for (size_t i = 0; i < depth; i++) {
		uint64_t address = parse_frame(frames[i]).address;
		if (address && (!i || !(address >> 63))) /* a broken user stack can end in any number */
			return address >> 63 ? KERNEL : USER;
	}
	struct frame root = parse_frame(frames[depth - 1]);
	UT_AUTO char *name = ut_copy(root.name ? root.name : "", root.name ? root.length : 0);
	if (sym_is_thread_root(name))
		return USER;
	return fnmatch(kernel_roots, name, FNM_EXTMATCH) ? UNTOLD : KERNEL;
}

static enum side side_of_stack(const struct bt_harvest *harvest, const struct bt_entry *entry, size_t number)
{
	size_t depth = entry->starts[number + 1] - entry->starts[number];
	return depth ? side_of(harvest->frames.at + entry->starts[number], depth) : UNTOLD;
}

static struct map *map_of(struct builder *builder, const struct bt_entry *entry)
{
	struct ut_string *name = ut_pool_put(&builder->names, entry->map, strlen(entry->map));
	if (!name->value) {
		ut_push(&builder->maps, {UINT64_MAX});
		name->value = (uint32_t)builder->maps.count;
	}
	return &builder->maps.at[name->value - 1];
}

static void survey(struct builder *builder, const struct bt_harvest *harvest, const struct bt_entry *entry)
{
	struct map *map = map_of(builder, entry);
	map->first_position = UT_MIN(map->first_position, entry->position);
	map->has_stacks |= entry->starts[1] > entry->starts[0];
	enum side first = side_of_stack(harvest, entry, 0);
	if (entry->starts[2] > entry->starts[1]) {
		map->has_pairs = true;
		map->has_user_first |= first == USER || side_of_stack(harvest, entry, 1) == KERNEL;
	} else if (first != UNTOLD) {
		map->told[first]++;
	}
}

static uint32_t frame_of(struct builder *builder, const char *text, enum side side, bool is_leaf)
{
	struct cg_shard *shard = builder->loader->profile->shards;
	struct frame frame = parse_frame(text);
	if (!frame.name && side == KERNEL && frame.address)
		return cg_shard_frame(shard, builder->addressed, frame.address - !is_leaf,
				      is_leaf ? CG_EXACT : CG_CALL);
	if (!frame.name && !frame.image)
		return cg_shard_frame(shard, builder->unknown, 0, CG_EXACT);
	UT_AUTO char *name = frame.name ? ut_copy(frame.name, frame.length) : nullptr,
		     *path = frame.image ? ut_copy(frame.image, strlen(frame.image) - 1) : nullptr;
	struct sym_image *image =
		path ? cg_named_image(builder->catalog, path, builder->loader->domain) : builder->named[side];
	return cg_shard_frame(shard, image, sym_image_define(image, (struct sym_given){.symbol = name}),
			      CG_EXACT);
}

static void build_stack(struct builder *builder, const struct bt_harvest *harvest,
			const struct bt_entry *entry, ut_u32s *stack)
{
	const struct map *map = map_of(builder, entry);
	bool is_pair = entry->starts[2] > entry->starts[1];
	enum side first = is_pair ? (enum side)map->has_user_first : side_of_stack(harvest, entry, 0);
	if (first == UNTOLD) /* the kernel's stacks are whole, and so nearly all tell */
		first = map->told[KERNEL] && !map->told[USER] && !map->has_pairs ? KERNEL : USER;
	stack->count = 0;
	for (enum side side = KERNEL; side < UNTOLD; side++) {
		size_t number = side != first;
		for (size_t i = entry->starts[number]; i < entry->starts[number + 1]; i++)
			ut_push(stack,
				frame_of(builder, harvest->frames.at[i], side, i == entry->starts[number]));
	}
	if (!stack->count)
		ut_push(stack,
			cg_shard_frame(builder->loader->profile->shards, builder->unknown, 0, CG_EXACT));
}

static void add_sample(struct builder *builder, const struct bt_entry *entry, const ut_u32s *stack)
{
	struct cg_loader *loader = builder->loader;
	struct cg_shard *shard = loader->profile->shards;
	struct cg_event_facts event = {entry->map[1] ? entry->map + 1 : CG_NAMELESS_EVENT,
				       map_of(builder, entry)->first_position};
	struct cg_context context = cg_loader_context(loader, cg_loader_event(loader, event));
	context.comm = entry->label ? cg_profile_intern(loader->profile, entry->label, strlen(entry->label))
				    : nullptr;
	context.numbers[CG_TGID] = entry->numbers[0];
	context.numbers[CG_TID] = entry->numbers[1];
	uint32_t number = cg_loader_find_context(loader, shard, &context);
	if (entry->value && cg_shard_admit(shard, number, entry->value))
		cg_shard_add(shard, (struct cg_sample){number, {entry->value, entry->value}}, stack->at,
			     stack->count);
}

bool bt_add_stacks(struct cg_loader *loader, struct sym_catalog *catalog, const struct bt_harvest *harvests,
		   struct ut_error *error)
{
	struct builder builder = {loader,
				  catalog,
				  {cg_named_image(catalog, "vmlinux", loader->domain),
				   cg_named_image(catalog, "[unknown]", loader->domain)},
				  cg_addressed_kernel(catalog, loader->domain),
				  sym_catalog_unknown(catalog)};
	const struct bt_harvest *end = harvests + loader->profile->options.jobs;
	for (const struct bt_harvest *harvest = harvests; harvest < end; harvest++) {
		ut_each (entry, &harvest->entries)
			survey(&builder, harvest, entry);
	}
	bool ok = builder.maps.count <= MOST_MAPS ||
		  ut_fail(error, "%s: it has more than the limit of %d maps", loader->path, MOST_MAPS);
	ut_u32s stack = {};
	for (const struct bt_harvest *harvest = harvests; harvest < end; harvest++) {
		ut_each (entry, &harvest->entries) {
			ok = ok && (entry->starts[2] - entry->starts[0] <= CG_DEPTH_LIMIT ||
				    ut_fail(error, "%s: " CG_TOO_DEEP, loader->path));
			if (!ok || !map_of(&builder, entry)->has_stacks)
				continue;
			build_stack(&builder, harvest, entry, &stack);
			add_sample(&builder, entry, &stack);
		}
	}
	free(stack.at);
	free(builder.maps.at);
	ut_pool_free(&builder.names);
	return ok;
}
