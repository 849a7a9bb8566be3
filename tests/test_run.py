"""--run, with a stand-in for perf that notes its arguments, runs the command and leaves a known recording."""
import json
import os
import signal
import subprocess
import sys

from lib.harness import OPSTACK, SANITIZED, Case, x86_64_only

PERF = """import json, os, shutil, signal, subprocess, sys
words = sys.argv[1:]
if "--" not in words:
    print(os.environ.get("KNOWS", "--buildid-mmap --user-callchains --no-bpf-event zstd: [ on ]"))
    sys.exit(129)
json.dump(words, open("words.json", "w"))
if os.environ.get("REFUSES"):
    sys.exit("perf: no such event")
signal.signal(signal.SIGINT, lambda *_: child.terminate())
child = subprocess.Popen(words[words.index("--") + 1:])
print("started", file=sys.stderr, flush=True)
status = child.wait()
shutil.copy("made.folded", words[words.index("-o") + 1])
os.kill(os.getpid(), -status) if status < 0 else sys.exit(status)
"""
# The kernel's answers: REFUSED is errno, for events that include the kernel or for all.
KERNEL = """#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/syscall.h>
int sched_getscheduler(void) { return 0; }
int sched_setscheduler(void) { return getenv("USER_ONLY") ? -1 : 0; }
long syscall(long number, struct perf_event_attr *attr)
{
    errno = getenv("REFUSED") ? atoi(getenv("REFUSED")) : EACCES;
    if (number != SYS_perf_event_open || attr->type == PERF_TYPE_TRACEPOINT || getenv("REFUSED") || (getenv("USER_ONLY") && !attr->exclude_kernel))
        return -1;
    return open("/dev/null", O_RDONLY);
}
"""


@x86_64_only
class Run(Case):
    def setUp(self):
        super().setUp()
        self.write("bin/perf", f"#!{sys.executable}\n{PERF}").chmod(0o755)
        self.write("made.folded", "main;work 7\n")
        self.compile("kernel.so", {"kernel.c": KERNEL}, "-shared", "-fPIC")
        self.environment["PATH"] = f"{self.dir}/bin:{self.environment['PATH']}"
        self.environment["LD_PRELOAD"] = f"{self.dir}/kernel.so"
        if SANITIZED:
            self.skipTest("the sanitizers use syscall() too")

    def perf_words(self, *words):
        self.call(OPSTACK, *words, "--run", "true", status=None)
        return " ".join(json.loads((self.dir / "words.json").read_text()))

    def test_it_records_and_reports_without_a_shell(self):
        done = self.call(OPSTACK, "--format=folded", "--run", "sh", "-c", 'cat; echo "$0 $1"', "$HOME; a", "--help", stdin=b"typed\n")
        self.assertEqual(done.stdout, b"typed\n$HOME; a --help\nmain;work 7\n")
        self.assertRegex(done.stderr.decode(), r"^opstack: perf record -o perf.data .* -- sh -c '.*' '\$HOME; a' --help\n")

    def test_it_picks_what_the_question_needs(self):
        plain = self.perf_words()
        self.assertRegex(plain, r"-k mono .* -r 1 --call-graph dwarf,\d+ --buildid-mmap --no-bpf-event -z -F \d+ -e cpu-clock -- true$")
        self.assertRegex(self.perf_words("--event=wall"), r"-e cpu-clock/freq=\d+/ --switch-events -e context-switches/period=1,")
        self.assertRegex(self.perf_words("--event=cycles,page-faults"), r"-F \d+ -e cycles -e page-faults --")

    def test_and_what_the_machine_allows(self):
        self.environment["USER_ONLY"] = "1"
        self.assertRegex(self.perf_words("--event=off-cpu"), r"--user-callchains .* -e cpu-clock/freq=\d+/u --switch-events -- true$")
        self.assertNotIn(" -r ", self.perf_words())
        self.assertIn("sched:sched_waking", self.refusal("--wakers", "--run", "true"))
        self.environment["KNOWS"] = ""
        self.assertRegex(self.perf_words(), r"--call-graph dwarf,\d+ -F \d+ -e cpu-clock:u -- true$")

    def test_no_earlier_recording_is_lost(self):
        for name in "perf.data", "perf.data.old", "perf.data.1":
            self.write(name, f"{name} 1\n")
        report = self.report("--base=perf.data", "--run", "true")
        self.assertEqual((report.selfs, report.by("base_self", "name")), ({"work": 7}, {"perf.data": 1}))
        self.environment["REFUSES"] = "1"
        self.assertIn(b"perf recorded nothing", self.call(OPSTACK, "--run", "true", status=1).stderr)
        self.assertEqual({path.name: path.read_text().split()[0] for path in self.dir.glob("perf.data*")},
                         {"perf.data": "main;work", "perf.data.2": "perf.data", "perf.data.1": "perf.data.1", "perf.data.old": "perf.data.old"})

    def test_it_says_that_the_program_failed(self):
        for script, message in ("exit 3", b"sh failed with exit status 3"), ("kill -KILL $$", b"sh failed: it was killed by signal 9"):
            done = self.call(OPSTACK, "--run", "sh", "-c", script)
            self.assertTrue(message in done.stderr and b"work" in done.stdout, done)

    def test_the_program_gets_the_usual_signals(self):
        status = self.opstack("--run", "grep", "SigIgn", "/proc/self/status").split()[1]
        self.assertFalse(int(status, 16) >> signal.SIGPIPE - 1 & 1)

    def test_it_reports_after_an_interrupt(self):
        with subprocess.Popen([OPSTACK, "--run", "sleep", "100"], cwd=self.dir, env=self.environment, stdout=subprocess.PIPE,
                              stderr=subprocess.PIPE) as child:
            assert child.stderr
            self.assertEqual([child.stderr.readline()[:7] for _ in range(2)], [b"opstack", b"started"])
            os.kill(child.pid, signal.SIGINT)
            output, messages = child.communicate(timeout=60)
        self.assertTrue(child.returncode == 0 and b"sleep was interrupted" in messages and b"work" in output, messages)

    def test_each_refusal_has_its_cure(self):
        self.assertIn("needs a COMMAND", self.refusal("--run", status=2))
        self.assertIn("no such command", self.refusal("--run", "no-such-program"))
        self.assertIn("--base=made.folded", self.refusal("made.folded", "--run", "true", status=2))
        self.environment["REFUSED"] = "13"
        self.assertIn("kernel.perf_event_paranoid", self.refusal("--run", "true"))
        self.environment["PATH"] = str(self.dir)
        self.assertIn("apt install linux-perf", self.refusal("--run", "/bin/true"))
        self.assertFalse(list(self.dir.glob("perf.data*")))
