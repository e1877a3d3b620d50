"""What real kernels and drivers ask of a program, judged by what the stand-in card was given."""

import contextlib
import errno
import select
import socket
import subprocess
import sys
import threading
import time

from e2e.harness import BLUE, GREEN, RED, wait_for
from e2e.test_displays import COLOURS, PHOTO, DisplayCase

FIRST, SECOND, THIRD, COMPOSITE = "HDMI-A-1", "HDMI-A-2", "HDMI-A-3", "Composite-1"
MODE = "320x180@60*"
TWO = {"connectors": "HDMI-A HDMI-A", "modes2": MODE}
SHIMMER = "slides: [{image: photo.png, haze: on, transition: cut}]\n"
ALWAYS = 1_000_000


class DriverCase(DisplayCase):
    @contextlib.contextmanager
    def variant(self, **labels):
        """A subtest with devices and a daemon of its own."""
        with self.subTest(**labels):
            self.doCleanups()
            self.setUp()
            yield
            self.tearDown()

    def shows(self, connector=FIRST):
        return sum(line.endswith(connector) for line in self.events("show"))

    def wait_for_motion(self, connector=FIRST):
        before = self.shows(connector)
        wait_for(lambda: self.shows(connector) > before + 10, f"frames on {connector}")

    def outputs(self, daemon):
        return [output["name"] for output in daemon.status()["outputs"]]


class OldKernel(DriverCase):
    def test_sealed_pictures_are_shown(self):
        self.write("devices/quirks/kernel.ini", "[quirks]\nold=1\n")
        self.plug()
        self.play(PHOTO)
        self.expect(self.photo)


class Children(DriverCase):
    def test_the_stand_in_changes_nothing_for_another_program(self):
        self.write("devices/quirks/kernel.ini", "[quirks]\nold=1\n")
        self.plug()
        script = f"""
import fcntl, mmap, os, select
sealed = os.memfd_create("picture", os.MFD_ALLOW_SEALING)
os.write(sealed, b".")
fcntl.fcntl(sealed, fcntl.F_ADD_SEALS, fcntl.F_SEAL_WRITE)
card = select.poll()
card.register(os.open("{self.devices}/card0", os.O_RDWR), select.POLLIN)
print(card.poll(1))
for attempt in (lambda: mmap.mmap(sealed, 1, prot=mmap.PROT_READ)[:], lambda: open("/dev/tty-absent")):
    try:
        print(attempt())
    except OSError as error:
        print(error)
"""
        plain, preloaded = (
            subprocess.check_output([sys.executable, "-c", script], env=env) for env in ({}, self.preload())
        )
        self.assertEqual(preloaded, plain)
        self.assertEqual(self.events(""), [])


class Connectors(DriverCase):
    def composite_first(self, **quirks):
        self.plug(connectors="Composite HDMI-A", crtcs=1, modes="360x288@50i*", **quirks)

    def test_hdmi_comes_before_a_composite_output_that_is_listed_first(self):
        for unknown in (1, 0):
            with self.variant(unknown=unknown):
                self.composite_first(unknown=unknown, modes2=MODE)
                self.play(PHOTO)
                self.expect(self.photo, connector=FIRST)
                self.assertEqual(self.modesets(), ["atomic card0 320x180@60"])

    def test_hdmi_takes_the_crtc_of_an_unknown_output_and_gives_it_back(self):
        self.composite_first(unknown=1)
        daemon = self.play(COLOURS)
        self.expect(RED, connector=COMPOSITE)
        self.composite_first(unknown=1, modes2=MODE)
        self.expect(RED, connector=FIRST)
        self.assertEqual(self.outputs(daemon), [FIRST])
        self.composite_first(unknown=1)
        self.expect(RED, connector=COMPOSITE)

    def test_hdmi_takes_the_encoder_that_the_console_used_for_an_unknown_output(self):
        self.plug(connectors="Composite HDMI-A", unknown=1, possible=1, modes2=MODE, possible2=2, encoder2=1)
        daemon = self.play(PHOTO)
        self.expect(self.photo, connector=FIRST)
        self.assertEqual(self.outputs(daemon), [FIRST])
        self.assertEqual(self.modesets(), ["atomic card0 320x180@60"])

    def test_a_display_moves_to_make_room_for_one_that_has_no_choice(self):
        self.plug(connectors="HDMI-A HDMI-A", possible2=1)
        self.play(PHOTO)
        self.expect(self.photo, connector=FIRST)
        self.plug(**TWO, possible2=1)
        self.expect(self.photo, connector=SECOND)
        self.expect(self.photo, connector=FIRST)
        self.assertEqual(self.events("legacy"), [])

    def test_an_unplugged_output_goes_off_and_a_replug_is_a_real_modeset(self):
        self.melts()
        self.plug(modes="")
        wait_for(lambda: self.events("off") == [f"off {FIRST}"], "the CRTC to go off")
        self.plug()
        self.expect(BLUE)
        self.assertEqual(len(self.modesets()), 2)

    def test_an_output_that_was_unplugged_under_the_console_goes_off(self):
        self.plug(connectors="HDMI-A HDMI-A", console2=2)
        self.play(PHOTO)
        self.expect(self.photo, connector=FIRST)
        self.assertEqual(self.events("off"), [f"off {SECOND}"])


