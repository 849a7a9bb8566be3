/* A profile specification: which profiles to read, and which of their samples to keep. */
#ifndef CG_SPEC_H
#define CG_SPEC_H

#include "libutil/error.h"
#include "libutil/hash.h"

/* A number that the profile does not record; OProfile writes it as `all`. */
#define CG_ALL UINT32_MAX

enum cg_number_tag { CG_CPU, CG_TID, CG_TGID, CG_COUNT, CG_UNIT_MASK, CG_DOMAIN, CG_NUMBER_TAGS };

enum cg_word_tag {
	CG_EVENTS,
	CG_COMMS,
	CG_APPS,
	CG_LIB_IMAGES,
	CG_EXCLUDED_IMAGES,
	CG_SESSIONS,
	CG_EXCLUDED_SESSIONS,
	CG_IMAGES, /* words without a tag */
	CG_WORD_TAGS
};

extern const char *const cg_number_tag_names[CG_NUMBER_TAGS];

struct cg_spec_input {
	const char *path;
	uint32_t domain; /* CG_ALL unless it is an active domain's */
};

struct cg_spec {
	UT_VECTOR(struct cg_spec_input) inputs;
	ut_u32s numbers[CG_NUMBER_TAGS]; /* an empty list selects everything */
	ut_words words[CG_WORD_TAGS];
	bool has_time;
	uint64_t from, to; /* nanoseconds from the first sample; `to` is exclusive */
	char *text;	   /* the tags and images as they were typed, or NULL */
};

/* Adds a word of the command line: a tag, a profile or an image. Strings are kept in POOL. */
bool cg_spec_add(struct cg_spec *spec, const char *word, struct ut_pool *pool, struct ut_error *error);
void cg_spec_free(struct cg_spec *spec);

bool cg_spec_allows(const struct cg_spec *spec, enum cg_number_tag tag, uint32_t value);
/* Does it select by something that can be told only from a sample's frames or its program? */
bool cg_spec_tests_images(const struct cg_spec *spec);

/* Is this value of session: a path, rather than a name below samples/? */
static inline bool cg_is_session_path(const char *name)
{
	return name[0] == '/' || name[0] == '.';
}

static inline bool cg_spec_allows_time(const struct cg_spec *spec, uint64_t start, uint64_t time)
{
	uint64_t elapsed = time > start ? time - start : 0;
	return !spec->has_time || (elapsed >= spec->from && elapsed < spec->to);
}

#endif
