/* The flame view: one SVG file that needs nothing else. flame.js zooms and searches in it. */
#include <math.h>

#include "libcli/amount.h"
#include "opstack/compare/notes.h"
#include "opstack/compare/words.h"
#include "opstack/header.h"
#include "opstack/picture/caption.h"
#include "opstack/picture/colour.h"

static const uint8_t script[] = {
#embed "flame.js"
};

/* Widths are percentages. Only a viewer that has no window, such as an <img>, takes the nominal one. */
enum {
	NOMINAL_WIDTH = 1200,

	BAR = 66,
	ROW = 17,
	LINE = 16,
	NOTE_LETTERS = 120,
	DEPTH_LIMIT = 1000,
	NAME_LIMIT = 170
};
constexpr double letter_width = 7.3; /* as in flame.js */

static const char style[] =
	"<style>:root {width: 100%} #frames > svg, #reset {cursor: pointer} #frames > svg:hover {opacity: "
	"0.7}\n"
	"#frames text {fill: #000; pointer-events: none} .around {opacity: 0.5} .match {fill: #f23ee6; "
	"font-weight: bold}\n"
	"input {box-sizing: border-box; width: 100%; font: 12px monospace; visibility: hidden}</style>\n";

struct box {
	uint32_t node, depth; /* depth 0 is the whole profile */
	uint64_t start;
	struct cg_count total[CG_COMPARED];
};

struct flame {
	struct report *report;
	UT_VECTOR(struct box) boxes;
	ut_u64s next_start; /* by depth */
	size_t rows, left_out;
	double largest_change;
	char **briefs;
};

static double change_of(const struct flame *flame, const struct box *box)
{
	return cg_significant_change(flame->report->figures, box->total,
				     report_node(flame->report, box->node)->total_spread);
}

static bool add_box(void *context, const struct cg_branch *branch)
{
	struct flame *flame = context;
	const struct cg_figures *figures = flame->report->figures;
	ut_cover(&flame->next_start, branch->depth + 2);
	uint64_t start = flame->next_start.at[branch->depth + 1] = flame->next_start.at[branch->depth];
	flame->next_start.at[branch->depth] += cg_extent(figures, branch->total);
	if (!cg_extent(figures, branch->total) ||
	    ut_percent(cg_extent(figures, branch->total), cg_extent(figures, figures->all)) <
		    flame->report->threshold ||
	    branch->depth > DEPTH_LIMIT) {
		flame->left_out++;
		return false;
	}
	ut_push(&flame->boxes,
		{branch->path[branch->depth - 1], (uint32_t)branch->depth, start, {branch->total[CG_MAIN]}});
	flame->rows = UT_MAX(flame->rows, branch->depth + 1);
	if (figures->is_comparison) {
		ut_last(&flame->boxes).total[CG_BASE] = branch->total[CG_BASE];
		flame->largest_change =
			UT_MAX(flame->largest_change, fabs(change_of(flame, &ut_last(&flame->boxes))));
	}
	return true;
}

static void put_xml(struct ut_output *out, const char *text)
{
	while (*text) {
		size_t plain = strcspn(text, "<>&\"");
		ut_write(out, text, plain);
		text += plain;
		if (*text)
			ut_printf(out, "&#%d;", *text++);
	}
}

static struct colour colour_of(const struct flame *flame, const struct box *box, const char *name)
{
	const struct cg_figures *figures = flame->report->figures;
	if (!box->depth ||
	    (!figures->is_comparison && report_node(flame->report, box->node)->name->form == CG_OWNER))
		return colour_between(0xd8d8d8, 0, 0);
	if (cg_name_is_waker(report_node(flame->report, box->node)->name))
		return colour_of_waking(0.45);
	if (figures->is_comparison)
		return colour_of_change(0xe8e8e8,
					0.8 * change_of(flame, box) / UT_MAX(flame->largest_change, 1));
	/* Neighbours differ a little, and a function has the same shade wherever it is. */
	return colour_of_layer(colour_layer(report_node(flame->report, box->node)->name->image),
			       0.5 * (double)(ut_hash(name, strlen(name), 0) % 100) / 100);
}

