/* The demo program: it counts words, with one library to split text and another to keep a table.
 * The table hashes through a callback, so the hot path crosses three images. */
#include <stdlib.h>

#include "table.h"
#include "words.h"

static struct table table;
static char text[1 << 16];

static unsigned hash_word(const char *word, size_t length)
{
	unsigned hash = 0;
	for (size_t i = 0; i < length; i++)
		hash = hash * 31 + (unsigned)words_fold_case(word[i]);
	return hash;
}

static void count_word(const char *word, size_t length)
{
	table_add(&table, word, length, hash_word);
}

static void make_text(unsigned seed)
{
	for (size_t i = 0; i + 1 < sizeof(text); i++) {
		seed = seed * 1103515245 + 12345;
		text[i] = "etaoinshrdluETAO    "[(seed >> 16) % 20];
	}
}

static void count_document(unsigned number)
{
	make_text(number);
	table_clear(&table);
	words_split(text, count_word);
}

static int count_all(void)
{
	unsigned most = 0;
	for (unsigned number = 0; number < 600; number++) {
		count_document(number);
		most += table_most_frequent(&table);
	}
	return most == 0;
}

/* Its own entry point keeps the C library out of the profile, so that need not ship with it. */
__attribute__((force_align_arg_pointer)) void _start(void);
void _start(void)
{
	_Exit(count_all());
}
