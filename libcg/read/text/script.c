/* Reads the output of `perf script`: which lines are headings, and which the frames of their chains. */
#include <ctype.h>

#include "libcg/model/event_names.h"
#include "libcg/read/facts.h"
#include "libcg/read/named.h"
#include "libcg/read/perf/scales.h"
#include "libcg/read/roots.h"
#include "libcg/read/text/script_line.h"
#include "libcg/read/text/text.h"

/* What the start of the text shows of the fields that were chosen. */
struct layout {
	enum tx_anchor anchor; /* that its headings have */
	bool has_tabs;	       /* before the frames of chains */
	bool has_gaps;	       /* blank lines between samples, as with chains */
	bool has_images;
	uint64_t first_time;
	size_t lines, sound_lines, frames;
};

struct state {
	struct layout layout;
	atomic_bool has_chains;
	pthread_mutex_t loss_lock;
};

static struct tx_span span_of(const char *text)
{
	return (struct tx_span){text, text + strlen(text)};
}

/* A thread's name may start with # too. */
static bool is_comment(const char *line)
{
	return line[0] == '#' && strchr(" \t#", line[1]);
}

enum line_kind { BLANK, COMMENT, HEADING, OTHER };

/* FOLLOWS_GAP: the line before was blank, or there was none. */
static enum line_kind classify(const struct layout *layout, const char *line, bool follows_gap,
			       struct tx_heading *heading)
{
	const char *start = line + strspn(line, " ");
	if (!*start)
		return BLANK;
	if (*line == '\t')
		return OTHER;
	tx_parse_heading(line, heading);
	if (heading->anchor == TX_TIME)
		return HEADING;
	if (is_comment(start) || (*start == '#' && layout->anchor == TX_TIME))
		return COMMENT;
	if (heading->record)
		return HEADING;
	if (heading->frame == start) /* a frame alone is a sample only where there are no chains */
		return layout->has_gaps || layout->anchor ? OTHER : HEADING;
	bool has_anchor = heading->anchor >= UT_MIN(layout->anchor, TX_EVENT);
	if (follows_gap || (heading->frame && *line != '|'))
		return has_anchor ? HEADING : OTHER;
	/* Within a sample, what could be its next line is. */
	struct tx_frame frame;
	bool is_frame = !layout->has_tabs && tx_parse_frame(span_of(line), true, &frame) &&
			(tx_length(frame.image) || !heading->anchor);
	return has_anchor && !is_frame && !tx_is_annotation(line) ? HEADING : OTHER;
}

static uint32_t frame_of(struct tx_worker *worker, const struct tx_frame *frame)
{
	UT_AUTO char *path = ut_copy(frame->image.start, tx_length(frame->image));
	UT_AUTO char *symbol = ut_copy(frame->symbol.start, tx_length(frame->symbol));
	bool has_image = *path && strcmp(path, "inlined") != 0 && strcmp(path, "unknown") != 0,
	     has_name = *symbol && strcmp(symbol, "[unknown]") != 0;
	struct sym_image *image = cg_named_image(worker->reader->catalog, has_image ? path : "[unknown]",
						 worker->reader->loader->domain);
	return cg_shard_frame(
		worker->shard, image,
		sym_image_define(image, (struct sym_given){.symbol = has_name ? symbol : nullptr}), CG_EXACT);
}

/* The sample whose lines are being read. */
struct sample {
	bool is_open, is_wanted;
	bool is_other_record; /* whose further lines mean nothing here */
	uint32_t context;
	uint64_t period, elapsed;
	const char *own_frame;		    /* on the heading; it counts if no chain follows */
	UT_VECTOR(struct tx_frame) inlined; /* frames that wait for the line that has their image */
	struct tx_span last_event;
	uint32_t event;
};

static void flush_inlined(struct tx_worker *worker, struct sample *sample, const struct tx_frame *next)
{
	ut_each (frame, &sample->inlined) {
		if (next && next->address == frame->address)
			frame->image = next->image;
		ut_push(&worker->stack, frame_of(worker, frame));
	}
	sample->inlined.count = 0;
}

