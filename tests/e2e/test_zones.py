"""Zones, as `render` draws them and `check` reads them."""

import numpy

from e2e.harness import BLACK, BLUE, GREEN, RED, WHITE, Case, photograph, pixels
from faults.harness import HAS_VIDEO, clip, pdf

YELLOW = (255, 255, 0)
CUTS = "defaults: {transition: cut, fit: stretch}\n"
LEFT, RIGHT = "width: 50%", "x: 50%, width: 50%"
# Unix time is a multiple of 3600 here.
CLOCK = "2026-12-26T07:{:02d}:{:06.3f}Z"


def halves(left, right):
    picture = numpy.zeros((180, 320, 3), int)
    picture[:, :160], picture[:, 160:] = left, right
    return picture


def clock(seconds):
    return ["--clock", CLOCK.format(int(seconds // 60), seconds % 60)]


class Files(Case):
    def setUp(self):
        super().setUp()
        for name, colour in {"r": RED, "g": GREEN, "b": BLUE, "w": WHITE, "y": YELLOW}.items():
            self.picture(f"{name}.png", colour)

    def photographs(self):
        for seed, name in enumerate("pq"):
            photograph(400, 300, seed).save(self.folder / f"{name}.png")

    def assertHalves(self, picture, left, right):
        self.assertSamePicture(picture, halves(left, right))


class Layout(Files):
    def test_placement(self):
        for keys, (x, y, width, height) in {
            "radius: 0": (0, 0, 320, 180),
            "margin: 10%": (18, 18, 284, 144),
            "x: 60, y: 120, width: 600, height: 300": (10, 20, 100, 50),
            "anchor: bottom-right, width: 25%, height: 50%": (240, 90, 80, 90),
            "anchor: center, width: 50%, height: 50%": (80, 45, 160, 90),
            "x: -25%, y: 50%, width: 50%": (0, 90, 80, 90),
        }.items():
            with self.subTest(keys):
                expected = numpy.full((180, 320, 3), BLUE)
                expected[y : y + height, x : x + width] = RED
                show = self.show(f"{CUTS}slides: [b.png]\nzones: {{a: {{{keys}, slides: [r.png]}}}}")
                self.assertSamePicture(self.render(show), expected)

    def test_thirds_meet_at_any_size(self):
        zones = {"a": "width: 33.3%", "b": "x: 33.3%, width: 33.4%", "c": "anchor: right, width: 33.3%"}
        show = self.show(CUTS + "zones:\n" + "".join(f"  {name}: {{{keys}, slides: [w.png]}}\n" for name, keys in zones.items()))
        for size in ("320x180", "500x31", "1366x20"):
            self.assertEqual(self.render(show, size=size).min(), 255, size)

    def test_the_order_from_the_bottom_up(self):
        def bar(file, width):
            return f"{{image: {file}, anchor: left, margin: 0, width: {width}%, height: 100%}}"

        show = self.show(
            f"{CUTS}slides:\n"
            f"  - {{image: w.png, zones: {{own: {{width: 90%, slides: [y.png]}}}}, overlays: [{bar('g.png', 20)}]}}\n"
            "zones: {under: {width: 70%, slides: [r.png]}, over: {width: 40%, slides: [b.png]}}\n"
            f"overlays: [{bar('w.png', 10)}]"
        )
        row = self.render(show)[90]
        self.assertEqual([tuple(row[x]) for x in (16, 48, 96, 176, 256, 304)], [WHITE, GREEN, BLUE, RED, YELLOW, WHITE])

    def test_round_corners(self):
        frame = self.render(self.show(f"{CUTS}slides: [b.png]\nzones: {{a: {{width: 1080, radius: 50%, slides: [r.png]}}}}"))
        self.assertAlmostEqual(frame[..., 0].sum() / 255, numpy.pi * 90**2, delta=30)
        self.assertEqual([tuple(frame[y, x]) for x, y in ((10, 10), (90, 90), (170, 170))], [BLUE, RED, BLUE])

    def test_a_zone_is_a_small_screen(self):
        self.photographs()
        slides = (
            "[{image: p.png, fit: cover, haze: flame, zoom: true},"
            " {image: q.png, background: blur, maps: p.png, parallax: true,"
            "  overlays: [{text: Tea, size: 30%, anchor: bottom-right}]}]"
        )
        for at in (4, 11):
            alone = self.render(self.show(f"slides: {slides}"), "--at", at, size="160x90")
            zoned = self.render(self.show(f"zones: {{a: {{x: 25%, y: 50%, width: 50%, height: 50%, slides: {slides}}}}}"), "--at", at)
            self.assertSamePicture(zoned[90:, 80:240], alone)

    def test_pixels_are_the_screens(self):
        text = "overlays: [{text: Tea, size: 200, x: 60, y: 60, anchor: top-left}]"
        whole = self.render(self.show(f"slides: [{{{text}}}]"))
        self.assertGreater(whole.max(), 200)
        self.assertSamePicture(self.render(self.show(f"zones: {{a: {{width: 50%, height: 40%, {text}}}}}")), whole)

    def test_what_a_zone_inherits(self):
        show = self.show(
            "defaults: {duration: 2s, transition: cut, background: lime, overlays: [{image: r.png, width: 100%}]}\n"
            f"zones:\n  a: {{{LEFT}}}\n  b: {{{RIGHT}, defaults: {{fit: stretch}}, slides: [w.png, b.png]}}"
        )
        self.assertHalves(self.render(show, "--at", 3), GREEN, BLUE)

    def test_an_output_has_zones_of_its_own(self):
        show = self.show(
            f"{CUTS}slides: [b.png]\nzones: {{a: {{{LEFT}, slides: [r.png]}}}}\n"
            f"outputs: {{DP-1: {{zones: {{b: {{{RIGHT}, slides: [g.png]}}}}}}, DP-2: {{zones: }}, DP-3: {{}}}}"
        )
        for output, expected in {"DP-1": (BLUE, GREEN), "DP-2": (BLUE, BLUE), "DP-3": (RED, BLUE)}.items():
            self.assertHalves(self.render(show, "--output", output), *expected)

    def test_the_tiles_of_a_wall_make_one_picture(self):
        self.photographs()

        def wall(display):
            return self.show(
                f"sync: true\ndisplay: {display}\ndefaults: {{fit: cover, haze: flame}}\n"
                "slides:\n  - {image: p.png, zones: {own: {x: 10%, y: 5%, width: 50%, height: 30%, slides: [q.png, r.png]}}}\n"
                "  - q.png\n"
                "zones:\n  across: {x: 30%, y: 35%, width: 50%, height: 50%, radius: 90, slides: [q.png, p.png],\n"
                "    overlays: [{text: Across the seams, size: 120, scroll: 200}]}\n"
                "  corner: {width: 10%, height: 10%, slides: [g.png]}"
            )

        whole = self.render(wall("{}"), *clock(11.7), size="640x360")
        for column, row in numpy.ndindex(2, 2):
            tile = self.render(wall(f"{{wall: {{columns: 2, rows: 2, column: {column + 1}, row: {row + 1}}}}}"), *clock(11.7))
            self.assertSamePicture(tile, whole[180 * row :, 320 * column :][:180, :320])

    def test_a_tile_with_no_zone_on_it_shows_no_card(self):
        show = self.show(f"{CUTS}display: {{wall: {{columns: 2, column: 2}}}}\nzones: {{a: {{{LEFT}, slides: [r.png]}}}}")
        self.assertHalves(self.render(show), BLACK, BLACK)

    def test_every_tile_plays_the_fallback_while_the_zones_are_out_of_hours(self):
        zones = f"zones: {{a: {{{LEFT}, slides: [{{image: r.png, when: {{hours: 09:00-10:00}}}}]}}}}\nfallback: [b.png]"
        for column in (1, 2):
            show = self.show(f"{CUTS}display: {{wall: {{columns: 2, column: {column}}}}}\n{zones}")
            self.assertTrue((self.render(show, "--clock", "2026-12-26T08:00") == BLUE).all(), column)
            self.assertTrue((self.render(show, "--clock", "2026-12-26T09:30") == (RED, BLACK)[column - 1]).all(), column)

    def test_a_drip_is_in_proportion_to_its_zone_and_differs_from_its_neighbours(self):
        def runs(picture):
            paint = picture[..., 1] > picture[..., 0]
            return max(numpy.count_nonzero(numpy.diff(row)) for row in paint) // 2

        slides = "height: 25%, width: 25%, slides: [r.png, g.png]"
        zones = f"zones: {{a: {{{slides}}}, b: {{x: 25%, {slides}}}}}"
        frame = self.render(self.show(f"defaults: {{transition: drip, fit: stretch}}\n{zones}"), "--at", "11.3", size="1920x1080")
        first, second = frame[:270, :480], frame[:270, 480:960]
        self.assertGreater(min(runs(first), runs(second)), 4)
        self.assertFalse((first == second).all())

    def test_fit_and_radius_of_a_picture_overlay(self):
        self.picture("wide.png", RED, (400, 100))

        def red(keys):
            overlay = f"{{image: wide.png, width: 600, height: 600, anchor: top-left, margin: 0, {keys}}}"
            frame = self.render(self.show(f"slides: [{{overlays: [{overlay}]}}]"))[..., 0]
            return (frame.any(axis=0).sum(), frame.any(axis=1).sum()), frame.sum() / 255

        for keys, size in {"": (100, 100), "fit: cover": (100, 100), "fit: contain": (100, 25), "fit: none": (67, 17)}.items():
            self.assertEqual(red(keys)[0], size, keys)
        self.assertAlmostEqual(red("fit: cover, radius: 50%")[1], numpy.pi * 50**2, delta=20)

    def test_cover_keeps_the_middle_of_an_overlay(self):
        self.write("three.svg", '<svg xmlns="http://www.w3.org/2000/svg" width="30" height="10">'
                   '<path fill="red" d="M0 0h30v10H0z"/><path fill="lime" d="M10 0h10v10H10z"/></svg>')
        frame = self.render(self.show("slides: [{overlays: [{svg: three.svg, width: 600, height: 600, fit: cover}]}]"))
        self.assertEqual((frame[..., 0].max(), (frame[..., 1] == 255).sum()), (0, 100 * 100))


class Timing(Files):
    def test_each_zone_has_its_own_clock(self):
        self.write("menu.pdf", pdf(BLACK, WHITE))
        show = self.show(
            f"{CUTS}zones:\n  a: {{{LEFT}, defaults: {{duration: 2s}}, slides: [r.png, g.png, b.png]}}\n"
            f"  b: {{{RIGHT}, defaults: {{duration: 5s}}, slides: [menu.pdf]}}"
        )
        for at, expected in {0: (RED, BLACK), 2: (GREEN, BLACK), 5: (BLUE, WHITE), 6: (RED, WHITE), 3602: (GREEN, BLACK)}.items():
            self.assertHalves(self.render(show, "--at", at), *expected)
        self.assertHalves(self.render(show, "--zone", "a", "--slide", "b.png"), BLUE, BLACK)
        self.assertIn('a slide of the zone "a"', self.swelter("render", show, "-o", "x.png", "--slide", "b.png").stderr)
        self.swelter("render", show, "-o", "loop-%02d.png", "--fps", 1, "--size", "32x18")
        self.assertEqual(len(list(self.folder.glob("loop-*"))), 10)

    def returning(self, more=""):
        """The zone is up for 5 s of every 10, and changes after every 2 s of those."""
        zone = f"{{a: {{{LEFT}, defaults: {{duration: 2s}}, slides: [r.png, g.png, b.png, y.png]}}}}"
        return self.show(f"{more}{CUTS}slides:\n  - {{image: w.png, duration: 5s, zones: {zone}}}\n  - {{duration: 5s}}")

    def test_a_slides_zones_keep_their_places(self):
        expected = {4.5: BLUE, 10.5: BLUE, 11.5: YELLOW, 13.5: RED, 20: GREEN, 22: BLUE}
        for at, colour in expected.items():
            self.assertHalves(self.render(self.returning(), "--at", at), colour, WHITE)
            self.assertHalves(self.render(self.returning("sync: true\n"), *clock(at)), colour, WHITE)
        self.assertHalves(self.render(self.returning(), "--at", 7), BLACK, BLACK)

    def test_zones_from_the_defaults_play_on_from_slide_to_slide(self):
        show = self.show(
            f"defaults: {{transition: cut, fit: stretch, duration: 2s, zones: {{a: {{{LEFT}, defaults: {{duration: 3s}}, slides: [r.png, g.png]}}}}}}\n"
            "slides: [w.png, b.png]"
        )
        for at, expected in {2.5: (RED, BLUE), 3.5: (GREEN, BLUE), 4.5: (GREEN, WHITE), 6: (RED, BLUE)}.items():
            self.assertHalves(self.render(show, "--at", at), *expected)

    def test_a_slides_zones_melt_with_it(self):
        self.photographs()
        zoned = self.show(f"defaults: {{fit: stretch}}\nslides: [{{image: p.png, zones: {{a: {{{LEFT}, slides: [q.png]}}}}}}, b.png]")
        self.render(zoned)
        (self.folder / "frame.png").rename(self.folder / "flat.png")
        flat = self.show("slides: [flat.png, b.png]", "flat.yaml")
        for at in (11, 12, 21):
            self.assertSamePicture(self.render(zoned, "--at", at), self.render(flat, "--at", at))

    def test_any_frame_can_be_asked_for_alone(self):
        self.photographs()
        for sync in ("false", "true"):
            show = self.show(
                f"sync: {sync}\ndefaults: {{fit: cover, duration: 2s, transition: {{duration: 0.8s}}}}\n"
                "slides:\n  - {image: w.png, zones: {own: {width: 40%, defaults: {duration: 1.25s}, slides: [p.png, q.png, r.png]}}}\n"
                "  - {image: b.png, duration: 1.5s}\n"
                "zones: {side: {x: 60%, width: 40%, defaults: {duration: 1.75s, zoom: true}, slides: [q.png, p.png]}}"
            )
            result = self.swelter("render", show, "-o", "f%d.png", "--size", "160x90", "--fps", 2.5, "--frames", 24, *clock(0))
            self.assertEqual(result.returncode, 0, result.stderr)
            for index in (4, 6, 9, 10, 13, 15, 19, 23):
                with self.subTest(sync=sync, index=index):
                    alone = self.render(show, "--at", index / 2.5, *clock(index / 2.5), size="160x90")
                    self.assertSamePicture(alone, pixels(self.folder / f"f{index}.png"))

    def test_schedules(self):
        show = self.show(
            f"{CUTS}fallback: y.png\nzones:\n  early: {{{LEFT}, when: {{hours: 07:00-07:02}}, slides: [r.png]}}\n"
            f"  late: {{{RIGHT}, slides: [{{image: g.png, when: {{hours: 07:01-07:03}}}}]}}"
        )
        frames = self.swelter("render", show, "-o", "f%d.png", "--size", "320x180", "--fps", 0.016, "--frames", 4, *clock(1), env={"TZ": "UTC"})
        self.assertEqual(frames.returncode, 0, frames.stderr)
        for index, expected in enumerate([(RED, BLACK), (RED, GREEN), (BLACK, GREEN), (YELLOW, YELLOW)]):
            self.assertHalves(pixels(self.folder / f"f{index}.png"), *expected)

    def test_a_zone_with_nothing_to_show(self):
        (self.folder / "empty").mkdir()
        zones = f"zones: {{a: {{{LEFT}, slides: [empty]}}, b: {{{RIGHT}, slides: [empty], fallback: g.png}}}}"
        self.assertHalves(self.render(self.show(f"{CUTS}slides: [b.png]\n{zones}")), BLUE, GREEN)
        alone = self.render(self.show(CUTS + zones))
        self.assertGreater((alone[:, :160].min(axis=2) > 180).sum(), 50, "a card has words")

    def test_zones_of_one_folder_shuffle_differently(self):
        for index in range(8):
            self.picture(f"in/{index}.png", (30 * index, 0, 0))
        show = self.show(f"sync: true\nshuffle: true\n{CUTS}zones: {{a: {{{LEFT}, slides: [in]}}, b: {{{RIGHT}, slides: [in]}}}}")
        self.swelter("render", show, "-o", "f%d.png", "--size", "32x18", "--fps", 0.1, *clock(0))
        left, right = ([pixels(self.folder / f"f{index}.png")[9, x, 0] for index in range(8)] for x in (4, 28))
        self.assertEqual((sorted(left), sorted(right)), (list(range(0, 240, 30)),) * 2)
        self.assertNotEqual(left, right)

    def test_a_clip_sets_its_zones_pace(self):
        if not HAS_VIDEO:
            self.skipTest("needs FFmpeg")
        clip(self.folder / "c.mp4", RED, BLUE)
        show = self.show(f"{CUTS}zones: {{a: {{{LEFT}, slides: [c.mp4, g.png]}}, b: {{{RIGHT}, slides: [w.png]}}}}")
        for at, colour in {0.2: RED, 0.7: BLUE, 1.1: GREEN, 11.7: BLUE}.items():
            self.assertSamePicture(self.render(show, "--at", at), halves(colour, WHITE), 4)


class Checking(Files):
    def test_check_lists_each_zone_and_finds_its_mistakes(self):
        show = self.show(
            "slides: [{name: lunch, zones: {own: {x: 50%, slides: [r.png, gone.png]}}}]\n"
            "zones:\n"
            "  side: {width: 25%, slides: [g.png], tap: next --zone sied}\n"
            "  lost: {x: 100%, tap: goto b.png --zone side}"
        )
        result = self.swelter("check", show)
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stdout, r"Zone side, 480x1080 at 0,0 .*\n.*\n.* 10 ?s  g.png")
        self.assertRegex(result.stdout, r"Zone own of lunch, (.*\n){3}.*gone.png  \(skipped")
        for line, words in ((1, "gone.png"), (1, "past the edge"), (3, "names no zone"), (4, "lies outside"), (4, "names no slide")):
            self.assertRegex(result.stderr, rf"show.yaml:{line}:\d+: .*{words}")
        self.assertEqual(self.swelter("render", show, "-o", "x.png").returncode, 1)

    def test_what_is_refused(self):
        def zones(count, slides="r.png"):
            return "{" + ", ".join(f"z{index}: {{slides: [{slides}]}}" for index in range(count)) + "}"

        for config, words in {
            f"zones: {zones(17)}": "at most 16 zones",
            "slides: [" + f"{{zones: {zones(16)}}}, " * 17 + "]": "at most 256 zones",
            f"zones: {zones(9, 'c.mp4')}": "at most 8 zones of a screen or a slide can play clips",
            "zones: {a: {zones: {b: {}}}}": "cannot have zones of its own",
            "zones: {a: {slides: [{zones: {b: {}}}]}}": "cannot have zones of its own",
            "zones:\n  - a: {}": "no dash",
            "zones: {a: {}, a: {}}": "repeated",
            "zones: {a: {slide: [r.png]}}": 'did you mean "slides"',
            "zones: {a: {background: red}}": "write defaults: {background",
            "zones: {a: {right: 0}}": "write anchor: top-right",
        }.items():
            result = self.swelter("check", self.show(config))
            self.assertEqual(result.returncode, 1, config)
            self.assertEqual(result.stderr.count(words), 1, result.stderr)
        self.assertEqual(self.swelter("check", self.show(f"zones: {zones(16)}")).returncode, 0)
        self.assertNotIn("at most", self.swelter("check", self.show(f"zones: {zones(9, 'r.png, c.mp4')}")).stderr)

    def test_check_warns_of_what_zones_hide(self):
        for config, words in {
            f"zones: {{a: {{{LEFT}}}, b: {{{LEFT}}}}}": 'the zone "a" is hidden',
            f"slides: [r.png]\nzones: {{a: {{{LEFT}}}, b: {{{RIGHT}}}}}": "these slides are hidden",
            "zones: {a: {}}\noutputs: {HDMI-A-2: {slides: [r.png]}}": 'give this output "zones: {}"',
        }.items():
            self.assertIn(words, self.swelter("check", self.show(config)).stderr)
        for config in ("slides: [r.png]\nzones: {a: {when: {days: mon}}}", "slides: [{background: ivory}]\nzones: {a: {}}"):
            self.assertEqual(self.swelter("check", self.show(config)).stderr, "")
