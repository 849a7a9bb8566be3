#include "opstack/picture/choice.h"

#include <math.h>

#include "opstack/picture/drawing.h"
#include "opstack/picture/path.h"
#include "opstack/picture/rows.h"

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
	NARROWEST_ROW = 800,
	SPARED_BOXES = 18, /* so many stay for as long as rows can get narrower */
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

/* The estimates come from a sample, and the bounds must hold even if that was far off. */
static struct subgraph build_bounded(const struct material *material, bool *is_kept, size_t minor_arcs)
{
	for (size_t last = material->candidates->list.count;; minor_arcs = 0) {
		struct subgraph subgraph =
			build(material, &material->routes, (struct arc_choice){is_kept, minor_arcs});
		if (subgraph.boxes.count <= MOST_BOXES && subgraph.links.count <= MOST_LINKS)
			return subgraph;
		subgraph_free(&subgraph);
		while (!is_kept[--last])
			continue;
		is_kept[last] = false;
	}
}

/* Takes each candidate in turn that still fits, and then minor arcs likewise. */
static struct subgraph fill(const struct material *material, struct room room)
{
	const struct candidates *candidates = material->candidates;
	UT_AUTO bool *is_kept = ut_alloc(candidates->list.count, sizeof(bool));
	struct arc_choice choice = {is_kept};
	struct extent taken = {};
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
	struct subgraph subgraph = build_bounded(material, is_kept, choice.minor_arcs);
	rows_arrange(&subgraph, room.row_width);
	return subgraph;
}

/* In screens, each way; 0 if Graphviz fails. */
static pointf measure(const struct subgraph *subgraph)
{
	struct drawing drawing = drawing_create(subgraph, false);
	pointf size = drawing_lay_out(&drawing) ? drawing_size(&drawing) : (pointf){};
	drawing_free(&drawing);
	return (pointf){size.x / CHOICE_WIDTH, size.y / CHOICE_HEIGHT};
}

/* Narrower rows cost nothing, so at first few boxes go. */
static struct room shrink(struct room room, size_t boxes, pointf size, bool is_first)
{
	if (size.x > 1) {
		double part = fmin(1 / size.x, 0.9);
		room.boxes = (size_t)fmax(ceil((double)boxes * (is_first ? sqrt(part) : part)),
					  room.row_width > NARROWEST_ROW ? SPARED_BOXES : 1);
		room.row_width = fmax(room.row_width * fmax(part, 0.75), NARROWEST_ROW);
	}
	room.height /= fmax(size.y, 1);
	return room;
}

/* Only Graphviz knows the true size, so it checks what the estimates let in. */
static struct subgraph fit_screen(struct material *material)
{
	const double tolerated = 1.05;
	material->sample =
		routes_sample(&material->routes, material->candidates->report->figures, SAMPLED_STEPS);
	struct room room = {ROW_WIDTH, CHOICE_HEIGHT, MOST_BOXES};
	struct subgraph best = {};
	double least = INFINITY;
	for (int i = 0; i < LAYOUTS && least > tolerated; i++) {
		struct subgraph subgraph = fill(material, room);
		pointf size = measure(&subgraph);
		room = shrink(room, subgraph.boxes.count, size, !i);
		bool is_better = fmax(size.x, size.y) < least;
		subgraph_free(is_better ? &best : &subgraph);
		if (is_better) {
			best = subgraph;
			least = fmax(size.x, size.y);
		}
	}
	return best;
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

void choice_create(struct choice *choice, struct report *report, unsigned thinning)
{
	const struct options *options = report->options;
	choice->is_fitted = !options->has_nodes && report->request->threshold < 0;
	size_t asked =
		options->has_nodes ? (options->nodes ? options->nodes : SIZE_MAX - 1) : NODES_BY_THRESHOLD;
	choice->candidates = candidates_create(
		report, choice->is_fitted ? (struct candidate_limits){TELLING_CANDIDATES, CANDIDATES}
					  : (struct candidate_limits){asked, asked});
	struct material material = {&choice->candidates, arcs_direct(&choice->candidates),
				    routes_create(&choice->candidates, thinning)};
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
