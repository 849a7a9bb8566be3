#include "libcg/read/perf/space.h"

#include "libutil/hash.h"

/* A node of a treap: from this address up to the next node's, one mapping holds. */
struct pf_boundary {
	uint64_t address;
	uint32_t children[2];
	uint32_t mapping; /* + 1; 0 in a hole */
	uint32_t priority;
};

static struct pf_boundary *node_at(const struct pf_spaces *spaces, uint32_t number)
{
	return &spaces->boundaries.at[number];
}

static uint32_t add_node(struct pf_spaces *spaces, struct pf_boundary node)
{
	if (spaces->boundaries.count == UINT32_MAX >> 2) /* the frame cache needs two bits of a space */
		ut_out_of_memory();
	ut_push(&spaces->boundaries, node);
	return (uint32_t)spaces->boundaries.count - 1;
}

/* NODE with another child. Older spaces may hold the node, and then it is copied. */
static uint32_t with_child(struct pf_spaces *spaces, uint32_t node, unsigned side, uint32_t child)
{
	if (node_at(spaces, node)->children[side] == child)
		return node;
	if (node < spaces->first_unshared)
		node = add_node(spaces, *node_at(spaces, node));
	node_at(spaces, node)->children[side] = child;
	return node;
}

/* Into the nodes below ADDRESS and the others. */
static void split(struct pf_spaces *spaces, uint32_t node, uint64_t address, uint32_t halves[2])
{
	halves[0] = halves[1] = 0;
	if (!node)
		return;
	unsigned side = node_at(spaces, node)->address < address;
	split(spaces, node_at(spaces, node)->children[side], address, halves);
	halves[!side] = with_child(spaces, node, side, halves[!side]);
}

static uint32_t join(struct pf_spaces *spaces, uint32_t low, uint32_t high)
{
	if (!low || !high)
		return low | high;
	if (node_at(spaces, low)->priority > node_at(spaces, high)->priority)
		return with_child(spaces, low, 1, join(spaces, node_at(spaces, low)->children[1], high));
	return with_child(spaces, high, 0, join(spaces, low, node_at(spaces, high)->children[0]));
}

static const struct pf_boundary *floor_of(const struct pf_spaces *spaces, uint32_t node, uint64_t address)
{
	const struct pf_boundary *best = nullptr;
	while (node) {
		const struct pf_boundary *boundary = node_at(spaces, node);
		best = boundary->address <= address ? boundary : best;
		node = boundary->children[boundary->address <= address];
	}
	return best;
}

static uint32_t new_boundary(struct pf_spaces *spaces, uint64_t address, uint32_t mapping)
{
	/* A file cannot steer this, because it does not know where the program is loaded. */
	uint32_t priority = (uint32_t)ut_hash(&address, sizeof(address), (uintptr_t)spaces);
	return add_node(spaces,
			(struct pf_boundary){.address = address, .mapping = mapping, .priority = priority});
}

uint32_t pf_space_map(struct pf_spaces *spaces, uint32_t space, uint64_t start, uint64_t end,
		      const struct pf_mapping *mapping)
{
	end = UT_MIN(end, UINT64_MAX - 1);
	if (start >= end)
		return space;
	ut_cover(&spaces->boundaries, 1);
	spaces->first_unshared = (uint32_t)spaces->boundaries.count;
	if (mapping)
		ut_push(&spaces->mappings, *mapping);
	const struct pf_boundary *at_end = floor_of(spaces, space, end);
	uint32_t after = new_boundary(spaces, end, at_end ? at_end->mapping : 0);
	uint32_t first = new_boundary(spaces, start, mapping ? (uint32_t)spaces->mappings.count : 0);
	uint32_t low[2], high[2];
	split(spaces, space, start, low);
	split(spaces, low[1], end + 1, high);
	return join(spaces, join(spaces, low[0], join(spaces, first, after)), high[1]);
}

const struct pf_mapping *pf_space_find(const struct pf_spaces *spaces, uint32_t space, uint64_t address)
{
	const struct pf_boundary *boundary = floor_of(spaces, space, address);
	return boundary && boundary->mapping ? &spaces->mappings.at[boundary->mapping - 1] : nullptr;
}

uint64_t pf_space_end(const struct pf_spaces *spaces, uint32_t space)
{
	const struct pf_boundary *last = floor_of(spaces, space, UINT64_MAX);
	return last ? last->address : 0;
}

bool pf_space_is_free(const struct pf_spaces *spaces, uint32_t space, uint64_t start, uint64_t end)
{
	const struct pf_boundary *last = floor_of(spaces, space, end - 1);
	return !last || (!last->mapping && last->address <= start);
}

void pf_spaces_free(struct pf_spaces *spaces)
{
	free(spaces->boundaries.at);
	free(spaces->mappings.at);
}
