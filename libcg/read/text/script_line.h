/* The grammar of one line of `perf script`. Any field may be missing:
 *
 *	COMMAND PID/TID [CPU] MISC DATE TIME: PERIOD EVENT: DETAILS FRAME TRAILER
 *		FRAME
 *
 * where a FRAME is ADDRESS SYMBOL+0xOFFSET (IMAGE+0xOFFSET). Commands, symbols and images hold anything. */
#ifndef CG_SCRIPT_LINE_H
#define CG_SCRIPT_LINE_H

#include <stddef.h>
#include <stdint.h>

struct tx_span {
	const char *start, *end;
};

static inline size_t tx_length(struct tx_span span)
{
	return (size_t)(span.end - span.start);
}

bool tx_span_is(struct tx_span span, const char *text);

/* The fields that nothing but a heading has, the most telling last. */
enum tx_anchor { TX_NO_ANCHOR, TX_CPU, TX_EVENT, TX_TIME };

struct tx_heading {
	struct tx_span comm, event;
	uint32_t pid, tid, cpu; /* UINT32_MAX if missing */
	uint64_t time, period;
	enum tx_anchor anchor;
	const char *record; /* what follows PERF_RECORD_, if this is no sample */
	const char *frame;  /* the sample's own, with what follows it; or nullptr */
};

/* Any line has a reading as a heading, if only as a command. It ends at a NUL or a line break. */
void tx_parse_heading(const char *line, struct tx_heading *heading);

struct tx_frame {
	uint64_t address;
	struct tx_span symbol, image;
};

/* Splits TEXT, which starts with the address. */
bool tx_parse_frame(struct tx_span text, bool may_have_image, struct tx_frame *frame);
/* The frame at the start of TEXT, without the fields that follow it on a heading. */
struct tx_span tx_without_trailer(const char *text);
/* Is this one of the lines that follow a frame or a chain: source, registers, branches, instructions? */
bool tx_is_annotation(const char *line);

#endif
