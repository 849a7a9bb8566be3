"""Which file ran: the verdict for each input and each mapping, however a file was reached."""
from __future__ import annotations

import os
import shutil
import subprocess
import time
from pathlib import Path

from lib import perfdata as pd
from lib.elf import Elf
from lib.harness import Case
from lib.perfdata import BASE, Recording

HOUR = 3600


def build(name: str) -> Elf:
    """All builds have the same layout, so that a wrong one gives a wrong name."""
    return Elf(build_id=name.encode().ljust(20, b".")).text(0x1000, [name, "last"])


def identity(path: Path) -> tuple[int, int, int]:
    status = path.stat()
    return os.major(status.st_dev), os.minor(status.st_dev), status.st_ino


class Identity(Case):
    def setUp(self) -> None:
        super().setUp()
        self.app = self.dir / "opt/app"
        self.boxed = self.dir / f"box{self.app}"

    def record(self, *files: Path, listed: str = "", is_here: bool = True, name: str = "perf.data") -> Recording:
        """Process N runs the Nth file from the program's path, and has 10^N samples."""
        recording = Recording()
        if is_here:
            recording.from_this_host()
        for pid, file in enumerate(files, 1):
            recording.mmap(self.app, pid=pid, identity=identity(file))
            recording.sample(BASE + build("").key(""), pid=pid, count=10 ** (pid - 1))
        if listed:
            recording.build_id(self.app, build(listed).build_id)
        self.save(recording, name)
        return recording

    def save(self, recording: Recording, name: str = "perf.data") -> None:
        time.sleep(0.02)
        recording.save(self.dir / name)
        time.sleep(0.02)

    def selfs(self, *words: str | Path) -> dict[str, int]:
        results = [self.report(*words, jobs).selfs for jobs in ("-j1", "-j3")]
        self.assertEqual(*results)
        return results[0]

    def copy(self, source: Path, target: str | Path) -> Path:
        (self.dir / target).parent.mkdir(parents=True, exist_ok=True)
        return Path(shutil.copy2(source, self.dir / target))

    def cache(self, name: str) -> None:
        digits = build(name).build_id.hex()
        build(name).save(self.dir / f".debug/.build-id/{digits[:2]}/{digits[2:]}/elf")

    def test_the_listed_id_is_the_last_of_two_files_at_one_path(self) -> None:
        first, second = build("first").save(self.dir / "kept/app"), build("second").save(self.app)
        self.cache("second")
        self.copy(second, self.boxed)
        for is_here in (True, False):
            self.record(first, second, listed="second", is_here=is_here)
            for word in ("", "--root=box", "-pbox", str(self.app)):
                self.assertEqual(self.selfs(*word.split()), {"[app]": 1, "second": 10}, word)
            self.assertEqual(self.selfs("-p", "kept"), {"first": 1, "second": 10})

    def test_a_containers_file_is_not_the_hosts(self) -> None:
        self.copy(build("host").save(self.app), "install/app")
        self.copy(build("inside").save(self.boxed), f"export{self.app}")
        self.cache("host")
        for listed in ("host", ""):
            self.record(self.boxed, listed=listed)
            for word in ("", "-pinstall", str(self.app), "--root=/"):
                self.assertEqual(self.selfs(*word.split()), {"[app]": 1}, word)
            for words in (["--root=box"], ["--root=export"], ["-p", "box"], ["-p", "export"], ["-p", "."], [str(self.boxed)]):
                self.assertEqual(self.selfs(*words), {"inside": 1}, words)
        self.assertIn("container", self.report().messages)

    def test_a_root_serves_only_the_processes_that_lived_in_it(self) -> None:
        self.record(build("inside").save(self.boxed), build("host").save(self.app), listed="host")
        self.assertEqual(self.selfs("--root=box"), {"inside": 1, "[app]": 10})
        self.assertEqual(self.selfs("-p", "box"), {"inside": 1, "host": 10})

    def test_a_container_may_have_the_same_build_as_its_host(self) -> None:
        self.copy(build("same").save(self.app), self.boxed)
        self.record(build("same").save(self.dir / "layer"), listed="same")
        self.assertEqual(self.selfs("--root=box"), {"same": 1})

    def test_a_running_container_and_a_deleted_file_need_no_option(self) -> None:
        build("host").save(self.app)
        build("inside").save(self.boxed)
        script = f"mount --bind {self.boxed.parent} {self.app.parent} && echo ready && exec cat"
        with subprocess.Popen(["unshare", "-rm", "sh", "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as container:
            if not container.stdout or not container.stdout.readline():
                self.skipTest("this user cannot make a mount namespace")
            self.record(self.boxed, listed="host")
            self.assertEqual(self.selfs(), {"inside": 1})
            self.assertEqual(self.selfs(f"--root=/proc/{container.pid}/root"), {"inside": 1})
        binary = self.compile("server", {"a.c": "int getchar(void);\nint main(void) { return getchar(); }\n"})
        with subprocess.Popen([binary.path], stdin=subprocess.PIPE) as server:
            recording = Recording().from_this_host()
            recording.mmap(f"{binary.path} (deleted)", pid=server.pid, identity=identity(binary.path))
            recording.sample(BASE + binary.key("main"), pid=server.pid)
            build("upgrade").save(self.dir / "new").rename(binary.path)
            self.save(recording)
            self.assertEqual(self.selfs(), {"main": 1})

    def test_a_later_build_is_wrong_however_it_is_reached(self) -> None:
        self.record(build("old").save(self.app))
        self.copy(build("new").save(self.app), self.boxed)
        for _ in ("in place", "removed"):
            for word in ("", "-pbox", str(self.boxed), "--root=box", "--root=/"):
                self.assertEqual(self.selfs(*word.split()), {"[app]": 1}, word)
            self.app.unlink(missing_ok=True)
        self.assertEqual(self.selfs("--root=box", "--ignore-mtime"), {"new": 1})

    def test_each_input_has_its_own_verdict(self) -> None:
        self.record(build("old").save(self.app), name="old.data")
        self.record(build("new").save(self.app), name="new.data")
        for words in (["old.data", "new.data"], ["new.data", "old.data"]):
            self.assertEqual(self.selfs(*words), {"[app]": 1, "new": 1})

    def test_a_file_that_was_written_over_between_two_runs(self) -> None:
        recording, key = Recording().from_this_host(), BASE + build("").key("")
        build("second").save(self.app)
        for pid, second in ((1, 1), (2, 100)):
            recording.mmap(self.app, pid=pid, identity=identity(self.app), time=second * 10**9)
            recording.sample(key, pid=pid, count=pid, time=second * 10**9 + 1)
        recording.build_id(self.app, build("second").build_id)
        recording.sections[21] = recording.words([10**9 + 1, 100 * 10**9 + 1])
        self.save(recording)
        os.utime(self.app, (time.time() - 50, time.time() - 50))
        self.assertEqual(self.selfs(), {"[app]": 1, "second": 2})
        os.utime(self.app, (time.time() - 150, time.time() - 150))
        self.assertEqual(self.selfs(), {"second": 3})

    def test_no_right_file_is_refused(self) -> None:
        self.record(build("work").save(self.app), listed="work")
        self.copy(self.app, "new").rename(self.app)
        self.assertEqual(self.selfs(), {"work": 1}, "installed again")
        self.record(build("work").save(self.dir / "theirs"), listed="work", is_here=False)
        self.assertEqual(self.selfs(), {"work": 1}, "a copy on another machine")
        self.record(self.app)
        build("work").save(self.boxed)
        self.assertEqual(self.selfs("--root=box"), {"work": 1}, "a later copy, while the original vouches for it")
        recording = Recording().from_this_host()
        recording.mmap(self.app, identity=(0, 77, self.app.stat().st_ino))
        recording.sample(BASE + build("").key(""))
        self.save(recording)
        os.link(self.app, self.dir / "link")
        self.assertEqual(self.selfs(), {"work": 1}, "overlayfs has another device")

    def test_the_program_of_a_process_that_already_ran(self) -> None:
        recording = Recording()
        recording.comm("app", time=0)
        for number, name in enumerate(["libc.so.6", "addon.node", "app", "ld.so"]):
            recording.mmap(build(name).save(self.dir / name), BASE + (number << 24), time=0)
            recording.sample(BASE + (number << 24) + build("").key(""))
        self.save(recording)
        self.assertEqual(self.selfs("image:app", "-x"), {"app": 1})


class GeneratedCode(Case):
    def recording(self, pid: int, *addresses: int) -> Recording:
        recording = Recording()
        recording.mmap("//anon", 0x7000, 0x1000, pid=pid)
        for number, address in enumerate(addresses):
            recording.sample(address, pid=pid, count=1 << number)
        return recording

    def test_the_last_line_that_covers_an_address_wins(self) -> None:
        self.write("root/tmp/perf-1.map", "7044 28 freed\n7000 100 large\n7010 8 inner\n7040 10 current\n70f0 20 edge\n")
        self.recording(1, 0x7046, 0x7012, 0x7060, 0x7004, 0x70F4).save(self.dir / "perf.data")
        self.assertEqual([(node["name"], node["self"]) for node in self.report("--root=root").nodes],
                         [("edge", 16), ("large", 12), ("inner", 2), ("current", 1)])

    def test_this_machines_maps_serve_only_its_own_recordings(self) -> None:
        pid = 5_000_000 + os.getpid()
        path = Path(f"/tmp/perf-{pid}.map")
        path.write_text("7000 100 local\n")
        self.addCleanup(path.unlink)
        self.assertEqual(self.folded(self.recording(pid, 0x7004).save(self.dir / "perf.data")), {"[anon]": 1})
        self.assertEqual(self.folded(self.recording(pid, 0x7004).from_this_host().save(self.dir / "perf.data")), {"local": 1})
        os.utime(self.dir / "perf.data", (HOUR, HOUR))
        self.assertEqual(self.folded(), {"[anon]": 1}, "it was recorded before this boot")

    def test_junk_in_a_data_mapping_is_no_generated_code(self) -> None:
        self.write("root/tmp/perf-1.map", "7000 100 compiled\n9000 100 freed\n")
        recording = self.recording(1)
        recording.mmap("//anon", 0x9000, 0x1000, misc=pd.USER | pd.DATA)
        recording.sample(0x7004, 0x9008)
        recording.mmap("//anon", 0x7000, 0x1000, misc=pd.USER | pd.DATA)
        recording.sample(0x7004, 0x7008)
        report = self.report(recording.save(self.dir / "perf.data"), "--root=root")
        self.assertEqual((report.arcs, report.kinds), ({("[unknown]", "compiled"): 1, ("compiled", "compiled"): 1}, {"broken-stacks"}))