class Signal(DriverCase):
    def test_with_no_preferred_mode_a_smooth_rate_comes_first(self):
        for modes, chosen in (
            ("1920x1080@24 1280x720@60", "1280x720@60"),
            ("1920x1080@60i 1280x720@120 1280x720@60", "1280x720@60"),
            ("1920x1080@24 1280x720@30", "1920x1080@24"),
            ("1920x1080@30* 1280x720@60", "1920x1080@30"),
        ):
            with self.variant(modes=modes):
                self.plug(modes=modes)
                self.play(COLOURS)
                self.assertEqual(wait_for(self.modesets), [f"atomic card0 {chosen}"])

    def signal(self, **quirks):
        self.write("devices/events", "")
        self.plug(**quirks)
        daemon = self.play(PHOTO)
        self.expect(self.photo)
        daemon.stop()
        return self.events("signal")[-1]

    def test_the_link_carries_8_bits(self):
        self.assertIn(" bpc=8 ", self.signal())
        self.assertIn(" bpc=8 ", self.signal(no_atomic=1))

    def test_the_last_masters_colours_are_reset_and_the_content_is_graphics(self):
        plain = "content=1 colorspace=0 hdr=0 gamma=0 degamma=0 ctm=0"
        self.assertIn(plain, self.signal(leftovers=1))
        self.assertIn(plain, self.signal(leftovers=1, no_atomic=1))

    def test_a_display_with_its_own_memory_is_sent_the_damage_and_misses_nothing(self):
        config = PHOTO + 'overlays: [{text: "${a}", anchor: top-left}, {text: "${b}", anchor: bottom-right}]\n'
        self.plug(uploads=1)
        daemon = self.play(config + "variables: {a: x, b: x}")
        values = {"a": "x", "b": "x"}
        for name, value in (("a", "1"), ("b", "22"), ("a", "333"), ("a", "4"), ("a", "55")):
            values[name] = value
            daemon.do("set", variables={name: value})
            variables = "variables: {{a: '{a}', b: '{b}'}}".format(**values)
            self.expect(self.render(self.show(config + variables, "expected.yaml")))
        width, height = map(int, self.events("damage")[-1].split()[3:5])
        self.assertLess(width * height, 320 * 180 / 4)


class StuckFlips(DriverCase):
    def test_the_crtc_is_turned_off_and_on(self):
        for quirks in ({}, {"no_atomic": 1}):
            with self.variant(**quirks):
                self.melts(stick=1, timeout=50, **quirks)
                steps = [line.split()[0] for line in self.events("atomic", "legacy", "waiting", "off")]
                how = "legacy" if quirks else "atomic"
                self.assertEqual(steps, [how, "waiting", "off", how])

    def test_commands_and_hotplugs_do_not_wait_with_the_kernel(self):
        self.plug(stick=1, timeout=ALWAYS)
        daemon = self.play(SHIMMER)
        self.addCleanup(self.plug, timeout=1)
        wait_for(lambda: self.events("waiting"), "the recovery")
        self.plug(stick=1, timeout=ALWAYS)
        for state in ("off", "on") * 20:
            daemon.do("power", state=state)
        daemon.do("reload")
        self.assertEqual(self.events("off"), [])
        self.plug(stick=1, timeout=1, announce=False)
        self.wait_for_motion()
        self.assertLessEqual(len(self.modesets()), 3)

    def test_turning_off_and_unplugging_do_not_wait_for_a_flip(self):
        self.plug(stick=1, timeout=ALWAYS)
        daemon = self.play(SHIMMER)
        self.addCleanup(self.plug, timeout=1)
        wait_for(lambda: self.events("flip"), "a flip")
        daemon.do("power", state="off")
        self.plug(modes="", timeout=ALWAYS)
        daemon.do("power", state="on")
        self.plug(modes="", timeout=1)
        wait_for(lambda: self.events("off") and not self.outputs(daemon), "the output to go")

    def test_the_loop_does_not_wait_for_the_event_of_a_flip(self):
        self.plug(lose=ALWAYS)
        daemon = self.play(SHIMMER)
        wait_for(lambda: self.events("flip"), "a flip")
        daemon.do("power", state="off")
        before = len(self.events("flip"))
        daemon.do("power", state="on")
        wait_for(lambda: len(self.events("flip")) > before, "another flip")
        self.plug(modes="")
        wait_for(lambda: not self.outputs(daemon), "the output to go")
        self.assertEqual(self.events("misuse"), [])

    def test_a_stop_does_not_wait_with_the_kernel(self):
        self.plug(stick=1, timeout=ALWAYS)
        daemon = self.play(SHIMMER)
        wait_for(lambda: self.events("waiting"), "the recovery")
        daemon.stop()
        self.assertIn("does not answer", daemon.log())


