#include "libsym/names.h"

#include "libutil/text.h"

char *sym_build_id_text(const void *bytes, size_t size)
{
	static const char digits[] = "0123456789abcdef";
	const uint8_t *byte = bytes;
	char *text = ut_alloc(size * 2 + 1, 1);
	for (size_t i = 0; i < size; i++) {
		text[2 * i] = digits[byte[i] >> 4];
		text[2 * i + 1] = digits[byte[i] & 15];
	}
	if (text[strspn(text, "0")])
		return text;
	free(text);
	return nullptr;
}

char *sym_module_name(const char *path)
{
	static const char *const endings[] = {".ko", ".ko.xz", ".ko.gz", ".ko.zst", ".ko.debug"};
	const char *name = ut_base_name(path);
	size_t length = strlen(name);
	if (length > 2 && name[0] == '[' && name[length - 1] == ']')
		return ut_copy(name + 1, length - 2);
	for (size_t i = 0; i < UT_COUNT(endings); i++)
		if (ut_ends_with(name, endings[i]))
			return ut_copy(name, length - strlen(endings[i]));
	return nullptr;
}

bool sym_same_module(const char *a, const char *b)
{
	for (; *a && *b; a++, b++)
		if (*a != *b && !(strchr("-_", *a) && strchr("-_", *b)))
			return false;
	return *a == *b;
}

bool sym_is_thread_root(const char *symbol)
{
	static const char *const roots[] = {
		"main",		 "_start", "_dl_start_user", "__libc_start_main", "__libc_start_call_main",
		"start_thread",	 "clone",  "clone3",	     "__clone",		  "__clone3",
		"runtime.goexit"};
	for (size_t i = 0; symbol && i < UT_COUNT(roots); i++)
		if (!strcmp(symbol, roots[i]))
			return true;
	return false;
}

bool sym_is_anonymous(const char *path)
{
	static const char *const prefixes[] = {"//anon", "/dev/zero", "/anon_hugepage", "/SYSV", "/memfd:"};
	for (size_t i = 0; i < UT_COUNT(prefixes); i++)
		if (ut_starts_with(path, prefixes[i]))
			return true;
	return !*path || ut_starts_with(ut_base_name(path), "libhugetlbfs.tmp.") ||
	       (path[0] == '[' && strcmp(path, "[vdso]") != 0);
}
