"""Faults, commands, reloads and clock steps in a seeded random order.

$SWELTER_RANDOM_SEED and $SWELTER_RANDOM_ROUNDS choose another run, or a longer one.
"""

import collections
import datetime
import os
import random
import statistics
import struct
import sys
import threading
import time

import numpy

from e2e.harness import BLUE, BUILD, GREEN, RED, WHITE, wait_for
from faults.harness import HAS_VIDEO, FaultCase, children, clip, count, exhaust_descriptors, kill_children, pdf, svg

SEED = int(os.environ.get("SWELTER_RANDOM_SEED", "1"))
ROUNDS = int(os.environ.get("SWELTER_RANDOM_ROUNDS", "5"))
STEPS = 14
SANITIZED = b"__asan_init" in (BUILD / "src/cli/swelter").read_bytes()
# The manual's promise. A sanitizer's build is not held to it.
RECOVERY = 60 if SANITIZED else 10
# Under sync, a box that cannot load slides as fast as they are due leaves some out.
DURATION = 1.5 if SANITIZED else 0.6
PRICE = '<text x="20" y="120" font-size="70" fill="white">${price}</text>'
CONFIG = """
sync: {sync}
defaults: {{duration: {duration}s, fit: stretch, transition: {{type: {transition}, duration: 0.15s}}}}
variables: {{price: "1.00"}}
slides:
  - {root}/r.png
  - {share}/menu.svg
  - {{folder: {share}/in}}
  - {{image: {root}/g.png, when: {{hours: 00:00-12:00}}}}
  - {{image: {share}/fire.png, hidden: true}}
overlays:
  - {{image: {share}/logo.png, anchor: {anchor}, width: 10%}}
  - {{text: "${{price}} ${{date}}", anchor: bottom, size: 120}}
"""
ZONES = """
zones:
  prices: {{anchor: {corner}, width: {width}%, height: 30%, radius: 40, slides: [{share}/menu.svg]}}
  news: {{y: 50%, height: 20%, slides: [{root}/g.png], overlays: [{{text: "${{price}}", size: 150}}]}}
"""
# It outlasts the second for which a slide may wait for its zones.
SLIDE_ZONES = "{{image: {root}/r.png, duration: 1.8s, zones: {{own: {{x: 30%, width: 40%, slides: [{share}/fire.png]}}}}}}"


def has_no_black(frame):
    """No slide or card has any, though letters have dark edges."""
    return (frame.max(axis=2) == 0).mean() <= 0.2


class Watcher(threading.Thread):
    """Looks at each frame that the card is given."""

    def __init__(self, case):
        super().__init__()
        self.case, self.frames, self.faults = case, 0, []
        self.done = threading.Event()
        # At the start, zones wait only a second for the slide beneath them.
        self.skipped = (case.devices / "events").read_bytes().rfind(b"\n") + 1 if "zones" in case.config else 0

    def run(self):
        with (self.case.devices / "events").open() as events:
            events.seek(self.skipped)
            line = ""
            while not self.done.is_set():
                line += events.readline()
                if line.endswith("\n"):
                    self.look(line)
                    line = ""
                else:
                    time.sleep(0.005)

    def look(self, line):
        if line.startswith("show"):
            self.frames += 1
            if not has_no_black(self.case.frame_of(line)):
                self.faults.append(f"black in frame {self.frames}")
        elif line.startswith(("off", "blank")):
            self.faults.append(line)

    def stop(self):
        self.done.set()
        self.join()