class TwoHeads(DriverCase):
    # So small that even a busy machine under a sanitizer draws both in a fraction of a refresh.
    TINY = "48x28@20*"

    def flips(self):
        """How far into the refresh each commit came, in percent, and the connectors in it."""
        return [(int(line.split()[1]), line.split()[2:]) for line in self.events("flip")]

    def wait_for_shared_commits(self):
        def shared():
            return [names for _, names in self.flips()[-5:]] == [[FIRST, SECOND]] * 5

        wait_for(shared, "shared commits in a row")

    def test_heads_that_are_due_together_share_a_commit(self):
        for phase in (0, 300, 12_000, 40_000):
            with self.variant(phase=phase):
                self.plug(connectors="HDMI-A HDMI-A", modes=self.TINY, modes2=self.TINY, phase2=phase, serial=1)
                self.play(SHIMMER)
                self.wait_for_shared_commits()

    def test_a_head_waits_neither_for_a_still_one_nor_for_another_rate(self):
        still = f"outputs: {{{SECOND}: {{slides: [{{image: r.png, transition: cut}}]}}}}"
        for rate, config in ((20, still), (21, "")):
            with self.variant(rate=rate):
                self.plug(connectors="HDMI-A HDMI-A", modes=self.TINY, modes2=f"48x28@{rate}*", phase2=15_000)
                self.play(SHIMMER + config)

                # A frame that waits in vain goes out three quarters of the way through the refresh.
                wait_for(lambda: sum(percent < 70 and FIRST in names for percent, names in self.flips()) > 25, "flips")
                # Frames that happen to be ready together share a commit, as the still one's first may.
                commits = [names for _, names in self.flips()]
                self.assertLess(commits.count([FIRST, SECOND]), commits.count([FIRST]) / 4)

    def test_heads_whose_commits_always_queue_leave_room_for_a_hotplug_and_a_modeset(self):
        # Their rates differ, so they share no commit, and one of them is always waiting its turn.
        three = {"connectors": "HDMI-A HDMI-A HDMI-A", "modes2": "320x180@50*", "semaphore": 1}
        self.plug(**three, modes3="320x180@40*")
        daemon = self.play(SHIMMER)
        for name in (FIRST, SECOND, THIRD):
            self.wait_for_motion(name)
        self.plug(**three)
        wait_for(lambda: self.events("off") == [f"off {THIRD}"], "the unplugged output to go off")
        self.assertEqual(self.outputs(daemon), [FIRST, SECOND])
        self.plug(**three, modes3="320x180@40*")
        for name in (THIRD, SECOND, FIRST):
            self.wait_for_motion(name)

    def test_a_head_whose_commits_fail_does_not_stop_the_other(self):
        self.plug(**TWO, serial=1)
        daemon = self.play(SHIMMER)
        self.wait_for_motion(SECOND)
        self.plug(**TWO, serial=1, fail2=errno.EIO, announce=False)
        wait_for(lambda: f"{SECOND}: cannot set the mode" in daemon.log(), "the failure")
        self.wait_for_motion(FIRST)
        self.plug(**TWO, serial=1, announce=False)
        self.wait_for_motion(SECOND)
        self.assertNotIn(f"{FIRST}: cannot", daemon.log())
        self.assertNotIn(f"off {FIRST}", self.events("off"))

    def test_a_stuck_head_does_not_stop_the_other(self):
        self.plug(**TWO, stick2=1, timeout=ALWAYS)
        self.play(SHIMMER)
        self.addCleanup(self.plug, **TWO, timeout=1)
        wait_for(lambda: self.events("waiting"), "the recovery")
        self.wait_for_motion(FIRST)
        self.plug(**TWO, timeout=1, announce=False)
        self.wait_for_motion(SECOND)
        self.assertEqual(self.events("off"), [f"off {SECOND}"])

    def test_a_head_that_the_driver_holds_behind_a_stuck_one_is_not_turned_off(self):
        self.plug(**TWO, serial=1, timeout=500)
        self.play(SHIMMER)
        self.wait_for_motion(SECOND)
        self.plug(**TWO, serial=1, timeout=500, stick2=1, announce=False)
        wait_for(lambda: self.events("off"), "the recovery")
        self.wait_for_motion(SECOND)
        self.wait_for_motion(FIRST)
        self.assertEqual(self.events("off"), [f"off {SECOND}"])


