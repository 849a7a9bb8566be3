#include "opstack/picture/colour.h"

#include <stdio.h>

#include "libsym/sym.h"

struct colour colour_between(uint32_t from, uint32_t to, double part)
{
	part = UT_MAX(0, UT_MIN(part, 1));
	uint32_t mixed = 0;
	for (unsigned shift = 0; shift < 24; shift += 8)
		mixed |= (uint32_t)((from >> shift & 0xff) * (1 - part) + (to >> shift & 0xff) * part + 0.5)
			 << shift;
	struct colour colour;
	snprintf(colour.text, sizeof(colour.text), "#%06x", mixed & 0xffffff);
	return colour;
}

struct colour colour_of_layer(unsigned layer, double paleness)
{
	static const uint32_t colours[COLOUR_LAYERS] = {[COLOUR_GENERATED] = 0xc9cf4a,
							[SYM_APPS] = 0xf5a742,
							[SYM_MODULES] = 0x5fc48f,
							[SYM_KERNEL] = 0x62a8ea,
							[SYM_XEN] = 0xb784e8};
	return colour_between(colours[layer], 0xffffff, paleness);
}

struct colour colour_of_waking(double paleness)
{
	return colour_between(0x008577, 0xffffff, paleness);
}

struct colour colour_of_change(uint32_t neutral, double change)
{
	return change < 0 ? colour_between(neutral, 0x3b7ddd, -change)
			  : colour_between(neutral, 0xe5493a, change);
}
