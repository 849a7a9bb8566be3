/* Lines that occur once on each side anchor the rest, as in patience diff. */
#include "libutil/diff.h"

#include "libutil/hash.h"
#include "libutil/sort.h"

enum { DEEPEST = 16 };

struct stretch {
	uint32_t first, end;
};

struct texts {
	uint32_t *old, *new; /* equal lines have one number */
	uint32_t *matches;
};

struct occurrence {
	uint32_t key;
	uint32_t in_old, in_new, new_place;
};

struct anchor {
	uint64_t new_place;
	uint32_t old_place;
	uint32_t before; /* the anchor that precedes it in its chain, plus 1 */
};
typedef UT_VECTOR(struct anchor) anchor_list;

static anchor_list find_unique(const struct texts *texts, struct stretch old, struct stretch new)
{
	UT_MAP(struct occurrence) lines = {};
	for (uint32_t i = old.first; i < old.end; i++)
		ut_map_put(&lines, texts->old[i])->in_old++;
	for (uint32_t i = new.first; i < new.end; i++) {
		struct occurrence *line = ut_map_put(&lines, texts->new[i]);
		line->in_new++;
		line->new_place = i;
	}
	anchor_list anchors = {};
	for (uint32_t i = old.first; i < old.end; i++) {
		const struct occurrence *line = ut_map_put(&lines, texts->old[i]);
		if (line->in_old == 1 && line->in_new == 1)
			ut_push(&anchors, {line->new_place, i});
	}
	ut_map_free(&lines);
	return anchors;
}

/* Links the longest chain that ascends on both sides, and returns its last anchor plus 1. */
static uint32_t chain_up(anchor_list *anchors)
{
	struct pile {
		uint64_t new_place, anchor;
	};
	UT_VECTOR(struct pile) piles = {};
	for (uint32_t i = 0; i < anchors->count; i++) {
		size_t below =
			ut_count_up_to(piles.at, piles.count, sizeof(*piles.at), anchors->at[i].new_place);
		anchors->at[i].before = below ? (uint32_t)piles.at[below - 1].anchor : 0;
		ut_cover(&piles, below + 1);
		piles.at[below] = (struct pile){anchors->at[i].new_place, i + 1};
	}
	uint32_t last = piles.count ? (uint32_t)ut_last(&piles).anchor : 0;
	free(piles.at);
	return last;
}

static void match(const struct texts *texts, struct stretch old, struct stretch new, unsigned depth)
{
	for (; old.first < old.end && new.first < new.end && texts->old[old.first] == texts->new[new.first];
	     old.first++)
		texts->matches[old.first] = ++new.first;
	for (;
	     old.first < old.end && new.first < new.end && texts->old[old.end - 1] == texts->new[new.end - 1];
	     new.end--)
		texts->matches[--old.end] = new.end;
	if (old.first == old.end || new.first == new.end || depth == DEEPEST)
		return;
	anchor_list anchors = find_unique(texts, old, new);
	for (uint32_t at = chain_up(&anchors); at; at = anchors.at[at - 1].before) {
		const struct anchor *anchor = &anchors.at[at - 1];
		match(texts, (struct stretch){anchor->old_place, old.end},
		      (struct stretch){(uint32_t)anchor->new_place, new.end}, depth + 1);
		old.end = anchor->old_place;
		new.end = (uint32_t)anchor->new_place;
	}
	if (anchors.count)
		match(texts, old, new, depth + 1);
	free(anchors.at);
}

static uint32_t *number_lines(struct ut_pool *pool, const ut_words *lines)
{
	uint32_t *numbers = ut_alloc(lines->count, sizeof(*numbers));
	for (size_t i = 0; i < lines->count; i++) {
		const char *text = lines->at[i] + strspn(lines->at[i], " \t");
		const struct ut_string *known = ut_pool_put(pool, text, strlen(text));
		numbers[i] = (uint32_t)(known - pool->strings.at);
	}
	return numbers;
}

uint32_t *ut_match_lines(const ut_words *old, const ut_words *new)
{
	struct ut_pool pool = {};
	UT_AUTO uint32_t *old_numbers = number_lines(&pool, old), *new_numbers = number_lines(&pool, new);
	ut_pool_free(&pool);
	struct texts texts = {old_numbers, new_numbers, ut_alloc(old->count, sizeof(uint32_t))};
	match(&texts, (struct stretch){0, (uint32_t)old->count}, (struct stretch){0, (uint32_t)new->count},
	      0);
	return texts.matches;
}
