#include "libsym/catalog.h"

#include "libutil/text.h"

const char *const sym_layer_names[] = {"apps", "modules", "kernel", "xen", nullptr};

const char *sym_intern(struct sym_catalog *catalog, const char *text)
{
	SYM_HOLD(catalog);
	return ut_intern(&catalog->strings, text);
}

struct sym_image *sym_catalog_image(struct sym_catalog *catalog, const struct sym_record *record)
{
	SYM_HOLD(catalog);
	struct sym_record key = *record;
	key.no_padding = 0;
	key.kernel = record->kernel;
	key.name = key.name ? key.name : ut_base_name(key.path);
	const char **strings[] = {&key.path,	&key.name,   &key.build_id,
				  &key.release, &key.anchor, &key.detail};
	for (size_t i = 0; i < UT_COUNT(strings); i++)
		*strings[i] = ut_intern(&catalog->strings, *strings[i]);
	struct sym_image_entry *entry = ut_map_put(&catalog->images, key);
	if (!entry->image) {
		struct sym_image image = {.catalog = catalog, .record = key};
		entry->image = ut_copy(&image, sizeof(image));
		pthread_mutex_init(&entry->image->lock, nullptr);
		if (key.kind == SYM_HYPERVISOR && key.path[0] == '/')
			ut_push(&catalog->hypervisors, entry->image);
	}
	entry->image->inputs |= catalog->input_bit;
	return entry->image;
}

void sym_catalog_set_input(struct sym_catalog *catalog, uint64_t bit)
{
	SYM_HOLD(catalog);
	catalog->input_bit = bit;
}

uint64_t sym_image_inputs(struct sym_image *image)
{
	SYM_HOLD(image->catalog);
	return image->inputs;
}

struct sym_image *sym_catalog_unknown(struct sym_catalog *catalog)
{
	return sym_catalog_image(catalog, &(struct sym_record){.path = "[unknown]"});
}

struct sym_image *sym_catalog_xen(struct sym_catalog *catalog, uint32_t domain)
{
	struct sym_record xen = {
		.path = "xen-syms", .kind = SYM_HYPERVISOR, .layer = SYM_XEN, .domain = domain};
	return sym_catalog_image(catalog, &xen);
}

const struct sym_record *sym_image_record(const struct sym_image *image)
{
	return &image->record;
}

static bool is_hypervisor(const struct sym_image *image)
{
	return image->record.layer == SYM_XEN && image->record.kind != SYM_GIVEN;
}

const char *sym_image_path(struct sym_image *image)
{
	if (!is_hypervisor(image))
		return image->record.flags & SYM_INJECTED ? SYM_GENERATED_PATH : image->record.path;
	SYM_HOLD(image->catalog);
	ut_each (other, &image->catalog->hypervisors)
		if (ut_starts_with((*other)->record.name, "xen"))
			return (*other)->record.path;
	return "xen-syms";
}

const char *sym_image_name(struct sym_image *image)
{
	return is_hypervisor(image) || image->record.flags & SYM_INJECTED
		       ? ut_base_name(sym_image_path(image))
		       : image->record.name;
}

uint64_t sym_image_define(struct sym_image *image, struct sym_given given)
{
	const char **strings[] = {&given.symbol, &given.file};
	for (size_t i = 0; i < UT_COUNT(strings); i++)
		*strings[i] = *strings[i] ? sym_intern(image->catalog, *strings[i]) : nullptr;
	SYM_HOLD(image);
	uint32_t address = ut_map_id(&image->given, given);
	image->given.at[address].symbol = given.symbol;
	return address;
}

void sym_image_rename(struct sym_image *image, uint64_t address, const char *symbol)
{
	symbol = sym_intern(image->catalog, symbol);
	SYM_HOLD(image);
	image->given.at[address].symbol = symbol;
}
