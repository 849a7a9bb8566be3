#include "libcg/read/perf/waits/tracepoints.h"

#include <traceevent/event-parse.h>

static const struct known {
	const char *name;
	enum pf_role role;
	const char *fields[PF_RAW_MEANINGS];
} known[] = {
	{"sched_switch", PF_TRACES_SWITCHES, {"prev_pid", "next_pid", "prev_state", "common_flags"}},
	{"sched_waking", PF_TRACES_WAKE_UPS, {"common_pid", "pid", nullptr, "common_flags"}},
	/* It comes later, so it counts only without the other. */
	{"sched_wakeup", PF_TRACES_WAKE_UPS, {"common_pid", "pid", nullptr, "common_flags"}},
};

static struct pf_raw_field low_bits_of(const struct tep_format_field *field, bool is_big_endian)
{
	uint32_t size = UT_MIN((uint32_t)field->size, 4), start = (uint32_t)field->offset;
	start += is_big_endian ? (uint32_t)field->size - size : 0;
	uint32_t before = UT_MIN(start % 4, 4 - size);
	return (struct pf_raw_field){start - before, 8 * (is_big_endian ? 4 - size - before : before) % 32,
				     (uint32_t)(((uint64_t)1 << 8 * size) - 1)};
}

static void describe(const struct pf_header *header, struct pf_attr *attr, struct tep_event *event,
		     const struct known *kind)
{
	for (size_t i = 0; i < PF_RAW_MEANINGS; i++) {
		const struct tep_format_field *field =
			kind->fields[i] ? tep_find_any_field(event, kind->fields[i]) : nullptr;
		if (field)
			attr->raw[i] = low_bits_of(field, header->swap != UT_HOST_BIG_ENDIAN);
		else if (kind->fields[i])
			return;
	}
	attr->role = kind->role;
}

static void parse_format(struct pf_header *header, struct ut_cursor text, const struct known *kind)
{
	enum { LONGEST_FORMAT = 16384 };
	/* How the kernel prints an event is of no use here, and is most of the work. */
	static const char printing[] = "print fmt:";
	const uint8_t *end =
		memmem(text.at, UT_MIN(ut_left(&text), LONGEST_FORMAT), printing, strlen(printing));
	UT_AUTO char *format = ut_format("%.*s%s \"\"\n", end ? (int)(end - text.at) : 0, text.at, printing);
	struct tep_handle *parser = tep_alloc();
	if (!parser)
		ut_out_of_memory();
	struct tep_event *event = nullptr;
	if (!tep_parse_format(parser, &event, format, strlen(format), "sched")) {
		ut_each (attr, &header->attrs)
			if (attr->type == PF_TRACEPOINT && attr->config == (uint64_t)event->id &&
			    attr->fields & PF_RAW)
				describe(header, attr, event, kind);
	}
	tep_free(parser);
}

static void skip_text(struct ut_cursor *in)
{
	ut_text(in);
}

/* Each kind is parsed once: UNSEEN has a bit for those that are left. */
static void read_formats(struct pf_header *header, struct ut_cursor *in, unsigned *unseen)
{
	for (uint32_t count = ut_u32(in); count && !in->overrun; count--) {
		struct ut_cursor text = ut_slice(in, ut_u64(in));
		for (size_t i = 0; i < UT_COUNT(known); i++) {
			struct ut_cursor name = text;
			if (*unseen >> i & 1 && ut_skip(&name, "name: ", strlen("name: ")) &&
			    ut_skip(&name, known[i].name, strlen(known[i].name)) && ut_skip(&name, "\n", 1)) {
				parse_format(header, text, &known[i]);
				*unseen &= ~(1U << i);
			}
		}
	}
}

void pf_find_tracepoints(struct pf_header *header)
{
	static const char magic[] = "\027\010\104tracing";
	struct ut_cursor in = ut_cursor(header->tracing_data.at, header->tracing_data.count, header->swap);
	if (!ut_skip(&in, magic, strlen(magic)))
		return;
	skip_text(&in);		    /* the version */
	ut_take(&in, 1 + 1 + 4, 1); /* the byte order, and the sizes of a long and of a page */
	for (int ring_header = 0; ring_header < 2; ring_header++) {
		skip_text(&in);
		ut_take(&in, ut_u64(&in), 1);
	}
	unsigned unseen = ~0U;
	read_formats(header, &in, &unseen); /* ftrace's own */
	for (uint32_t systems = ut_u32(&in); systems && !in.overrun; systems--) {
		skip_text(&in);
		read_formats(header, &in, &unseen);
	}
}
