/* The source and the instructions of a dataset's hottest functions. The page fills in their figures. */
#include <float.h>

#include "libutil/text.h"
#include "opstack/listing/listing.h"
#include "opstack/page/dataset.h"

enum { BY_EACH_RANKING = 30, OF_EACH_PHASE = 3 };

/* Only code that was found has more to show than its name. */
static bool *find_listable_images(const struct report *report)
{
	bool *is_listable = ut_alloc(report->figures->image_count, sizeof(*is_listable));
	ut_each (image, &report->summary->images) {
		struct sym_status status = sym_image_status(image->key);
		if (image->shown)
			is_listable[image->shown->number] |= status.has_code || status.has_dwarf;
	}
	return is_listable;
}

static void take_first(const struct report *report, const bool *is_listable, struct entries entries,
		       size_t most, bool *wanted)
{
	size_t taken = 0;
	ut_each (entry, &entries.shown) {
		const struct cg_name *name = report_node(report, entry->node)->name;
		/* All the unnamed code of an image is no function, and may be megabytes to decode. */
		if (is_listable[name->image->number] && name->form != CG_UNNAMED && taken++ < most)
			wanted[entry->node] = true;
	}
	free(entries.shown.at);
}

static struct entries choose_sites(const struct dataset *dataset)
{
	struct entries entries = {};
	ut_each (site, &dataset->sites)
		ut_push(&entries.shown, {.node = site->node});
	return entries;
}

/* nullptr if there are none. */
static bool *choose_functions(const struct dataset *dataset)
{
	struct report *report = dataset->report;
	size_t count = report->figures->nodes.count;
	UT_AUTO bool *is_listable = find_listable_images(report);
	bool *wanted = ut_alloc(count, sizeof(*wanted));
	take_first(report, is_listable, entries_choose(report, BY_SELF, 0), BY_EACH_RANKING, wanted);
	take_first(report, is_listable, entries_choose(report, BY_TOTAL, 0), BY_EACH_RANKING, wanted);
	take_first(report, is_listable, choose_sites(dataset), BY_EACH_RANKING, wanted);
	ut_each (phase, &dataset->history.phases)
		take_first(report, is_listable, phase_hottest(report, phase, 0), OF_EACH_PHASE, wanted);
	if (memchr(wanted, true, count))
		return wanted;
	free(wanted);
	return nullptr;
}

static void put_row(struct listing *listing, const struct listing_row *row, const char *text)
{
	struct dataset *dataset = listing->context;
	struct ut_output *out = &dataset->facts;
	UT_AUTO char *raw = ut_format("%s%*s%s", row->margin ? row->margin : "", (int)row->indent, "", text);
	UT_AUTO char *printable = ut_printable(raw);
	json_next(out);
	ut_puts(out, "{\"text\": ");
	json_string(out, printable);
	if (row->is_remark || row->style == FAINT)
		json_text(out, "style", row->is_remark ? "remark" : "faint");
	if (row->node)
		json_number(out, "frame", (uint64_t)(row->node - listing->details->figures->nodes.at));
	if (row->callee)
		json_number(out, "callee", row->callee->parent);
	if (row->node && dataset_lacks_stacks(dataset)) {
		dataset_put_figure(dataset, "self", row->self);
		dataset_put_figure(dataset, "total", row->total);
	}
	ut_putc(out, '}');
}

static void put_listing(struct listing *listing, uint32_t node, const char *key,
			void (*list)(struct listing *listing))
{
	struct ut_output *out = &((struct dataset *)listing->context)->facts;
	json_key(out, key);
	ut_putc(out, '[');
	for (uint32_t i = listing->details->starts[node]; i < listing->details->starts[node + 1]; i++)
		if (listing_enter(listing, listing->details->nodes[i]) && listing->function->name->recorded)
			list(listing);
	ut_putc(out, ']');
}

void dataset_add_listings(struct dataset *dataset)
{
	struct report *report = dataset->report;
	struct ut_output *out = &dataset->facts;
	UT_AUTO bool *wanted = report->query->wants_code && !report->query->expands_inlines
				       ? choose_functions(dataset)
				       : nullptr;
	if (wanted)
		dataset->details = details_create(
			report->graph, &(struct cg_detail_options){CG_BY_LINE, wanted, true, true});
	/* Any sampled row may be the hottest of some selection. */
	struct listing listing = {report, &dataset->details, DBL_MIN, put_row, dataset,
				  true,	  dataset->quoted};
	json_key(out, "listings");
	ut_putc(out, '[');
	for (uint32_t node = 0; wanted && node < report->figures->nodes.count; node++) {
		if (!wanted[node])
			continue;
		json_next(out);
		ut_printf(out, "{\"fn\": %u", node);
		json_flag(out, "isOneBuild", report_node(report, node)->name->image->is_one_build);
		put_listing(&listing, node, "source", list_source);
		put_listing(&listing, node, "asm", list_instructions);
		ut_putc(out, '}');
	}
	ut_putc(out, ']');
}
