#include "libcg/graph/network.h"

#include "libcg/graph/comparison.h"
#include "libcg/graph/cycles.h"
#include "libcg/graph/estimate.h"
#include "libutil/sort.h"

void cg_cap_arc(const struct cg_figures *figures, const struct cg_arc *arc, struct cg_count *capped)
{
	const struct cg_count *caller = figures->nodes.at[arc->caller].total;
	for (unsigned i = 0; i < figures->measures.count; i++)
		capped[i] = arc->count[i].weight > caller[i].weight ? caller[i] : arc->count[i];
}

struct ranked {
	uint64_t key, position;
};
typedef UT_VECTOR(struct ranked) ranking;

struct builder {
	struct cg_network *network;
	const struct cg_prepared *prepared;
	bool is_by_location;			/* and not by name; then no filter applies */
	UT_VECTOR(struct cg_owned_key) origins; /* by location: each node's, and its owner */
};

static struct cg_owned_key origin_of(const struct cg_counts *counts, uint64_t counted)
{
	return counts->owned.count ? counts->owned.at[counted].key
				   : (struct cg_owned_key){(uint32_t)counted, CG_NONE};
}

static struct cg_location_key names_of(const struct builder *builder, uint32_t number)
{
	return builder->is_by_location ? builder->prepared->naming.table.locations.at[number].key
				       : (struct cg_location_key){number, number, 0};
}

/* The counted nodes that have samples or arcs, in the graph's order. */
static ranking rank_nodes(const struct builder *builder)
{
	const struct cg_figures *figures = &builder->network->figures;
	const struct cg_counts *counts = &builder->network->counts;
	const uint32_t *owner_ranks = builder->prepared->owners.ranks,
		       *name_ranks = builder->prepared->naming.table.ranks;
	UT_AUTO bool *has_arcs = ut_alloc(counts->node_count, sizeof(*has_arcs));
	ut_each (arc, &counts->arcs)
		has_arcs[arc->key.caller] = has_arcs[arc->key.callee] = true;
	ranking order = {};
	for (size_t i = 0; i < counts->node_count; i++)
		if (has_arcs[i] || cg_has_samples(figures, counts->totals.at + i * counts->width))
			ut_push(&order, {owner_ranks ? owner_ranks[origin_of(counts, i).owner] : 0, i});
	ut_sort_keyed(&order);
	ut_each (entry, &order) {
		struct cg_location_key names = names_of(builder, origin_of(counts, entry->position).number);
		entry->key = (uint64_t)name_ranks[names.function] << 32 |
			     (builder->is_by_location ? name_ranks[names.name] : 0);
	}
	ut_sort_keyed(&order);
	/* Of two nodes with one total, the caller has the smaller self. */
	ut_each (entry, &order)
		entry->key = ~cg_rank(figures, counts->selfs.at + entry->position * counts->width);
	ut_sort_keyed(&order);
	ut_each (entry, &order)
		entry->key = cg_rank(figures, counts->totals.at + entry->position * counts->width);
	ut_sort_keyed(&order);
	return order;
}

/* Views go through the nodes in their order, which would otherwise jump about in memory. */
static void put_in_order(cg_count_list *counts, size_t width, const ranking *order)
{
	const cg_count_list old = *counts;
	*counts = (cg_count_list){};
	ut_prefault(ut_reserve(counts, order->count * width), order->count * width * sizeof(*counts->at));
	ut_each (entry, order)
		for (size_t i = 0; i < width; i++)
			ut_push(counts, old.at[entry->position * width + i]);
	free(old.at);
}