static void put_change(const struct flame *flame, const struct box *box)
{
	const struct cg_figures *figures = flame->report->figures;
	UT_AUTO char *figure = compared_figure(figures, box->total);
	bool is_significant = cg_is_significant(
		figures, box->total,
		box->depth ? report_node(flame->report, box->node)->total_spread : figures->spread);
	ut_printf(flame->report->out, "%s%s", figure, is_significant ? "" : ", within the noise");
}

static void put_title(const struct flame *flame, const struct box *box)
{
	struct report *report = flame->report;
	const struct cg_figures *figures = report->figures;
	ut_puts(report->out, "<title>");
	put_xml(report->out, box->depth ? report_label(report, box->node) : "all");
	ut_putc(report->out, '\n');
	const char *image =
		box->depth ? report_image_label(report, report_node(report, box->node)->name->image) : "";
	put_xml(report->out, image);
	ut_printf(report->out, "%s%s", *image ? ": " : "", figures->has_estimated_chains ? "about " : "");
	const struct cg_measure *measures = figures->measures.at;
	if (figures->is_difference)
		ut_printf(report->out, "%s, %+.2f%%", cli_net_amount(measures, box->total, false).text,
			  cg_change(figures, box->total));
	else if (figures->is_comparison)
		put_change(flame, box);
	else
		ut_printf(report->out, "%s, %.2f%%",
			  cli_named_figure(&measures[CG_MAIN], box->total[CG_MAIN]).text,
			  cg_share(figures, box->total, CG_MAIN));
	ut_puts(report->out, "</title>");
}

/* An inner <svg> clips the name short of the frame's end, so it needs no script to fit. */
static void put_name(struct ut_output *out, const char *name, size_t room)
{
	if (room < 3) {
		ut_puts(out, "<text x=\"3\" y=\"12\"/>");
		return;
	}
	ut_puts(out, "<svg x=\"-4\"><text x=\"7\" y=\"12\">");
	UT_AUTO char *cut = ut_strdup(name);
	short_names_cut(cut, room);
	put_xml(out, cut);
	ut_puts(out, "</text></svg>");
}

/* The two rectangles leave a gap of a pixel, or of half a frame that is thinner than two. */
static void put_box(struct flame *flame, const struct box *box)
{
	struct report *report = flame->report;
	struct ut_output *out = report->out;
	if (box->depth && !flame->briefs[box->node])
		flame->briefs[box->node] = report_brief_label(report, box->node, NAME_LIMIT);
	const char *top = report->options->is_inverted ? "all, inverted: leaves first, then their callers"
						       : "all",
		   *name = box->depth ? flame->briefs[box->node] : top;
	double whole = (double)UT_MAX(cg_extent(report->figures, report->figures->all), 1),
	       start = (double)box->start / whole,
	       part = (double)cg_extent(report->figures, box->total) / whole;
	ut_printf(out,
		  "<svg x=\"%.3f%%\" y=\"%u\" width=\"%.3f%%\" height=\"%d\" fill=\"%s\" "
		  "data-x=\"%.10f\" data-w=\"%.10f\" data-d=\"%u\" data-n=\"",
		  100 * start, ROW * box->depth, 100 * part, ROW, colour_of(flame, box, name).text, start,
		  part, box->depth);
	put_xml(out, name);
	ut_puts(out, "\">");
	put_title(flame, box);
	ut_printf(out, "<rect x=\"-1\" width=\"100%%\" height=\"%d\"/><rect width=\"50%%\" height=\"%d\"/>",
		  ROW - 1, ROW - 1);
	put_name(out, name, (size_t)(part * NOMINAL_WIDTH / letter_width));
	ut_puts(out, "</svg>\n");
}

