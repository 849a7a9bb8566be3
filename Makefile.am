AM_CPPFLAGS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I$(srcdir) --embed-dir=. \
	$(ELFUTILS_CFLAGS) $(ZLIB_CFLAGS) $(LZMA_CFLAGS) $(ZSTD_CFLAGS) $(GRAPHVIZ_CFLAGS) $(CAPSTONE_CFLAGS)
AM_CFLAGS = -std=gnu23 -pthread -Wall -Wextra -Wstrict-prototypes -Wmissing-prototypes \
	-Wno-missing-field-initializers $(CHECK_FLAGS)
ARFLAGS = cr

bin_PROGRAMS = opstack/opstack opgprof/opgprof
own_libs = libcli/libcli.a libcg/libcg.a libsym/libsym.a libutil/libutil.a
noinst_LIBRARIES = opstack/libopstack.a $(own_libs)
common_libs = $(ELFUTILS_LIBS) -liberty -lZydis -ldeflate $(ZLIB_LIBS) $(LZMA_LIBS) $(ZSTD_LIBS) \
	$(TRACEEVENT_LIBS) -lm

# The licences of Graphviz and libbfd forbid linking both into one program.
opstack_opstack_LDADD = $(noinst_LIBRARIES) $(GRAPHVIZ_LIBS) $(common_libs)
opgprof_opgprof_LDADD = $(own_libs) $(BFD_LIBS) $(common_libs)

libutil_libutil_a_SOURCES = \
	libutil/alloc.c \
	libutil/alloc.h \
	libutil/compress.c \
	libutil/compress.h \
	libutil/cursor.h \
	libutil/diff.c \
	libutil/diff.h \
	libutil/error.c \
	libutil/error.h \
	libutil/file.c \
	libutil/file.h \
	libutil/hash.c \
	libutil/hash.h \
	libutil/output.c \
	libutil/output.h \
	libutil/parallel.c \
	libutil/parallel.h \
	libutil/parts.c \
	libutil/parts.h \
	libutil/sort.c \
	libutil/sort.h \
	libutil/text.c \
	libutil/text.h \
	libutil/vector.h \
	libutil/walk.c \
	libutil/walk.h

libsym_libsym_a_SOURCES = \
	libsym/catalog.c \
	libsym/catalog.h \
	libsym/code.h \
	libsym/code/boundaries.c \
	libsym/code/calls.c \
	libsym/code/calls.h \
	libsym/code/capstone.c \
	libsym/code/capstone.h \
	libsym/code/disassemble.c \
	libsym/code/slide.c \
	libsym/code/x86.c \
	libsym/code/x86.h \
	libsym/code_load.h \
	libsym/demangle.c \
	libsym/demangle.h \
	libsym/dwarf/frames.c \
	libsym/dwarf/frames.h \
	libsym/dwarf/line_table.c \
	libsym/dwarf/line_table.h \
	libsym/dwarf/lines.c \
	libsym/dwarf/lines.h \
	libsym/dwarf/open.c \
	libsym/dwarf/open.h \
	libsym/dwarf/split.c \
	libsym/dwarf/split.h \
	libsym/dwarf/units.c \
	libsym/dwarf/units.h \
	libsym/elf/core.c \
	libsym/elf/core.h \
	libsym/elf/extents.c \
	libsym/elf/extents.h \
	libsym/elf/file.c \
	libsym/elf/file.h \
	libsym/elf/frames.c \
	libsym/elf/frames.h \
	libsym/elf/list.c \
	libsym/elf/list.h \
	libsym/elf/open.c \
	libsym/elf/open.h \
	libsym/elf/plt.c \
	libsym/elf/plt.h \
	libsym/elf/symtab.c \
	libsym/elf/symtab.h \
	libsym/elf/table.c \
	libsym/elf/table.h \
	libsym/generated.c \
	libsym/generated.h \
	libsym/go/functions.c \
	libsym/go/functions.h \
	libsym/go/tables.c \
	libsym/go/tables.h \
	libsym/jit/dump.c \
	libsym/jit/dump.h \
	libsym/jit/dump_lines.c \
	libsym/jit/injected.c \
	libsym/jit/injected.h \
	libsym/jit/java.c \
	libsym/jit/java.h \
	libsym/locate/candidates.c \
	libsym/locate/candidates.h \
	libsym/locate/debug_file.c \
	libsym/locate/debug_file.h \
	libsym/locate/debuginfod.c \
	libsym/locate/debuginfod.h \
	libsym/locate/generated.c \
	libsym/locate/generated.h \
	libsym/locate/host.c \
	libsym/locate/host.h \
	libsym/locate/identity.c \
	libsym/locate/identity.h \
	libsym/locate/kernel.c \
	libsym/locate/kernel.h \
	libsym/locate/locate.c \
	libsym/locate/locate.h \
	libsym/locate/search.c \
	libsym/locate/search.h \
	libsym/locate/source_paths.c \
	libsym/locate/source_paths.h \
	libsym/lookup.c \
	libsym/match.c \
	libsym/names.c \
	libsym/names.h \
	libsym/owner.c \
	libsym/prefetch.c \
	libsym/runtimes.c \
	libsym/runtimes.h \
	libsym/setup.c \
	libsym/source_text.c \
	libsym/source_text.h \
	libsym/spelling.c \
	libsym/spelling.h \
	libsym/status.c \
	libsym/sym.h \
	libsym/unwind/cfi.c \
	libsym/unwind/exidx.c \
	libsym/unwind/expression.c \
	libsym/unwind/fixed.c \
	libsym/unwind/rule.c \
	libsym/unwind/rule.h \
	libsym/unwind/runtimes.c \
	libsym/unwind/thread.h \
	libsym/unwind/unwind.c \
	libsym/unwind/unwind.h

