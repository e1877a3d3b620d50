"""`maps: auto` and `swelter maps`, through the real runtime."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import unittest
from pathlib import Path

import numpy
from PIL import Image, ImageDraw, ImageFont

from e2e.depth import HEIGHT, SIZE, WIDTH, DepthCase, disc, is_red, middle_of, psnr, scene, shift_between, tiny_model
from e2e.harness import BUILD, SWELTER, never_idle, pixels, wait_for
from e2e.test_living import TITLE, is_green

FULL_MODEL = os.environ.get("SWELTER_DEPTH_MODEL")
ALIVE = {"image": "a.jpg", "maps": "auto", "parallax": True}
NO_MODEL = {"SWELTER_DEPTH_MODEL": ""}


def problems(daemon):
    return " ".join(f"{problem['file']}: {problem['error']}" for problem in daemon.status()["problems"])


class Auto(DepthCase):
    def setUp(self):
        super().setUp()
        self.save("a.jpg", scene(disc()), quality=95)

    def movement(self, slide=ALIVE, **options):
        """Of the subject and of the background, from one end of the pointer's way to the other."""
        left, right = (self.frame(slide, pointer=pointer, **options) for pointer in ("0,0.5", "1,0.5"))
        return (middle_of(is_red(right)) - middle_of(is_red(left)))[0], shift_between(left, right, (60, 60, 120, 120))[0]

    def assertAlive(self, slide=ALIVE, **options):
        self.assertNear(self.movement(slide, **options), (0, 19), 1.5)

    def map_of(self, name, *arguments, **options):
        result = self.swelter("maps", name, "--force", *arguments, **options)
        self.assertEqual(result.returncode, 0, result.stderr)
        return pixels((self.folder / name).with_suffix(".depth.png"))[:, :, 0]


