"""Layered parallax and the effects that go with it, on scenes whose depth is known."""

import os
import subprocess
import unittest
from pathlib import Path

import numpy

from e2e.depth import (
    HEIGHT,
    SIZE,
    WIDTH,
    DepthCase,
    disc,
    is_red,
    middle_of,
    psnr,
    scene,
    shift_between,
    true_disparity,
)
from e2e.harness import pixels, wait_for

TITLE = {"text": "\u2588" * 12, "size": 180, "color": "#00ff00", "background": "#00ff00", "width": "90%", "height": "20%"}


def is_green(picture):
    return (picture[:, :, 1] > 200) & (picture[:, :, 0] < 100) & (picture[:, :, 2] < 100)


def sharpness(picture):
    grey = picture.mean(axis=2)
    return numpy.var(4 * grey[1:-1, 1:-1] - grey[:-2, 1:-1] - grey[2:, 1:-1] - grey[1:-1, :-2] - grey[1:-1, 2:])


class Living(DepthCase):
    def layered(self, near=None, **parallax):
        near = disc() if near is None else near
        self.save("a.png", scene(near))
        self.save("a-depth.png", near)
        return {"image": "a.png", "maps": {"depth": "a-depth.png"}, "parallax": {"strength": 0.06, "layers": True, **parallax}}

    def frames(self, slide, count, fps):
        result = self.swelter("render", self.show({"slides": [slide]}), "-o", "f-%d.png", "--size", SIZE, "--frames", count, "--fps", fps)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return [pixels(self.folder / f"f-{index}.png") for index in range(count)]


