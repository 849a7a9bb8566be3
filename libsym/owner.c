/* Which of a kernel, its modules and Xen an address lies in, where the profile does not say. */
#include "libsym/catalog.h"
#include "libsym/locate/kernel.h"
#include "libsym/locate/locate.h"
#include "libutil/sort.h"

static bool has_symbol_at(struct sym_image *image, uint64_t address)
{
	return sym_image_lookup(image, address).symbol;
}

static bool is_xen_address(struct sym_image *kernel, struct sym_image *xen, uint64_t address)
{
	const uint64_t start_on_i386 = 0xf5800000;
	if (sym_in_xen_range(address)) /* which is also where an arm64 kernel lies */
		return !has_symbol_at(kernel, address);
	struct sym_file *file = kernel->catalog->options.xen ? sym_image_file(xen) : nullptr;
	return file && (has_symbol_at(xen, address) ||
			(file->header.e_machine == EM_386 && address >= start_on_i386));
}

static const char *module_at(struct sym_file *list, uint64_t address)
{
	SYM_HOLD(list); /* since a lookup may choose another of a symbol's aliases */
	const struct sym_symbol *below = ut_floor(&list->symbols.symbols, address);
	return below ? list->module_names.at[below->module] : nullptr;
}

struct sym_image *sym_image_owner(struct sym_image *image, uint64_t *address)
{
	const struct sym_record *record = &image->record;
	if (record->flags & SYM_DOUBTFUL)
		return has_symbol_at(record->kernel, *address) ? record->kernel
							       : sym_catalog_unknown(image->catalog);
	sym_image_file(image);
	*address = sym_whole_address(image, *address);
	if (record->flags & SYM_HOLDS_XEN) {
		struct sym_image *xen = sym_catalog_xen(image->catalog, record->domain);
		if (is_xen_address(image, xen, *address))
			return xen;
	}
	struct sym_file *list = sym_list_of_same_boot(image);
	const char *name = list ? module_at(list, *address) : nullptr;
	if (!name && record->flags & SYM_HOLDS_USER && !(*address >> 63) && !has_symbol_at(image, *address))
		return sym_catalog_image(image->catalog, &(struct sym_record){.path = "[unknown]",
									      .kind = SYM_GIVEN,
									      .domain = record->domain});
	if (!name)
		return image;
	struct sym_record module = {.path = name,
				    .kind = SYM_MODULE,
				    .layer = SYM_MODULES,
				    .flags = SYM_WHOLE_ADDRESSES,
				    .domain = record->domain,
				    .kernel = image};
	return sym_catalog_image(image->catalog, &module);
}