class Estimates(Auto):
    def test_the_subject_stays_and_the_rest_moves(self):
        self.assertAlive()
        self.assertNear(self.movement({**ALIVE, "parallax": {"strength": 0.05, "focus": 0}}), (-32, 0), 1.5)

    def test_soft_edges_are_snapped_to_the_pictures(self):
        depth = self.map_of("a.jpg")
        near = disc(size=depth.shape[::-1])
        self.assertLess(((depth > 128) != near).sum(), 0.01 * near.sum())
        self.assertLess(((depth > 40) & (depth < 215)).sum(), 0.03 * near.sum())

    def test_a_title_goes_behind_the_subject_with_a_clean_edge(self):
        for parallax in (True, False):
            slide = {**ALIVE, "parallax": parallax, "overlays": [{**TITLE, "behind": True}]}
            subject = is_red(self.frame({**slide, "overlays": []}))
            wrong = (is_green(self.frame(slide)) == subject)[160:200, 60:-60]
            self.assertLessEqual(wrong.sum(axis=1).max(), 3)

    def test_the_subject_is_whole_though_a_part_of_it_is_far_nearer_or_blotched(self):
        head, hands = disc(0.5, 0.35, 0.2), disc(0.5, 1, 0.4)
        self.save("a.jpg", scene(head | hands), quality=95)
        self.save("a.depth.png", numpy.where(hands, 255, numpy.where(disc(0.5, 0.35, 0.02), 50, numpy.where(head, 100, 10))))
        title = is_green(self.frame({**ALIVE, "overlays": [{**TITLE, "y": "35%", "behind": True}]}, pointer="0.5,0.5"))
        self.assertEqual((title[110:140, 260:380].any(), title[110:140, 100:230].all()), (False, True))

    def test_none_takes_a_default_back_and_check_names_what_does_nothing(self):
        for word in (False, "none"):
            self.assertSamePicture(self.frame({"image": "a.jpg", "maps": word}, defaults={"maps": "auto"}), self.frame({"image": "a.jpg"}))
        self.assertSamePicture(self.frame({**ALIVE, "parallax": "push", "grain": True}), self.frame({**ALIVE, "parallax": {"path": "push"}, "grain": 0.05}))
        self.save("x.depth.png", disc())
        for keys, words in (
            ({"maps": True}, "auto, none or a file"),
            ({"maps": "x.depth.png"}, "three maps in one"),
            ({"maps": {"haze": "auto"}}, "only depth can be auto"),
            ({"parallax": False}, "nothing uses the depth"),
            ({"crop": "auto"}, "crop does nothing"),
            ({"crop": "top"}, "auto or a point"),
            ({"haze": {"area": [{}] * 9}}, "at most 8 areas"),
            ({"overlays": [{"text": "a", "behind": True, "depth": 0}]}, "leave one out"),
        ):
            self.assertIn(words, self.swelter("check", self.show({"slides": [{**ALIVE, **keys}]})).stderr)

    def test_the_names_the_size_and_the_axes_are_read_from_the_model(self):
        self.write("tiny.onnx", tiny_model(("image", "depth"), (252, 252), fourth_axis=True))
        self.assertAlive()

    def test_a_photograph_on_its_side_gets_an_upright_map(self):
        exif = Image.Exif()
        exif[0x112] = 6
        self.save("b.jpg", scene(disc(0.25, 0.3, 0.2)).rotate(90, expand=True), exif=exif)
        depth = self.map_of("b.jpg")
        self.assertNear(middle_of(depth > 128) / depth.shape[::-1], (0.25, 0.3), 0.01)

    def test_posters_screenshots_and_text_stay_flat_and_need_no_model(self):
        grounds = {"poster.png": Image.new("RGB", (1280, 720), "crimson"), "page.jpg": Image.new("RGB", (1280, 720), "white")}
        grounds["advert.jpg"] = scene(disc(size=(1280, 720)))
        for name, image in grounds.items():
            size = 18 if name == "page.jpg" else 90
            for y in range(40, 640, 2 * size):
                ImageDraw.Draw(image).text((40, y), "Fresh bread, hot soup. " * 6, "white" if size > 18 else "black", ImageFont.truetype("DejaVuSans-Bold.ttf", size))
            self.save(name, image)
        self.save("logo.png", Image.merge("RGBA", (*scene(disc()).split(), Image.fromarray(disc(radius=0.4)).convert("L"))))
        self.write("drawing.svg", '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 9"><circle cx="8" cy="4" r="3" fill="red"/></svg>')
        for name in (*grounds, "logo.png", "drawing.svg"):
            result = self.swelter("render", self.show({"slides": [{**ALIVE, "image": name}]}), "-o", "f.png", "--size", SIZE, "--pointer", "1,1", env=NO_MODEL)
            self.assertEqual(result.stderr, "", name)
            self.assertSamePicture(pixels(self.folder / "f.png"), self.frame({"image": name}), 0)

    def test_a_phones_own_depth_is_used_without_a_model(self):
        """libheif writes no depth, but an alpha plane differs from one only by a digit of its name."""
        self.save("both.png", Image.merge("RGBA", (*scene(disc()).split(), Image.fromarray(~disc()).convert("L"))))
        subprocess.run(["vips", "copy", "both.png", "both.heic[Q=90]"], cwd=self.folder, check=True)
        stored = (self.folder / "both.heic").read_bytes()
        self.assertIn(b"hevc:2015:auxid:1", stored)
        self.write("portrait.heic", stored.replace(b"hevc:2015:auxid:1", b"hevc:2015:auxid:2"))
        depth = self.map_of("portrait.heic", env=NO_MODEL)
        self.assertGreater(((depth < 128) == disc(size=depth.shape[::-1])).mean(), 0.995)

    def test_what_is_missing_is_named_and_the_slide_plays_flat(self):
        flat = self.frame({"image": "a.jpg"})
        plain = self.folder / "plain"
        for part in ("media/worker", "disk"):
            (plain / "src" / part).parent.mkdir(parents=True, exist_ok=True)
            (plain / "src" / part).symlink_to(BUILD / "src" / part)
        cases = (
            (NO_MODEL, "run `swelter model install`"),
            ({"SWELTER_DEPTH_MODEL": "/nowhere.onnx"}, "/nowhere.onnx"),
            ({"SWELTER_DEPTH_MODEL": str(self.write("junk.onnx", "junk"))}, "junk.onnx does not work as a depth model"),
            ({"SWELTER_ONNXRUNTIME": "/nowhere.so"}, "ONNX Runtime is not installed"),
            ({"SWELTER_BUILD": str(plain)}, "install the swelter-depth package"),
        )
        for env, words in cases:
            show = self.show({"slides": [ALIVE]})
            result = self.swelter("render", show, "-o", "f.png", "--size", SIZE, "--pointer", "1,1", env=env)
            self.assertEqual(result.returncode, 0)
            self.assertIn(words, result.stderr)
            self.assertSamePicture(pixels(self.folder / "f.png"), flat)
            result = self.swelter("maps", "a.jpg", env=env)
            self.assertEqual(result.returncode, 1)
            self.assertIn(words, result.stderr)
        self.assertIn("swelter model install", self.swelter("check", show, env=NO_MODEL).stderr)
        self.assertEqual(self.swelter("check", show).stderr, "")

    def test_the_player_links_no_runtime_and_no_network_library(self):
        self.assertNotRegex(subprocess.check_output(["ldd", SWELTER], text=True), "onnx|curl|vips|heif")


