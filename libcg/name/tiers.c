#include "libcg/name/tiers.h"

#include "libsym/runtimes.h"

struct symbol {
	const char *key;
	const char *plain; /* interned; nullptr if it has no mark */
};

struct function {
	const char *key; /* the plain name */
	const char *first;
	bool has_several;
};

void cg_merge_tiers(cg_inline_levels *const *lists, size_t count, struct ut_pool *strings)
{
	UT_MAP(struct symbol) symbols = {};
	UT_MAP(struct function) functions = {};
	for (size_t i = 0; i < count; i++) {
		ut_each (level, lists[i]) {
			const char *text = level->function.text;
			size_t known = symbols.count;
			if (!text || ut_map_id(&symbols, text) < known)
				continue;
			UT_AUTO char *plain = sym_without_tier(text);
			ut_last(&symbols).plain = ut_intern(strings, plain);
			struct function *function = ut_map_put(&functions, ut_last(&symbols).plain);
			function->first = function->first ? function->first : text;
			function->has_several |= plain && strcmp(function->first, text) != 0;
		}
	}
	for (size_t i = 0; i < count; i++) {
		ut_each (level, lists[i]) {
			const struct symbol *symbol = ut_map_get(&symbols, level->function.text);
			if (!symbol || !ut_map_get(&functions, symbol->plain)->has_several)
				continue;
			level->name.text = level->name.text == symbol->key ? symbol->plain : level->name.text;
			level->function.text = symbol->plain;
		}
	}
	ut_map_free(&symbols);
	ut_map_free(&functions);
}