/* Returns the position of each counted node. */
static uint32_t *add_nodes(struct builder *builder)
{
	const struct cg_prepared *prepared = builder->prepared;
	struct cg_figures *figures = &builder->network->figures;
	struct cg_counts *counts = &builder->network->counts;
	ranking order = rank_nodes(builder);
	put_in_order(&counts->selfs, counts->width, &order);
	put_in_order(&counts->totals, counts->width, &order);
	uint32_t *positions = ut_alloc(counts->node_count, sizeof(*positions));
	ut_reserve(&figures->nodes, order.count);
	ut_prefault(figures->nodes.at, order.count * sizeof(*figures->nodes.at));
	ut_each (entry, &order) {
		struct cg_owned_key origin = origin_of(counts, entry->position);
		positions[entry->position] = (uint32_t)figures->nodes.count;
		ut_push(&figures->nodes,
			{prepared->naming.table.names.at[names_of(builder, origin.number).name],
			 origin.owner == CG_NONE ? nullptr
						 : &prepared->owners.of_buckets.all.at[origin.owner].key,
			 counts->selfs.at + figures->nodes.count * counts->width,
			 counts->totals.at + figures->nodes.count * counts->width,
			 .is_estimated = counts->is_bound.at[entry->position] || figures->is_estimated});
		if (builder->is_by_location)
			ut_push(&builder->origins, origin);
		else if (cg_groupings[prepared->query.group_by].is_by_owner)
			ut_last(&figures->nodes).name = &builder->network->owner_names[origin.owner];
	}
	free(order.at);
	return positions;
}

static void link_arcs(struct cg_network *network, const uint32_t *positions)
{
	struct cg_figures *figures = &network->figures;
	struct cg_counts *counts = &network->counts;
	ranking order = {};
	ut_each (arc, &counts->arcs)
		ut_push(&order, {(uint64_t)positions[arc->key.caller] << 32 | positions[arc->key.callee],
				 (uint64_t)(arc - counts->arcs.at)});
	ut_map_free(&counts->arcs);
	ut_sort_keyed(&order);
	ut_reserve(&figures->arcs, order.count);
	ut_each (entry, &order) {
		struct cg_arc arc = {(uint32_t)(entry->key >> 32), (uint32_t)entry->key,
				     counts->of_arcs.at + entry->position * counts->width};
		figures->nodes.at[arc.caller].callees.count++;
		figures->nodes.at[arc.callee].callers.count++;
		*entry = (struct ranked){cg_rank(figures, arc.count), figures->arcs.count};
		ut_push(&figures->arcs, arc);
	}
	ut_sort_keyed(&order);
	const struct cg_arc **next = network->links =
		ut_alloc(2 * order.count, sizeof(const struct cg_arc *));
	ut_each (node, &figures->nodes) {
		node->callers.at = next;
		node->callees.at = next + node->callers.count;
		next = node->callees.at + node->callees.count;
		node->callers.count = node->callees.count = 0;
	}
	ut_each (entry, &order) {
		const struct cg_arc *arc = &figures->arcs.at[entry->position];
		struct cg_arc_list *lists[] = {&figures->nodes.at[arc->caller].callees,
					       &figures->nodes.at[arc->callee].callers};
		lists[0]->at[lists[0]->count++] = lists[1]->at[lists[1]->count++] = arc;
	}
	free(order.at);
}

static void aim_pass(struct cg_pass *pass, const struct cg_network *network,
		     const struct cg_prepared *prepared, unsigned measure)
{
	pass->prepared = prepared;
	pass->measure = measure;
	pass->estimate = network->estimates[measure].blocks.count ? &network->estimates[measure] : nullptr;
	pass->numbers = network->numbers;
	pass->is_filtered = prepared->marks;
}

static uint32_t number_of(const struct builder *builder, const struct cg_location *location)
{
	if (builder->is_by_location)
		return location->alone;
	if (cg_groupings[builder->prepared->query.group_by].is_by_owner) /* any one name will do */
		return 0;
	return location->key.name;
}