libcg_libcg_a_SOURCES = \
	libcg/cg.h \
	libcg/graph/comparison.c \
	libcg/graph/comparison.h \
	libcg/graph/count.c \
	libcg/graph/count.h \
	libcg/graph/cures.c \
	libcg/graph/cures.h \
	libcg/graph/cycles.c \
	libcg/graph/cycles.h \
	libcg/graph/details.c \
	libcg/graph/estimate.c \
	libcg/graph/estimate.h \
	libcg/graph/graph.c \
	libcg/graph/graph.h \
	libcg/graph/network.c \
	libcg/graph/network.h \
	libcg/graph/runtimes.c \
	libcg/graph/runtimes.h \
	libcg/graph/spread.c \
	libcg/graph/spread.h \
	libcg/graph/summary.c \
	libcg/graph/summary.h \
	libcg/graph/tallies.c \
	libcg/graph/tallies.h \
	libcg/graph/thread_times.c \
	libcg/graph/tree.c \
	libcg/model/classes.c \
	libcg/model/classes.h \
	libcg/model/event_names.c \
	libcg/model/event_names.h \
	libcg/model/needs.c \
	libcg/model/needs.h \
	libcg/model/profile.c \
	libcg/model/profile.h \
	libcg/model/shard.c \
	libcg/model/shard.h \
	libcg/model/spans.h \
	libcg/model/stacks.c \
	libcg/model/stacks.h \
	libcg/name/address.c \
	libcg/name/address.h \
	libcg/name/match/build.c \
	libcg/name/match/build.h \
	libcg/name/match/functions.c \
	libcg/name/match/functions.h \
	libcg/name/match/lines.c \
	libcg/name/match/lines.h \
	libcg/name/name.c \
	libcg/name/name.h \
	libcg/name/name_table.c \
	libcg/name/name_table.h \
	libcg/name/naming.c \
	libcg/name/naming.h \
	libcg/name/spellings.c \
	libcg/name/spellings.h \
	libcg/name/tiers.c \
	libcg/name/tiers.h \
	libcg/pprof_format.h \
	libcg/problem_kinds.c \
	libcg/problem_kinds.h \
	libcg/public/chains.h \
	libcg/public/figures.h \
	libcg/public/names.h \
	libcg/public/query.h \
	libcg/public/summary.h \
	libcg/public/waits.h \
	libcg/query/census.c \
	libcg/query/census.h \
	libcg/query/events.c \
	libcg/query/events.h \
	libcg/query/filter.c \
	libcg/query/filter.h \
	libcg/query/measures.c \
	libcg/query/measures.h \
	libcg/query/owners.c \
	libcg/query/owners.h \
	libcg/query/pass.c \
	libcg/query/pass.h \
	libcg/query/select.c \
	libcg/query/select.h \
	libcg/query/task_names.c \
	libcg/query/task_names.h \
	libcg/read/facts.c \
	libcg/read/facts.h \
	libcg/read/foreign.c \
	libcg/read/foreign.h \
	libcg/read/formats.c \
	libcg/read/formats.h \
	libcg/read/kernel_frames.c \
	libcg/read/kernel_frames.h \
	libcg/read/load.c \
	libcg/read/loader.c \
	libcg/read/loader.h \
	libcg/read/named.c \
	libcg/read/named.h \
	libcg/read/oprofile/counts.c \
	libcg/read/oprofile/images.c \
	libcg/read/oprofile/log.c \
	libcg/read/oprofile/name.c \
	libcg/read/oprofile/operf_keys.c \
	libcg/read/oprofile/oprofile.h \
	libcg/read/oprofile/sample_file.c \
	libcg/read/oprofile/session.c \
	libcg/read/perf/chain_cache.c \
	libcg/read/perf/chain_cache.h \
	libcg/read/perf/counters.c \
	libcg/read/perf/counters.h \
	libcg/read/perf/decode.c \
	libcg/read/perf/decode.h \
	libcg/read/perf/decoder.h \
	libcg/read/perf/drafts.c \
	libcg/read/perf/drafts.h \
	libcg/read/perf/fields.c \
	libcg/read/perf/fields.h \
	libcg/read/perf/format.h \
	libcg/read/perf/frame_cache.c \
	libcg/read/perf/frame_cache.h \
	libcg/read/perf/generated.c \
	libcg/read/perf/generated.h \
	libcg/read/perf/header.c \
	libcg/read/perf/header.h \
	libcg/read/perf/layout.c \
	libcg/read/perf/layout.h \
	libcg/read/perf/link_register.c \
	libcg/read/perf/link_register.h \
	libcg/read/perf/lookahead.c \
	libcg/read/perf/lookahead.h \
	libcg/read/perf/losses.c \
	libcg/read/perf/losses.h \
	libcg/read/perf/machine.c \
	libcg/read/perf/machine.h \
	libcg/read/perf/machine_state.h \
	libcg/read/perf/mappings.c \
	libcg/read/perf/mappings.h \
	libcg/read/perf/perf.c \
	libcg/read/perf/process_set.h \
	libcg/read/perf/registers.c \
	libcg/read/perf/registers.h \
	libcg/read/perf/rules.c \
	libcg/read/perf/rules.h \
	libcg/read/perf/samplers.c \
	libcg/read/perf/samplers.h \
	libcg/read/perf/scales.c \
	libcg/read/perf/scales.h \
	libcg/read/perf/scan.c \
	libcg/read/perf/scan.h \
	libcg/read/perf/space.c \
	libcg/read/perf/space.h \
	libcg/read/perf/stack.c \
	libcg/read/perf/stack.h \
	libcg/read/perf/survey.c \
	libcg/read/perf/survey.h \
	libcg/read/perf/waits/ledger.c \
	libcg/read/perf/waits/ledger.h \
	libcg/read/perf/waits/plan.c \
	libcg/read/perf/waits/plan.h \
	libcg/read/perf/waits/queue.c \
	libcg/read/perf/waits/queue.h \
	libcg/read/perf/waits/step.h \
	libcg/read/perf/waits/steps.c \
	libcg/read/perf/waits/steps.h \
	libcg/read/perf/waits/threads.c \
	libcg/read/perf/waits/threads.h \
	libcg/read/perf/waits/tracepoints.c \
	libcg/read/perf/waits/tracepoints.h \
	libcg/read/perf/waits/waits.c \
	libcg/read/perf/waits/waits.h \
	libcg/read/pprof/columns.c \
	libcg/read/pprof/columns.h \
	libcg/read/pprof/locations.c \
	libcg/read/pprof/locations.h \
	libcg/read/pprof/message.c \
	libcg/read/pprof/message.h \
	libcg/read/pprof/pprof.c \
	libcg/read/pprof/prune.c \
	libcg/read/pprof/prune.h \
	libcg/read/roots.c \
	libcg/read/roots.h \
	libcg/read/span_samples.c \
	libcg/read/span_samples.h \
	libcg/read/text/bpftrace.c \
	libcg/read/text/bpftrace_stacks.c \
	libcg/read/text/bpftrace_stacks.h \
	libcg/read/text/folded.c \
	libcg/read/text/script.c \
	libcg/read/text/script_line.c \
	libcg/read/text/script_line.h \
	libcg/read/text/text.c \
	libcg/read/text/text.h \
	libcg/read/wait_stacks.c \
	libcg/read/wait_stacks.h

