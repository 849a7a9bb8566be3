"""The examples, the `console` blocks of the manual, the man pages and the completion stay true.

With OPSTACK_UPDATE_DOCS=1, the output in the blocks is rewritten instead of checked.
"""
from __future__ import annotations

import os
import re
import shutil
from pathlib import Path

from lib.harness import OPGPROF, OPSTACK, SOURCE, Case

CONSUMERS = ("callgrind_annotate", "go", "parallel")


class Examples(Case):
    def test_the_demo(self) -> None:
        text = self.output(SOURCE / "examples/demo/run")
        own = round(2 * float(re.findall(r"([\d.]+)ms +[\d.]+ +wordcount +hash_word\n", text)[0]))  # a sample is 0.5 ms
        self.assertRegex(text, rf"Flat profile(.*\n)*.* {own}\.00 .* hash_word\n")
        self.assertIn(">words_split", (self.dir / "hot.svg").read_text())
        self.assertIn("<!doctype html>", (self.dir / "report.html").read_text())

    def test_the_kernel_and_xen_jobs(self) -> None:
        for job, expected in {
            "hypervisor": r"420 +60.00 +lstar_enter \(xen-syms\) > pv_hypercall > do_mmu_update > get_page_type",
            "passive-guests": r"1400 .* domain 2 xen\n +900 .* domain 2 kernel(.*\n)* +600 .* domain2-kernel +copy_page_range",
            "active-domains": r"1260 .* xen-syms +get_page_type\n +400 .* dom1:vmlinux +copy_page_range",
            "kernel-modules": r"600 .* netcard_checksum(.*\n)* +600 .* drivers/net/csum.c(.*\n)* +700 .* network\n +200 .* memory",
            "old-samples": r"100 samples of TIMER(.*\n)* 75.00 +75.00 +75.00 .* lookup_route",
        }.items():
            self.assertRegex(self.output(SOURCE / "examples/stand-in" / job), expected)
        self.assertIn("domain 0 kernel", self.output("dot", "-Tsvg", "with-guest.dot"))


class Manual(Case):
    def replay(self, block: re.Match[str]) -> str:
        text = ""
        for command, recorded in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", block[1]):
            if any(re.search(rf"(^| ){tool} ", command) and not shutil.which(tool) for tool in CONSUMERS):
                self.skipTest(f"a tool of `{command}` is not installed")
            done = self.call("bash", "-c", command, status=None)
            output = (done.stderr if done.returncode else done.stdout).decode().replace(f"{self.dir}/", "")
            text += f"$ {command}\n" + "".join(line.rstrip() + "\n" for line in output.splitlines())
            self.assertTrue(not done.returncode or "opstack: " in recorded, done.stderr)
        return f"```console\n{text}```"

    def check_page(self, page: Path) -> None:
        shutil.copytree(SOURCE / "examples/demo/root", self.dir / "root", copy_function=shutil.copyfile)
        self.call("chmod", "-R", "u+w", "root")
        shutil.copyfile(SOURCE / "examples/demo/perf.data", self.dir / "perf.data")
        for source in (SOURCE / "examples/demo").glob("*.[ch]"):
            shutil.copyfile(source, self.dir / source.name)
        for name in "bank.data", "root/kallsyms", "root/opt/demo/bank":
            shutil.copyfile(SOURCE / "examples/lock" / name, self.dir / name)
        shutil.copyfile(SOURCE / "examples/lock/bank.c", self.dir / "bank.c")
        self.call(SOURCE / "examples/stand-in/make-inputs")
        text = page.read_text()
        replayed = re.sub(r"(?s)```console\n(.*?)```", self.replay, text)
        if os.environ.get("OPSTACK_UPDATE_DOCS"):
            page.write_text(replayed)
        self.assertEqual(page.read_text(), replayed)
        for link, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text):
            target = page.parent / link if link else page
            self.assertTrue(target.exists(), link)
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", target.read_text().lower())
                self.assertIn(anchor, [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings], link)

    def test_the_job_in_the_manual_is_the_example(self) -> None:
        self.assertIn((SOURCE / "examples/ci/compare").read_text(), (SOURCE / "docs/comparing.md").read_text())

    def test_man_pages_name_every_option(self) -> None:
        for tool in (OPSTACK, OPGPROF):
            page = (SOURCE / f"docs/{tool.name}.1").read_text().replace("\\-", "-")
            for option in re.findall(r"(?m)^  (?:-., |    )(--[a-z-]+)", self.output(tool, "--help")):
                self.assertIn(option, page)

    def test_completion(self) -> None:
        def complete(*words: str) -> list[str]:
            script = f'. {SOURCE}/completion/opstack; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _opstack "$1"; echo "${{COMPREPLY[@]}}"'
            return self.output("bash", "-c", script, "bash", *words).split()

        self.assertEqual(complete("opgprof", "--a"), ["--all-images"])
        self.assertEqual(complete("opstack", "--format", "=", "fl"), ["flat", "flame"])
        self.assertEqual(complete("opstack", "--sh") + complete("opstack", "--no-p"), ["--show=", "--show-address", "--no-pager"])
        self.assertEqual(complete("opstack", "--sort", "=", "image,t"), ["image,total"])
        self.assertEqual((set(complete("opstack", "--run", "opgp")), complete("opstack", "--run", "ls", "--s")), ({"opgprof"}, []))
        for option in ("--format", "--group-by", "--separate", "--layer", "--demangle", "--sort"):
            known = self.refusal(f"{option}=?", status=2).split("one of ")[1].strip().split(", ")
            self.assertEqual(sorted(complete("opstack", option, "=")), sorted(known))


for path in [SOURCE / "README.md", *sorted(SOURCE.glob("docs/*.md"))]:
    setattr(Manual, f"test_page_{path.stem}", lambda self, page=path: self.check_page(page))
