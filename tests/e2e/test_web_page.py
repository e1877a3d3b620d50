"""The page in a real browser, judged by the frames that the real daemon puts out."""

import base64
import os
import re
import unittest
import zipfile
from pathlib import Path

import numpy
from PIL import Image
from selenium.webdriver.common.keys import Keys

from e2e.browser import DESKTOP, PHONE, Browser
from e2e.harness import BLUE, GREEN, RED, SOURCE, centre, photograph, wait_for
from e2e.page import OWNER, PASSWORD, STAFF, PageCase

MARKUP = "<img src=x onerror=alert(1)><b>&amp;"
MENU = "Section,Name,Price\nHot,Tea,2.50\n,Coffee,3.00\nCold,Juice,3.50\n"
SHOW = {
    "include": [{"file": "content/web-settings.yaml", "optional": True}],
    "defaults": {"duration": "1h", "transition": "cut"},
    "slides": [{"folder": "pictures"}],
}


def differs(first, second):
    return numpy.abs(first - second).max() > 40


class BrowserCase(PageCase):
    size = PHONE

    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def setUp(self):
        super().setUp()
        for name in ("pictures", "content"):
            (self.folder / name).mkdir()
        self.refusals = []
        self.browser.become(self.size)

    def tearDown(self):
        """The browser logs each refused request as an error, so a test names those that it provokes."""
        errors = self.browser.errors()
        self.browser.leave()
        self.browser.errors()
        expected = [rf"/api/\S*{refusal}" for refusal in self.refusals]
        self.assertEqual([error for error in errors if not any(re.search(pattern, error) for pattern in expected)], [])

    def expect_refusal(self, path, why):
        self.refusals.append(rf"{path}\S* - Failed to load resource: .*{why}")

    def colours(self):
        for name, colour in {"a.png": RED, "b.png": GREEN, "c.png": BLUE}.items():
            self.picture(f"pictures/{name}", colour)

    def visit(self, view, **config):
        self.daemon, self.web, self.owner = self.start_page(self.show({**SHOW, **config}))
        self.daemon.screenshot()  # The page would be refused its picture before the first frame.
        self.browser.open(f"{self.web.url}/#/{view}", self.owner.cookie)
        self.browser.element("h1")
        return self.browser

    def playlist(self):
        return "/api/playlists/" + self.owner.get("/api/playlists")["playlists"][0]["id"]

    def slides(self):
        return self.owner.get(self.playlist())["slides"]

    def wait_for_order(self, *names):
        wait_for(lambda: [slide["name"] for slide in self.daemon.slides()] == list(names), f"the order {names}", 30)

    def wait_for_change(self, before):
        return self.daemon.wait_for_picture(lambda shot: shot.shape != before.shape or differs(shot, before), "a change")

    def assertUsable(self):
        self.assertEqual(self.browser.faults(), [])


