"""Zones, as the daemon puts them out and takes commands for them."""

import numpy

from e2e.harness import BLUE, GREEN, RED, WHITE, wait_for
from e2e.standin import StandIn
from e2e.test_zones import LEFT, RIGHT, YELLOW, Files, halves
from faults.harness import HAS_VIDEO, clip

STILLS = "defaults: {transition: cut, fit: stretch, duration: 1h}\n"


class Running(Files, StandIn):
    TWO = f"{STILLS}zones:\n  a: {{{LEFT}, slides: [r.png, g.png]}}\n  b: {{{RIGHT}, slides: [b.png, w.png]}}\n"

    def setUp(self):
        super().setUp()
        self.plug()

    def zones(self, daemon):
        return {zone["name"]: zone for zone in daemon.status()["zones"]}

    def test_commands(self):
        daemon = self.play(self.TWO)
        self.expect(halves(RED, BLUE))
        with daemon.connect() as watcher:
            watcher.send("watch")
            daemon.do("next", zone="a")
            event = watcher.read()
        self.assertEqual((event["event"], event["zone"], event["slide"]), ("slide", "a", "g.png"))
        self.assertEqual(daemon.ctl("--zone", "b", "goto", "w.png").returncode, 0)
        self.expect(halves(GREEN, WHITE))
        daemon.do("toggle", zone="b")
        self.assertEqual(
            self.zones(daemon)["b"],
            {"name": "b", "slide": "w.png", "paused": True, "visible": True, "x": 160, "y": 0, "width": 160, "height": 180},
        )
        self.assertFalse(self.zones(daemon)["a"]["paused"])
        status = daemon.do("status", zone="b")
        self.assertEqual((status["zone"], status["slide"], status["paused"]), ("b", "w.png", True))
        self.assertEqual([(slide["name"], slide["current"]) for slide in daemon.do("list", zone="a")["slides"]], [("r.png", False), ("g.png", True)])
        self.assertIn("b: 160x180 at 160,0, w.png (paused)", daemon.ctl("status").stdout)
        for fields, words in (
            ({"command": "next", "zone": "menu"}, "the zones are: a, b"),
            ({"command": "next"}, "add --zone with one of: a, b"),
            ({"command": "goto", "slide": "r.png"}, 'a slide of the zone "a"'),
            ({"command": "goto", "slide": "w.pgn", "zone": "b"}, 'did you mean "w.png"'),
        ):
            self.assertIn(words, daemon.send(**fields)["error"])

    def test_without_a_zone_commands_mean_the_main_playlist(self):
        daemon = self.play(f"{STILLS}slides: [b.png, w.png]\nzones: {{a: {{{LEFT}, slides: [r.png, g.png]}}}}")
        self.expect(halves(RED, BLUE))
        daemon.do("next")
        daemon.do("pause")
        self.expect(halves(RED, WHITE))
        status = daemon.status()
        self.assertEqual((status["slide"], status["paused"], status["zones"][0]["paused"]), ("w.png", True, False))

    def test_zones_change_by_themselves_and_still_ones_cost_no_frames(self):
        daemon = self.play(f"{STILLS}zones:\n  a: {{{LEFT}, defaults: {{duration: 0.4s}}, slides: [r.png, g.png]}}\n  b: {{{RIGHT}, slides: [b.png]}}")
        for colour in (GREEN, RED, GREEN, RED):
            self.expect(halves(colour, BLUE))
        daemon.do("pause", zone="a")
        # The pause may have come on either slide, so only the second of these is sure to be seen arriving.
        for name, colour in (("r.png", RED), ("g.png", GREEN)):
            daemon.do("goto", zone="a", slide=name)
            wait_for(lambda name=name: self.zones(daemon)["a"]["slide"] == name)
            self.expect(halves(colour, BLUE))
        frames = self.events("show")
        for _ in range(20):
            daemon.screenshot()
        self.assertEqual(self.events("show"), frames)

    def test_a_slides_zone_keeps_its_place_and_takes_commands_while_away(self):
        daemon = self.play(f"{STILLS}slides:\n  - {{image: w.png, zones: {{a: {{{LEFT}, slides: [r.png, g.png, b.png]}}}}}}\n  - y.png\n  - b.png")
        self.expect(halves(RED, WHITE))
        daemon.do("next", zone="a")
        self.expect(halves(GREEN, WHITE))
        for command, colour in ((None, GREEN), ("next", BLUE)):
            daemon.do("next")
            self.expect(YELLOW)
            self.assertFalse(self.zones(daemon)["a"]["visible"])
            if command:
                daemon.do(command, zone="a")
            daemon.do("previous")
            self.expect(halves(colour, WHITE))

    def test_a_reload_keeps_places_and_never_shows_a_gap(self):
        self.plug(uploads=1)  # so that every frame is kept
        daemon = self.play(self.TWO)
        self.expect(halves(RED, BLUE))
        daemon.do("next", zone="a")
        self.expect(halves(GREEN, BLUE))
        for split in (25, 75):
            show = self.configure(self.TWO.replace(LEFT + ", slides: [r", f"width: {split}%, slides: [y.png, r").replace(RIGHT, f"x: {split}%, width: {100 - split}%"))
            self.expect(self.render(show, "--zone", "a", "--slide", "g.png"))
        self.picture("g.png", WHITE)
        self.expect(self.render(show, "--zone", "a", "--slide", "g.png"))
        self.configure(f"{STILLS}slides: [y.png]")
        self.expect(YELLOW)
        self.configure(self.TWO)
        self.expect(halves(RED, BLUE))
        for event in self.events("show"):
            self.assertGreater(self.frame_of(event).max(axis=2).min(), 0, "a frame had black in it")

    def test_a_variable_swaps_zones_and_fills_their_text(self):
        show = self.configure(
            f"{STILLS}zones:\n  open: {{when: {{unless: closed}}, slides: [g.png], overlays: [{{text: '${{soup}}', size: 300}}]}}\n"
            "  closed: {when: {if: closed}, slides: [r.png]}"
        )
        daemon = self.play(show)
        daemon.do("set", variables={"soup": "Leek"})
        self.expect(self.render(show, "--set", "soup=Leek"))
        self.assertNotIn("warnings", daemon.do("set", variables={"closed": "yes"}))
        self.expect(RED)

    def test_an_alert_covers_zones_and_may_have_its_own(self):
        exit_slide = f"{{name: exit, hidden: true, image: y.png, zones: {{map: {{{LEFT}, slides: [g.png]}}}}}}"
        daemon = self.play(f"{self.TWO}slides: [{exit_slide}]")
        self.expect(halves(RED, BLUE))
        daemon.do("alert", slide="exit")
        self.expect(halves(GREEN, YELLOW))
        self.assertEqual({name for name, zone in self.zones(daemon).items() if zone["visible"]}, {"map"})
        daemon.do("alert", slide="w.png")
        self.expect(WHITE)
        daemon.do("dismiss")
        self.expect(halves(RED, BLUE))

    def test_an_alert_is_neither_hidden_by_shared_zones_nor_a_bare_background(self):
        daemon = self.play(
            f"defaults: {{transition: cut, fit: stretch, zones: {{advert: {{{LEFT}, slides: [g.png]}}}}}}\n"
            "slides: [b.png, {name: fire, hidden: true, image: r.png}]\nzones: {ticker: {height: 1, when: {if: never}}}"
        )
        self.expect(halves(GREEN, BLUE))
        self.assertIn("no slide to show", daemon.send("alert", slide="ticker")["error"])
        daemon.do("alert", slide="fire")
        self.expect(RED)
        self.assertFalse(self.zones(daemon)["advert"]["visible"])

    def test_a_zone_that_nobody_can_see_is_not_visible(self):
        daemon = self.play(
            "display: {wall: {rows: 2, row: 2}}\ndefaults: {fit: stretch}\n"
            "slides: [{image: w.png, zones: {above: {height: 25%, slides: [y.png]}}}]\n"
            f"zones: {{under: {{{LEFT}, slides: [g.png]}}, over: {{{LEFT}, slides: [r.png]}}}}"
        )
        self.expect(halves(RED, WHITE))
        self.assertEqual([name for name, zone in self.zones(daemon).items() if zone["visible"]], ["over"])

    def test_resume_reaches_the_zone_of_a_slide_that_has_left(self):
        zones = f"zones: {{a: {{{LEFT}, slides: [r.png]}}}}"
        daemon = self.play(f"{STILLS}slides: [{{image: w.png, {zones}}}, {{image: b.png, {zones}}}]")
        self.expect(halves(RED, WHITE))
        daemon.do("pause", zone="a")
        daemon.do("next")
        self.expect(halves(RED, BLUE))
        daemon.do("resume", zone="a")
        daemon.do("next")
        self.expect(halves(RED, WHITE))
        self.assertFalse(self.zones(daemon)["a"]["paused"])

    def test_each_output_has_its_zones_and_takes_commands_for_them(self):
        self.plug(connectors="HDMI-A HDMI-A", modes2="320x180@60*")
        own = f"{{a: {{{LEFT}, slides: [y.png, w.png]}}, b: {{{RIGHT}, slides: [g.png]}}}}"
        daemon = self.play(f"{self.TWO}outputs: {{HDMI-A-2: {{zones: {own}}}}}")
        self.expect(halves(RED, BLUE), connector="HDMI-A-1")
        self.expect(halves(YELLOW, GREEN), connector="HDMI-A-2")
        daemon.do("next", zone="a", output="HDMI-A-2")
        self.expect(halves(WHITE, GREEN), connector="HDMI-A-2")
        daemon.do("next", zone="a")
        self.expect(halves(GREEN, BLUE), connector="HDMI-A-1")
        self.expect(halves(YELLOW, GREEN), connector="HDMI-A-2")

    def test_each_rotation(self):
        self.photographs()
        zones = (
            "slides: [{image: p.png, zones: {own: {x: 5%, y: 5%, width: 40%, height: 30%, slides: [q.png]}}}]\n"
            "zones: {a: {x: 30%, y: 20%, width: 60%, height: 70%, radius: 99, slides: [q.png], overlays: [{text: Tea, size: 200}]}}"
        )
        self.play(zones)
        for rotate in (90, 180, 270):
            show = self.configure(f"display: {{rotate: {rotate}}}\n{zones}")
            self.expect(numpy.rot90(self.render(show, size="180x320" if rotate % 180 else "320x180"), -rotate // 90))

    def test_a_bad_file_is_its_zones_problem_alone(self):
        self.write("r.png", "rubbish")
        daemon = self.play(self.TWO)
        self.expect(halves(GREEN, BLUE))
        self.assertEqual([problem["zone"] for problem in daemon.status()["problems"]], ["a"])
        self.picture("r.png", RED)
        wait_for(lambda: not daemon.status()["problems"], "the problem to clear")

    def test_clips_past_the_limit_are_skipped_until_there_is_room(self):
        if not HAS_VIDEO:
            self.skipTest("needs FFmpeg")
        (self.folder / "clips").mkdir()
        clip(self.folder / "clips/c.mp4", RED)

        def config(names):
            return STILLS + "zones:\n" + "".join(f"  z{index}: {{x: {10 * index}%, width: 10%, slides: [clips/]}}\n" for index in names)

        daemon = self.play(config(range(9)))
        # On a slow machine, clips are also called slow for a while.
        (problem,) = wait_for(lambda: [found for found in daemon.status()["problems"] if "at most 8 zones" in found["error"]], "the problem")
        wait_for(lambda: sum(zone["slide"] == "c.mp4" for zone in daemon.status()["zones"]) == 8, "eight clips")
        self.configure(config(index for index in range(9) if index != (int(problem["zone"][1]) + 1) % 9))
        wait_for(lambda: self.zones(daemon)[problem["zone"]]["slide"] == "c.mp4", "the ninth clip")

    def test_clips_that_a_reload_replaces_do_not_count(self):
        if not HAS_VIDEO:
            self.skipTest("needs FFmpeg")
        clip(self.folder / "c.mp4", RED)

        def config(height):
            return STILLS + "zones:\n" + "".join(f"  z{index}: {{x: {20 * index}%, width: 20%, height: {height}%, slides: [c.mp4]}}\n" for index in range(5))

        daemon = self.play(config(100))
        self.expect(RED, 4)
        self.expect(self.render(self.configure(config(50))), 4)
        self.assertNotIn("at most 8", daemon.log())
