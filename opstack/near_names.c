#include "opstack/near_names.h"

#include <ctype.h>

#include "libutil/text.h"
#include "opstack/short_names.h"

enum { MOST_OFFERED = 3, MOST_MISTAKES = 3, LONGEST_WORD = 120, LONGEST_NAME = 80 };
/* What adds to a distance. */
enum { INSIDE_A_WORD = 1, MISTAKE = 3 };

struct candidate {
	size_t distance, length;
	const char *text;
};

struct search {
	const struct cg_query *query;
	const char *word;
	struct ut_pool texts;
	UT_VECTOR(struct candidate) found;
};

static bool is_same_letter(char a, char b)
{
	return tolower((uint8_t)a) == tolower((uint8_t)b);
}

static size_t cost_of_edge(const char *text, size_t at)
{
	return at && isalnum((uint8_t)text[at - 1]) && isalnum((uint8_t)text[at]) ? INSIDE_A_WORD : 0;
}

/* How far WORD is from the nearest part of TEXT, by the letters to add, drop, change or swap. */
static size_t distance_to(const char *word, const char *text)
{
	size_t length = strlen(word), columns[3][LONGEST_WORD + 1], least = SIZE_MAX;
	for (size_t i = 0; i <= length; i++)
		columns[0][i] = i * MISTAKE;
	for (size_t at = 0; text[at]; at++) {
		size_t *now = columns[(at + 1) % 3], *last = columns[at % 3],
		       *earlier = columns[(at + 2) % 3];
		now[0] = cost_of_edge(text, at + 1);
		for (size_t i = 1; i <= length; i++) {
			now[i] = UT_MIN(UT_MIN(now[i - 1], last[i]) + MISTAKE,
					last[i - 1] + (is_same_letter(word[i - 1], text[at]) ? 0 : MISTAKE));
			if (at && i > 1 && is_same_letter(word[i - 1], text[at - 1]) &&
			    is_same_letter(word[i - 2], text[at]))
				now[i] = UT_MIN(now[i], earlier[i - 2] + MISTAKE);
		}
		least = UT_MIN(least, now[length] + cost_of_edge(text, at + 1));
	}
	return least;
}

static void consider(struct search *search, const struct cg_name *name)
{
	if (name->form == CG_INSTRUCTION)
		return;
	UT_AUTO char *text = cg_name_spelled(name, search->query, CG_SHORT);
	size_t distance = distance_to(search->word, text), known = search->texts.strings.count;
	if (distance / MISTAKE > UT_MIN((strlen(search->word) + 1) / 4, MOST_MISTAKES))
		return;
	const char *kept = ut_intern(&search->texts, text);
	if (search->texts.strings.count > known)
		ut_push(&search->found, {distance, strlen(text), kept});
}

static int nearest_first(const void *first, const void *second)
{
	const struct candidate *a = first, *b = second;
	int order = UT_ORDER(a->distance, b->distance);
	order = order ? order : UT_ORDER(a->length, b->length);
	return order ? order : strcmp(a->text, b->text);
}

/* Allocated: WORD without a pattern's anchors, escapes and wildcards, and then as short as a name. */
static char *letters_of(const char *word)
{
	UT_AUTO char *letters = ut_strdup(word);
	size_t length = 0;
	for (const char *at = word; *at; at++)
		if (!strchr("^$\\*", *at) && !ut_starts_with(at, ".*"))
			letters[length++] = *at;
	letters[length] = 0;
	char *brief = sym_brief_name(letters);
	brief[UT_MIN(strlen(brief), LONGEST_WORD)] = 0;
	return brief;
}

/* An allocated list, or nullptr. */
static char *list_near_names(const struct cg_graph *graph, const struct cg_query *query, const char *word)
{
	UT_AUTO char *letters = letters_of(word);
	struct search search = {query, letters};
	ut_each (name, &cg_graph_summary(graph)->names)
		consider(&search, *name);
	ut_each (node, &cg_graph_figures(graph)->nodes)
		if (node->name->form == CG_OWNER)
			consider(&search, node->name);
	ut_sort(&search.found, nearest_first);
	char *list = nullptr;
	for (size_t i = 0; *letters && i < UT_MIN(search.found.count, MOST_OFFERED) &&
			   search.found.at[i].distance == search.found.at->distance;
	     i++) {
		UT_AUTO char *text = ut_printable(search.found.at[i].text);
		short_names_cut(text, LONGEST_NAME);
		ut_append_item(&list, text);
	}
	free(search.found.at);
	ut_pool_free(&search.texts);
	return list;
}

/* Allocated, if WORD is something that a tag selects; else nullptr. */
static char *advise_tag(const struct cg_graph *graph, const char *word)
{
	ut_each (image, &cg_graph_summary(graph)->images)
		if (!strcmp(sym_image_name(image->key), word))
			return ut_format("that is an image, for lib-image:%s or image-exclude:%s", word,
					 word);
	const char *ids = strstr(word, " (");
	UT_AUTO char *comm = ut_copy(word, ids ? (size_t)(ids - word) : strlen(word));
	cg_census census = cg_graph_census(graph, CG_MAIN);
	bool is_thread = false;
	ut_each (row, &census)
		is_thread |= !ut_compare_text(row->comm, comm);
	free(census.at);
	return is_thread ? ut_format("that is a thread, for comm:%s or tid:NUMBER", comm) : nullptr;
}

static char *advise(const struct cg_graph *graph, const struct cg_query *query, const char *word)
{
	ut_each (name, &cg_graph_summary(graph)->names)
		if (cg_name_is_listed(*name, query, &(ut_words){&word, 1}, &(ut_words){}))
			return ut_strdup("the other filters have taken its samples away");
	char *tag = advise_tag(graph, word);
	if (tag)
		return tag;
	UT_AUTO char *list = list_near_names(graph, query, word);
	if (list)
		return ut_format("some that are like it: %s", list);
	return ut_format("-l -t 0 lists the names%s",
			 query->expands_inlines || query->wants_code
				 ? ""
				 : ", and with --inline those of inlined functions");
}

char *near_names_describe(const struct cg_graph *graph, const struct cg_query *query, unsigned filter,
			  const char *word)
{
	UT_AUTO char *advice = advise(graph, query, word);
	return ut_format(filter < CG_PATTERNS ? "%s: no name with samples matches '%s'; %s"
					      : "%s: nothing with samples is called %s; %s",
			 cg_filter_options[filter], word, advice);
}
