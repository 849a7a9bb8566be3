#include "libsym/locate/host.h"

#include <link.h>
#include <sys/auxv.h>
#include <sys/utsname.h>
#include <time.h>

#include "libsym/catalog.h"
#include "libsym/elf/open.h"
#include "libsym/names.h"
#include "libutil/file.h"

static struct utsname system_names;
static char *kernel_build_id;

static void learn_host(void)
{
	uname(&system_names);
	size_t size = 0;
	UT_AUTO char *notes = ut_load("/sys/kernel/notes", &size);
	struct ut_cursor in = ut_cursor(notes, size, false);
	while (ut_left(&in) && !kernel_build_id) {
		uint64_t name_size = ut_u32(&in), value_size = ut_u32(&in), type = ut_u32(&in);
		const uint8_t *name = ut_take(&in, (name_size + 3) / 4, 4),
			      *value = ut_take(&in, (value_size + 3) / 4, 4);
		if (!in.overrun && type == NT_GNU_BUILD_ID && name_size == 4 && !memcmp(name, "GNU", 4))
			kernel_build_id = sym_build_id_text(value, value_size);
	}
}

static void learn_once(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, learn_host);
}

const char *sym_host_release(void)
{
	learn_once();
	return system_names.release;
}

const char *sym_host_kernel_build_id(void)
{
	learn_once();
	return kernel_build_id;
}

bool sym_is_this_host(const char *host)
{
	learn_once();
	return !host || !strcmp(host, system_names.nodename);
}

uint64_t sym_boot_time(void)
{
	struct timespec now, up;
	clock_gettime(CLOCK_REALTIME, &now);
	clock_gettime(CLOCK_BOOTTIME, &up);
	return ut_nanoseconds(now) - ut_nanoseconds(up);
}

enum sym_origin sym_origin_of(const char *host, const char *release, const char *build_id)
{
	learn_once();
	if (release && strcmp(release, system_names.release) != 0)
		return SYM_ORIGIN_ELSEWHERE;
	if (build_id && kernel_build_id)
		return sym_build_ids_match(build_id, kernel_build_id) ? SYM_ORIGIN_HERE
								      : SYM_ORIGIN_ELSEWHERE;
	if (!host || !release)
		return SYM_ORIGIN_UNKNOWN;
	return sym_is_this_host(host) ? SYM_ORIGIN_HERE : SYM_ORIGIN_ELSEWHERE;
}

struct sym_file *sym_host_vdso(struct sym_catalog *catalog)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel hands the address over as a number. */
	const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
	if (!header)
		return nullptr;
	size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
	return sym_file_from_memory(catalog, "this machine's vDSO", header, size, SYM_ROLE_PROGRAM);
}
