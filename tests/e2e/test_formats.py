"""Still pictures and PDFs as cameras, phones and editors save them, and the manual's tables of formats."""

import gzip
import io
import re
import struct
import subprocess
import unittest
import zipfile
import zlib

import numpy
from PIL import Image, ImageCms

from e2e.harness import SOURCE, Case, centre, photograph, pixels
from e2e.loading import WORKER

FIXTURES = SOURCE / "tests/fixtures/stills"
PATCHES = numpy.array([[(200, 40, 40), (40, 160, 60)], [(40, 60, 200), (224, 172, 140)]])
COLOURS = [tuple(map(int, colour)) for colour in PATCHES.reshape(4, 3)]
# From linear sRGB, by H.273's numbers for primaries.
GAMUTS = {
    9: [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]],
    12: [[0.8225, 0.1775, 0], [0.0332, 0.9668, 0], [0.0171, 0.0724, 0.9105]],
    "adobe": [[0.7152, 0.2848, 0], [0, 1, 0], [0, 0.0412, 0.9588]],
}
SRGB, PQ, HLG = 13, 16, 18
needs_video = unittest.skipUnless(WORKER.with_name("video.so").exists(), "built without video")


def fixture(name):
    return (FIXTURES / name).read_bytes()


def patches(size=(64, 48), colours=PATCHES):
    return Image.fromarray(colours.astype(numpy.uint8)).resize(size, Image.NEAREST)


def saved(image, kind, **options):
    data = io.BytesIO()
    image.save(data, kind, **options)
    return data.getvalue()


def quarters(frame):
    height, width = frame.shape[:2]
    return frame[height // 4 :: height // 2, width // 4 :: width // 2]


def linear(gamut):
    return (((PATCHES / 255 + 0.055) / 1.055) ** 2.4) @ numpy.array(GAMUTS[gamut]).T


def coded(gamut, transfer):
    """The patches from 0 to 1, with HDR's white at 203 cd/m²."""
    light = linear(gamut)
    if transfer == PQ:
        power = (light * 203 / 10000) ** 0.1593017578125
        return ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375
    if transfer == HLG:
        shown = light * 0.203
        scene = shown * (shown @ [0.2627, 0.678, 0.0593])[..., None] ** (-0.2 / 1.2)
        return numpy.where(scene < 1 / 12, (3 * scene) ** 0.5, 0.17883277 * numpy.log((12 * scene).clip(1) - 0.28466892) + 0.55991073)
    return 1.055 * light ** (1 / 2.4) - 0.055


def chunk(name, data):
    return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))


def deep_png(colours, *chunks):
    rows = (colours * 65535).round().repeat(24, 0).repeat(32, 1).astype(">u2")
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 64, 48, 16, 2, 0, 0, 0))
    data = chunk(b"IDAT", zlib.compress(b"".join(b"\0" + row.tobytes() for row in rows)))
    return b"\x89PNG\r\n\x1a\n" + header + b"".join(chunks) + data + chunk(b"IEND", b"")


def profile_with_cicp(primaries, transfer):
    """sRGB's, with the tag of ICC 4.4 in place of its last one."""
    icc = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    last = 132 + 12 * (struct.unpack_from(">I", icc, 128)[0] - 1)
    struct.pack_into(">4sII", icc, last, b"cicp", len(icc), 12)
    icc += b"cicp" + bytes([0, 0, 0, 0, primaries, transfer, 0, 1])
    struct.pack_into(">I", icc, 0, len(icc))
    return bytes(icc)


def box(name, *parts):
    return struct.pack(">I", 8 + sum(map(len, parts))) + name + b"".join(parts)


def shorts(*numbers):
    return struct.pack(f">{len(numbers)}H", *numbers)


