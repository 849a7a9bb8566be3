"""The maps of stacks that bpftrace prints."""
from lib.harness import Case

KERNEL = "\n    vfs_read+12\n    entry_SYSCALL_64+100\n"
USER = "\n    read+7\n    main+20\n"
WHOLE = "main;read;entry_SYSCALL_64;vfs_read"


class Bpftrace(Case):
    def read(self, text, *words):
        return self.report(self.write("in", "Attaching 1 probe...\n^C\n\n" + text), *words)

    def test_the_kernels_stack_is_the_callee_in_either_order(self):
        for keys in f"{KERNEL}, {USER}", f"{USER}, {KERNEL}", f"nginx, {KERNEL},{USER}, 7":
            report = self.read(f"@[{keys}]: 3\n")
            self.assertEqual(self.folded("in"), {WHOLE: 3})
            self.assertEqual(report.by("total", "name", "layer"),
                             {("main", "apps"): 3, ("read", "apps"): 3, ("entry_SYSCALL_64", "kernel"): 3, ("vfs_read", "kernel"): 3})

    def test_an_empty_stack_loses_no_samples(self):
        report = self.read(f"@[, , idle]: 1\n@[, {USER}, a]: 2\n@[{KERNEL}, , b]: 4\n@[{KERNEL}, {USER}, c]: 8\n")
        self.assertEqual(report.by("self", "name", "layer"), {("[unknown]", "apps"): 1, ("read", "apps"): 2, ("vfs_read", "kernel"): 12})

    def test_other_keys_select(self):
        text = f"@[nginx, 10, {USER}]: 1\n@[Web Content, 20, {USER}]: 2\n"
        self.assertEqual((self.read(text, "comm:nginx").samples, self.read(text, "tgid:20").samples), (1, 2))

    def test_each_map_with_stacks_is_an_event(self):
        text = f"@calls[{KERNEL}]: 1\n\n@comm[a]: 5\n@h[a]: \n[0, 1)  3 |@@|\n@ns[{KERNEL}]: count 2, average 30, total 60\n"
        self.assertEqual((self.read(text).samples, self.read(text, "--event=ns").samples, self.read(text).kinds), (1, 60, set()))

    def test_perf_mode_names_images(self):
        report = self.read("@[\n\t7f00001234 f(int, char)+4 (/lib/libx.so)\n\t400 0x400 ([unknown])\n]: 2\n")
        self.assertEqual(report.by("total", "name", "image"), {("f(int, char)", "libx.so"): 2, ("[unknown]", "[unknown]"): 2})

    def test_the_kernels_addresses_are_named(self):
        self.write("kallsyms", "ffffffff81000000 T _text\nffffffff81000100 T caller\nffffffff81000200 T leaf\nffffffff81000300 T _etext\n")
        self.read("@[\n    ffffffff81000200\n    ffffffff81000200\n]: 2\n")
        self.assertEqual(self.folded("in", "--kallsyms=kallsyms"), {"caller;leaf": 2})

    def test_a_cut_entry_is_reported(self):
        report = self.read(f"@[{KERNEL}]: 1\n@[{KERNEL}")
        self.assertEqual((report.samples, report.kinds), (1, {"unreadable-lines"}))

    def test_many_blocks_read_like_one(self):
        text = "".join(f"@[\n    f{i % 7}+{i}\n    do_idle+1\n]: 1\n" for i in range(70000))
        self.assertEqual(self.read(text, "-j3").selfs, {f"f{i}": 10000 for i in range(7)})
