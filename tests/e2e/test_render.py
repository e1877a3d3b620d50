import re
import subprocess

import numpy
from PIL import Image

from e2e.harness import BLACK, BLUE, GREEN, RED, SOURCE, Case, centre, photograph, pixels


class Render(Case):
    def colours(self, defaults="{duration: 2s, transition: cut}", more=""):
        for name, colour in (("r", RED), ("g", GREEN), ("b", BLUE)):
            self.picture(f"{name}.png", colour)
        return self.show(f"defaults: {defaults}\nslides: [r.png, g.png, b.png]\n{more}")

    def test_each_slide_has_its_time(self):
        show = self.colours()
        cases = {"0": RED, "1.999": RED, "2": GREEN, "5s": BLUE, "6": RED, "10h2s": GREEN}
        for at, colour in cases.items():
            with self.subTest(at=at):
                self.assertEqual(centre(self.render(show, "--at", at)), colour)

    def test_slide_starts_the_show_there(self):
        show = self.colours("{duration: 2s}")
        self.assertEqual(centre(self.render(show, "--slide", "b.png")), BLUE)
        self.assertEqual(centre(self.render(show, "--slide", "g.png", "--at", "3.99")), BLUE)
        result = self.swelter("render", show, "-o", "x.png", "--slide", "nope")
        self.assertEqual(result.returncode, 1)
        self.assertIn('no slide named "nope"', result.stderr)

    def test_melt_uncovers_the_new_slide_from_the_top(self):
        frame = self.render(self.colours("{duration: 5s}"), "--at", "6.5")
        drops = (frame[:, :, 1] == 255).sum(axis=0)
        # 540 pixels of fall, less up to 100 of start offset, scaled by a sixth.
        self.assertTrue(((drops >= 73) & (drops <= 90)).all(), drops)
        self.assertGreater(len(set(drops)), 3)
        for x, drop in enumerate(drops):
            self.assertTrue((frame[:drop, x] == GREEN).all() and (frame[drop:, x] == RED).all())

    def test_a_frame_depends_only_on_its_time(self):
        photograph(320, 180, 1).save(self.folder / "a.png")
        photograph(320, 180, 2).save(self.folder / "b.png")
        show = self.show(
            "defaults: {duration: 1s, haze: wave, parallax: true, zoom: true}\n"
            "slides: [a.png, {image: b.png, transition: doom}]\n"
            "overlays: [{text: Rolling news, anchor: bottom, scroll: 300}]\n"
        )
        result = self.swelter(
            "render", show, "-o", "f-%02d.png", "--size", "320x180", "--fps", "4", "--length", "5s"
        )
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual(len(list(self.folder.glob("f-*.png"))), 20)
        for index, more in ((5, ["--threads", "1"]), (10, ["--threads", "5"]), (18, ["--cpu", "scalar"])):
            with self.subTest(index=index):
                alone = self.render(show, "--at", index / 4, *more)
                self.assertSamePicture(alone, pixels(self.folder / f"f-{index:02d}.png"))

    def test_the_melt_differs_from_pass_to_pass(self):
        show = self.colours("{duration: 5s}")
        self.assertTrue((self.render(show, "--at", "6") != self.render(show, "--at", "21")).any())

    def test_a_lone_slide_never_melts_into_itself(self):
        photograph(320, 180).save(self.folder / "a.png")
        self.assertSamePicture(self.render("a.png", "--at", "11"), pixels(self.folder / "a.png"))

    def test_streams_hold_one_loop(self):
        show = self.colours()
        for name in ("x.y4m", "x.gif"):
            with self.subTest(name=name):
                result = self.swelter("render", show, "-o", name, "--size", "64x36", "--fps", "5")
                self.assertEqual(result.returncode, 0, result.stderr)
                decode = ["ffmpeg", "-v", "error", "-i", self.folder / name, "-vf", "fps=5"]
                raw = subprocess.check_output([*decode, "-f", "rawvideo", "-pix_fmt", "rgb24", "-"])
                frames = numpy.frombuffer(raw, numpy.uint8).reshape(-1, 36, 64, 3).astype(int)
                expected = numpy.repeat([RED, GREEN, BLUE], 10, axis=0)
                self.assertSamePicture(frames[:21, 18, 32], expected[:21], tolerance=3)
                if name == "x.y4m":
                    self.assertEqual(len(frames), 30)

    def test_rotate_swaps_the_default_size_and_turns_nothing(self):
        image = Image.new("RGB", (108, 192), BLUE)
        image.paste(RED, (0, 0, 108, 96))
        image.save(self.folder / "a.png")
        frame = self.render(self.show("display: {rotate: 90}\nslides: [a.png]"), size=None)
        self.assertEqual(frame.shape, (1920, 1080, 3))
        self.assertEqual((tuple(frame[10, 10]), tuple(frame[-10, 10])), (RED, BLUE))

    def test_output_picks_that_connectors_slides(self):
        show = self.colours(more="outputs: {HDMI-A-2: {slides: [b.png]}}")
        self.assertEqual(centre(self.render(show, "--output", "HDMI-A-2")), BLUE)
        self.assertEqual(centre(self.render(show, "--output", "HDMI-A-1")), RED)

    def test_a_longer_file_is_replaced_whole(self):
        show = self.colours()
        for name, ending in (("x.png", b"IEND\xaeB`\x82"), ("x.gif", b";")):
            old = self.write(name, bytes(1 << 20))
            self.assertEqual(self.swelter("render", show, "-o", name, "--size", "64x64").returncode, 0)
            self.assertTrue(old.read_bytes().endswith(ending), name)
        (self.folder / "link.png").symlink_to(self.write("kept", "words"))
        self.assertEqual(self.swelter("render", show, "-o", "link.png", "--size", "64x64").returncode, 0)
        self.assertEqual((self.folder / "kept").read_text(), "words")

    def render_with_messages(self, show, *arguments):
        result = self.swelter("render", show, "-o", "x.png", "--size", "64x64", *arguments)
        self.assertEqual(result.returncode, 0, result.stderr)
        return centre(pixels(self.folder / "x.png")), result.stderr

    def test_an_output_that_the_config_lacks_is_a_warning(self):
        show = self.colours(more="outputs: {HDMI-A-1: {rotate: 180}, HDMI-A-2: {slides: [b.png]}}")
        for name, hint in (("HDMI-2", 'did you mean "HDMI-A-2"?'), ("left", "it has HDMI-A-1, HDMI-A-2")):
            colour, messages = self.render_with_messages(show, "--output", name)
            self.assertEqual(colour, RED)
            self.assertIn(f'no output "{name}", so this is the main show; {hint}', messages)
        self.assertEqual(self.render_with_messages(show, "--output", "hdmi-a-2"), (BLUE, ""))
        self.assertEqual(self.render_with_messages(show), (RED, ""))
        self.assertEqual(self.render_with_messages(self.colours(), "--output", "HDMI-2"), (RED, ""))

    def test_a_display_that_is_off_gives_the_slide_and_a_note(self):
        show = self.colours(
            more="display: {when: {hours: 07:00-22:00, unless: shut}}\n"
            "outputs: {DP-1: {when: {hours: 22:00-07:00}}}"
        )
        cases = [
            ("22:00", [], True),
            ("21:59", [], False),
            ("21:59", ["--set", "shut=yes"], True),
            ("22:00", ["--output", "DP-1"], False),
            ("21:59", ["--output", "DP-1"], True),
        ]
        for time, arguments, off in cases:
            with self.subTest(time=time, arguments=arguments):
                colour, messages = self.render_with_messages(show, "--clock", f"2026-12-26T{time}", *arguments)
                self.assertEqual(colour, RED)
                self.assertRegex(messages, f"\\A.*the display is off at {time}.*\n\\Z" if off else r"\A\Z")

    def test_every_usual_way_to_say_no_is_false(self):
        false = ["N", "n", "f", "F", "No", "FALSE", "Off", "", " ", " n\r\n", "\u00a0no\u3000"]
        false += ["0", "00", "0.0", "0,00", "-0", "+.0"]
        true = ["Y", "t", "yes", "1", "10", "0.01", "0.0.0", "-", ".", "no way", "nn", "0 0", "火"]
        values = false + true
        self.picture("r.png", RED)
        slides = [{"name": f"v{i}", "image": "r.png", "when": {"if": f"v{i}"}} for i in range(len(values))]
        show = self.show({"variables": {f"v{i}": value for i, value in enumerate(values)}, "slides": slides})
        playing = re.findall(r" v(\d+)$", self.swelter("check", show).stdout, re.M)
        self.assertEqual([values[int(i)] for i in playing], true)

    def test_clock_and_variables_decide_what_is_on(self):
        self.colours()
        show = self.show(
            "defaults: {duration: 1h, transition: cut}\nfallback: b.png\nslides:\n"
            "  - {image: r.png, when: {days: sat, hours: 07:00-11:00, unless: closed}}\n"
            "  - {image: g.png, when: {hours: 11:00-15:00}}\n"
        )
        cases = [
            (["--clock", "2026-12-26T07:00"], RED),
            (["--clock", "2026-12-26T07:00", "--set", "closed=yes"], BLUE),
            (["--clock", "2026-12-25 07:00:00"], BLUE),
            (["--clock", "2026-12-26T10:59:59", "--at", "10m"], RED),
            (["--clock", "2026-12-26T11:00:00", "--at", "10m"], GREEN),
            (["--clock", "2026-12-26T06:00Z"], RED),
        ]
        for arguments, colour in cases:
            with self.subTest(arguments=arguments):
                frame = self.render(show, *arguments, env={"TZ": "Europe/Berlin"})
                self.assertEqual(centre(frame), colour)

    def test_files_that_fail_are_named(self):
        self.colours()
        self.write("empty.jpg", "")
        cases = {
            "slides:\n  - r.png\n  - gone.png\n": r"show.yaml:3:5: .*gone.png: No such file",
            "slides:\n  - empty.jpg\n  - r.png\n": r"show.yaml:2:5: .*empty.jpg: ",
            "slides: [r.png]\noverlays:\n  - svg: gone.svg\n": r"show.yaml:3:\d+: .*gone.svg: ",
            "slides: [r.png]\ndefaults:\n  duraton: 3\n": r"show.yaml:3:3: .*duration",
        }
        for config, message in cases.items():
            with self.subTest(config=config):
                result = self.swelter("render", self.show(config), "-o", "x.png", "--size", "64x36")
                self.assertEqual(result.returncode, 1)
                self.assertRegex(result.stderr, message)
                self.assertFalse((self.folder / "x.png").exists())

    def test_a_broken_file_in_a_folder_is_passed_over(self):
        self.picture("in/a.png", RED)
        self.write("in/b.jpg", "")
        self.picture("in/c.png", BLUE)
        self.assertEqual(centre(self.render("in", "--at", "19")), BLUE)

    def test_wrong_usage_is_status_2(self):
        render = ["render", self.colours(), "-o"]
        for arguments in (
            [],
            ["rnu"],
            ["run", "--backend", "x11"],
            ["outputs", "extra"],
            ["render", "show.yaml"],
            [*render, "x.bmp"],
            [*render, "x.png", "--frames", "2"],
            [*render, "x.png", "--size", "0x5"],
            [*render, "x.png", "--at", "soon"],
            [*render, "x.png", "--pointer", "2,0"],
            [*render, "x.png", "--cpu", "mmx"],
            [*render, "x.png", "--clock", "tuesday"],
            [*render, "x.png", "--set", "time=1"],
            [*render, "x.gif", "--fps", "60"],
        ):
            with self.subTest(arguments=arguments):
                result = self.swelter(*arguments)
                self.assertEqual((result.returncode, result.stdout), (2, ""))
                self.assertTrue(result.stderr)

    def test_help_and_version_work_everywhere(self):
        for command in ([], ["run"], ["render"], ["check"], ["outputs"]):
            for option, text in (("--help", "Usage"), ("--version", "swelter 2.")):
                result = self.swelter(*command, option)
                self.assertEqual(result.returncode, 0)
                self.assertIn(text, result.stdout)

    def test_the_shipped_shows_check_and_render(self):
        shows = [SOURCE / "config/demo.yaml", *SOURCE.glob("config/examples/*/swelter.yaml")]
        self.assertEqual(len(shows), 5)
        for show in shows:
            with self.subTest(show=show):
                result = self.swelter("check", show)
                self.assertEqual((result.returncode, result.stderr), (0, ""))
                frame = self.render(show, "--clock", "2026-12-22T09:00")
                self.assertLess((frame == BLACK).all(axis=2).mean(), 0.5)
