/* What the readers of text share: blocks of lines for the threads, and frames that come as names. */
#ifndef CG_TEXT_H
#define CG_TEXT_H

#include <stdatomic.h>

#include "libcg/read/loader.h"
#include "libutil/text.h"

enum { TX_LINE_LIMIT = 64 << 20 };

struct tx_lines {
	char *at, *end;
	uint64_t number;   /* of the line last taken, within the block */
	uint64_t position; /* of the block, in bytes */
	uint64_t bad_count, first_bad[3];
};

struct UT_OWN_CACHE_LINES tx_worker {
	struct tx_reader *reader;
	struct cg_shard *shard;
	struct ut_pool frames_by_text; /* each value is a frame + 1 */
	ut_u32s stack;
	uint64_t last_time;
};

struct tx_reader {
	struct cg_loader *loader;
	struct sym_catalog *catalog;
	/* May a block begin with this line, which may follow a blank one? It ends at a newline. nullptr if
	 * any line may. */
	bool (*starts_sample)(const struct tx_reader *reader, const char *line, bool follows_gap);
	void (*read_block)(struct tx_worker *worker, struct tx_lines *lines);
	void (*finish)(struct tx_worker *workers, unsigned count); /* may be nullptr */
	void *state;
	atomic_bool has_deep_stack; /* past CG_DEPTH_LIMIT */
};

bool tx_read(struct tx_reader *reader, struct ut_error *error);

static inline char *tx_next_line(struct tx_lines *lines)
{
	char *line = ut_next_line(&lines->at, lines->end);
	lines->number += line != nullptr;
	return line;
}

void tx_reject_line(struct tx_lines *lines);

/* An allocated copy of the whole lines at the start of LOADER; empty if that is no text, or a script. */
char *tx_head(const struct cg_loader *loader);

/* The length of NAME without a final `+0x...`. */
size_t tx_length_less_offset(const char *name, size_t length);

#endif