class Random(FaultCase):
    config = CONFIG

    def setUp(self):
        super().setUp()
        self.random = random.Random(SEED)
        self.mounts = [self.mount(name) for name in ("share", "etc", "disk")]
        self.picture("r.png", RED)
        self.picture("g.png", GREEN)
        self.picture("share.real/fire.png", (255, 128, 0))
        self.picture("share.real/logo.png", WHITE, (32, 32))
        self.picture("share.real/in/a.png", (0, 255, 255))
        self.write("share.real/in/b.pdf", pdf((255, 0, 255), (128, 0, 128)))
        self.write("share.real/menu.svg", svg(BLUE, PRICE))
        self.slides = ["r.png", "menu.svg", "a.png", "b.pdf#1", "b.pdf#2"]
        if HAS_VIDEO:
            clip(self.folder / "share.real/in/c.mp4", (128, 128, 0))
            self.slides.append("c.mp4")
        self.write_config()
        self.price = "1.00"
        self.tally = collections.Counter()
        self.slowest_reply = 0

        clock = self.write("clock/offset", bytes(8)).parent
        os.mkfifo(clock / "stepped")
        self.offset = self.enterContext(open(clock / "offset", "r+b", buffering=0))
        self.stepped = self.enterContext(open(clock / "stepped", "r+b", buffering=0))
        self.step_clock()
        env = {
            "TZ": "UTC",
            "SWELTER_LOAD_SECONDS": "30",
            "STEPPED_CLOCK": str(clock),
            "LD_PRELOAD": f"{BUILD}/tests/standin.so {BUILD}/tests/stepped_clock.so",
        }
        self.daemon = self.play(self.folder / "etc/show.yaml", "--state", self.folder / "disk", env=env)
        self.connection = self.enterContext(self.daemon.connect())

    def more_choices(self):
        return {}

    def write_config(self):
        choices = {
            "duration": DURATION,
            "sync": self.random.choice(["true", "false", "false"]),
            "transition": self.random.choice(["melt", "doom", "drip", "fade", "cut"]),
            "anchor": self.random.choice(["top-left", "top-right"]),
            **self.more_choices(),
        }
        for name, share in (("etc.real/show.yaml", "share"), ("reference.yaml", "share.real")):
            self.configure(self.config.format(root=self.folder, share=self.folder / share, **choices), name)

    def send(self, command, **fields):
        began = time.monotonic()
        reply = self.connection.send(command, **fields)
        self.slowest_reply = max(self.slowest_reply, time.monotonic() - began)
        self.tally["commands"] += 1
        self.assertTrue(reply["ok"] or command in ("reload", "goto", "screenshot"), reply)
        return reply

    def step_clock(self):
        day, hour = self.random.randrange(1, 29), self.random.choice([6, 18])
        self.clock = datetime.datetime(2030, 3, day, hour, tzinfo=datetime.UTC)
        os.pwrite(self.offset.fileno(), struct.pack("q", int((self.clock.timestamp() - time.time()) * 1e6)), 0)
        self.stepped.write(bytes(8))

    def break_storage(self):
        fault = self.random.choice([("hang", "all"), ("hang", "read"), ("fail", "all"), ("fail", "read"), ("full", "all"), ("lag", "all")])
        self.random.choice([self.mounts[0], *self.mounts]).set(*fault)

    def mend_storage(self):
        self.random.choice(self.mounts).recover()

    def kill_workers(self):
        kill_children(self.daemon)

    def limit_descriptors(self):
        exhaust_descriptors(self.daemon, self.random.random() < 0.6)

    def set_price(self):
        self.price = f"{self.random.uniform(1, 99):.2f}"
        self.send("set", variables={"price": self.price})

    def edit_config(self):
        self.write_config()
        self.send("reload")

    def replace_file(self):
        self.picture("share.real/in/a.png", (0, self.random.randrange(100, 256), 255))
        self.send("reload")

    def command(self):
        plain = [(verb, {}) for verb in ("next", "previous", "pause", "resume", "dismiss", "list", "metrics", "screenshot")]
        slide = self.random.choice(self.slides)
        others = [("goto", {"slide": slide}), ("alert", {"text": "Closed"}), ("alert", {"slide": "fire.png"})]
        verb, fields = self.random.choice(plain + others)
        self.send(verb, **fields)

    def expected(self):
        names = self.slides + ["g.png"] * (self.clock.hour < 12)
        options = ["--set", f"price={self.price}", "--clock", self.clock.isoformat(), "--at", "0.3"]
        return {name: self.render("reference.yaml", "--slide", name, *options, env={"TZ": "UTC"}) for name in names}

    def showing(self, expected):
        shot = self.scanned_out()
        return [name for name, picture in expected.items() if numpy.array_equal(shot, picture)]

    def round(self):
        """Returns how long the recovery took."""
        actions = [self.break_storage, self.command] * 3 + [self.set_price] * 2
        actions += [self.mend_storage, self.kill_workers, self.limit_descriptors, self.step_clock]
        actions += [self.edit_config, self.replace_file]
        for _ in range(STEPS):
            action = self.random.choice(actions)
            self.tally[action.__name__] += 1
            action()
            time.sleep(self.random.choice([0, 0.05, 0.2, 0.6]))
        self.send("dismiss")
        self.send("resume")
        expected = self.expected()
        for name, now in (("processes", len(children(self.daemon))), *((kind, count(self.daemon, kind)) for kind in ("task", "fd"))):
            self.tally[f"most {name}"] = max(self.tally[f"most {name}"], now)

        exhaust_descriptors(self.daemon, False)
        for mount in self.mounts:
            mount.recover()
        began = time.monotonic()
        try:
            wait_for(lambda: self.showing(expected) and not self.send("status")["problems"], "the recovery", RECOVERY)
            recovery = time.monotonic() - began
            unseen = set(expected)
            wait_for(lambda: unseen.difference_update(self.showing(expected)) or not unseen, unseen)
        except AssertionError as error:
            raise AssertionError(f"{error}\n{self.send('status')}\n{self.send('list')}\n{self.daemon.log()[-3000:]}") from None
        return recovery

    def test_it_always_has_a_picture_answers_and_recovers(self):
        wait_for(lambda: (shot := self.scanned_out()) is not None and has_no_black(shot), "the first picture")
        watcher = Watcher(self)
        watcher.start()
        self.addCleanup(watcher.stop)
        self.addCleanup(exhaust_descriptors, self.daemon, False)
        recoveries = []
        for _ in range(ROUNDS):
            recoveries.append(self.round())
            self.assertEqual(watcher.faults, [])
        self.assertTrue(watcher.is_alive() and watcher.frames > ROUNDS)
        print(
            f"seed {SEED}, {ROUNDS} rounds, {watcher.frames} frames, {dict(self.tally)}; slowest reply {self.slowest_reply:.1f} s;",
            f"recovery in {statistics.median(recoveries):.1f} s, at worst {max(recoveries):.1f} s",
            file=sys.stderr,
        )


class WithZones(Random):
    config = CONFIG.replace("{root}/r.png", SLIDE_ZONES) + ZONES

    def more_choices(self):
        return {"corner": self.random.choice(["top-left", "bottom-right"]), "width": self.random.choice([25, 35])}
