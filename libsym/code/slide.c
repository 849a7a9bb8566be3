/* Tests a kernel's symbols against the recorded addresses, and finds how far the kernel was moved. With the
 * right ones, addresses lie in functions, neighbours in the same one, and return addresses follow calls; with
 * any others, that happens only by chance. */
#include "libsym/catalog.h"
#include "libsym/code/calls.h"
#include "libsym/locate/candidates.h"
#include "libsym/locate/kernel.h"
#include "libsym/locate/locate.h"
#include "libutil/sort.h"
#include "libutil/text.h"

enum { MOST_PROBES = 4096, RUN = 32, PIVOTS = 8, ENOUGH = 8, DECOYS = 4, LEAST_MARGIN = 5 };

constexpr uint64_t X86_64_KERNEL = 0xffffffff80000000;
constexpr uint64_t X86_64_MODULES = 0xffffffffc0000000;

struct trial {
	const struct sym_file *file;
	UT_VECTOR(struct sym_probe) probes;
	uint64_t low, high; /* of the file's code, less any modules */
};

struct fit {
	uint64_t shift;
	size_t near;		     /* addresses from `low` to `high` */
	size_t inside;		     /* those in a function */
	size_t odd;		     /* those in none, or in another than the address just before */
	size_t first_bytes;	     /* pcs that begin a function, where samples gather */
	size_t returns, after_calls; /* where the code can be seen */
};

static const struct sym_symbol *function_at(const struct trial *trial, uint64_t address)
{
	const struct sym_symbol *symbol = sym_table_find(&trial->file->symbols, address, nullptr);
	bool is_padding =
		symbol && (ut_starts_with(symbol->name, "__pfx_") || ut_starts_with(symbol->name, "__cfi_"));
	return is_padding ? nullptr : symbol;
}

static struct fit fit_of(const struct trial *trial, uint64_t shift)
{
	enum { NEIGHBOURHOOD = 24 };
	struct fit fit = {shift};
	const struct sym_symbol *last = nullptr;
	ut_each (probe, &trial->probes) {
		uint64_t address = probe->address + shift;
		if (address < trial->low || address >= trial->high)
			continue;
		/* A pc that was interrupted on a function's first byte passes for a return address. */
		const struct sym_symbol *next = probe->is_call ? function_at(trial, address + 1) : nullptr;
		if (next && next->start == address + 1)
			continue;
		const struct sym_symbol *symbol = function_at(trial, address);
		bool is_first_byte = symbol && symbol->start == address;
		fit.near++;
		fit.odd += !symbol || (last && last != symbol && !is_first_byte &&
				       probe->address - probe[-1].address < NEIGHBOURHOOD);
		last = symbol;
		if (!symbol)
			continue;
		fit.inside++;
		fit.first_bytes += is_first_byte;
		int follows_call = probe->is_call ? sym_follows_call(trial->file, address + 1) : -1;
		fit.returns += follows_call >= 0;
		fit.after_calls += follows_call > 0;
	}
	return fit;
}

static size_t score_of(const struct fit *fit)
{
	return fit->near - fit->odd + 2 * (fit->first_bytes + fit->after_calls);
}

/* Interrupted pcs stand among the return addresses, so not all of those follow calls. Without code, the fit
 * must be much better than at shifts that are surely wrong. */
static bool is_refuted(const struct trial *trial, const struct fit *fit)
{
	enum { DECOY_STEP = 7 * 64 }; /* which keeps the alignment of functions */
	if (fit->returns >= ENOUGH)
		return fit->after_calls * 2 < fit->returns;
	if (fit->near >= ENOUGH && fit->inside * 2 < fit->near)
		return true;
	if (fit->odd < ENOUGH)
		return false;
	size_t odd = 0, first_bytes = 0;
	for (uint64_t i = 1; i <= DECOYS; i++) {
		struct fit decoy = fit_of(trial, fit->shift + i * DECOY_STEP);
		odd += decoy.odd;
		first_bytes += decoy.first_bytes;
	}
	return fit->odd * DECOYS > odd / 2 &&
	       fit->first_bytes * DECOYS < 3 * first_bytes + (size_t)ENOUGH * DECOYS;
}