/* For a pass; allocated. nullptr unless this is a listing whose numbers are those of its names. */
static uint32_t *find_outers(const struct builder *builder)
{
	const struct cg_name_table *table = &builder->prepared->naming.table;
	if (!table->is_listing || builder->is_by_location || builder->prepared->owners.ranks)
		return nullptr;
	uint32_t *outers = memset(ut_alloc(table->names.count, sizeof(*outers)), 0xff,
				  table->names.count * sizeof(*outers));
	for (size_t i = 1; i < table->locations.count; i++) {
		struct cg_location_key key = table->locations.at[i].key;
		if (key.outer && table->names.at[key.name]->outer)
			outers[key.name] = table->locations.at[key.outer].key.name;
	}
	return outers;
}

/* Counts the measures from FIRST to before END. */
static void build(struct builder *builder, unsigned first, unsigned end)
{
	struct cg_network *network = builder->network;
	const struct cg_name_table *table = &builder->prepared->naming.table;
	struct cg_counts *counts = &network->counts;
	network->numbers = ut_alloc(table->locations.count, sizeof(uint32_t));
	for (size_t i = 1; i < table->locations.count; i++)
		network->numbers[i] = number_of(builder, &table->locations.at[i]);
	counts->width = network->figures.measures.count;
	if (!builder->prepared->owners.ranks)
		cg_counts_cover(counts,
				builder->is_by_location ? table->locations.count : table->names.count);
	UT_AUTO uint32_t *outers = find_outers(builder);
	for (unsigned measure = first; measure < end; measure++) {
		struct cg_pass pass = {.outers = network->figures.measures.at[measure].has_stacks ? outers
												  : nullptr};
		aim_pass(&pass, network, builder->prepared, measure);
		pass.is_filtered &= !builder->is_by_location;
		cg_count_stacks(counts, pass);
		if (!network->figures.measures.at[measure].has_stacks && !pass.estimate) {
			cg_count_stored_arcs(counts, &pass);
			cg_totals_from_arcs(counts, measure);
		}
		network->figures.all[measure] = counts->all[measure];
	}
	if (!builder->is_by_location)
		cg_weigh_sides(&network->figures);
	UT_AUTO uint32_t *positions = add_nodes(builder);
	link_arcs(network, positions);
	for (size_t i = 0; i < counts->owned.count; i++)
		counts->owned.at[i].node = positions[i];
	for (size_t i = 1; !builder->prepared->owners.ranks && i < table->locations.count; i++)
		network->numbers[i] = positions[network->numbers[i]];
}

/* Can the filters be applied to the arcs alone? Only if nothing that they keep calls what they drop. */
static bool filters_are_exact(const struct builder *builder)
{
	const uint8_t *marks = builder->prepared->marks;
	for (size_t kind = 0; kind < CG_PATTERNS; kind++)
		if (builder->prepared->query.patterns[kind].count)
			return false;
	ut_each (arc, &builder->network->figures.arcs)
		if (!marks[builder->origins.at[arc->caller].number] &&
		    marks[builder->origins.at[arc->callee].number])
			return false;
	return true;
}

struct estimate {
	const struct cg_owned_key *origins;
	struct cg_stacks *stacks;
};

static void keep_estimate(void *context, struct cg_visit *visit)
{
	const struct estimate *estimate = context;
	uint32_t owner = estimate->origins[visit->nodes[0]].owner;
	for (size_t i = 0; i < visit->depth; i++)
		visit->nodes[i] = estimate->origins[visit->nodes[i]].number;
	cg_stacks_add(estimate->stacks, owner, visit->nodes, visit->depth, visit->count);
}

/* Filters need stacks, so where there are none, likely ones are made from the unfiltered arcs. */
static void estimate_stacks(struct cg_network *network, const struct cg_prepared *prepared, unsigned measure)
{
	struct cg_network unfiltered = {.figures.measures = network->figures.measures};
	struct builder builder = {&unfiltered, prepared, true};
	build(&builder, measure, measure + 1);
	struct estimate estimate = {builder.origins.at, &network->estimates[measure]};
	if (!filters_are_exact(&builder))
		cg_estimate(
			&unfiltered.figures,
			&(struct cg_pass){.measure = measure, .visit = keep_estimate, .context = &estimate},
			CG_ESTIMATE_DEPTH);
	cg_stacks_freeze(estimate.stacks);
	network->figures.is_estimated |= estimate.stacks->count > 0;
	cg_network_free(&unfiltered);
	free(builder.origins.at);
}

