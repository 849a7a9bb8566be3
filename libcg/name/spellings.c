#include "libcg/name/spellings.h"

#include <ctype.h>

#include "libsym/runtimes.h"
#include "libutil/text.h"

static char *spell_symbol(struct cg_spellings *spellings, enum cg_spelling spelling)
{
	static const unsigned parts[CG_SPELLINGS] = {[CG_WITH_TEMPLATES] = SYM_TEMPLATES,
						     [CG_WITH_PARAMETERS] = SYM_PARAMETERS,
						     [CG_WITH_BOTH] = SYM_TEMPLATES | SYM_PARAMETERS,
						     [CG_WITH_ORIGIN] = SYM_ORIGIN};
	const struct cg_name *name = spellings->name;
	if (spelling != CG_TAGGED)
		return sym_spell(cg_spelled(spellings, CG_WHOLE), parts[spelling]);
	return ut_format("%s#%06x", cg_spelled(spellings, CG_SHORT),
			 (unsigned)ut_hash(name->text, strlen(name->text), name->offset) & 0xffffff);
}

char *cg_name_spelled(const struct cg_name *name, const struct cg_query *query, enum cg_spelling spelling)
{
	bool is_instruction = name->form == CG_INSTRUCTION;
	const struct cg_name *function = is_instruction ? name->function : name;
	if (!cg_name_symbol(function) || spelling == CG_WHOLE)
		return cg_name_text(name, query);
	struct cg_spellings spellings = {function, query};
	char *text = spell_symbol(&spellings, spelling);
	cg_spellings_free(&spellings);
	return is_instruction ? cg_instruction_text(name, text) : text;
}

const char *cg_spelled(struct cg_spellings *spellings, enum cg_spelling spelling)
{
	const struct cg_name *name = spellings->name;
	if (!spellings->of[spelling])
		spellings->of[spelling] = cg_name_symbol(name) && spelling != CG_WHOLE
						  ? spell_symbol(spellings, spelling)
						  : cg_name_spelled(name, spellings->query, spelling);
	return spellings->of[spelling];
}

void cg_spellings_free(struct cg_spellings *spellings)
{
	for (size_t i = 0; i < CG_SPELLINGS; i++)
		free(spellings->of[i]);
}

/* A spelling between the short and the whole one is meant only by a WORD that has the end of the short one.
 */
static bool may_mean(struct cg_spellings *spellings, enum cg_spelling spelling, const char *word)
{
	if (spelling == CG_WHOLE)
		return true;
	if (!spellings->name->text ||
	    !(cg_name_symbol(spellings->name) || spellings->name->form == CG_INSTRUCTION))
		return false;
	if (spelling == CG_SHORT)
		return true;
	if (spelling == CG_TAGGED && !strchr(word, '#'))
		return false;
	const char *brief = cg_spelled(spellings, CG_SHORT), *end = brief + strlen(brief);
	while (end > brief && !isalnum((uint8_t)end[-1]))
		end--;
	const char *start = end;
	while (start > brief && isalnum((uint8_t)start[-1]))
		start--;
	return memmem(word, strlen(word), start, (size_t)(end - start));
}

/* Does it match a spelling between these two texts? */
static bool is_matched_between(struct cg_spellings *spellings, const char *pattern, const regex_t *regex,
			       const char *before, const char *after)
{
	for (enum cg_spelling i = 0; i < CG_SPELLINGS; i++) {
		if (!may_mean(spellings, i, pattern) ||
		    (i != CG_WHOLE && !strcmp(cg_spelled(spellings, i), cg_spelled(spellings, CG_WHOLE))))
			continue;
		UT_AUTO char *label = *before || *after
					      ? ut_format("%s%s%s", before, cg_spelled(spellings, i), after)
					      : nullptr;
		if (!regexec(regex, label ? label : cg_spelled(spellings, i), 0, nullptr, 0))
			return true;
	}
	return false;
}

static bool is_line(const struct cg_name *name)
{
	return name->function && name->form != CG_INSTRUCTION;
}

