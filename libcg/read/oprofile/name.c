/* The names of sample files: APP/{dep}/IMAGE/{cg}/CALLEE/EVENT.COUNT.MASK.TGID.TID.CPU, or flat. */
#include "libcg/read/oprofile/oprofile.h"
#include "libutil/text.h"

static bool parse_region(const char *text, struct op_part *part)
{
	uint64_t tgid;
	if (!ut_scan_number(&text, 10, &tgid) || *text++ != '.' || !ut_scan_number(&text, 16, &part->start) ||
	    *text++ != '.' || !ut_parse_number(text, 16, &part->end))
		return false;
	part->tgid = (uint32_t)tgid;
	return true;
}

static bool parse_part(const char *whole, char *text, struct ut_pool *pool, struct op_part *part)
{
	if (ut_starts_with(text, "{root}/")) {
		*part = (struct op_part){.marker = OP_ROOT, .name = ut_intern(pool, text + strlen("{root}"))};
		return true;
	}
	if (ut_starts_with(text, "{kern}/")) {
		*part = (struct op_part){.marker = OP_KERN,
					 .name = ut_intern(pool, text + strlen("{kern}/"))};
		return true;
	}
	char *close = strstr(text, "}/");
	if (!close || !(ut_starts_with(text, "{anon:") || ut_starts_with(text, "{anon}")))
		return false;
	*close = 0;
	const char *colon = strchr(text, ':');
	*part = (struct op_part){.marker = OP_ANON,
				 .name = ut_intern(pool, colon ? colon + 1 : "anon"),
				 .prefix = (size_t)(close + 2 - whole)};
	return parse_region(close + 2, part);
}

/* Ends TEXT before SEPARATOR and returns what follows; nullptr if it is not there. */
static char *cut_at(char *text, const char *separator)
{
	char *at = strstr(text, separator);
	if (!at)
		return nullptr;
	*at = 0;
	return at + strlen(separator);
}

/* From the right, since an event's name may hold dots. */
static bool parse_leaf(char *leaf, struct ut_pool *pool, struct op_name *name)
{
	static const enum cg_number_tag fields[] = {CG_CPU, CG_TID, CG_TGID, CG_UNIT_MASK, CG_PERIOD};
	for (size_t i = 0; i < UT_COUNT(fields); i++) {
		char *dot = strrchr(leaf, '.');
		uint64_t number = CG_NONE;
		if (!dot || (strcmp(dot + 1, "all") != 0 && !ut_parse_number(dot + 1, 10, &number)))
			return false;
		name->numbers[fields[i]] = (uint32_t)number;
		*dot = 0;
	}
	name->event = ut_intern(pool, leaf);
	return *leaf;
}

static bool parse_tree_name(char *text, struct ut_pool *pool, struct op_name *name)
{
	char *leaf = strrchr(text, '/');
	if (!leaf)
		return false;
	*leaf++ = 0;
	char *callee = cut_at(text, "/{cg}/"), *image = cut_at(text, "/{dep}/");
	if (!parse_leaf(leaf, pool, name) || !parse_part(text, text, pool, &name->app))
		return false;
	name->image = name->app;
	return (!image || parse_part(text, image, pool, &name->image)) &&
	       (!callee || parse_part(text, callee, pool, &name->callee));
}

/* }opt}app}}}opt}libx.so#0 */
static bool parse_flat_name(char *text, struct ut_pool *pool, struct op_name *name)
{
	char *hash = strrchr(text, '#');
	uint64_t counter;
	if (!hash || !ut_parse_number(hash + 1, 10, &counter))
		return false;
	*hash = 0;
	for (char *at = text; (at = strchr(at, '}'));)
		*at = '/';
	char *image = strstr(text, "///");
	name->app = (struct op_part){
		.marker = OP_ROOT,
		.name = ut_pool_put(pool, text, image ? (size_t)(image - text) : strlen(text))->text};
	name->image = (struct op_part){.marker = OP_ROOT, .name = ut_intern(pool, image ? image + 2 : text)};
	return true;
}

bool op_parse_name(const char *path, struct ut_pool *pool, struct op_name *name)
{
	UT_AUTO char *text = ut_strdup(path);
	*name = (struct op_name){.numbers = {CG_NONE, CG_NONE, CG_NONE, CG_NONE, CG_NONE}};
	return text[0] == '}' ? parse_flat_name(text, pool, name) : parse_tree_name(text, pool, name);
}