class Notices:
    """systemd's socket. A thread keeps reading it, since a full one would block the daemon."""

    def __init__(self, path):
        self.socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self.socket.bind(str(path))
        self.socket.setblocking(False)
        self.lock, self.count, self.closing = threading.Lock(), 0, False
        self.reader = threading.Thread(target=self.keep_reading)
        self.reader.start()

    def close(self):
        self.closing = True
        self.reader.join()
        self.socket.close()

    def read(self):
        with contextlib.suppress(BlockingIOError):
            while True:
                self.count += b"WATCHDOG=1" in self.socket.recv(4096)

    def keep_reading(self):
        while not self.closing:
            select.select([self.socket], [], [], 0.1)
            with self.lock:
                self.read()

    def feeds(self):
        """Since the last call."""
        with self.lock:
            self.read()
            count, self.count = self.count, 0
        return count


class Watchdog(DriverCase):
    # The daemon's limit is 3 s, and it feeds ten times a second here.
    BEYOND_THE_LIMIT = 3.5

    def watch(self, config, **quirks):
        self.feeds = self.enterContext(contextlib.closing(Notices(self.folder / "notify"))).feeds
        self.plug(**quirks)
        return self.play(config, env={"NOTIFY_SOCKET": str(self.folder / "notify"), "WATCHDOG_USEC": "300000"})

    def feeds_during(self, seconds, action=lambda: None):
        count, end = 0, time.monotonic() + seconds
        while time.monotonic() < end:
            action()
            count += self.feeds()
            time.sleep(0.02)
        return count

    def starve(self, daemon, **quirks):
        wait_for(self.shows, "a frame")
        self.plug(announce=False, **quirks)
        daemon.do("next")
        wait_for(lambda: "shows no new frames" in daemon.log(), "the feed to be withheld")
        self.feeds()

    def test_failing_commits_starve_it_whatever_is_asked_meanwhile(self):
        daemon = self.watch(COLOURS)
        self.starve(daemon, fail=errno.EIO)
        self.assertEqual(self.feeds_during(1, lambda: daemon.do("goto", slide="g.png")), 0)
        daemon.do("power", state="off")
        wait_for(self.feeds, "a feed while the display is off")
        daemon.do("power", state="on")
        self.feeds()
        daemon.do("reload")
        self.assertEqual(self.feeds_during(1), 0)
        self.plug(announce=False)
        wait_for(self.feeds, "a feed")
        wait_for(lambda: (shot := self.scanned_out()) is not None and (shot == GREEN).all(), "green")

    def test_motion_that_only_recoveries_advance_starves_it(self):
        daemon = self.watch(SHIMMER)
        self.starve(daemon, lose=ALWAYS)
        before = len(self.modesets())
        self.assertEqual(self.feeds_during(2.5), 0)
        wait_for(lambda: len(self.modesets()) > before, "another recovery")
        self.plug(announce=False)
        wait_for(self.feeds, "a feed")

    def test_a_flip_that_the_kernel_holds_starves_it(self):
        daemon = self.watch(SHIMMER)
        self.addCleanup(self.plug, timeout=1)
        self.starve(daemon, stick=1, timeout=ALWAYS)
        self.assertEqual(self.feeds_during(1), 0)
        self.plug(timeout=1, announce=False)
        wait_for(self.feeds, "a feed")

    def stays_fed(self, daemon):
        self.feeds_during(self.BEYOND_THE_LIMIT)
        wait_for(self.feeds, "a feed")
        self.assertNotIn("shows no new frames", daemon.log())

    def test_it_is_fed_through_a_lost_flip_and_while_moving_or_still(self):
        daemon = self.watch(SHIMMER + f"outputs: {{{SECOND}: {{slides: [r.png]}}}}", **TWO, lose=1)
        wait_for(lambda: "never completed" in daemon.log(), "the lost flip")
        self.stays_fed(daemon)

    def test_it_is_fed_while_off_or_unplugged_and_after(self):
        daemon = self.watch(SHIMMER, **TWO)
        wait_for(lambda: self.shows(SECOND), "a frame")
        self.plug(connectors="HDMI-A HDMI-A")
        wait_for(lambda: self.outputs(daemon) == [FIRST], "the unplugging")
        daemon.do("power", state="off")
        self.stays_fed(daemon)
        daemon.do("power", state="on")
        self.wait_for_motion()
        self.stays_fed(daemon)
