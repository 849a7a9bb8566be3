#include "opstack/thread_rows.h"

#include <ctype.h>

#include "libutil/sort.h"
#include "libutil/text.h"

enum { DEFAULT_THREADS = 12, MOST_POOLS = 5 };

struct ranked_thread {
	uint64_t weight;
	const struct cg_owner *owner;
	uint32_t number;
	uint32_t pool;
};
typedef UT_VECTOR(struct ranked_thread) thread_list;

static int heaviest_first(const void *first, const void *second)
{
	const struct ranked_thread *a = first, *b = second;
	return a->weight != b->weight ? UT_ORDER(b->weight, a->weight)
				      : cg_compare_owners(a->owner, b->owner);
}

/* Threads whose names differ only in their numbers. */
struct pool {
	uint64_t rank;
	const char *stem, *comm; /* the second is nullptr unless all have the same */
	size_t threads;
	uint32_t number;
};
typedef UT_VECTOR(struct pool) pool_list;

static char *stem_of(const char *comm)
{
	char *stem = ut_strdup(comm), *to = stem;
	for (const char *at = comm; *at; at++)
		if (!isdigit((uint8_t)*at) || !isdigit((uint8_t)at[1]))
			*to++ = isdigit((uint8_t)*at) ? '*' : *at;
	*to = 0;
	return stem;
}

/* Sets the `pool` of the threads from FIRST on. The heaviest comes first. */
static pool_list find_pools(thread_list *threads, size_t first, struct ut_pool *stems)
{
	pool_list pools = {};
	for (struct ranked_thread *thread = threads->at + first; thread < threads->at + threads->count;
	     thread++) {
		const char *comm = thread->owner->comm ? thread->owner->comm : "[unknown]";
		UT_AUTO char *text = stem_of(comm);
		struct ut_string *stem = ut_pool_put(stems, text, strlen(text));
		thread->pool = (uint32_t)(stem - stems->strings.at);
		if (thread->pool == pools.count)
			ut_push(&pools, {UINT64_MAX, stem->text, comm, 0, thread->pool});
		struct pool *pool = &pools.at[thread->pool];
		pool->rank -= thread->weight;
		pool->threads++;
		pool->comm = ut_compare_text(pool->comm, comm) ? nullptr : comm;
	}
	ut_sort_keyed(&pools);
	return pools;
}

static void share_rows(struct thread_rows *rows, double least_pool, thread_list *threads, size_t first)
{
	struct ut_pool stems = {};
	pool_list pools = find_pools(threads, first, &stems);
	UT_AUTO uint32_t *row_of_pool = ut_alloc(pools.count, sizeof(*row_of_pool));
	size_t rest = threads->count - first, shown = 0;
	for (; shown < UT_MIN(pools.count, MOST_POOLS); shown++) {
		const struct pool *pool = &pools.at[shown];
		if (pools.count > shown + 1 && (double)~pool->rank < least_pool)
			break;
		UT_AUTO char *label = ut_format("%s (%s thread%s)", pool->comm ? pool->comm : pool->stem,
						ut_grouped(pool->threads).text, ut_plural(pool->threads));
		ut_push(&rows->rows, {ut_printable(label)});
		rest -= pool->threads;
	}
	if (rest)
		ut_push(&rows->rows, {ut_format("%s other%s", ut_grouped(rest).text, ut_plural(rest))});
	for (size_t i = 0; i < pools.count; i++)
		row_of_pool[pools.at[i].number] = (uint32_t)(first + UT_MIN(i, shown));
	for (size_t i = first; i < threads->count; i++)
		rows->of_thread[threads->at[i].number] = row_of_pool[threads->at[i].pool];
	free(pools.at);
	ut_pool_free(&stems);
}

struct thread_rows thread_rows_choose(const struct report *report, const struct cg_count *counts,
				      double threshold)
{
	static const struct cg_query by_thread = {.group_by = CG_BY_THREAD};
	size_t count = cg_graph_thread_count(report->graph);
	struct thread_rows rows = {.of_thread = ut_alloc(count, sizeof(uint32_t))};
	thread_list threads = {};
	uint64_t whole = 0;
	for (uint32_t i = 0; i < count; i++) {
		whole += counts[i].weight;
		if (counts[i].samples)
			ut_push(&threads, {counts[i].weight, cg_graph_thread(report->graph, i), i});
	}
	double least_pool = threshold * (double)whole / 100;
	ut_sort(&threads, heaviest_first);
	const struct options *options = report->options;
	size_t limit = options->has_nodes ? (options->nodes ? options->nodes : SIZE_MAX) : DEFAULT_THREADS;
	threshold = options->has_nodes ? report->request->threshold : threshold;
	ut_each (thread, &threads) {
		bool is_alone = thread == &ut_last(&threads);
		if (!is_alone && (rows.rows.count == limit || ut_percent(thread->weight, whole) < threshold))
			break;
		rows.of_thread[thread->number] = (uint32_t)rows.rows.count;
		ut_push(&rows.rows, {report_owner_label(&by_thread, thread->owner)});
	}
	if (rows.rows.count < threads.count)
		share_rows(&rows, least_pool, &threads, rows.rows.count);
	ut_each (thread, &threads) {
		cg_add(&rows.rows.at[rows.of_thread[thread->number]].count, counts[thread->number]);
		rows.rows.at[rows.of_thread[thread->number]].threads++;
	}
	free(threads.at);
	return rows;
}

void thread_rows_free(struct thread_rows *rows)
{
	ut_each (row, &rows->rows)
		free(row->label);
	free(rows->rows.at);
	free(rows->of_thread);
}
