#include "libcli/endings.h"

#include <fnmatch.h>

#include "libutil/text.h"

struct ending {
	const char *glob;
	const char *format; /* that it asks for; nullptr if none is that */
	const char *others; /* a glob of further formats that it fits, or nullptr */
	const char *cure;   /* where it asks for none */
};

#define FLAME "@(?(*[-_.])flame|*flame?([-_])graph)"

/* The first that matches decides. */
static const struct ending endings[] = {
	{"@(" FLAME ".svg|*.flame)", "flame"},
	{FLAME ".@(png|pdf|dot)", .cure = "a flame graph is SVG; end the name in .flame.svg"},
	{"*.htm?(l)", "html"},
	{"*.@(dot|gv)", "dot"},
	{"*.svg", "svg", "flame"},
	{"*.png", "png"},
	{"*.pdf", "pdf"},
	{"*.@(folded|collapsed)", "folded"},
	{"*.@(pprof|pb)?(.gz)", "pprof"},
	{"*.@(md|markdown)", "markdown"},
	{"*.@(speedscope.json|cpuprofile|jfr|gcda|profdata)",
	 .cure = "other viewers read .folded and .pb.gz"},
	{"*.json", "json"},
	{"*.@(jp?(e)g|gif|webp|avif|bmp|tif?(f)|?(e)ps|svgz)",
	 .cure = "a picture ends in .svg, .png or .pdf"},
	{"*.@([ct]sv|xls?(x)|ods|y?(a)ml|toml|@(jsonl|ndjson)|sql?(ite)|parquet)",
	 .cure = "data ends in .json or .folded"},
	{"*.xml", nullptr, "@(svg|flame)", "data ends in .json or .folded"},
	{"*.@(doc?(x)|ppt?(x)|odt|rtf|tex|rst|xhtml)", .cure = "a document ends in .html, .md or .txt"},
	{"*.@(@(txt|json|html|svg|dot|folded|md|csv|tar|data).gz|tgz|tar|zip|xz|zst|bz2|lz4|7z)",
	 .cure = "write to standard output, and pipe that to the compressor"},
	{"*.gz", nullptr, "pprof", "only pprof's .pb.gz is compressed; pipe other output to gzip"},
	{"*.@(data|elf)", .cure = "-o names the report, and that is the name of an input"},
	{"@(*.callgrind|callgrind.out*)", "callgrind"},
};

static bool matches(const char *glob, const char *text)
{
	return glob && !fnmatch(glob, text, FNM_EXTMATCH | FNM_CASEFOLD);
}

static const struct ending *ending_of(const char *path)
{
	for (size_t i = 0; path && i < UT_COUNT(endings); i++)
		if (matches(endings[i].glob, ut_base_name(path)))
			return &endings[i];
	return nullptr;
}

const char *cli_format_of_ending(const char *path)
{
	const struct ending *ending = ending_of(path);
	return ending ? ending->format : nullptr;
}

bool cli_check_ending(const char *path, const char *format, bool is_binary, struct ut_error *error)
{
	const struct ending *ending = ending_of(path);
	if (path && is_binary && matches("*.@(txt|text|log)", path))
		return ut_fail_usage(error,
				     "-o %s: the ending says text, which %s is not; choose another name",
				     path, format);
	if (!ending || matches(ending->format, format) || matches(ending->others, format))
		return true;
	if (!ending->format)
		return ut_fail(error, "-o %s: cannot write what that ending stands for; %s", path,
			       ending->cure);
	return ut_fail_usage(error, "-o %s: the ending says %s, but the format is %s; change one of them",
			     path, ending->format, format);
}
