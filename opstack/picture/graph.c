/* The dot, svg, png and pdf views, through Graphviz. */
#include <graphviz/gvc.h>

#include "libutil/text.h"
#include "opstack/header.h"
#include "opstack/picture/drawing.h"

enum { NOTE_LETTERS = 150 };

static void add_legend(const struct drawing *drawing)
{
	const struct report *report = drawing->report;
	const struct cg_figures *figures = report->figures;
	const struct subgraph *subgraph = &drawing->subgraph;
	cli_lines lines = header_lines(report, NULL);
	UT_AUTO char *text = NULL;
	ut_each (line, &lines) {
		ut_shorten(*line, NOTE_LETTERS);
		ut_append(&text, "%s\r", *line);
	}
	cli_lines_free(&lines);
	ut_append(&text, "Showing %s of %s nodes and %s of %s arcs", ut_grouped(subgraph->node_count).text,
		  ut_grouped(figures->nodes.count).text, ut_grouped(subgraph->direct_arc_count).text,
		  ut_grouped(figures->arcs.count).text);
	if (subgraph->node_count < figures->nodes.count || subgraph->direct_arc_count < figures->arcs.count)
		ut_append(&text, "; --nodes and -t show what is left out");
	ut_append(&text,
		  "\rLegend: %s; wider arcs carry more; dotted arcs skip functions that are left out\r",
		  figures->is_comparison
			  ? "red grew and blue shrank, in percent of the whole; noise has no colour"
			  : "darker boxes have a larger self");
	if (report->query->wants_wakers)
		ut_append(&text,
			  "Dashed arcs are no calls: they lead from a wait to the thread that ended it\r");
	if (subgraph->chain[CG_MAIN].samples)
		ut_append(&text, "Red is the heaviest whole chain, with %.1f%% of the whole\r",
			  cg_share(figures, subgraph->chain, CG_MAIN));
	if (figures->has_estimated_chains)
		ut_append(&text, "~ marks an estimate or an upper bound; " CLI_NO_STACKS
				 ", so chains are estimates too\r");
	drawing_set_text(drawing, drawing->graph, "label", text);
}

static bool render(struct drawing *drawing, const char *format, FILE *stream)
{
	if (drawing->is_dot)
		return !agwrite(drawing->graph, stream);
	if (!strcmp(format, "png")) /* cairo cannot make an image of any size */
		drawing_set_text(drawing, drawing->graph, "size", "80,80");
	return drawing_lay_out(drawing) && !gvRender(drawing->context, drawing->graph, format, stream);
}

bool write_picture(struct report *report, struct ut_error *error)
{
	const char *format = report->options->view->name;
	struct drawing drawing;
	drawing_create(&drawing, report, !strcmp(format, "dot"));
	add_legend(&drawing);
	UT_AUTO char *bytes = NULL;
	size_t size = 0;
	FILE *stream = open_memstream(&bytes, &size);
	if (!stream)
		ut_out_of_memory();
	bool ok = render(&drawing, format, stream);
	fclose(stream);
	drawing_free(&drawing);
	ut_write(report->out, bytes, size);
	return (ok && size) ||
	       ut_fail(error,
		       "Graphviz cannot render %s here; install the graphviz package, or write a .dot file",
		       format);
}
