#include "libsym/spelling.h"

#include <ctype.h>

#include "libsym/runtimes.h"
#include "libutil/text.h"

#define REQUIRES " requires "

/* The end of the bracketed group that starts at OPEN. */
static const char *skip_group(const char *open)
{
	size_t depth = 0;
	for (const char *at = open; (at = strpbrk(at, "<>()")); at++) {
		if (*at == '<' || *at == '(')
			depth++;
		else if ((*at == ')' || (*at == '>' && at[-1] != '-')) && !--depth)
			return at + 1;
	}
	return open + strlen(open);
}

/* The same, where only the two BRACKETS count. */
static const char *skip_pair(const char *at, const char *brackets)
{
	for (size_t depth = 0; *at; at++) {
		depth += (size_t)((*at == brackets[0]) - (*at == brackets[1]));
		if (!depth)
			return at + 1;
	}
	return at;
}

void sym_drop_defaults(char *name)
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

/* The length of the operator at AT, in whose name brackets and blanks mean nothing; else 0. */
static size_t literal_length(const char *at)
{
	if (!ut_starts_with(at, "operator"))
		return 0;
	size_t length = strlen("operator");
	if (isalnum((uint8_t)at[length]) || at[length] == '_')
		return 0;
	if (ut_starts_with(at + length, "()"))
		return length + 2;
	if (at[length] == ' ')
		return length + strcspn(at + length, "(");
	/* Any later `<` opens a template's arguments. */
	length += UT_MIN(strspn(at + length, "<"), 2);
	return length + strspn(at + length, ">=-");
}

/* Other languages' names, such as Rust's `<T as Trait>::f`, Go's `p.(*T).f` and Ruby's `block (2 levels) in
 * f`, mean nothing without their brackets. */
static bool is_cxx_function(const char *name)
{
	static const char *const tails[] = {" const", " volatile", " &", " [", "::", "@", ".cold"};
	const char *close = strrchr(name, ')'), *open = strchr(name, '(');
	if (ut_starts_with(name, "decltype (") || (open && strstr(open, REQUIRES)))
		return true;
	if (!close || !open || name[0] == '<' || strstr(name, ".(") ||
	    (!strstr(name, "::") &&
	     (name[strcspn(name, " :")] == ':' || (open > name && open[-1] == ' ' && open[1] != '*'))))
		return false;
	bool has_tail = !close[1];
	for (size_t i = 0; i < UT_COUNT(tails); i++)
		has_tail |= ut_starts_with(close + 1, tails[i]);
	return has_tail;
}

struct speller {
	const char *name, *at;
	unsigned kept;
	ut_bytes text;
};

static void pass(struct speller *speller, const char *end, bool is_kept)
{
	ut_extend(&speller->text, speller->at, is_kept ? (size_t)(end - speller->at) : 0);
	speller->at = end;
}

static void pass_arguments(struct speller *speller, const char *end)
{
	pass(speller, end, speller->kept & SYM_TEMPLATES);
	if (speller->kept == SYM_PARAMETERS)
		ut_extend(&speller->text, "<>", 2);
}

static void pass_parameters(struct speller *speller)
{
	static const char *const qualifiers[] = {" const", " volatile", " &&", " &"};
	const char *end = skip_group(speller->at);
	for (size_t i = 0; i < UT_COUNT(qualifiers); i++)
		end += ut_starts_with(end, qualifiers[i]) ? strlen(qualifiers[i]) : 0;
	if (!(speller->kept & SYM_PARAMETERS))
		speller->at = end;
	while (speller->at < end) {
		if (*speller->at == '<')
			pass_arguments(speller, skip_group(speller->at));
		else
			pass(speller, UT_MIN(strchrnul(speller->at, '<'), end), true);
	}
}

static const char *after(const char *text, char closing)
{
	const char *end = strchrnul(text, closing);
	return end + (*end != 0);
}

static bool is_in_word(char letter)
{
	return isalnum((uint8_t)letter) || letter == '_' || (uint8_t)letter >= 0x80;
}

/* The end of the word at AT; or, if none is there, of the byte. */
static const char *skip_word(const char *at)
{
	const char *end = at + 1;
	while (is_in_word(*at) && is_in_word(*end))
		end++;
	return end;
}