def avif(first=(), last=(), others=(), references=()):
    """The patches at 320x192 as item 1, with properties before and after its size. `others` are (type, data or None)."""
    picture = fixture("irot-first.avif").partition(b"mdat")[2]
    basics = [box(b"av1C", b"\x81\0\x0c\0"), box(b"ispe", struct.pack(">III", 0, 320, 192))]
    gain_map = box(b"auxC", bytes(4), b"urn:com:apple:photo:2020:aux:hdrgainmap\0")
    properties = [*basics, gain_map, *first, *last]
    extra = list(range(0x84, 0x81 + len(properties)))
    items = list(enumerate([(b"av01", None), *others], 1))
    links = [(1, [*extra[: len(first)], 0x81, 2, *extra[len(first) :]])]
    links += [(number, [0x81, 2, 3]) for number, (kind, _) in items[1:] if kind == b"av01"]
    start = box(b"ftyp", b"avif\0\0\0\0avifmif1miaf")
    data, places = b"", []
    for number, (_, content) in items:
        places.append(shorts(number, 0, 1) + struct.pack(">II", len(start) + 8 + len(data), len(content or picture)))
        data += content or picture
    return start + box(b"mdat", data) + box(
        b"meta",
        bytes(4),
        box(b"hdlr", bytes(8), b"pict", bytes(13)),
        box(b"pitm", bytes(4), shorts(1)),
        box(b"iinf", bytes(4), shorts(len(items)), *(box(b"infe", b"\2\0\0\0", shorts(n, 0), kind, b"\0") for n, (kind, _) in items)),
        box(b"iref", bytes(4), *(box(kind, shorts(item, len(targets), *targets)) for kind, item, targets in references)),
        box(b"iprp", box(b"ipco", *properties), box(b"ipma", bytes(6), shorts(len(links)), *(shorts(n) + bytes([len(own), *own]) for n, own in links))),
        box(b"iloc", bytes(4), b"\x44\0", shorts(len(items)), *places),
    )


def tiff(*pages):
    """Each page is a colour, a width and more tags. A tag of None points at the directory before."""
    data, link, before = bytearray(b"II*\0\0\0\0\0"), 4, 0
    for colour, width, more in pages:
        tags = {256: width, 257: width, 258: 8, 259: 1, 262: 2, 273: len(data), 277: 3, 278: width, 279: 3 * width * width, **more}
        data += bytes(colour) * width * width
        here = len(data)
        struct.pack_into("<I", data, 4 if None in more.values() else link, here)
        data += struct.pack("<H", len(tags))
        data += b"".join(struct.pack("<HHII", tag, 4, 1, before if value is None else value) for tag, value in sorted(tags.items()))
        link, before = len(data), here
        data += bytes(4)
    return bytes(data)


def pdf(page="", pages="/MediaBox[40 20 360 200]"):
    """The patches, from 40, 20 to 360, 200."""
    places = ("40 110", "200 110", "40 20", "200 20")
    drawing = " ".join(f"{r / 255:.4f} {g / 255:.4f} {b / 255:.4f} rg {at} 160 90 re f" for (r, g, b), at in zip(COLOURS, places))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[3 0 R]/Count 1{pages}>>", f"<</Type/Page/Parent 2 0 R/Contents 4 0 R{page}>>"]
    text, table = "%PDF-1.6\n", ""
    for number, body in enumerate([*objects, f"<</Length {len(drawing)}>>stream\n{drawing}\nendstream"], 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{body}\nendobj\n"
    return f"{text}xref\n0 5\n0000000000 65535 f \n{table}trailer<</Size 5/Root 1 0 R>>\nstartxref\n{len(text)}\n%%EOF\n".encode()


def archive(*names, content="x"):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as file:
        for name in names:
            file.writestr(name, content)
    return data.getvalue()


def manual_table(heading):
    """The cells of the first table under that heading."""
    section = (SOURCE / "docs/formats.md").read_text().split(f"\n## {heading}\n")[1]
    rows = re.findall(r"(?m)(?:^\|.*\n)+", section)[0].splitlines()[2:]
    return [[cell.strip() for cell in row.strip("|").split("|")] for row in rows]


class Stills(Case):
    def slides(self, files, fit="stretch", **more):
        paths = [str(self.write(name, data)) for name, data in files.items()]
        return self.show({"defaults": {"duration": 1, "transition": "cut", "fit": fit}, "slides": paths, **more})

    def frames(self, show, count, size="64x48", fps=1):
        result = self.swelter("render", show, "-o", "f-%d.png", "--size", size, "--fps", fps, "--frames", count)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return [pixels(self.folder / f"f-{index}.png") for index in range(count)]

    def assertPatches(self, files, tolerance, size="64x48"):
        for name, frame in zip(files, self.frames(self.slides(files), len(files), size)):
            with self.subTest(name=name):
                self.assertSamePicture(quarters(frame), PATCHES, tolerance)

    def verdicts(self, files):
        """What `check` says of each, if anything."""
        said = self.swelter("check", self.slides(files)).stderr
        return {name: "".join(re.findall(rf"/{re.escape(name)}: (.*)", said)) for name in files}

    def converted(self, *command):
        """The last word is the file that it makes from in.png."""
        self.write("in.png", saved(patches(), "PNG"))
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True)
        return (self.folder / command[-1].partition("[")[0]).read_bytes()


