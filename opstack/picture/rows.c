#include "opstack/picture/rows.h"

#include <math.h>

#include "libutil/sort.h"

struct row {
	double width, height;
};

struct place {
	uint32_t row;
	double left, right; /* both 0 until the box is placed */
};

struct rows {
	struct subgraph *subgraph;
	UT_VECTOR(struct row) list;
	struct place *places; /* for each box */
	double width;
};

/* Turns the lightest links of each cycle upwards. Returns an allocated square, whose row for a box says which
 * are below it, or the box itself. */
static bool *break_cycles(struct subgraph *subgraph)
{
	size_t count = subgraph->boxes.count;
	bool *reaches = ut_alloc(count * count, sizeof(bool));
	for (size_t box = 0; box < count; box++)
		reaches[box * count + box] = true;
	ut_each (link, &subgraph->links) {
		if (reaches[link->from * count + link->to])
			continue;
		link->is_upward = reaches[link->to * count + link->from];
		for (size_t box = 0; box < count && !link->is_upward; box++)
			for (size_t i = 0; reaches[box * count + link->from] && i < count; i++)
				reaches[box * count + i] |= reaches[link->to * count + i];
	}
	return reaches;
}

/* The nearest in the row above. Graphviz draws the two together, so any other would skew the rows. */
static uint32_t box_over(const struct rows *rows, struct place place)
{
	uint32_t nearest = CG_NONE;
	double least = INFINITY;
	for (uint32_t box = 0; box < rows->subgraph->boxes.count; box++) {
		struct place other = rows->places[box];
		double distance = fabs(other.left + other.right - place.left - place.right);
		if (other.right > 0 && other.row + 1 == place.row && distance < least) {
			least = distance;
			nearest = box;
		}
	}
	return nearest;
}

/* The first row with room below all its callers. */
static void place_box(struct rows *rows, uint32_t number)
{
	struct box *box = &rows->subgraph->boxes.at[number];
	struct link *nearest = nullptr;
	ut_each (link, &rows->subgraph->links)
		if (link_lower_end(link) == number && link->from != link->to &&
		    (!nearest ||
		     rows->places[link_upper_end(link)].row > rows->places[link_upper_end(nearest)].row))
			nearest = link;
	uint32_t first = nearest ? rows->places[link_upper_end(nearest)].row + 1 : 0, row = first;
	while (row < rows->list.count && rows->list.at[row].width + box->width > rows->width)
		row++;
	ut_cover(&rows->list, row + 1);
	struct row *chosen = &rows->list.at[row];
	rows->places[number] = (struct place){row, chosen->width, chosen->width + box->width};
	*chosen =
		(struct row){chosen->width + box->width + ROWS_BOX_GAP, UT_MAX(chosen->height, box->height)};
	if (nearest)
		nearest->least_rows = 1 + row - first;
	else if (row)
		box->above = box_over(rows, rows->places[number]);
}

double rows_arrange(struct subgraph *subgraph, double width)
{
	size_t count = subgraph->boxes.count;
	UT_AUTO bool *reaches = break_cycles(subgraph);
	UT_VECTOR(struct box_turn) turns = {};
	/* Callers go first. Leaves go last, since they can move down without taking others along. */
	for (uint32_t box = 0; box < count; box++) {
		size_t above = 0, below = 0;
		for (size_t other = 0; other < count; other++) {
			above += reaches[other * count + box];
			below += reaches[box * count + other];
		}
		ut_push(&turns, {below > 1 ? above : count + (above == 1), box});
	}
	ut_sort_keyed(&turns);
	UT_AUTO struct place *places = ut_alloc(count, sizeof(*places));
	struct rows rows = {subgraph, .places = places, .width = width};
	ut_each (turn, &turns)
		place_box(&rows, turn->box);
	for (size_t box = 0; box < count; box++)
		subgraph->boxes.at[box].across =
			(places[box].left + places[box].right) / 2 / rows.list.at[places[box].row].width;
	double height = -ROWS_GAP;
	ut_each (row, &rows.list)
		height += row->height + ROWS_GAP;
	free(rows.list.at);
	free(turns.at);
	return height;
}
