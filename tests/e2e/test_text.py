import subprocess
from xml.sax.saxutils import escape

import numpy

from e2e.harness import BLUE, RED, Case, wait_for
from e2e.standin import StandIn

AWKWARD = ['Fish & Chips <5€ "today"', '</text><image href="x"/>', "<b>", "%n", "${other}", "&amp; ]]>"]
SVG = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 320 180"><text y="90" fill="white" font-size="20">{}</text></svg>'


def ink(frame):
    """Left, top, right and bottom of what is not black."""
    rows, columns = numpy.nonzero(frame.max(axis=2) > 40)
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1


class Text(Case):
    def overlay(self, *arguments, size="320x180", **overlay):
        return self.render(self.show({"slides": [{"overlays": [overlay]}]}), *arguments, size=size)

    def test_values_appear_exactly_as_typed(self):
        self.write("live.svg", SVG.format("${v}"))
        for value in AWKWARD:
            with self.subTest(value=value):
                literal = value.replace("$", "${$}")
                self.write("literal.svg", SVG.format(escape(literal)))
                given = ["--set", f"v={value}", "--set", "other=no"]
                self.assertSamePicture(self.render("live.svg", *given), self.render("literal.svg"))
                shown = self.overlay(*given, text="${v}", size="640x360")
                self.assertSamePicture(shown, self.overlay(text=literal, size="640x360"))
                left, _, right, _ = ink(shown)
                self.assertGreater(right - left, 5 * len(value))

    def test_a_placeholder_that_an_editor_has_split(self):
        self.write("split.svg", SVG.format("<tspan>Only $$<tspan>{pr</tspan>ice} each</tspan>"))
        self.write("whole.svg", SVG.format("<tspan>Only $4.20<tspan></tspan> each</tspan>"))
        self.assertSamePicture(self.render("split.svg", "--set", "price=4.20"), self.render("whole.svg"))

    def test_one_worker_keeps_an_svg_current_under_either_key(self):
        self.write("live.svg", SVG.format("${v}"))
        for key in ("svg", "image"):
            daemon = self.start(self.show(f"slides: [{{background: red}}]\noverlays: [{{{key}: live.svg}}]"), name=key)
            daemon.wait_for_slide("slide 1")
            seen = set()
            for value in range(12):
                before = daemon.screenshot()
                daemon.do("set", variables={"v": str(value)})
                daemon.wait_for_picture(lambda shot, before=before: (shot != before).any())
                seen.update(daemon.children("librsvg"))
            self.assertLessEqual(len(seen), 3, key)

    def test_built_in_variables(self):
        clock = ["--clock", "2026-12-26T07:05:09"]
        live = self.overlay(*clock, text="${date} ${slide} ${unset}.", size="640x360")
        self.assertSamePicture(live, self.overlay(text="Saturday 26 December 2026 slide 1 .", size="640x360"))
        self.assertSamePicture(self.overlay(*clock, qr="${time} ${time:%S}"), self.overlay(qr="07:05 09"))
        self.assertEqual(self.overlay(text="${unset}", background="red").max(), 0)

    def test_placing(self):
        self.picture("box.png", RED, (120, 60))
        cases = [
            ({}, (150, 85, 170, 95)),
            ({"anchor": "top-left", "margin": 60}, (10, 10, 30, 20)),
            ({"anchor": "bottom-right", "margin": "10%", "width": "50%"}, (142, 82, 302, 162)),
            ({"anchor": "left", "x": "25%", "y": 600, "height": "20%"}, (80, 82, 152, 118)),
        ]
        for keys, box in cases:
            self.assertEqual(ink(self.overlay(image="box.png", **keys)), box, keys)
        self.assertEqual(self.overlay(image="box.png", opacity=0.5).max(), 128)

    def test_text_wraps_and_shrinks_to_its_box(self):
        text = "Several words that would never fit on one line " * 3
        left, top, right, bottom = ink(self.overlay(text=text, width="50%"))
        self.assertTrue(left >= 80 and right <= 240 and bottom - top > 30)
        left, top, right, bottom = ink(self.render(self.show({"slides": [{"overlays": [{"text": text, "size": 300, "width": "50%", "height": "20%"}]}]})))
        self.assertTrue(left >= 80 and right <= 240 and top >= 72 and bottom <= 108 and bottom - top > 18)

    def test_it_is_legible_on_white(self):
        frame = self.render(self.show("slides: [{background: white, overlays: [{text: Soup, size: 400}]}]"))
        self.assertLess(frame.min(), 110)

    def test_other_scripts_and_emoji(self):
        self.assertGreater(ink(self.overlay(text="שלום", anchor="left", width="100%", margin=0))[0], 250)
        self.assertGreater(numpy.ptp(self.overlay(text="🍅"), axis=2).max(), 100)
        result = self.swelter("check", self.show("slides: [{overlays: [{text: 今日のスープ مرحبا 🍅}]}]"))
        self.assertEqual(result.stderr, "")

    def test_a_ticker_scrolls_the_way_its_script_reads(self):
        for text, shift in (("Rolling news", -10), ("שלום עולם", 10)):
            first, second = (self.overlay("--at", at, text=text, scroll=60) for at in ("1", "2"))
            self.assertSamePicture(numpy.roll(first, shift, axis=1)[:, 20:-20], second[:, 20:-20])

    def test_a_qr_code_has_its_finder_patterns_and_quiet_zone(self):
        frame = self.overlay(qr="hello", width=870)[:, :, 0]
        left, top, right, _ = ink(frame[:, :, None])
        modules = frame[top + 2 :: 5, left + 2 :: 5][:29, :29] == 0
        self.assertEqual(right - left, 145)
        self.assertFalse(modules[:4].any())
        for row, column in ((4, 4), (4, 18), (18, 4)):
            self.assertEqual(list(modules[row + 3, column : column + 7]), [1, 0, 1, 1, 1, 0, 1])

    def test_set_changes_the_running_picture_in_one_frame(self):
        self.write("live.svg", SVG.format("${a}"))
        show = self.show('slides: [{image: live.svg, overlays: [{text: "${b}", anchor: top}]}]\noverlays: [{qr: "${c}", anchor: right}]')
        daemon = self.start(show)
        daemon.screenshot()
        daemon.do("set", variables={"a": "warm", "b": "warm", "c": "warm"})
        warm = self.render(show, "--set", "a=warm", "--set", "b=warm", "--set", "c=warm")
        daemon.wait_for_picture(lambda shot: (shot == warm).all())
        frames = daemon.status()["outputs"][0]["frames"]
        daemon.do("set", variables={"unused": "1"})
        daemon.do("set", variables={"a": "1", "b": "2", "c": "3"})
        expected = self.render(show, "--set", "a=1", "--set", "b=2", "--set", "c=3")
        daemon.wait_for_picture(lambda shot: (shot == expected).all())
        self.assertEqual(wait_for(lambda: daemon.status()["outputs"][0]["frames"] - frames), 1)

    def test_the_pipe_follows_a_save_and_ends_with_its_reader(self):
        self.picture("a.png", RED)
        daemon = self.start("a.png", "--backend", "pipe", size="64x36", stdout=subprocess.PIPE)
        with daemon.process.stdout as stream:
            self.assertRegex(stream.readline(), b"^YUV4MPEG2 W64 H36 F60:1")

            def luma():
                self.assertEqual(stream.readline(), b"FRAME\n")
                return stream.read(64 * 36 * 3 // 2)[0]

            self.assertEqual([luma() for _ in range(5)], [81] * 5)
            self.picture("a.png", BLUE)
            wait_for(lambda: luma() == 41, pause=0)
        self.assertEqual(daemon.process.wait(60), 0)


class OnDisplay(StandIn):
    def test_a_live_svg_follows_set(self):
        self.write("live.svg", SVG.format("${v}"))
        show = self.configure("slides: [{background: red, duration: 1h}]\noverlays: [{svg: live.svg}]")
        frames = {value: self.render(show, "--set", f"v={value}") for value in ("Soup of the day", "Tea")}
        self.assertFalse(numpy.array_equal(*frames.values()))
        self.plug()
        daemon = self.play(show)
        self.expect(RED)
        # The shorter text must leave nothing of the longer one behind.
        for value, frame in frames.items():
            daemon.do("set", variables={"v": value})
            self.expect(frame)
