"""Tables on the screen. What a board should look like is taken from a render of a clean file."""

import numpy

from e2e.harness import BLUE, GREEN, RED, Case, centre, long_menu, read_each, wait_for
from e2e.standin import StandIn

MENU = 'section,name,price\nCoffee,Flat white,"3,80"\nCoffee,Café crème,£4.50\nCake,Carrot cake,4\n'
SIZE = "480x270"


class TableCase(Case):
    def setUp(self):
        super().setUp()
        self.write("menu.csv", MENU)

    def board(self, rows, table="reference.csv", *arguments):
        self.write("reference.csv", rows)
        return self.render(self.show({"slides": [{"table": table}]}, "reference.yaml"), *arguments, size=SIZE)

    def play(self, config):
        return self.start(self.show(config), "--cache", self.folder / "cache", size=SIZE)

    def wait_for_board(self, daemon, board):
        daemon.wait_for_picture(lambda shot: (shot == board).all(), "the board")

    def problems(self, daemon):
        return "\n".join(problem["error"] for problem in daemon.status()["problems"])


class Rendered(TableCase):
    def test_a_file_as_spreadsheets_save_it_gives_the_same_board(self):
        clean = self.board(MENU)
        self.assertGreater(len(numpy.unique(clean.reshape(-1, 3), axis=0)), 20)
        saved = "\ufeffOur menu;;;;\r\n;;;;\r\n;SECTION;Item;PRICE;\r\n;Coffee;Flat white;3,80;\r\n;;Café crème;£4.50;\r\n;;;;\r\n;Cake;\"Carrot cake\";4;\r\n"
        self.assertSamePicture(self.board(saved), clean)
        self.assertSamePicture(self.board(MENU.encode("cp1252"), {"source": "reference.csv", "encoding": "windows-1252"}), clean)
        self.assertFalse((self.board(MENU.replace("3,80", "3,90")) == clean).all())

    def test_what_cannot_be_read_is_named(self):
        show = self.show("slides: [{table: menu.csv}, {table: menu.xlsx}]")
        self.write("menu.csv", MENU.encode("cp1252"))
        self.write("menu.xlsx", b"PK\x03\x04" + bytes(100))
        result = self.swelter("check", show)
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stderr, r"show.yaml:1:\d+: .*menu.csv: .*encoding:.*\n.*menu.xlsx: .*CSV")

    def test_check_says_how_it_was_read(self):
        self.write("menu.csv", "name,price,supplier\nTea,#REF!,x\n")
        result = self.swelter("check", self.show("slides: [{table: menu.csv, when: {is: {regoin: north}}}]"))
        self.assertIn("menu.csv is a menu of 1 row on 1 page, without its columns supplier.", result.stdout)
        self.assertRegex(result.stderr, r"(?s)error #REF!.*nothing sets the variable \$\{regoin\}")

    def test_a_playlists_table_leaves_the_configs_its_name(self):
        self.write("ads/menu.csv", "name,price\nCarrot cake,99\n")
        self.write("ads/playlist.yaml", "slides: [{table: menu.csv}]")
        show = self.show("slides: [{background: red, when: {is: {menu.Carrot cake.price: 4}}}, ads/, {table: menu.csv}]")
        self.assertEqual(centre(self.render(show)), RED)

    def test_a_slide_lasts_for_all_its_pages(self):
        self.write("menu.csv", long_menu(80))
        self.picture("after.png", RED)
        show = self.show("defaults: {transition: cut}\nslides: [{table: menu.csv, duration: 4s}, after.png]")
        listing = self.swelter("check", show).stdout
        seconds = int(listing.splitlines()[2].split()[1].rstrip("s"))
        self.assertTrue(seconds >= 8 and seconds % 4 == 0, listing)
        pages = [self.render(show, "--at", at + 2) for at in range(0, seconds, 4)]
        self.assertEqual(len({page.tobytes() for page in pages}), len(pages))
        self.assertEqual(centre(self.render(show, "--at", seconds + 1)), RED)
        self.assertSamePicture(self.render(show, "--at", seconds + 10 + 6), pages[1])
        fading = self.render(show, "--at", "4.2s")
        self.assertFalse((fading == pages[0]).all() or (fading == pages[1]).all())

    def test_under_sync_the_pages_share_the_slides_time(self):
        self.write("menu.csv", long_menu(40))
        show = self.show("sync: true\ndefaults: {transition: cut}\nslides: [{table: menu.csv}, {background: red}]")
        first, last, after = (self.render(show, "--clock", f"2027-01-01T00:00:{at}Z") for at in ("01", "09.9", "11"))
        self.assertFalse((first == last).all())
        self.assertEqual(centre(after), RED)

    def test_it_lies_over_a_picture_or_in_a_part_of_the_screen(self):
        self.picture("photo.png", BLUE)
        over = self.render(self.show("slides: [{image: photo.png, table: menu.csv}]"))
        self.assertEqual(tuple(over[2, 2]), BLUE)
        self.assertNotEqual(tuple(over[40, 160]), BLUE)
        part = self.render(self.show("slides: [photo.png]\noverlays: [{table: menu.csv, anchor: left, width: 40%}]"))
        self.assertTrue((part[:, 140:] == BLUE).all())
        self.assertFalse((part[60:120, 20:120] == BLUE).all(axis=2).any())

    def test_the_logo_and_the_colours_are_keys(self):
        self.picture("logo.png", GREEN, (60, 60))
        config = "defaults: {table: {theme: clean, background: red}}\nslides: [{table: {source: menu.csv, logo: logo.png}}]"
        board = self.render(self.show(config), size=SIZE)
        self.assertGreater((board == GREEN).all(axis=2).sum(), 100)
        self.assertGreater((board == RED).all(axis=2).mean(), 0.5)

    def test_a_table_with_no_rows_is_skipped_unless_it_has_words_for_that(self):
        self.picture("other.png", RED)
        table = {"source": "menu.csv", "where": {"section": "wine"}}
        self.assertEqual(centre(self.render(self.show({"slides": [{"table": table}, "other.png"]}))), RED)
        table["empty"] = "No wine today"
        self.assertNotEqual(centre(self.render(self.show({"slides": [{"table": table}, "other.png"]}))), RED)


