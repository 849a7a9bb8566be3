/* The shapes of a dataset's call graph. The page fills in their figures. */
#include "opstack/page/dataset.h"
#include "opstack/picture/layout.h"

static void put_point(struct ut_output *out, const char *key, struct layout_point point)
{
	json_key(out, key);
	ut_printf(out, "[%.1f,%.1f]", point.x, point.y);
}

static void open_area(struct ut_output *out, struct layout_area area)
{
	json_next(out);
	ut_printf(out, "{\"area\": [%.1f,%.1f,%.1f,%.1f]", area.corner.x, area.corner.y, area.size.x,
		  area.size.y);
}

static void put_box(struct ut_output *out, const struct layout_box *box)
{
	open_area(out, box->area);
	ut_printf(out, ", \"fontSize\": %.1f, \"lines\": [", box->font_size);
	for (size_t i = 0; i < box->nodes.count; i++) {
		json_next(out);
		ut_printf(out, "{\"fn\": %u", box->nodes.at[i]);
		json_text(out, "text", box->lines.at[i]);
		ut_putc(out, '}');
	}
	ut_puts(out, "]}");
}

static void put_arc(struct ut_output *out, const struct layout_arc *arc)
{
	json_next(out);
	ut_printf(out, "{\"caller\": %u", arc->caller);
	json_number(out, "callee", arc->callee);
	json_flag(out, "isIndirect", arc->is_indirect);
	if (arc->has_label)
		put_point(out, "label", arc->label);
	put_point(out, "tip", arc->tip);
	ut_puts(out, ", \"curve\": [");
	ut_each (point, &arc->curve) {
		json_next(out);
		ut_printf(out, "[%.1f,%.1f]", point->x, point->y);
	}
	ut_puts(out, "]}");
}

void dataset_add_drawing(struct dataset *dataset)
{
	struct ut_output *out = &dataset->facts;
	struct layout layout = layout_create(dataset->report, dataset_thinning(dataset));
	ut_puts(out, ", \"drawing\": {\"regions\": [");
	ut_each (region, &layout.regions) {
		open_area(out, region->area);
		json_text(out, "title", region->title);
		ut_putc(out, '}');
	}
	ut_puts(out, "], \"boxes\": [");
	ut_each (box, &layout.boxes)
		put_box(out, box);
	ut_puts(out, "], \"arcs\": [");
	ut_each (arc, &layout.arcs)
		put_arc(out, arc);
	ut_putc(out, ']');
	put_point(out, "size", layout.size);
	ut_putc(out, '}');
	layout_free(&layout);
}
