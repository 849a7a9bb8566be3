"""Records large programs that others wrote. Each function writes one recording, if its program is installed."""
from __future__ import annotations

import glob
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Callable

from lib.browser import FLAGS
from workloads import DUMPS, TEMPLATES, record, record_dumps


def rustc(path: Path) -> None:
    for source in glob.glob("/usr/share/cargo/registry/regex-syntax-*/src/lib.rs")[:1] if shutil.which("rustc") else []:
        record_dumps(path, "rustc", "--edition=2018", "--crate-type=lib", "--cap-lints=allow", "-O", "-g", "-o", "regex_syntax.rlib", source)


def clang(path: Path) -> None:
    if shutil.which("clang++-22"):
        record_dumps(path, "clang++-22", *TEMPLATES[1:], "-S", "-o", "/dev/null")


def postgres(path: Path) -> None:
    """The server under pgbench, both in one recording. They refuse to run as root."""
    for programs in glob.glob("/usr/lib/postgresql/*/bin")[:1]:
        with tempfile.TemporaryDirectory() as home:
            shutil.chown(home, "nobody")
            as_nobody = ["setpriv", "--reuid=nobody", "env", "-C", home, f"PATH={programs}:/usr/bin", f"PGHOST={home}", "PGDATA=data", "sh", "-ec"]
            start, stop = "pg_ctl -s -l log -o \"-F -h '' -k $PGHOST\" start", "pg_ctl -s stop"
            subprocess.run([*as_nobody, f"initdb -A trust; {start}; pgbench -i -s 10 postgres; {stop}"], check=True, capture_output=True)
            record(path, 4000, *DUMPS, *as_nobody, f"{start}; pgbench -c 8 -T 5 postgres; {stop}")


def jvm(path: Path) -> None:
    """javac compiles made-up classes, with frame pointers and a map of the generated code."""
    if not shutil.which("javac"):
        return
    with tempfile.TemporaryDirectory() as sources:
        for n in range(1500):
            methods = "".join(f"static Map<Integer, List<String>> m{m}(List<String> words) {{ return words.stream().filter(w -> w.length() > {m})"
                              f".map(w -> w + C{(n + m) % 1500}.m{m}(words)).collect(Collectors.groupingBy(String::length)); }}\n" for m in range(8))
            Path(sources, f"C{n}.java").write_text(f"import java.util.*; import java.util.stream.*;\nclass C{n} {{\n{methods}}}\n")
        options = [f"-J-XX:+{name}" for name in ("PreserveFramePointer", "UnlockDiagnosticVMOptions", "DumpPerfMapAtExit")]
        record(path, 5000, "-g", "javac", *options, *glob.glob(f"{sources}/*.java"))


def chromium(path: Path) -> None:
    """It lays out a large table again and again."""
    if not shutil.which("chromium"):
        return
    with tempfile.TemporaryDirectory() as home:
        page = Path(home, "page.html")
        page.write_text("<body><script>for (let round = 0; round < 12; round++) { document.body.innerHTML = '<table>' +"
                        " Array.from({length: 3000}, (_, n) => `<tr><td>${n * round}<td><b>row</b> ${n}<td><input>`).join('');"
                        " document.body.offsetHeight; }</script>")
        flags = [flag for flag in FLAGS if "debugging" not in flag]
        record_dumps(path, "chromium", *flags, f"--user-data-dir={home}/profile", "--log-level=3", f"--screenshot={home}/shot.png", page.as_uri())


def booted_kernel(path: Path) -> None:
    """Boots the kernel whose packages are unpacked in the folder `kernel`, in QEMU, and records it at work."""
    kernels, perf = glob.glob(f"{path.parent}/kernel/boot/vmlinuz-*"), shutil.which("perf")
    if not (kernels and perf and shutil.which("qemu-system-x86_64") and shutil.which("busybox")):
        return
    work = ("for i in $(seq 150); do mkdir /tmp/$i; cp -r /usr/bin /tmp/$i; cat /proc/[0-9]*/stat /proc/self/smaps | wc; ls -lR /sys/class | wc;"
            " ping -c 1 127.0.0.1; dd if=/dev/zero bs=512 count=2000 | wc; rm -r /tmp/$i; done")
    with tempfile.TemporaryDirectory() as root:
        programs = [perf, str(shutil.which("busybox"))]
        libraries = re.findall(r"(/\S+) \(", subprocess.run(["ldd", *programs], capture_output=True, text=True).stdout)
        subprocess.run(["cp", "-L", "--parents", *{*programs, *libraries}, root], check=True)
        folders = ":".join({os.path.dirname(library) for library in libraries})
        Path(root, "init").write_text(
            f"#!{programs[1]} sh\nexport PATH=/usr/bin:/bin:/tools LD_LIBRARY_PATH={folders}\n"
            f"busybox mkdir -p /tools /proc /sys /dev /tmp; {programs[1]} --install -s /tools\n"
            "mount -t proc - /proc; mount -t sysfs - /sys; mount -t devtmpfs - /dev; ip link set lo up\n"
            f"perf record -q -N --no-bpf-event -e cpu-clock -F 1000 -a -g -o /recording sh -c '{work}' >/dev/null 2>&1\n"
            "stty -F /dev/ttyS1 raw; gzip -c /recording >/dev/ttyS1; poweroff -f\n")
        os.chmod(f"{root}/init", 0o755)
        subprocess.run("find . | busybox cpio -o -H newc >../$(basename $PWD).cpio", shell=True, cwd=root, check=True, capture_output=True)
        subprocess.run(["qemu-system-x86_64", "-m", "1G", "-nographic", "-nic", "none", "-no-reboot", "-monitor", "none",
                        "-kernel", kernels[0], "-initrd", f"{root}.cpio", "-append", "panic=-1 quiet",
                        "-serial", "null", "-serial", f"file:{path}.gz"], check=True)
        os.remove(f"{root}.cpio")
    subprocess.run(["gunzip", f"{path}.gz"], check=True)
    (path.parent / "kernel/vmlinux").symlink_to(kernels[0].replace("/boot/vmlinuz-", "/usr/lib/debug/boot/vmlinux-"))


PROGRAMS: dict[str, Callable[[Path], None]] = {
    "rustc.data": rustc,
    "clang.data": clang,
    "postgres.data": postgres,
    "javac.data": jvm,
    "chromium.data": chromium,
    "kernel.data": booted_kernel,
}