static void name_owners(struct cg_network *network, const struct cg_prepared *prepared)
{
	const struct cg_name_table *table = &prepared->naming.table;
	const struct cg_image *no_image =
		table->names.at[table->locations.at[CG_HIDDEN_LOCATION].key.name]->image;
	auto owners = &prepared->owners.of_buckets.all;
	network->owner_names = ut_alloc(owners->count, sizeof(struct cg_name));
	for (size_t i = 0; i < owners->count; i++)
		network->owner_names[i] =
			(struct cg_name){no_image, owners->at[i].key.comm, .form = CG_OWNER};
}

static void add_roots(struct cg_network *network, const struct cg_owners *owners)
{
	struct cg_figures *figures = &network->figures;
	size_t count = owners->of_buckets.all.count, width = figures->measures.count;
	network->roots = ut_alloc(count, sizeof(uint32_t));
	network->root_counts = ut_alloc(count + 1, width * sizeof(struct cg_count));
	ut_each (node, &figures->nodes)
		cg_add_all(figures, network->root_counts + cg_owner_number(owners, node->owner) * width,
			   node->self);
	size_t first = figures->nodes.count;
	ut_cover(&figures->nodes, first + count);
	for (size_t i = 0; i < count; i++) {
		network->roots[i] = (uint32_t)(first + owners->ranks[i]);
		figures->nodes.at[network->roots[i]] = (struct cg_node){
			&network->owner_names[i], &owners->of_buckets.all.at[i].key,
			network->root_counts + count * width, network->root_counts + i * width};
	}
}

void cg_network_build(struct cg_network *network, const struct cg_prepared *prepared)
{
	struct cg_figures *figures = &network->figures;
	bool lacks_stacks = false;
	for (unsigned measure = 0; measure < figures->measures.count; measure++) {
		lacks_stacks |= !figures->measures.at[measure].has_stacks;
		if (!figures->measures.at[measure].has_stacks && prepared->marks)
			estimate_stacks(network, prepared, measure);
	}
	name_owners(network, prepared);
	build(&(struct builder){network, prepared}, 0, (unsigned)figures->measures.count);
	if (cg_has_owner_roots(&prepared->query))
		add_roots(network, &prepared->owners);
	figures->has_estimated_chains = lacks_stacks && figures->arcs.count;
	figures->image_count = prepared->naming.table.images.count;
}

void cg_network_free(struct cg_network *network)
{
	for (size_t i = 0; i < CG_MOST_MEASURES; i++)
		cg_stacks_free(&network->estimates[i]);
	cg_counts_free(&network->counts);
	free(network->figures.nodes.at);
	free(network->figures.arcs.at);
	free(network->numbers);
	free(network->links);
	free(network->owner_names);
	free(network->roots);
	free(network->root_counts);
}

void cg_network_aim(const struct cg_network *network, const struct cg_prepared *prepared, unsigned measure,
		    struct cg_pass *pass)
{
	pass->owned = prepared->owners.ranks ? &network->counts.owned : nullptr;
	aim_pass(pass, network, prepared, measure);
}

void cg_network_visit(const struct cg_network *network, const struct cg_prepared *prepared,
		      struct cg_pass pass, size_t estimate_depth)
{
	for (unsigned measure = 0; measure < network->figures.measures.count; measure++) {
		cg_network_aim(network, prepared, measure, &pass);
		if (network->figures.measures.at[measure].has_stacks || pass.estimate)
			cg_pass_run(&pass);
		else
			cg_estimate(&network->figures, &pass, estimate_depth);
	}
}