class Cache(Auto):
    def test_it_is_keyed_by_content_and_outlives_the_model(self):
        first = self.frame(ALIVE)
        before = self.cached()
        shutil.copy(self.folder / "a.jpg", self.folder / "copy.jpg")
        self.assertSamePicture(self.frame({**ALIVE, "image": "copy.jpg"}), first)
        self.assertSamePicture(self.frame(ALIVE, env=NO_MODEL), first)
        self.assertEqual((self.cached(), len(before)), (before, 1))
        self.save("a.jpg", scene(disc(), seed=1))
        self.frame(ALIVE)
        self.assertEqual(len(self.cached()), 2)

    def test_another_model_or_a_damaged_map_makes_it_again(self):
        first = self.frame(ALIVE)
        (path,) = self.cache.glob("depth-1/*")
        for damage in (b"", path.read_bytes()[:600]):
            path.write_bytes(damage)
            self.assertSamePicture(self.frame(ALIVE), first)
        self.write("tiny.onnx", tiny_model(sign=-1))
        self.assertEqual(self.movement()[1], 0)

    def test_the_flag_outranks_the_environment(self):
        self.frame(ALIVE, "--cache", "given")
        self.frame(ALIVE, env={"CACHE_DIRECTORY": "", "XDG_CACHE_HOME": str(self.folder / "xdg")})
        self.assertEqual([len(list(self.folder.glob(f"{name}/depth-1/*.png"))) for name in ("given", "xdg/swelter", "cache")], [1, 1, 0])

    def test_the_map_that_was_used_longest_ago_makes_room(self):
        self.frame(ALIVE)
        for name, age in (("old.png", 1000), ("recent.png", 2000)):
            os.utime(self.write(f"cache/depth-1/{name}", bytes(400_000)), (age, age))
        (used,) = set(self.cached()) - {"old.png", "recent.png"}
        os.utime(self.cache / "depth-1" / used, (0, 0))
        self.frame(ALIVE)
        self.save("a.jpg", scene(disc(), seed=1))
        self.frame(ALIVE, env={"SWELTER_CACHE_MB": "0.8"})
        self.assertEqual((len(self.cached()), set(self.cached()) >= {used, "recent.png"}), (3, True))

    def test_render_makes_a_map_again_that_was_pushed_out(self):
        first = self.frame(ALIVE, "--cache", "elsewhere")
        (size,) = (path.stat().st_size for path in self.folder.glob("elsewhere/depth-1/*"))
        self.save("b.jpg", scene(disc(), seed=1), quality=95)
        show = self.show({"defaults": {"duration": 1, "transition": "cut"}, "slides": [ALIVE, {**ALIVE, "image": "b.jpg"}]})
        arguments = ("-o", "f-%d.png", "--size", SIZE, "--pointer", "1,0.5", "--fps", 1, "--frames", 3)
        self.assertEqual(self.swelter("render", show, *arguments, env={"SWELTER_CACHE_MB": str(1.5 * size / 1e6)}).stderr, "")
        self.assertEqual(len(self.cached()), 1)
        self.assertSamePicture(pixels(self.folder / "f-2.png"), first)

    def test_render_waits_for_a_slide_that_is_only_leaving(self):
        self.picture("b.png", (0, 0, 0))
        show = self.show({"slides": [{**ALIVE, "duration": 1}, {"image": "b.png", "transition": {"type": "fade", "duration": 10}}]})
        leaving = self.render(show, "--at", "1.01", "--pointer", "1,0.5", size=SIZE)
        self.assertSamePicture(leaving, self.frame(ALIVE), 1)


