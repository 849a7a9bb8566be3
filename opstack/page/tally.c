#include "opstack/page/tally.h"

#include "libutil/sort.h"

/* A key has, from the top: the chain, the thread or track, the side, the activity and the cell. */
enum {
	ACTIVITY_SHIFT = 12,
	SIDE_SHIFT = ACTIVITY_SHIFT + 5,
	THREAD_SHIFT = SIDE_SHIFT + 1,
	CHAIN_SHIFT = THREAD_SHIFT + 22
};
static_assert(CG_ACTIVITIES <= 1 << (SIDE_SHIFT - ACTIVITY_SHIFT), "an activity fits its bits");

static uint64_t low_bits(uint64_t key, unsigned count)
{
	return key % ((uint64_t)1 << count);
}

static uint64_t cell_at(const struct time_grid *grid, uint64_t elapsed)
{
	return UT_MIN(elapsed / grid->cell, grid->cells - 1);
}

static void add_record(struct tally_record *sum, const struct tally_record *record)
{
	sum->samples += record->samples;
	sum->weight = (int64_t)((uint64_t)sum->weight + (uint64_t)record->weight);
	sum->flow += record->flow;
}

static inline void put_record(struct tally *tally, struct tally_record record)
{
	size_t *place = &tally->recent[ut_mix(record.key, record.token) % UT_COUNT(tally->recent)];
	struct tally_record *known = *place < tally->records.count ? &tally->records.at[*place] : nullptr;
	if (known && known->key == record.key && known->token == record.token) {
		add_record(known, &record);
		return;
	}
	*place = tally->records.count;
	ut_push(&tally->records, record);
}

void tally_add(struct tally *tally, const struct time_grid *grid, struct tally_place place,
	       struct cg_count count, bool lasts)
{
	uint64_t key = (uint64_t)place.thread << THREAD_SHIFT | place.side << SIDE_SHIFT |
		       place.activity << ACTIVITY_SHIFT;
	bool has_time = grid->cells && place.time != CG_UNTIMED;
	uint64_t start = place.time - UT_MIN(place.time, grid->from),
		 first = has_time ? cell_at(grid, start) : grid->cells;
	uint64_t last = has_time && lasts && count.weight > place.early
				? cell_at(grid, start + count.weight - place.early - 1)
				: first;
	if (last <= first) {
		put_record(tally, (struct tally_record){key | first, count.samples, (int64_t)count.weight, 0,
							place.token});
		return;
	}
	uint64_t head = (first + 1) * grid->cell - start + place.early;
	put_record(tally, (struct tally_record){key | first, count.samples, (int64_t)head, 1, place.token});
	put_record(tally, (struct tally_record){key | last, 0,
						(int64_t)(count.weight - head - (last - first) * grid->cell),
						-1, place.token});
}

void tally_renumber(struct tally *tally, const struct tally_chain *chains, const uint32_t *tracks)
{
	ut_each (record, &tally->records) {
		struct tally_chain chain = chains ? chains[record->token] : (struct tally_chain){};
		uint64_t track = tracks ? tracks[record->key >> THREAD_SHIFT] : 0;
		record->key = (uint64_t)chain.number << CHAIN_SHIFT | track << THREAD_SHIFT |
			      (uint64_t)chain.activity << ACTIVITY_SHIFT |
			      low_bits(record->key, THREAD_SHIFT);
	}
	ut_sort_keyed(&tally->records);
}

/* Takes the records with the least key from after each of the PLACES. False at the end. */
static bool take_next(const struct tally *tallies, size_t count, size_t *places, struct tally_record *sum)
{
	*sum = (struct tally_record){UINT64_MAX};
	for (size_t i = 0; i < count; i++)
		if (places[i] < tallies[i].records.count)
			sum->key = UT_MIN(sum->key, tallies[i].records.at[places[i]].key);
	for (size_t i = 0; i < count; i++) {
		for (;
		     places[i] < tallies[i].records.count && tallies[i].records.at[places[i]].key == sum->key;
		     places[i]++) {
			add_record(sum, &tallies[i].records.at[places[i]]);
		}
	}
	return sum->key != UINT64_MAX;
}

/* The sign is the lowest bit. It is exact for a reader that has only doubles, up to 2^52. */
static void put_signed(struct ut_output *out, int64_t number)
{
	ut_put_varint(out, number < 0 ? -(uint64_t)number * 2 + 1 : (uint64_t)number * 2);
}

size_t tally_write(struct tally *tallies, size_t count, const uint64_t *periods, struct ut_output *out)
{
	enum { CHAIN, TAG, CELL, SAMPLES, WEIGHT, FLOW, COLUMNS };
	struct ut_output columns[COLUMNS] = {};
	UT_AUTO size_t *places = ut_alloc(count, sizeof(*places));
	size_t written = 0;
	uint64_t last = 0;
	for (struct tally_record sum; take_next(tallies, count, places, &sum); last = sum.key, written++) {
		bool continues = sum.key >> ACTIVITY_SHIFT == last >> ACTIVITY_SHIFT;
		ut_put_varint(&columns[CHAIN], (sum.key >> CHAIN_SHIFT) - (last >> CHAIN_SHIFT));
		ut_put_varint(&columns[TAG], low_bits(sum.key, CHAIN_SHIFT) >> ACTIVITY_SHIFT);
		ut_put_varint(&columns[CELL], continues ? sum.key - last : low_bits(sum.key, ACTIVITY_SHIFT));
		ut_put_varint(&columns[SAMPLES], sum.samples);
		put_signed(&columns[WEIGHT], (int64_t)((uint64_t)sum.weight -
						       sum.samples * periods[sum.key >> SIDE_SHIFT & 1]));
		put_signed(&columns[FLOW], sum.flow);
	}
	for (size_t i = 0; i < COLUMNS; i++) {
		ut_write(out, columns[i].buffer.at, columns[i].buffer.count);
		free(columns[i].buffer.at);
	}
	return written;
}