static bool add_frame(struct tx_worker *worker, struct sample *sample, struct tx_span text)
{
	const struct state *state = worker->reader->state;
	text.start += strspn(text.start, " \t");
	/* What follows the address recurs far more often than the whole line, and is all that matters. */
	const char *named = UT_MIN(text.start + strspn(text.start, "0123456789abcdef"), text.end);
	struct ut_string *known = ut_pool_put(&worker->frames_by_text, named, (size_t)(text.end - named));
	if (!known->value || sample->inlined.count || named == text.start) {
		struct tx_frame frame;
		if (!tx_parse_frame(text, state->layout.has_images, &frame))
			return false;
		if (tx_span_is(frame.image, "inlined")) {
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
	flush_inlined(worker, sample, nullptr);
	if (stack->count > CG_DEPTH_LIMIT)
		worker->reader->has_deep_stack = true;
	bool has_chain = stack->count;
	if (has_chain && !state->has_chains)
		state->has_chains = true;
	if (sample->is_open && sample->is_wanted && stack->count <= CG_DEPTH_LIMIT) {
		if (!has_chain &&
		    !(sample->own_frame && add_frame(worker, sample, tx_without_trailer(sample->own_frame))))
			add_frame(worker, sample, span_of("0 [unknown]"));
		flush_inlined(worker, sample, nullptr);
		struct cg_faults faults = {
			has_chain && cg_is_broken(worker->shard, stack->at, stack->count) ? CG_IS_BROKEN : 0};
		cg_shard_add(
			worker->shard,
			(struct cg_sample){
				sample->context, {1, UT_MAX(sample->period, 1)}, faults, sample->elapsed},
			stack->at, stack->count);
	}
	sample->is_open = sample->is_other_record = false;
	stack->count = 0;
}

static void open_sample(struct tx_worker *worker, struct sample *sample, const struct tx_heading *heading,
			uint64_t position)
{
	const struct state *state = worker->reader->state;
	const struct cg_loader *loader = worker->reader->loader;
	size_t length = tx_length(heading->event);
	if (!sample->last_event.start || length != tx_length(sample->last_event) ||
	    memcmp(heading->event.start, sample->last_event.start, length) != 0) {
		UT_AUTO char *recorded = ut_copy(heading->event.start, length);
		UT_AUTO char *name = cg_event_for_all_cores(length ? recorded : CG_NAMELESS_EVENT);
		sample->event =
			cg_loader_event(loader, (struct cg_event_facts){name, position, pf_scale_of(name)});
		sample->last_event = heading->event;
	}
	struct cg_context context = cg_loader_context(loader, sample->event);
	length = tx_length(heading->comm);
	context.comm = length ? cg_profile_intern(loader->profile, heading->comm.start, length) : nullptr;
	context.numbers[CG_CPU] = heading->cpu;
	context.numbers[CG_TID] = heading->tid;
	context.numbers[CG_TGID] = heading->pid;
	sample->elapsed = cg_elapsed(state->layout.first_time, heading->time);
	context.missed_scopes = cg_loader_missed_scopes(loader, sample->elapsed);
	sample->context = cg_loader_find_context(loader, worker->shard, &context);
	sample->is_open = true;
	worker->last_time = UT_MAX(worker->last_time, heading->time);
	sample->is_wanted = cg_shard_admit(worker->shard, sample->context, 1);
	sample->period = heading->period;
	sample->own_frame = heading->frame;
}

static void note_loss(const struct tx_reader *reader, const struct tx_heading *heading)
{
	struct state *state = reader->state;
	const char *digits =
		ut_starts_with(heading->record, "LOST lost ") ? strrchr(heading->record, ' ') + 1 : "";
	uint64_t count, elapsed = cg_elapsed(state->layout.first_time, heading->time);
	if (!ut_parse_number(digits, 10, &count))
		return;
	pthread_mutex_lock(&state->loss_lock);
	cg_loader_loss(reader->loader, cg_loader_scopes_at(reader->loader, elapsed, heading->cpu), CG_NONE,
		       UT_MIN(count, UINT32_MAX), CG_BUFFER_OVERFLOWED);
	pthread_mutex_unlock(&state->loss_lock);
}

static void take_heading(struct tx_worker *worker, struct sample *sample, const struct tx_heading *heading,
			 uint64_t position)
{
	close_sample(worker, sample);
	if (heading->record)
		note_loss(worker->reader, heading);
	sample->is_other_record = heading->record || tx_span_is(heading->event, "metric");
	if (!sample->is_other_record)
		open_sample(worker, sample, heading, position);
}

static bool take_other(struct tx_worker *worker, struct sample *sample, const char *line, bool follows_gap)
{
	const struct layout *layout = &((const struct state *)worker->reader->state)->layout;
	if (follows_gap && !layout->anchor) { /* the heading had no fields */
		struct tx_heading nobody;
		tx_parse_heading("", &nobody);
		take_heading(worker, sample, &nobody, 0);
	}
	bool may_be_frame =
		sample->is_open && (layout->has_tabs ? *line == '\t' : layout->has_gaps || *line == ' ');
	if (sample->is_other_record || (may_be_frame && add_frame(worker, sample, span_of(line))) ||
	    (sample->is_open && tx_is_annotation(line)))
		return true;
	if (!isblank((uint8_t)*line)) /* or the frames that follow would join the sample before */
		close_sample(worker, sample);
	return false;
}

static void read_block(struct tx_worker *worker, struct tx_lines *lines)
{
	const struct state *state = worker->reader->state;
	struct sample sample = {};
	struct tx_heading heading;
	bool follows_gap = true;
	for (char *line; (line = tx_next_line(lines));) {
		enum line_kind kind =
			*line == '\t' ? OTHER : classify(&state->layout, line, follows_gap, &heading);
		if (kind == HEADING)
			take_heading(worker, &sample, &heading, lines->position + lines->number);
		else if (kind == OTHER && !take_other(worker, &sample, line, follows_gap))
			tx_reject_line(lines);
		follows_gap = kind == BLANK || (kind == COMMENT && follows_gap);
	}
	close_sample(worker, &sample);
	free(sample.inlined.at);
}

static bool starts_sample(const struct tx_reader *reader, const char *line, bool follows_gap)
{
	const struct layout *layout = &((const struct state *)reader->state)->layout;
	if (!layout->anchor && layout->has_gaps)
		return follows_gap;
	UT_AUTO char *alone = ut_copy(line, strcspn(line, "\r\n"));
	struct tx_heading heading;
	return classify(layout, alone, follows_gap, &heading) == HEADING;
}

/* Names can look like addresses, so this asks for more than a number and a word. */
static bool is_surely_frame(const char *text, bool is_set_apart, bool *has_image)
{
	struct tx_frame frame;
	if (!tx_parse_frame(span_of(text), true, &frame) || !tx_length(frame.symbol))
		return false;
	*has_image = tx_length(frame.image) && !tx_span_is(frame.image, "inlined");
	return is_set_apart || (*has_image && strchr("/[", *frame.image.start));
}

static void study_line(struct layout *layout, const char *line, size_t *images)
{
	struct tx_heading heading = {};
	if (*line != '\t')
		tx_parse_heading(line, &heading);
	if (is_comment(line) && heading.anchor != TX_TIME)
		return;
	bool has_image = false;
	bool is_frame =
		heading.anchor != TX_TIME &&
		is_surely_frame(line,
				*line == '\t' || (*line == ' ' && heading.frame == line + strspn(line, " ")),
				&has_image);
	if (!is_frame && heading.frame) {
		struct tx_span text = tx_without_trailer(heading.frame);
		UT_AUTO char *own = ut_copy(text.start, tx_length(text));
		layout->frames += is_surely_frame(
			own, heading.anchor || (heading.frame - line > 1 && heading.frame[-2] == ' '),
			&has_image);
	}
	if (heading.anchor == TX_TIME && !heading.record && !layout->first_time)
		layout->first_time = heading.time;
	/* Later lines may have a colon by chance, as source code does. */
	if (heading.anchor == TX_TIME || (!layout->lines && !is_frame))
		layout->anchor = heading.anchor;
	layout->has_tabs |= is_frame && *line == '\t';
	layout->frames += is_frame;
	*images += has_image;
	layout->lines++;
	layout->sound_lines += is_frame || heading.anchor == TX_TIME || heading.frame || heading.record ||
			       tx_is_annotation(line);
}

static struct layout study(const struct cg_loader *loader)
{
	struct layout layout = {};
	UT_AUTO char *head = tx_head(loader);
	struct tx_lines lines = {.at = head, .end = head + strlen(head)};
	size_t images = 0;
	for (char *line; (line = tx_next_line(&lines));) {
		layout.has_gaps |= layout.frames && !*line;
		if (*line)
			study_line(&layout, line, &images);
	}
	layout.has_gaps |= layout.has_tabs;
	layout.has_images = images * 2 >= layout.frames;
	return layout;
}

static bool recognises(const struct cg_loader *loader)
{
	struct layout layout = study(loader);
	bool has_samples = layout.frames || layout.anchor == TX_TIME;
	return has_samples && (loader->is_named_as_profile || layout.sound_lines * 2 >= layout.lines);
}

static void note_duration(struct tx_worker *workers, unsigned count)
{
	const struct state *state = workers->reader->state;
	struct cg_input *input = workers->reader->loader->input;
	for (unsigned i = 0; input->has_time && i < count; i++)
		input->duration =
			UT_MAX(input->duration, cg_elapsed(state->layout.first_time, workers[i].last_time));
}

static bool read_script(struct cg_loader *loader, struct ut_error *error)
{
	struct sym_catalog *catalog = cg_profile_catalog(loader->profile, nullptr, error);
	if (!catalog)
		return false;
	struct state state = {study(loader), .loss_lock = PTHREAD_MUTEX_INITIALIZER};
	loader->input->has_time = state.layout.anchor == TX_TIME;
	loader->input->format = ut_strdup("perf script output");
	bool ok = tx_read(&(struct tx_reader){.loader = loader,
					      .catalog = catalog,
					      .starts_sample = starts_sample,
					      .read_block = read_block,
					      .finish = note_duration,
					      .state = &state},
			  error);
	loader->input->has_call_chains = state.has_chains;
	return ok;
}

const struct cg_format cg_script_format = {recognises, read_script};
