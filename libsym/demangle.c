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
	jmp_buf too_long;
};

static void collect(const char *piece, size_t length, void *context)
{
	struct collector *collector = context;
	if (collector->text.count + length > DEMANGLED_LIMIT)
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

static char *demangle_plain(const char *mangled)
{
	if (mangled[1] == 'D')
		return dlang_demangle(mangled, DMGL_DLANG);
	/* Rust's legacy names are valid C++ too, so they go first. They end in a hash. */
	bool may_be_rust = mangled[1] == 'R' || strstr(mangled, "17h");
	struct collector collector = {0};
	if ((may_be_rust && run(rust_demangle_callback, DMGL_PARAMS, mangled, &collector)) ||
	    run(cplus_demangle_v3_callback, STYLE, mangled, &collector)) {
		ut_push(&collector.text, 0);
		return (char *)collector.text.at;
	}
	free(collector.text.at);
	return NULL;
}

/* The end of the bracketed group that starts at OPEN. */
static const char *skip_group(const char *open)
{
	size_t depth = 0;
	for (const char *at = open; *at; at++) {
		if (*at == '<' || *at == '(')
			depth++;
		else if ((*at == ')' || (*at == '>' && at[-1] != '-')) && !--depth)
			return at + 1;
	}
	return open + strlen(open);
}

/* Drops the default arguments of the standard library's templates, in place. */
static void simplify(char *name)
{
	static const char *const defaults[] = {", std::allocator<", ", std::char_traits<",
					       ", std::less<",	    ", std::hash<",
					       ", std::equal_to<",  ", std::default_delete<"};
	static const char *const spellings[][2] = {
		{"std::__cxx11::", "std::"}, {"std::__1::", "std::"}, {"basic_string<char>", "string"}};
	for (size_t i = 0; i < UT_COUNT(defaults); i++) {
		for (char *at = name; (at = strstr(at, defaults[i]));) {
			const char *rest = skip_group(at + strlen(defaults[i]) - 1);
			rest += ut_starts_with(rest, " >");
			memmove(at, rest, strlen(rest) + 1);
		}
	}
	for (size_t i = 0; i < UT_COUNT(spellings); i++) {
		for (char *at = name; (at = strstr(at, spellings[i][0]));) {
			const char *rest = at + strlen(spellings[i][0]);
			memmove(mempcpy(at, spellings[i][1], strlen(spellings[i][1])), rest,
				strlen(rest) + 1);
		}
	}
}

char *sym_demangle(const char *symbol, enum sym_demangling style)
{
	const char *start = symbol + (symbol[0] == '.');
	size_t length = strcspn(start, "@");
	char *java = style != SYM_DEMANGLE_NONE && *symbol == 'L' && strlen(symbol) <= MANGLED_LIMIT
			     ? sym_java_name(symbol)
			     : NULL;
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
		simplify(name);
	if (start[length])
		ut_append(&name, "%s", start + length);
	return name;
}

/* The length of the operator at AT, in whose name brackets and blanks mean nothing; else 0. */
static size_t literal_length(const char *at)
{
	if (!ut_starts_with(at, "operator"))
		return 0;
	size_t length = strlen("operator");
	if (ut_starts_with(at + length, "()"))
		return length + 2;
	return length + (at[length] == ' ' ? strcspn(at + length, "(") : strspn(at + length, "<>=-"));
}

/* Other languages' names, such as Rust's `<T as Trait>::f`, Go's `p.(*T).f` and Ruby's `block (2 levels) in
 * f`, mean nothing without their brackets. */
static bool is_cxx_function(const char *name)
{
	static const char *const tails[] = {" const", " volatile", " &", " [", "::", "@", ".cold"};
	const char *close = strrchr(name, ')'), *open = strchr(name, '(');
	if (!close || !open || name[0] == '<' || strstr(name, ".(") ||
	    (!strstr(name, "::") &&
	     (name[strcspn(name, " :")] == ':' || (open > name && open[-1] == ' ' && open[1] != '*'))))
		return false;
	bool has_tail = !close[1];
	for (size_t i = 0; i < UT_COUNT(tails); i++)
		has_tail |= ut_starts_with(close + 1, tails[i]);
	return has_tail;
}

char *sym_brief_name(const char *name)
{
	static const char anonymous[] = "(anonymous namespace)::";
	char *brief = ut_strdup(name);
	if (!is_cxx_function(name))
		return brief;
	size_t length = 0;
	bool after_parameters = false;
	for (const char *at = name; *at;) {
		size_t literal = literal_length(at);
		if (ut_starts_with(at, anonymous)) {
			at += strlen(anonymous);
		} else if (literal) {
			memcpy(brief + length, at, literal);
			length += literal;
			at += literal;
		} else if (*at == '<' || *at == '(') {
			after_parameters |= *at == '(';
			at = skip_group(at);
			at += ut_starts_with(at, " const") ? strlen(" const") : 0;
		} else if (*at == ' ' && !after_parameters &&
			   (isalpha((uint8_t)at[1]) || at[1] == '_' || at[1] == '(')) {
			length = 0; /* what came before was the return type */
			at++;
		} else {
			brief[length++] = *at++;
		}
	}
	if (length)
		brief[length] = 0;
	return brief;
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
			     : NULL;
	if (hash && ut_starts_with(hash, hash_opening) &&
	    strspn(hash + strlen(hash_opening), "0123456789abcdef") == HASH_DIGITS)
		*hash = 0;
	return name;
}