class Manual(Stills):
    def test_every_picture_format_plays_under_each_of_its_names_and_under_none(self):
        samples = {name: saved(patches(), name) for name in ("JPEG", "PNG", "WebP", "GIF", "TIFF", "BMP")}
        samples |= {
            "PNM": saved(patches(), "PPM"),
            "HEIC": self.converted("vips", "copy", "in.png", "x.heic"),
            "AVIF": avif(),
            "JPEG XL": self.converted("vips", "copy", "in.png", "x.jxl"),
            "JPEG 2000": self.converted("vips", "copy", "in.png", "x.jp2[lossless]"),
        }
        rows = manual_table("Pictures")
        self.assertEqual({row[0] for row in rows}, set(samples))
        files = {f"a{extension.upper()}": samples[row[0]] for row in rows for extension in re.findall(r"`(\.\w+)`", row[1])}
        self.assertPatches(files | samples, 8)

    def test_what_cannot_play_is_named_as_the_manual_says(self):
        samples = {
            ".pptx": archive("[Content_Types].xml", "ppt/presentation.xml"),
            ".docx": archive("[Content_Types].xml", "word/document.xml"),
            ".xlsx": archive("[Content_Types].xml", "xl/workbook.xml"),
            ".ppt": bytes.fromhex("d0cf11e0a1b11ae1") + bytes(600),
            ".odp": archive("mimetype", content="application/vnd.oasis.opendocument.presentation"),
            ".key": archive("Index/Document.iwa", "Index/Slide.iwa"),
            ".pages": archive("Index/Document.iwa"),
            ".zip": archive("a.jpg"),
            ".7z": b"7z\xbc\xaf\x27\x1c\0\4",
            ".psd": b"8BPS\0\1" + bytes(20),
            ".xcf": b"gimp xcf v011\0",
            ".eps": b"%!PS-Adobe-3.0 EPSF-3.0\n",
            ".dng": tiff((COLOURS[0], 8, {50706: 0x0401})),
            ".nef": tiff((COLOURS[0], 8, {262: 32803}), (COLOURS[0], 4, {254: 1, 330: None})),
            ".cr2": b"II*\0\x10\0\0\0CR\2\0" + bytes(20),
            ".cr3": box(b"ftyp", b"crx \0\0\0\1crx isom"),
            ".raf": b"FUJIFILMCCD-RAW 0201",
            ".mp3": b"ID3\4\0" + bytes(20),
            ".wav": b"RIFF\x24\0\0\0WAVEfmt ",
            ".m4a": box(b"ftyp", b"M4A \0\0\0\0"),
            ".html": b"\xef\xbb\xbf\r\n<!DOCTYPE html>\n<html><body><svg/>Not found</body></html>",
            ".m3u8": b"#EXTM3U\nclip.ts\n",
        }
        wanted = {extension: row[1] for row in manual_table("What does not play") for extension in re.findall(r"`(\.\w+)`", row[0])}
        self.assertEqual(set(wanted), set(samples))
        verdicts = self.verdicts({f"a{extension}.jpg": data for extension, data in samples.items()})
        self.assertEqual(verdicts, {f"a{extension}.jpg": message for extension, message in wanted.items()})


