"""Menus, settings, plays and backups, through swelter-web's API and on the daemon's frames."""

import datetime
import fcntl
import io
import json
import os
import re
import stat
import time
import warnings
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy

from e2e.harness import BLUE, BUILD, GREEN, RED, SOURCE, WHITE, centre, listed, wait_for
from e2e.page import PASSWORD, PageCase

MENU = "Name,Price,Sold out\nTea,2.50,\nBun,3.00,x\n"
INCLUDE = "include: [{file: content/web-settings.yaml, optional: true}]\n"
SHOW = INCLUDE + "slides: [{folder: pictures, duration: 1h, background: white}]\n"


def at(shot, x, y):
    return tuple(shot[int(y * shot.shape[0]), int(x * shot.shape[1])])


class Manage(PageCase):
    def open(self, config):
        self.daemon, self.web, self.owner = self.start_page(self.show(config))

    def table(self, name):
        return next(f"/api/tables/{table['id']}" for table in self.owner.get("/api/tables")["tables"] if table["name"] == name)

    def save(self, path, rows, columns=None):
        table = self.owner.get(path)
        columns = columns or [column["name"] for column in table["columns"]]
        return self.owner.request("PUT", path, {"version": table["version"], "columns": columns, "rows": rows})

    def change(self, **values):
        return self.owner.request("PUT", "/api/settings", {"version": self.owner.get("/api/settings")["version"], **values})

    def settle(self, **values):
        reply = self.change(**values)
        self.assertEqual(reply.status, 200, reply.body)
        self.assertEqual({key: reply.json[key] for key in values}, values)

    def expect_board(self, cells):
        """The frame that a file of these cells, written by hand, gives."""
        self.write("reference.csv", cells)
        expected = self.render(self.show("slides: [{table: reference.csv}]", "reference.yaml"))
        self.daemon.wait_for_picture(lambda shot: numpy.array_equal(shot, expected), cells)