/* Returns where it ends. */
static unsigned put_legend(const struct flame *flame)
{
	const struct cg_figures *figures = flame->report->figures;
	bool is_used[COLOUR_LAYERS] = {};
	ut_each (node, &figures->nodes)
		is_used[colour_layer(node->name->image)] |= node->name->form != CG_OWNER;
	unsigned x = 10;
	for (unsigned i = 0; i < (figures->is_comparison ? 2 : COLOUR_LAYERS); i++) {
		if (!figures->is_comparison && !is_used[i])
			continue;
		struct colour colour =
			figures->is_comparison ? colour_of_change(0, i ? -1 : 1) : colour_of_layer(i, 0.2);
		const char *layer = i == COLOUR_GENERATED ? "generated" : sym_layer_names[i];
		const char *meaning = figures->is_comparison ? (i ? "shrank" : "grew") : layer;
		ut_printf(flame->report->out,
			  "<rect x=\"%u\" y=\"28\" width=\"12\" height=\"12\" fill=\"%s\"/><text x=\"%u\" "
			  "y=\"38\">%s</text>\n",
			  x, colour.text, x + 16, meaning);
		x += 30 + (unsigned)(letter_width * (double)strlen(meaning));
	}
	return x;
}

#define ESTIMATED CLI_NO_STACKS ", so the chains are estimates"

/* The title, and then the notes. */
static cli_lines describe(const struct flame *flame)
{
	const struct report *report = flame->report;
	cli_lines lines = header_lines(report, nullptr);
	if (report->figures->has_estimated_chains)
		ut_push(&lines, ut_strdup(ESTIMATED));
	if (report->figures->is_difference)
		ut_push(&lines, ut_strdup("Widths are what was added plus what was taken away"));
	else if (report->figures->is_comparison)
		ut_push(&lines, ut_strdup("Widths are the new profile's; for what vanished, swap the two. "
					  "Noise is grey"));
	if (report->query->wants_wakers)
		ut_push(&lines, ut_strdup("Beyond a frame [woken by THREAD] is no callee, but the stack that "
					  "ended the wait"));
	if (flame->left_out)
		ut_push(&lines, ut_format("Left out: %s branches below %g%% or deeper than %d",
					  ut_grouped(flame->left_out).text, report->threshold, DEPTH_LIMIT));
	return lines;
}

/* What nobody should have to look for among the notes. */
static void put_headline(struct report *report)
{
	UT_AUTO char *headline = report_compares(report)
					 ? comparison_headline(report)
					 : ut_strdup(report->figures->has_estimated_chains ? ESTIMATED : ""),
		     *printable = ut_printable(headline);
	ut_puts(report->out, "<text id=\"details\" x=\"10\" y=\"58\">");
	put_xml(report->out, printable);
	ut_puts(report->out, "</text>\n");
}

static void put_link_to_notes(struct ut_output *out, const cli_lines *lines, unsigned x)
{
	ut_printf(out, "<a href=\"#notes\"><text x=\"%u\" y=\"38\" fill=\"#06c\"><title>", x);
	for (size_t i = 1; i < lines->count; i++) {
		put_xml(out, lines->at[i]);
		ut_putc(out, '\n');
	}
	ut_printf(out, "</title>%zu note%s below</text></a>\n", lines->count - 1,
		  ut_plural(lines->count - 1));
}

