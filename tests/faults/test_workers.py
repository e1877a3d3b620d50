"""Workers that are killed, slow or cannot start."""

import threading
import time
import unittest
from pathlib import Path

from e2e.harness import BLUE, GREEN, RED, WHITE, Connection, wait_for
from faults.harness import CUTS, HAS_VIDEO, FaultCase, clip, exhaust_descriptors, kill_children, svg

# Over a second to read from a slow mount.
PADDING = f"<!--{' ' * 600_000}-->" * 2


def cpu_ticks(daemon):
    return sum(map(int, Path(f"/proc/{daemon.process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]))


class Workers(FaultCase):
    def setUp(self):
        super().setUp()
        self.picture("r.png", RED)
        self.picture("g.png", GREEN)

    def repeat(self, action, pause):
        """Until the returned function is called."""
        done = threading.Event()

        def loop():
            while not done.wait(pause):
                action()

        thread = threading.Thread(target=loop)
        thread.start()

        def stop():
            done.set()
            thread.join()

        self.addCleanup(stop)
        return stop


class Killed(Workers):
    def test_an_alert_has_its_words_while_every_worker_is_killed(self):
        daemon = self.play("slides: [g.png]")
        self.expect(GREEN)
        daemon.do("alert", text="Leave now")
        self.expect_words()
        proper = self.scanned_out()
        daemon.do("dismiss")
        self.expect(GREEN)
        stop_killing = self.repeat(lambda: kill_children(daemon), 0.001)
        daemon.do("alert", text="Leave now")
        self.expect_words()
        stop_killing()
        self.expect(proper)
        self.expect_no_problem(daemon)

    @unittest.skipUnless(HAS_VIDEO, "built without video")
    def test_an_alerts_clip_plays_again(self):
        clip(self.folder / "fire.mp4", BLUE, WHITE)
        daemon = self.play("slides: [g.png, {video: fire.mp4, hidden: true}]")
        daemon.do("alert", slide="fire.mp4")
        self.expect_in_turn(BLUE, WHITE, tolerance=8)
        kill_children(daemon)
        self.expect_in_turn(*[BLUE, WHITE] * 3, tolerance=8)
        self.expect_no_problem(daemon)

    @unittest.skipUnless(HAS_VIDEO, "built without video")
    def test_a_lone_clip_plays_again(self):
        clip(self.folder / "clip.mp4", BLUE, WHITE)
        daemon = self.play("slides: [clip.mp4]")
        self.expect_in_turn(BLUE, WHITE, tolerance=8)
        kill_children(daemon)
        self.expect_in_turn(*[BLUE, WHITE] * 3, tolerance=8)
        self.expect_no_problem(daemon)


class Descriptors(Workers):
    def test_an_alert_has_its_words_where_no_worker_can_start(self):
        daemon = self.play("slides: [g.png]")
        self.expect(GREEN)
        with daemon.connect() as connection:
            connection.send("status")
            exhaust_descriptors(daemon)
            self.assertTrue(connection.send("alert", text="Leave now")["ok"])
            self.expect_words()
            self.assertIn("Too many open files", str(connection.send("status")["problems"]))
        exhaust_descriptors(daemon, False)
        self.expect_no_problem(daemon)

    def test_text_and_the_socket_recover(self):
        config = "slides: [g.png]\nvariables: {price: '1'}\noverlays: [{text: '${price}', size: 500}]"
        old, new = (self.render(self.show(config), "--set", f"price={price}") for price in "12")
        daemon = self.play(config)
        self.expect(old)
        with daemon.connect() as connection:
            connection.send("status")
            exhaust_descriptors(daemon)
            connection.send("set", variables={"price": "2"})
            waiting = self.enterContext(Connection(daemon.socket))
            before = cpu_ticks(daemon)
            time.sleep(2)
            # A loop that spins uses up to 200, however fast the machine is.
            spent = cpu_ticks(daemon) - before
        exhaust_descriptors(daemon, False)
        self.assertTrue(waiting.send("status")["ok"])
        self.expect(new)
        self.expect_no_problem(daemon)
        self.assertLess(spent, 30)


class Slow(Workers):
    def test_synchronised_slides_that_load_more_slowly_than_they_last(self):
        share = self.mount()
        for name, colour in (("a", RED), ("b", GREEN), ("c", BLUE)):
            self.write(f"share.real/{name}.svg", svg(colour, PADDING))
        share.set("slow", "read")
        self.play(f"sync: true\n{CUTS}slides: [share]")
        self.expect_in_turn(RED, GREEN, BLUE)

    def test_a_file_that_is_replaced_more_often_than_it_takes_to_load(self):
        share = self.mount()
        self.write("share.real/camera.svg", svg(BLUE, PADDING))
        share.set("slow", "read")
        self.repeat(lambda: self.write("share/camera.svg", svg(BLUE, PADDING)), 0.3)
        self.play(CUTS + "slides: [r.png, share/camera.svg, g.png]")
        self.expect_in_turn(*[BLUE, GREEN, RED] * 2)

    def bad_files_first(self, config):
        truncated = (self.folder / "r.png").read_bytes()[:60]
        for number in range(1000):
            self.write(f"in/{number}.png", truncated)
        self.picture("in/last.png", BLUE)
        return self.play(config)

    def assertStillSearching(self, daemon):
        self.assertFalse(daemon.do("list")["slides"][900]["skipped"])

    def test_the_fallback_does_not_wait_for_a_thousand_bad_files(self):
        daemon = self.bad_files_first("slides: [in]\nfallback: [g.png]")
        wait_for(lambda: self.scanned_out() is not None, "a picture")
        self.expect(GREEN)
        self.assertStillSearching(daemon)

    def test_nor_does_a_card(self):
        daemon = self.bad_files_first("slides: [in]")
        self.expect_words()
        self.assertStillSearching(daemon)
