#include "libcg/graph/runtimes.h"

#include "libcg/name/name_table.h"
#include "libsym/runtimes.h"
#include "libutil/text.h"

struct presence {
	uint64_t samples;
	const struct cg_recorded_image *busiest; /* of its own files */
	bool generates;
};

static const char *cure_for_jvm(enum cg_problem_kind kind)
{
	if (kind == CG_BROKEN_STACKS)
		return "code without frame pointers hides its callers; run java with "
		       "-XX:+PreserveFramePointer, and record with perf record --call-graph dwarf,32768";
	return kind == CG_CUT_BY_RULES ? "the JVM's code has no unwind tables, and keeps a frame pointer "
					 "only with -XX:+PreserveFramePointer"
				       : nullptr;
}

static const char *cure_for_go(enum cg_problem_kind kind)
{
	return kind == CG_BROKEN_STACKS
		       ? "assembly or C without frame pointers hides its callers; for cgo, build with "
			 "CGO_CFLAGS='-O2 -fno-omit-frame-pointer'"
		       : "Go's calls cross from one stack to another, which a dump cannot "
			 "follow; record with perf record -g";
}

/* Does a problem already give a runtime's way to record? */
static bool has_recipe(const struct cg_summary *summary)
{
	ut_each (problem, &summary->problems) {
		for (enum sym_runtime i = SYM_NO_RUNTIME + 1; problem->message && i < SYM_RUNTIME_COUNT; i++)
			if (!ut_compare_text(problem->message, sym_runtime_advice(i)))
				return true;
	}
	return false;
}

void cg_advise_on_runtimes(struct cg_summary *summary)
{
	enum { LEAST_SHARE = 20 };
	struct presence runtimes[SYM_RUNTIME_COUNT] = {};
	const struct cg_recorded_image *busiest = nullptr;
	uint64_t all = 0;
	ut_each (image, &summary->images) {
		const struct sym_record *record = sym_image_record(image->key);
		bool is_file = record->kind == SYM_PROGRAM && !(record->flags & SYM_INJECTED);
		struct presence *runtime =
			&runtimes[is_file ? sym_runtime_named(record->name) : record->runtime];
		all += image->samples;
		runtime->samples += image->samples;
		runtime->generates |= !is_file;
		if (is_file && image->samples > (runtime->busiest ? runtime->busiest->samples : 0))
			runtime->busiest = image;
		if (is_file && image->samples > (busiest ? busiest->samples : 0))
			busiest = image;
	}
	/* An interpreter has no unnamed code to show that its program's functions are missing. */
	for (enum sym_runtime i = SYM_PYTHON; i <= SYM_OLD_PYTHON; i++)
		if (runtimes[i].busiest && !runtimes[i].generates && runtimes[i].samples >= all / LEAST_SHARE)
			ut_push(&summary->problems,
				{CG_INTERPRETED, false, sym_image_path(runtimes[i].busiest->key),
				 sym_runtime_advice(i), 1});
	bool is_cured_by_recipe = has_recipe(summary);
	ut_each (problem, &summary->problems) {
		if (problem->message || (problem->kind != CG_BROKEN_STACKS &&
					 problem->kind != CG_CUT_BY_RULES && problem->kind != CG_CUT_BY_DUMP))
			continue;
		if (runtimes[SYM_JVM].samples > all / 2)
			problem->message = cure_for_jvm(problem->kind);
		else if (busiest && sym_image_status(busiest->key).is_go)
			problem->message = cure_for_go(problem->kind);
		else if (is_cured_by_recipe && problem->kind == CG_BROKEN_STACKS)
			problem->message =
				"code without frame pointers hides its callers; the runtime's recipe, with "
				"its --call-graph dwarf, cures that too";
	}
}
