#include "libcg/model/classes.h"

#include <errno.h>
#include <fnmatch.h>

#include "libcg/cg.h"
#include "libutil/file.h"
#include "libutil/text.h"

/* Cuts the next word out of *LINE in place. Double quotes keep blanks. nullptr at the end, at a
 * comment, or if a quote is left open, which sets *IS_OPEN. */
static char *next_word(char **line, bool *is_open)
{
	char *at = *line + strspn(*line, " \t"), *word = at, *to = at;
	if (!*at || *at == '#')
		return nullptr;
	for (; *at && (*is_open || (*at != ' ' && *at != '\t')); at++) {
		if (*at == '"')
			*is_open = !*is_open;
		else
			*to++ = *at;
	}
	*line = at + (*at != 0);
	*to = 0;
	return *is_open ? nullptr : word;
}

static void add_rule(struct cg_classes *classes, const char *class, const char *word)
{
	static const char *const prefixes[CG_CLASS_SUBJECTS] = {"symbol:", "object:", "image:"};
	struct cg_class_rule rule = {class, word, CG_CLASS_SYMBOL};
	for (enum cg_class_subject subject = 0; subject < CG_CLASS_SUBJECTS; subject++)
		if (ut_starts_with(word, prefixes[subject]) && word[strlen(prefixes[subject])] != ':')
			rule = (struct cg_class_rule){class, word + strlen(prefixes[subject]), subject};
	classes->uses_objects |= rule.subject == CG_CLASS_OBJECT;
	ut_push(&classes->rules, rule);
}

static bool read_rules(struct cg_classes *classes, const char *path, struct ut_error *error)
{
	size_t size, number = 0;
	classes->text = ut_load(path, &size);
	if (!classes->text)
		return ut_fail(error, "%s: %s (given with --classes)", path, ut_file_failure(errno));
	ut_bytes text = {(uint8_t *)classes->text, size, size};
	bool is_valid = ut_decode_utf16(&text);
	classes->text = (char *)text.at;
	size = text.count;
	if (!is_valid || memchr(classes->text, 0, size))
		return ut_fail(error, "%s: not a text file; save the classes as UTF-8", path);
	for (char *at = classes->text, *line; (line = ut_next_line(&at, classes->text + size));) {
		number++;
		bool is_open = false;
		size_t before = classes->rules.count;
		const char *class = next_word(&line, &is_open);
		for (const char *word; class && (word = next_word(&line, &is_open));)
			add_rule(classes, class, word);
		if (is_open || (class && classes->rules.count == before))
			return ut_fail(error, "%s: line %zu: %s; write CLASS [symbol:|object:|image:]GLOB...",
				       path, number,
				       is_open ? "a quote is not closed" : "the class has no glob");
	}
	return classes->rules.count ||
	       ut_fail(error, "%s: no class is defined; write lines of CLASS GLOB...", path);
}

struct cg_classes *cg_classes_read(const char *path, struct ut_error *error)
{
	struct cg_classes *classes = ut_alloc(1, sizeof(*classes));
	if (read_rules(classes, path, error))
		return classes;
	cg_classes_destroy(classes);
	return nullptr;
}

void cg_classes_destroy(struct cg_classes *classes)
{
	if (!classes)
		return;
	free(classes->rules.at);
	free(classes->text);
	free(classes);
}

const char *cg_classify(const struct cg_classes *classes, const char *subjects[CG_CLASS_SUBJECTS][2])
{
	ut_each (rule, &classes->rules) {
		for (size_t i = 0; i < 2; i++) {
			const char *text = subjects[rule->subject][i];
			if (text && (!strcmp(rule->glob, text) || !fnmatch(rule->glob, text, 0)))
				return rule->class;
		}
	}
	return CG_OTHER_CLASS;
}
