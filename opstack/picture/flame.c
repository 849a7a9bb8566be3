/* The flame view: one SVG file that needs nothing else. flame.js zooms and searches in it. */
#include <math.h>

#include "libcli/amount.h"
#include "opstack/compare/words.h"
#include "opstack/header.h"
#include "opstack/picture/colour.h"

static const char script[] =
#include "opstack/picture/flame.js.inc"
	;

/* flame.js has the first two, and the width of a letter, too. */
enum {
	LEFT = 10,
	WIDTH = 1180,
	ROW = 17,
	LINE = 16,
	NOTE_LETTERS = 160,
	DEPTH_LIMIT = 1000,
	NAME_LIMIT = 170
};
static const double letter_width = 7.3;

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
	size_t top;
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
		return colour_of_change(0xeeeeee, change_of(flame, box) / UT_MAX(flame->largest_change, 1));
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

static void put_box(struct flame *flame, const struct box *box)
{
	struct report *report = flame->report;
	struct ut_output *out = report->out;
	if (box->depth && !flame->briefs[box->node])
		flame->briefs[box->node] = report_brief_label(report, box->node, NAME_LIMIT);
	const char *name = box->depth ? flame->briefs[box->node] : "all";
	double whole = (double)UT_MAX(cg_extent(report->figures, report->figures->all), 1),
	       start = (double)box->start / whole;
	double part = (double)cg_extent(report->figures, box->total) / whole,
	       room = (part * WIDTH - 6) / letter_width;
	size_t y =
		flame->top + ROW * (report->options->is_inverted ? box->depth : flame->rows - 1 - box->depth);
	ut_printf(out, "<g data-x=\"%.10f\" data-w=\"%.10f\" data-d=\"%u\" data-n=\"", start, part,
		  box->depth);
	put_xml(out, name);
	ut_puts(out, "\">");
	put_title(flame, box);
	ut_printf(out,
		  "<rect x=\"%.2f\" y=\"%zu\" width=\"%.2f\" height=\"%d\" fill=\"%s\"/><text x=\"%.2f\" "
		  "y=\"%zu\">",
		  LEFT + start * WIDTH, y, part * WIDTH, ROW - 1, colour_of(flame, box, name).text,
		  LEFT + start * WIDTH + 3, y + 12);
	if (room >= 3) {
		/* Where room is short, a function says more than its namespace. */
		for (const char *scope;
		     (double)ut_count_characters(name) > room && (scope = strstr(name, "::")) && scope[2];)
			name = scope + 2;
		UT_AUTO char *shown = ut_strdup(name);
		ut_shorten(shown, (size_t)room);
		put_xml(out, shown);
	}
	ut_puts(out, "</text></g>\n");
}

static void put_legend(const struct flame *flame, size_t y)
{
	const struct cg_figures *figures = flame->report->figures;
	bool is_used[COLOUR_LAYERS] = {0};
	ut_each (node, &figures->nodes)
		is_used[colour_layer(node->name->image)] |= node->name->form != CG_OWNER;
	for (unsigned i = 0, x = LEFT; i < (figures->is_comparison ? 2 : COLOUR_LAYERS); i++) {
		if (!figures->is_comparison && !is_used[i])
			continue;
		struct colour colour =
			figures->is_comparison ? colour_of_change(0, i ? -1 : 1) : colour_of_layer(i, 0.2);
		const char *layer = i == COLOUR_GENERATED ? "generated" : sym_layer_names[i];
		const char *meaning = figures->is_comparison ? (i ? "shrank" : "grew") : layer;
		ut_printf(flame->report->out,
			  "<rect x=\"%u\" y=\"%zu\" width=\"12\" height=\"12\" fill=\"%s\"/><text x=\"%u\" "
			  "y=\"%zu\">%s</text>\n",
			  x, y + 4, colour.text, x + 16, y + 14, meaning);
		x += 90;
	}
}

static cli_lines describe(const struct flame *flame)
{
	const struct report *report = flame->report;
	cli_lines lines = header_lines(report, NULL);
	if (report->figures->has_estimated_chains)
		ut_push(&lines, ut_strdup(CLI_NO_STACKS ", so the chains are estimates"));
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

static void put_opening(struct flame *flame)
{
	struct ut_output *out = flame->report->out;
	cli_lines lines = describe(flame);
	size_t controls = (lines.count + 1) * LINE - 6;
	flame->top = controls + 30;
	size_t height = flame->top + flame->rows * ROW + 26;
	ut_printf(out,
		  "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		  "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%zu\" viewBox=\"0 0 %d "
		  "%zu\" font-family=\"monospace\" font-size=\"12\">\n"
		  "<style>#frames g, #reset {cursor: pointer} #frames text {pointer-events: none} #frames "
		  "g:hover rect {stroke: #000}\n"
		  ".around {opacity: 0.5} .match rect {fill: #f23ee6} input {width: 290px; font: 12px "
		  "monospace}</style>\n"
		  "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
		  WIDTH + 2 * LEFT, height, WIDTH + 2 * LEFT, height);
	for (size_t i = 0; i < lines.count; i++) {
		ut_printf(out, "<text x=\"%d\" y=\"%zu\"%s><title>", LEFT, (i + 1) * LINE,
			  i ? " fill=\"#555\"" : " font-weight=\"bold\"");
		put_xml(out, lines.at[i]);
		ut_puts(out, "</title>");
		ut_shorten(lines.at[i], NOTE_LETTERS);
		put_xml(out, lines.at[i]);
		ut_puts(out, "</text>\n");
	}
	cli_lines_free(&lines);
	put_legend(flame, controls);
	ut_printf(out,
		  "<text id=\"reset\" x=\"600\" y=\"%zu\" fill=\"#06c\" style=\"visibility: hidden\">Reset "
		  "zoom</text>\n"
		  "<text id=\"matched\" x=\"740\" y=\"%zu\"></text>\n"
		  "<foreignObject x=\"890\" y=\"%zu\" width=\"305\" height=\"26\"><input "
		  "xmlns=\"http://www.w3.org/1999/xhtml\" id=\"search\" "
		  "placeholder=\"Search (regular expression)\"/></foreignObject>\n"
		  "<text id=\"details\" x=\"%d\" y=\"%zu\"></text>\n",
		  controls + 14, controls + 14, controls, LEFT, height - 8);
}

bool write_flame(struct report *report, struct ut_error *error)
{
	(void)error;
	const struct cg_figures *figures = report->figures;
	struct flame flame = {
		.report = report, .rows = 1, .briefs = ut_alloc(figures->nodes.count, sizeof(char *))};
	ut_push(&flame.boxes, {.total = {figures->all[CG_MAIN], figures->all[CG_BASE]}});
	struct cg_tree *tree = cg_tree_create(
		report->graph, &(struct cg_tree_options){.is_inverted = report->options->is_inverted,
							 .drops_unknown_roots = true});
	cg_tree_walk(tree, add_box, &flame);
	cg_tree_destroy(tree);
	put_opening(&flame);
	ut_puts(report->out, "<g id=\"frames\">\n");
	ut_each (box, &flame.boxes)
		put_box(&flame, box);
	ut_printf(report->out, "</g>\n<script><![CDATA[\n%s]]></script>\n</svg>\n", script);
	for (size_t i = 0; i < figures->nodes.count; i++)
		free(flame.briefs[i]);
	free(flame.briefs);
	free(flame.boxes.at);
	free(flame.next_start.at);
	return true;
}
