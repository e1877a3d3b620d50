"""One show in several files."""

import socket

from e2e.harness import BLUE, GREEN, RED, Case, centre, wait_for


class Includes(Case):
    def errors(self, show):
        result = self.swelter("check", show)
        self.assertEqual(result.returncode, 1, result.stdout)
        return result.stderr.replace(f"{self.folder}/", "")

    def test_later_files_outrank_earlier_ones_key_by_key(self):
        self.picture("brand/north.png", GREEN)
        self.write("brand/brand.yaml", "defaults: {duration: 3, fit: cover}\nvariables: {region: south, a: 1}\nslides: [{image: north.png, when: {is: {region: north}}}]")
        self.write(f"shops/{socket.gethostname()}.yaml", "variables: {region: north, a: 2, b: 2}\ndefaults: {duration: 5}")
        self.write("empty.yaml", "# nothing yet\n")
        show = self.show('include: [brand/brand.yaml, "shops/${hostname}.yaml", empty.yaml, {file: absent.yaml, optional: true}]\nvariables: {b: 3}')
        self.assertRegex(self.swelter("check", "--strict", show).stdout, r"5s +north.png")
        self.assertIn("shops/york.yaml: No such file", self.swelter("check", show, "--hostname", "york").stderr)
        daemon = self.start(show)
        daemon.wait_for_colour(GREEN)
        self.assertEqual(daemon.status()["variables"], {"region": "north", "a": "2", "b": "3"})

    def test_an_included_zone_keeps_its_place_under_the_later_ones(self):
        self.write("base.yaml", "zones: {back: {slides: [{background: red}]}, front: {width: 10%, slides: [{background: blue}]}}")
        picture = self.render(self.show("include: base.yaml\nzones: {back: {slides: [{background: lime}]}}"))
        self.assertEqual((tuple(picture[90, 5]), centre(picture)), (BLUE, GREEN))

    def test_errors_name_the_right_file(self):
        show = self.show("include: a.yaml\nslides: []")
        self.assertRegex(self.errors(show), r"^show.yaml:1:10: cannot include a.yaml: No such file")
        self.write("a.yaml", "\ninclude: sub/b.yaml")
        for text, message in (
            ("\n\nshufle: true", r'^sub/b.yaml:3:1: unknown key "shufle"'),
            ("a: [", r"^sub/b.yaml:2:1: "),
            ("\nfallback: [gone.png]", r"^sub/b.yaml:2:12: sub/gone.png: No such file"),
            ("include: ../show.yaml", r"^sub/b.yaml:1:10: .*circle: show.yaml includes a.yaml includes b.yaml includes show.yaml"),
        ):
            self.write("sub/b.yaml", text)
            self.assertRegex(self.errors(show), message)

    def test_every_file_is_watched_and_the_last_good_ones_outlive_a_restart(self):
        self.write("a.yaml", "include: b.yaml")
        show = self.show("include: [a.yaml, {file: later/c.yaml, optional: true}]")
        daemon = self.start(show)
        wait_for(lambda: daemon.status()["problems"], "the absent file")
        self.write("b.yaml", "slides: [{background: red}]")
        daemon.wait_for_colour(RED)
        self.write("b.yaml", "slides: [{background: lime}]")
        daemon.wait_for_colour(GREEN)
        self.write("later/c.yaml", "slides: [{background: blue}]")
        daemon.wait_for_colour(BLUE)
        self.write("later/c.yaml", "slides: [{background: ")
        self.assertIn("c.yaml:", daemon.send("reload")["error"])
        daemon.stop()
        self.start(show).wait_for_colour(BLUE)
