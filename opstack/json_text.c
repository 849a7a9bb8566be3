#include "opstack/json_text.h"

#include "libcg/cg.h"
#include "libutil/text.h"

void json_string(struct ut_output *out, const char *text)
{
	if (!text) {
		ut_puts(out, "null");
		return;
	}
	ut_putc(out, '"');
	while (*text) {
		size_t plain = 0;
		while (text[plain] >= ' ' && text[plain] < 0x7f && text[plain] != '"' && text[plain] != '\\')
			plain++;
		uint8_t byte = (uint8_t)*text;
		if (!plain && byte >= 0x80)
			plain = ut_printable_length(text);
		if (plain)
			ut_write(out, text, plain);
		else if (byte == '"' || byte == '\\')
			ut_printf(out, "\\%c", byte);
		else /* JSON has no way to write a byte that is not a character */
			ut_printf(out, byte < 0x80 ? "\\u%04x" : "\\\\x%02x", byte);
		text += plain ? plain : 1;
	}
	ut_putc(out, '"');
}

void json_key(struct ut_output *out, const char *key)
{
	ut_puts(out, ", \"");
	ut_puts(out, key);
	ut_puts(out, "\": ");
}

void json_text(struct ut_output *out, const char *key, const char *text)
{
	json_key(out, key);
	json_string(out, text);
}

void json_number(struct ut_output *out, const char *key, uint64_t number)
{
	json_key(out, key);
	ut_put_number(out, number, 0);
}

void json_optional(struct ut_output *out, const char *key, uint32_t number)
{
	if (number == CG_NONE)
		json_text(out, key, nullptr);
	else
		json_number(out, key, number);
}

void json_flag(struct ut_output *out, const char *key, bool is_set)
{
	json_key(out, key);
	ut_puts(out, is_set ? "true" : "false");
}
