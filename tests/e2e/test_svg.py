"""SVG as design tools save it: each is drawn as its plain equivalent is, or `check` names it."""

import base64
import gzip
import io
import os
import struct
import unittest
import zlib
from pathlib import Path

import numpy
from PIL import Image

from e2e.harness import SOURCE, WHITE, centre, pixels
from e2e.loading import LoadingCase

FIXTURES = SOURCE / "tests/fixtures/svg"
BRICK = (200, 40, 40)
FULL = '<rect width="320" height="180" {}/>'
GLOW = (
    '<filter id="f" filterUnits="userSpaceOnUse" x="-200" y="-200" width="720" height="580"><feGaussianBlur stdDeviation="20"/></filter>'
    '<rect x="-50%" y="-160" width="200%" height="500" filter="url(#f)"/>'
)
# Its only letter is O, a square of 0.8 em that stands on the baseline.
BLOCK = (FIXTURES / "block.ttf").read_bytes()


def svg(content, root=""):
    return f'<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" viewBox="0 0 320 180" {root}>{content}</svg>'


def data(content, kind):
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def encoded(kind, image=None, **options):
    file = io.BytesIO()
    (image or Image.new("RGB", (32, 18), BRICK)).save(file, kind, **options)
    return file.getvalue()


def picture(link):
    return f'<image xlink:href="{link}" width="320" height="180"/>'


def woff(font):
    count = struct.unpack_from(">H", font, 4)[0]
    entries, body, start = b"", b"", 44 + 20 * count
    for index in range(count):
        tag, checksum, offset, size = struct.unpack_from(">4sIII", font, 12 + 16 * index)
        table = min(font[offset : offset + size], zlib.compress(font[offset : offset + size]), key=len)
        entries += struct.pack(">4sIIII", tag, start + len(body), len(table), size, checksum)
        body += table + bytes(-len(table) % 4)
    return struct.pack(">4s4sIHHI24x", b"wOFF", font[:4], start + len(body), count, 0, len(font)) + entries + body


def face(link, family="Own", more=""):
    return f"<style>@font-face{{font-family:'{family}';src:url({link});{more}}}</style>"


def letters(content, attributes='x="20" y="100"'):
    return face(data(BLOCK, "font/ttf")) + f'<text font-family="Own" font-size="50" {attributes}>{content}</text>'


def squares(*corners):
    return "".join(f'<rect x="{x}" y="{y}" width="40" height="40"/>' for x, y in corners)


class SvgCase(LoadingCase):
    def files(self, documents):
        return [self.write(f"{index}.svg", document).name for index, document in enumerate(documents)]

    def frames(self, slides, size="320x180", background="white"):
        show = self.show({"defaults": {"duration": 1, "transition": "cut", "background": background}, "slides": slides})
        result = self.swelter("render", show, "-o", "f-%d.png", "--size", size, "--fps", 1, "--frames", len(slides))
        self.assertEqual(result.returncode, 0, result.stderr)
        return [pixels(self.folder / f"f-{index}.png") for index in range(len(slides))]

    def warnings(self, slides):
        result = self.swelter("check", self.show({"slides": slides, "defaults": {"background": "lime"}}))
        self.assertEqual(result.returncode, 0, result.stderr)
        return ["\n".join(line for line in result.stderr.splitlines() if f"{Path('/') / slide}: " in line) for slide in slides]