class Menus(Manage):
    def test_a_saved_menu_is_on_the_board_as_typed_and_runs_nothing(self):
        menu = self.write("pictures/menu.csv", MENU)
        self.write("pictures/playlist.yaml", "slides: [{table: menu.csv}]")
        self.open("slides: [{folder: pictures}]")
        path = self.table("menu")
        table = self.owner.get(path)
        self.assertEqual([column["role"] for column in table["columns"]], ["name", "price", "sold_out"])
        self.assertEqual((table["rows"], table["sold_out_today"]), ([["Tea", "2.50", ""], ["Bun", "3.00", "x"]], [1]))

        rows = [["=1+1", "-2", ""], ['@home, "hot"', "4", ""]]
        self.assertEqual(self.save(path, [*rows, ["", " ", ""]]).json["rows"], rows)
        self.assertEqual(menu.read_text(), "Name,Price,Sold out\n'=1+1,-2,\n\"'@home, \"\"hot\"\"\",4,\n")
        self.expect_board('Name,Price\n=1+1,-2\n"@home, ""hot""",4\n')
        self.assertRefused(self.owner.request("PUT", path, {"version": table["version"], "columns": ["Name"], "rows": []}), 409, "conflict")

    def test_a_save_keeps_the_form_of_the_file(self):
        text = "Carte d'été;\r\n;\r\nName;Price\r\nThé;2,50\r\n"
        forms = {"bom": ("\ufeff", "utf-8"), "windows": ("", "cp1252"), "wide": ("\ufeff", "utf-16-be")}
        for name, (mark, encoding) in forms.items():
            self.write(f"{name}.csv", (mark + text).encode(encoding))
        self.open("sources: {bom: bom.csv, windows: {file: windows.csv, encoding: windows-1252}, wide: {file: wide.csv, encoding: utf-16}}\nslides: [{table: bom}]")
        for name, (mark, encoding) in forms.items():
            self.assertEqual(self.save(self.table(name), [["Thé", "3,10 €"]]).status, 200)
            self.assertEqual((self.folder / f"{name}.csv").read_bytes(), (mark + text.replace("2,50", "3,10 €")).encode(encoding))
        refused = self.save(self.table("windows"), [["Żurek", "4"]])
        self.assertRefused(refused, 422, "wrong_encoding")
        self.assertIn("Ż", refused.json["error"])

    def test_what_cannot_be_saved_is_refused_and_left_alone(self):
        files = {"menu.csv": "Name,Price,Meal\nTea,2,lunch\n", "grid.csv": "Day,Class\nMon,Yoga\n", "broken.csv": 'Name,Price\n"Tea,2\n', "news.json": "[]"}
        for name, text in files.items():
            self.write(name, text)
        (self.folder / "linked.csv").symlink_to("grid.csv")
        sources = "{grid: grid.csv, broken: broken.csv, linked: linked.csv, news: news.json, new: new.csv, far: 'http://127.0.0.1/a.csv'}"
        self.open(f"sources: {sources}\nslides: [{{table: {{source: menu.csv, where: {{meal: lunch}}}}}}]")
        listed = {table["name"]: table["why_not"] for table in self.owner.get("/api/tables")["tables"]}
        self.assertEqual(listed, {"grid": None, "broken": None, "linked": "link", "new": None, "far": "url", "menu": None})
        self.assertIn("quote", self.owner.get(self.table("broken"))["error"])
        for name, columns, rows, status, code in (
            ("linked", None, [], 403, "read_only"),
            ("far", ["Name"], [], 403, "read_only"),
            ("broken", ["Name"], [["Tea"]], 422, "unreadable_table"),
            ("menu", ["Name", "Price", "Time"], [["Tea", "2", "lunch"]], 422, "bad_table"),
            ("grid", None, [["Name", "Price"], ["Tea", "2"]], 422, "bad_table"),
            ("grid", None, [["a" * 2001]], 422, "bad_table"),
            ("grid", None, [["a", "b", "c"]], 400, "bad_request"),
            ("grid", None, [[1]], 400, "bad_request"),
            ("grid", None, [[]] * 20001, 413, "too_large"),
        ):
            self.assertRefused(self.save(self.table(name), rows, columns), status, code)
        self.assertEqual({name: (self.folder / name).read_text() for name in files}, files)
        self.assertRefused(self.owner.request("PUT", self.table("grid") + "/sold-out", {"name": "Mon", "sold_out": True}), 422, "not_a_menu")
        # Bare, these two would be taken for one price with a decimal comma.
        self.assertEqual(self.save(self.table("new"), [["Tea", "4", "50"]], ["Name", "Price", "Tags"]).json["rows"], [["Tea", "4", "50"]])

    def test_sold_out_for_today(self):
        odd = "2 = 1 {St. Ives}"
        self.write("lunch menu.csv", f"{MENU}{odd},4,\n")
        self.open("slides: [{table: lunch menu.csv}]")
        staff, path = self.web.staff(), self.table("lunch menu") + "/sold-out"

        def mark(name, state):
            return staff.ok("PUT", path, {"name": name, "sold_out": state})["sold_out_today"]

        self.assertEqual((mark(odd, True), mark("Bun", False)), ([1, 2], [2]))
        self.expect_board(f"Name,Price,Sold out\nTea,2.50,\nBun,3.00,\n{odd},4,x\n")
        for seconds in self.daemon.status()["ends"].values():
            self.assertEqual(time.strftime("%H:%M", time.localtime(time.time() + seconds + 5)), "04:00")
        self.assertEqual((mark(odd, False), mark("Bun", True)), ([], [1]))
        self.expect_board(f"{MENU}{odd},4,\n")
        self.assertEqual(len(self.daemon.status()["ends"]), 1)
        self.assertRefused(staff.request("PUT", path, {"name": "Cake", "sold_out": True}), 404)

    def test_one_of_several_with_a_name_is_sold_out_alone(self):
        files = {
            "filled": "Section,Name,Price\nHot,Tea,2\n,Latte,3\nIced,Tea,2\n,Latte,4\n",
            "headed": "Name,Price\nHot,\nLatte,3\nIced,\nLatte,4\n",
            "sized": "Name,Size,Price\nTea,,2\nLatte,Small,3\nBun,,2\nLatte,Large,4\n",
        }
        for name, text in files.items():
            self.write(f"{name}.csv", text)
        self.open("sources: {headed: headed.csv, sized: sized.csv}\nslides: [{table: filled.csv}]")

        def mark(table, state, **row):
            return self.owner.ok("PUT", self.table(table) + "/sold-out", {"name": "Latte", "sold_out": state, **row})["sold_out_today"]

        for name in files:
            marks = mark(name, True, row=1), mark(name, False, row=1), mark(name, True), mark(name, False, row=1)
            self.assertEqual(marks, ([1], [], [1, 3], [3]), name)
        self.expect_board("Section,Name,Price,Sold out\nHot,Tea,2,\n,Latte,3,\nIced,Tea,2,\n,Latte,4,x\n")
        for row, status in ((0, 404), (9, 404), (-1, 400), ("1", 400)):
            self.assertRefused(self.owner.request("PUT", self.table("filled") + "/sold-out", {"name": "Latte", "row": row, "sold_out": True}), status)

    def test_a_link_in_a_content_folder_is_not_read(self):
        self.write("outside/private.csv", "Name,Price\nhunter2,1\n")
        self.write("pictures/playlist.yaml", "slides: [{table: link.csv}, {table: below/private.csv}, {table: {source: ./odd.dat}}]")
        for name in ("link.csv", "odd.dat", "named.csv"):
            (self.folder / "pictures" / name).symlink_to("../outside/private.csv")
        (self.folder / "pictures/below").symlink_to("../outside")
        self.open("sources: {named: pictures/named.csv}\nslides: [{folder: pictures}]")
        tables = self.owner.get("/api/tables")["tables"]
        self.assertEqual({table["name"] for table in tables}, {"link", "private", "named"})
        for table in tables:
            table = self.owner.get(f"/api/tables/{table['id']}")
            self.assertEqual((table["columns"], table["rows"], table["why_not"]), ([], [], "link"))
            self.assertIn("symbolic link", table["error"])
        playlist = "/api/playlists/" + self.owner.get("/api/playlists")["playlists"][0]["id"]
        slides = self.owner.get(playlist)["slides"]
        self.assertEqual([slide["kind"] for slide in slides[:3]], ["table"] * 3)
        for slide in slides[:3]:
            path = f"{playlist}/slides/{slide['id']}"
            for reply in (self.owner.request("GET", path + "/thumbnail"), self.owner.request("POST", path + "/preview", {})):
                self.assertRegex(reply.json["error"], "symbolic link|Not a directory")

    def test_an_upload_of_the_same_name_takes_no_marks(self):
        self.open("slides: [{folder: first}, {folder: second}]")
        first, second = (f"/api/playlists/{playlist['id']}/files/" for playlist in self.owner.get("/api/playlists")["playlists"])
        self.owner.ok("PUT", second + "Menu.csv", data=MENU.encode())
        path = self.table("Menu")
        marked = self.owner.ok("PUT", path + "/sold-out", {"name": "Tea", "sold_out": True})
        self.assertEqual(self.owner.ok("PUT", first + "menu.csv", data=b"Name,Price\nTea,9\n")["name"], "menu 2.csv")
        self.assertEqual(self.owner.get(path), marked)
        self.assertEqual(self.owner.get(self.table("menu 2"))["sold_out_today"], [])


