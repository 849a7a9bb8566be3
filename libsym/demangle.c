#include "libsym/demangle.h"

#include <ctype.h>
#include <libiberty/demangle.h>
#include <setjmp.h>

#include "libsym/jit/java.h"
#include "libsym/runtimes.h"
#include "libutil/text.h"

enum {
	/* libiberty recurses as deep as a name nests, and its stack is ours. */
	MANGLED_LIMIT = 10000,
	/* Back references let a short symbol expand exponentially. */
	DEMANGLED_LIMIT = 1 << 20,
	STYLE = DMGL_PARAMS | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT,
};

struct collector {
	ut_bytes text;
	bool is_too_long;
	jmp_buf too_long;
};

static void collect(const char *piece, size_t length, void *context)
{
	struct collector *collector = context;
	collector->is_too_long = collector->text.count + length > DEMANGLED_LIMIT;
	if (collector->is_too_long)
		longjmp(collector->too_long, 1);
	ut_extend(&collector->text, piece, length);
}

typedef int demangler(const char *mangled, int style, demangle_callbackref collect, void *context);

static bool run(demangler *demangle, int style, const char *mangled, struct collector *collector)
{
	collector->text.count = 0;
	if (setjmp(collector->too_long))
		return false;
	return demangle(mangled, style, collect, collector);
}

/* Is a requires-clause, or the declaration of a template's parameter, perhaps at AT? */
static bool may_constrain(const char *at)
{
	return at[0] == 'Q' || (at[0] == 'T' && at[1] && strchr("knpty", at[1]));
}

/* libiberty gives up on many of C++20's constraints. The symbol is cut before one, and closed: whatever
 * libiberty then accepts ends between two parts of the function's own name. */
static bool run_up_to(const char *cut, const char *mangled, struct collector *collector)
{
	/* A clause at the end is no part of the name. */
	UT_AUTO char *whole = ut_format("%.*s%s", (int)(cut - mangled), mangled, strchrnul(cut, '.'));
	if (*cut == 'Q' && run(cplus_demangle_v3_callback, STYLE, whole, collector))
		return true;
	/* What follows one among the template's arguments may refer to it, so `z`, which is `...`, stands for
	 * that: in a nested name or a plain one, without a return type or with one. */
	static const char *const endings[] = {"zEEz", "zEEzz", "zEzz"};
	for (size_t i = 0; i < UT_COUNT(endings); i++) {
		UT_AUTO char *start = ut_format("%.*s%s", (int)(cut - mangled), mangled, endings[i]);
		if (run(cplus_demangle_v3_callback, STYLE, start, collector)) {
			UT_AUTO char *tag = ut_format(" [%s]", mangled); /* tells it from its namesakes */
			ut_extend(&collector->text, tag, strlen(tag));
			return true;
		}
	}
	return false;
}

static bool run_without_constraints(const char *mangled, struct collector *collector)
{
	enum { MOST_CUTS = 64 };
	unsigned cuts = 0;
	for (const char *cut = mangled + strlen(mangled); --cut > mangled && !collector->is_too_long;)
		if (may_constrain(cut) && cuts++ < MOST_CUTS && run_up_to(cut, mangled, collector))
			return true;
	return false;
}

static char *demangle_plain(const char *mangled)
{
	if (mangled[1] == 'D')
		return dlang_demangle(mangled, DMGL_DLANG);
	/* Rust's legacy names are valid C++ too, so they go first. They end in a hash. */
	bool may_be_rust = mangled[1] == 'R' || strstr(mangled, "17h");
	struct collector collector = {};
	if ((may_be_rust && run(rust_demangle_callback, DMGL_PARAMS, mangled, &collector)) ||
	    run(cplus_demangle_v3_callback, STYLE, mangled, &collector) ||
	    run_without_constraints(mangled, &collector)) {
		ut_push(&collector.text, 0);
		return (char *)collector.text.at;
	}
	free(collector.text.at);
	return nullptr;
}

char *sym_demangle(const char *symbol, enum sym_demangling style)
{
	const char *start = symbol + (symbol[0] == '.');
	size_t length = strcspn(start, "@");
	char *java = style != SYM_DEMANGLE_NONE && *symbol == 'L' && strlen(symbol) <= MANGLED_LIMIT
			     ? sym_java_name(symbol)
			     : nullptr;
	if (java)
		return java;
	if (style == SYM_DEMANGLE_NONE || start[0] != '_' || length < 3 || length > MANGLED_LIMIT ||
	    !strchr("ZRDG", start[1]))
		return ut_strdup(symbol);
	UT_AUTO char *mangled = ut_copy(start, length);
	char *name = demangle_plain(mangled);
	if (!name)
		return ut_strdup(symbol);
	if (style == SYM_DEMANGLE_SMART)
		sym_drop_defaults(name);
	if (start[length])
		ut_append(&name, "%s", start + length);
	return name;
}

/* Do the compiler's own suffixes fill all from AT on? */
static bool are_suffixes(const char *at)
{
	static const char *const kinds[] = {".isra.",	     ".constprop.", ".part.",	".cold",
					    ".lto_priv.",    ".llvm.",	    ".__uniq.", ".localalias",
					    ".specialized.", ".abi0"};
	while (*at) {
		size_t length = 0;
		for (size_t i = 0; i < UT_COUNT(kinds); i++)
			length = ut_starts_with(at, kinds[i]) ? strlen(kinds[i]) : length;
		if (!length)
			return false;
		at += length + (at[length] == '.' && isdigit((uint8_t)at[length + 1]));
		at += strspn(at, "0123456789ABCDEF");
	}
	return true;
}

char *sym_lasting_name(const char *symbol)
{
	enum { HASH_DIGITS = 16, LONGEST_SUFFIXES = 200 };
	static const char hash_opening[] = "::h";
	char *plain = sym_without_tier(symbol);
	if (plain)
		return plain;
	size_t length = strlen(symbol);
	const char *end =
		strchrnul(symbol + UT_MAX(length - UT_MIN(length, LONGEST_SUFFIXES), length > 0), '.');
	while (!are_suffixes(end))
		end = strchrnul(end + 1, '.');
	UT_AUTO char *original = ut_copy(symbol, (size_t)(end - symbol));
	char *name = sym_demangle(original, SYM_DEMANGLE_NORMAL), *clone = strstr(name, " [clone ");
	if (clone)
		*clone = 0;
	length = strlen(name);
	char *hash = length > strlen(hash_opening) + HASH_DIGITS
			     ? name + length - HASH_DIGITS - strlen(hash_opening)
			     : nullptr;
	if (hash && ut_starts_with(hash, hash_opening) &&
	    strspn(hash + strlen(hash_opening), "0123456789abcdef") == HASH_DIGITS)
		*hash = 0;
	return name;
}
