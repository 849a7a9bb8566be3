#include "opstack/waits/sites.h"

#include "libutil/text.h"
#include "opstack/waits/standings.h"
#include "opstack/waits/thread_states.h"

struct waiter {
	struct waiter_key {
		uint32_t node, activity, thread;
	} key;
	struct cg_count count;
	uint32_t site;
};
typedef UT_MAP(struct waiter) waiter_map;

struct counted_chain {
	struct chain_key {
		uint32_t site, is_of_waker;
		uint32_t nodes[SITE_CHAIN_LENGTH];
	} key;
	struct cg_count count;
};
typedef UT_MAP(struct counted_chain) chain_map;

/* One thread's, of which the first thread's become the whole. */
struct UT_OWN_CACHE_LINES sums {
	waiter_map waiters;
	chain_map chains;
};

struct search {
	const struct report *report;
	uint8_t *standings;
	struct sums *sums;
	wait_sites sites;
};

bool report_has_wait_sites(const struct report *report)
{
	enum cg_grouping grouping = report->query->group_by;
	return report->figures->measures.count == 1 && report_measure(report)->scale.has_waits &&
	       (grouping == CG_BY_FUNCTION || cg_groupings[grouping].is_within_function);
}

static void count_waiter(void *context, struct cg_visit *visit)
{
	const struct search *search = context;
	size_t site = standings_find_site(search->standings, visit->nodes,
					  standings_waker_depth(search->standings, visit), visit->depth);
	cg_add(&ut_map_put(&search->sums[visit->worker].waiters,
			   {visit->nodes[site], visit->activity, visit->thread})
			->count,
	       visit->count);
}

static double share_of_life(const struct report *report, const struct waiter *waiter)
{
	uint64_t life = report->thread_times
				? thread_time_in_all(&report->thread_times[waiter->key.thread]).weight
				: report_measure(report)->duration;
	return ut_percent(waiter->count.weight, life);
}

/* PEERS is the number of threads that spend most of their time at the same site. */
static bool is_idle(const struct search *search, const struct waiter *waiter, size_t peers)
{
	enum { FEW_WAITS = 3 };
	double share = share_of_life(search->report, waiter);
	bool is_pool = peers > 1 && share >= 50,
	     is_dormant = share >= 25 && waiter->count.samples <= FEW_WAITS;
	switch (waiter->key.activity) {
	case CG_ON_JOIN:
	case CG_ON_CHILD:
	case CG_ON_SIGNAL:
	case CG_SINCE_BEFORE: return true;
	case CG_ON_CONDITION: return is_pool || is_dormant || share >= 95;
	case CG_ON_FUTEX: return is_dormant || share >= 99 || (is_pool && share >= 90);
	case CG_ON_POLL:
	case CG_ON_ACCEPT: return is_pool || is_dormant || share >= 99;
	case CG_ON_SLEEP:
	case CG_ON_READ:
	case CG_BLOCKED: return search->standings[waiter->key.node] == OF_KERNEL || (is_pool && is_dormant);
	default: return false;
	}
}

static void add_waiter(struct search *search, struct waiter *waiter, uint32_t site_number, bool idles)
{
	ut_cover(&search->sites, site_number + 1);
	struct wait_site *site = &search->sites.at[waiter->site = site_number];
	const char *comm = cg_graph_thread(search->report->graph, waiter->key.thread)->comm;
	site->comm = !site->threads++ || site->comm == comm ? comm : nullptr;
	site->node = waiter->key.node;
	site->activity = waiter->key.activity;
	site->is_idle = idles;
	cg_add(&site->count, waiter->count);
}

static void make_sites(struct search *search)
{
	struct place {
		struct {
			uint32_t node, activity, is_idle;
		} key;
		size_t peers;
	};
	UT_MAP(struct place) crowds = {}, sites = {};
	waiter_map *waiters = &search->sums->waiters;
	ut_each (waiter, waiters)
		ut_map_put(&crowds, {waiter->key.node, waiter->key.activity})->peers +=
			share_of_life(search->report, waiter) >= 50;
	ut_each (waiter, waiters) {
		bool idles = is_idle(search, waiter,
				     ut_map_put(&crowds, {waiter->key.node, waiter->key.activity})->peers);
		add_waiter(search, waiter, ut_map_id(&sites, {waiter->key.node, waiter->key.activity, idles}),
			   idles);
	}
	ut_map_free(&crowds);
	ut_map_free(&sites);
}

