#include "opstack/listing/loops.h"

#include "libutil/sort.h"

constexpr size_t NOWHERE = SIZE_MAX;

struct loop {
	uint64_t length;
	size_t start;
};

/* For each instruction, the one that it may jump to. */
static size_t *find_targets(const struct sym_code *code, const struct sym_disassembly *words)
{
	size_t *targets = ut_alloc(code->instructions.count, sizeof(*targets));
	for (size_t i = 0; i < code->instructions.count; i++) {
		const struct sym_disassembly *own = &words[i];
		const struct sym_instruction *target = own->has_target && !own->is_call && !own->symbol
							       ? ut_floor(&code->instructions, own->target)
							       : nullptr;
		targets[i] = target && target->address == own->target
				     ? (size_t)(target - code->instructions.at)
				     : NOWHERE;
	}
	return targets;
}

/* Compilers move rare cases to the end, from where they jump back. That makes a loop only if the code
 * from START leads there. Returns the last such jump up to LAST. */
static size_t find_end(const struct sym_disassembly *words, const size_t *targets, size_t start, size_t last,
		       size_t *reached_from)
{
	size_t end = NOWHERE, farthest = start;
	bool may_reach_any = false;
	reached_from[start] = start + 1;
	for (size_t i = start; i <= last && (may_reach_any || i <= farthest); i++) {
		if (!may_reach_any && reached_from[i] != start + 1)
			continue;
		end = targets[i] == start ? i : end;
		may_reach_any |= words[i].is_indirect;
		const size_t nexts[] = {words[i].falls_through ? i + 1 : NOWHERE, targets[i]};
		for (size_t j = 0; j < UT_COUNT(nexts); j++) {
			if (nexts[j] > i && nexts[j] <= last) {
				reached_from[nexts[j]] = start + 1;
				farthest = UT_MAX(farthest, nexts[j]);
			}
		}
	}
	return end;
}

/* Inner loops come first, and lie nearest to the code. */
static void draw(struct loop_mark *marks, size_t start, size_t end)
{
	size_t lane = LOOP_LANES;
	for (size_t i = start; lane && i <= end; i++)
		lane = UT_MIN(lane, strspn(marks[i].margin, " "));
	for (size_t i = start; lane && i <= end; i++)
		marks[i].margin[lane - 1] = (char)(i == end ? '\\' : (i == start ? '/' : '|'));
	marks[end].closes = true;
	marks[end].start = start;
}

struct loop_mark *loops_find(const struct sym_code *code, const struct sym_disassembly *words)
{
	size_t count = code->instructions.count;
	struct loop_mark *marks = ut_alloc(count, sizeof(*marks));
	UT_AUTO size_t *targets = find_targets(code, words), *last_jumps = ut_alloc(count, sizeof(size_t)),
		       *reached_from = ut_alloc(count, sizeof(size_t));
	for (size_t i = 0; i < count; i++) {
		memset(marks[i].margin, ' ', LOOP_LANES);
		if (targets[i] <= i)
			last_jumps[targets[i]] = i + 1;
	}
	UT_VECTOR(struct loop) loops = {};
	for (size_t i = 0; i < count; i++) {
		size_t end = last_jumps[i] ? find_end(words, targets, i, last_jumps[i] - 1, reached_from)
					   : NOWHERE;
		if (end != NOWHERE)
			ut_push(&loops, {end - i, i});
	}
	ut_sort_keyed(&loops);
	ut_each (loop, &loops)
		draw(marks, loop->start, loop->start + loop->length);
	free(loops.at);
	return marks;
}
