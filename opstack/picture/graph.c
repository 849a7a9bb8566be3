/* The dot, svg, png and pdf views, through Graphviz. */
#include <math.h>

#include "libutil/text.h"
#include "opstack/header.h"
#include "opstack/picture/choice.h"
#include "opstack/picture/labels.h"

enum { NOTE_LETTERS = 180, PNG_PIXELS = 7680 };

static void append_omissions(char **text, const struct subgraph *subgraph)
{
	const struct cg_figures *figures = subgraph->candidates->report->figures;
	ut_append(text, "Showing %s of %s nodes and %s of %s arcs", ut_grouped(subgraph->function_count).text,
		  ut_grouped(figures->nodes.count).text, ut_grouped(subgraph->direct_arc_count).text,
		  ut_grouped(figures->arcs.count).text);
	if (subgraph->function_count < figures->nodes.count ||
	    subgraph->direct_arc_count < figures->arcs.count)
		ut_append(text, "; --nodes and -t show what is left out");
	bool skips = false;
	ut_each (link, &subgraph->links)
		skips |= link->arc.is_indirect;
	if (skips || subgraph->has_gaps)
		ut_append(text, ". Dashed arcs and " SUBGRAPH_GAP_MARK "skip functions");
	ut_append(text, "\r");
}

static void append_legend(char **text, const struct subgraph *subgraph)
{
	const struct report *report = subgraph->candidates->report;
	const struct cg_figures *figures = report->figures;
	ut_append(text, "%s; wider arcs carry more",
		  figures->is_comparison
			  ? "Red grew and blue shrank, in percent of the whole; noise has no colour"
			  : "Darker boxes have a larger self");
	if (subgraph->path.weight)
		ut_append(text, "; %.1f%% runs along all of the red path",
			  cg_share(figures, &subgraph->path, CG_MAIN));
	ut_append(text, "\r");
	if (subgraph->boxes.count < subgraph->function_count)
		ut_append(
			text,
			"A box has the figures of its last function; those above it only pass the call on\r");
	if (report->query->wants_wakers)
		ut_append(text,
			  "Arcs to and from an ellipse are no calls: they lead from a wait to the thread "
			  "that ended it\r");
	if (figures->has_estimated_chains)
		ut_append(text, "~ marks an estimate or an upper bound; " CLI_NO_STACKS
				", so chains are estimates too\r");
}

static void add_notes(const struct drawing *drawing)
{
	cli_lines lines = header_lines(drawing->subgraph->candidates->report, nullptr);
	UT_AUTO char *text = nullptr;
	ut_each (line, &lines) {
		ut_shorten(*line, NOTE_LETTERS);
		ut_append(&text, "%s\r", *line);
	}
	cli_lines_free(&lines);
	append_omissions(&text, drawing->subgraph);
	append_legend(&text, drawing->subgraph);
	drawing_set(drawing, "label", text);
}

/* Shrinks a fitted graph to a screen, and any PNG to what cairo can make. */
static void limit_size(const struct drawing *drawing, pointf pixels)
{
	const double points_a_pixel = 0.75, margins = 8;
	pointf size = {drawing_size(drawing).x + margins, drawing_size(drawing).y + margins};
	double scale = points_a_pixel * fmin(pixels.x / size.x, pixels.y / size.y);
	if (scale > 0.1) /* Graphviz rounds it to hundredths in an SVG, which would cut off an edge */
		scale = floor(100 * scale) / 100;
	GD_drawing(drawing->graph)->size = (pointf){size.x * scale, size.y * scale};
}

static bool render(struct drawing *drawing, const char *format, bool is_fitted, FILE *stream)
{
	if (drawing->is_dot)
		return !agwrite(drawing->graph, stream);
	if (!drawing_lay_out(drawing))
		return false;
	labels_place(drawing);
	if (is_fitted)
		limit_size(drawing, (pointf){CHOICE_WIDTH, CHOICE_HEIGHT});
	else if (!strcmp(format, "png"))
		limit_size(drawing, (pointf){PNG_PIXELS, PNG_PIXELS});
	return !gvRender(drawing->context, drawing->graph, format, stream);
}

bool write_picture(struct report *report, struct ut_error *error)
{
	const char *format = report->options->view->name;
	struct choice choice;
	choice_create(&choice, report, 1);
	struct drawing drawing = drawing_create(&choice.subgraph, !strcmp(format, "dot"));
	add_notes(&drawing);
	UT_AUTO char *bytes = nullptr;
	size_t size = 0;
	FILE *stream = open_memstream(&bytes, &size);
	if (!stream)
		ut_out_of_memory();
	bool ok = render(&drawing, format, choice.is_fitted, stream);
	fclose(stream);
	drawing_free(&drawing);
	choice_free(&choice);
	ut_write(report->out, bytes, size);
	return (ok && size) ||
	       ut_fail(error,
		       "Graphviz cannot render %s here; install the graphviz package, or write a .dot file",
		       format);
}
