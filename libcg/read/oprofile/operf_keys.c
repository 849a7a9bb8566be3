/* operf 1.0 to 1.3 counted a user key from the start of the code mapping, later versions from the
 * start of the file, and both stamp it 0x13. The right reading is the one that puts keys in code. */
#include "libcg/read/oprofile/oprofile.h"

enum { BY_FILE = 1, BY_MAPPING = 2, BY_EITHER = BY_FILE | BY_MAPPING };

struct evidence {
	struct sym_image *key;
	uint64_t shift;
	uint64_t lowest, highest;
	bool has_samples;
	unsigned fits; /* the readings that nothing contradicts */
};
typedef UT_MAP(struct evidence) evidences;

/* Visits the keys of each image. Callers can be junk from a broken stack, so they count only for an
 * image that has no samples. */
static void each_key(struct op_session *session, evidences *all,
		     void (*visit)(struct evidence *evidence, uint64_t key))
{
	ut_each (file, &session->files) {
		struct evidence *evidence = ut_map_get(all, file->ends[0]);
		if (!evidence || file->contents.version != 0x13 ||
		    (op_has_arcs(file) && evidence->has_samples))
			continue;
		ut_each (entry, &file->contents.entries)
			visit(evidence, op_key(file, entry, 0) - op_has_arcs(file));
	}
}

static void widen(struct evidence *evidence, uint64_t key)
{
	evidence->lowest = UT_MIN(evidence->lowest, key);
	evidence->highest = UT_MAX(evidence->highest, key);
}

static void test_functions(struct evidence *evidence, uint64_t key)
{
	if (evidence->fits != BY_EITHER)
		return;
	unsigned fits = (sym_image_lookup(evidence->key, key).has_start ? BY_FILE : 0) |
			(sym_image_lookup(evidence->key, key + evidence->shift).has_start ? BY_MAPPING : 0);
	if (fits)
		evidence->fits = fits;
}

static unsigned test_sections(const struct evidence *evidence)
{
	unsigned fits = 0;
	for (unsigned reading = BY_FILE; reading <= BY_MAPPING; reading++) {
		uint64_t shift = reading == BY_MAPPING ? evidence->shift : 0;
		if (sym_image_is_code(evidence->key, evidence->lowest + shift) &&
		    sym_image_is_code(evidence->key, evidence->highest + shift))
			fits |= reading;
	}
	return fits;
}

/* One operf wrote the session, so the images that can be told speak for those that cannot. */
static unsigned common_reading(const evidences *all)
{
	unsigned seen = 0;
	ut_each (evidence, all)
		seen |= evidence->fits == BY_EITHER ? 0 : evidence->fits;
	return seen ? seen : BY_EITHER;
}

static void leave_unnamed(struct op_session *session, struct sym_image *image)
{
	struct sym_record record = *sym_image_record(image);
	record.kind = SYM_OPAQUE;
	record.detail =
		"its keys fall in code both as operf 1.4 wrote them and as operf 1.0 to 1.3 did; choose with "
		"--operf-keys=file (1.4) or --operf-keys=mapping";
	struct sym_image *unnamed = sym_catalog_image(session->catalog, &record);
	ut_each (file, &session->files)
		for (unsigned end = 0; end < 2; end++)
			file->ends[end] = file->ends[end] == image ? unnamed : file->ends[end];
}

static void weigh_evidence(struct op_session *session, evidences *all)
{
	each_key(session, all, widen);
	ut_each (evidence, all)
		evidence->fits = evidence->lowest > evidence->highest ? BY_EITHER : test_sections(evidence);
	/* Only now is it worth loading symbols: no sample falls in the padding between functions. */
	if (common_reading(all) == BY_EITHER)
		each_key(session, all, test_functions);
}

void op_decide_keys(struct op_session *session, op_shifts *shifts)
{
	evidences all = {};
	ut_each (file, &session->files) {
		for (unsigned end = 0; file->contents.version == 0x13 && end < 2 && file->ends[end]; end++) {
			struct sym_image *image = file->ends[end];
			uint64_t shift = sym_image_record(image)->kind == SYM_PROGRAM
						 ? sym_image_code_offset(image)
						 : 0;
			if (!shift)
				continue;
			struct evidence *evidence = ut_map_put(&all, image);
			evidence->shift = shift;
			evidence->lowest = UINT64_MAX;
			evidence->has_samples |= !op_has_arcs(file);
		}
	}
	unsigned chosen = session->loader->profile->options.address_origin;
	if (chosen == CG_ORIGIN_UNKNOWN)
		weigh_evidence(session, &all);
	unsigned common = chosen == CG_ORIGIN_UNKNOWN ? common_reading(&all)
						      : (chosen == CG_FROM_FILE ? BY_FILE : BY_MAPPING);
	ut_each (evidence, &all) {
		unsigned reading =
			evidence->fits == BY_FILE || evidence->fits == BY_MAPPING ? evidence->fits : common;
		if (reading == BY_MAPPING)
			ut_map_put(shifts, evidence->key)->shift = evidence->shift;
		else if (reading == BY_EITHER && evidence->fits)
			leave_unnamed(session, evidence->key);
	}
	ut_map_free(&all);
}
