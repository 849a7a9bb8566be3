#include "libutil/text.h"

#include <fnmatch.h>
#include <iconv.h>
#include <inttypes.h>
#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <wchar.h>

bool ut_ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text), tail = strlen(suffix);
	return length >= tail && !strcmp(text + length - tail, suffix);
}

const char *ut_base_name(const char *path)
{
	const char *slash = strrchr(path, '/');
	return slash && slash[1] ? slash + 1 : path;
}

int ut_compare_text(const char *a, const char *b)
{
	if (a == b)
		return 0;
	return a && b ? strcmp(a, b) : (a ? 1 : -1);
}

bool ut_matches_any(const ut_words *globs, const char *text)
{
	ut_each (glob, globs)
		if (!strcmp(*glob, text) || !fnmatch(*glob, text, 0))
			return true;
	return false;
}

bool ut_has_word(const ut_words *words, const char *word)
{
	ut_each (candidate, words)
		if (!strcmp(*candidate, word))
			return true;
	return false;
}

void ut_split_list(const char *list, struct ut_pool *pool, ut_words *words)
{
	UT_AUTO char *word = ut_strdup(list);
	size_t length = 0;
	for (const char *at = list;; at++) {
		if (at[0] == '\\' && at[1] == ',') {
			word[length++] = *++at;
		} else if (*at && *at != ',') {
			word[length++] = *at;
		} else {
			if (length)
				ut_push(words, ut_pool_put(pool, word, length)->text);
			if (!*at)
				return;
			length = 0;
		}
	}
}

bool ut_scan_number(const char **text, unsigned base, uint64_t *value)
{
	/* strtoull() takes signs and blanks, and is several times slower on a kallsyms file. */
	static const uint8_t digit_plus_1[256] = {
		['0'] = 1, 2,  3,  4,  5,  6,	       7,  8,  9,  10, ['A'] = 11,
		12,	   13, 14, 15, 16, ['a'] = 11, 12, 13, 14, 15, 16,
	};
	const char *start = *text;
	if (base == 16 && start[0] == '0' && (start[1] | 0x20) == 'x')
		start += 2;
	const char *at = start;
	uint64_t number = 0;
	for (unsigned digit; (digit = digit_plus_1[(uint8_t)*at] - 1U) < base; at++) {
		if (base == 16 ? number >> 60 : number >> 59 && number > (UINT64_MAX - digit) / 10)
			return false;
		number = base == 16 ? number << 4 | digit : number * 10 + digit;
	}
	if (at == start)
		return false;
	*text = at;
	*value = number;
	return true;
}

bool ut_parse_number(const char *text, unsigned base, uint64_t *value)
{
	return ut_scan_number(&text, base, value) && !*text;
}

bool ut_decode_utf16(ut_bytes *text)
{
	if (!ut_is_utf16(text))
		return true;
	size_t left = text->count, room = left / 2 * 3;
	char *from = (char *)text->at, *start = ut_alloc(room + 1, 1), *to = start;
	iconv_t converter = iconv_open("UTF-8", "UTF-16");
	if ((intptr_t)converter != -1) {
		iconv(converter, &from, &left, &to, &room);
		iconv_close(converter);
	}
	free(text->at);
	*text = (ut_bytes){(uint8_t *)start, (size_t)(to - start), (size_t)(to - start) + 1};
	return !left;
}

char *ut_next_line(char **at, char *end)
{
	char *line = *at;
	if (line >= end)
		return nullptr;
	char *stop = line + strcspn(line, "\r\n");
	*at = stop + (stop < end) + (stop[0] == '\r' && stop[1] == '\n');
	while (stop > line && (stop[-1] == ' ' || stop[-1] == '\t'))
		stop--;
	*stop = 0;
	/* On any line, since files get joined with cat. */
	return stop - line >= 3 && !memcmp(line, "\xef\xbb\xbf", 3) ? line + 3 : line;
}

