#include "libcli/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "libutil/text.h"

struct cli_terminal cli_terminal_of(int fd)
{
	if (!isatty(fd))
		return (struct cli_terminal){};
	struct winsize size = {};
	ioctl(fd, TIOCGWINSZ, &size);
	const char *no_colour = getenv("NO_COLOR");
	bool is_dumb = !ut_compare_text(getenv("TERM"), "dumb");
	return (struct cli_terminal){size.ws_row ? size.ws_row : 24, size.ws_col ? size.ws_col : 80, is_dumb,
				     !is_dumb && !(no_colour && *no_colour)};
}
