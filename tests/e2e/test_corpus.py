"""Public test files with known answers, from the folder that $SWELTER_CORPUS names."""

import configparser
import csv
import gzip
import json
import os
import re
import unittest
from pathlib import Path

import numpy
from PIL import Image

from e2e.harness import RED, Case, centre, pixels

CORPUS = Path(os.environ.get("SWELTER_CORPUS", "")).resolve()
GROUND = numpy.array([0, 0, 255])


def corpus_files(pattern):
    """A test of no files would pass."""
    paths = sorted(CORPUS.glob(pattern))
    assert paths, f"the corpus has no {pattern}"
    return paths


def flattened(rgba):
    alpha = rgba[:, :, 3:] / 255
    return (rgba[:, :, :3] * alpha + GROUND * (1 - alpha)).round().astype(int)


def reference(path, size=None):
    with Image.open(path) as image:
        return flattened(numpy.asarray(image.convert("RGBA").resize(size or image.size, Image.LANCZOS)))


def difference(first, second):
    return numpy.abs(first - second).mean()


@unittest.skipUnless(os.environ.get("SWELTER_CORPUS"), "SWELTER_CORPUS is not set")
class Corpus(Case):
    def frames(self, paths, size, fit="none", seconds=1, fps=1):
        """All in one run, which is much quicker than a run each."""
        defaults = {"duration": seconds, "transition": "cut", "fit": fit, "background": "blue"}
        show = self.show({"defaults": defaults, "slides": list(map(str, paths))})
        count = round(len(paths) * seconds * fps)
        result = self.swelter("render", show, "-o", "f-%d.png", "--size", size, "--fps", fps, "--frames", count)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return [pixels(self.folder / f"f-{index}.png") for index in range(count)]

    def refused(self, paths):
        result = self.swelter("check", self.show({"slides": list(map(str, paths))}))
        return {path for path in paths if re.search(rf"\d: {re.escape(str(path))}: ", result.stderr)}

    def test_pngsuite(self):
        paths = corpus_files("pngsuite/png/*.png")
        broken = {path for path in paths if path.name.startswith("x")}
        self.assertEqual(self.refused(sorted(broken)), broken)
        good = [path for path in paths if path not in broken and (CORPUS / f"pngsuite/json/{path.stem}.json.gz").exists()]
        self.assertGreater(len(good), 150)
        for path, frame in zip(good, self.frames(good, "40x40")):
            with self.subTest(name=path.name), Image.open(path) as image:
                width, height = image.size
                rgba = numpy.array(json.loads(gzip.decompress((CORPUS / f"pngsuite/json/{path.stem}.json.gz").read_bytes())))
                deep = path.read_bytes()[24] == 16
                expected = flattened(rgba.reshape(height, width, 4) / (257 if deep else 1))
                left, top = (40 - width) // 2, (40 - height) // 2
                exact = not deep and (rgba[3::4] == 255).all()
                self.assertSamePicture(frame[top : top + height, left : left + width], expected, 0 if exact else 2)

    def test_exif_orientation_comes_before_the_fit(self):
        frames = self.frames(corpus_files("exif-orientation/*.jpg"), "320x180", "contain")
        self.assertEqual(len(frames), 8)
        for frame in frames:
            self.assertEqual((frame[5] != GROUND).any(axis=1).sum(), 120)
            self.assertLess(difference(frame, frames[0]), 1)

    def test_jpegsuite(self):
        paths = corpus_files("jpegsuite/*/32x32*.jpg")
        skipped = self.refused(paths)
        self.assertEqual([path for path in skipped if "x12_" not in path.name and "dnl" not in path.name], [])
        good = [path for path in paths if path not in skipped]
        colour, grey = (reference(CORPUS / f"jpegsuite/baseline/32x32x8_{kind}.jpg") for kind in ("rgb", "grayscale"))
        for path, frame in zip(good, self.frames(good, "32x32")):
            with self.subTest(name=str(path)):
                if "cmyk" in path.name:
                    self.assertLess(frame[(colour < 10).all(axis=2)].mean(), 30)
                    self.assertGreater(frame[(colour > 245).all(axis=2)].mean(), 235)
                else:
                    limit = 22 if "quantization" in path.name or "2x" in path.name else 1
                    self.assertLess(min(difference(frame, colour), difference(frame, grey)), limit)

    def test_icc_profiles(self):
        with (CORPUS / "icc/patches/expected.tsv").open() as table:
            rows = list(csv.DictReader(table, delimiter="\t"))
        for name in {row["file"] for row in rows}:
            with Image.open(CORPUS / "icc/patches" / name) as image:
                (frame,) = self.frames([image.filename], "{}x{}".format(*image.size))
            for row in (row for row in rows if row["file"] == name):
                expected = numpy.array(re.findall(r"\d+", row["expected_srgb_by_matrix"]), int)
                self.assertSamePicture(frame[int(row["y"]), int(row["x"])], expected, 3)
        path = CORPUS / "icc/wide-gamut/rgb-to-gbr-test.jpg"
        stored = pixels(path)
        (frame,) = self.frames([path], f"{stored.shape[1]}x{stored.shape[0]}")
        self.assertLess(min(difference(frame, numpy.roll(stored, turn, axis=2)) for turn in (1, 2)), difference(frame, stored) / 4)

    def test_prophoto_has_no_cast(self):
        profile = (CORPUS / "icc/profiles/ProPhoto-v4.icc").read_bytes()
        Image.new("RGB", (8, 8), (179, 70, 26)).save(self.folder / "a.png", icc_profile=profile)
        self.assertSamePicture(numpy.array(centre(self.render("a.png"))), numpy.array(RED), 8)

    def test_avif(self):
        kimonos = corpus_files("avif/kimono*.avif")
        frames = self.frames(kimonos, "128x180", "stretch")
        for frame in frames:
            self.assertLess(difference(frame, frames[0]), 3)
        (frame,) = self.frames(corpus_files("avif/plum*.avif"), "128x128", "stretch")
        self.assertLess(difference(frame, reference(CORPUS / "avif/plum-blossom-small.png", (128, 128))), 4)

    def test_gif_timing_and_disposal(self):
        paths = corpus_files("gif/*.conf")
        self.assertGreater(len(paths), 20)
        for path in paths:
            with self.subTest(name=path.stem):
                conf = configparser.ConfigParser()
                conf.read(path)
                width, height = int(conf["config"]["width"]), int(conf["config"]["height"])
                timeline = []
                for name in conf["config"]["frames"].split(","):
                    rgba = numpy.fromfile(path.with_name(conf[name]["pixels"]), numpy.uint8).reshape(height, width, 4)
                    # libvips gives a GIF that names no transparent colour a black ground.
                    opaque = path.stem in ("dispose-restore-background", "image-inside-bg")
                    timeline += [rgba[:, :, :3].astype(int) if opaque else flattened(rgba)] * (int(conf[name].get("delay", 0)) or 10)
                frames = self.frames([path.with_suffix(".gif")], f"{width}x{height}", seconds=len(timeline) * 1.5 / 100, fps=10)
                for index, frame in enumerate(frames):
                    self.assertSamePicture(frame, timeline[index * 10 % len(timeline)])

    def test_an_endless_gif_gives_way_on_time(self):
        self.picture("next.png", RED, (2, 2))
        frames = self.frames([CORPUS / "gif/animation.gif", "next.png"], "2x2", seconds=3, fps=2)
        self.assertEqual([bool((frame == RED).all()) for frame in frames], [False] * 6 + [True] * 6)

    def test_animated_webp(self):
        for path in corpus_files("webp/animated/*.webp"):
            with self.subTest(name=path.name), Image.open(path) as image:
                image.load()
                seconds = image.info["duration"] / 1000
                frames = self.frames([path], "{}x{}".format(*image.size), seconds=2 * image.n_frames * seconds, fps=1 / seconds)
                for index, frame in enumerate(frames):
                    self.assertSamePicture(frame, reference(CORPUS / f"webp/reference/{path.stem}-{index % image.n_frames + 1}.png"), 1)

    def test_svg_exports(self):
        paths = corpus_files("svg-exports/*/*.svg")
        for path, frame in zip(paths, self.frames(paths, "128x128", "stretch")):
            with self.subTest(name=path.name):
                self.assertGreater((frame != GROUND).any(axis=2).mean(), 0.1)
                if path.with_suffix(".png").exists():
                    self.assertLess(difference(frame, reference(path.with_suffix(".png"), (128, 128))), 6)
