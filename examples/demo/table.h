#ifndef TABLE_H
#define TABLE_H

#include <stddef.h>

enum { TABLE_SIZE = 1 << 14 };

struct table {
	unsigned hashes[TABLE_SIZE], counts[TABLE_SIZE];
};

void table_clear(struct table *table);
void table_add(struct table *table, const char *word, size_t length,
	       unsigned (*hash)(const char *word, size_t length));
unsigned table_most_frequent(const struct table *table);

#endif
