#include "opstack/picture/choice.h"

#include <math.h>

#include "opstack/picture/path.h"
#include "opstack/picture/rows.h"
#include "opstack/picture/scene.h"

/* These bound the time of a fitted graph: Graphviz sees few boxes, links and rows, and only a few times. */
enum {
	TELLING_CANDIDATES = 80,
	CANDIDATES = 110,
	SAMPLED_STEPS = 20000,
	MOST_BOXES = 32,
	MOST_LINKS = 60,
	LAYOUTS = 5,
};

enum {
	ROW_WIDTH = 1500, /* Graphviz needs the rest to keep arcs straight */
	MOST_NAMES_A_BOX = 6,
	UNCLUTTERED_LINKS = 30,
	NODES_BY_THRESHOLD = 80,
	MINOR_ARCS_A_NODE = 2,
};

struct material {
	const struct candidates *candidates;
	arc_list direct;
	struct routes routes, sample;
};

struct room {
	double row_width, height;
	size_t boxes;
};

static struct subgraph build(const struct material *material, const struct routes *routes,
			     struct arc_choice choice)
{
	arc_list arcs = arcs_choose(material->candidates, &material->direct, routes, choice);
	struct subgraph subgraph = subgraph_create(material->candidates, choice.is_kept, &arcs);
	free(arcs.at);
	return subgraph;
}

struct extent {
	double height;
	size_t boxes, links, names; /* the last of the fullest box */
};

static struct extent estimate(const struct material *material, struct arc_choice choice, struct room room)
{
	struct subgraph subgraph = build(material, &material->sample, choice);
	struct extent extent = {rows_arrange(&subgraph, room.row_width), subgraph.boxes.count,
				subgraph.links.count};
	ut_each (box, &subgraph.boxes)
		extent.names = UT_MAX(extent.names, box->members.count);
	subgraph_free(&subgraph);
	return extent;
}

/* Where the essential functions alone overflow the room, what adds nothing to that fits too. */
static bool fits(struct extent extent, struct extent before, struct room room)
{
	return extent.height <= fmax(room.height, before.height) &&
	       extent.boxes <= UT_MAX(room.boxes, before.boxes) && extent.links <= MOST_LINKS &&
	       extent.names <= MOST_NAMES_A_BOX;
}

/* Takes each candidate in turn that still fits, and then minor arcs likewise. */
static struct subgraph fill(const struct material *material, struct room room)
{
	const struct candidates *candidates = material->candidates;
	UT_AUTO bool *is_kept = ut_alloc(candidates->list.count, sizeof(bool));
	struct arc_choice choice = {is_kept};
	struct extent taken = {0};
	for (size_t i = 0; i < candidates->list.count; i++) {
		is_kept[i] = true;
		struct extent extent = estimate(material, choice, room);
		is_kept[i] = candidates->list.at[i].is_essential || fits(extent, taken, room);
		taken = is_kept[i] ? extent : taken;
	}
	for (; taken.links + choice.minor_arcs < UNCLUTTERED_LINKS; choice.minor_arcs++)
		if (!fits(estimate(material, (struct arc_choice){is_kept, choice.minor_arcs + 1}, room),
			  taken, room))
			break;
	struct subgraph subgraph = build(material, &material->routes, choice);
	rows_arrange(&subgraph, room.row_width);
	return subgraph;
}

struct trial {
	struct subgraph subgraph;
	pointf size; /* in screens; 0 if Graphviz fails */
	double flaw; /* 0 for one that is good enough */
};

static struct trial try_room(const struct material *material, struct room room)
{
	const double tolerated_size = 1.03, flaw_of_struck_box = 0.1;
	struct trial trial = {fill(material, room)};
	struct drawing drawing = drawing_create(&trial.subgraph, false);
	if (drawing_lay_out(&drawing)) {
		pointf size = drawing_size(&drawing);
		struct scene scene = scene_create(&drawing);
		trial.size = (pointf){size.x / CHOICE_WIDTH, size.y / CHOICE_HEIGHT};
		trial.flaw = fdim(fmax(trial.size.x, trial.size.y), tolerated_size) +
			     flaw_of_struck_box * scene_has_struck_box(&scene);
		scene_free(&scene);
	}
	drawing_free(&drawing);
	return trial;
}

/* Narrower rows cost nothing, so at first few boxes go. One always does, for another layout. */
static struct room shrink(struct room room, const struct trial *trial, bool is_first)
{
	double part = trial->size.x > 1 ? fmin(1 / trial->size.x, 0.9) : 1,
	       boxes = (double)trial->subgraph.boxes.count;
	return (struct room){room.row_width * fmax(part, 0.75), room.height / fmax(trial->size.y, 1),
			     (size_t)fmax(fmin(boxes * (is_first ? sqrt(part) : part), boxes - 1), 1)};
}

static struct subgraph fit_screen(struct material *material)
{
	material->sample =
		routes_sample(&material->routes, material->candidates->report->figures, SAMPLED_STEPS);
	struct room room = {ROW_WIDTH, CHOICE_HEIGHT, MOST_BOXES};
	struct trial best = {.flaw = INFINITY};
	for (int i = 0; i < LAYOUTS && best.flaw > 0; i++) {
		struct trial trial = try_room(material, room);
		room = shrink(room, &trial, !i);
		subgraph_free(trial.flaw < best.flaw ? &best.subgraph : &trial.subgraph);
		best = trial.flaw < best.flaw ? trial : best;
	}
	return best.subgraph;
}

static struct subgraph take_all(const struct material *material)
{
	size_t count = material->candidates->list.count;
	UT_AUTO bool *is_kept = memset(ut_alloc(count, sizeof(bool)), true, count);
	size_t minor_arcs = material->candidates->report->request->threshold < 0
				    ? UT_MAX(count, NODES_BY_THRESHOLD) * MINOR_ARCS_A_NODE
				    : SIZE_MAX;
	struct subgraph subgraph =
		build(material, &material->routes, (struct arc_choice){is_kept, minor_arcs});
	if (!subgraph_is_large(&subgraph))
		rows_arrange(&subgraph, ROW_WIDTH * sqrt(fmax((double)subgraph.boxes.count / MOST_BOXES, 1)));
	return subgraph;
}

void choice_create(struct choice *choice, struct report *report)
{
	const struct options *options = report->options;
	choice->is_fitted = !options->has_nodes && report->request->threshold < 0;
	size_t asked =
		options->has_nodes ? (options->nodes ? options->nodes : SIZE_MAX - 1) : NODES_BY_THRESHOLD;
	choice->candidates = candidates_create(
		report, choice->is_fitted ? (struct candidate_limits){TELLING_CANDIDATES, CANDIDATES}
					  : (struct candidate_limits){asked, asked});
	struct material material = {&choice->candidates, arcs_direct(&choice->candidates),
				    routes_create(&choice->candidates)};
	choice->subgraph = choice->is_fitted ? fit_screen(&material) : take_all(&material);
	if (!report->figures->is_comparison)
		path_mark(&choice->subgraph, &material.routes);
	free(material.direct.at);
	routes_free(&material.routes);
	routes_free(&material.sample);
}

void choice_free(struct choice *choice)
{
	subgraph_free(&choice->subgraph);
	candidates_free(&choice->candidates);
}
