/* Memory: checked allocation, scope guards and an arena. */
#ifndef UT_ALLOC_H
#define UT_ALLOC_H

#include <stdarg.h>
#include <stddef.h>

#define UT_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define UT_MIN(a, b) ((a) < (b) ? (a) : (b))
#define UT_MAX(a, b) ((a) > (b) ? (a) : (b))
/* The three-way comparison that qsort wants. */
#define UT_ORDER(a, b) (((a) > (b)) - ((a) < (b)))
#define UT_PRINTF(string, first) [[gnu::format(printf, string, first)]]

/* The program's way to end when memory runs out. It must not return. */
extern void (*ut_on_out_of_memory)(void);

/* None of these returns nullptr. */
[[gnu::returns_nonnull]] void *ut_alloc(size_t count, size_t size); /* zero-filled */
[[gnu::returns_nonnull]] void *ut_resize(void *block, size_t count, size_t size);
[[gnu::returns_nonnull]] void *ut_copy(const void *data, size_t size); /* adds a NUL */
[[gnu::returns_nonnull]] char *ut_strdup(const char *text);
UT_PRINTF(1, 2) [[gnu::returns_nonnull]] char *ut_format(const char *format, ...);
UT_PRINTF(1, 0) [[gnu::returns_nonnull]] char *ut_vformat(const char *format, va_list args);
/* For arrays with an element for each thread, whose type is marked so that no two share a line. */
#define UT_OWN_CACHE_LINES [[gnu::aligned(128)]]
[[gnu::returns_nonnull]] void *ut_alloc_lines(size_t count, size_t size);
/* Says that all of a new block will be written, which spares a fault for each page. */
void ut_prefault(void *block, size_t size);
[[noreturn]] void ut_out_of_memory(void);

/* Adds to the end of the allocated string *TEXT, which may be nullptr. */
UT_PRINTF(2, 3) void ut_append(char **text, const char *format, ...);
/* Adds ITEM to a comma-separated list. */
void ut_append_item(char **list, const char *item);

/* Frees a pointer variable when it goes out of scope. */
#define UT_AUTO [[gnu::cleanup(ut_free_variable)]]
void ut_free_variable(void *variable);

/* Many small objects that die together. A zeroed arena is empty. */
struct ut_arena {
	struct ut_arena_block *blocks;
	char *next;
	size_t left;
};

/* Copies SIZE bytes and adds a NUL. The copy is aligned for any integer. */
void *ut_arena_copy(struct ut_arena *arena, const void *data, size_t size);
void ut_arena_free(struct ut_arena *arena);

#endif