libcli_libcli_a_SOURCES = \
	libcli/advice.c \
	libcli/advice.h \
	libcli/amount.c \
	libcli/amount.h \
	libcli/analysis.c \
	libcli/analysis.h \
	libcli/child.c \
	libcli/child.h \
	libcli/endings.c \
	libcli/endings.h \
	libcli/no_samples.c \
	libcli/no_samples.h \
	libcli/options.c \
	libcli/options.h \
	libcli/pager.c \
	libcli/pager.h \
	libcli/process.c \
	libcli/process.h \
	libcli/progress.c \
	libcli/progress.h \
	libcli/request.c \
	libcli/request.h \
	libcli/selection.c \
	libcli/selection.h \
	libcli/shell.c \
	libcli/shell.h \
	libcli/terminal.c \
	libcli/terminal.h

opstack_opstack_SOURCES = opstack/main.c
opstack_libopstack_a_SOURCES = \
	opstack/ask.c \
	opstack/ask.h \
	opstack/command.c \
	opstack/command.h \
	opstack/compare/ambiguous.c \
	opstack/compare/ambiguous.h \
	opstack/compare/causes.c \
	opstack/compare/causes.h \
	opstack/compare/gate.c \
	opstack/compare/gate.h \
	opstack/compare/notes.c \
	opstack/compare/notes.h \
	opstack/compare/screen.c \
	opstack/compare/screen.h \
	opstack/compare/words.c \
	opstack/compare/words.h \
	opstack/details.c \
	opstack/details.h \
	opstack/entries.c \
	opstack/entries.h \
	opstack/header.c \
	opstack/header.h \
	opstack/history.c \
	opstack/history.h \
	opstack/json_text.c \
	opstack/json_text.h \
	opstack/listing/asm.c \
	opstack/listing/choice.c \
	opstack/listing/choice.h \
	opstack/listing/lead.c \
	opstack/listing/lead.h \
	opstack/listing/listing.c \
	opstack/listing/listing.h \
	opstack/listing/loops.c \
	opstack/listing/loops.h \
	opstack/listing/source.c \
	opstack/near_names.c \
	opstack/near_names.h \
	opstack/options.h \
	opstack/phases.c \
	opstack/phases.h \
	opstack/report.c \
	opstack/report.h \
	opstack/run/abilities.c \
	opstack/run/abilities.h \
	opstack/run/recipe.c \
	opstack/run/recipe.h \
	opstack/run/run.c \
	opstack/run/run.h \
	opstack/short_names.c \
	opstack/short_names.h \
	opstack/table.c \
	opstack/table.h \
	opstack/thread_rows.c \
	opstack/thread_rows.h \
	opstack/view.h \
	opstack/views/callgrind.c \
	opstack/views/calls.c \
	opstack/views/chains.c \
	opstack/views/flat.c \
	opstack/views/folded.c \
	opstack/views/info.c \
	opstack/views/json.c \
	opstack/views/listings.c \
	opstack/views/markdown.c \
	opstack/views/opreport.c \
	opstack/views/pprof.c \
	opstack/views/timeline.c \
	opstack/views/views.c \
	opstack/views/views.h \
	opstack/waits/screen.c \
	opstack/waits/screen.h \
	opstack/waits/sites.c \
	opstack/waits/sites.h \
	opstack/waits/standings.c \
	opstack/waits/standings.h \
	opstack/waits/thread_states.c \
	opstack/waits/thread_states.h \
	opstack/write.c \
	opstack/write.h

