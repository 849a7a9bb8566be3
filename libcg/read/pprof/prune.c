#include "libcg/read/pprof/prune.h"

#include <ctype.h>

#include "libsym/demangle.h"
#include "libutil/output.h"
#include "libutil/text.h"

/* glibc copies what is repeated with + or braces, so nesting those would take all memory. */
enum { LONGEST_PATTERN = 16384, DEEPEST_NESTING = 8, MOST_COPIED_GROUPS = 4 };

static bool translate_escape(struct ut_output *out, char letter, bool is_in_brackets)
{
	const char *class = strchr("dD", letter)
				    ? "0-9"
				    : (strchr("wW", letter) ? "[:alnum:]_"
							    : (strchr("sS", letter) ? "[:space:]" : nullptr));
	bool is_negated = isupper((uint8_t)letter);
	if (!letter || (class ? is_in_brackets && is_negated : isalnum((uint8_t)letter) && letter != 'b'))
		return false;
	if (class)
		ut_printf(out, is_in_brackets ? "%s%s" : "[%s%s]", is_negated ? "^" : "", class);
	else
		ut_printf(out, is_in_brackets ? "[.%c.]" : (strchr("<>`'", letter) ? "%c" : "\\%c"), letter);
	return true;
}

static bool translate(struct ut_output *out, const char *pattern)
{
	bool is_in_brackets = false;
	unsigned depth = 0, copied_groups = 0;
	for (const char *at = pattern; *at; at++) {
		if (*at == '\\') {
			if (!translate_escape(out, *++at, is_in_brackets))
				return false;
			continue;
		}
		ut_putc(out, *at);
		if (is_in_brackets || *at == '[') {
			is_in_brackets = !is_in_brackets || *at != ']' || at[-1] == ':';
			continue;
		}
		depth += (*at == '(') - (*at == ')' && depth);
		copied_groups += ut_starts_with(at, ")+");
		bool is_repeat = strchr("*+?", *at);
		at += ut_starts_with(at, "(?:") ? 2 : is_repeat && at[1] == '?';
		if (*at == '{' || depth > DEEPEST_NESTING || copied_groups > MOST_COPIED_GROUPS ||
		    (is_repeat && at[1] && strchr("*+?", at[1])))
			return false;
	}
	return true;
}

bool pp_pruning_compile(struct pp_pruning *pruning, const char *drop, const char *keep)
{
	const char *patterns[] = {drop, keep};
	for (; pruning->count < UT_COUNT(patterns) && patterns[pruning->count]; pruning->count++) {
		const char *pattern = patterns[pruning->count];
		bool ignores_case = ut_starts_with(pattern, "(?i)");
		struct ut_output posix = {};
		ut_puts(&posix, "^(");
		bool ok = strlen(pattern) <= LONGEST_PATTERN &&
			  translate(&posix, pattern + (ignores_case ? 4 : 0));
		ut_write(&posix, ")$", 3);
		ok = ok && !regcomp(&pruning->patterns[pruning->count], (char *)posix.buffer.at,
				    REG_EXTENDED | REG_NOSUB | (ignores_case ? REG_ICASE : 0));
		free(posix.buffer.at);
		if (!ok) {
			pp_pruning_free(pruning);
			return false;
		}
	}
	return true;
}

void pp_pruning_free(struct pp_pruning *pruning)
{
	while (pruning->count)
		regfree(&pruning->patterns[--pruning->count]);
}

/* The patterns are for names without their parameters. */
bool pp_is_pruned(const struct pp_pruning *pruning, const char *symbol)
{
	if (!pruning->count || !symbol)
		return false;
	UT_AUTO char *name = sym_demangle(symbol + (symbol[0] == '.'), SYM_DEMANGLE_NORMAL);
	char *open = name;
	while ((open = strchr(open, '(')) && (ut_starts_with(open, "(anonymous namespace)") ||
					      (open - name >= 8 && ut_starts_with(open - 8, "operator()"))))
		open++;
	if (open)
		*open = 0;
	return !regexec(&pruning->patterns[0], name, 0, nullptr, 0) &&
	       (pruning->count < 2 || regexec(&pruning->patterns[1], name, 0, nullptr, 0));
}