bool cg_is_matched(struct cg_spellings *spellings, const char *pattern, const regex_t *regex)
{
	const struct cg_name *name = spellings->name;
	if (is_matched_between(spellings, pattern, regex, "", ""))
		return true;
	if (!is_line(name))
		return name->form == CG_INLINED && strstr(pattern, "inlined") &&
		       is_matched_between(spellings, pattern, regex, "", CG_INLINED_MARK);
	struct cg_spellings function = {name->function, spellings->query};
	UT_AUTO char *line = ut_format("%s" CG_LINE_MARK, cg_spelled(spellings, CG_WHOLE));
	bool is_matched = is_matched_between(&function, pattern, regex, line, "");
	cg_spellings_free(&function);
	return is_matched;
}

/* Two dots at either end of WORD stand for what a narrow column has cut off. */
static bool is_shown_as(const char *text, const char *word)
{
	UT_AUTO char *printable = strstr(word, "\\x") ? ut_printable(text) : nullptr;
	if (!strcmp(text, word) || !ut_compare_text(printable, word))
		return true;
	bool lacks_start = ut_starts_with(word, ".."), lacks_end = ut_ends_with(word, "..");
	size_t dots = 2U * lacks_start + 2U * lacks_end;
	if (!dots || strlen(word) <= dots)
		return false;
	UT_AUTO char *part = ut_copy(word + (lacks_start ? 2 : 0), strlen(word) - dots);
	if (lacks_start && lacks_end)
		return strstr(text, part);
	return lacks_start ? ut_ends_with(text, part) : ut_starts_with(text, part);
}

bool cg_name_is_plainly(const struct cg_name *name, const struct cg_query *query, const char *word)
{
	if (!cg_name_symbol(name) || !strpbrk(name->text, ".:["))
		return false;
	UT_AUTO char *brief = cg_name_spelled(name, query, CG_SHORT), *plain = sym_lasting_name(brief);
	struct sym_script_name script = sym_split_script_name(plain);
	size_t length = strlen(word), end = script.place ? (size_t)(script.place - 1 - plain) : 0;
	return !strcmp(plain, word) ||
	       (script.place && (length == end || length == end - (size_t)(script.function - plain)) &&
		!memcmp(plain + end - length, word, length));
}

static bool is_line_called(struct cg_spellings *spellings, const char *word, const char *mark)
{
	UT_AUTO char *line = ut_copy(word, (size_t)(mark - word));
	struct cg_spellings function = {spellings->name->function, spellings->query};
	bool is_called =
		cg_is_called(spellings, line) && cg_is_called(&function, mark + strlen(CG_LINE_MARK));
	cg_spellings_free(&function);
	return is_called;
}

bool cg_is_called(struct cg_spellings *spellings, const char *word)
{
	const struct cg_name *name = spellings->name;
	if (name->form == CG_INSTRUCTION && !strstr(word, "+0x"))
		return false;
	if (name->form == CG_INLINED && ut_ends_with(word, CG_INLINED_MARK)) {
		UT_AUTO char *bare = ut_copy(word, strlen(word) - strlen(CG_INLINED_MARK));
		return cg_is_called(spellings, bare);
	}
	const char *mark = is_line(name) ? strstr(word, CG_LINE_MARK) : nullptr;
	if (mark && is_line_called(spellings, word, mark))
		return true;
	for (enum cg_spelling i = 0; i < CG_SPELLINGS; i++)
		if (may_mean(spellings, i, word) && is_shown_as(cg_spelled(spellings, i), word))
			return true;
	return cg_name_symbol(name) && !strcmp(name->text, word);
}

static bool is_in_list(const struct cg_name *name, const struct cg_query *query, const ut_words *list)
{
	if (!name || !list->count)
		return false;
	struct cg_spellings spellings = {name, query};
	bool is_listed = false;
	ut_each (word, list)
		is_listed = is_listed || cg_is_called(&spellings, *word);
	cg_spellings_free(&spellings);
	return is_listed || is_in_list(name->function, query, list);
}

bool cg_name_is_listed(const struct cg_name *name, const struct cg_query *query, const ut_words *kept,
		       const ut_words *dropped)
{
	return (!kept->count || is_in_list(name, query, kept)) && !is_in_list(name, query, dropped);
}