class RunningCase(Auto):
    def play(self, slides=(ALIVE,), **options):
        return self.start(self.show({"slides": list(slides)}, "running.yaml"), size=SIZE, **options)

    def wait_for_frame(self, daemon, expected):
        wait_for(lambda: daemon.do("pointer", x=1, y=0.5) and psnr(daemon.screenshot(), expected) > 60, "the picture")

    def alive(self):
        return self.frame(ALIVE, "--cache", "elsewhere", env={"SWELTER_DEPTH_MODEL": str(self.write("quick.onnx", tiny_model()))})

    def stop_the_model(self, daemon):
        """Once it has mapped its picture, which is larger than any message."""

        def at_work():
            for pid in daemon.children("libonnxruntime"):
                with contextlib.suppress(OSError):
                    spans = re.findall(r"^(\w+)-(\w+) .*memfd:swelter", Path(f"/proc/{pid}/maps").read_text(), re.M)
                    return any(int(end, 16) - int(start, 16) > 100_000 for start, end in spans) and pid
            return None

        pid = wait_for(at_work, "the model", pause=0.002)
        os.kill(pid, signal.SIGSTOP)
        return pid


class Idle(RunningCase):
    def test_a_slide_plays_flat_while_a_confined_idle_process_makes_its_map(self):
        self.write("tiny.onnx", tiny_model(rounds=40))
        daemon = self.play()
        pid = self.stop_the_model(daemon)
        self.wait_for_frame(daemon, self.frame({"image": "a.jpg"}))
        self.assertEqual(daemon.status()["maps"], {"total": 1, "ready": 0, "failed": 0, "working": str(self.folder / "a.jpg")})
        self.assertRegex(daemon.ctl("status").stdout, "Depth maps 0 of 1 ready; working on .*a.jpg")
        self.assertEqual(os.sched_getscheduler(pid), os.SCHED_IDLE)
        self.assertIn("Seccomp:\t2", Path(f"/proc/{pid}/status").read_text())
        os.kill(pid, signal.SIGCONT)
        self.wait_for_frame(daemon, self.alive())
        self.assertEqual((daemon.status()["maps"], problems(daemon)), ({"total": 1, "ready": 1, "failed": 0, "working": None}, ""))
        wait_for(lambda: not daemon.children(), "the model's process to end")