class Phone(BrowserCase):
    def test_the_owner_pairs_from_the_code_and_signs_in_again(self):
        self.colours()
        daemon = self.start(self.show(SHOW))
        daemon.screenshot()
        web = self.start_web(daemon)
        page = self.browser
        page.open(f"{web.url}/#pin={web.pin()}")
        page.type("Your name", MARKUP)
        page.type("Choose a password", PASSWORD)
        self.assertUsable()
        self.assertNotIn("pin", page.driver.current_url)
        page.press("Get started")
        page.see("On screen now")
        daemon.wait_for_colour(RED)

        page.press("Settings", "Your account")
        page.see("Signed-in devices")
        self.assertIn(MARKUP, page.text())
        page.press("Sign out")
        self.expect_refusal("session", 401)
        page.type("Your name", MARKUP)
        page.type("Password", "not this one" + Keys.ENTER)
        page.see("That name or password is not right.")
        page.type("Password", PASSWORD + Keys.ENTER)
        page.see("On screen now")

    def test_the_remote_control_drives_the_screen_and_the_picture_follows(self):
        self.colours()
        self.write("pictures/d.png", "not a picture")
        page = self.visit("now", variables={"soup": "Tomato"}, overlays=[{"text": "${soup}", "anchor": "top", "size": 200}])
        page.press("Next")
        self.daemon.wait_for_colour(GREEN)
        page.until("""(() => {
            const [image, canvas] = [document.querySelector(".television img"), new OffscreenCanvas(9, 9).getContext("2d")];
            if (image.naturalWidth) canvas.drawImage(image, 0, 0, 9, 9);
            return canvas.getImageData(4, 6, 1, 1).data.join() === "0,255,0,255";
        })()""")
        page.press("Pause")
        page.see("Paused")
        self.assertTrue(self.daemon.status()["paused"])
        self.assertUsable()

        before = self.daemon.screenshot()
        page.press("Tomato")
        page.type("What it says", "Leek")
        self.assertUsable()
        page.save()
        self.wait_for_change(before)

        page.press("Show an alert")
        page.type("Message", MARKUP)
        page.save("Show it now")
        page.see(MARKUP)
        self.daemon.wait_for_picture(lambda shot: tuple(shot[-20, 20]) != GREEN)
        page.press("Clear the alert")
        self.daemon.wait_for_colour(GREEN)

        page.press("Play", "Next", "Next")
        page.see("There is a problem with d.png")
        self.expect_refusal("screen/picture", 422)
        page.press("Screen off", "Keep it off")
        page.control("Screen on")
        page.see("it may be outside its screen hours")
        self.assertFalse(self.daemon.status()["outputs"][0]["power"])

    def test_uploads_play_and_can_be_dragged_switched_off_and_deleted_with_undo(self):
        page = self.visit("slides")
        page.see("Your first slide goes here")
        self.expect_refusal("files/notes.jpg", 415)
        page.choose_files(self.picture("a.png", RED), self.write("notes.jpg", "not a picture"), self.picture("b.png", GREEN))
        page.see("1 file could not be added")
        page.see("This kind of file cannot play.")
        page.until("document.querySelectorAll('.slide img.loaded').length === 2")
        self.daemon.wait_for_colour(RED)
        self.assertUsable()
        page.press("Done")

        page.devtools("Network.enable")
        page.devtools("Network.emulateNetworkConditions", offline=False, latency=0, downloadThroughput=-1, uploadThroughput=100_000)
        page.choose_files(self.write("long.mov", bytes(20_000_000)))
        page.until("document.querySelector('progress')?.value > 0")
        page.press("Cancel long.mov")
        page.devtools("Network.emulateNetworkConditions", offline=False, latency=0, downloadThroughput=-1, uploadThroughput=-1)
        page.until("document.querySelector('.uploads').hidden")

        page.drag(page.point(page.control("Move b.png")), page.point(page.control("Move a.png")))
        self.wait_for_order("b.png", "a.png")
        page.press("Move b.png")
        self.assertUsable()
        page.press("To the end")
        self.wait_for_order("a.png", "b.png")

        page.press("Play a.png")
        self.daemon.wait_for_colour(GREEN)
        page.press("b.png")
        page.element(".sheet img.loaded")
        page.press("Delete")
        self.daemon.wait_for_picture(lambda shot: centre(shot) != GREEN)
        page.press("Undo")
        self.daemon.wait_for_colour(GREEN)

    def test_a_conflict_and_an_ended_session_keep_what_was_typed(self):
        self.picture("pictures/a.png", RED)
        page = self.visit("slides")
        self.daemon.wait_for_colour(RED)
        plain = self.daemon.screenshot()
        page.press("a.png")
        page.type("Caption", MARKUP)
        page.type("Seconds on screen", "42")
        page.press("Only at certain times", "Sunday")
        self.assertUsable()
        page.press("Only at certain times")

        playlist = self.owner.get(self.playlist())
        self.owner.ok("PATCH", f"{self.playlist()}/slides/{playlist['slides'][0]['id']}", {"version": playlist["version"], "duration": 7})
        self.expect_refusal("slides/", "(401|409)")
        page.press("Save")
        page.see("Someone else changed this")
        self.assertEqual(self.slides()[0]["duration"], 7)

        self.owner.ok("DELETE", "/api/session")
        self.owner = self.web.log_in()
        page.press("Save")
        page.type("Password", PASSWORD)
        page.save("Sign in")
        self.assertEqual([(slide["caption"], slide["duration"]) for slide in self.slides()], [(MARKUP, 42)])
        page.until(f"document.querySelector('.facts')?.textContent.includes({MARKUP!r})")
        self.wait_for_change(plain)

    def test_a_change_that_came_while_the_phone_was_locked_is_not_overwritten(self):
        self.picture("pictures/a.png", RED)
        page = self.visit("slides")
        page.press("a.png")
        page.type("Caption", "mine")
        playlist = self.owner.get(self.playlist())
        self.owner.ok("PATCH", f"{self.playlist()}/slides/{playlist['slides'][0]['id']}", {"version": playlist["version"], "caption": "theirs"})
        page.script("document.dispatchEvent(new Event('visibilitychange'))")
        wait_for(lambda: page.script("return document.querySelector('.facts').textContent.includes('theirs')"), "the other caption")
        page.press("Save")
        page.see("Someone else changed this")
        self.assertEqual(self.slides()[0]["caption"], "theirs")

    def test_a_finger_marks_where_the_heat_shimmers(self):
        photograph(640, 360).save(self.folder / "pictures/photo.png")
        page = self.visit("slides")
        self.daemon.wait_for_slide("photo.png")
        still = self.daemon.screenshot()
        page.press("photo.png", "Bring to life", "Heat")
        page.until("document.querySelector('.canvas img').naturalWidth")
        areas = page.element(".areas")
        page.drag(page.point(areas, 0.05, 0.1), page.point(areas, 0.4, 0.9))
        self.assertUsable()
        page.press("Preview")
        page.until("document.querySelector('.preview img')?.naturalWidth")
        self.assertEqual(self.slides()[0]["alive"]["effect"], "none")

        page.press("Put it on screen")
        moving = self.daemon.wait_for_picture(lambda shot: numpy.abs(shot - still)[:, :130].max() > 4, "the haze")
        self.assertSamePicture(moving[:, 200:], still[:, 200:], 2)

    def test_a_menu_is_started_edited_and_sold_out(self):
        page = self.visit("menu")
        page.press("Start a menu", "Price list")
        self.assertUsable()
        page.save("Make the menu")
        page.type("Price of Tea", "2.7o")
        page.see("Is the price “2.7o” mistyped?")
        page.type("Price of Tea", "2.75")
        self.assertNotIn("mistyped", page.text())
        page.press("Add a row")
        page.keys(MARKUP, Keys.TAB, "9")
        page.press("More about Coffee")
        self.assertUsable()
        page.press("Move up", "Columns", "Description")
        page.save("Done")
        page.press("More about Tea")
        page.type("Description", "With lemon")
        page.save("Done")
        page.see("With lemon")
        self.assertUsable()
        self.daemon.wait_for_slide("Menu.csv")
        board = self.daemon.screenshot()
        page.press("Save the menu")
        page.see("The screen has the new menu.")
        self.assertEqual((self.folder / "pictures/Menu.csv").read_text().splitlines(), ["Name,Price,Description", "Coffee,3.00,", "Tea,2.75,With lemon", f"{MARKUP},9,"])
        board = self.wait_for_change(board)

        page.press("Sold out", "Tea")
        page.element(".item.today")
        self.assertIn(MARKUP, page.text())
        self.assertUsable()
        self.wait_for_change(board)

        page.press("Slides")
        page.retry(lambda: page.element(".opener").click(), "the slide to open")
        page.until("document.querySelector('.slide img.loaded') && document.querySelector('.sheet img.loaded')")
        page.press("Delete")
        page.see("This deletes the whole menu")
        self.assertTrue((self.folder / "pictures/Menu.csv").exists())
        page.save("Delete the menu")
        self.assertFalse((self.folder / "pictures/Menu.csv").exists())

    def test_the_starter_menus_hold_no_words_that_a_phone_leaves_out(self):
        page = self.visit("menu")
        rows = page.script("return import('/words.js').then(({words}) => words.newMenu.templates.map(({rows}) => rows))")
        unseen = {cell for names, *items in rows for item in items for name, cell in zip(names, item, strict=True) if name in ("Description", "Tags")}
        self.assertEqual(unseen, {""})

    def test_a_screen_or_a_box_that_is_down_is_said_plainly(self):
        self.colours()
        page = self.visit("now")
        self.expect_refusal("", "(503|ERR_)")
        self.expect_refusal("screen/picture", 422)  # One that is under way when the daemon stops.
        self.daemon.stop()
        page.see("The screen is not running")
        self.web.stop()
        page.press("Slides")
        page.see("Cannot reach the box.")
        self.start(self.folder / "show.yaml").status()
        self.web.start()
        page.see("3 slides")
        page.wait(lambda: "Cannot reach" not in page.text(), "the warning to go")


