/* Reads folded stacks: `root;caller;leaf COUNT`, where a frame is a name or a raw address. */
#include "libcg/read/named.h"
#include "libcg/read/text/text.h"
#include "libutil/text.h"

#define LARGEST_COUNT ((uint64_t)1 << 53)

struct state {
	struct sym_image *names, *kernel, *unknown;
	uint32_t event;
};

/* Cuts the count off LINE and returns the length of the frames; 0 if the line is no stack. */
static size_t split_count(const char *line, uint64_t *count)
{
	size_t length = strlen(line), digits = length;
	while (digits && line[digits - 1] != ' ' && line[digits - 1] != '\t')
		digits--;
	if (!ut_parse_number(line + digits, 10, count) || *count > LARGEST_COUNT)
		return 0;
	size_t end = digits;
	while (end && (line[end - 1] == ' ' || line[end - 1] == '\t'))
		end--;
	/* Further blanks are padding, unless they are all that the last frame is called. */
	return end && line[end - 1] == ';' ? digits - 1 : end;
}

static bool is_stack(char *line)
{
	uint64_t count;
	return split_count(line, &count);
}

static bool recognises(const struct cg_source *source)
{
	const char *head = (const char *)source->head.at;
	if (!source->head.count || source->head_is_all || strlen(head) < source->head.count)
		return tx_recognise(source, is_stack);
	/* A deep stack or a long name can fill the head before the first count comes. */
	const char *newline = strrchr(head, '\n');
	bool has_long_line = !newline || (size_t)(newline - head) < source->head.count / 2;
	return has_long_line || tx_recognise(source, is_stack);
}

static uint32_t named_frame(struct tx_worker *worker, const char *name)
{
	/* No function starts in an image's first bytes, so a small offset shows that the offsets here
	 * count from functions, and are not those of opstack's own `image+0x4300`. */
	enum { SMALL_OFFSET = 0x200 };
	const struct state *state = worker->reader->state;
	if (!strcmp(name, "[unknown]") || !*name)
		return cg_shard_frame(worker->shard, state->unknown, 0, CG_EXACT);
	size_t length = tx_length_less_offset(name, strlen(name));
	UT_AUTO char *plain = name[length] ? ut_copy(name, length) : NULL;
	return cg_shard_frame(
		worker->shard, state->names,
		sym_image_define(state->names, (struct sym_given){.symbol = plain ? plain : name}), CG_EXACT);
}

static uint32_t frame_of(struct tx_worker *worker, const char *text, size_t length, bool is_leaf)
{
	const struct state *state = worker->reader->state;
	const char *end = text;
	uint64_t address;
	if (text[0] == '0' && text[1] == 'x' && ut_scan_number(&end, 16, &address) && end == text + length)
		return cg_shard_frame(worker->shard, state->kernel, address - !is_leaf,
				      is_leaf ? CG_EXACT : CG_CALL);
	struct ut_string *known = ut_pool_put(&worker->frames_by_text, text, length);
	if (!known->value)
		known->value = named_frame(worker, known->text) + 1;
	return known->value - 1;
}

static void read_block(struct tx_worker *worker, struct tx_lines *lines)
{
	const struct state *state = worker->reader->state;
	struct cg_context nobody = cg_profile_context(worker->shard->profile, state->event);
	uint32_t context = cg_shard_context(worker->shard, &nobody);
	for (char *line; (line = tx_next_line(lines));) {
		line += strspn(line, " \t");
		uint64_t count;
		size_t length = split_count(line, &count);
		worker->stack.count = 0;
		for (const char *end = line + length; end > line && worker->stack.count <= CG_DEPTH_LIMIT;) {
			const char *separator = memrchr(line, ';', (size_t)(end - line)),
				   *start = separator ? separator + 1 : line;
			if (start < end)
				ut_push(&worker->stack,
					frame_of(worker, start, (size_t)(end - start), !worker->stack.count));
			end = separator ? separator : line;
		}
		if (worker->stack.count > CG_DEPTH_LIMIT)
			worker->reader->has_deep_stack = true;
		else if (!worker->stack.count && *line)
			tx_reject_line(lines);
		else if (worker->stack.count && count && cg_shard_admit(worker->shard, context, count, true))
			cg_shard_add(worker->shard, context, worker->stack.at, worker->stack.count,
				     (struct cg_count){count, count});
	}
}

static bool read_folded(struct cg_source *source, struct ut_error *error)
{
	struct sym_catalog *catalog = cg_profile_catalog(source->profile, NULL, error);
	if (!catalog)
		return false;
	struct sym_record kernel = {.path = "vmlinux",
				    .kind = SYM_VMLINUX,
				    .layer = SYM_KERNEL,
				    .origin = SYM_ORIGIN_ELSEWHERE,
				    .flags = SYM_HOLDS_MODULES | SYM_HOLDS_XEN | SYM_HOLDS_USER,
				    .domain = source->domain};
	struct state state = {cg_named_image(catalog, "[unknown]", source->domain),
			      sym_catalog_image(catalog, &kernel), sym_catalog_unknown(catalog),
			      cg_profile_event(source->profile, CG_NAMELESS_EVENT, 0)};
	source->input->format = ut_strdup("folded stacks");
	source->input->has_call_chains = true;
	return tx_read(
		&(struct tx_reader){
			.source = source, .catalog = catalog, .read_block = read_block, .state = &state},
		error);
}

const struct cg_reader cg_folded_reader = {recognises, read_folded};
