/* A second graph of the same samples, in which some functions are split into lines or instructions. */
#include "libcg/graph/graph.h"
#include "libcg/graph/spread.h"
#include "libcg/query/filter.h"

static bool *find_wanted_names(const struct cg_graph *graph, const bool *wanted)
{
	const struct cg_name_table *table = &graph->prepared.naming.table;
	const struct cg_network *network = &graph->network;
	bool *is_wanted = ut_alloc(table->names.count, sizeof(*is_wanted));
	ut_each (owned, &network->counts.owned)
		is_wanted[owned->key.number] |=
			owned->node < network->figures.nodes.count && (!wanted || wanted[owned->node]);
	for (size_t i = CG_HIDDEN_LOCATION; !graph->prepared.owners.ranks && i < table->locations.count;
	     i++) {
		uint32_t name = table->locations.at[i].key.name, node = network->numbers[i];
		is_wanted[name] = network->figures.nodes.at[node].name == table->names.at[name] &&
				  (!wanted || wanted[node]);
	}
	return is_wanted;
}

static uint8_t *choose_frames(const struct cg_naming *naming, const struct cg_named_frames *frames,
			      size_t count, const bool *is_wanted)
{
	uint8_t *uses = ut_alloc(count, 1);
	for (size_t i = 0; i < count; i++) {
		bool is_detailed = false;
		for (uint32_t at = frames->locations[i]; at; at = naming->table.locations.at[at].key.outer)
			is_detailed |= is_wanted[naming->table.locations.at[at].key.name];
		if (frames->locations[i])
			uses[i] =
				(uint8_t)((is_detailed ? CG_BY_GROUPING : CG_AS_FUNCTION) |
					  naming->images.at[frames->images[i] / 2].sides * CG_OF_FIRST_SIDE);
	}
	return uses;
}

static void name_in_detail(struct cg_prepared *prepared, const struct cg_graph *graph,
			   const struct cg_detail_options *options)
{
	const struct cg_naming *coarse = &graph->prepared.naming;
	const struct cg_profile *profile = prepared->profile;
	UT_AUTO bool *is_wanted = find_wanted_names(graph, options->wanted);
	UT_AUTO uint8_t **uses = ut_alloc(profile->options.jobs, sizeof(*uses));
	for (size_t i = 0; i < profile->options.jobs; i++)
		uses[i] = choose_frames(coarse, &coarse->shards.at[i], profile->shards[i].frames.count,
					is_wanted);
	/* A listing of inputs that are added up shows each build with its own text. */
	prepared->naming = (struct cg_naming){
		{&prepared->query, coarse->table.is_comparison, options->is_listing,
		 coarse->table.has_domains,
		 options->is_listing ? coarse->table.is_comparison : coarse->table.matches_builds,
		 .ends_in_instructions = options->ends_in_instructions}};
	cg_name_frames(&prepared->naming, profile, uses);
	for (size_t i = 0; i < profile->options.jobs; i++)
		free(uses[i]);
	prepared->marks = cg_mark_locations(&prepared->naming.table);
}

/* For each name of FINE, a location of COARSE that has its function. Both have named the same frames. */
static uint32_t *match_names(const struct cg_naming *fine, const struct cg_naming *coarse,
			     const struct cg_profile *profile)
{
	const struct cg_location *own = fine->table.locations.at, *theirs = coarse->table.locations.at;
	uint32_t *matches = ut_alloc(fine->table.names.count, sizeof(*matches));
	matches[own[CG_HIDDEN_LOCATION].key.name] = CG_HIDDEN_LOCATION;
	for (size_t shard = 0; shard < profile->options.jobs; shard++) {
		for (size_t i = 0; i < profile->shards[shard].frames.count; i++) {
			uint32_t match = coarse->shards.at[shard].locations[i];
			for (uint32_t at = fine->shards.at[shard].locations[i]; at; at = own[at].key.outer) {
				matches[own[at].key.name] = match;
				match = theirs[match].key.outer ? theirs[match].key.outer : match;
			}
		}
	}
	return matches;
}

static void find_parents(struct cg_graph *details, const struct cg_graph *graph)
{
	const struct cg_name_table *table = &details->prepared.naming.table;
	struct cg_network *network = &details->network;
	UT_AUTO uint32_t *matches =
		match_names(&details->prepared.naming, &graph->prepared.naming, graph->prepared.profile);
	ut_each (owned, &network->counts.owned) {
		const struct cg_owned_node *parent =
			ut_map_get(&graph->network.counts.owned,
				   {graph->network.numbers[matches[owned->key.number]], owned->key.owner});
		network->figures.nodes.at[owned->node].parent = parent ? parent->node : CG_NONE;
	}
	for (size_t i = CG_HIDDEN_LOCATION; !graph->prepared.owners.ranks && i < table->locations.count;
	     i++) {
		uint32_t name = table->locations.at[i].key.name;
		struct cg_node *node = &network->figures.nodes.at[network->numbers[i]];
		if (node->name == table->names.at[name])
			node->parent = graph->network.numbers[matches[name]];
	}
}

struct cg_graph *cg_graph_details(const struct cg_graph *graph, const struct cg_detail_options *options)
{
	const struct cg_figures *figures = &graph->network.figures;
	struct cg_graph *details = ut_alloc(1, sizeof(*details));
	details->is_of_details = true;
	details->prepared = graph->prepared;
	details->prepared.query.group_by = options->by;
	name_in_detail(&details->prepared, graph, options);
	details->network.figures = (struct cg_figures){
		figures->measures, .is_comparison = figures->is_comparison,
		.is_difference = figures->is_difference, .compares_shares = figures->compares_shares,
		.has_runs = figures->has_runs};
	cg_network_build(&details->network, &details->prepared);
	cg_find_spreads(&details->network, &details->prepared);
	find_parents(details, graph);
	return details;
}