class Layers(Living):
    def test_each_depth_moves_by_the_formula(self):
        for focus, pointer in ((0, (1, 0.5)), (1, (0, 1)), (0.5, (0.8, 0))):
            slide = self.layered(focus=focus)
            frame = self.frame(slide, pointer="{},{}".format(*pointer))
            whole = -0.06 * (numpy.array(pointer) - 0.5) * (WIDTH, HEIGHT)
            self.assertNear(middle_of(is_red(frame)) - middle_of(disc()), whole * (1 - focus), 0.4)
            self.assertNear(is_red(frame).sum() / disc().sum(), 1, 0.01)
            self.assertNear(shift_between(pixels(self.folder / "a.png"), frame, (60, 60, 120, 120)), whole * -focus, 0.6)

    def test_at_rest_it_is_the_picture(self):
        self.assertGreater(psnr(self.frame(self.layered(), pointer="0.5,0.5"), pixels(self.folder / "a.png")), 40)

    def test_railings_stay_whole_and_leave_no_ghost(self):
        bars = numpy.zeros((HEIGHT, WIDTH), bool)
        bars[:, (numpy.arange(WIDTH) % 50 >= 30) & (numpy.arange(WIDTH) % 50 < 34)] = True
        slide = self.layered(bars, strength=0.05)
        self.assertLess((is_red(self.frame(slide))[:, 20:-20] != numpy.roll(bars, -16, axis=1)[:, 20:-20]).mean(), 0.002)
        slide["parallax"]["layers"] = False
        self.assertGreater((is_red(self.frame(slide))[:, 20:-20] != numpy.roll(bars, -16, axis=1)[:, 20:-20]).mean(), 0.05)

    def test_a_depth_of_noise_still_shows_the_picture(self):
        slide = self.layered()
        self.save("a-depth.png", numpy.random.default_rng(1).integers(0, 256, (90, 160)).repeat(4, 0).repeat(4, 1))
        self.assertGreater(psnr(self.frame(slide), pixels(self.folder / "a.png")), 17)

    def test_sharpness_holds_over_a_sway(self):
        for parallax in ({}, {"overscan": True}, {"overscan": True, "layers": False}):
            slide = self.layered(strength=0.03, focus=1, **parallax)
            values = [sharpness(frame[40:-40, 30:200]) for frame in self.frames(slide, 12, 3)]
            self.assertLess(max(values) / min(values), 1.15, parallax)
        values = [sharpness(frame[40:-40, 30:200]) for frame in self.frames(self.layered(strength=0.03, focus=1, layers=False), 12, 3)]
        self.assertGreater(max(values) / min(values), 1.3)

    def test_overscan_never_shows_what_lies_beyond_the_border(self):
        for layers in (True, False):
            slide = self.layered(overscan=True, layers=layers, focus=1)
            ramps = numpy.dstack([*numpy.meshgrid(numpy.arange(WIDTH) % 32 * 8, numpy.arange(HEIGHT) % 32 * 8), numpy.zeros((HEIGHT, WIDTH))])
            self.save("a.png", ramps)
            for pointer in ("0,0", "1,1"):
                frame = self.frame(slide, pointer=pointer)
                # A streak would make a ramp level, and a mirror image would make it fall.
                for line in (frame[20, :30, 0], frame[20, -30:, 0], frame[:20, 20, 1], frame[-20:, 20, 1]):
                    self.assertGreaterEqual((numpy.diff(line) > 3).sum(), len(line) - 6, (layers, pointer))

    def test_every_kernel_and_number_of_threads_gives_the_same_frame(self):
        slide = {**self.layered(overscan=True), "haze": "steam", "grain": 0.1, "zoom": {"to": 1.5}, "overlays": [{**TITLE, "depth": 0.5}]}
        reference = self.frame(slide, "--cpu", "scalar", "--threads", "1", "--at", "3")
        self.assertSamePicture(self.frame(slide, "--threads", "3", "--at", "3"), reference)

    def test_a_wall_and_a_zone_show_what_one_screen_does(self):
        slide = {**self.layered(overscan=True, path="push", focus="auto"), "haze": {"preset": "steam", "area": {}}, "zoom": True, "overlays": [{**TITLE, "depth": 0.5}]}
        whole = self.frame(slide, "--at", "2", pointer=None)
        tiles = [self.frame(slide, "--at", "2", pointer=None, size="320x360", display={"wall": {"columns": 2, "column": column}}) for column in (1, 2)]
        self.assertGreater(psnr(numpy.hstack(tiles), whole), 45)
        zoned = self.render(self.show({"zones": {"z": {"x": "50%", "width": "50%", "slides": [slide]}}}), "--at", "2", size="1280x360")
        self.assertSamePicture(zoned[:, WIDTH:], whole)

    def test_a_turned_panel_shows_the_same_and_follows_the_pointer(self):
        slide = {**self.layered(disc(0.4, 0.4), overscan=True, path="orbit"), "overlays": [{**TITLE, "depth": 0.5}]}
        expected = self.frame(slide, pointer="1,0")
        for rotation, size in ((90, "360x640"), (180, SIZE), (270, "360x640")):
            daemon = self.start(self.show({"display": {"rotate": rotation}, "slides": [slide]}), size=size, name=f"turned{rotation}")
            wait_for(lambda daemon=daemon: daemon.do("pointer", x=1, y=0) and psnr(daemon.screenshot(), expected) > 36, "the held picture")
            daemon.stop()

    def test_haze_moves_the_layers_as_it_moves_a_plain_picture(self):
        for preset in ("flame", "water"):
            slide = {**self.layered(), "haze": preset}
            plain = self.frame({"image": "a.png", "haze": preset}, "--at", "1")
            self.assertGreater(psnr(self.frame(slide, "--at", "1", pointer="0.5,0.5")[8:-8, 8:-8], plain[8:-8, 8:-8]), 36)

    def test_both_slides_of_a_transition_stay_alive(self):
        slide = self.layered()
        for kind in ("melt", "drip", "fade"):
            show = self.show({"defaults": {"duration": 4, "transition": {"type": kind, "duration": 2}}, "slides": [slide, slide]})
            for at in ("4.001", "5.999"):
                self.assertGreater(psnr(self.render(show, "--at", at, "--pointer", "1,0.5", size=SIZE), self.frame(slide)), 35, (kind, at))

    def test_live_text_in_a_layered_picture_changes(self):
        slide = self.layered()
        self.write("a.svg", '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 640 360"><rect width="640" height="360" fill="navy"/><text x="150" y="220" font-size="120" fill="red">${word}</text></svg>')
        slide["image"] = "a.svg"
        expected = self.frame(slide, variables={"word": "WWW"})
        daemon = self.start(self.show({"slides": [slide], "variables": {"word": "III"}}), size=SIZE)
        daemon.screenshot()
        daemon.do("set", variables={"word": "WWW"})
        wait_for(lambda: daemon.do("pointer", x=1, y=0.5) and psnr(daemon.screenshot(), expected) > 60, "the new word")

    def test_a_clip_moves_without_layers(self):
        slide = self.layered(numpy.ones((HEIGHT, WIDTH), bool), overscan=True)
        self.save("b.png", scene(disc()))
        subprocess.run(["ffmpeg", "-v", "error", "-loop", "1", "-i", "b.png", "-t", "0.2", "-pix_fmt", "yuv420p", "b.mp4"], cwd=self.folder, check=True)
        self.assertNear(middle_of(is_red(self.frame({**slide, "image": "b.mp4"}))), (WIDTH / 2 - 19.2, HEIGHT / 2), 1)


