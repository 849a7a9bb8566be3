"""off-cpu and wall: their figures, their reasons, their wakers and their views."""
import re

from lib.harness import OPGPROF, Case
from lib.perfdata import CALLCHAIN, IN_USER, RAW, USUAL, Event
from lib.switches import CLOCK, CYCLES, MS, SOFTWARE_SWITCH, SWITCH, WAKING, Scene

FUNCTIONS = "main work take give nap fetch serve idle touch"
LOCK, SLEEP = "take;pthread_mutex_lock;entry_SYSCALL_64;futex_wait", "nap;nanosleep;entry_SYSCALL_64;do_nanosleep"
UNLOCK, TICK = "give;pthread_mutex_unlock;entry_SYSCALL_64;futex_wake", "asm_sysvec_apic_timer_interrupt"


class WaitCase(Case):
    def scene(self, *events, order="<"):
        return Scene(self.dir, FUNCTIONS, *events, order=order)

    def times(self, *words, stdin=b""):
        return {stack: weight / MS for stack, weight in self.folded(*words, stdin=stdin).items()}

    def threads(self, *words):
        return {t["tid"]: tuple(t[state] / MS for state in ("running", "blocked", "preempted")) for t in self.report(*words).data["threads"]}

    def problems(self, *words):
        return {p["kind"]: p["count"] for p in self.report(*words).data["problems"] if "waits" in p["kind"] or "cpus" in p["kind"]}

    def shop(self, *events, order="<"):
        """Thread 11 lives for 100 ms: it sleeps three times for 1 ms, waits 60 for a lock, and is preempted for 7."""
        scene = self.scene(*events, order=order)
        scene.start(0, 11, "clerk")
        for start in 2, 4, 6:
            scene.wait(start, start + 1, 11, f"main;{SLEEP}")
        scene.wait(10, 70, 11, f"main;{LOCK}")
        scene.wait(80, 87, 11, f"main;work;{TICK};irqentry_exit", preempted=True)
        scene.end(100, 11)
        return scene


SHOP = {f"main;{LOCK}": 60, f"main;{SLEEP}": 3, "main;work;[preempted]": 7}


