"""Writes perf recordings of threads that run, wait and wake each other. Times are in milliseconds."""
from __future__ import annotations

from pathlib import Path

from .elf import Elf
from .perfdata import BASE, IN_KERNEL, IN_USER, KERNEL, RAW, TRACING, USER, USUAL, Event, Recording

MS, KERNEL_START = 10**6, 0xffffffff81000000
CLOCK, CYCLES = Event("cpu-clock", type=1), Event("cycles")
SWITCH = Event("sched:sched_switch", USUAL | RAW, type=2, config=31)
WAKING = Event("sched:sched_waking", USUAL | RAW, type=2, config=32)
SOFTWARE_SWITCH = Event("cs", type=1, config=3)
KERNEL_NAMES = """entry_SYSCALL_64 __schedule schedule futex_wait futex_wake do_nanosleep ep_poll vfs_read io_schedule asm_exc_page_fault do_wait
    asm_sysvec_apic_timer_interrupt irqentry_exit try_to_wake_up hrtimer_wakeup handle_softirqs __dev_queue_xmit sock_def_readable end""".split()
LIBC_NAMES = "pthread_mutex_lock pthread_mutex_unlock pthread_cond_wait pthread_join nanosleep read send start_thread end".split()
# The fields lie where no kernel has them, so only a reader of the formats finds them.
COMMON = [("unsigned short common_type", 0, 2), ("unsigned char common_flags", 3, 1), ("int common_pid", 4, 4)]
FORMATS = {"sched_switch": (31, [("pid_t next_pid", 8, 4), ("pid_t prev_pid", 12, 4), ("int prev_state", 16, 4)]),
           "sched_waking": (32, [("pid_t pid", 8, 4)])}


class Scene(Recording):
    """One process, 10, of the program `app`. A stack is written root first, with semicolons."""

    def __init__(self, folder: Path, functions: str, *events: Event, order: str = "<") -> None:
        super().__init__(*events, order=order)
        self.folder = folder
        self.addresses = {name: KERNEL_START + 256 * number + 8 for number, name in enumerate(KERNEL_NAMES)}
        (folder / "kallsyms").write_text(f"{KERNEL_START:x} T _text\n" + "".join(f"{self.addresses[n] - 4:x} T {n}\n" for n in KERNEL_NAMES))
        self.map_kernel(KERNEL_START)
        self.comm("app", 10, time=0)
        for number, (path, names) in enumerate((("app", [*functions.split(), "last"]), ("libc.so.6", LIBC_NAMES)), 1):
            image = Elf().text(0x1000, names)
            self.mmap(image.save(folder / path), BASE * number, pid=10, time=0)
            self.addresses.update({name: BASE * number + image.key(name) for name in names})
        self.sections[TRACING] = self.tracing_data()

    def tracing_data(self) -> bytes:
        def sized(data: bytes) -> bytes:
            return self.words([len(data)]) + data

        def described(name: str) -> bytes:
            number, own = FORMATS[name]
            common, rest = ("".join(f"\tfield:{f};\toffset:{at};\tsize:{size};\tsigned:0;\n" for f, at, size in part) for part in (COMMON, own))
            return sized(f'name: {name}\nID: {number}\nformat:\n{common}\n{rest}\nprint fmt: "%d", REC->common_pid\n'.encode())

        return (b"\x17\x08\x44tracing0.6\0" + bytes([self.order == ">", 8]) + self.pack("I", 4096) + b"header_page\0" + sized(b"page") +
                b"header_event\0" + sized(b"event") + self.pack("II", 0, 1) + b"sched\0" + self.pack("I", 2) + b"".join(map(described, FORMATS)))

    @staticmethod
    def at(time: float) -> int:
        return round((1000 + time) * MS)

    def take(self, event: Event, time: float, tid: int, stack: str, cpu: int = 0, period: int = 1, raw: bytes = b"") -> None:
        frames = [self.addresses[name] for name in reversed(stack.split(";"))]
        kernel, user = [a for a in frames if a >= KERNEL_START], [a for a in frames if a < KERNEL_START]
        chain = ([IN_KERNEL, *kernel] if kernel else []) + ([IN_USER, *user] if user else [])
        raw += bytes((4 - len(raw)) % 8)
        self.sample(frames[0], pid=10 if tid else 0, tid=tid, cpu=cpu, mode=KERNEL if kernel else USER, period=period, time=self.at(time),
                    event=self.events.index(event), raw_chain=chain, tail=self.pack("I", len(raw)) + raw if event.fields & RAW else b"")

    def tell(self, kind: int, time: float, tid: int, body: bytes = b"", misc: int = 0, cpu: int = 0) -> None:
        self.side_band(kind, body, misc, tid, self.at(time), cpu, pid=10)

    def start(self, time: float, tid: int, name: str = "") -> None:
        """Forks the thread, and switches it in at once."""
        self.tell(7, time, 10, self.pack("IIIIQ", 10, 10, tid, 10, 0))
        if name:
            self.tell(3, time, tid, self.pack("II", 10, tid) + name.encode() + b"\0")
        self.come_in(time, tid)

    def end(self, time: float, tid: int) -> None:
        self.tell(4, time, tid, self.pack("IIIIQ", 10, 1, tid, 1, 0))

    def come_in(self, time: float, tid: int, cpu: int = 0) -> None:
        self.tell(14, time, tid, cpu=cpu)

    def trace_switch(self, time: float, tid: int, stack: str, following: int = 0, state: int = 1, cpu: int = 0, shift: int = 0) -> None:
        """SHIFT makes the kernel's ids differ from perf's, as in a container."""
        self.take(SWITCH, time, tid, f"{stack};schedule;__schedule", cpu, raw=self.pack("HxBiiii", 31, 0, tid + shift, following, tid + shift, state))

    def go_out(self, time: float, tid: int, stack: str = "", preempted: bool = False, cpu: int = 0, shift: int = 0) -> None:
        if stack and SWITCH in self.events:
            self.trace_switch(time - 0.001, tid, stack, 0, 0x100 if preempted else 1, cpu, shift)
        elif stack:
            self.take(SOFTWARE_SWITCH, time - 0.001, tid, f"{stack};schedule", cpu)
        self.tell(14, time, tid, misc=1 << 13 | preempted << 14, cpu=cpu)

    def wait(self, start: float, end: float, tid: int, stack: str = "", preempted: bool = False) -> None:
        self.go_out(start, tid, stack, preempted)
        self.come_in(end, tid)

    def wake(self, time: float, tid: int, stack: str, woken: int, flags: int = 0, shift: int = 0) -> None:
        self.take(WAKING, time, tid, f"{stack};try_to_wake_up", raw=self.pack("HxBii", 32, flags, tid + shift, woken + shift))

    def lose(self, time: float, cpu: int = 0) -> None:
        self.tell(2, time, 10, self.words([1, 2]), cpu=cpu)

    def follow(self, tid: int, cpus: int = 1) -> None:
        """Says what the counters follow: a thread, or with -1 whole cpus."""
        self.add(69, self.words([len(self.events), *(w for n in range(len(self.events)) for w in (n + 1, 0, 0, tid % 2**64))]))
        self.sections[7] = self.pack("II", cpus, cpus)

    def words_for(self, *more: str, name: str = "perf.data") -> list[str]:
        return [str(self.save(self.folder / name).name), "--kallsyms=kallsyms", *more]