/* A requires-clause goes on to the end, to a clone's suffix, or to a lambda of the function. */
static const char *skip_clause(const char *at)
{
	while (*at && !ut_starts_with(at, " [clone ") && !ut_starts_with(at, "::{")) {
		if (*at == '<' && is_in_word(at[-1]))
			at = skip_group(at);
		else
			at = *at == '(' ? skip_pair(at, "()") : at + 1;
	}
	return at;
}

static void spell_cxx(struct speller *speller)
{
	static const char anonymous[] = "(anonymous namespace)::";
	bool after_parameters = false;
	for (const char *at; *(at = speller->at);) {
		size_t literal = literal_length(at);
		if (ut_starts_with(at, anonymous)) {
			speller->at += strlen(anonymous);
		} else if (ut_starts_with(at, "decltype(") || ut_starts_with(at, "decltype (")) {
			speller->at = skip_group(strchr(at, '('));
		} else if (after_parameters && ut_starts_with(at, REQUIRES)) {
			speller->at = skip_clause(at);
		} else if (literal) {
			pass(speller, at + literal, true);
		} else if (ut_starts_with(at, " [clone ") || ut_starts_with(at, " [_Z") ||
			   ut_starts_with(at, "[abi:")) {
			pass(speller, after(at, ']'), speller->kept & SYM_ORIGIN);
		} else if (ut_starts_with(at, "{unnamed type#")) {
			pass(speller, after(at, '}'), true);
		} else if (ut_starts_with(at, ".<")) { /* Java's constructors */
			pass(speller, after(at, '>'), true);
		} else if (*at == '<' || ut_starts_with(at, " <")) {
			pass_arguments(speller, skip_group(strchr(at, '<')));
		} else if (*at == '(') {
			after_parameters = true;
			pass_parameters(speller);
		} else if (*at == ' ' && !after_parameters && (is_in_word(at[1]) || at[1] == '(')) {
			speller->text.count = 0; /* what came before was the return type */
			speller->at++;
		} else {
			pass(speller, skip_word(at), true);
		}
	}
}

/* Rust, Go, and C++ as perf prints it, without parameters. */
static void spell_generic(struct speller *speller)
{
	bool has_scopes = strstr(speller->name, "::");
	for (const char *at; *(at = speller->at);) {
		size_t literal = literal_length(at);
		bool follows_word = at > speller->name && is_in_word(at[-1]);
		if (literal)
			pass(speller, at + literal, true);
		else if (has_scopes && follows_word && *at == '<')
			pass_arguments(speller, skip_group(at));
		else if (ut_starts_with(at, "::<") && !ut_starts_with(at, "::<impl "))
			pass_arguments(speller, skip_group(at + 2));
		else if (ut_starts_with(at, "[go.shape."))
			pass_arguments(speller, skip_pair(at, "[]"));
		else
			pass(speller, skip_word(at), true);
	}
}

static void spell_script(struct speller *speller, const char *place)
{
	const char *end = place + strlen(place), *start = end;
	for (unsigned left = speller->kept & SYM_ORIGIN ? 2 : 1; left && start; left--)
		start = memrchr(place, '/', (size_t)(start - place));
	/* Other places are modules, such as node:fs/promises. */
	bool is_path = *place == '/' || ut_starts_with(place, "file:");
	pass(speller, place, true);
	speller->at = start && is_path ? start + 1 : place;
	pass(speller, end, true);
}

char *sym_spell(const char *name, unsigned kept)
{
	enum { USUAL_LENGTH = 72 };
	UT_AUTO char *simple = kept & (SYM_TEMPLATES | SYM_PARAMETERS) ? ut_strdup(name) : nullptr;
	if (simple)
		sym_drop_defaults(simple);
	struct speller speller = {simple ? simple : name, simple ? simple : name, kept};
	struct sym_script_name script = sym_split_script_name(speller.name);
	if (!script.place && !strpbrk(name, "(<["))
		return ut_strdup(name);
	ut_reserve(&speller.text, USUAL_LENGTH);
	if (script.place)
		spell_script(&speller, script.place);
	else if (is_cxx_function(speller.name))
		spell_cxx(&speller);
	else
		spell_generic(&speller);
	ut_extend(&speller.text, name, speller.text.count ? 0 : strlen(name));
	ut_push(&speller.text, 0);
	return (char *)speller.text.at;
}

char *sym_brief_name(const char *name)
{
	return sym_spell(name, 0);
}