class Waits(WaitCase):
    def test_a_wait_weighs_its_time(self):
        for event, order in (SWITCH, "<"), (SWITCH, ">"), (SOFTWARE_SWITCH, "<"):
            words = self.shop(event, order=order).words_for("--event=off-cpu")
            self.assertEqual(self.times(*words), SHOP)
            report = self.report(*words)
            self.assertEqual((report.data["unit"], report.totals["nap"], report.totals["take"]), ("nanoseconds", 3, 1))

    def test_pipes_compression_and_any_number_of_jobs(self):
        scene = self.shop(SWITCH)
        self.assertEqual(self.times("-", "--kallsyms=kallsyms", "--event=off-cpu", stdin=scene.to_stream()), SHOP)
        scene.compress(100)
        for jobs in 1, 5:
            self.assertEqual(self.times(*scene.words_for("--event=off-cpu", f"-j{jobs}")), SHOP)

    def test_buffers_out_of_order_over_many_rounds(self):
        scene = self.scene(SWITCH)
        scene.start(0, 11)
        for first in range(0, 90_000, 300):
            for turn in range(first, first + 300):
                scene.come_in(turn + 0.75, 11, cpu=1)
            for turn in range(first, first + 300):
                scene.go_out(turn + 0.5, 11, f"main;{LOCK}")
            scene.add(68)
        self.assertGreater(len(scene.to_file()), 20 << 20)
        for jobs in 1, 3:
            self.assertEqual(self.times(*scene.words_for("--event=off-cpu", f"-j{jobs}")), {f"main;{LOCK}": 22_500})

    def test_every_report_has_the_threads_times(self):
        words = self.shop(SWITCH).words_for()
        self.assertEqual(self.threads(*words), {11: (30, 63, 7)})
        self.assertIn("1 thread: 30.0 ms running, 63.0 ms blocked, 7.00 ms preempted; see --event=off-cpu", self.opstack(*words))

    def test_a_wait_lasts_to_the_end_if_its_thread_does(self):
        scene = self.shop(SWITCH)
        scene.start(0, 12)
        scene.go_out(40, 12, "main;idle")
        self.assertEqual(self.times(*scene.words_for("--event=off-cpu", "tid:12")), {"main;idle": 60})

    def test_the_tracepoint_alone_on_whole_cpus(self):
        scene = self.scene(SWITCH)
        scene.follow(-1)
        scene.trace_switch(0, 11, f"main;{LOCK}", 12)
        scene.trace_switch(5, 12, "main;work", 0, state=0x1000)
        scene.trace_switch(20, 0, "entry_SYSCALL_64", 11, state=0)
        scene.trace_switch(21, 11, "main", 12, state=0x20)
        scene.trace_switch(30, 12, f"main;{SLEEP}")
        self.assertEqual(self.times(*scene.words_for("--event=off-cpu")), {f"main;{LOCK}": 20, "main;work;[preempted]": 16})
        self.assertEqual(self.threads(*scene.words_for()), {11: (1, 20, 0), 12: (14, 0, 16)})

    def test_the_software_event_alone_on_whole_cpus(self):
        scene = self.scene(SOFTWARE_SWITCH)
        scene.follow(-1)
        for time, tid, stack in ((0, 11, f"main;{LOCK}"), (5, 12, f"main;work;{TICK};irqentry_exit"), (20, 0, "entry_SYSCALL_64"),
                                 (21, 11, f"main;{SLEEP}"), (30, 12, "main;idle")):
            scene.take(SOFTWARE_SWITCH, time, tid, f"{stack};schedule")
        self.assertEqual(self.times(*scene.words_for("--event=off-cpu")), {f"main;{LOCK}": 20, "main;work;[preempted]": 16, f"main;{SLEEP}": 9})
        self.assertEqual(self.threads(*scene.words_for()), {11: (1, 29, 0), 12: (14, 0, 16)})

    def test_only_some_cpus(self):
        scene = self.shop(SWITCH)
        scene.follow(-1, cpus=4)
        self.assertIn("only 1 of 4 cpus were recorded", self.report(*scene.words_for("--event=off-cpu")).messages)

    def test_a_range_of_time_cuts_waits(self):
        words = self.shop(SWITCH).words_for("--event=off-cpu")  # whose first sample is at 1.999
        self.assertEqual(self.times(*words, "time:0.048001-0.080001"), {f"main;{LOCK}": 20, "main;work;[preempted]": 2})
        report = self.report(*words, "{", "time:0-0.018001", "}", "{", "time:0.018001-", "}")
        self.assertEqual((report.by("base_total_weight", "name")["take"], report.by("total_weight", "name")["take"]), (10 * MS, 50 * MS))

    def test_a_renamed_thread_goes_by_the_name_with_most_time(self):
        scene = self.scene(SWITCH)
        scene.start(0, 11, "launcher")
        for start in 2, 4, 6:
            scene.wait(start, start + 1, 11, f"main;{SLEEP}")
        scene.tell(3, 8, 11, scene.pack("II", 10, 11) + b"clerk\0")
        scene.wait(10, 70, 11, f"main;{LOCK}")
        for event, name in ("off-cpu", "clerk"), ("wall", "clerk"), ("sched:sched_switch", "launcher"):
            threads = self.report(*scene.words_for(f"--event={event}")).data["threads"]
            self.assertEqual([thread["comm"] for thread in threads if thread["tid"] == 11], [name])

    def test_a_thread_that_is_not_there_gets_the_list_of_those_that_are(self):
        self.assertRegex(self.refusal(*self.shop(SWITCH).words_for("--event=off-cpu", "tid:5")), r"; tid: 11(;|$)")

    def test_a_wait_stays_with_the_code_that_is_shown(self):
        words = self.shop(SWITCH).words_for("--event=off-cpu")
        self.assertEqual(self.times(*words, "-x"), {"main;take": 60, "main;nap": 3, "main;work": 7})
        self.assertEqual(self.times(*words, "--layer=user"), {"main;take;pthread_mutex_lock": 60, "main;nap;nanosleep": 3, "main;work": 7})
        self.assertEqual(self.times(*words, "--focus=take"), {f"main;{LOCK}": 60})

    def test_exports_keep_the_time(self):
        words = self.shop(SWITCH).words_for("--event=off-cpu")
        self.opstack(*words, "-o", "out.pb.gz")
        self.assertEqual(self.times("out.pb.gz"), SHOP)
        selfs, totals, message = self.gprof(*words)
        self.assertEqual((selfs, totals["main"]), ({"take": 60, "work": 7, "nap": 3}, 70))
        self.assertIn("holds 70.0 ms of 70.0 ms", message)