class Overlays(Living):
    def test_one_at_a_depth_moves_with_it_and_passes_behind_what_is_nearer(self):
        for layers in (True, False):
            slide = {**self.layered(layers=layers), "overlays": [{**TITLE, "depth": 0.5}]}
            frames = [self.frame(slide, pointer=pointer) for pointer in ("0.5,0.5", "1,0.5")]
            starts = [numpy.flatnonzero(is_green(frame)[HEIGHT // 2])[0] for frame in frames]
            self.assertNear(starts[1] - starts[0], -9.6, 1)
            subject = is_red(self.frame({**slide, "overlays": []}))[HEIGHT // 2, 60:-60]
            self.assertLessEqual((is_green(frames[1])[HEIGHT // 2, 60:-60] == subject).sum(), 4)
            slide["overlays"][0]["depth"] = 1
            self.assertTrue(is_green(self.frame(slide))[HEIGHT // 2, 60:-60].all())

    def test_a_large_titles_outline_fades_without_rings(self):
        line = self.frame({"background": "grey", "overlays": [{"text": "I", "size": 400}]}, size="1920x1080")[540, :960, 0]
        outline = line[: numpy.argmin(line) + 1]
        self.assertLess(outline[-1], 75)
        self.assertLessEqual(numpy.abs(numpy.diff(outline)).max(), 9)

    def test_it_needs_no_parallax(self):
        slide = {**self.layered(), "parallax": False, "overlays": [{**TITLE, "depth": 0.5}]}
        self.assertTrue((is_green(self.frame(slide)) != disc())[HEIGHT // 2, 60:-60].all())

    def test_a_painted_occlusion_moves_with_its_layer_and_hides_nothing_that_is_uncovered(self):
        slide = {**self.layered(), "overlays": [{**TITLE, "behind": True}]}
        slide["maps"]["occlusion"] = "a-depth.png"
        subject = is_red(self.frame({**slide, "overlays": []}))
        self.assertLessEqual((is_green(self.frame(slide)) == subject)[HEIGHT // 2, 60:-60].sum(), 2)


class Paths(Living):
    def track(self, count=8, name="a", **parallax):
        frames = self.frames({**self.layered(**parallax), "name": name, "duration": 16}, count, count / 16)
        return numpy.array([middle_of(is_red(frame)) - middle_of(disc()) for frame in frames]), frames

    def test_an_orbit_goes_round(self):
        angles = numpy.arange(8) * numpy.pi / 4
        self.assertNear(self.track(path="orbit")[0], numpy.transpose([-numpy.sin(angles) * 17.28, numpy.cos(angles) * 9.72]), 0.5)

    def test_a_random_path_is_the_slides_own(self):
        first, again, other = (self.track(4, name, path="random")[0] for name in "aab")
        self.assertNear(first, again, 0)
        self.assertGreater(numpy.abs(first - other).max(), 3)
        self.assertGreater(numpy.ptp(first), 5)

    def test_a_push_enlarges_the_subject_more_than_what_is_behind(self):
        track, frames = self.track(4, path="push")
        growth = (is_red(frames[-1]).sum() / is_red(frames[0]).sum()) ** 0.5
        behind = 1 + shift_between(frames[0], frames[-1], (560, 160, 600, 200))[0] / 260
        self.assertNear(behind, 1.06, 0.01)
        self.assertGreater(growth, behind + 0.04)
        self.assertNear(track[:, 0], 0, 1)

    def test_a_push_on_a_lone_slide_goes_back_and_forth(self):
        start, end, again = self.frames({**self.layered(path="push"), "duration": 2}, 3, 0.5)
        self.assertSamePicture(again, start)
        self.assertLess(psnr(end, start), 30)


class Crop(Living):
    def test_a_point_stays_as_near_the_middle_as_it_can(self):
        self.save("tall.png", scene(disc(0.5, 0.3, 0.1, (640, 1000))))
        for crop, y in (("centre", -20), (["50%", "30%"], 180), ([0, 0], 300)):
            frame = self.frame({"image": "tall.png", "fit": "cover", "crop": crop})
            self.assertNear(numpy.flatnonzero(is_red(frame).any(axis=1))[-1], min(359, y + 63), 1)

    def test_auto_keeps_the_subject_with_a_depth_map_or_without(self):
        for size, place in (((640, 1200), (0.5, 0.15)), ((640, 1200), (0.4, 0.85)), ((1400, 360), (0.85, 0.5))):
            near = disc(*place, 0.17, size)
            self.save("a.png", scene(near))
            self.save("a-depth.png", near)
            self.assertFalse(is_red(self.frame({"image": "a.png", "fit": "cover"})).any())
            for maps in ({"depth": "a-depth.png"}, {}):
                frame = self.frame({"image": "a.png", "fit": "cover", "crop": "auto", "maps": maps})
                self.assertGreater(is_red(frame).sum() / near.sum(), 0.99 if maps else 0.8, (size, place, maps))


class SteamAndGrain(Living):
    def test_an_area_stands_in_for_a_haze_map_in_shares_of_the_picture(self):
        self.save("a.png", scene(disc(size=(360, 360))))
        still = self.frame({"image": "a.png"})
        areas = [{"x": "25%", "y": "30%", "width": "30%", "height": "40%"}, {"x": 0.8, "y": 0.8, "width": 0.2, "height": 0.2}]
        for preset in ("flame", "steam"):
            changed = (self.frame({"image": "a.png", "haze": {"preset": preset, "area": areas}}, "--at", "1") != still).any(axis=2)
            rows, columns = numpy.mgrid[:HEIGHT, :WIDTH] + 0.5
            inside = [numpy.hypot((columns - 230) / 54, (rows - 108) / 72) < 1, numpy.hypot(columns - 428, rows - 288) < 36]
            self.assertFalse(changed[~(inside[0] | inside[1])].any())
            self.assertGreater(min(changed[part].mean() for part in inside), 0.4)

    def test_steam_lightens_blurs_and_rises(self):
        self.picture("dark.png", (20, 20, 20), (WIDTH, HEIGHT))
        first, second = self.frames({"image": "dark.png", "haze": "steam"}, 2, 4)
        self.assertGreater(first.mean(), 40)
        self.assertGreater(first.std(), 12)
        across, down = shift_between(first, second, (200, 100, 440, 260), 24)
        self.assertNear((across, down), (0, -7), 3)
        self.save("noise.png", numpy.random.default_rng(1).integers(0, 256, (HEIGHT, WIDTH)))
        clear = self.frame({"image": "noise.png", "haze": {"preset": "steam", "opacity": 0, "amplitude": 0}})
        self.assertLess(sharpness(clear), 0.3 * sharpness(pixels(self.folder / "noise.png")))

    def test_grain_is_even_new_in_each_frame_and_on_the_picture_alone(self):
        self.picture("grey.png", (100, 100, 100), (360, 360))
        first, second = self.frames({"image": "grey.png", "grain": 0.05}, 2, 24)
        self.assertFalse(first[:, :140].any())
        first, second = first[:, 140:500], second[:, 140:500]
        self.assertNear((first.mean(), first.std()), (100, 4.8), 0.2)
        for other in (second, numpy.roll(first, 1, 0), numpy.roll(first, 1, 1)):
            self.assertNear(numpy.corrcoef(first.ravel(), other.ravel())[0, 1], 0, 0.03)


@unittest.skipUnless(os.environ.get("SWELTER_CORPUS"), "SWELTER_CORPUS is not set")
class Stereo(Living):
    def test_the_left_picture_moved_by_its_depth_is_the_right_one(self):
        """Middlebury's pairs. Each figure is that of eight even layers with a smooth fill, in floating point."""
        old, new = ("im2", "im6", "disp2", 4), ("view1", "view5", "disp1", 3)
        for name, (left, right, truth, unit), least in (("art", new, 24.7), ("moebius", new, 29.8), ("cones", old, 25.8), ("teddy", old, 28.2)):
            folder = Path(os.environ["SWELTER_CORPUS"]) / "stereo" / name
            disparity = true_disparity(folder / f"{truth}.png")
            (height, width), most = disparity.shape, disparity.max()
            self.save("left.png", numpy.pad(pixels(folder / f"{left}.png"), ((0, 0), (0, 1536 - width), (0, 0)), "edge"))
            self.save("depth.png", numpy.pad((disparity * 255 / most).round(), ((0, 0), (0, 1536 - width)), "edge"))
            slide = {"image": "left.png", "maps": {"depth": "depth.png"}, "parallax": {"strength": most / unit / 768, "layers": True}}
            compared = width - int(numpy.ceil(most / unit))
            found = psnr(self.frame(slide, size=f"1536x{height}")[:, :compared], pixels(folder / f"{right}.png")[:, :compared])
            print(f"{name}: {found:.1f} dB")
            self.assertGreater(found, least - 0.1, name)