class Running(TableCase):
    def test_a_broken_file_leaves_the_last_good_table_up_even_through_a_restart(self):
        daemon = self.play("slides: [{table: menu.csv}]")
        self.wait_for_board(daemon, self.board(MENU))
        newer = MENU.replace("£4.50", "£4.75")
        board = self.board(newer)
        kept = self.folder / "cache/kept"
        first = wait_for(lambda: read_each(kept), "the kept copy")
        (self.folder / "menu.csv").write_text(newer)
        self.wait_for_board(daemon, board)
        wait_for(lambda: read_each(kept) != first, "the newer copy")
        for broken, message in ((newer + 'Cake,"Lemon', "row 5"), (newer + "Cake,Bun,4,50\n", "row 5"), ("", "empty")):
            self.write("menu.csv", broken)
            daemon.do("reload")
            wait_for(lambda message=message: message in self.problems(daemon), message)
            self.assertSamePicture(daemon.screenshot(), board)
        daemon.stop()
        daemon = self.play("slides: [{table: menu.csv}]")
        self.wait_for_board(daemon, board)
        self.assertIn("empty", self.problems(daemon))
        self.write("menu.csv", MENU)
        self.wait_for_board(daemon, self.board(MENU))
        self.assertEqual(self.problems(daemon), "")

    def test_a_file_that_parses_but_ruins_the_table_is_broken_too(self):
        self.write("menu.csv", MENU.replace("section", "part"))
        daemon = self.play("slides: [{table: {source: menu.csv, where: {section: [coffee, cake]}}}]")
        wait_for(lambda: "no column" in self.problems(daemon), "the missing column")
        self.write("menu.csv", MENU)
        board = self.board(MENU)
        self.wait_for_board(daemon, board)
        headless = MENU.partition("\n")[2]
        for broken, message in (("section,na", "cut short"), (headless, "gone"), (MENU[:29], "row 2"), (MENU.replace("section", "part"), "no column")):
            self.write("menu.csv", broken)
            wait_for(lambda message=message: message in self.problems(daemon), message)
            self.assertSamePicture(daemon.screenshot(), board)

    def test_sold_out_ends_by_itself(self):
        daemon = self.play("slides: [{table: menu.csv}]")
        self.wait_for_board(daemon, plain := self.board(MENU))
        sold_out = self.board(MENU.replace("price\n", "price,sold out\n").replace('"3,80"', '"3,80",x'))
        self.assertNotIn("warnings", daemon.do("set", variables={"menu.Flat white.sold out": "yes"}, seconds=600))
        self.wait_for_board(daemon, sold_out)
        self.assertEqual(daemon.ctl("set", "menu.flat_white.sold_out=yes", "--for", "0.2s").returncode, 0)
        self.wait_for_board(daemon, plain)
        self.assertIn("warnings", daemon.do("set", variables={"menu.Flat black.sold out": "yes"}))

    def test_its_pages_turn(self):
        rows = long_menu(40)
        self.write("menu.csv", rows)
        pages = [self.board(rows, "reference.csv", "--at", at) for at in (5, 15)]
        daemon = self.play("slides: [{table: {source: menu.csv, duration: 1s}}]")
        for page in (pages[1], pages[0]):
            self.wait_for_board(daemon, page)


class OnDisplay(StandIn):
    def test_the_board_follows_an_edit(self):
        show = self.configure("slides: [{table: menu.csv, duration: 1h}]")
        self.write("menu.csv", MENU.replace("£4.50", "£4.75"))
        after = self.render(show)
        self.write("menu.csv", MENU)
        before = self.render(show)
        self.assertFalse(numpy.array_equal(before, after))
        self.plug()
        self.play(show, "--cache", self.folder / "cache")
        self.expect(before)
        self.write("menu.csv", MENU.replace("£4.50", "£4.75"))
        self.expect(after)