class Colour(Stills):
    def test_wide_gamuts_are_converted_however_they_are_tagged(self):
        exif = Image.Exif()
        exif[0x8769] = {0xA001: 0xFFFF, 0xA005: {1: "R03"}}
        adobe = patches(colours=(linear("adobe") ** (256 / 563) * 255).round())
        files = {
            "p3.png": deep_png(coded(12, SRGB), chunk(b"cICP", bytes([12, SRGB, 0, 1]))),
            "2020.png": deep_png(coded(9, SRGB), chunk(b"cICP", bytes([9, SRGB, 0, 1]))),
            "p3.avif": fixture("p3-nclx.avif"),
            "p3.jxl": fixture("p3.jxl"),
            "adobe.jpg": saved(adobe, "JPEG", quality=95, exif=exif),
        }
        self.assertPatches(files, 8)

    def test_a_grey_profile_is_not_applied_to_rgb(self):
        grey = Image.open(io.BytesIO(self.converted("vips", "copy", str(FIXTURES / "anim-grey.jxl"), "x.tif"))).info["icc_profile"]
        files = {
            "grey.webp": saved(patches(), "WebP", lossless=True, icc_profile=grey),
            "grey.jpg": saved(patches(), "JPEG", quality=95, icc_profile=grey),
        }
        self.assertPatches(files, 4)

    def test_a_grey_or_premultiplied_jpeg_xl_is_not_darkened(self):
        """Each stores 120, and the premultiplied ones have half alpha over black."""
        files = {name: fixture(name) for name in ("anim-grey.jxl", "anim-premultiplied.jxl", "premultiplied.jxl")}
        for name, frame in zip(files, self.frames(self.slides(files), len(files), "16x16")):
            with self.subTest(name=name):
                self.assertSamePicture(frame, numpy.full_like(frame, 120), 2)

    def test_hdr_is_tone_mapped_however_it_is_tagged(self):
        files = {name: fixture(name) for name in ("hdr-hlg.avif", "hlg.jxl", "pq.jxl", "pq-floats.jxl")}
        for transfer in (PQ, HLG):
            colours, icc = coded(9, transfer), profile_with_cicp(9, transfer)
            files[f"{transfer}.png"] = deep_png(colours, chunk(b"cICP", bytes([9, transfer, 0, 1])))
            files[f"{transfer}.tif"] = saved(patches(colours=(colours * 255).round()), "TIFF", icc_profile=icc)
        self.assertPatches(files, 12)
        self.assertGreaterEqual(self.render(FIXTURES / "hdr-hlg.avif", size="160x100")[-1].min(), 225)

    @needs_video
    def test_an_animated_png_has_the_colours_and_the_orientation_of_a_still_one(self):
        def pair(name, colours, extra=b"", **options):
            first = patches(colours=colours)
            files = {f"{name}-still.png": saved(first, "PNG", **options), f"{name}.png": saved(first, "PNG", save_all=True, append_images=[first.rotate(180)], duration=2000, **options)}
            return {name: data[:33] + extra + data[33:] for name, data in files.items()}

        files = pair("p3", coded(12, SRGB) * 255, chunk(b"cICP", bytes([12, SRGB, 0, 1])))
        files |= pair("pq", coded(9, PQ) * 255, chunk(b"cICP", bytes([9, PQ, 0, 1])))
        files |= pair("icc", coded(9, PQ) * 255, icc_profile=profile_with_cicp(9, PQ))
        for orientation in range(2, 9):
            exif = Image.Exif()
            exif[0x0112] = orientation
            files |= pair(orientation, PATCHES, exif=exif)
        frames = self.frames(self.slides(files), len(files))
        for name, still, moving in zip(list(files)[1::2], frames[::2], frames[1::2]):
            with self.subTest(name=name):
                self.assertSamePicture(quarters(moving), quarters(still), 4)

    @needs_video
    def test_without_a_colour_box_the_tags_of_the_stream_count(self):
        files = {name: fixture(name).replace(b"colr", b"free") for name in ("hdr-hlg.avif", "p3-nclx.avif")}
        files["grid.heic"] = fixture("p3-vui-grid.heic")
        self.assertPatches(files, 12)

    def test_an_animation_has_its_profile_applied_too(self):
        swapped = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
        swapped = swapped.replace(b"rXYZ", b"....").replace(b"bXYZ", b"rXYZ").replace(b"....", b"bXYZ")
        first = patches(colours=PATCHES[..., ::-1])
        data = saved(first, "WebP", save_all=True, append_images=[patches()], duration=500, lossless=True, icc_profile=swapped)
        self.assertPatches({"a.webp": data}, 3)


