/* What a terminal can show. */
#ifndef CLI_TERMINAL_H
#define CLI_TERMINAL_H

#include <stddef.h>

struct cli_terminal {
	size_t rows, columns;
	bool is_dumb, has_colour;
};

/* All is zero if FD is no terminal. */
struct cli_terminal cli_terminal_of(int fd);

#endif
