/* Loading images in the background, while the samples are still being read. */
#include "libsym/internal.h"
#include "libutil/parallel.h"

static struct sym_image *next_image(struct sym_catalog *catalog)
{
	SYM_HOLD(catalog);
	if (catalog->prefetched < catalog->to_prefetch.count)
		return catalog->to_prefetch.at[catalog->prefetched++];
	catalog->busy_prefetchers--;
	return NULL;
}

static void *load_images(void *catalog)
{
	for (struct sym_image *image; (image = next_image(catalog));) {
		struct sym_file *file = sym_image_file(image);
		if (!file)
			continue;
		SYM_HOLD(file);
		sym_file_load_symbols(file);
		if (file->role == SYM_ROLE_PROGRAM && sym_is_stripped(file))
			sym_extent_at(file, 0);
		if (image->catalog->options.wants_dwarf)
			sym_dwarf_load(file);
	}
	return NULL;
}

void sym_image_prefetch(struct sym_image *image, unsigned threads)
{
	struct sym_catalog *catalog = image->catalog;
	SYM_HOLD(catalog);
	if (image->is_prefetching)
		return;
	image->is_prefetching = true;
	ut_push(&catalog->to_prefetch, image);
	pthread_t thread;
	if (catalog->busy_prefetchers < threads && ut_start_thread(&thread, load_images, catalog)) {
		catalog->busy_prefetchers++;
		ut_push(&catalog->prefetchers, thread);
	}
}

static void cancel(struct sym_catalog *catalog)
{
	SYM_HOLD(catalog);
	catalog->prefetched = catalog->to_prefetch.count;
}

void sym_catalog_stop_prefetching(struct sym_catalog *catalog)
{
	cancel(catalog);
	ut_each (thread, &catalog->prefetchers)
		pthread_join(*thread, NULL);
	catalog->prefetchers.count = 0;
}
