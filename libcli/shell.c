#include "libcli/shell.h"

#include "libutil/text.h"

void cli_put_shell_word(struct ut_output *out, const char *word)
{
	UT_AUTO char *text = ut_printable(word);
	bool is_plain =
		*text &&
		!text[strspn(text,
			     "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._+-,:=@")];
	ut_puts(out, is_plain ? " " : " '");
	for (const char *at = text; *at; at++) {
		if (*at == '\'')
			ut_puts(out, "'\\''");
		else
			ut_putc(out, *at);
	}
	ut_puts(out, is_plain ? "" : "'");
}