/* Of a UTF-8 sequence of at least two bytes. */
static uint32_t code_point(const uint8_t *bytes, size_t length)
{
	uint32_t code = bytes[0] & (0x7fU >> length);
	for (size_t i = 1; i < length; i++)
		code = code << 6 | (bytes[i] & 0x3f);
	return code;
}

size_t ut_printable_length(const char *text)
{
	const uint8_t *byte = (const uint8_t *)text;
	if (byte[0] < 0x80)
		return byte[0] >= 0x20 && byte[0] != 0x7f;
	if (byte[0] < 0xc2 || byte[0] > 0xf4)
		return 0;
	size_t length = 2 + (byte[0] >= 0xe0) + (byte[0] >= 0xf0);
	for (size_t i = 1; i < length; i++)
		if ((byte[i] & 0xc0) != 0x80)
			return 0;
	uint32_t code = code_point(byte, length);
	static const uint32_t least[] = {[2] = 0xa0, [3] = 0x800, [4] = 0x10000};
	bool surrogate = code >= 0xd800 && code <= 0xdfff, banned_in_xml = (code | 1) == 0xffff;
	return code < least[length] || code > 0x10ffff || surrogate || banned_in_xml ? 0 : length;
}

char *ut_printable(const char *text)
{
	const char *at = text;
	while (*at >= 0x20 && *at < 0x7f)
		at++;
	size_t used = (size_t)(at - text), room = used + 4 * strlen(at) + 1;
	char *safe = memcpy(ut_resize(nullptr, room, 1), text, used);
	while (*at) {
		size_t length = ut_printable_length(at);
		if (length) {
			memcpy(safe + used, at, length);
			used += length;
			at += length;
		} else {
			used += (size_t)snprintf(safe + used, room - used, "\\x%02x", (uint8_t)*at++);
		}
	}
	safe[used] = 0;
	return safe;
}

static locale_t unicode;

static void load_unicode(void)
{
	unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

/* The columns of the character at *TEXT, which it steps over. Names are UTF-8 whatever the user's locale is.
 */
static size_t take_character(const char **text)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	size_t length = (uint8_t)**text < 0x80 ? 0 : ut_printable_length(*text);
	const char *start = *text;
	*text += UT_MAX(length, 1);
	if (!length)
		return 1;
	pthread_once(&once, load_unicode);
	locale_t usual = uselocale(unicode);
	int width = wcwidth((wchar_t)code_point((const uint8_t *)start, length));
	uselocale(usual);
	return width < 0 ? 1 : (size_t)width;
}

size_t ut_width(const char *text)
{
	size_t width = 0;
	while (text[width] && (uint8_t)text[width] < 0x80)
		width++;
	for (text += width; *text;)
		width += take_character(&text);
	return width;
}

void ut_shorten(char *text, size_t limit)
{
	if (limit < 2 || ut_width(text) <= limit)
		return;
	const char *next = text;
	size_t kept = 0;
	for (size_t width = 0; (width += take_character(&next)) <= limit - 2;)
		kept = (size_t)(next - text);
	memcpy(text + kept, "..", 3);
}

struct ut_digits ut_grouped(uint64_t number)
{
	char plain[24];
	struct ut_digits result = {{}};
	int length = snprintf(plain, sizeof(plain), "%" PRIu64, number);
	for (int from = 0, to = 0; from < length; from++) {
		if (from && (length - from) % 3 == 0)
			result.text[to++] = ',';
		result.text[to++] = plain[from];
	}
	return result;
}

char *ut_expand_tabs(const char *text)
{
	enum { TAB = 4 };
	ut_bytes out = {};
	for (size_t column = 0; *text;) {
		const char *start = text;
		size_t width = take_character(&text);
		width = *start == '\t' ? TAB - column % TAB : width;
		ut_extend(&out, *start == '\t' ? "    " : start,
			  *start == '\t' ? width : (size_t)(text - start));
		column += width;
	}
	ut_push(&out, 0);
	return (char *)out.at;
}
