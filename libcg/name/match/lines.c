#include "libcg/name/match/lines.h"

#include "libutil/diff.h"
#include "libutil/text.h"

/* The paths in one build that end in one base name; with no base name, it marks the build as listed. */
struct cg_known_file {
	struct {
		const struct cg_build *build;
		const char *base_name;
	} key;
	ut_words paths;
};

struct cg_file_pair {
	struct {
		const struct cg_build *build, *model;
		const char *path;
	} key;
	const char *models_path;
	bool has_same_lines;
	ut_u32s lines; /* otherwise, for each line from 1 on: its number in the model, or 0 */
};

static void list_files(struct cg_line_matcher *matcher, const struct cg_build *build)
{
	size_t known = matcher->files.count;
	if (ut_map_id(&matcher->files, {build, nullptr}) < known)
		return;
	const char *last = nullptr;
	ut_each (level, build->levels) {
		const char *path = level->name.form == CG_LINE || level->name.form == CG_GROUP
					   ? level->name.text
					   : nullptr;
		if (!path || path == last)
			continue;
		last = path;
		ut_words *paths =
			&ut_map_put(&matcher->files,
				    {build, ut_intern(&matcher->table->strings, ut_base_name(path))})
				 ->paths;
		if (!ut_has_word(paths, path))
			ut_push(paths, path);
	}
}

static size_t common_ending(const char *a, const char *b)
{
	size_t length = 0, a_length = strlen(a), b_length = strlen(b);
	while (length <= UT_MIN(a_length, b_length) && a[a_length - length] == b[b_length - length])
		length++;
	return length;
}

/* Two checkouts differ at the start of their paths. */
static const char *find_counterpart(struct cg_line_matcher *matcher, const struct cg_build *model,
				    const char *path)
{
	list_files(matcher, model);
	const struct cg_known_file *file =
		ut_map_put(&matcher->files, {model, ut_intern(&matcher->table->strings, ut_base_name(path))});
	const char *best = nullptr;
	ut_each (other, &file->paths) {
		int order = best ? UT_ORDER(common_ending(path, *other), common_ending(path, best)) : 1;
		best = order > 0 || (!order && strcmp(*other, best) < 0) ? *other : best;
	}
	return best ? best : path;
}

static const struct sym_text *text_of(const struct cg_line_matcher *matcher, const struct cg_build *build,
				      const char *path, uint64_t address)
{
	return sym_image_text(build->image, address, path,
			      cg_image_recorded_by(matcher->profile, build->image));
}

/* If a text is not at hand, equal numbers are equal lines unless the file is known to have changed. */
static void compare_texts(struct cg_file_pair *pair, const struct sym_text *own,
			  const struct sym_text *models)
{
	if (own->lines.count && models->lines.count)
		pair->lines = (ut_u32s){ut_match_lines(&own->lines, &models->lines), own->lines.count};
	else
		pair->has_same_lines = !own->has_changed && !models->has_changed;
}

/* ADDRESS is in the model. */
static void match_source(struct cg_line_matcher *matcher, const struct cg_build *build,
			 const struct cg_build *model, uint64_t address, struct cg_name *name)
{
	size_t known = matcher->pairs.count;
	struct cg_file_pair *pair = ut_map_put(&matcher->pairs, {build, model, name->text});
	if (matcher->pairs.count > known) {
		pair->models_path = find_counterpart(matcher, model, name->text);
		if (name->form == CG_LINE)
			compare_texts(pair, text_of(matcher, build, name->text, name->symbol_address),
				      text_of(matcher, model, pair->models_path, address));
	}
	name->text = pair->models_path;
	if (name->form == CG_LINE) {
		uint32_t line = name->line - 1 < pair->lines.count ? pair->lines.at[name->line - 1] : 0;
		line = pair->has_same_lines ? name->line : line;
		*name = line || !name->line ? (struct cg_name){.text = name->text,
							       .offset = line,
							       .file = name->text,
							       .line = line,
							       .form = CG_LINE}
					    : (struct cg_name){.text = CG_CHANGED_LINES, .form = CG_GROUP};
	}
	name->symbol_address = address;
}

void cg_match_detail(struct cg_line_matcher *matcher, const struct cg_build *build,
		     const struct cg_build *model, const struct cg_name *function, struct cg_name *name)
{
	bool is_same_code = build->identity && build->identity == model->identity;
	if (name->form == CG_INSTRUCTION && !is_same_code)
		name->symbol_file = build->identity;
	else if (name->text && !is_same_code && cg_groupings[matcher->table->query->group_by].needs_dwarf)
		match_source(matcher, build, model, function->address, name);
	name->recorded = function->recorded;
}

void cg_line_matcher_free(struct cg_line_matcher *matcher)
{
	ut_each (file, &matcher->files)
		free(file->paths.at);
	ut_each (pair, &matcher->pairs)
		free(pair->lines.at);
	ut_map_free(&matcher->files);
	ut_map_free(&matcher->pairs);
}
