/* Loading images in the background, while the samples are still being read. */
#include "libsym/catalog.h"
#include "libsym/dwarf/units.h"
#include "libsym/locate/debug_file.h"
#include "libsym/locate/locate.h"
#include "libutil/parallel.h"

static void load_image(void *context)
{
	struct sym_image *image = context;
	struct sym_file *file = sym_image_file(image);
	if (!file)
		return;
	pthread_mutex_lock(&file->lock);
	sym_file_load_symbols(file);
	pthread_mutex_unlock(&file->lock);
	if (image->catalog->options.wants_dwarf)
		sym_dwarf_load(file);
}

void sym_image_prefetch(struct sym_image *image, unsigned jobs)
{
	if (!image->is_prefetching && !atomic_exchange(&image->is_prefetching, true))
		ut_start_background(jobs, load_image, image);
}