class Svg(SvgCase):
    def assertDrawnAs(self, pairs, background="white"):
        """Each first drawing looks like its second, which is not blank, and gets no warning."""
        documents = list(dict.fromkeys(drawing for pair in pairs for drawing in pair))
        names = self.files(drawing if isinstance(drawing, bytes) or drawing.endswith("</svg>") else svg(drawing) for drawing in documents)
        frames = dict(zip(documents, self.frames(names, background=background)))
        self.assertEqual(set(self.warnings([names[documents.index(first)] for first, _ in pairs])), {""})
        for first, second in pairs:
            with self.subTest(drawing=first[-250:]):
                self.assertTrue((frames[second] != WHITE).any())
                self.assertLess((numpy.abs(frames[first] - frames[second]).max(axis=2) > 70).sum(), 20)

    def test_backgrounds(self):
        brick = FULL.format('fill="#c82828"')
        roots = ["background-color: rgb(200, 40, 40);", "background: #c82828 none", "background: red; background-color: light-dark(#c82828, #000)"]
        sheets = ["svg{background:#c82828} rect{fill:blue}", ":root{--b:#c82828;background:var(--b)}", "@media screen{svg{background:#c82828}}"]
        self.assertDrawnAs(
            [(svg("", f'style="{root}"'), brick) for root in roots]
            + [(f"<style>{sheet}</style>", brick) for sheet in sheets]
            + [(svg("", 'style="BACKGROUND: #C82828"'), brick)]
            + [(svg("", 'style="background: transparent"'), FULL.format('fill="blue"'))],
            background="blue",
        )

    def test_variables(self):
        self.write("theme.css", "\ufeff:root { --c: #c82828 }")
        used = FULL.format('class="a b" fill="var(--c)"')
        drawings = [
            f"<style>:root{{--c:#c82828}}</style>{used}",
            f"<style>@import 'theme.css';</style>{used}",
            f'<g style="--c:#c82828">{used}</g><g style="--c:blue"/>',
            f"<style>g > .a.b{{--c:#c82828}} .a{{--c:blue}} /* .b{{--c:blue!important}} */</style><g>{used}</g>",
            f"<style>svg{{--c:#c82828}} @media (prefers-color-scheme: dark){{svg{{--c:blue}}}}</style>{used}",
            f'<g style="--d:200, 40, 40;--c:rgb(var(--d))"><g style="--d:0,0,255">{used}</g></g>',
            f'<g fill="#c82828" style="--c:var(--d);--d:var(--c)">{used}</g>',
            f'<defs><g id="a">{used}</g></defs><use href="#a" style="--c:blue"/><use xlink:href="#a" style="--c:#c82828"/>',
            "<style>rect:first-of-type{fill:var(--no, var(--nor, #c82828)) !important}</style>" + FULL.format('style="fill:blue"'),
            FULL.format('style="--c:#c82828;fill:VAR(--c)"'),
            f'<g style="--c:#c82828">{used}<use href="#b"/></g><g id="b" style="--d:1"><use href="#b"/></g>',
            '<style media="print">rect{fill:blue}</style><style media="(prefers-color-scheme: dark)">rect{fill:blue}</style>'
            + FULL.format('fill="#c82828"'),
            "<style>.a{fill:#c82828} :is(rect,circle){fill:blue}</style>" + FULL.format('class="a"'),
            "<style>:is(rect,circle){fill:#c82828}</style>" + FULL.format(""),
            FULL.format('style="fill:#c82828;fill:color(display-p3 0.7 0.2 0.2)"'),
        ]
        self.assertDrawnAs([(drawing, FULL.format('fill="#c82828"')) for drawing in drawings])

    def test_pictures(self):
        self.write("my photo.webp", encoded("WEBP"))
        self.write("misnamed.png", encoded("JPEG"))
        links = [data(encoded("WEBP"), "image/webp"), data(encoded("TIFF"), "image/png"), data(encoded("GIF"), "image/gif")]
        links += [data(encoded("JPEG"), "image/png"), data(encoded("PNG"), "img/png"), "my%20photo.webp", "misnamed.png"]
        brick = FULL.format('fill="#c82828"')
        on_its_side = Image.new("RGB", (180, 320), WHITE)
        on_its_side.paste(BRICK, (0, 0, 180, 160))
        exif = Image.Exif()
        exif[0x112] = 6
        faint = encoded("WEBP", Image.new("RGBA", (32, 18), (0, 0, 0, 128)))
        self.assertDrawnAs(
            [(picture(link), brick) for link in links]
            + [
                (f'<image href="{data(encoded("PNG"), "image/png")}" width="320"/>', brick),
                (picture(data(faint, "image/webp")), FULL.format('opacity="0.5"')),
                (picture(data(encoded("JPEG", on_its_side, exif=exif), "image/jpeg")), '<rect x="160" width="160" height="180" fill="#c82828"/>'),
            ]
        )

    def test_fonts(self):
        self.write("fonts/block.woff", woff(BLOCK))
        text = '<text x="20" y="100" style="font: 50px \'{}\', serif">O</text>'
        links = [data(BLOCK, "font/ttf"), data(woff(BLOCK), "application/octet-stream"), "fonts/block.woff?v=2"]
        links += [data((FIXTURES / name).read_bytes(), "font/woff2") for name in ("block.woff2", "block.otf")]
        drawings = [face(link, "My Font") + text.format("my font") for link in links]
        self.write("fonts/own.css", "@font-face{font-family:Own;src:url(block.woff)}")
        drawings.append('<style>@import "fonts/own.css";</style>' + text.format("Own"))
        drawings.append(face(links[0], "Inter") + text.format("Inter"))
        drawings.append(face(links[0], more="font-weight:bold") + '<text x="20" y="100" font-size="50" font-weight="700" font-family="Own">O</text>')
        self.assertDrawnAs([(drawing, squares((20, 60))) for drawing in drawings])

    def test_links_are_found_from_a_folder_that_a_mac_named(self):
        self.write("cafe\u0301/a.png", encoded("PNG"))
        self.write("cafe\u0301/b.webp", encoded("WEBP"))
        for name in ("a.png", "b.webp"):
            self.write(f"cafe\u0301/{name}.svg", svg(picture(name)))
        for frame in self.frames(["caf\xe9/a.png.svg", "caf\xe9/b.webp.svg"]):
            self.assertLess(numpy.abs(frame[90, 160] - BRICK).max(), 8)

    def test_rules_match_the_elements_as_they_were_written(self):
        rules = "<style>tspan:first-child{fill:red} tspan:nth-child(2){fill:blue} tspan:last-child{stroke:none}</style>"
        coloured = squares((20, 60), (100, 60)) + f'<g fill="red">{squares((60, 60))}</g><g fill="blue">{squares((140, 60))}</g>'
        self.assertDrawnAs([(rules + letters("O<tspan>O</tspan>O<tspan>O</tspan>"), coloured)])
        drawings = [f"<style>{rule}</style>{GLOW}{FULL.format('')}" for rule in (":root>rect{fill:#c82828}", "svg{opacity:.5}")]
        child, faint = self.frames(self.files(map(svg, drawings)))
        self.assertEqual(centre(child), BRICK)
        self.assertAlmostEqual(centre(faint)[0], 128, delta=3)

    def test_a_font_stays_with_its_own_file(self):
        # The middle of the picture is inside the square, and in the hole of any ordinary O.
        text = '<text x="160" y="150" font-size="170" text-anchor="middle" font-family="Own">O</text>'
        ground = FULL.format('fill="#fff"')
        other = next(Path("/usr/share/fonts").rglob("Inter-Regular.otf")).read_bytes()
        block, plain, second = (
            self.write(f"{index}.svg", svg(ground + style + text).replace("0 0 320 180", "70 0 180 180"))
            for index, style in enumerate([face(data(BLOCK, "font/ttf")), "", face(data(other, "font/otf"))])
        )
        ask = self.loader()
        answers = [ask("picture", path) for path in (block, plain, second, block)]
        self.assertEqual(answers, ["ok 000000", "ok ffffff", "ok ffffff", "ok 000000"])

    def test_places_of_letters(self):
        plain = '<text x="20" y="100" font-family="Inter" font-size="50" {}>{}</text>'
        self.assertDrawnAs(
            [
                (letters("OOO", 'x="20 100,180" y="100 120"'), squares((20, 60), (100, 80), (180, 80))),
                (letters('\n  O<tspan dy="-20">OO</tspan> ', 'x="20" y="100" dx="0 10 0.2em"'), squares((20, 60), (70, 40), (120, 40))),
                (letters("O", 'x="20" y="100" alignment-baseline="central"'), squares((20, 75))),
                (letters("O", 'x="20" y="100" style="dominant-baseline:text-before-edge"'), squares((20, 100))),
                (letters('O<tspan baseline-shift="20">O</tspan>O'), squares((20, 60), (60, 40), (100, 60))),
                (letters("o", 'x="20" y="100" style="text-transform:uppercase"'), squares((20, 60))),
                (letters("OO", 'x="120" y="50" text-anchor="middle" transform="scale(1 2)"'), '<rect x="80" y="20" width="80" height="80"/>'),
                (plain.format("", "Open\nday"), plain.format("", "Open day")),
                (plain.format("", "A<tspan>V</tspan>ATAR"), plain.format("", "AVATAR")),
                (plain.format('word-spacing="30"', "H H"), plain.format("", 'H <tspan dx="30">H</tspan>')),
            ]
        )

    def test_letters_join_as_the_font_asks(self):
        text = '<text x="20" y="140" font-family="DejaVu Serif" font-size="150">{}</text>'
        self.assertDrawnAs([(text.format("fi"), text.format("\ufb01"))])

    def test_an_underline_reaches_the_spans_inside(self):
        text = '<text font-size="50" {}><tspan x="20" y="100">HH</tspan></text>'
        lined, bare = self.frames(self.files([svg(text.format('text-decoration="underline"')), svg(text.format(""))]))
        self.assertEqual((lined[102:, 50].min() < 128, bare[102:, 50].min()), (True, 255))

    def test_shapes(self):
        box = '<rect x="130" y="60" width="60" height="40" {}/>'
        turned = box.format('transform="rotate(45 160 90)"')
        shadow = '<filter id="f" x="-1" y="-1" width="3" height="3"><feDropShadow dx="30" dy="0" stdDeviation="0" flood-color="currentColor" color="red"/></filter>'
        self.assertDrawnAs(
            [
                (box.format('transform="rotate(45)" transform-origin="160 90"'), turned),
                (box.format('style="transform:rotate(45deg);transform-origin:center"'), turned),
                (box.format('style="transform:rotate(45deg);transform-box:fill-box;transform-origin:50% 30px"'), turned),
                (GLOW, FULL.format('fill="#000"')),
                (shadow + box.format('filter="url(#f)"'), box.format('fill="red" transform="translate(30)"') + box.format("")),
            ]
        )

    def test_live_text_stays_text_and_ignores_the_places_of_its_placeholder(self):
        text = '<style>text{{fill:var(--c,black)}}</style><text x="{}" y="100" font-size="30" dominant-baseline="middle">{}</text>'
        self.write("live.svg", svg(text.format("20 200 40", "${v}")))
        self.write("plain.svg", svg(text.format("20", "&lt;b>var(--c)&amp;amp;")))
        shows = [{"variables": {"v": "<b>var(--c)&amp;"}, "slides": [{"image": name, "background": "white"}]} for name in ("live.svg", "plain.svg")]
        live, plain = (self.render(self.show(show)) for show in shows)
        self.assertSamePicture(live, plain)
        self.assertLess(live.min(), 50)

    def test_entities_as_illustrator_writes_them(self):
        self.write("note.txt", '<rect width="320" height="180" fill="blue"/>')
        document = (
            '<?xml version="1.0"?><!DOCTYPE svg [<!ENTITY ns_svg "http://www.w3.org/2000/svg"><!ENTITY c "#c82828">'
            f'<!ENTITY st0 "--c:&c;;fill:var(--c);"><!ENTITY note SYSTEM "{self.folder}/note.txt">]>'
            '<svg xmlns="&ns_svg;" viewBox="0 0 320 180"><rect width="320" height="180" style="&st0;"/>&note;</svg>'
        )
        forms = [document, gzip.compress(document.encode()), document.encode("utf-16"), "\ufeff" + document]
        self.assertDrawnAs([(form, FULL.format('fill="#c82828"')) for form in forms])

    def test_expansion_has_limits(self):
        entities = '<!ENTITY e0 "0123456789">' + "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 30}">' for i in range(7))
        ask = self.loader()
        for content in ("<text>&e7;</text>", '<g id="&e7;"/>', f"<text>{'&e4;' * 50}</text>"):
            self.assertRegex(ask("picture", self.write("a.svg", f"<!DOCTYPE svg [{entities}]>{svg(content)}")), "^lasting: .*32 MiB")
        doubling = "--v0:0;" + "".join(f"--v{i + 1}:var(--v{i}) var(--v{i});" for i in range(60))
        drawing = svg(FULL.format('fill="var(--v60)"'), f'fill="#c82828" style="{doubling}"')
        self.assertEqual(ask("picture", self.write("b.svg", drawing)), "ok c82828")

    def test_check_names_the_rest_and_the_way_round_it(self):
        drawings = {
            '<text rotate="0 20">ab</text>': "rotate.*Figma: Outline Text",
            letters("O", 'font-variant="small-caps"'): "small-caps",
            "<text>&#x1f600;</text>": "emoji|no installed font",
            '<text writing-mode="tb">ab</text>': "writing-mode.*Illustrator",
            '<text x="1 20">\u05d0\u05d1</text>': "right-to-left",
            "<text style=\"font-feature-settings:'tnum'\">1</text>": "font-feature-settings",
            '<text><tspan opacity="0.5">a</tspan></text>': "part of a text",
            "<switch><foreignObject/><text>a</text></switch>": r"draw\.io",
            "<style>rect{animation:spin 1s}</style><rect/>": "animation.*video",
            '<rect><set attributeName="x" to="1"/></rect>': "animation",
            '<rect fill="oklch(0.5 0.2 20)"/>': "oklch.*sRGB",
            '<rect style="transform:translate(50%,0)"/>': "CSS transform",
            '<rect style="rotate:5deg"/>': "transform attribute",
            '<rect style="width:calc(1px + 2px)"/>': "calc",
            '<rect width="50vw"/>': "units",
            '<rect clip-path="circle(5px)"/>': "clipPath",
            '<g style="transform:scale(2);transform-box:fill-box"/>': "transform-box",
            "<style>svg{background:linear-gradient(red,blue)}</style>": "background",
            picture(data(encoded("PNG", Image.effect_noise((64, 64), 50))[:900], "image/png")): "embedded picture.*damaged",
            "<style>g{rect{fill:red}}</style>": "inside other rules",
            f"<style>svg>g{{fill:red}}</style>{GLOW}": "blur fades",
            '<text font-size="0.26">a</text>': "misshapen.*pixels",
            '<text style="text-shadow:0 0 3px red">a</text>': "text-shadow",
            '<defs><text id="t" dominant-baseline="central">a</text></defs><use href="#t" font-size="90"/>': "on the text itself",
            '<text font-family="Inter-Bold">a</text>': 'write "Inter"',
            '<text font-family="Absent">a</text>': "not installed.*embed",
            picture(data(svg(FULL.format('fill="var(--c,red)"')).encode(), "image/svg+xml")): "SVG inside",
            '<filter><feBlend in2="BackgroundImage"/></filter>': "BackgroundImage.*PNG",
            '<rect systemLanguage="fr"/>': "one language",
            '<pattern id="p"/><rect id="r" fill="context-fill"/><use href="#r" fill="url(#p)"/>': "context-fill.*plain colour",
            '<text font-size="50" text-decoration="underline">a</text>': "thinner",
            '<text text-rendering="optimizeSpeed">a</text>': "jagged",
            face("gone.woff2"): 'font "Own" is missing',
            face(data(BLOCK[:40], "font/ttf")): 'font "Own" is not a whole',
        }
        for message, found in zip(drawings.values(), self.warnings(self.files(map(svg, drawings)))):
            self.assertRegex(found, message)

    def test_check_passes_over_what_changes_nothing(self):
        drawings = [
            '<path d="M0 0" style="font-family:Absent;writing-mode:tb;text-decoration:underline"/>',
            '<text rotate="0" style="writing-mode:lr-tb;word-spacing:0px;font-feature-settings:normal">a</text>',
            '<g style="display:none"><text font-family="Absent"><textPath>a</textPath></text></g>',
            '<text font-family="Inter-Bold, Inter" font-weight="700">a</text>',
            picture(data(svg(FULL.format('fill="red"')).encode(), "image/svg+xml")),
            "<flowRoot><flowRegion><rect/></flowRegion><flowPara/></flowRoot>",
            '<text style="inline-size:90"><tspan x="1" y="9">a</tspan></text>',
        ]
        self.assertEqual(set(self.warnings(self.files(map(svg, drawings)))), {""})

    def test_the_log_names_it_too(self):
        self.write("a.svg", svg(FULL.format('fill="#c82828"') + "<text><textPath>a</textPath></text>"))
        daemon = self.start(self.show("slides: [a.svg]"))
        daemon.wait_for_picture(lambda shot: centre(shot) == BRICK and "a.svg: text on a path" in daemon.log())


@unittest.skipUnless(os.environ.get("SWELTER_CORPUS"), "SWELTER_CORPUS is not set")
class Exports(SvgCase):
    def test_real_exports_get_no_warning_but_for_a_font(self):
        paths = sorted(map(str, Path(os.environ["SWELTER_CORPUS"]).resolve().glob("svg-exports/*/*.svg")))
        self.assertTrue(paths)
        found = "\n".join(self.warnings(paths)).splitlines()
        self.assertEqual([line for line in found if line and "is not installed" not in line], [])
