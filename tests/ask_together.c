/* Runs several opstack command lines, separated by `+`, on one load. The first gives the load's options. */
#include "libcli/process.h"
#include "opstack/command.h"
#include "opstack/write.h"

int main(int argc, char **argv)
{
	static struct options all[CG_MOST_QUERIES];
	const struct cg_query *queries[CG_MOST_QUERIES];
	struct ut_error error = {};
	size_t count = 0;
	bool ok = true, is_done = false;
	cli_start();
	for (int first = 0, end = 1; ok && first < argc && count < CG_MOST_QUERIES; first = end++, count++) {
		while (end < argc && strcmp(argv[end], "+") != 0)
			end++;
		ok = command_parse(&all[count], end - first, argv + first, &is_done, &error) &&
		     cli_prepare(&all[count].request, &error);
		/* Views keep sums for each of the load's threads. */
		all[count].request.load.jobs = all->request.load.jobs;
		queries[count] = &all[count].request.query;
	}
	struct cg_profile *profile = ok ? cg_load(&all->request.load, queries, count, &error) : nullptr;
	for (size_t i = 0; profile && ok && i < count; i++) {
		struct cg_graph *graph = cg_ask(profile, queries[i], &error);
		ok = graph && cli_accept(graph, &all[i].request, &error) &&
		     write_report(&all[i], graph, &(struct gate){}, &error);
		cg_graph_destroy(graph);
	}
	cg_profile_destroy(profile);
	while (count)
		command_free(&all[--count]);
	return cli_finish(&error, 0);
}