class Running(RunningCase):
    def start(self, show, *arguments, env=None, **options):
        return super().start(show, *arguments, env=never_idle(env), **options)

    def test_it_stops_at_once_in_the_middle_of_a_map(self):
        self.write("tiny.onnx", tiny_model(rounds=40))
        daemon = self.play()
        pid = self.stop_the_model(daemon)
        daemon.stop()
        wait_for(lambda: not os.path.exists(f"/proc/{pid}/exe"), "the model's process to end")

    def test_a_model_that_is_killed_is_named_and_tried_again(self):
        self.write("tiny.onnx", tiny_model(rounds=40))
        daemon = self.play()
        pid = self.stop_the_model(daemon)
        os.kill(pid, signal.SIGKILL)
        wait_for(lambda: "the depth model crashed" in problems(daemon), "the problem")
        daemon.do("reload")
        self.wait_for_frame(daemon, self.alive())
        self.assertEqual(problems(daemon), "")

    def test_a_folder_is_prepared_ahead_and_a_restart_makes_nothing_again(self):
        for index in range(3):
            self.save(f"photos/{index}.jpg", scene(disc(), seed=index))
        slides = [{"folder": "photos", "maps": "auto", "parallax": True, "duration": "1h"}]
        daemon = self.play(slides)
        wait_for(lambda: daemon.status()["maps"]["ready"] == 3, "the maps")
        self.save("photos/new.jpg", scene(disc(), seed=9))
        self.write("photos/broken.jpg", "not a picture")
        wait_for(lambda: daemon.status()["maps"] == {"total": 5, "ready": 4, "failed": 1, "working": None}, "the new map")
        daemon.stop()
        before = self.cached()
        daemon = self.play(slides)
        wait_for(lambda: daemon.status()["maps"]["ready"] == 4, "the maps")
        self.assertEqual((self.cached(), len(before)), (before, 4))

    def test_installing_a_model_brings_the_slide_to_life(self):
        daemon = self.play(env=NO_MODEL)
        wait_for(lambda: "swelter model install" in problems(daemon), "the problem")
        self.assertEqual(self.swelter("model", "install", self.model).returncode, 0)
        self.wait_for_frame(daemon, self.alive())
        self.assertEqual((problems(daemon), daemon.log().count("swelter model install")), ("", 1))

    def test_a_model_that_takes_a_broken_ones_place_is_found(self):
        self.write("tiny.onnx", "junk")
        daemon = self.play()
        wait_for(lambda: "does not work" in problems(daemon), "the problem")
        self.write("tiny.onnx", tiny_model())
        self.wait_for_frame(daemon, self.alive())
        self.write("tiny.onnx", tiny_model(sign=-1))
        daemon.do("reload")
        self.wait_for_frame(daemon, self.frame(ALIVE, "--cache", "inverted"))

    def folder_of(self, *sizes):
        for index, size in enumerate(sizes):
            self.save(f"photos/{index}.jpg", scene(disc(size=size), seed=index))
        return [{"folder": "photos", "maps": "auto", "parallax": True, "duration": "1h"}]

    def test_a_picture_that_the_model_fails_on_is_named_and_holds_up_no_other(self):
        self.write("tiny.onnx", tiny_model(square_only=True))
        daemon = self.play(self.folder_of((300, 300), (300, 300), (400, 300), (300, 300)))
        wait_for(lambda: daemon.status()["maps"] == {"total": 4, "ready": 3, "failed": 1, "working": None}, "the others")
        self.assertEqual([Path(problem["file"]).name for problem in daemon.status()["problems"]], ["2.jpg"])
        self.assertIn("3 written, 1 failed", self.swelter("maps", "photos").stdout)

    def test_without_a_model_the_maps_that_there_are_count_as_ready(self):
        slides = self.folder_of(*[(300, 300)] * 4)
        self.frame({**ALIVE, "image": "photos/3.jpg"})
        daemon = self.play(slides, env=NO_MODEL)
        wait_for(lambda: daemon.status()["maps"] == {"total": 4, "ready": 1, "failed": 0, "working": None}, "the count")

    def test_work_ahead_pushes_out_only_what_has_long_been_unused(self):
        slides = self.folder_of(*[(300, 300)] * 4)
        filler = self.write("cache/depth-1/filler.png", bytes(900_000))
        self.write("cache/depth-1/more.png", bytes(98_000))
        daemon = self.play(slides, env={"SWELTER_CACHE_MB": "1.9"})
        wait_for(lambda: daemon.status()["maps"]["ready"] == 4, "the maps")
        self.write("cache/depth-1/second.png", bytes(900_000))
        self.save("photos/9.jpg", scene(disc(), seed=9))
        wait_for(lambda: "the cache is full" in problems(daemon), "the problem")
        self.assertTrue(filler.exists())
        os.utime(filler, (0, 0))
        daemon.do("reload")
        wait_for(lambda: not problems(daemon) and not filler.exists() and len(self.cached()) == 7, "room to be made")

    def test_a_map_that_is_deleted_just_after_it_was_made_is_made_again(self):
        daemon = self.play()
        wait_for(self.cached, "the map")
        self.wait_for_frame(daemon, self.alive())
        shutil.rmtree(self.cache)
        self.show({"slides": [{**ALIVE, "fit": "stretch"}]}, "running.yaml")
        wait_for(self.cached, "the map again")
        self.wait_for_frame(daemon, self.alive())

    def test_the_problem_goes_with_the_slide_that_had_it(self):
        daemon = self.play(env=NO_MODEL)
        wait_for(lambda: problems(daemon), "the problem")
        self.show({"slides": ["a.jpg"]}, "running.yaml")
        wait_for(lambda: not problems(daemon), "its end")

    def test_a_cache_that_cannot_be_written_is_named_and_the_slide_lives(self):
        self.write("cache", "a file in its way")
        daemon = self.play()
        self.wait_for_frame(daemon, self.alive())
        self.assertIn(f"{self.cache}: the cache cannot be written", problems(daemon))
        self.cache.unlink()
        daemon.do("reload")
        wait_for(lambda: self.cached() and not problems(daemon), "the map to be stored")

    def test_a_cache_at_its_limit_is_named(self):
        daemon = self.play(env={"SWELTER_CACHE_MB": "0.001"})
        self.wait_for_frame(daemon, self.alive())
        self.assertIn("the cache is full", problems(daemon))
        self.assertEqual(self.cached(), {})


