"""Clips as cameras, phones, editors and office tools make them."""

import re
import struct
import subprocess

import numpy
from PIL import Image, ImageCms

from e2e.harness import BLUE, BUILD, GREEN, RED, SOURCE, centre, wait_for
from e2e.test_formats import manual_table
from e2e.test_video import H264, HEIGHT, SIZE, WIDTH, ClipCase, number_in, numbered

PATCHES = numpy.array([(200, 40, 40), (40, 160, 60), (40, 60, 200), (224, 172, 140), (128, 128, 128), (0, 0, 0), (255, 255, 255), (255, 255, 255)])
TO_BT2020 = numpy.array([(0.6274, 0.3293, 0.0433), (0.0691, 0.9195, 0.0114), (0.0164, 0.0880, 0.8956)])
TO_P3 = numpy.array([(0.8225, 0.1775, 0), (0.0332, 0.9668, 0), (0.0171, 0.0724, 0.9105)])
HEVC = ["-c:v", "libx265", "-preset", "ultrafast", "-x265-params", "log-level=none:lossless=1"]
AV1 = ["-c:v", "libaom-av1", "-cpu-used", "8", "-crf", "10"]
SOUND = ["-f", "lavfi", "-i", "sine=d=4"]
CONTAINERS = {
    "a.mts": [*H264, "-f", "mpegts", "-mpegts_m2ts_mode", "1", "-output_ts_offset", "5000"],
    "b.ts": [*SOUND, "-c:v", "mpeg2video", "-bf", "2"],
    "c.mpg": [*SOUND, "-c:v", "mpeg2video", "-bf", "2"],
    "d.avi": ["-c:v", "mjpeg"],
    "e.avi": H264,
    "f.avi": ["-c:v", "mpeg4", "-bf", "2"],
    "g.wmv": [*SOUND, "-c:v", "wmv2"],
    "h.ogv": ["-c:v", "libtheora"],
    "i.flv": H264,
    "j.mov": ["-c:v", "prores"],
    "k.mp4": [*H264, "-movflags", "frag_keyframe+empty_moov", "-output_ts_offset", "7"],
    "l.h264": H264,
    "m.mp4": ["-c:v", "mpeg4", "-output_ts_offset", "7"],
}


def linear(colours):
    shares = colours / 255
    return numpy.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)


def srgb(light):
    return numpy.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)


def hlg(nits):
    """BT.2100, for a display of 1000 cd/m²."""
    light = nits / 1000
    scene = light / numpy.maximum(light @ (0.2627, 0.6780, 0.0593), 1e-9)[:, None] ** (1 / 6)
    return numpy.where(scene <= 1 / 12, numpy.sqrt(3 * scene), 0.17883277 * numpy.log(numpy.maximum(12 * scene - 0.28466892, 1e-9)) + 0.55991073)


def pq(nits):
    power = (nits / 10000) ** (2610 / 16384)
    return ((3424 / 4096 + 2413 / 128 * power) / (1 + 2392 / 128 * power)) ** (2523 / 32)