class Settings(Manage):
    def test_a_layout_plays_the_slides_as_they_are_written_now(self):
        for name, colour in (("a", RED), ("b", GREEN), ("c", BLUE)):
            self.picture(f"{name}.png", colour)
        config = INCLUDE + "defaults: {duration: 1h, transition: cut}\nslides: "
        self.open(config + "[a.png]")
        (before,) = self.owner.get("/api/playlists")["playlists"]
        self.settle(layout="ticker")
        (after,) = self.owner.get("/api/playlists")["playlists"]
        self.assertEqual((after["id"], after["zone"]), (before["id"], "main"))
        self.show(config + "[b.png, c.png]")
        self.daemon.wait_for_picture(lambda shot: centre(shot) == GREEN and at(shot, 0.5, 0.99) != GREEN)
        self.daemon.do("next")
        self.daemon.wait_for_picture(lambda shot: centre(shot) == BLUE)
        self.daemon.do("goto", slide="b.png")
        self.daemon.wait_for_picture(lambda shot: centre(shot) == GREEN)
        self.assertEqual([slide["name"] for slide in self.daemon.do("list")["slides"]], ["b.png", "c.png"])

    def test_layouts_fill_the_screen_either_way_up_and_lose_no_files(self):
        self.picture("pictures/a.png", RED, (100, 100))
        self.open(SHOW)
        self.settle(layout="side_ticker")
        side = self.picture("content/side/b.png", BLUE, (96, 164))
        shot = self.daemon.wait_for_picture(lambda shot: at(shot, 0.85, 0.45) == BLUE and at(shot, 0.35, 0.45) == RED)
        self.assertEqual(at(shot, 0.02, 0.45), WHITE)
        self.assertGreater(shot.sum(axis=2).min(), 0)
        self.daemon.do("set", variables={"ticker": "████" * 40})
        self.daemon.wait_for_picture(lambda shot: at(shot, 0.98, 0.955) == WHITE, "the ticker")
        for playlist in self.owner.get("/api/playlists")["playlists"]:
            (slide,) = self.owner.get(f"/api/playlists/{playlist['id']}")["slides"]
            self.assertEqual((slide["enabled"], playlist["zone"]), (True, {"a.png": "main", "b.png": "side"}[slide["file"]]))

        self.settle(rotate=90)
        wait_for(lambda: self.daemon.status()["outputs"][0]["rotate"] == 90)
        zones = {zone["name"]: zone for zone in self.daemon.status()["zones"]}
        self.assertEqual((zones["main"]["width"], zones["side"]["width"]), (180, 180))
        self.assertEqual(sum(zone["width"] * zone["height"] for zone in zones.values()), 320 * 180)

        self.settle(layout="full", rotate=0)
        self.daemon.wait_for_picture(lambda shot: centre(shot) == RED and at(shot, 0.9, 0.98) == WHITE)
        self.assertEqual((side.exists(), (self.folder / "show.yaml").read_text()), (True, SHOW))

    def test_a_fresh_box_plays_the_demo_in_every_layout(self):
        config = (BUILD / "config/swelter.yaml").read_text()
        config = re.sub(r"/[\w/]*/lib/swelter/", "", re.sub(r"/[\w/]*/swelter/assets", os.path.relpath(SOURCE / "assets", self.folder), config))
        (self.folder / "pictures").mkdir()
        self.open(config)
        self.assertEqual(self.owner.get("/api/settings")["outranked"], [])
        for layout, names in (("side", {"side"}), ("ticker", {"ticker", "clock"}), ("side_ticker", {"side", "ticker", "clock"})):
            self.settle(layout=layout)
            wait_for(lambda: {zone["slide"] for zone in self.daemon.status()["zones"]} - {"lake", "desert"} == names, layout)
            self.daemon.wait_for_picture(lambda shot: shot[:160, :220].std() > 20 and (shot.sum(axis=2) == 0).mean() < 0.01)
            self.assertEqual(self.daemon.status()["problems"], [])

    def test_hours_and_transition_take_effect_and_other_keys_stay(self):
        self.picture("pictures/a.png", RED)
        self.picture("pictures/b.png", GREEN)
        file = self.write("content/web-settings.yaml", "Defaults: {Transition: {duration: 1h}}\nvariables: {soup: 4.20}\n")
        self.open(SHOW)
        self.daemon.wait_for_colour(RED)
        first = self.owner.get("/api/settings")
        self.settle(transition="cut")
        self.assertRegex(file.read_text(), r"(?s)duration: 1h.*soup: 4.20.*x-swelter-web:\s+format: 1")
        self.daemon.do("reload")
        self.daemon.do("next")
        self.daemon.wait_for_colour(GREEN)
        self.assertRefused(self.owner.request("PUT", "/api/settings", first), 409, "conflict")

        other_day = (datetime.date.today() + datetime.timedelta(3)).strftime("%a").lower()
        for start, end in (("12:30", "12:10"), ("11:00", "10:00"), ("10:00", "02:00"), ("09:00", "17:00")):
            self.settle(hours={"days": [other_day], "start": start, "end": end})
        wait_for(lambda: not self.daemon.status()["outputs"][0]["power"], "the screen to go off")
        self.settle(hours=None, transition=None)
        wait_for(lambda: self.daemon.status()["outputs"][0]["power"], "the screen to come on")

        before = file.read_text()
        for values in ({"rotate": 45}, {"layout": "grid"}, {"transition": 1}, {"hours": {"days": [], "start": "09:00", "end": "17:00"}}, {"hours": {"start": "9", "end": "5"}}):
            self.assertRefused(self.change(**values), 400)
        self.assertEqual(file.read_text(), before)
        file.write_text(before.replace("format: 1", "format: 2"))
        self.assertRefused(self.change(rotate=90), 422, "newer_format")

    def test_the_hand_written_config_has_the_last_word(self):
        self.open("slides: [{folder: pictures}]")
        settings = self.owner.get("/api/settings")
        self.assertFalse(settings["included"])
        self.assertRefused(self.change(rotate=90), 422, "not_included")
        self.show(settings["include_line"] + "\nslides: [{folder: pictures}]")
        self.assertTrue(self.owner.get("/api/settings")["included"])
        for config, outranked in (
            (SHOW + "display: {mode: 320x180}", []),
            (SHOW + "display: {rotate: 90, when: {days: daily}}", ["rotate", "hours"]),
            (SHOW + "outputs: {HDMI-A-1: {rotate: 0}}\ndefaults: {transition: fade}", ["rotate", "transition"]),
            (SHOW + "fallback: [{zones: {left: {width: 50%}}}]", ["layout"]),
            (INCLUDE + "zones: {left: {width: 50%, slides: [pictures/]}}", ["layout"]),
        ):
            self.show(config)
            self.assertEqual(self.owner.get("/api/settings")["outranked"], outranked, config)
        self.assertRefused(self.change(layout="side"), 422, "outranked")