/* Adds the nodes that are as good as STANDING, without recursion, to the LENGTH that KEY has. */
static void count_chain(const struct search *search, const struct cg_visit *visit, struct chain_key key,
			size_t length, size_t first, size_t end, enum standing standing)
{
	for (size_t i = first; i < end && length < SITE_CHAIN_LENGTH; i++)
		if (search->standings[visit->nodes[i]] >= standing &&
		    (!length || key.nodes[length - 1] != visit->nodes[i]))
			key.nodes[length++] = visit->nodes[i];
	while (length < SITE_CHAIN_LENGTH)
		key.nodes[length++] = CG_NONE;
	cg_add(&ut_map_put(&search->sums[visit->worker].chains, key)->count, visit->count);
}

static void count_chains(void *context, struct cg_visit *visit)
{
	const struct search *search = context;
	const uint32_t *nodes = visit->nodes;
	size_t wakers = standings_waker_depth(search->standings, visit),
	       at = standings_find_site(search->standings, nodes, wakers, visit->depth);
	uint32_t site = ut_map_get(&search->sums->waiters, {nodes[at], visit->activity, visit->thread})->site;
	count_chain(search, visit, (struct chain_key){site, false}, 0, at + 1, visit->depth,
		    search->standings[nodes[at]]);
	if (!wakers)
		return;
	at = standings_find_site(search->standings, nodes, 0, wakers - 1);
	count_chain(search, visit, (struct chain_key){site, true, {nodes[wakers - 1]}}, 1, at, wakers - 1,
		    search->standings[nodes[at]]);
}

static bool is_heavier(const struct site_chain *a, const struct site_chain *b)
{
	size_t i = 0;
	while (i + 1 < SITE_CHAIN_LENGTH && a->nodes[i] == b->nodes[i])
		i++;
	return a->count.weight != b->count.weight ? a->count.weight > b->count.weight
						  : a->nodes[i] < b->nodes[i];
}

static void keep_heaviest(struct site_chain *kept, const struct counted_chain *counted)
{
	struct site_chain chain = {.count = counted->count};
	memcpy(chain.nodes, counted->key.nodes, sizeof(chain.nodes));
	for (size_t i = 0; i < SITE_CHAINS; i++) {
		if (is_heavier(&chain, &kept[i])) {
			struct site_chain lighter = kept[i];
			kept[i] = chain;
			chain = lighter;
		}
	}
}

static int in_order(const void *first, const void *second)
{
	const struct wait_site *a = first, *b = second;
	int order = UT_ORDER(a->is_idle, b->is_idle);
	order = order ? order : UT_ORDER(b->count.weight, a->count.weight);
	order = order ? order : UT_ORDER(a->node, b->node);
	return order ? order : UT_ORDER(a->activity, b->activity);
}

wait_sites wait_sites_find(const struct report *report)
{
	unsigned jobs = cg_graph_jobs(report->graph);
	UT_AUTO uint8_t *standings = standings_of_nodes(report);
	UT_AUTO struct sums *sums = ut_alloc_lines(jobs, sizeof(*sums));
	struct search search = {report, standings, sums};
	cg_visit_chains(report->graph, count_waiter, &search);
	for (unsigned i = 1; i < jobs; i++) {
		ut_each (waiter, &sums[i].waiters)
			cg_add(&ut_map_put(&sums->waiters, waiter->key)->count, waiter->count);
	}
	make_sites(&search);
	cg_visit_chains(report->graph, count_chains, &search);
	for (unsigned i = 1; i < jobs; i++) {
		ut_each (chain, &sums[i].chains)
			cg_add(&ut_map_put(&sums->chains, chain->key)->count, chain->count);
	}
	ut_each (chain, &sums->chains) {
		struct wait_site *site = &search.sites.at[chain->key.site];
		keep_heaviest(chain->key.is_of_waker ? site->wakers : site->callers, chain);
	}
	for (unsigned i = 0; i < jobs; i++) {
		ut_map_free(&sums[i].waiters);
		ut_map_free(&sums[i].chains);
	}
	ut_sort(&search.sites, in_order);
	return search.sites;
}