opgprof_opgprof_SOURCES = \
	opgprof/binary.c \
	opgprof/binary.h \
	opgprof/gmon.c \
	opgprof/gmon.h \
	opgprof/main.c \
	opgprof/plan.c \
	opgprof/plan.h \
	opgprof/symbol_file.c \
	opgprof/symbol_file.h

EXTRA_DIST = bootstrap bench docs examples tests/run tests/lib tests/fuzz tests/stored
include opstack/page/page.am
include opstack/picture/picture.am

dist_man_MANS = docs/opstack.1 docs/opgprof.1
completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = completion/opstack
install-data-hook:
	cd $(DESTDIR)$(completiondir) && rm -f opgprof && $(LN_S) opstack opgprof
uninstall-hook:
	rm -f $(DESTDIR)$(completiondir)/opgprof

demodir = $(pkgdatadir)/demo
dist_demo_SCRIPTS = examples/demo/run
dist_demo_DATA = examples/demo/perf.data examples/demo/table.c examples/demo/table.h examples/demo/wordcount.c \
	examples/demo/words.c examples/demo/words.h
demorootdir = $(demodir)/root/opt/demo
dist_demoroot_DATA = examples/demo/root/opt/demo/wordcount \
	examples/demo/root/opt/demo/libtable.so examples/demo/root/opt/demo/libwords.so
