#include "libcg/read/perf/layout.h"

#include "libcg/read/perf/format.h"
#include "libutil/vector.h"

enum { BEYOND_ANY_RECORD = UINT16_MAX };

/* ORDER ends with 0. Each of its fields takes 8 bytes. */
static struct pf_layout lay_out(uint64_t fields, const enum pf_field *order)
{
	struct pf_layout layout = {BEYOND_ANY_RECORD, BEYOND_ANY_RECORD, BEYOND_ANY_RECORD, BEYOND_ANY_RECORD,
				   BEYOND_ANY_RECORD, BEYOND_ANY_RECORD, BEYOND_ANY_RECORD, 0};
	for (; *order; layout.size += fields & *order++ ? 8 : 0) {
		switch (fields & *order) {
		case PF_IDENTIFIER:
		case PF_ID: layout.id = UT_MIN(layout.id, layout.size); break;
		case PF_IP: layout.ip = layout.size; break;
		case PF_TID:
			layout.pid = layout.size;
			layout.tid = layout.size + 4;
			break;
		case PF_TIME: layout.time = layout.size; break;
		case PF_CPU: layout.cpu = layout.size; break;
		case PF_PERIOD: layout.period = layout.size; break;
		default: break;
		}
	}
	return layout;
}

struct pf_layout pf_head_layout(uint64_t fields)
{
	static const enum pf_field order[] = {PF_IDENTIFIER, PF_IP,	   PF_TID, PF_TIME,   PF_ADDR,
					      PF_ID,	     PF_STREAM_ID, PF_CPU, PF_PERIOD, 0};
	return lay_out(fields, order);
}

struct pf_layout pf_trailer_layout(uint64_t fields)
{
	static const enum pf_field order[] = {PF_TID, PF_TIME, PF_ID, PF_STREAM_ID, PF_CPU, PF_IDENTIFIER, 0};
	return lay_out(fields, order);
}
