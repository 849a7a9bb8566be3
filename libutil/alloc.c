#include "libutil/alloc.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

void (*ut_on_out_of_memory)(void);

void ut_out_of_memory(void)
{
	if (ut_on_out_of_memory)
		ut_on_out_of_memory();
	abort();
}

static void *checked(void *block)
{
	if (!block)
		ut_out_of_memory();
	return block;
}

void *ut_alloc(size_t count, size_t size)
{
	return checked(calloc(count ? count : 1, size));
}

void *ut_resize(void *block, size_t count, size_t size)
{
	return checked(reallocarray(block, count ? count : 1, size));
}

void *ut_alloc_lines(size_t count, size_t size)
{
	void *block = checked(aligned_alloc(128, count * size));
	ut_prefault(block, count * size);
	return memset(block, 0, count * size);
}

void ut_prefault(void *block, size_t size)
{
	enum { PAGE = 4096, WORTH_A_CALL = 16 * PAGE, POPULATE_WRITE = 23 /* since Linux 5.14 */ };
	size_t before = (uintptr_t)block % PAGE;
	if (size >= WORTH_A_CALL)
		madvise((char *)block - before, size + before, POPULATE_WRITE);
}

void *ut_copy(const void *data, size_t size)
{
	char *copy = ut_resize(nullptr, size + 1, 1);
	if (size)
		memcpy(copy, data, size);
	copy[size] = 0;
	return copy;
}

char *ut_strdup(const char *text)
{
	return ut_copy(text, strlen(text));
}

char *ut_vformat(const char *format, va_list args)
{
	char *text;
	if (vasprintf(&text, format, args) < 0)
		ut_out_of_memory();
	return text;
}

char *ut_format(const char *format, ...)
{
	va_list args;
	va_start(args, format);
	char *text = ut_vformat(format, args);
	va_end(args);
	return text;
}

void ut_append(char **text, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	UT_AUTO char *tail = ut_vformat(format, args);
	va_end(args);
	size_t length = *text ? strlen(*text) : 0, added = strlen(tail) + 1;
	*text = ut_resize(*text, length + added, 1);
	memcpy(*text + length, tail, added);
}

void ut_append_item(char **list, const char *item)
{
	ut_append(list, "%s%s", *list ? ", " : "", item);
}

void ut_free_variable(void *variable)
{
	free(*(void **)variable);
}

struct ut_arena_block {
	struct ut_arena_block *older;
	long long data[];
};

void *ut_arena_copy(struct ut_arena *arena, const void *data, size_t size)
{
	size_t padded = (size + 8) & ~(size_t)7;
	if (padded > arena->left) {
		size_t room = UT_MAX(padded, arena->blocks ? 65536 : 1024);
		struct ut_arena_block *block = ut_resize(nullptr, sizeof(*block) + room, 1);
		block->older = arena->blocks;
		*arena = (struct ut_arena){block, (char *)block->data, room};
	}
	char *copy = arena->next;
	arena->next += padded;
	arena->left -= padded;
	if (size)
		memcpy(copy, data, size);
	copy[size] = 0;
	return copy;
}

void ut_arena_free(struct ut_arena *arena)
{
	for (struct ut_arena_block *block = arena->blocks, *older; block; block = older) {
		older = block->older;
		free(block);
	}
	*arena = (struct ut_arena){};
}