class Wall(WaitCase):
    def test_a_clocks_samples_weigh_their_period(self):
        scene = self.shop(CLOCK, SWITCH)
        for time in 72, 76, 90:
            scene.take(CLOCK, time, 11, "main;work", period=4 * MS)
        self.assertEqual(self.times(*scene.words_for("--event=wall")), {**SHOP, "main;work": 12, "[running]": 18})

    def test_but_never_more_than_the_thread_ran(self):
        scene = self.shop(CLOCK, SWITCH)
        for time in 1, 90:
            scene.take(CLOCK, time, 11, "main;work", period=50 * MS)
        self.assertEqual(self.times(*scene.words_for("--event=wall")), {**SHOP, "main;work": 30})

    def test_cycles_share_their_stretch(self):
        scene = self.shop(CYCLES, SWITCH)
        for time, stack, period in (72, "main;work", 100), (76, "main;fetch", 300), (90, "main;serve", 7):
            scene.take(CYCLES, time, 11, stack, period=period)
        self.assertEqual(self.times(*scene.words_for("--event=wall")),
                         {**SHOP, "main;work": 2.5, "main;fetch": 7.5, "main;serve": 13, "[running]": 7})

    def test_threads_that_perf_attached_to_live_throughout(self):
        scene = self.shop(CLOCK, SWITCH)
        scene.comm("sleeper", 10, 13, time=0)
        scene.follow(13)
        scene.come_in(25, 12)
        self.assertEqual(self.threads(*scene.words_for("--event=wall")), {11: (30, 63, 7), 12: (75, 25, 0), 13: (0, 100, 0)})
        self.assertEqual(self.report(*scene.words_for("--event=wall", "--group-by=thread")).by("self_weight", "tid"),
                         dict.fromkeys((11, 12, 13), 100 * MS))
        self.assertEqual(self.times(*scene.words_for("--event=off-cpu")), SHOP)
        self.assertEqual(self.problems(*scene.words_for("--event=off-cpu")), {"early-waits": 2})


class Losses(WaitCase):
    def test_a_wait_with_one_end_is_left_out(self):
        scene = self.shop(SWITCH)
        scene.start(0, 12)
        scene.go_out(10, 12, "main;fetch")
        scene.wait(20, 30, 12, "main;serve")
        scene.come_in(50, 12)
        scene.go_out(60, 12, "main;touch")
        scene.end(70, 12)
        self.assertEqual(self.times(*scene.words_for("--event=off-cpu", "tid:12")), {"main;serve": 10})
        self.assertEqual(self.threads(*scene.words_for("tid:12")), {12: (20, 10, 0)})
        self.assertIn("3 waits left out", self.opstack(*scene.words_for("--event=off-cpu")))
        self.assertEqual(self.problems(*scene.words_for("--event=off-cpu", "tid:11")), {})

    def test_two_waits_do_not_become_one(self):
        scene = self.scene(SWITCH)
        scene.start(0, 11)
        scene.wait(1, 3, 11, "main;fetch")
        scene.go_out(10, 11, "main;touch")
        scene.lose(50)
        scene.come_in(50, 11)
        scene.wait(60, 64, 11, "main;serve")
        words = scene.words_for("--event=off-cpu")
        self.assertEqual((self.times(*words), self.problems(*words)), ({"main;fetch": 2, "main;serve": 4}, {"lost-waits": 1}))

    def test_what_any_event_lost_is_lost_to_the_waits(self):
        scene = self.shop(CLOCK, SWITCH)
        scene.take(CLOCK, 72, 11, "main;work")
        scene.tell(2, 75, 10, scene.words([1, 12]))
        for event, count in (0, 5), (1, 7):
            scene.add(13, scene.words([count, 0, 0, 0, event + 1]))
        for event, count in ("off-cpu", 12), ("wall", 12), ("cpu-clock", 5):
            self.assertEqual(self.report(*scene.words_for(f"--event={event}")).data["lost"], count)
            self.assertRegex(self.opstack(*scene.words_for(f"--event={event}")), f"(?s), {count} records lost;.*: {count} lost records: ")

    def test_a_thread_that_is_sampled_does_not_wait(self):
        scene = self.shop(CLOCK, SWITCH)
        scene.take(CLOCK, 40, 11, "main;work", period=MS)
        self.assertNotIn(f"main;{LOCK}", self.times(*scene.words_for("--event=off-cpu")))

    def test_no_wait_runs_into_the_end_of_a_cut_file(self):
        scene = self.scene(SOFTWARE_SWITCH)
        scene.start(0, 11)
        scene.wait(1, 3, 11, "main;fetch")
        scene.go_out(10, 11, "main;touch")
        scene.come_in(90, 12, cpu=1)
        self.write("killed.data", scene.to_file(killed=True))
        self.assertEqual(self.times("killed.data", "--kallsyms=kallsyms", "--event=off-cpu"), {"main;fetch": 2})

    def test_without_switches_it_says_what_to_record(self):
        scene = self.scene(CLOCK, SWITCH)
        scene.follow(10)
        scene.take(CLOCK, 0, 10, "main", period=MS)
        scene.trace_switch(1, 10, "main")
        self.assertRegex(self.refusal(*scene.words_for("--event=off-cpu")), "not when they came back; add --switch-events")
        scene = self.scene(CLOCK)
        for time in 0, 900:
            scene.take(CLOCK, time, 10, "main", period=MS)
        self.assertRegex(self.refusal(*scene.words_for("--event=wall")), "no switches.*--run.*--switch-events")
        self.assertRegex(self.refusal(*scene.words_for("--event=off-cpu"), tool=OPGPROF), "no switches")
        self.assertIn("Most of the elapsed time is in no sample", self.opstack(*scene.words_for()))

    def test_without_stacks_it_gives_the_threads(self):
        scene = self.scene(CLOCK)
        scene.start(0, 11, "clerk")
        scene.wait(10, 30, 11)
        scene.wait(40, 45, 11, preempted=True)
        self.assertEqual(self.times(*scene.words_for("--event=off-cpu")), {"[blocked]": 20, "[preempted]": 5})
        text = self.opstack(*scene.words_for())
        self.assertRegex(text, r"running +blocked +preempted +waits +thread\n +20.0ms +20.0ms +5.00ms +2 +clerk \(tid 11\)")
        self.assertIn("2 waits without a stack", text)

    def test_damaged_tracing_data_costs_only_what_it_describes(self):
        scene = self.shop(SWITCH)
        whole = scene.sections[1]
        for data in *(whole[:n] for n in range(0, len(whole), 37)), whole.replace(b"offset:12", b"offset:-9"), whole.replace(b"field:", b"f[(ld:"):
            scene.sections[1] = data
            self.assertEqual(self.times(*scene.words_for("--event=off-cpu")), SHOP)


