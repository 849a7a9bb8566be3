#include "libsym/jit/java.h"

#include "libutil/text.h"

/* Appends the type at *AT and steps over it. */
static bool append_type(const char **at, char **text)
{
	static const char letters[] = "BCDFIJSZV";
	static const char *const words[] = {"byte", "char",  "double",	"float", "int",
					    "long", "short", "boolean", "void"};
	size_t dimensions = strspn(*at, "[");
	const char *type = *at + dimensions, *letter = *type ? strchr(letters, *type) : nullptr,
		   *end = *type == 'L' ? strchr(type, ';') : type;
	if (!end || (!letter && *type != 'L'))
		return false;
	UT_AUTO char *name =
		letter ? ut_strdup(words[letter - letters]) : ut_copy(type + 1, (size_t)(end - type - 1));
	for (char *slash = name; (slash = strchr(slash, '/'));)
		*slash = '.';
	ut_append(text, "%s", name);
	while (dimensions--)
		ut_append(text, "[]");
	*at = end + 1;
	return true;
}

char *sym_java_name(const char *symbol)
{
	UT_AUTO char *call = nullptr, *result = nullptr;
	const char *at = symbol, *open = strchr(symbol, '(');
	if (!open || *at != 'L' || !append_type(&at, &call) || at >= open)
		return nullptr;
	ut_append(&call, ".%.*s(", (int)(open - at), at);
	for (at = open + 1; *at != ')';) {
		ut_append(&call, "%s", at == open + 1 ? "" : ", ");
		if (!append_type(&at, &call))
			return nullptr;
	}
	at++;
	return append_type(&at, &result) && !*at ? ut_format("%s %s)", result, call) : nullptr;
}