class Plays(Manage):
    def test_they_are_counted_and_outlive_a_restart(self):
        for name in "ab":
            self.picture(f"{name}.png", RED)
        self.open("defaults: {duration: 1h, transition: cut}\nslides: [a.png, {image: b.png, label: Sale}]")

        def plays(label="Sale"):
            return sum(slide["plays"] for slide in self.owner.get("/api/plays?days=2")["slides"] if slide["label"] == label)

        def play(name):
            self.daemon.do("goto", slide=name)
            self.daemon.wait_for_slide(name)

        # It takes a moment to find a daemon that has just started.
        wait_for(lambda: play("a.png") or play("b.png") or plays(), "a play")
        self.assertFalse((self.web.state / "plays.json").exists())
        self.daemon.stop()
        report = self.owner.get("/api/plays?days=2")
        self.assertEqual(sum(day["plays"] for day in report["days"]), plays() + plays(None))
        self.assertIn(str(datetime.date.today()), [day["date"] for day in report["days"]])
        self.web.stop()
        self.web.start()
        self.assertEqual(self.owner.get("/api/plays?days=2")["slides"], report["slides"])
        self.assertRefused(self.owner.request("GET", "/api/plays?days=0"), 400)


class Backups(Manage):
    def files(self):
        """All but what the programs keep for themselves, and what was moved aside."""
        # An upload is removed only after its reply.
        wait_for(lambda: not listed(self.folder, "**/.swelter-draft*"), "the upload to be removed")
        found = (path for path in listed(self.folder, "**") if path.is_file() and not re.search(r"\.state/|\.log$|before-restore/", str(path)))
        return {str(path.relative_to(self.folder)): path.read_bytes() for path in found}

    def restore(self, data):
        return self.owner.request("PUT", "/api/backup", data=data)

    def test_a_fresh_box_becomes_the_same(self):
        config = SHOW + "sources: {menu: menu.csv}\nvariables: {soup: Leek}"
        self.picture("pictures/Cafe\u0301 100%.png", RED)
        self.picture("pictures/art/été.png", WHITE, (8, 8))
        self.write("pictures/playlist.yaml", 'slides: [{image: "Cafe\u0301 100%.png", overlays: [{image: art/été.png, anchor: top-left}]}]')
        self.write(os.fsdecode(b"pictures/caf\xe9.txt"), "Not in UTF-8")
        self.write("menu.csv", MENU)
        self.picture("content/side/b.png", BLUE)
        self.open(config)
        self.settle(layout="side", transition="fade")
        self.daemon.do("set", variables={"ticker": "Hello"})
        self.daemon.do("set", variables={"soup": "Pea"}, seconds=3600)
        token = self.owner.ok("POST", "/api/tokens", {"name": "till", "role": "staff"})["token"]
        expected = self.daemon.wait_for_picture(lambda shot: at(shot, 0.85, 0.5) == BLUE and at(shot, 0.35, 0.5) == RED)
        storage = {playlist["name"]: playlist["bytes"] for playlist in self.owner.get("/api/storage")["playlists"]}
        self.assertEqual(storage["pictures"], sum(len(data) for name, data in self.files().items() if name.startswith("pictures/")))
        backup, files = self.owner.get("/api/backup"), self.files()
        self.assertIsNone(zipfile.ZipFile(io.BytesIO(backup)).testzip())
        for secret in (PASSWORD, token, "argon2"):
            self.assertNotIn(secret.encode(), backup)

        self.doCleanups()
        self.setUp()
        own = self.picture("pictures/own.png", GREEN).read_bytes()
        self.write("menu.csv", "Name\nOld\n")
        self.open(config)
        self.daemon.do("set", variables={"later": "Set since"})
        self.assertEqual(self.restore(backup).json, {"restored": 6})
        self.daemon.wait_for_picture(lambda shot: numpy.array_equal(shot, expected), "the same frame")
        self.assertEqual({**self.files(), "content/web-settings.yaml": ""}, {**files, "content/web-settings.yaml": ""})
        self.assertEqual(self.owner.get("/api/settings")["transition"], "fade")
        status = self.daemon.status()
        self.assertEqual((status["variables"], list(status["ends"])), ({"ticker": "Hello", "soup": "Pea"}, ["soup"]))

        def aside():
            return {path.name: path.read_bytes() for path in listed(self.folder, "**/.swelter-before-restore/*/*")}

        self.assertEqual(aside(), {"own.png": own, "menu.csv": b"Name\nOld\n"})
        # As a desktop zips it again after unpacking it. Nothing differs, so nothing more is set aside.
        again = io.BytesIO()
        with zipfile.ZipFile(io.BytesIO(backup)) as source, zipfile.ZipFile(again, "w", zipfile.ZIP_DEFLATED) as copy:
            for name in ("backup/", "backup/.DS_Store", "__MACOSX/backup/._manifest.json"):
                copy.writestr(name, "")
            for name in reversed(source.namelist()):
                copy.writestr(f"backup/{name}", source.read(name))
        self.assertEqual((self.restore(again.getvalue()).json, len(aside())), ({"restored": 6}, 2))

    def test_a_killed_restore_is_finished_at_the_next_start(self):
        self.picture("pictures/a.png", RED)
        self.write("menus/menu.csv", MENU)
        self.open(SHOW + "sources: {menu: menus/menu.csv}\nvariables: {soup: Leek}")
        self.daemon.do("set", variables={"ticker": "Hello"})
        backup, files = self.owner.get("/api/backup"), self.files()
        self.picture("pictures/a.png", BLUE)
        self.picture("pictures/b.png", GREEN)
        self.write("menus/menu.csv", "Name\nOld\n")
        self.daemon.do("set", variables={"ticker": "Bye", "soup": "Pea"})
        # The lock holds it up once the journal is written.
        lock = os.open(self.folder / "pictures", os.O_RDONLY)
        fcntl.flock(lock, fcntl.LOCK_EX)
        with ThreadPoolExecutor(1) as pool:
            pool.submit(self.restore, backup)
            wait_for((self.web.state / "restore-files.json").exists, "the journal")
            self.web.process.kill()
            self.web.process.wait()
        os.close(lock)
        away = self.daemon.socket.rename(self.folder / "away.socket")
        self.web.start()
        self.assertEqual(self.files(), files)
        away.rename(self.daemon.socket)
        wait_for(lambda: self.daemon.status()["variables"] == {"ticker": "Hello", "soup": "Leek"}, "the backup's variables")
        wait_for(lambda: not list(self.web.state.glob("restore-*")), "the journal to go")

        def aside():
            return sorted(path.parent.parent.name for path in self.folder.glob("*/.swelter-before-restore/*"))

        self.assertEqual(aside(), ["menus", "pictures", "web.state"])
        for path in self.folder.glob("*/.swelter-before-restore/*"):
            days = 6 if path.parent.parent.name == "pictures" else 8
            os.utime(path, (time.time() - days * 86400,) * 2)
        self.web.stop()
        self.web.start()
        self.web.stop()
        self.assertEqual(aside(), ["pictures"])

    def test_a_bad_backup_changes_nothing(self):
        self.picture("a.png", RED)
        self.write("outside/secret.txt", "Not content")
        (self.folder / "link").symlink_to("outside")
        (self.folder / "linked.txt").symlink_to("outside/secret.txt")
        self.open("slides: [{folder: .}]")
        backup = self.owner.get("/api/backup")
        with zipfile.ZipFile(io.BytesIO(backup)) as source:
            manifest, names = json.loads(source.read("manifest.json")), source.namelist()
        entry = manifest["holdings"][0]["entry"]
        self.assertEqual([name for name in names if not name.endswith(".log")], ["manifest.json", f"{entry}/a.png"])

        def make(name=f"{entry}/c.png", content=b"c", **changes):
            data = io.BytesIO()
            with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive, warnings.catch_warnings(action="ignore"):
                archive.writestr("manifest.json", json.dumps({**manifest, **changes}))
                archive.writestr(f"{entry}/a.png", b"new")
                archive.writestr(name, content)
            return data.getvalue()

        link = zipfile.ZipInfo(f"{entry}/link.png")
        link.external_attr = (stat.S_IFLNK | 0o777) << 16
        places = ("../c.png", "%2E%2E/c.png", "show.yaml", "web.state/c.json", ".hidden", "a.png")
        bad = [b"", b"Not a zip", backup[:-30], backup.replace(b"IHDR", b"IHDX"), make(link), make("/c.png"), make(content=bytes(70 << 20))]
        bad += [make(product="other"), make(variables=[{"name": "time", "value": ""}]), *(make(f"{entry}/{place}") for place in places)]
        before = self.files()
        for number, (data, code) in enumerate((
            *((data, "bad_backup") for data in bad),
            (make(format=2), "newer_format"),
            (make(settings={"rotate": 90}), "not_included"),
            (make(holdings=[*manifest["holdings"], {"entry": "m", "path": "/menu.csv", "kind": "menu"}]), "other_show"),
            (make(f"{entry}/outside"), "other_show"),
            (make(f"{entry}/link/c.png"), None),
        )):
            with self.subTest(number):
                reply = self.restore(data)
                self.assertRefused(reply, 422, code) if code else self.assertGreaterEqual(reply.status, 400)
                self.assertEqual(self.files(), before)
        self.daemon.wait_for_colour(RED)
        self.assertRefused(self.owner.request("PUT", "/api/backup", data=b"", headers={"Content-Length": str(1 << 50)}), 507, "disk_full")
