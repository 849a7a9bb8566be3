#include "libcg/explain.h"

#include <errno.h>

#include "libcg/event.h"
#include "libutil/file.h"
#include "libutil/text.h"

static const char guest_causes[] =
	"a guest is recorded only if --passive-domains is in the same opcontrol call as --start or "
	"--start-daemon, with one "
	"--passive-images file for each domain, by an OProfile and a dom0 kernel that have the Xenoprof "
	"patch; a restarted guest "
	"has a new number; an active guest has a session of its own, for --domain-input";

bool cg_is_binary(const char *path)
{
	struct stat status;
	char magic[4] = {0};
	UT_AUTO_FD int fd = ut_open_regular(path, &status);
	return fd >= 0 && ut_read(fd, magic, sizeof(magic), 0) && !memcmp(magic, "\177ELF", 4);
}

const char *cg_explain_word(const char *word)
{
	struct stat status;
	UT_AUTO_FD int fd = ut_open_regular(word, &status);
	if (fd < 0 && errno == ENOENT)
		return "no such file, and no sampled image has that name";
	if (fd < 0)
		return errno == EISDIR ? "a directory that holds neither an OProfile session nor perf's data"
				       : ut_file_failure(errno);
	return cg_is_binary(word) ? "a binary that no sample ran in" : "neither a profile nor a program";
}

char *cg_describe_inputs(const struct cg_profile *profile, unsigned side)
{
	enum { MOST_LISTED = 3 };
	char *text = NULL;
	size_t count = 0;
	ut_each (input, &profile->inputs)
		if ((input->side == side || input->has_base) && count++ < MOST_LISTED)
			ut_append_item(&text, input->path);
	if (count > MOST_LISTED)
		ut_append(&text, " and %s more", ut_grouped(count - MOST_LISTED).text);
	return text;
}

/* Appends "; TITLE: a, b, c" and frees the set. */
static void append_set(char **text, const char *title, struct ut_pool *set)
{
	enum { MOST_LISTED = 12 };
	size_t count = set->strings.count;
	ut_pool_sort(set);
	for (size_t i = 0; i < UT_MIN(count, MOST_LISTED); i++)
		ut_append(text, "%s%s%s%s", i ? "" : "; ", i ? "" : title, i ? ", " : ": ",
			  set->strings.at[i].text);
	if (count > MOST_LISTED)
		ut_append(text, " and %zu more", count - MOST_LISTED);
	ut_pool_free(set);
}

static void add_number(struct ut_pool *set, uint32_t number)
{
	UT_AUTO char *text = number == CG_ALL ? ut_strdup("not recorded") : ut_format("%u", number);
	ut_intern(set, text);
}

static void append_contents(char **text, const struct cg_profile *profile, unsigned side)
{
	const struct cg_spec *spec = &profile->request->specs[side];
	struct ut_pool images = {0}, comms = {0}, numbers[CG_NUMBER_TAGS] = {0};
	cg_each_shard (shard, profile) {
		ut_each (frame, &shard->frames) {
			ut_intern(&images, sym_image_name(frame->key.image));
			if (spec->numbers[CG_DOMAIN].count)
				add_number(&numbers[CG_DOMAIN], sym_image_record(frame->key.image)->domain);
		}
		ut_each (tally, &shard->contexts) {
			if (!tally->samples || tally->key.side != side)
				continue;
			ut_intern(&images, tally->key.app ? sym_image_name(tally->key.app) : NULL);
			ut_intern(&comms, spec->words[CG_COMMS].count ? tally->key.comm : NULL);
			for (unsigned tag = 0; tag < CG_DOMAIN; tag++)
				if (spec->numbers[tag].count)
					add_number(&numbers[tag], tally->key.numbers[tag]);
		}
	}
	append_set(text, "images", &images);
	append_set(text, "comm", &comms);
	for (unsigned tag = 0; tag < CG_NUMBER_TAGS; tag++)
		append_set(text, cg_number_tag_names[tag], &numbers[tag]);
}

bool cg_explain_no_samples(const struct cg_profile *profile, unsigned side, struct ut_error *error)
{
	const struct cg_request *request = profile->request;
	const struct cg_spec *spec = &request->specs[side];
	UT_AUTO char *inputs = cg_describe_inputs(profile, side),
		     *events = cg_describe_events(profile, side, CG_ALL);
	UT_AUTO char *text = ut_format("%s: no samples", inputs);
	if (events) {
		ut_append(&text, " match%s%s%s%s%s; events: %s", spec->text ? " " : "",
			  spec->text ? spec->text : "", request->event ? " --event=" : "",
			  request->event ? request->event : "",
			  request->excludes_dependent ? " --exclude-dependent" : "", events);
		append_contents(&text, profile, side);
	} else {
		ut_append(&text,
			  " were recorded, or none is whole; record again, for longer or at a higher rate");
	}
	size_t shown = 0;
	ut_each (problem, &profile->problems)
		if ((!events || !strcmp(problem->key.kind, "unused-word")) && shown++ < 3)
			ut_append(&text, "; %s: %s", problem->key.path, problem->key.message);
	if (spec->numbers[CG_DOMAIN].count)
		ut_append(&text, "; %s", guest_causes);
	return ut_fail(error, "%s", text);
}

void cg_explain_missing_guests(struct cg_profile *profile)
{
	const struct cg_input *session = NULL;
	ut_each (input, &profile->inputs)
		if (input->is_xenoprof && !session)
			session = input;
	if (!session)
		return;
	cg_each_shard (shard, profile) {
		ut_each (frame, &shard->frames)
			if (sym_image_record(frame->key.image)->domain)
				return;
	}
	cg_profile_problem(profile, "no-guests", session->path, 1, "the Xen session has no guest samples: %s",
			   guest_causes);
}