def with_box(data, box):
    """Adds a box to the sample entry of an MP4 whose index comes last."""
    data = bytearray(data)
    at = data.rindex(b"moov")
    for name in (b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsd", None):
        at = data.index(name, at) if name else at + 16
        (size,) = struct.unpack_from(">I", data, at - 4)
        struct.pack_into(">I", data, at - 4, size + len(box) + 4)
    data[at - 4 + size : at - 4 + size] = struct.pack(">I", len(box) + 4) + box
    return bytes(data)


def p3_profile():
    """sRGB's, with the colorants of Display P3."""
    data = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    for tag, xyz in {b"rXYZ": (0.5151, 0.2412, -0.0011), b"gXYZ": (0.2920, 0.6922, 0.0419), b"bXYZ": (0.1571, 0.0666, 0.7841)}.items():
        (offset,) = struct.unpack_from(">I", data, data.index(tag) + 4)
        struct.pack_into(">3i", data, offset + 8, *(round(value * 65536) for value in xyz))
    return bytes(data)


def flat(colour, width=WIDTH, height=HEIGHT, count=10):
    return numpy.broadcast_to(colour, (count, height, width, 3))


class FileCase(ClipCase):
    def ffmpeg(self, *arguments, data=None):
        return subprocess.run(["ffmpeg", "-v", "error", "-y", *arguments], input=data, cwd=self.folder, check=True, stdout=subprocess.PIPE).stdout

    def encoded(self, name, frames, *options, fps=10):
        return (self.folder / self.clip(name, frames, *options, fps=fps)).read_bytes()

    def looping(self, name, more=""):
        return self.show(f"slides: [{{image: {name}, duration: 1h{more}}}]")


class Colour(FileCase):
    def stripes(self, name, signal, matrix, *options):
        """`signal` has a row of red, green and blue from 0 to 1 for each of eight stripes."""
        frame = numpy.broadcast_to((signal * 65535).round().astype("<u2").repeat(WIDTH // 8, axis=0), (HEIGHT, WIDTH, 3))
        convert = f"scale=out_color_matrix={matrix}:flags=accurate_rnd+full_chroma_int,format=yuv420p10le"
        # From version 7, the encoder takes these from the frames.
        for tag in {"-color_primaries", "-color_trc"} & set(options):
            convert += f",setparams={tag[1:]}={options[options.index(tag) + 1]}"
        self.ffmpeg("-f", "rawvideo", "-pix_fmt", "rgb48le", "-s", SIZE, "-i", "-", "-vf", convert, *options, name, data=frame.tobytes())
        return (self.folder / name).read_bytes()

    def shown(self, name, scale=1):
        return self.render(name, size=f"{WIDTH * scale}x{HEIGHT * scale}")[30, 8 * scale :: 16 * scale]

    def test_hlg_and_pq_keep_their_colours_and_their_highlights(self):
        nits = linear(PATCHES) @ TO_BT2020.T * 203
        nits[-1] = 1000
        for transfer, number, curve in (("arib-std-b67", 18, hlg), ("smpte2084", 16, pq)):
            tags = ["-color_primaries", "bt2020", "-color_trc", transfer, "-colorspace", "bt2020nc"]
            tagged = self.stripes("stream.mp4", curve(nits), "bt2020", *HEVC, *tags)
            self.write("stream.mp4", tagged.replace(b"colr", b"free"))
            plain = self.stripes("plain.mp4", curve(nits), "bt2020", *HEVC)
            self.write("nclx.mp4", with_box(plain, b"colrnclx" + struct.pack(">3HB", 9, number, 9, 0)))
            for name, scale in (("stream.mp4", 1), ("nclx.mp4", 2)):
                with self.subTest(transfer=transfer, name=name):
                    shown = self.shown(name, scale)
                    self.assertSamePicture(shown[:6], PATCHES[:6], 8)
                    self.assertSamePicture(shown[6:], numpy.array([[234] * 3, [254] * 3]), 4)

    def test_wide_colours_by_tag_and_by_profile(self):
        p3 = srgb(linear(PATCHES) @ TO_P3.T)
        self.stripes("p3.mkv", p3, "bt709", *HEVC, "-color_primaries", "smpte432", "-color_trc", "iec61966-2-1", "-colorspace", "bt709")
        plain = self.stripes("plain.mp4", p3, "bt601", *HEVC)
        self.write("icc.mp4", with_box(plain, b"colrprof" + p3_profile()))
        wide = ((PATCHES / 255) ** 2.4 @ TO_BT2020.T) ** (1 / 2.4)
        self.stripes("2020.mp4", wide, "bt2020", *HEVC, "-color_primaries", "bt2020", "-color_trc", "bt2020-10", "-colorspace", "bt2020nc")
        for name in ("p3.mkv", "icc.mp4", "2020.mp4"):
            with self.subTest(name=name):
                self.assertSamePicture(self.shown(name), PATCHES, 6)
        self.write("bad.mp4", with_box(plain, b"colrprof" + p3_profile()[:100]))
        self.assertSamePicture(self.shown("bad.mp4"), self.shown("plain.mp4"))

    def test_dolby_vision_plays_only_with_a_base_layer(self):
        tags = ["-color_primaries", "bt2020", "-color_trc", "arib-std-b67", "-colorspace", "bt2020nc"]
        base = self.stripes("a.mp4", hlg(linear(PATCHES) @ TO_BT2020.T * 203), "bt2020", *HEVC, *tags)
        for name, box, profile, compatible in (("8.4.mp4", b"dvvC", 8, 4), ("5.mp4", b"dvcC", 5, 0)):
            self.write(name, with_box(base, box + struct.pack(">BBHB19x", 1, 0, profile << 9 | 0b101, compatible << 4)))
        self.assertSamePicture(self.shown("8.4.mp4")[:6], PATCHES[:6], 8)
        self.assertIn("export it as HLG", self.swelter("check", "5.mp4").stderr)


class Formats(FileCase):
    def test_each_container_lasts_loops_and_seeks(self):
        for name, options in CONTAINERS.items():
            with self.subTest(name=name):
                self.clip(name, numbered(100), *options, "-q:v", "4", fps=25)
                # After ten laps: the last frame, two seeks back, the first frame, and a seek forward.
                self.assertEqual(self.numbers(self.looping(name), "--at", "43.98", "--frames", "5", fps=1 / 2.68), [99, 66, 33, 0, 67])

    def test_every_name_in_the_manual_plays_from_a_folder(self):
        special = {
            ".3gp": ["-c:v", "h263", "-s", "128x96"],
            ".m4v": H264,
            ".webm": ["-c:v", "libvpx"],
            ".mxf": ["-c:v", "dnxhd", "-profile:v", "dnxhr_lb", "-s", "256x144", "-pix_fmt", "yuv422p"],
            ".dv": ["-s", "720x576", "-pix_fmt", "yuv420p"],
            ".mov": ["-c:v", "qtrle"],
            ".mkv": ["-c:v", "ffv1"],
            ".hevc": HEVC,
            ".y4m": ["-pix_fmt", "yuv420p"],
            ".mod": ["-f", "vob"],
            ".tod": ["-f", "mpegts"],
        }
        names = " ".join(row[1] for row in manual_table("Clips")).replace("`", "").split()
        (self.folder / "in").mkdir()
        outputs = [word for index, name in enumerate(names) for word in (*special.get(name, []), "-q:v", "2", f"in/{index}{name}")]
        self.ffmpeg("-f", "rawvideo", "-pix_fmt", "rgb24", "-s", SIZE, "-i", "-", *outputs, data=numbered(6)[1:].astype(numpy.uint8).tobytes())
        show = self.show("defaults: {transition: cut, fit: stretch}\nslides: [in]")
        self.assertGreater(len(names), 15)
        self.assertEqual(self.numbers(show, "--at", "0.02", "--frames", 5 * len(names), fps=25), [1, 2, 3, 4, 5] * len(names))

    def test_every_codec_in_the_manual_plays(self):
        encoders = {
            "H.263": "h263", "H.264": "libx264", "HEVC": "libx265 -x265-params log-level=none", "AV1": "libaom-av1 -cpu-used 8", "VP8": "libvpx", "VP9": "libvpx-vp9",
            "MPEG-1": "mpeg1video", "MPEG-2": "mpeg2video", "MPEG-4": "mpeg4", "Microsoft MPEG-4": "msmpeg4", "Microsoft Video 1": "msvideo1", "Motion JPEG": "mjpeg",
            "JPEG 2000": "jpeg2000", "DV": "dvvideo -s 720x576 -pix_fmt yuv420p", "Theora": "libtheora", "Windows Media Video": "wmv2", "ProRes": "prores",
            "DNxHR": "dnxhd -profile:v dnxhr_lb -s 256x144 -pix_fmt yuv422p", "CineForm": "cfhd", "QuickTime Animation": "qtrle", "Apple Video": "rpza", "Cinepak": "cinepak -s 16x16",
            "Sorenson Video": "svq1", "Sorenson Spark": "flv", "Hap": "hap", "FFV1": "ffv1", "HuffYUV": "huffyuv", "Ut Video": "utvideo", "MagicYUV": "magicyuv",
            "SpeedHQ": "speedhq", "PNG": "png", "uncompressed": "r210",
        }
        untried = {"VP6", "VC-1", "DNxHD", "Apple Intermediate", "TechSmith"}
        manual = " ".join((SOURCE / "docs/formats.md").read_text().split())
        self.assertEqual(set(re.split(", | or ", re.search("The video in them may be (.*?), up to 8K", manual)[1])), set(encoders) | untried)
        (self.folder / "in").mkdir()
        outputs = [word for index, (name, options) in enumerate(encoders.items()) for word in ("-c:v", *options.split(), f"in/{index}.{'mkv' if name[:2] in ('VP', 'AV', 'Th') else 'mov'}")]
        self.ffmpeg("-f", "rawvideo", "-pix_fmt", "rgb24", "-s", "128x96", "-i", "-", *outputs, data=flat(RED, 128, 96, 2).astype(numpy.uint8).tobytes())
        result = self.swelter("check", "in")
        self.assertEqual((result.stderr, len(re.findall(r"\.m[ok]v", result.stdout))), ("", len(encoders)))

    def test_the_default_track_plays(self):
        self.clip("a.mp4", flat(RED), *H264)
        self.clip("b.mp4", flat(BLUE), *H264)
        self.ffmpeg("-i", "a.mp4", "-i", "b.mp4", "-map", "0", "-map", "1", "-c", "copy", "-disposition:0", "0", "-disposition:1", "default", "two.mp4")
        self.assertSamePicture(numpy.array(centre(self.render("two.mp4"))), numpy.array(BLUE), 4)

    def test_a_long_recording_is_measured_by_its_end(self):
        self.clip("a.ts", numbered(100), *SOUND, *H264, "-muxrate", "80M", fps=25)
        self.assertGreater((self.folder / "a.ts").stat().st_size, 32 << 20)
        self.assertEqual(self.numbers(self.looping("a.ts"), "--at", "43.94", "--frames", "3", fps=25), [98, 99, 0])

    def test_recordings_that_were_cut_and_joined(self):
        first = self.encoded("a.ts", numbered(24), *H264, "-sc_threshold", "0")
        second = self.encoded("b.ts", numbered(40)[30:], *H264)
        self.write("joined.ts", first[188 * 6 :] + second)
        self.assertEqual(self.numbers("joined.ts"), [*range(12, 24), *range(30, 40)])

    def test_a_frame_of_another_shape_is_not_stretched(self):
        wide = self.encoded("a.ts", flat(RED), *H264)
        self.write("both.ts", wide + self.encoded("b.ts", flat(BLUE, 36, 36), *H264, "-flags", "+ildct"))
        frames = self.film(self.looping("both.ts", ", background: '#00ff00'"), "--at", "0.05", "--frames", "4", fps=2)
        self.assertSamePicture(frames[1][36, [2, 64]], numpy.array([RED, RED]), 4)
        self.assertSamePicture(frames[3][36, [26, 29, 98, 101]], numpy.array([(0, 255, 0), BLUE, BLUE, (0, 255, 0)]), 4)

    def test_interlaced_clips_have_no_comb(self):
        frames = numpy.zeros((6, HEIGHT, WIDTH, 3))
        for index, frame in enumerate(frames):
            frame[0::2, 20 * index : 20 * index + 8] = frame[1::2, 20 * index + 10 : 20 * index + 18] = 255
        by_frame, by_container = ["-flags", "+ildct+ilme", "-top", "1"], ["-vf", "setfield=tff", "-field_order", "tt"]
        clips = {
            "a.mp4": [*H264, "-qp", "4", *by_frame],
            "b.mpg": ["-c:v", "mpeg2video", "-q:v", "2", *by_frame],
            "c.mkv": ["-c:v", "huffyuv", "-pix_fmt", "yuv422p", *by_container],
            "d.mov": ["-c:v", "mjpeg", "-q:v", "2", *by_container],
        }
        for name, options in clips.items():
            self.clip(name, frames, *options, fps=25)
            shown = self.film(name, fps=25)
            self.assertEqual(len(shown), 6)
            for index, frame in enumerate(shown[1:-1], 1):
                self.assertEqual(frame[30:32, [20 * index + 4, 20 * index + 14], 1].round(-2).clip(0, 200).tolist(), [[200, 0]] * 2, name)

    def test_an_interlaced_png_keeps_its_rows(self):
        frames = numpy.zeros((3, HEIGHT, WIDTH, 3))
        frames[0, ::2] = frames[1, 1::2] = frames[2, ::2] = 255
        self.clip("a.apng", frames, "-flags", "+ildct", "-pix_fmt", "rgb24")
        self.assertSamePicture(self.render("a.apng", size=SIZE), frames[0])

    def test_every_mirroring_and_turn_is_as_ffmpeg_shows_it(self):
        corners = numpy.array([[RED, GREEN], [BLUE, (255, 255, 255)]]).repeat(32, axis=0).repeat(32, axis=1)
        data = bytearray(self.encoded("a.mp4", corners[None], *H264))
        for a, b, c, d in ((-1, 0, 0, 1), (1, 0, 0, -1), (0, 1, 1, 0), (0, -1, -1, 0), (-1, 0, 0, -1), (0, -1, 1, 0)):
            struct.pack_into(">5i", data, data.index(b"tkhd") + 44, a << 16, b << 16, 0, c << 16, d << 16)
            self.write("a.mp4", bytes(data))
            theirs = numpy.frombuffer(self.ffmpeg("-i", "a.mp4", "-f", "rawvideo", "-pix_fmt", "rgb24", "-"), numpy.uint8).reshape(64, 64, 3)
            self.assertSamePicture(self.render("a.mp4", size="64x64")[16::32, 16::32], theirs[16::32, 16::32], 4)

    def test_animations_and_clips_keep_their_transparency_and_timing(self):
        frames = [Image.new("RGBA", (64, 36), (*colour, 255)) for colour in (RED, GREEN, BLUE)]
        for frame in frames:
            frame.paste((255, 0, 255, 0), (0, 0, 16, 36))
        frames[0].save(self.folder / "a.png", save_all=True, append_images=frames[1:], duration=[100, 300, 200])
        for number, index in enumerate((0, 1, 1, 1, 2, 2)):
            frames[index].save(self.folder / f"{number}.png")
        even = ["-r", "10", "-i", "%d.png"]
        self.ffmpeg(*even, "-filter_complex", "split[c][t];[t]alphaextract[a]", "-map", "[c]", "-map", "[a]", *AV1, "-pix_fmt:0", "yuv420p", "b.avif")
        self.ffmpeg(*even, "-c:v", "libvpx-vp9", "-pix_fmt", "yuva420p", "c.webm")
        self.ffmpeg(*even, "-c:v", "prores_ks", "-pix_fmt", "yuva444p10le", "d.mov")
        for name in ("a.png", "b.avif", "c.webm", "d.mov"):
            with self.subTest(name=name):
                shown = numpy.array(self.film(self.looping(name, ", background: '#404040'"), "--at", "0.05", "--frames", "8"))
                self.assertSamePicture(shown[:, 36, 90], numpy.array([RED, GREEN, GREEN, GREEN, BLUE, BLUE, RED, GREEN]), 6)
                self.assertSamePicture(shown[:, 36, 10], numpy.full((8, 3), 64), 2)
        # As a GIF does, it lasts as long as a still.
        self.assertEqual(len(self.film(self.show("defaults: {duration: 2s}\nslides: [a.png]"), fps=2)), 4)

    def test_what_cannot_play_has_one_verdict(self):
        (self.folder / "in").mkdir()
        self.clip("in/old.mov", numbered(1), "-c:v", "smc")
        self.ffmpeg(*SOUND, "-t", "0.1", "in/sound.mp4")
        self.clip("in/locked.mp4", numbered(2), *H264, "-encryption_scheme", "cenc-aes-ctr", "-encryption_key", "1" * 32, "-encryption_kid", "2" * 32)
        verdicts = {"old.mov": "QuickTime Graphics", "sound.mp4": "no video track", "locked.mp4": "copy-protected"}
        daemon = self.start(self.show("slides: [in]"))
        for name, words in verdicts.items():
            for command in (["check"], ["render", "-o", "a.png"]):
                result = self.swelter(*command, f"in/{name}")
                self.assertEqual((result.returncode, words in result.stderr), (1, True), result.stderr)
            wait_for(lambda words=words: words in daemon.log(), words)

    def test_check_tells_of_a_clip_that_was_cut_short(self):
        noise = numpy.random.default_rng(0).integers(0, 255, (30, 36, 64, 3))
        for name in ("a.mp4", "b.mkv", "c.avi"):
            whole = self.encoded(name, noise, *H264, "-movflags", "faststart")
            self.assertEqual(self.swelter("check", name).stderr, "")
            self.write(name, whole[: len(whole) // 2])
            self.assertIn("breaks off", self.swelter("check", name).stderr)
        whole = self.encoded("d.mp4", noise, *H264)
        for end in (len(whole) // 2, whole.rindex(b"stsd") - 4):
            self.write("d.mp4", whole[:end])
            self.assertRegex(self.swelter("check", "d.mp4").stderr, r"\Ad\.mp4: a damaged or incomplete video")

    def test_check_tells_of_a_matrix_that_is_not_converted(self):
        self.clip("a.mp4", flat(RED), *H264, "-bsf:v", "h264_metadata=matrix_coefficients=8")
        self.assertIn("false colours", self.swelter("check", "a.mp4").stderr)


class Hardware(FileCase):
    def setUp(self):
        super().setUp()
        self.clip("a.mp4", numbered(50), *H264)
        self.config = self.show("defaults: {hardware_decoding: true}\nslides: [{video: a.mp4, duration: 1h}]")

    def standin(self, plan):
        return {"STANDIN_DECODER": plan, "LD_PRELOAD": str(BUILD / "tests/media/standin_decoder.so"), "ASAN_OPTIONS": "verify_asan_link_order=0"}

    def play(self, show, env):
        """Checks every frame of a lap and a bit, and gives the log."""
        result = self.swelter("render", show, "-o", "f-%03d.png", "--size", SIZE, "--fps", 10, "--frames", 53, env=env)
        self.assertEqual(result.returncode, 0, result.stderr)
        shown = [number_in(numpy.asarray(Image.open(path))[0]) for path in sorted(self.folder.glob("f-*.png"))]
        self.assertEqual(shown, [*range(50), 0, 1, 2])
        return result.stderr

    def test_it_is_off_by_default(self):
        self.assertNotIn("hardware", self.play(self.looping("a.mp4"), self.standin("0 crash")))

    def test_without_a_device_for_it_the_log_says_why(self):
        self.clip("a.mp4", numbered(50), "-c:v", "libx264", "-pix_fmt", "yuv444p10le")
        self.assertRegex(self.play(self.config, {}), r"a\.mp4: decoded in software.*VA-API")

    def test_no_frame_is_lost_when_it_fails(self):
        for plan, reason in (("999 error", r"\A(?!(?s:.*)software)"), ("0 error", "0.0 s: Input/output"), ("18 error", "1.7 s: Input/output"), ("18 end", "1.7 s: it ends"), ("18 damage", "1.7 s: its frames"), ("50 error", "V4L2 failed"), ("0 crash", "crashed")):
            with self.subTest(plan=plan):
                log = self.play(self.config, self.standin(plan))
                self.assertRegex(log, reason)

    def test_the_clip_keeps_its_own_colour_tags(self):
        self.clip("a.mp4", flat(GREEN), *H264, "-color_primaries", "smpte432", "-color_trc", "iec61966-2-1", "-colorspace", "bt470bg")
        self.assertSamePicture(self.render(self.config, "--at", "0.5", env=self.standin("999 error")), self.render("a.mp4"), 1)

    def test_a_long_last_frame_is_no_failure_but_frames_without_times_are(self):
        self.clip("a.mkv", numbered(5), *SOUND, *H264)
        self.clip("a.avi", numbered(5), "-c:v", "libx264", "-pix_fmt", "yuv420p")
        for name, falls_back in (("a.mkv", False), ("a.avi", True)):
            show = self.show(f"defaults: {{hardware_decoding: true}}\nslides: [{name}]")
            result = self.swelter("render", show, "-o", "f-%d.png", "--size", SIZE, "--fps", 10, "--frames", 5, env=self.standin("999 error"))
            self.assertEqual((result.returncode, "in software" in result.stderr), (0, falls_back), result.stderr)

    def test_after_a_crash_the_clip_comes_back_in_software(self):
        self.clip("a.mp4", numpy.concatenate([flat(RED, count=15), flat(BLUE, count=600)]), *H264)
        daemon = self.start(self.config, env=self.standin("8 crash"))
        daemon.wait_for_picture(lambda shot: centre(shot)[2] > 150)
        self.assertEqual(daemon.log().count("decoded in software"), 1)