class Desktop(BrowserCase):
    size = DESKTOP

    def test_a_long_playlist_draws_few_rows_and_scrolls_under_a_drag(self):
        first = self.picture("pictures/0.png", RED, (16, 9))
        for number in range(1, 2000):
            os.link(first, first.with_name(f"{number}.png"))
        page = self.visit("slides")
        page.see("2,000 slides")
        start = page.point(page.control("Move 0.png"))
        page.drag(start, (start[0], DESKTOP[1] - 5), until="scrollY > 1000")
        wait_for(lambda: self.slides()[0]["name"] == "1.png", "the move")
        self.assertGreater([slide["name"] for slide in self.slides()].index("0.png"), 12)

        page.control("Move 0.png").send_keys(Keys.END)
        page.keys(Keys.ARROW_UP)
        page.see("0.png is now number 1,999 of 2,000.")
        wait_for(lambda: self.slides()[-2]["name"] == "0.png", "the moves by key")
        self.assertLess(page.script("return document.querySelectorAll('.slide').length"), 40)

    def test_a_dropped_file_a_text_slide_and_an_area_made_with_the_keyboard(self):
        page = self.visit("slides")
        name = f"{MARKUP}.png"
        page.script(
            """const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([Uint8Array.from(atob(arguments[0]), (letter) => letter.charCodeAt(0))], arguments[1]));
            dispatchEvent(new DragEvent("drop", {dataTransfer}));""",
            base64.b64encode(self.picture("blue.png", BLUE).read_bytes()).decode(),
            name,
        )
        self.daemon.wait_for_colour(BLUE)
        name = self.slides()[0]["name"]
        page.press(name, "Bring to life", "Steam", "Add an area")
        page.keys(Keys.ARROW_LEFT * 5, Keys.SHIFT, Keys.ARROW_RIGHT * 5)
        page.press("Put it on screen", "Add text")
        self.assertEqual(self.slides()[0]["alive"]["areas"], [{"x": 0.4, "y": 0.45, "width": 0.4, "height": 0.4}])

        page.type("Text", f"Hello {MARKUP}")
        page.press("Green")
        self.assertUsable()
        page.save("Add the slide")
        wait_for(lambda: len(self.daemon.do("list")["slides"]) == 2, "the text slide")
        page.press(f"Hello {MARKUP}", "Show now")
        self.daemon.wait_for_picture(lambda shot: tuple(shot[2, 2]) == (0x1D, 0x52, 0x40))

        page.press(name, "Only at certain times", "Sunday")
        page.type("From", "1000A")
        page.type("Until", "1130A")
        page.save()
        self.assertEqual(self.slides()[0]["when"], {"days": ["mon", "tue", "wed", "thu", "fri", "sat"], "start": "10:00", "end": "11:30"})

    def test_a_menu_changed_by_hand_is_not_overwritten_unasked(self):
        menu = self.write("menu.csv", MENU)
        page = self.visit("menu", slides=[{"table": "menu.csv"}])
        page.press("Items and prices", "More about Tea", "Delete")
        page.type("Price of Coffee", "3.10" + Keys.ENTER)
        page.keys(Keys.CONTROL, "a", Keys.NULL, "3.60")
        page.type("Section Cold", "Iced")
        page.press("Now", "Menu", "Items and prices")
        self.write("menu.csv", MENU.replace("3.50", "4.00").replace("3.00", "3.00\n,Cocoa,3.20") + ",Cola,2.00\n")
        self.expect_refusal("tables/", 409)
        page.press("Save the menu")
        page.see("Price of Juice: yours is “3.60”, and theirs is “4.00”.")
        self.assertNotIn("Price of Coffee:", page.text())
        self.assertIn("2.50", menu.read_text())
        self.assertUsable()
        page.press("Use theirs")
        page.see("Saved, together with")
        self.assertEqual(menu.read_text(), "Section,Name,Price\nHot,Coffee,3.10\n,Cocoa,3.20\nIced,Juice,4.00\n,Cola,2.00\n")

        page.type("Name of Coffee", "Mocha")
        page.type("Price of Cola", "2.20")
        self.write("menu.csv", "Section,Name,Price,Tags\nHot,Cocoa,3.20,V\n,Coffee,3.30,\nIced,Juice,4.00,\n,Cola,2.00,\n")
        page.press("Save the menu")
        wait_for(lambda: "Mocha" in menu.read_text(), "a merge with no question")
        self.assertEqual(menu.read_text(), "Section,Name,Price,Tags\nHot,Cocoa,3.20,V\n,Mocha,3.30,\nIced,Juice,4.00,\n,Cola,2.20,\n")

        page.element(".form.unchanged")
        page.type("Price of Cola", "2.40")
        self.write("menu.csv", "Section,Name,Price,Tags\nHot,Cocoa,3.50,V\n")
        page.press("Save the menu")
        page.see("You changed Cola, and they deleted it.")
        page.save("Use mine")
        self.assertEqual(menu.read_text(), "Section,Name,Price,Tags\nHot,Cocoa,3.50,V\nIced,Cola,2.40,\n")

    def test_settings_turn_the_screen_and_a_backup_brings_a_slide_back(self):
        picture = Image.new("RGB", (320, 180), RED)
        picture.paste(BLUE, (0, 0, 320, 90))
        picture.save(self.folder / "pictures/a.png")
        page = self.visit("settings/screen")
        page.press("Upside down", "Screen hours")
        self.assertUsable()
        page.press("Screen hours", "Save")
        wait_for(lambda: self.daemon.status()["outputs"][0]["rotate"] == 180, "the rotation")
        for view, words in {"Storage": "is in use", "Plays": "Last 7 days", "Backup": "Keep a copy"}.items():
            page.press("Back", view)
            page.see(words)
            self.assertUsable()

        page.press("Download a backup")
        backup = wait_for(lambda: [path for path in Path(page.downloads.name).glob("*.zip") if zipfile.is_zipfile(path)], "the download")[0]
        self.assertTrue(any(name.endswith("a.png") for name in zipfile.ZipFile(backup).namelist()))
        self.picture("pictures/a.png", GREEN)
        self.daemon.wait_for_colour(GREEN)
        page.choose_files(backup)
        page.save("Restore")
        self.daemon.wait_for_picture(lambda shot: {tuple(shot[20, 160]), tuple(shot[160, 160])} == {RED, BLUE})

    def test_a_layout_makes_room_for_a_scrolling_line_whose_words_are_under_now(self):
        self.colours()
        page = self.visit("settings/screen")
        page.press("Scrolling line", "Back")
        page.see("Your changes under Screen are not saved yet.")
        page.press("Go back", "Save")
        dated = self.daemon.wait_for_picture(lambda shot: centre(shot) == RED and tuple(shot[-2, 160]) != RED, "the layout")
        page.press("Now", "Nothing yet")
        page.type("What it says", "Fresh bread " * 9)
        page.save()
        self.daemon.wait_for_picture(lambda shot: differs(shot[-14:, 240:], dated[-14:, 240:]), "the words")
        page.press("Add words")
        page.type("Name", "Ticker")
        page.type("What it says", "Warm rolls")
        page.save()
        self.assertEqual([(each["name"], each["value"]) for each in self.owner.get("/api/variables")["variables"]], [("ticker", "Warm rolls")])
        page.press("Slides", "Play a.png")
        self.daemon.wait_for_colour(GREEN)

    def test_the_owner_adds_staff_and_a_token_and_staff_get_no_settings(self):
        page = self.visit("settings/tokens")
        page.press("Make a token")
        page.type("What is it for?", "Till" + Keys.ENTER)
        script = self.web.client(token=page.control("Token").get_property("value"))
        self.assertTrue(script.get("/api/screen")["running"])
        page.save("Done")
        page.press("Remove Till")
        page.save("Remove")
        self.assertRefused(script.request("GET", "/api/screen"), 401)

        page.press("Back", "People", "Add a person")
        page.type("Their name", STAFF)
        page.type("Their password", PASSWORD)
        self.assertUsable()
        page.save("Add")
        page.leave()
        page.open(f"{self.web.url}/#/settings/people", self.web.log_in(STAFF).cookie)
        page.press("Change password")
        self.assertNotRegex(page.text(), f"Settings|{OWNER}")
        page.type("Current password", PASSWORD)
        page.type("New password", "battery staple")
        page.save()
        self.web.log_in(STAFF, "battery staple")


class Words(unittest.TestCase):
    def test_every_code_that_the_server_sends_has_words(self):
        known = set(re.findall(r"^  (\w+): \(", (SOURCE / "src/web/page/words.js").read_text(), re.M))
        source = "".join(path.read_text() for path in SOURCE.glob("*/web/**/*.[ch]"))
        sent = set(re.findall(r'\b[45]\d\d,\s+"([a-z_]+)"', source) + re.findall(r'ROW\(\w+, "([a-z_]+)"', source))
        self.assertLessEqual({"wrong_pin", "cannot_play", "bad_backup"}, sent)
        self.assertEqual(sent - known, set())