class Wakers(WaitCase):
    def woken(self, *wake_ups, shift=0):
        scene = self.scene(SWITCH, WAKING)
        scene.start(0, 11, "clerk")
        scene.start(0, 12, "cook")
        scene.addresses["junk"] = 0x10
        for number, (stack, flags) in enumerate(wake_ups):
            scene.go_out(number * 20 + 1, 11, "main;fetch", shift=shift)
            scene.wake(number * 20 + 9, 12, stack, 11, flags, shift)
            scene.come_in(number * 20 + 11, 11)
        return scene.words_for("--wakers")

    def test_a_wait_goes_on_into_its_waker(self):
        for shift in 0, 7000:
            words = self.woken((f"start_thread;{UNLOCK}", 0), shift=shift)
            self.assertEqual(self.times(*words), {f"main;fetch;[woken by cook];start_thread;{UNLOCK}": 10})
        self.assertEqual(self.times(*words[:-1], "--event=off-cpu"), {"main;fetch": 10})
        self.assertRegex(self.opstack(*words), r"100% \[woken by cook\] <- give\n")
        dot = self.opstack(*words, "--format=dot")
        self.assertEqual((dot.count("style=dashed"), dot.count("shape=ellipse")), (2, 1))

    def test_junk_does_not_part_a_waker_from_its_code(self):
        self.assertEqual(self.times(*self.woken((f"junk;junk;start_thread;{UNLOCK}", 0))), {f"main;fetch;[woken by cook];start_thread;{UNLOCK}": 10})

    def test_an_interrupt_is_not_the_thread_that_it_interrupted(self):
        words = self.woken((f"main;work;{TICK};hrtimer_wakeup", 8), ("main;work;entry_SYSCALL_64;handle_softirqs;sock_def_readable", 16),
                           ("main;work;hrtimer_wakeup", 8), ("serve;send;__dev_queue_xmit;handle_softirqs;sock_def_readable", 16))
        self.assertEqual(self.times(*words), {f"main;fetch;[woken by an interrupt];{TICK};hrtimer_wakeup": 10,
                                              "main;fetch;[woken by an interrupt];handle_softirqs;sock_def_readable": 10,
                                              "main;fetch;[woken by an interrupt]": 10,
                                              "main;fetch;[woken by cook];serve;send;__dev_queue_xmit;handle_softirqs;sock_def_readable": 10})

    def test_it_needs_wake_ups_and_waits(self):
        words = self.shop(SWITCH).words_for("--wakers")
        self.assertIn("sched:sched_waking", self.refusal(*words))
        self.assertIn("--event=off-cpu", self.refusal(*words, "--event=sched_switch", status=2))