static void put_bar(const struct flame *flame, const cli_lines *lines)
{
	struct ut_output *out = flame->report->out;
	ut_printf(out,
		  "<g id=\"bar\"><rect width=\"100%%\" height=\"%d\" fill=\"#fff\"/>\n<text x=\"10\" "
		  "y=\"17\" font-weight=\"bold\">",
		  BAR);
	put_xml(out, lines->at[0]);
	ut_puts(out, "</text>\n");
	unsigned x = put_legend(flame);
	if (lines->count > 1)
		put_link_to_notes(out, lines, x);
	put_headline(flame->report);
	ut_puts(out,
		"<svg x=\"99.5%\" overflow=\"visible\">"
		"<text id=\"reset\" x=\"-440\" y=\"38\" fill=\"#06c\" visibility=\"hidden\">Reset zoom</text>"
		"<text id=\"matched\" x=\"-355\" y=\"38\"></text>\n"
		"<foreignObject x=\"-230\" y=\"23\" width=\"230\" height=\"24\"><input "
		"xmlns=\"http://www.w3.org/1999/xhtml\" "
		"id=\"search\" placeholder=\"Search (regular expression)\"/></foreignObject></svg></g>\n");
}

/* Breaks the notes at blanks, into lines for a narrow window. */
static cli_lines wrap_notes(const cli_lines *lines)
{
	cli_lines wrapped = {};
	for (size_t i = 1; i < lines->count; i++)
		for (const char *rest = lines->at[i]; *rest;) {
			size_t length = strlen(rest);
			const char *blank =
				length > NOTE_LETTERS ? memrchr(rest + 1, ' ', NOTE_LETTERS) : nullptr;
			length = blank ? (size_t)(blank - rest) : length;
			ut_push(&wrapped, ut_format("%s%.*s", rest == lines->at[i] ? "" : "\u00a0\u00a0",
						    (int)length, rest));
			rest += length + (blank != nullptr);
		}
	return wrapped;
}

static void put_notes(struct ut_output *out, const cli_lines *notes, size_t top)
{
	ut_puts(out, "<g id=\"notes\" fill=\"#555\">\n");
	for (size_t i = 0; i < notes->count; i++) {
		ut_printf(out, "<text x=\"10\" y=\"%zu\">", top + (i + 1) * LINE);
		put_xml(out, notes->at[i]);
		ut_puts(out, "</text>\n");
	}
	ut_puts(out, "</g>\n");
}

/* The bar comes last, since it lies over the frames when they scroll. */
static void put_flame(struct flame *flame)
{
	struct ut_output *out = flame->report->out;
	cli_lines lines = describe(flame), notes = wrap_notes(&lines);
	size_t bottom = BAR + flame->rows * ROW + LINE / 2;
	ut_printf(out,
		  "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		  "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%zu\" "
		  "font-family=\"monospace\" font-size=\"12\">\n%s"
		  "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"
		  "<svg id=\"frames\" x=\"0.5%%\" y=\"%d\" width=\"99%%\">\n",
		  NOMINAL_WIDTH, bottom + notes.count * LINE + LINE / 2, style, BAR);
	ut_each (box, &flame->boxes)
		put_box(flame, box);
	ut_puts(out, "</svg>\n");
	put_notes(out, &notes, bottom);
	put_bar(flame, &lines);
	ut_puts(out, "<script><![CDATA[\n");
	ut_write(out, script, sizeof(script));
	ut_puts(out, "]]></script>\n</svg>\n");
	cli_lines_free(&lines);
	cli_lines_free(&notes);
}

bool write_flame(struct report *report, struct ut_error *)
{
	const struct cg_figures *figures = report->figures;
	struct flame flame = {
		.report = report, .rows = 1, .briefs = ut_alloc(figures->nodes.count, sizeof(char *))};
	ut_push(&flame.boxes, {.total = {figures->all[CG_MAIN], figures->all[CG_BASE]}});
	struct cg_tree *tree = cg_tree_create(
		report->graph, &(struct cg_tree_options){.is_inverted = report->options->is_inverted,
							 .folds_recursion = report->options->folds_recursion,
							 .drops_unknown_roots = true});
	cg_tree_walk(tree, add_box, &flame);
	cg_tree_destroy(tree);
	put_flame(&flame);
	for (size_t i = 0; i < figures->nodes.count; i++)
		free(flame.briefs[i]);
	free(flame.briefs);
	free(flame.boxes.at);
	free(flame.next_start.at);
	return true;
}
