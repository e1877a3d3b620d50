import gzip
import os
import signal
import struct
import subprocess
import zlib
from pathlib import Path

import numpy
from PIL import Image

from e2e.harness import BLACK, BLUE, GREEN, RED, WHITE, Case, centre, open_files, photograph, wait_for

SVG = '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" viewBox="0 0 16 9">{}</svg>'
SLOW = SVG.format('<filter id="f"><feTurbulence baseFrequency=".1" numOctaves="9"/></filter>' + '<rect width="16" height="9" filter="url(#f)"/>' * 9000)


def png_claiming(width, height, interlaced=False):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = struct.pack(">IIBBBBB", width, height, 16, 6, 0, 0, interlaced)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(bytes(999))) + chunk(b"IEND", b"")


class Pictures(Case):
    def test_every_format_is_known_by_its_content(self):
        self.picture("source.png", (10, 120, 240), (64, 36))
        for kind in ("jpg[Q=98,interlace]", "webp[lossless]", "gif", "tif", "heic[Q=95]", "avif[Q=95]"):
            with self.subTest(kind=kind):
                subprocess.run(["vips", "copy", "source.png", f"x.{kind}"], cwd=self.folder, check=True)
                (self.folder / f"x.{kind.partition('[')[0]}").replace(self.folder / "Menu[2].PNG")
                self.assertSamePicture(self.render("Menu[2].PNG"), numpy.full((180, 320, 3), (10, 120, 240)), 4)
        self.write("x.jpg", gzip.compress(SVG.format('<rect width="16" height="9" fill="lime"/>').encode()))
        self.assertEqual(centre(self.render("x.jpg")), GREEN)
        self.write("x.svg", SVG.format('<rect width="16" height="9" fill="red"/>').encode("utf-16"))
        self.assertEqual(centre(self.render("x.svg")), RED)

    def test_a_pdf_is_a_slide_a_page(self):
        pages = [Image.new("RGB", (160, 90), colour) for colour in (RED, GREEN, BLUE)]
        pages[0].save(self.folder / "menu.pdf", save_all=True, append_images=pages[1:])
        self.assertSamePicture(self.render("menu.pdf", "--at", "19")[90, 160], numpy.array(GREEN), 2)
        self.assertSamePicture(self.render("menu.pdf", "--slide", "menu.pdf#3")[90, 160], numpy.array(BLUE), 2)

    def test_a_print_designers_black_is_black(self):
        poster = Image.new("CMYK", (2000, 4000), (191, 173, 171, 230))
        poster.paste((0, 0, 0, 0), (0, 0, 2000, 2000))
        on_its_side = Image.Exif()
        on_its_side[0x112] = 6
        poster.save(self.folder / "a.jpg", exif=on_its_side)
        row = self.render("a.jpg")[90]
        self.assertLess(row[40].max(), 25)
        self.assertEqual(tuple(row[280]), WHITE)

    def test_fit(self):
        self.picture("a.png", RED, (40, 45))
        for fit, size in (("contain", (160, 180)), ("cover", (320, 180)), ("stretch", (320, 180)), ("none", (40, 45))):
            frame = self.render(self.show(f"slides: [{{image: a.png, fit: {fit}, background: navy}}]"))
            red = (frame == RED).all(axis=2)
            self.assertEqual((red[90].sum(), red[:, 160].sum()), size, fit)
            self.assertTrue((frame[~red] == (0, 0, 128)).all())

    def test_transparency_lies_over_the_background_and_blur_fills_the_bars(self):
        Image.new("RGBA", (32, 18), (255, 0, 0, 128)).save(self.folder / "a.png")
        self.assertEqual(centre(self.render(self.show("slides: [{image: a.png, background: blue}]"))), (128, 0, 127))
        self.picture("tall.png", (0, 200, 100), (18, 32))
        frame = self.render(self.show("slides: [{image: tall.png, background: blur}]"))
        self.assertEqual((tuple(frame[90, 5]), centre(frame)), ((0, 120, 60), (0, 200, 100)))

    def test_downscaling_is_sharp_without_aliasing(self):
        stripes = numpy.tile((numpy.arange(2900) % 3 == 0) * 255, (1631, 1)).astype(numpy.uint8)
        stripes[:, :1450] = 255
        Image.fromarray(stripes).save(self.folder / "a.png")
        row = self.render("a.png")[90, :, 0]
        self.assertLess(numpy.abs(row[165:-3] - 85).max(), 8)
        self.assertLessEqual(((row[150:170] > 100) & (row[150:170] < 240)).sum(), 2)

    def test_maps_packed_separate_or_paired_by_name_agree(self):
        photograph(400, 300, 1).save(self.write("in/a.png", ""))
        maps = photograph(200, 150, 2)
        maps.save(self.folder / "in/a.maps.png")
        Image.eval(maps.getchannel("R"), lambda level: 255 - level).save(self.folder / "depth.png")
        self.picture("title.png", WHITE, (900, 500))
        common = "defaults: {fit: cover, haze: wave, parallax: {strength: 0.1}, overlays: [{image: title.png, behind: true}]}\n"
        separate = "{depth: {file: depth.png, invert: true}, haze: {file: in/a.maps.png, channel: green}, occlusion: {file: in/a.maps.png, channel: blue}}"
        packed, by_name, one_by_one, without = (
            self.render(self.show(f"{common}slides: [{slide}]"), "--pointer", "1,0")
            for slide in ("{image: in/a.png, maps: in/a.maps.png}", "in", f"{{image: in/a.png, maps: {separate}}}", "in/a.png")
        )
        self.assertSamePicture(packed, by_name)
        self.assertSamePicture(packed, one_by_one, 4)
        self.assertEqual(centre(without), WHITE)
        self.assertLess(packed[60:120, 100:220].mean(), 215)

    def test_a_zoom_closes_in_on_its_point_and_ends_sharp(self):
        image = photograph(640, 360)
        image.save(self.folder / "a.png")
        show = self.show("slides: [{image: a.png, duration: 4s, zoom: {to: 2, toward: [100%, 0]}}]")
        self.assertSamePicture(self.render(show, "--at", "4"), numpy.asarray(image)[:180, 320:].astype(int))
        turned = self.start(self.show("display: {rotate: 270}\nslides: [{image: a.png, zoom: {from: 2, to: 2, toward: [100%, 0]}}]"), size="180x320")
        self.assertSamePicture(turned.screenshot(), numpy.asarray(image)[:180, 320:].astype(int))

    def test_what_cannot_be_shown_is_named(self):
        photograph(320, 180).save(self.folder / "whole.jpg", quality=95)
        whole = (self.folder / "whole.jpg").read_bytes()
        Image.new("RGB", (8, 8)).save(self.folder / "other.png", "PCX")
        os.mkfifo(self.folder / "fifo.png")
        cases = {
            self.write("empty.jpg", ""): "empty",
            self.write("half.jpg", whole[: len(whole) // 2]): "incomplete",
            self.write("unwritten.jpg", whole[: len(whole) // 2].ljust(len(whole), b"\0")): "incomplete",
            self.write("page.svg", "<menu></menu>"): "not an SVG",
            self.write("half.svg", SVG[:60]): "not a whole SVG",
            self.write("unclosed.svg", "<svg>\n<text>a<br>b</text>\n<g/>\n</svg>\n"): "line 2: .* br ",
            self.write("huge.png", png_claiming(20000, 20000)): "256 megapixels",
            self.write("greedy.png", png_claiming(15900, 15900, True)): "damaged|memory",
            self.folder / "other.png": "not a JPEG",
            self.folder / "fifo.png": "not a regular file",
        }
        result = self.swelter("check", self.show({"slides": [path.name for path in cases]}))
        self.assertEqual(result.returncode, 1)
        for line, (path, message) in enumerate(cases.items(), 3):
            self.assertRegex(result.stderr, f"show.yaml:{line}:3: .*{path.name}: .*({message})")
        self.assertEqual(len(result.stderr.splitlines()), len(cases))

    def test_litter_is_left_out_and_the_order_is_natural(self):
        for name in ("10.png", "2.png", "IMG_1.JPG", "2.maps.png", "sub/3.png"):
            self.picture(f"in/{name}", RED)
        for name in ("._2.png", ".DS_Store", "Thumbs.db", "IMG_1.MOV", "x.jpg.crdownload"):
            self.write(f"in/{name}", "junk")
        for recursive, more in (("no", []), ("yes", ["sub/3.png"])):
            result = self.swelter("check", self.show(f"slides: [{{folder: in, recursive: {recursive}}}]"))
            self.assertEqual(result.stderr, "")
            self.assertEqual([line.split()[2] for line in result.stdout.partition("One loop")[0].splitlines()[2:]], ["2.png", "10.png", "IMG_1.JPG", *more])

    def test_a_hung_worker_costs_one_slide_holds_nothing_and_delays_no_alert(self):
        self.write("slow.svg", SLOW)
        self.picture("b.png", BLUE)
        daemon = self.start(self.show("slides: [slow.svg, b.png]"), env={"SWELTER_LOAD_SECONDS": "4"})
        worker = wait_for(lambda: daemon.children("swelter-worker"))[0]

        def stop_once_it_watches_its_parent():
            os.kill(worker, signal.SIGSTOP)
            wait_for(lambda: "(stopped)" in Path(f"/proc/{worker}/status").read_text())
            files = open_files(worker)
            return files if "anon_inode:[eventfd]" in files else os.kill(worker, signal.SIGCONT)

        inherited = wait_for(stop_once_it_watches_its_parent, "the worker's eventfd")
        self.assertEqual(sum(name.startswith("socket:") for name in inherited), 1, inherited)
        # The worker makes one eventfd of its own, to watch its parent with.
        self.assertEqual([name for name in inherited if name.startswith("anon_inode:")], ["anon_inode:[eventfd]"])
        daemon.do("alert", text="Now")
        self.assertNotEqual(tuple(daemon.screenshot()[0, 0]), BLACK)
        daemon.do("dismiss")
        daemon.wait_for_colour(BLUE)
        wait_for(lambda: "limit of 4 s" in daemon.log())

    def test_check_warns_of_what_would_be_drawn_wrong(self):
        self.picture("wide.png", RED)
        self.picture("square.png", RED, (50, 50))
        drawings = {
            "<foreignObject/>": "foreignObject",
            "<flowRoot/>": "flowRoot",
            "<text><textPath>a</textPath></text>": "textPath",
            '<text style="inline-size:90">a</text>': "inline-size",
            '<text textLength="9">a</text>': "textLength",
            "<style>.a{font-family:'No Such Font',serif}</style><text>a</text>": 'font "No Such Font"',
            '<image xlink:href="gone%20away.png"/>': "is missing",
            '<image href="/etc/hostname"/>': "embed it|is missing",
            "<text>${nobody}</text>": r"nothing sets the variable \$\{nobody\}",
        }
        slides = {self.write(f"{i}.svg", SVG.format(text)).name: message for i, (text, message) in enumerate(drawings.items())}
        slides["{image: wide.png, maps: square.png}"] = "another shape"
        slides["{image: wide.png, parallax: on}"] = "no depth map"
        slides["{overlays: [{text: a, font: Absent Sans Bold}]}"] = 'font "Absent Sans"'
        slides["{overlays: [{text: a, tap: goto nowhere}]}"] = "names no slide"
        slides["{folder: later}"] = "absent"
        result = self.swelter("check", self.show("slides:\n" + "".join(f"- {slide}\n" for slide in slides) + "defaults: {background: lime}"))
        self.assertEqual(result.returncode, 0, result.stderr)
        for line, message in enumerate(slides.values(), 2):
            self.assertRegex(result.stderr, f"show.yaml:{line}:\\d+: warning: .*({message})")
        self.assertEqual(len(result.stderr.splitlines()), len(slides), result.stderr)

    def test_a_clock_that_is_given_is_believed_however_old(self):
        show = self.show("slides: [{name: late, background: red, when: {hours: 01:30-03:00}}]\nfallback: [{background: blue}]")
        for clock, colour in (("2023-03-26T00:59Z", BLUE), ("2023-03-26T01:00Z", RED), ("2023-10-29T01:00Z", BLUE), ("2023-10-29T01:30Z", RED)):
            london = {"TZ": "Europe/London"}
            self.assertEqual(centre(self.render(show, "--clock", clock, env=london)), colour)
            self.assertEqual("skipped" in self.swelter("check", show, "--clock", clock, env=london).stdout, colour == BLUE)

    def test_check_says_what_is_on_at_a_time(self):
        self.picture("a.png", RED)
        show = self.show("slides:\n- {name: brunch, image: a.png, when: {days: sat}}\n- {name: lunch, image: a.png, duration: 90}")
        self.assertRegex(self.swelter("check", show, "--clock", "2026-12-26T07:00").stdout, r"0s +10s +brunch\n +10s +1m30s +lunch\n.*1m40s")
        self.assertIn("brunch  (skipped: not scheduled", self.swelter("check", show, "--clock", "2026-12-27T07:00").stdout)