class SummedByBpf(WaitCase):
    LAST = 2**64 - 2**32

    def test_old_samples(self):
        scene = self.scene(CLOCK, Event("offcpu-time", type=1, config=10))
        for time in 0, 50:
            scene.take(CLOCK, time, 11, "main;work", period=2 * MS)
        scene.sample(*(scene.addresses[n] for n in ("nanosleep", "nap", "main")), pid=10, tid=11, period=30 * MS, event=1, time=self.LAST)
        self.assertEqual(self.times(*scene.words_for("--event=wall")), {"main;work": 4, "main;nap;nanosleep": 30})
        self.assertEqual(self.report(*scene.words_for("--event=off-cpu")).data["duration"], 50 * MS)
        self.assertRegex(self.opstack(*scene.words_for("--event=off-cpu")), r"30.0ms 100.00 +sleep +nap")
        self.assertIn("without their times", self.refusal(*scene.words_for("--event=off-cpu", "--format=timeline")))

    def test_raw_samples_with_the_ids_in_either_order(self):
        scene = self.scene(Event("offcpu-time", USUAL & ~CALLCHAIN | RAW, type=1, config=10))
        for ids, name, time in ((11, 10), "fetch", scene.at(900)), ((10, 11), "nap", self.LAST):
            raw = scene.pack("II", *ids) + scene.words([600 * MS, 3, IN_USER, scene.addresses[name], scene.addresses["main"], 0]) + bytes(4)
            scene.sample(0, pid=0, mode=1, period=0, time=time, tail=scene.pack("I", len(raw)) + raw)
        for event in "off-cpu", "offcpu-time":
            report = self.report(*scene.words_for(f"--event={event}", "tid:11"))
            self.assertEqual(report.by("total_weight", "name"), {"main": 1200 * MS, "fetch": 600 * MS, "nap": 600 * MS})


class Screens(WaitCase):
    def rows(self, *words):
        screen = self.opstack(*words).split("\n\n")[1]
        return [[row.groups() for row in re.finditer(r"(?m)^ *(\S+) +[\d.]+ +(\d*)  (page fault|\S+) +(\w+)", part)] for part in screen.split("Idle")]

    def test_each_site_has_its_reason(self):
        scene, time = self.scene(SWITCH), 0
        scene.start(0, 11)
        for length, stack in enumerate((LOCK, SLEEP, "fetch;read;entry_SYSCALL_64;vfs_read;io_schedule", "serve;entry_SYSCALL_64;ep_poll",
                                        "touch;asm_exc_page_fault;io_schedule", f"work;{TICK}", "idle;read"), 11):
            scene.wait(time + 1, time := time + 1 + length, 11, f"main;{stack}", preempted=TICK in stack)
        self.assertEqual(self.rows(*scene.words_for("--event=off-cpu")), [[
            ("17.0ms", "1", "read", "idle"), ("16.0ms", "1", "preempted", "work"), ("15.0ms", "1", "page fault", "touch"),
            ("14.0ms", "1", "poll", "serve"), ("13.0ms", "1", "read", "fetch"), ("12.0ms", "1", "sleep", "nap"), ("11.0ms", "1", "lock", "take")]])

    def test_idle_threads_bury_nothing(self):
        scene = self.shop(SWITCH)
        scene.go_out(0.5, 10, "main;pthread_join;entry_SYSCALL_64;futex_wait")
        for tid in range(20, 50):
            scene.start(0, tid, "pool")
            scene.go_out(1, tid, "start_thread;idle;pthread_cond_wait;futex_wait" if tid < 40 else "start_thread;fetch;read;vfs_read")
        words = scene.words_for("--event=off-cpu")
        self.assertEqual(self.rows(*words), [[("60.0ms", "1", "lock", "take"), ("7.00ms", "1", "preempted", "work"), ("3.00ms", "3", "sleep", "nap")],
                                             [("1.98s", "20", "condition", "idle"), ("990ms", "10", "read", "fetch"),
                                              ("99.5ms", "1", "join", "main")]])
        self.assertIn("idle  (20 threads of pool)", self.opstack(*words))

    def test_the_timeline_has_each_threads_states(self):
        scene = self.shop(CLOCK, SWITCH)
        scene.take(CLOCK, 0, 11, "main", period=1000)
        for event in "cpu-clock", "wall":
            text = self.opstack(*scene.words_for(f"--event={event}", "--format=timeline"))
            self.assertRegex(text, r"30.0ms +63.0ms +7.00ms +clerk \(tid 11\) +[▁-█]+·+[▁-█]+▒+[▁-█]+\n")
        self.assertRegex(text, r"(?m)^[A-Z] +time:0.01-0.07 .*\n *60.0ms 100.00 +app +take$")
