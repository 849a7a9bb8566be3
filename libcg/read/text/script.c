/* Reads the output of `perf script`:
 *
 *	COMMAND [PID/]TID [[CPU]] TIME: PERIOD EVENT: [ADDRESS SYMBOL (IMAGE)]
 *		ADDRESS SYMBOL[+0xOFFSET] (IMAGE)
 *
 * Any field may be missing, and commands and symbols hold blanks. */
#include <ctype.h>

#include "libcg/event.h"
#include "libcg/read/named.h"
#include "libcg/read/text/text.h"
#include "libutil/text.h"

struct word {
	const char *start, *end;
};

struct heading {
	struct word comm, event;
	uint32_t pid, tid, cpu;
	uint64_t time, period;
	bool has_time;
	const char *rest;
};

struct state {
	uint64_t first_time;
	atomic_bool has_chains;
};

static struct word word_after(const char *at)
{
	at += strspn(at, " \t");
	return (struct word){at, at + strcspn(at, " \t\r\n")};
}

static struct word word_before(const char *line, const char *at)
{
	while (at > line && at[-1] == ' ')
		at--;
	struct word word = {at, at};
	while (word.start > line && word.start[-1] != ' ')
		word.start--;
	return word;
}

static bool is_number(struct word word, uint64_t *number)
{
	return ut_scan_number(&word.start, 10, number) && word.start == word.end;
}

static bool is_time(struct word word, uint64_t *time)
{
	uint64_t seconds, fraction;
	if (!ut_scan_number(&word.start, 10, &seconds) || *word.start++ != '.')
		return false;
	const char *digits = word.start;
	if (!ut_scan_number(&word.start, 10, &fraction) || *word.start != ':' || word.start + 1 != word.end)
		return false;
	for (ptrdiff_t scale = word.start - digits; scale < 9; scale++)
		fraction *= 10;
	*time = seconds * 1000000000 + fraction;
	return true;
}

static bool is_task(struct word word, struct heading *heading)
{
	uint64_t ids[2] = {CG_ALL, CG_ALL};
	size_t count = 0;
	do {
		bool is_none = ut_starts_with(word.start, "-1");
		word.start += is_none ? 2 : 0;
		if (!is_none && !ut_scan_number(&word.start, 10, &ids[count]))
			return false;
	} while (++count < 2 && *word.start == '/' && word.start++);
	if (word.start != word.end)
		return false;
	heading->pid = (uint32_t)ids[0];
	heading->tid = (uint32_t)ids[count - 1];
	return true;
}

/* Reads what stands before END, from the right. Returns whether there was a task or a cpu. */
static bool read_owner(const char *line, const char *end, struct heading *heading)
{
	uint64_t cpu;
	struct word word = word_before(line, end);
	bool has_cpu = word.end - word.start > 2 && *word.start == '[' && word.end[-1] == ']' &&
		       is_number((struct word){word.start + 1, word.end - 1}, &cpu);
	if (has_cpu) {
		heading->cpu = (uint32_t)cpu;
		word = word_before(line, word.start);
	}
	bool has_task = is_task(word, heading);
	heading->comm = (struct word){line, has_task ? word_before(line, word.start).end : word.end};
	return has_cpu || has_task;
}

static bool is_event(struct word word)
{
	return word.end - word.start > 1 && word.end[-1] == ':';
}

static bool parse_heading(const char *line, struct heading *heading)
{
	*heading = (struct heading){
		.pid = CG_ALL, .tid = CG_ALL, .cpu = CG_ALL, .period = 1, .event = {line, line}};
	if (*line == '\t')
		return false;
	bool is_indented = *line == ' ';
	line += strspn(line, " ");
	struct word word = word_after(line), event = {0};
	for (; word.start < word.end && !(heading->has_time = is_time(word, &heading->time));
	     word = word_after(word.end))
		event = !event.start && is_event(word) ? word : event;
	if (heading->has_time) {
		read_owner(line, word.start, heading);
		heading->rest = word.end;
		event = word_after(word.end);
		if (is_number(event, &heading->period)) {
			/* With no event after it, the number may as well be an address. */
			bool is_period = is_event(word_after(event.end)) || !*word_after(event.end).start;
			heading->period = is_period ? heading->period : 1;
			heading->rest = is_period ? event.end : heading->rest;
			event = word_after(heading->rest);
		}
	} else if (event.start) {
		/* Of two numbers before the event, the second is the period. */
		struct word last = word_before(line, event.start);
		if (!(is_number(last, &heading->period) && read_owner(line, last.start, heading))) {
			heading->period = 1;
			if (!read_owner(line, event.start, heading) && is_indented)
				return false;
		}
	} else {
		heading->rest = word.end;
		return !is_indented && read_owner(line, word.start, heading);
	}
	if (is_event(event)) {
		heading->event = (struct word){event.start, event.end - 1};
		heading->rest = event.end;
	}
	return true;
}

