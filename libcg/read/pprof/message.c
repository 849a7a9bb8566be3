#include "libcg/read/pprof/message.h"

struct pp_numbers pp_numbers_of(struct ut_cursor message)
{
	struct pp_numbers numbers = {};
	for (struct pp_field field; pp_next_field(&message, &field);)
		if (field.number < UT_COUNT(numbers.of))
			numbers.of[field.number] = field.value;
	return numbers;
}

void pp_add_repeated(struct pp_field field, ut_u64s *list, size_t most)
{
	if (!field.has_bytes)
		ut_push(list, field.value);
	while (ut_left(&field.bytes) && list->count <= most)
		ut_push(list, ut_uleb(&field.bytes));
}

bool pp_is_message(struct ut_cursor head, bool is_all)
{
	enum { FIELDS_TESTED = 16 };
	/* Text can pass for a few fields by chance, but not without a control byte. */
	bool has_control_byte = false;
	for (const uint8_t *at = head.at; at < head.end && !has_control_byte; at++)
		has_control_byte = *at <= '\b';
	size_t tested = 0, messages = 0;
	for (struct pp_field field;
	     has_control_byte && tested < FIELDS_TESTED && pp_next_field(&head, &field); tested++) {
		bool holds_bytes = field.number <= PPROF_STRING || field.number == PPROF_PERIOD_TYPE;
		if (!field.number || (field.number < PPROF_LAST_FIELD && field.number != PPROF_COMMENT &&
				      field.has_bytes != holds_bytes))
			return false;
		messages += holds_bytes;
	}
	/* The head may end inside a deep stack. */
	return messages >= 3 || (messages && !is_all && head.overrun && !ut_left(&head));
}

static void index_field(struct pp_message *message, struct pp_field field)
{
	pp_table *tables[] = {[PPROF_MAPPING] = &message->mappings,
			      [PPROF_LOCATION] = &message->locations,
			      [PPROF_FUNCTION] = &message->functions};
	if (field.number == PPROF_SAMPLE_TYPE) {
		ut_push(&message->types, pp_numbers_of(field.bytes));
	} else if (field.number == PPROF_PERIOD_TYPE) {
		message->period_type = pp_numbers_of(field.bytes);
	} else if (field.number == PPROF_STRING) {
		ut_push(&message->strings, ut_pool_put(&message->pool, (const char *)field.bytes.at,
						       ut_text_length(&field.bytes))
						   ->text);
	} else if (field.number == PPROF_COMMENT || field.number == PPROF_OWN_NOTE) {
		pp_add_repeated(field, &message->notes, SIZE_MAX);
	} else if (field.number < UT_COUNT(tables) && tables[field.number]) {
		struct pp_entry *entry =
			ut_map_put(tables[field.number], pp_numbers_of(field.bytes).of[PPROF_ID]);
		message->repeats_ids |= entry->message.at != nullptr;
		entry->message = field.bytes;
	} else if (field.number < PPROF_LAST_FIELD) {
		message->numbers.of[field.number] = field.value;
	}
}

void pp_message_index(struct pp_message *message, struct ut_cursor whole)
{
	for (struct pp_field field; pp_next_field(&whole, &field);)
		index_field(message, field);
	message->is_cut = whole.overrun;
}

void pp_message_free(struct pp_message *message)
{
	free(message->strings.at);
	free(message->types.at);
	free(message->notes.at);
	ut_map_free(&message->mappings);
	ut_map_free(&message->locations);
	ut_map_free(&message->functions);
	ut_pool_free(&message->pool);
}

const char *pp_string(const struct pp_message *message, uint64_t number)
{
	return number && number < message->strings.count && *message->strings.at[number]
		       ? message->strings.at[number]
		       : nullptr;
}