/* Each slide that puts a good part of the addresses into the code. */
static ut_u64s list_shifts(const struct trial *trial, uint64_t usual)
{
	enum { MOST_STEPS = 1024 };
	bool is_x86_64 = trial->low >= X86_64_KERNEL;
	uint64_t step = is_x86_64 ? 2 << 20 : 64 << 10;
	ut_u64s shifts = {};
	for (size_t i = 0; i < PIVOTS; i++) {
		uint64_t pivot = trial->probes.at[(2 * i + 1) * trial->probes.count / 2 / PIVOTS].address;
		uint64_t place = trial->low + ((pivot + usual - trial->low) & (step - 1));
		if ((is_x86_64 && (pivot < X86_64_KERNEL || pivot >= X86_64_MODULES)) ||
		    (pivot ^ trial->low) >> 56)
			continue;
		for (unsigned steps = 0; place < trial->high && steps < MOST_STEPS; place += step, steps++)
			ut_push(&shifts, place - pivot);
	}
	ut_push(&shifts, usual);
	ut_sort_keyed(&shifts);
	return shifts;
}

/* Leaves *SHIFT as it is unless another is clearly better, since a kernel that was moved seldom overlaps
 * its usual place. False if none fits, or several do. */
static bool choose_shift(const struct trial *trial, uint64_t *shift)
{
	ut_u64s shifts = list_shifts(trial, *shift);
	struct fit usual = {}, best = {}, second = {};
	size_t most_near = 0;
	ut_each (candidate, &shifts) {
		if (candidate > shifts.at && candidate[-1] == *candidate)
			continue;
		struct fit fit = fit_of(trial, *candidate);
		most_near = UT_MAX(most_near, fit.near);
		if (is_refuted(trial, &fit))
			continue;
		usual = fit.shift == *shift ? fit : usual;
		second = score_of(&fit) > score_of(&best)
				 ? best
				 : (score_of(&fit) > score_of(&second) ? fit : second);
		best = score_of(&fit) > score_of(&best) ? fit : best;
	}
	free(shifts.at);
	if (best.near * 2 < most_near) /* it escaped refutation by hardly touching the code */
		return false;
	size_t margin = LEAST_MARGIN + best.inside / 50;
	if (usual.inside && score_of(&usual) + margin > score_of(&best))
		return true;
	*shift = best.shift;
	return best.inside && (!second.inside || score_of(&second) + margin <= score_of(&best));
}

bool sym_image_needs_probes(const struct sym_image *image)
{
	const struct sym_record *record = &image->record;
	if (record->kind == SYM_HYPERVISOR)
		return image->catalog->options.xen;
	return record->kind == SYM_VMLINUX && !(record->flags & SYM_DOUBTFUL) && sym_has_given_kernel(image);
}

static void find_code(struct trial *trial)
{
	trial->low = UINT64_MAX;
	ut_each (symbol, &trial->file->symbols.symbols) {
		if (!symbol->module && symbol->start) {
			trial->low = UT_MIN(trial->low, symbol->start);
			trial->high = UT_MAX(trial->high, symbol->end);
		}
	}
}

void sym_image_probe(struct sym_image *image, const struct sym_probe *probes, size_t count)
{
	const struct sym_record *record = &image->record;
	struct sym_file *file = sym_image_file(image);
	bool is_placed = record->anchor || record->kind == SYM_HYPERVISOR;
	if (!file || !count || (is_placed && file->elf && record->build_id))
		return;
	SYM_HOLD(image);
	pthread_mutex_lock(&file->lock);
	struct trial trial = {.file = file};
	find_code(&trial);
	for (size_t i = 0; i < count; i++) {
		if (i / RUN % (count / MOST_PROBES + 1))
			continue;
		struct sym_probe probe = probes[i];
		probe.address = sym_whole_address(image, probe.address);
		ut_push(&trial.probes, probe);
	}
	struct fit usual = fit_of(&trial, image->shift);
	bool fits = is_placed ? !is_refuted(&trial, &usual) : choose_shift(&trial, &image->shift);
	pthread_mutex_unlock(&file->lock);
	free(trial.probes.at);
	/* Addresses that all lie elsewhere, as in modules, say nothing against a list of the same boot. */
	image->is_of_other_boot = fits ? image->shift != usual.shift : usual.near > 0;
	if (fits)
		return;
	image->file = nullptr;
	if (is_placed)
		sym_set_fault(image, SYM_WRONG_KERNEL,
			      "%s is of another build: the recorded addresses do not fit its code; give the "
			      "recorded one",
			      file->path);
	else
		sym_set_fault(image, SYM_WRONG_KERNEL,
			      "the recorded addresses do not fit %s at one load address; give a copy of "
			      "/proc/kallsyms of the recorded boot with --kallsyms",
			      file->path);
}
