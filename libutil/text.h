/* Small operations on text, and making untrusted bytes safe to show. */
#ifndef UT_TEXT_H
#define UT_TEXT_H

#include <stdint.h>
#include <string.h>

#include "libutil/hash.h"

static inline bool ut_starts_with(const char *text, const char *prefix)
{
	/* Most texts differ in their first byte, which spares the call. */
	return !*prefix || (*text == *prefix && !strncmp(text, prefix, strlen(prefix)));
}

bool ut_ends_with(const char *text, const char *suffix);
const char *ut_base_name(const char *path);
/* strcmp() for strings that may be nullptr, which sorts first. */
int ut_compare_text(const char *a, const char *b);
bool ut_matches_any(const ut_words *globs, const char *text);
bool ut_has_word(const ut_words *words, const char *word);
/* Splits at commas (`\,` is a comma) and adds the pool's copies to WORDS. */
void ut_split_list(const char *list, struct ut_pool *pool, ut_words *words);

/* Reads digits in base 10 or 16 (where `0x` may come first) and steps over them. False if there are
 * none or they overflow. */
bool ut_scan_number(const char **text, unsigned base, uint64_t *value);
/* The same for a text that is nothing but the number. */
bool ut_parse_number(const char *text, unsigned base, uint64_t *value);

/* Does the text begin with UTF-16's byte-order mark? */
static inline bool ut_is_utf16(const ut_bytes *text)
{
	return text->count >= 2 && (!memcmp(text->at, "\xff\xfe", 2) || !memcmp(text->at, "\xfe\xff", 2));
}
/* If it does, turns it into UTF-8, with a NUL that is not counted. False if only a part was valid. */
bool ut_decode_utf16(ut_bytes *text);

/* Cuts the next line out of [*AT, END) in place, without a byte-order mark or trailing blanks;
 * nullptr at the end. The text must end with a newline or have a NUL at END. */
char *ut_next_line(char **at, char *end);

/* The length of the character at TEXT if it is valid UTF-8 and no control code; otherwise 0. */
size_t ut_printable_length(const char *text);
/* An allocated copy in which every other byte is written as \xNN. */
char *ut_printable(const char *text);
/* An allocated copy with blanks up to every fourth column for each tab. */
char *ut_expand_tabs(const char *text);
/* The columns that TEXT takes on a terminal. */
size_t ut_width(const char *text);
/* Cuts valid UTF-8 in place to at most LIMIT columns, of which the last two are then dots. */
void ut_shorten(char *text, size_t limit);

struct ut_digits {
	char text[40];
};
/* 1234567 as "1,234,567". */
struct ut_digits ut_grouped(uint64_t number);

static inline const char *ut_plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

/* A sum that stays at the largest number rather than wrap. */
static inline uint64_t ut_add_up_to_most(uint64_t a, uint64_t b)
{
	return a + b < a ? UINT64_MAX : a + b;
}

static inline double ut_percent(uint64_t part, uint64_t whole)
{
	return whole ? 100.0 * (double)part / (double)whole : 0;
}

#endif