class Maps(Auto):
    def test_a_map_beside_its_picture_is_used_without_a_model(self):
        expected = self.frame(ALIVE, "--cache", "elsewhere")
        self.save("photos/deep/a.jpg", scene(disc()), quality=95)
        self.assertEqual(self.swelter("maps", "a.jpg", "photos").stdout.splitlines()[-1], "2 written")
        self.assertSamePicture(self.frame(ALIVE, env=NO_MODEL), expected)
        self.assertSamePicture(self.frame({"folder": "photos", "recursive": True, "maps": "auto", "parallax": True}, env=NO_MODEL), expected)
        self.assertEqual(self.cached(), {})

    def test_it_keeps_what_is_there_and_gives_namesakes_their_own(self):
        for name in ("a.jpg", "a.png", "painted.jpg", "painted.depth.png", "b\n[1].jpg"):
            self.save(f"photos/{name}", scene(disc()))
        self.write("photos/notes.txt", "not a picture")
        painted = (self.folder / "photos/painted.depth.png").read_bytes()
        result = self.swelter("maps", "photos")
        self.assertEqual((result.returncode, len(result.stdout.splitlines())), (0, 4), result.stdout + result.stderr)
        self.assertEqual({path.name for path in self.folder.glob("photos/*.depth.png")}, {f"{name}.depth.png" for name in ("a.jpg", "a.png", "painted", "b\n[1]")})
        self.assertEqual((self.folder / "photos/painted.depth.png").read_bytes(), painted)
        self.assertIn("0 written, 4 had a map", self.swelter("maps", "photos").stdout)
        os.utime(self.folder / "photos/painted.depth.png", (0, 0))
        self.assertRegex(self.swelter("maps", "photos").stderr, r"^[^\n]*painted.jpg is newer than its map[^\n]*\n$")
        self.assertIn("4 written", self.swelter("maps", "photos", "--force").stdout)

    def test_a_bad_file_is_named_and_the_rest_are_made(self):
        self.write("bad.jpg", "not a picture")
        result = self.swelter("maps", "bad.jpg", "absent.jpg", "a.jpg")
        self.assertEqual((result.returncode, result.stdout.splitlines()[-1]), (1, "1 written, 2 failed"))
        self.assertRegex(result.stderr, r"(?s)absent.jpg: No such file.*bad.jpg: not a JPEG")
        self.assertEqual(self.swelter("maps").returncode, 2)

    def test_a_terminal_gets_a_progress_bar(self):
        master, slave = os.openpty()
        self.addCleanup(os.close, master)
        subprocess.run([SWELTER, "maps", "a.jpg"], cwd=self.folder, stderr=slave, stdout=subprocess.DEVNULL, check=True)
        os.close(slave)
        self.assertRegex(os.read(master, 1000).decode(), r"\[ +\] +0% 1 of 1: a.jpg")


@unittest.skipUnless(FULL_MODEL and os.environ.get("SWELTER_CORPUS"), "needs SWELTER_DEPTH_MODEL and SWELTER_CORPUS")
class FullModel(Auto):
    def setUp(self):
        super().setUp()
        os.environ["SWELTER_DEPTH_MODEL"] = FULL_MODEL
        self.corpus = Path(os.environ["SWELTER_CORPUS"])

    def test_its_depth_ranks_as_the_true_one_does(self):
        for left, truth in (("art/view1.png", "art/disp1.png"), ("teddy/im2.png", "teddy/disp2.png")):
            shutil.copy(self.corpus / "stereo" / left, self.folder / "left.png")
            true = pixels(self.corpus / "stereo" / truth)[:, :, 0]
            found = numpy.asarray(Image.fromarray(self.map_of("left.png").astype(numpy.uint8)).resize(true.shape[::-1]))
            ranks = [values[true > 0].argsort().argsort() for values in (true, found)]
            self.assertGreater(numpy.corrcoef(ranks)[0, 1], 0.75, left)

    def test_a_title_passes_behind_a_head(self):
        slide = {**ALIVE, "image": str(self.corpus / "photos/astronaut.png"), "fit": "cover", "crop": [0.5, 0]}
        title = is_green(self.frame({**slide, "overlays": [{**TITLE, "y": "40%", "behind": True}]}, pointer="0.5,0.5"))
        self.assertEqual((title[120:170, 240:320].any(), title[120:170].any()), (False, True))

    def test_photographs_move_and_stay_themselves(self):
        for name in ("astronaut.png", "coffee.png", "rocket.jpg"):
            slide = {**ALIVE, "image": str(self.corpus / "photos" / name), "fit": "cover", "crop": "auto"}
            rest, moved = (self.frame(slide, pointer=pointer) for pointer in ("0.5,0.5", "1,0.5"))
            self.assertNear(psnr(rest, moved), 27, 11)
            self.assertNear(moved.mean(axis=(0, 1)), rest.mean(axis=(0, 1)), 3)
            self.assertEqual(moved.shape, (HEIGHT, WIDTH, 3))
