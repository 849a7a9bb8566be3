#include "table.h"

void table_clear(struct table *table)
{
	for (size_t i = 0; i < TABLE_SIZE; i++)
		table->counts[i] = 0;
}

static inline __attribute__((always_inline)) int is_taken(const struct table *table, size_t slot,
							  unsigned hash)
{
	return table->counts[slot] && table->hashes[slot] != hash;
}

static size_t find_slot(const struct table *table, unsigned hash)
{
	size_t slot = hash % TABLE_SIZE;
	while (is_taken(table, slot, hash))
		slot = (slot + 1) % TABLE_SIZE;
	return slot;
}

void table_add(struct table *table, const char *word, size_t length,
	       unsigned (*hash)(const char *word, size_t length))
{
	unsigned value = hash(word, length);
	size_t slot = find_slot(table, value);
	table->hashes[slot] = value;
	table->counts[slot]++;
}

unsigned table_most_frequent(const struct table *table)
{
	unsigned most = 0;
	for (size_t i = 0; i < TABLE_SIZE; i++)
		most = table->counts[i] > most ? table->counts[i] : most;
	return most;
}
