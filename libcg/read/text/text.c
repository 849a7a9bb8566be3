#include "libcg/read/text/text.h"

#include <inttypes.h>

#include "libcg/read/facts.h"
#include "libutil/parallel.h"

enum { BLOCK_SIZE = 512 * 1024, BLOCKS_A_JOB = 8 };

void tx_reject_line(struct tx_lines *lines)
{
	if (lines->bad_count < UT_COUNT(lines->first_bad))
		lines->first_bad[lines->bad_count] = lines->number;
	lines->bad_count++;
}

char *tx_head(const struct cg_loader *loader)
{
	const char *head = (const char *)loader->head.at;
	if (!loader->head.count || strlen(head) < loader->head.count || ut_starts_with(head, "#!"))
		return ut_strdup("");
	size_t length = loader->head.count;
	while (!loader->head_is_all && length && head[length - 1] != '\n' && head[length - 1] != '\r')
		length--;
	return ut_copy(head, length);
}

size_t tx_length_less_offset(const char *name, size_t length)
{
	const char *plus = memrchr(name, '+', length), *digits = plus ? plus + 1 : nullptr;
	uint64_t offset;
	if (plus && plus > name && ut_starts_with(digits, "0x") && ut_scan_number(&digits, 16, &offset) &&
	    digits == name + length)
		return (size_t)(plus - name);
	return length;
}

struct block {
	UT_VECTOR(char) text;
	struct tx_lines lines;
};

/* Two sets of blocks take turns: one is filled while the other is parsed. */
struct pipeline {
	struct tx_reader *reader;
	struct tx_worker *workers;
	struct block *filling, *parsing;
	size_t capacity, filled_count;
	UT_VECTOR(char) carried; /* the start of a sample that did not fit its block */
	uint64_t position;
	bool is_at_end, has_long_line;
	struct tx_lines total;
};

/* Where the last sample of TEXT begins, or 0. The line after the last newline may not be whole. */
static size_t last_start(const struct tx_reader *reader, const char *text, size_t size)
{
	const char *end = memrchr(text, '\n', size);
	if (end && !reader->starts_sample)
		return (size_t)(end + 1 - text);
	while (end && (end = memrchr(text, '\n', (size_t)(end - text)))) {
		const char *before = end;
		while (before > text && strchr(" \t\r", before[-1]))
			before--;
		if (reader->starts_sample(reader, end + 1, before > text && before[-1] == '\n'))
			return (size_t)(end + 1 - text);
	}
	return 0;
}

static void fill_block(struct pipeline *pipeline, struct block *block)
{
	auto text = &block->text;
	text->count = 0;
	ut_extend(text, pipeline->carried.at, pipeline->carried.count);
	size_t cut = 0;
	while (!cut && !pipeline->is_at_end) {
		size_t wanted = UT_MAX(text->count, BLOCK_SIZE);
		ut_reserve(text, text->count + wanted + 1);
		size_t got = cg_loader_read(pipeline->reader->loader, text->at + text->count, wanted);
		text->count += got;
		text->at[text->count] = 0;
		cut = got < wanted ? text->count : last_start(pipeline->reader, text->at, text->count);
		pipeline->has_long_line = !cut && text->count >= TX_LINE_LIMIT;
		pipeline->is_at_end = got < wanted || pipeline->has_long_line;
	}
	pipeline->carried.count = 0;
	ut_extend(&pipeline->carried, text->at + cut, text->count - cut);
	block->lines =
		(struct tx_lines){.at = text->at, .end = text->at + cut, .position = pipeline->position};
	pipeline->position += cut;
}

static void run_task(void *context, size_t task, unsigned worker)
{
	struct pipeline *pipeline = context;
	if (task) {
		pipeline->reader->read_block(&pipeline->workers[worker], &pipeline->parsing[task - 1].lines);
		return;
	}
	for (pipeline->filled_count = 0; pipeline->filled_count < pipeline->capacity && !pipeline->is_at_end;)
		fill_block(pipeline, &pipeline->filling[pipeline->filled_count++]);
}

static void sum_lines(struct tx_lines *total, const struct tx_lines *block)
{
	for (uint64_t i = 0; i < block->bad_count && total->bad_count + i < UT_COUNT(total->first_bad); i++)
		total->first_bad[total->bad_count + i] = total->number + block->first_bad[i];
	total->bad_count += block->bad_count;
	total->number += block->number;
}

static void report_bad_lines(const struct cg_loader *loader, const struct tx_lines *total)
{
	UT_AUTO char *numbers = nullptr;
	for (uint64_t i = 0; i < UT_MIN(total->bad_count, UT_COUNT(total->first_bad)); i++)
		ut_append(&numbers, "%sline %" PRIu64, i ? ", " : "", total->first_bad[i]);
	if (numbers)
		cg_loader_problem(loader, CG_UNREADABLE_LINES, loader->path, total->bad_count,
				  "skipped %s%s, which cannot be read as %s", numbers,
				  total->bad_count > UT_COUNT(total->first_bad) ? " and others" : "",
				  loader->input->format);
}

bool tx_read(struct tx_reader *reader, struct ut_error *error)
{
	struct cg_profile *profile = reader->loader->profile;
	unsigned jobs = profile->options.jobs;
	size_t capacity = (size_t)BLOCKS_A_JOB * UT_MIN(jobs, 8);
	UT_AUTO struct block *blocks = ut_alloc(2 * capacity, sizeof(*blocks));
	UT_AUTO struct tx_worker *workers = ut_alloc_lines(jobs, sizeof(*workers));
	for (unsigned i = 0; i < jobs; i++)
		workers[i] = (struct tx_worker){.reader = reader, .shard = &profile->shards[i]};
	struct pipeline pipeline = {reader, workers, blocks, blocks + capacity, .capacity = capacity};
	size_t count = 0;
	do {
		ut_parallel(jobs, count + 1, run_task, &pipeline);
		for (size_t i = 0; i < count; i++)
			sum_lines(&pipeline.total, &pipeline.parsing[i].lines);
		struct block *filled = pipeline.filling;
		pipeline.filling = pipeline.parsing;
		pipeline.parsing = filled;
	} while ((count = pipeline.filled_count));
	for (size_t i = 0; i < 2 * capacity; i++)
		free(blocks[i].text.at);
	if (reader->finish)
		reader->finish(workers, jobs);
	for (unsigned i = 0; i < jobs; i++) {
		ut_pool_free(&workers[i].frames_by_text);
		free(workers[i].stack.at);
	}
	free(pipeline.carried.at);
	report_bad_lines(reader->loader, &pipeline.total);
	if (reader->has_deep_stack)
		return ut_fail(error, "%s: " CG_TOO_DEEP, reader->loader->path);
	return !pipeline.has_long_line ||
	       ut_fail(error, "%s: line %" PRIu64 " begins a stack that is longer than the limit of 64 MiB",
		       reader->loader->path, pipeline.total.number + 1);
}
