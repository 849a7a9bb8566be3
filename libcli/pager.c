#include "libcli/pager.h"

#include <stdatomic.h>
#include <unistd.h>

#include "libcli/child.h"
#include "libcli/terminal.h"
#include "libutil/text.h"

static _Atomic pid_t pager;

/* A line that wraps takes several rows, and the shell's prompt needs one. */
static bool fits(const ut_bytes *bytes, struct cli_terminal terminal)
{
	UT_AUTO char *text = ut_copy(bytes->at, bytes->count);
	size_t rows = 0;
	for (char *rest = text, *line; rows <= terminal.rows && (line = strsep(&rest, "\n"));) {
		size_t width = ut_width(line);
		for (const char *code = line; (code = strchr(code, '\033')); code++)
			width -= UT_MIN(strcspn(code, "m") + 1, width);
		rows += 1 + (width - (width > 0)) / terminal.columns;
	}
	return rows <= terminal.rows;
}

/* Once the pager has been fed it is too late to print the text. Only a plain first word can be looked up. */
static bool is_missing(const char *command)
{
	size_t length = strcspn(command, " \t\n|&;<>()$`\\\"'*?[#~=");
	if (!length || !strchr(" \t", command[length]))
		return false;
	UT_AUTO char *program = ut_copy(command, length);
	UT_AUTO char *found = cli_child_output(
		&(ut_words){(const char *[]){"/bin/sh", "-c", "command -v -- \"$0\"", program, nullptr}});
	return !*found;
}

const char *cli_pager_start(struct ut_output *out)
{
	struct cli_terminal terminal = cli_terminal_of(out->fd);
	const char *chosen = getenv("OPSTACK_PAGER");
	chosen = chosen ? chosen : getenv("PAGER");
	const char *command = chosen ? chosen : (terminal.is_dumb ? "" : "less");
	if (!terminal.columns || !*command || !strcmp(command, "cat") || fits(&out->buffer, terminal))
		return nullptr;
	/* Quit at a short text, pass colours on, and leave the text on the screen. */
	setenv("LESS", "FRX", false);
	setenv("LV", "-c", false);
	int input;
	pid_t child =
		is_missing(command)
			? -1
			: cli_child_feed(&(ut_words){(const char *[]){"/bin/sh", "-c", command, nullptr}},
					 &input);
	if (child < 0)
		return chosen;
	dup2(input, STDOUT_FILENO);
	close(input);
	pager = child;
	return nullptr;
}

void cli_pager_wait(void)
{
	if (!pager)
		return;
	close(STDOUT_FILENO);
	cli_child_wait(pager);
	pager = 0;
}
