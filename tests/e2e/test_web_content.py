"""Playlists, uploads, thumbnails and previews through swelter-web, judged by what the daemon plays."""

import errno
import io
import os
import shutil
import subprocess
import unittest
import zipfile
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import numpy
from PIL import Image, ImageSequence

from e2e.depth import disc, is_red, scene, tiny_model
from e2e.harness import BLUE, BUILD, GREEN, RED, centre, open_files, photograph, pixels, wait_for
from e2e.page import PageCase

MENU = b"name,price\nTea,2.50\nCake,3.00\n"
SHOW = "slides: [{folder: pictures, duration: 1h, transition: cut}]"
OFFICE = BUILD / "src/web/content/swelter-office"


def png(picture):
    data = io.BytesIO()
    (Image.new("RGB", (320, 180), picture) if isinstance(picture, tuple) else picture).save(data, "PNG")
    return data.getvalue()


def presentation(*colours):
    spaces = {"office": "office", "draw": "drawing", "style": "style", "svg": "svg-compatible"}
    names = " ".join(f'xmlns:{key}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for key, name in spaces.items())
    style = '<style:style style:name="{0}" style:family="graphic"><style:graphic-properties draw:fill="solid" draw:fill-color="#{0}"/></style:style>'
    page = '<draw:page><draw:rect draw:style-name="{0}" svg:x="0cm" svg:y="0cm" svg:width="40cm" svg:height="40cm"/></draw:page>'
    kind = "application/vnd.oasis.opendocument.presentation"
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("mimetype", kind)
        archive.writestr(
            "content.xml",
            f'<office:document-content {names}><office:automatic-styles>{"".join(map(style.format, colours))}</office:automatic-styles>'
            f'<office:body><office:presentation>{"".join(map(page.format, colours))}</office:presentation></office:body></office:document-content>',
        )
        archive.writestr(
            "META-INF/manifest.xml",
            '<m:manifest xmlns:m="urn:oasis:names:tc:opendocument:xmlns:manifest:1.0">'
            f'<m:file-entry m:full-path="/" m:media-type="{kind}"/><m:file-entry m:full-path="content.xml" m:media-type="text/xml"/></m:manifest>',
        )
    return data.getvalue()


class Content(PageCase):
    def setUp(self):
        super().setUp()
        for name, colour in {"a": RED, "b": GREEN, "c": BLUE}.items():
            self.picture(f"pictures/{name}.png", colour)
        self.pictures = self.folder / "pictures"
        self.file = self.pictures / "playlist.yaml"

    def begin(self, show=SHOW, **options):
        self.daemon, self.web, self.owner = self.start_page(self.show(show), **options)
        self.path = "/api/playlists/" + self.owner.get("/api/playlists")["playlists"][0]["id"]

    def playlist(self):
        return self.owner.get(self.path)

    def names(self):
        return [slide["name"] for slide in self.playlist()["slides"]]

    def slide(self, name):
        return next(slide for slide in self.playlist()["slides"] if slide["name"] == name)

    def address(self, name):
        return f"{self.path}/slides/{self.slide(name)['id']}"

    def try_change(self, name, **fields):
        return self.owner.request("PATCH", self.address(name), {"version": self.playlist()["version"], **fields})

    def change(self, name, **fields):
        reply = self.try_change(name, **fields)
        self.assertEqual(reply.status, 200, reply.body)

    def delete(self, name):
        return self.owner.ok("DELETE", f"{self.address(name)}?version={self.playlist()['version']}")["undo"]

    def upload(self, name, data, **options):
        return self.owner.request("PUT", f"{self.path}/files/{quote(name)}", data=data, **options)

    def thumbnail(self, name):
        return pixels(io.BytesIO(self.owner.get(self.address(name) + "/thumbnail")))

    def preview(self, name, **fields):
        reply = self.owner.request("POST", self.address(name) + "/preview", fields)
        self.assertEqual(reply.status, 200, reply.body)
        frames = [numpy.asarray(frame.convert("RGB")).astype(int) for frame in ImageSequence.Iterator(Image.open(io.BytesIO(reply.body)))]
        return frames, reply.headers["X-Preview-Note"]

    def go_to(self, name):
        wait_for(lambda: self.daemon.send("goto", slide=name)["ok"], name)
        self.daemon.wait_for_slide(name)

    def wait_for_next(self, first, second):
        def follows():
            self.go_to(first)
            self.daemon.do("next")
            return wait_for(lambda: (name := self.daemon.status()["slide"]) != first and name) == second

        wait_for(follows, f"{second} after {first}")

    def wait_for_drafts_to_go(self):
        """What was uploaded and not kept is removed only after the reply."""
        wait_for(lambda: not any(".swelter-draft" in path for path in open_files(self.web.process.pid)), "the drafts to go")

    def hidden_files(self):
        return sorted(path.name for path in self.pictures.glob(".*"))


class Playlists(Content):
    def test_the_lists_are_those_that_the_daemon_plays(self):
        for name in ("a.depth.png", "Thumbs.db", "b.txt", ".hidden.png"):
            self.picture(f"pictures/{name}", RED)
        self.picture("logo.png", BLUE)
        self.begin("slides: [pictures]\nzones:\n  side: {width: 25%, slides: [{folder: new}]}\n  logo: {x: 90%, width: 10%, slides: [logo.png]}")
        lists = self.owner.get("/api/playlists")["playlists"]
        self.assertEqual(
            [(one["name"], one["zone"], one["why_not"], one["count"]) for one in lists],
            [("pictures", None, None, 3), ("new", "side", None, 0), ("logo", "logo", "no_folder", 1)],
        )
        self.assertEqual(self.names(), [slide["name"] for slide in self.daemon.slides()])
        self.daemon.stop()
        self.path = "/api/playlists/" + lists[1]["id"]
        self.assertAlmostEqual(self.playlist()["aspect"], 80 / 180)
        self.assertEqual(self.upload("x.png", png(RED)).status, 201)
        self.assertEqual(self.names(), ["x.png"])
        self.path = "/api/playlists/" + lists[2]["id"]
        self.assertEqual(centre(self.thumbnail("logo.png")), BLUE)
        self.assertRefused(self.try_change("logo.png", enabled=False), 403, "read_only")
        self.assertRefused(self.upload("x.png", png(RED)), 403, "read_only")

    def test_order_switches_and_schedules_reach_the_screen(self):
        self.begin()
        before = self.playlist()
        a, b, c = (slide["id"] for slide in before["slides"])
        self.owner.ok("PUT", self.path + "/order", {"version": before["version"], "order": [c, b, a]})
        self.wait_for_next("c.png", "b.png")
        self.assertRefused(self.owner.request("PUT", self.path + "/order", {"version": before["version"], "order": [a]}), 409, "conflict")
        self.change("b.png", enabled=False, duration=1800)
        self.assertEqual(self.file.read_text(), "format: 1\nslides:\n- c.png\n- image: b.png\n  hidden: true\n  duration: 1800s\n- a.png\n")
        self.assertEqual(self.file.stat().st_mode & 0o060, 0o060)
        self.wait_for_next("c.png", "a.png")
        when = {"days": ["mon", "sat"], "start": "11:00", "end": "10:30", "from": "2020-01-01", "until": "2020-02-29"}
        self.change("b.png", enabled=True)
        self.change("a.png", when=when)
        self.assertEqual(self.slide("a.png")["when"], when)
        self.wait_for_next("b.png", "c.png")
        saved = self.file.read_text()
        for bad in ({"duration": 0}, {"when": {"start": "25:00"}}, {"when": {"days": []}}, {"theme": "chalk"}, {"caption": 3}, {"alive": {"effect": "x"}}):
            self.assertRefused(self.try_change("a.png", **bad), 400, "bad_request")
        self.assertEqual(self.file.read_text(), saved)

    def test_what_was_written_by_hand_is_kept(self):
        typed = "# Ours\nx-look: &look {Fit: cover, hidden: yes}\nslides:\n  - {<<: *look, image: b.png, label: Offer, when: {if: open}}\n  - gone.png\n"
        self.file.write_text(typed)
        self.begin()
        self.assertEqual((self.slide("b.png")["enabled"], self.slide("b.png")["custom"]), (False, ["when"]))
        self.change("b.png", enabled=True)
        self.assertEqual(
            self.file.read_text(),
            "x-look: &look {Fit: cover, hidden: yes}\nslides:\n- image: b.png\n  label: Offer\n  when: {if: open}\n  Fit: cover\n- gone.png\n",
        )
        self.assertEqual([path.read_text() for path in self.pictures.glob(".playlist-*")], [typed])
        address, version = self.address("a.png"), self.playlist()["version"]
        self.file.write_text("slides: [c.png]\n")
        self.assertRefused(self.owner.request("PATCH", address, {"version": version, "enabled": False}), 409, "conflict")
        self.file.write_text("slides:\n- {image: c.png, duraton: 3}\n")
        self.assertRegex(self.playlist()["error"], "line 2.*duraton")
        self.assertRefused(self.try_change("a.png", enabled=False), 422, "broken_playlist")
        self.assertRefused(self.upload("menu.csv", MENU), 422, "broken_playlist")
        self.assertEqual(self.file.read_text(), "slides:\n- {image: c.png, duraton: 3}\n")

    def test_of_two_edits_at_once_one_is_a_conflict(self):
        self.begin()
        address, version = self.address("a.png"), self.playlist()["version"]
        with ThreadPoolExecutor(6) as pool:
            statuses = list(pool.map(lambda n: self.owner.request("PATCH", address, {"version": version, "duration": n}).status, range(1, 7)))
        self.assertEqual(sorted(statuses), [200] + [409] * 5)
        self.assertEqual(self.slide("a.png")["duration"], statuses.index(200) + 1)

    def test_words_stay_words_and_inherited_overlays_stay(self):
        self.picture("logo.png", BLUE, (300, 300))
        self.begin("defaults: {overlays: [{image: logo.png, anchor: top-left, margin: 0}]}\nvariables: {x: ''}\n" + SHOW)
        frames, _ = self.preview("a.png", caption="Hello")
        self.assertEqual((tuple(frames[0][9, 9]), self.hidden_files()), (BLUE, []))
        self.change("a.png", caption="${x")
        self.assertEqual((self.slide("a.png")["caption"], self.slide("a.png")["custom"]), ("${x", []))
        self.daemon.wait_for_picture(lambda picture: (picture[150:, :, 1] > 150).any() and tuple(picture[9, 9]) == BLUE, "the caption")
        self.change("a.png", caption=None)
        self.assertEqual(self.file.read_text(), "format: 1\nslides:\n- a.png\n")

        self.file.write_text("defaults:\n  overlays: [{text: Shop, anchor: top}]\n")
        self.change("b.png", caption="One")
        self.change("b.png", caption="Two")
        self.assertRegex(self.file.read_text(), r"(?s)&shared \{text: Shop.*- a.png\n- image: b.png\n  overlays:\n  - \*shared\n  - text: \"Two\"")

        text = 'Closed: "today" #1\n- sorry'
        added = self.owner.ok("POST", self.path + "/slides", {"version": self.playlist()["version"], "text": text, "background": "#ffff00"})
        slide = added["slides"][-1]
        self.assertEqual((slide["id"], slide["kind"], slide["text"]), (added["added"], "text", text))
        self.go_to(slide["name"])
        for picture in (self.daemon.screenshot(), self.thumbnail(slide["name"])):
            self.assertEqual(tuple(picture[-3, 3]), (255, 255, 0))
            self.assertGreater((picture[60:120].max(axis=2) < 60).sum(), 300)
        self.change(slide["name"], text="Open")
        self.assertEqual(self.slide("Open")["id"], slide["id"])
        self.assertNotEqual(self.slide("Open")["stamp"], slide["stamp"])

    def test_a_variable_in_a_caption_is_filled_in(self):
        self.begin()
        self.change("a.png", caption="Pea, $5")
        expected = self.render(self.show("slides: [{folder: pictures}]", "reference.yaml"))
        for typed in ("${time} ${date} ${photo.title} ${photo.odd} ${no.such}", "${soup}, $5"):
            self.change("a.png", caption=typed)
            self.assertEqual((self.slide("a.png")["caption"], self.slide("a.png")["custom"]), (typed, []))
        self.daemon.do("set", variables={"soup": "Pea"})
        self.daemon.wait_for_picture(lambda picture: numpy.array_equal(picture, expected), "the soup")

    def test_a_deletion_is_undone_with_its_place_keys_and_sidecars(self):
        self.picture("pictures/b.depth.png", RED)
        self.write("pictures/b.txt", "A green field")
        self.write("pictures/.swelter-trash/1000-old/0", "long gone")
        self.write("pictures/.swelter-draft-left", "half")
        self.file.write_text("slides:\n- c.png\n- {image: b.png, label: Offer}\n")
        self.begin()
        listed, unlisted = self.delete("b.png"), self.delete("a.png")
        self.assertEqual(sorted(path.name for path in self.pictures.glob("[!.]*")), ["c.png", "playlist.yaml"])
        wait_for(lambda: len(self.daemon.slides()) == 1)
        self.web.stop()
        self.web.start()
        wait_for(lambda: not (self.pictures / ".swelter-trash/1000-old").exists())
        self.assertEqual(self.hidden_files(), [".swelter-trash"])
        for undo in (unlisted, listed):
            self.owner.ok("POST", self.path + "/undo", {"undo": undo})
        self.assertEqual(self.file.read_text(), "slides:\n- c.png\n- {image: b.png, label: Offer}\n")
        self.assertEqual((self.pictures / "b.txt").read_text(), "A green field")
        self.assertTrue((self.pictures / "b.depth.png").exists())
        self.wait_for_next("b.png", "a.png")
        for undo in (listed, "..", "../.."):
            self.assertRefused(self.owner.request("POST", self.path + "/undo", {"undo": undo}), 404)
        undo = self.delete("a.png")
        self.upload("a.png", png(BLUE))
        self.assertRefused(self.owner.request("POST", self.path + "/undo", {"undo": undo}), 409)
        self.assertEqual(centre(pixels(self.pictures / "a.png")), BLUE)

    def test_links_are_not_followed(self):
        outside = self.picture("private/x.png", BLUE)
        (self.pictures / "link.png").symlink_to(outside)
        (self.pictures / "sub").symlink_to(outside.parent)
        self.file.write_text("slides: [sub/x.png]\n")
        self.begin()
        for name in ("link.png", "sub/x.png"):
            self.assertGreaterEqual(self.owner.request("GET", self.address(name) + "/thumbnail").status, 400)
            self.assertGreaterEqual(self.owner.request("POST", self.address(name) + "/preview", {}).status, 400)
            self.delete(name)
        self.assertTrue(outside.exists())
        self.file.unlink()
        self.file.symlink_to(self.write("private/list.yaml", "slides: [c.png]\n"))
        self.assertRefused(self.try_change("a.png", enabled=False), 422, "broken_playlist")


class Uploads(Content):
    def test_any_name_plays_and_nothing_is_replaced(self):
        self.begin()
        wanted = {"a.png": "a 2.png", "playlist.yaml": "playlist.yaml.png", ".x.depth.png": "x-depth.png", "Sun \U0001f600": "Sun \U0001f600.png"}
        for given, name in wanted.items():
            self.assertEqual(self.upload(given, png(BLUE)).json, {"name": name, "slides": [self.slide(name)["id"]]})
            self.go_to(name)
        self.daemon.wait_for_colour(BLUE)
        with ThreadPoolExecutor(4) as pool:
            names = list(pool.map(lambda n: self.upload("image.png", png((n, 0, 0))).json["name"], range(4)))
        self.assertEqual([centre(pixels(self.pictures / name))[0] for name in names], [0, 1, 2, 3])
        self.upload("tall.svg", b'<svg xmlns="http://www.w3.org/2000/svg" width="10" height="20"><rect width="10" height="20" fill="red"/></svg>')
        self.assertEqual((self.thumbnail("tall.svg").shape, centre(self.thumbnail("tall.svg"))), ((320, 160, 3), RED))

    @unittest.skipUnless((BUILD / "src/media/worker/video.so").exists(), "built without video")
    def test_a_clip_that_is_named_like_a_photograph_plays(self):
        self.picture("pictures/IMG_1.jpg", RED)
        self.begin()
        subprocess.run(["ffmpeg", "-v", "error", "-f", "lavfi", "-i", "color=blue:320x180:d=1", self.folder / "clip.mov"], check=True)
        self.assertEqual(self.upload("IMG_1.MOV", iter([(self.folder / "clip.mov").read_bytes()])).json["name"], "IMG_1 2.MOV")
        self.assertEqual(self.slide("IMG_1 2.MOV")["kind"], "clip")
        self.assertGreater(centre(self.thumbnail("IMG_1 2.MOV"))[2], 240)
        self.go_to("IMG_1 2.MOV")

    def test_what_is_refused_or_dropped_leaves_nothing(self):
        self.begin(web_env={"PATH": "/nowhere"})
        for name, data, why in (("x.jpg", b"not a picture", "cannot play"), ("x.png", b"", "empty"), ("x.csv", b"a,b\n1,2,3\n", "row"), ("x.xlsx", b"PK", "CSV")):
            reply = self.upload(name, data)
            self.assertRefused(reply, 415, "cannot_play")
            self.assertIn(why, reply.json["error"])
        for encoding in ("cp1252", "utf-16", "utf-16le"):
            reply = self.upload("x.csv", "Name,Price\nCafé,£3\n".encode(encoding))
            self.assertRefused(reply, 415, "cannot_play")
            self.assertEqual(reply.json["error"], 'This file is not UTF-8 text. Save it as "CSV UTF-8", and upload that.')
        self.assertRefused(self.upload("x.pptx", b"PK"), 415, "needs_office")
        limits = self.owner.get("/api/limits")
        self.assertEqual(limits, {"upload_bytes": 4 << 30, "office": False})
        self.assertRefused(self.upload("x.mp4", b"", headers={"Content-Length": str(limits["upload_bytes"] + 1)}), 413, "too_large")
        self.wait_for_drafts_to_go()
        connection = self.owner.connect()
        connection.request("PUT", self.path + "/files/x.png", png(RED), {**self.owner.headers(), "Content-Length": "999999"})
        wait_for(self.hidden_files)
        connection.close()
        wait_for(lambda: not self.hidden_files())
        self.assertEqual(sorted(os.listdir(self.pictures)), ["a.png", "b.png", "c.png"])

    def begin_on_a_small_disk(self):
        """Only swelter-web sees it. It has 20 MiB, of which 2 are the reserve."""
        mounted = ["unshare", "--map-root-user", "--mount", "sh", "-c", 'mount -t tmpfs -o size=20m tmpfs "$0" && exec "$@"', self.pictures]
        if not shutil.which("unshare") or subprocess.run([*mounted, "true"], capture_output=True).returncode:
            self.skipTest("no file system may be mounted here")
        self.begin()
        self.web.stop()
        self.web.command[:0] = mounted
        self.web.start()

    def upload_mebibytes(self, name, size):
        self.wait_for_drafts_to_go()
        return self.upload(name, png(RED) + bytes(size << 20))

    def test_a_full_disk_gives_up_only_the_deletions_that_make_room(self):
        self.begin_on_a_small_disk()
        for name in ("x.png", "y.png", "z.png"):
            self.assertEqual(self.upload_mebibytes(name, 4).status, 201)
        older, newer = self.delete("y.png"), self.delete("x.png")
        self.assertRefused(self.upload_mebibytes("huge.png", 15), 507, "disk_full")
        self.assertEqual(self.upload_mebibytes("large.png", 7).status, 201)
        self.assertRefused(self.owner.request("POST", self.path + "/undo", {"undo": older}), 404)
        self.owner.ok("POST", self.path + "/undo", {"undo": newer})
        self.assertRefused(self.upload("endless.png", iter([png(RED), bytes(4 << 20)])), 507, "disk_full")
        self.assertEqual(self.names(), ["large.png", "x.png", "z.png"])

    def test_a_restore_and_an_upload_use_the_room_of_what_is_gone(self):
        self.begin_on_a_small_disk()
        self.upload_mebibytes("kept.png", 3)
        backup = self.owner.get("/api/backup")
        self.assertEqual([self.upload_mebibytes(name, 6).status for name in ("deleted.png", "replaced.png")], [201, 201])
        self.assertRefused(self.owner.request("PUT", "/api/backup", data=backup), 507, "disk_full")
        self.delete("deleted.png")
        self.owner.ok("PUT", "/api/backup", data=backup)
        self.assertEqual(self.upload_mebibytes("large.png", 13).status, 201)
        self.assertEqual(self.names(), ["kept.png", "large.png"])

    def test_a_csv_file_becomes_a_table(self):
        self.begin()
        name = "Menu (new).csv"
        self.assertEqual(self.upload(name, MENU).json["slides"], [self.slide(name)["id"]])
        self.assertEqual((self.names()[-1], self.slide(name)["kind"]), (name, "table"))
        self.assertGreater(self.thumbnail(name).mean(), 180)
        self.change(name, theme="night", title="Today")
        self.assertEqual((self.slide(name)["theme"], self.slide(name)["title"]), ("night", "Today"))
        self.go_to(name)
        thumbnail = self.thumbnail(name)
        self.assertLess(thumbnail.mean(), 80)
        self.daemon.wait_for_picture(lambda picture: numpy.abs(picture - thumbnail).max() <= 2, "the board")
        self.delete(name)
        self.assertFalse((self.pictures / name).exists())

    def test_without_landlock_nobody_is_told_to_install_libreoffice(self):
        self.begin(web_env={"PATH": ""})
        self.web.stop()
        self.web.command[:0] = [BUILD / "tests/media/without_calls", str(errno.ENOSYS), "landlock_create_ruleset"]
        self.web.start()
        reply = self.upload("x.pptx", b"PK")
        self.assertRefused(reply, 415, "needs_office")
        self.assertRegex(reply.json["error"], "^Save the file as a PDF.* has no Landlock.$")

    @unittest.skipUnless(shutil.which("soffice"), "LibreOffice is not installed")
    def test_a_presentation_becomes_pages(self):
        self.begin()
        if not self.owner.get("/api/limits")["office"]:
            self.skipTest("this kernel cannot confine LibreOffice")
        self.assertRefused(self.upload("Talk.pptx", b"just words"), 415, "cannot_play")
        self.assertEqual(self.upload("Talk.odp", presentation("ff00ff", "00ffff")).json["name"], "Talk.pdf")
        self.go_to("Talk.pdf#2")
        self.daemon.wait_for_picture(lambda picture: centre(picture) == (0, 255, 255))
        self.wait_for_drafts_to_go()
        self.assertEqual((self.hidden_files(), os.listdir(self.web.state / "work")), ([], []))

    def test_the_converter_sees_only_its_own_folder(self):
        def run(code):
            return subprocess.run([OFFICE, "/usr/bin/python3", "-Ic", code], cwd=self.pictures, capture_output=True, text=True)

        self.write("private.txt", "secret")
        if run("open('copy', 'wb').write(open('a.png', 'rb').read())").stderr.startswith("swelter-office:"):
            self.skipTest("this kernel cannot confine it")
        self.assertEqual(centre(pixels(self.pictures / "copy")), RED)
        for code in ("open('../private.txt')", "open('../new', 'w')", "import socket; socket.socket()", "import os; os.fork()"):
            self.assertRegex(run(code).stderr, "PermissionError|not implemented", code)


class Alive(Content):
    def test_a_preview_moves_only_where_it_is_marked_and_saves_nothing(self):
        self.write("pictures/a.png", png(photograph(640, 480)))
        self.begin("slides: [{folder: pictures, fit: cover, duration: 1h}]", web_env={"XDG_DATA_HOME": str(self.folder), "SWELTER_DEPTH_MODEL": ""})
        alive = {"depth": True, "effect": "water", "areas": [{"x": 0.25, "y": 0.4, "width": 0.3, "height": 0.3}], "title": None}
        frames, note = self.preview("a.png", alive=alive)
        self.assertEqual((frames[0].shape, note, self.file.exists()), ((270, 480, 3), "no_depth_model", False))
        self.assertGreater(frames[0][:, :9].mean(), 40)
        moved = numpy.ptp(frames, axis=0).mean(axis=2)
        self.assertGreater(moved[90:130, 90:150].mean(), 3 * moved[:, 300:].mean() + 1)
        self.change("a.png", alive=alive)
        self.assertEqual(self.slide("a.png")["alive"], alive)
        first = self.daemon.screenshot()
        self.daemon.wait_for_picture(lambda picture: (picture != first)[:, :160].any() and (picture == first)[:, 200:].all(), "ripples")
        self.change("a.png", alive={"depth": False, "effect": "none"})
        self.assertEqual(self.file.read_text(), "format: 1\nslides:\n- a.png\n")

    def test_a_title_goes_behind_the_subject(self):
        self.write("pictures/a.png", png(scene(disc(y=0.4))))
        self.begin(web_env={"SWELTER_DEPTH_MODEL": str(self.write("tiny.onnx", tiny_model()))})
        frames, note = self.preview("a.png", alive={"title": "MMMMM"})
        self.assertIsNone(note)
        self.assertGreater((frames[0][:, :160].min(axis=2) > 235).sum(), 500)
        self.assertTrue(is_red(frames[0])[70:130, 210:270].all())