struct frame_text {
	uint64_t address;
	struct word symbol, image;
};

static bool parse_frame(const char *line, struct frame_text *frame)
{
	struct word address = word_after(line);
	if (!ut_scan_number(&address.start, 16, &frame->address) || address.start != address.end)
		return false;
	const char *start = word_after(address.end).start, *end = start + strlen(start), *open = end;
	/* The image is the last group in brackets that stands apart. It may hold brackets itself. */
	for (size_t depth = 0; end > start && end[-1] == ')' && open > start;) {
		depth += *--open == ')';
		if (*open == '(' && !--depth)
			break;
	}
	bool has_image = open < end && *open == '(' && (open == start || open[-1] == ' ');
	frame->image = has_image ? (struct word){open + 1, end - 1} : (struct word){end, end};
	end = has_image ? word_before(start, open).end : end;
	frame->symbol = (struct word){start, start + tx_length_less_offset(start, (size_t)(end - start))};
	return true;
}

static bool is_word(struct word word, const char *text)
{
	return (size_t)(word.end - word.start) == strlen(text) && !memcmp(word.start, text, strlen(text));
}

static uint32_t frame_of(struct tx_worker *worker, const struct frame_text *frame)
{
	UT_AUTO char *path = ut_copy(frame->image.start, (size_t)(frame->image.end - frame->image.start));
	UT_AUTO char *symbol =
		ut_copy(frame->symbol.start, (size_t)(frame->symbol.end - frame->symbol.start));
	bool has_image = *path && strcmp(path, "inlined") != 0,
	     has_name = *symbol && strcmp(symbol, "[unknown]") != 0;
	struct sym_image *image = cg_named_image(worker->reader->catalog, has_image ? path : "[unknown]",
						 worker->reader->source->domain);
	return cg_shard_frame(worker->shard, image,
			      sym_image_define(image, (struct sym_given){.symbol = has_name ? symbol : NULL}),
			      CG_EXACT);
}

/* The sample whose lines are being read. */
struct sample {
	bool is_open, is_wanted;
	uint32_t context;
	uint64_t period;
	const char *own_frame;		      /* on the heading; it counts if no chain follows */
	UT_VECTOR(struct frame_text) inlined; /* frames that wait for the line that has their image */
	struct word last_event;
	uint32_t event;
};

static void flush_inlined(struct tx_worker *worker, struct sample *sample, const struct frame_text *next)
{
	ut_each (frame, &sample->inlined) {
		if (next && next->address == frame->address)
			frame->image = next->image;
		ut_push(&worker->stack, frame_of(worker, frame));
	}
	sample->inlined.count = 0;
}

static bool add_frame(struct tx_worker *worker, struct sample *sample, const char *line)
{
	line += strspn(line, " \t");
	/* What follows the address recurs far more often than the whole line, and is all that matters. */
	const char *named = line + strcspn(line, " ");
	struct ut_string *known = ut_pool_put(&worker->frames_by_text, named, strlen(named));
	if (!known->value || sample->inlined.count || !isxdigit((uint8_t)*line)) {
		struct frame_text frame;
		if (!parse_frame(line, &frame))
			return false;
		if (is_word(frame.image, "inlined")) {
			ut_push(&sample->inlined, frame);
			return true;
		}
		flush_inlined(worker, sample, &frame);
		known->value = known->value ? known->value : frame_of(worker, &frame) + 1;
	}
	ut_push(&worker->stack, known->value - 1);
	return true;
}

static void close_sample(struct tx_worker *worker, struct sample *sample)
{
	struct state *state = worker->reader->state;
	ut_u32s *stack = &worker->stack;
	flush_inlined(worker, sample, NULL);
	if (stack->count > CG_DEPTH_LIMIT)
		worker->reader->has_deep_stack = true;
	bool has_chain = stack->count;
	if (has_chain && !state->has_chains)
		state->has_chains = true;
	if (sample->is_open && sample->is_wanted && stack->count <= CG_DEPTH_LIMIT) {
		if (!stack->count && !(add_frame(worker, sample, sample->own_frame) && stack->count))
			add_frame(worker, sample, "0 [unknown]");
		sample->inlined.count = 0;
		struct cg_faults faults = {
			has_chain && cg_shard_is_broken(worker->shard, stack->at, stack->count)
				? 1 << CG_BROKEN
				: 0};
		cg_shard_add_faulty(worker->shard, sample->context, faults, stack->at, stack->count,
				    (struct cg_count){1, UT_MAX(sample->period, 1)});
	}
	sample->is_open = false;
	stack->count = 0;
}