dist_doc_DATA = README.md NEWS LICENSE

dist-hook:
	cp -p $(srcdir)/tests/*.py $(distdir)/tests
	find $(distdir) \( -name __pycache__ -o -name .deps -o -name .dirstamp -o -name '*.o' \) \
		-prune -exec rm -rf {} +

check_PROGRAMS = tests/fuzz/replay tests/ask-together tests/compare-libdw
tests_compare_libdw_SOURCES = tests/compare_libdw.c
tests_compare_libdw_LDADD = $(own_libs) $(common_libs)
tests_ask_together_SOURCES = tests/ask_together.c
tests_ask_together_LDADD = $(opstack_opstack_LDADD)
EXTRA_PROGRAMS = tests/fuzz/fuzzer
fuzz_sources = tests/fuzz/targets.c tests/fuzz/targets.h
tests_fuzz_replay_SOURCES = tests/fuzz/replay.c $(fuzz_sources)
tests_fuzz_replay_LDADD = $(own_libs) $(common_libs)
tests_fuzz_fuzzer_SOURCES = $(fuzz_sources)
tests_fuzz_fuzzer_LDADD = $(tests_fuzz_replay_LDADD)
tests_fuzz_fuzzer_LDFLAGS = -fsanitize=fuzzer

check-local: $(bin_PROGRAMS) $(check_PROGRAMS)
	OPSTACK_BUILD=. OPSTACK_SANITIZERS=$(SANITIZERS) $(PYTHON) $(srcdir)/tests/run

FUZZ_SECONDS = 600
fuzz: all
	$(MAKE) $(AM_MAKEFLAGS) $(check_PROGRAMS)
	$(srcdir)/tests/fuzz/run $(FUZZ_SECONDS) $(FUZZ_TARGETS)

# After configure --enable-coverage: runs the tests, and lists the lines that they do not reach.
coverage:
	find . -name '*.gcda' -delete
	$(MAKE) $(AM_MAKEFLAGS) check
	gcovr --root $(srcdir) --exclude '.*/tests/' .

.PHONY: coverage fuzz