class Heif(Stills):
    def test_crops_turns_and_mirrors_apply_in_their_order_wherever_the_size_is_listed(self):
        def crop(width, height, right, down):
            return box(b"clap", struct.pack(">8i", width, 1, height, 1, right, 1, down, 1))

        def cut(picture, width, height, right, down):
            left, top = (picture.shape[1] - width) // 2 + right, (picture.shape[0] - height) // 2 + down
            return picture[top : top + height, left : left + width]

        turn, upside_down, sideways = box(b"irot", b"\1"), box(b"imir", b"\0"), box(b"imir", b"\1")
        (stored,) = self.frames(self.slides({"plain.avif": avif()}), 1, "320x192")
        turned, part = numpy.rot90(stored), (120, 80, 30, -10)
        cases = [
            ([turn], turned),
            ([box(b"irot", b"\2")], stored[::-1, ::-1]),
            ([upside_down], stored[::-1]),
            ([turn, sideways], turned[:, ::-1]),
            ([turn, upside_down], turned[::-1]),
            ([crop(*part)], cut(stored, *part)),
            ([crop(*part), turn, upside_down], numpy.rot90(cut(stored, *part))[::-1]),
            ([turn, sideways, crop(*part)], cut(turned[:, ::-1], *part)),
        ]
        files = {f"{index}{place}.avif": avif(**{place: boxes}) for index, (boxes, _) in enumerate(cases) for place in ("first", "last")}
        for index, frame in enumerate(self.frames(self.slides(files, "none"), len(files), "320x320")):
            with self.subTest(name=list(files)[index]):
                wanted = cases[index // 2][1]
                self.assertSamePicture(cut(frame, wanted.shape[1], wanted.shape[0], 0, 0), wanted)
                self.assertEqual(frame.sum(), wanted.sum())

    def test_a_padded_thumbnail_is_not_used(self):
        self.assertPatches({"a.hif": fixture("thumb-padded.heic")}, 8)

    def test_references_as_ios_18_writes_them_keep_the_picture_and_its_tags(self):
        exif = Image.Exif()
        exif[0x010E] = "Harbour"
        others = [(b"tmap", bytes(30)), (b"av01", None), (b"av01", None), (b"Exif", b"\0\0\0\6" + exif.tobytes()), (b"uri ", b"x")]
        references = [(b"auxl", 3, [1, 2]), (b"thmb", 4, [1, 2]), (b"cdsc", 5, [2, 1]), (b"cdsc", 6, [2]), (b"dimg", 2, [1, 3])]
        files = {"a.heic": avif(others=others, references=references)}
        self.assertPatches(files, 8)
        captioned, wanted = (self.render(self.slides(files, overlays=[{"text": text}])) for text in ("${photo.description}", "Harbour"))
        self.assertSamePicture(captioned, wanted)

    def test_one_that_cannot_be_read_names_the_library(self):
        self.assertRegex(self.verdicts({"a.heic": avif().replace(b"av01", b"new1")})["a.heic"], r"libheif 1\.\d+.*export it as a JPEG")


class Pages(Stills):
    def test_the_pages_of_a_tiff_are_slides_and_its_thumbnails_are_not(self):
        self.write("scans/a.TIF", tiff((COLOURS[0], 16, {}), (COLOURS[3], 4, {254: 1}), (COLOURS[1], 8, {}), (COLOURS[2], 16, {254: 2})))
        self.write("scans/b", tiff((COLOURS[0], 4, {254: 1}), (COLOURS[3], 16, {})))
        self.write("scans/c.tif", self.converted("vips", "copy", "in.png", "x.tif[pyramid,tile,tile-width=16,tile-height=16,bigtiff]"))
        show = self.show({"defaults": {"duration": 1, "transition": "cut", "fit": "stretch"}, "slides": ["scans"]})
        self.assertEqual(re.findall(r"(?m)1s  (\S+)$", self.swelter("check", show).stdout), ["a.TIF#1", "a.TIF#2", "a.TIF#3", "b", "c.tif"])
        frames = self.frames(show, 5)
        self.assertEqual([centre(frame) for frame in frames[:4]], COLOURS)
        self.assertSamePicture(quarters(frames[4]), PATCHES)
        daemon = self.start(self.show({"slides": [{"image": "scans/a.TIF", "duration": 3600}]}))
        daemon.wait_for_slide("a.TIF#1")
        daemon.do("next")
        daemon.wait_for_colour(COLOURS[1])

    def test_a_fax_keeps_its_shape(self):
        frame = self.render(self.write("a.tif", saved(Image.new("1", (40, 20), 1), "TIFF", dpi=(200, 100))), size="80x40")
        self.assertEqual(frame.all(axis=2).sum(), 40 * 40)

    def test_a_pdf_may_have_something_before_it(self):
        self.assertPatches({"bom.pdf": b"\xef\xbb\xbf\r\n" + pdf(), "download": b"<br>Notice: line 3\n" * 40 + pdf()}, 1)

    def test_a_pdf_is_cut_as_a_printer_would(self):
        trim, sheet = "/TrimBox[360 20 40 200]", "/MediaBox[-10 0 500 260]"
        files = {f"{turn}.pdf": pdf(trim, f"{sheet}/Rotate {turn}") for turn in (0, 90, 180, -90)}
        files["cropped.pdf"] = pdf(f"{trim}/CropBox[30 10 400 210]", sheet)
        for turns, frame in zip((0, -1, 2, 1, 0), self.frames(self.slides(files), len(files), "320x320")):
            self.assertSamePicture(frame[1::317, 1::317], numpy.rot90(PATCHES, turns), 6)

    def test_a_pdf_with_a_password_says_so(self):
        self.assertIn("needs a password", self.verdicts({"a.pdf": fixture("password.pdf")})["a.pdf"])

    @needs_video
    def test_animated_png_avif_and_jpeg_xl_move_and_loop(self):
        stills = [Image.new("RGB", (64, 36), colour) for colour in COLOURS[:3]]
        files = {"a.png": saved(stills[0], "PNG", save_all=True, append_images=stills[1:], duration=500), "a.avif": fixture("anim.avif")}
        files["a.jxl"] = fixture("anim.jxl")
        for name, data in files.items():
            with self.subTest(name=name):
                frames = self.frames(self.write(name, data), 4, "64x36", fps=1 / 0.55)
                self.assertSamePicture(numpy.array([centre(frame) for frame in frames]), numpy.array([*COLOURS[:3], COLOURS[0]]), 8)


class Verdicts(Stills):
    def test_odd_but_whole_files_play(self):
        plain, progressive = saved(patches(), "JPEG"), saved(patches(), "JPEG", progressive=True)
        frame = plain.index(b"\xff\xc0") + 5
        files = {
            "no-end.jpg": plain[:-2],
            "half-an-end.jpg": plain[:-1],
            "no-end-progressive.jpg": progressive[:-2],
            "trailer.jpg": plain + b"MotionPhoto_Data" + bytes(5000),
            "late-height.jpg": plain[:frame] + b"\0\0" + plain[frame + 2 : -2] + b"\xff\xdc" + shorts(4, 48) + b"\xff\xd9",
            "no-end.png": saved(patches(), "PNG")[:-12],
            "no-end.gif": saved(patches(), "GIF")[:-1],
            "palette.bmp": saved(patches((62, 48)).quantize(4), "BMP"),
            "alpha.bmp": saved(patches().convert("RGBA"), "BMP"),
        }
        self.assertPatches(files, 4)
        self.assertEqual(set(self.verdicts(files).values()), {""})

    @needs_video
    def test_a_lossless_jpeg_plays(self):
        plain = self.converted("ffmpeg", "-i", "in.png", "-c:v", "ljpeg", "-pix_fmt", "bgr24", "x.jpg")
        self.assertPatches({"a.jpg": plain}, 1)
        exif = Image.Exif()
        exif[0x0112] = 3
        turned = plain[:2] + b"\xff\xe1" + shorts(len(exif.tobytes()) + 2) + exif.tobytes() + plain[2:]
        self.assertSamePicture(quarters(self.frames(self.slides({"b.jpg": turned}), 1)[0]), PATCHES[::-1, ::-1], 1)

    def test_check_says_what_an_odd_file_is_and_names_it_once(self):
        jpeg = saved(patches(), "JPEG")
        for name, data, words in (("a.pcx", saved(patches(), "PCX"), "not a JPEG, PNG"), ("a.gz", gzip.compress(b"a.jpg" + bytes(600)), "an archive"), ("a.mjpeg", jpeg * 3, "Motion JPEG")):
            self.write(name, data)
            said = self.swelter("check", name).stderr
            self.assertEqual((words in said, said.count(name)), (True, 1), said)
        self.assertEqual(self.verdicts({"two-views.jpg": jpeg * 2}), {"two-views.jpg": ""})

    def test_check_warns_of_a_transparent_picture_that_cannot_be_seen(self):
        def svg(content):
            return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 320 180">{content}</svg>'

        logo = Image.new("RGBA", (64, 48))
        logo.paste((20, 20, 30, 255), (10, 10, 30, 30))
        dark = {"text.svg": svg('<text x="20" y="90" font-size="12">Menu</text>'), "logo.png": saved(logo, "PNG")}
        light = {"white.svg": svg('<text x="20" y="90" font-size="12" fill="white">Menu</text>')}
        fine = {"black.png": saved(logo.convert("RGB"), "PNG"), "empty.svg": svg(""), "panel.svg": svg('<rect width="320" height="180" rx="20"/><circle cx="90" cy="90" r="9" fill="red"/>')}
        verdicts = self.verdicts(dark | light | fine)
        self.assertEqual([name for name in verdicts if verdicts[name]], list(dark))
        self.assertIn('"background: white"', verdicts["text.svg"])
        said = self.swelter("check", self.show({"defaults": {"background": "white"}, "slides": list(verdicts)})).stderr
        self.assertRegex(said, r'\A.*white\.svg: .*"background: black"\n\Z')

    def test_a_file_that_lacks_pixels_is_refused_at_any_size_even_where_they_do_not_show(self):
        tall = photograph(64, 1024)
        progressive, png = saved(tall, "JPEG", progressive=True), saved(tall, "PNG")
        files = {f"a.{kind}": saved(tall, kind)[:-40] for kind in ("jpeg", "png", "gif", "webp", "bmp", "ppm", "tiff")}
        files |= {name: fixture(name)[:-4] for name in ("p3.jxl", "hlg.jxl", "p3-nclx.avif")}
        files["anim.jxl"] = (whole := fixture("anim.jxl"))[: len(whole) // 2]
        files |= {"scans.jpg": progressive[: progressive.rindex(b"\xff\xda")], "zeros.jpg": files["a.jpeg"] + bytes(40), "half.png": png[: len(png) * 9 // 10]}
        files["hole.jpg"] = files["a.jpeg"][:-400] + b"\xff\xd9"
        for name, verdict in self.verdicts(files).items():
            self.assertIn("incomplete", verdict, name)
        show = self.slides(files, "cover")
        for size in ("64x16", "16x256"):
            said = self.swelter("render", show, "-o", "a.png", "--size", size).stderr
            self.assertEqual([name for name in files if f"{name}: " not in said], [], said)

    def test_a_png_is_refused_if_its_pixels_are_damaged_but_not_if_its_comment_is(self):
        png = saved(patches(), "PNG", compress_level=0)
        middle, pixels_at = len(png) // 2, png.index(b"IDAT") - 4
        damaged = {f"{at}.png": png[:at] + bytes([png[at] ^ 0x80]) + png[at + 1 :] for at in (middle, len(png) - 13)}
        for name, verdict in self.verdicts(damaged).items():
            self.assertIn("damaged", verdict, name)
        comment = chunk(b"tEXt", b"Comment\0a")[:-4] + bytes(4)
        self.assertPatches({"before.png": png[:pixels_at] + comment + png[pixels_at:], "after.png": png[:-12] + comment + png[-12:]}, 0)

    def test_a_file_given_in_place_of_a_config_is_known_by_content(self):
        result = self.swelter("check", self.write("picture.dat", saved(patches(), "BMP")))
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        self.assertIn("a PowerPoint presentation", self.swelter("check", self.write("a.pptx", archive("ppt/presentation.xml"))).stderr)
        for start in ("BM: 1", "#   free", "# %PDF-1.4", "<<: {}"):
            self.assertNotIn("One loop", self.swelter("check", self.write("show.conf", f"{start}\nslides: 3: 4\n")).stdout)
            self.assertRegex(self.swelter("check", "show.conf").stderr, r"show.conf:2:\d+")