static void open_sample(struct tx_worker *worker, struct sample *sample, const struct heading *heading,
			uint64_t position)
{
	const struct state *state = worker->reader->state;
	struct cg_profile *profile = worker->shard->profile;
	size_t length = (size_t)(heading->event.end - heading->event.start);
	if (!sample->last_event.start ||
	    length != (size_t)(sample->last_event.end - sample->last_event.start) ||
	    memcmp(heading->event.start, sample->last_event.start, length) != 0) {
		UT_AUTO char *recorded = ut_copy(heading->event.start, length);
		UT_AUTO char *name = cg_event_for_all_cores(length ? recorded : CG_NAMELESS_EVENT);
		sample->event = cg_profile_event(profile, name, position);
		sample->last_event = heading->event;
	}
	struct cg_context context = cg_profile_context(profile, sample->event);
	length = (size_t)(heading->comm.end - heading->comm.start);
	context.comm = length ? cg_profile_intern(profile, heading->comm.start, length) : NULL;
	context.numbers[CG_CPU] = heading->cpu;
	context.numbers[CG_TID] = heading->tid;
	context.numbers[CG_TGID] = heading->pid;
	sample->context = cg_shard_context(worker->shard, &context);
	sample->is_open = true;
	sample->is_wanted = cg_shard_admit(
		worker->shard, sample->context, 1,
		cg_spec_allows_time(worker->reader->source->spec, state->first_time, heading->time));
	sample->period = heading->period;
	sample->own_frame = heading->rest;
}

/* With -F +srcline, a frame is followed by `file:line` or `image[address]`. */
static bool is_source_line(const char *line)
{
	const char *colon = strrchr(line, ':');
	return ut_starts_with(line, "  ") && (ut_ends_with(line, "]") || ut_ends_with(line, "(inlined)") ||
					      (colon && isdigit((uint8_t)colon[1])));
}

static void read_block(struct tx_worker *worker, struct tx_lines *lines)
{
	struct sample sample = {0};
	struct heading heading;
	for (char *line; (line = tx_next_line(lines));) {
		if (!*line)
			continue;
		if (parse_heading(line, &heading)) {
			close_sample(worker, &sample);
			if (!strstr(line, "PERF_RECORD_"))
				open_sample(worker, &sample, &heading, lines->position + lines->number);
		} else if (*line != ' ' && *line != '\t') {
			close_sample(worker,
				     &sample); /* or the frames that follow would join the sample before */
			tx_reject_line(lines);
		} else if (!sample.is_open || (!add_frame(worker, &sample, line) && !is_source_line(line))) {
			tx_reject_line(lines);
		}
	}
	close_sample(worker, &sample);
	free(sample.inlined.at);
}

static bool starts_sample(const char *line)
{
	struct heading heading;
	return *line != '#' && parse_heading(line, &heading);
}

static bool is_telling_line(char *line)
{
	struct heading heading;
	struct frame_text frame;
	if (parse_heading(line, &heading))
		return heading.has_time;
	return (*line == '\t' || *line == ' ') && parse_frame(line, &frame) &&
	       (*line == '\t' || frame.image.start < frame.image.end);
}

static bool recognises(const struct cg_source *source)
{
	return tx_recognise(source, is_telling_line);
}

static bool read_script(struct cg_source *source, struct ut_error *error)
{
	struct sym_catalog *catalog = cg_profile_catalog(source->profile, NULL, error);
	if (!catalog)
		return false;
	struct state state = {0};
	UT_AUTO char *head = ut_copy(source->head.at, source->head.count);
	struct tx_lines lines = {.at = head, .end = head + source->head.count};
	struct heading heading = {0};
	for (char *line; !heading.has_time && (line = tx_next_line(&lines));)
		parse_heading(line, &heading);
	state.first_time = heading.time;
	source->input->has_time = heading.has_time;
	source->input->format = ut_strdup("perf script output");
	bool ok = tx_read(&(struct tx_reader){.source = source,
					      .catalog = catalog,
					      .starts_sample = starts_sample,
					      .read_block = read_block,
					      .state = &state},
			  error);
	source->input->has_call_chains = state.has_chains;
	return ok;
}

const struct cg_reader cg_script_reader = {recognises, read_script};
