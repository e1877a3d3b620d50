"""What sources give to texts, SVGs, schedules and tables; and values that are set for a time."""

import json
import os
import subprocess
import time

from e2e.harness import BLUE, GREEN, RED, Case, centre, wait_for
from e2e.test_fetch import ENVIRONMENT, FEED, FetchCase
from e2e.web import reply

CALENDAR = """BEGIN:VCALENDAR
BEGIN:VEVENT
UID:1
SUMMARY:Choir
LOCATION:Hall
DTSTART;TZID=Europe/Berlin:20260105T190000
DTEND;TZID=Europe/Berlin:20260105T200000
RRULE:FREQ=WEEKLY
END:VEVENT
END:VCALENDAR
"""
LONDON = {"TZ": "Europe/London"}


class Values(Case):
    def text(self, text, *arguments, **config):
        return self.render(self.show({**config, "slides": [{"overlays": [{"text": text, "size": 90}]}]}), *arguments, env=LONDON)

    def test_each_format_feeds_a_text(self):
        self.write("w.json", '{"current": {"temperature": 11.50}}')
        self.write("m.csv", "name,price\nFlat white,3.80\n")
        self.write("n.rss", FEED.replace(b"Rain", b"&lt;b&gt;Rain&lt;/b&gt; &amp;amp; ${time}"))
        self.write("c.ics", CALENDAR)
        sources = {"weather": {"file": "w.json"}, "menu": "m.csv", "news": "n.rss", "events": "c.ics"}
        text = "${weather.current.temperature} ${menu.Flat white.price}\n${news.title}\n${events.time} ${events.title}"
        self.assertSamePicture(
            self.text(text, "--clock", "2027-07-05T09:00", sources=sources), self.text("11.50 3.80\nRain & ${$}{time}\n18:00–19:00 Choir")
        )

    def test_an_svg_takes_them_as_text(self):
        svg = '<svg xmlns="http://www.w3.org/2000/svg" width="320" height="180"><text y="90" font-size="40" fill="red">{}</text></svg>'
        self.write("m.csv", "name,price\nTea,<tspan>3 & up\n")
        self.write("live.svg", svg.format("${menu.Tea.price}"))
        self.write("fixed.svg", svg.format("&lt;tspan>3 &amp; up"))
        show = self.show("sources: {menu: m.csv}\nslides: [live.svg]")
        fixed = self.render(self.folder / "fixed.svg")
        self.assertSamePicture(self.render(show), fixed)
        self.write("m.csv", "name,price\nTea,1\n")
        daemon = self.start(show, "--cache", self.folder / "cache")
        daemon.screenshot()
        self.write("m.csv", "name,price\nTea,<tspan>3 & up\n")
        daemon.wait_for_picture(lambda shot: (shot == fixed).all(), "the new price")

    def test_a_calendar_is_a_table_of_the_days_events(self):
        self.write("c.ics", CALENDAR)
        self.write("t.csv", "Time,Title,Location\n18:00–19:00,Choir,Hall\n")
        show = self.show("slides: [{table: c.ics}]\nfallback: [{background: red}]")
        expected = self.render(self.show("slides: [{table: t.csv}]", "other.yaml"))
        self.assertSamePicture(self.render(show, "--clock", "2027-07-05T09:00", env=LONDON), expected)
        self.assertEqual(centre(self.render(show, "--clock", "2027-07-06T09:00", env=LONDON)), RED)

    def test_check_names_a_value_that_is_not_there_and_strict_fails_on_it(self):
        self.write("w.json", '{"now": 1}')
        show = self.show('sources: {w: w.json}\nslides: [{overlays: [{text: "${w.nwo}"}]}]')
        result = self.swelter("check", show)
        self.assertEqual(result.returncode, 0)
        self.assertIn("nothing for ${w.nwo}; it has: now", result.stderr)
        self.assertEqual(self.swelter("check", "--strict", show).returncode, 1)
        self.write("w.json", '{"nwo": 1}')
        self.assertEqual(self.swelter("check", "--strict", show).returncode, 0)

    def test_stale_content_is_hidden(self):
        path = self.write("w.json", '{"sky": "clear"}')
        config = "sources: {w: {file: w.json, stale: 1h}}\nslides: [{background: lime, when: {is: {w.sky: clear}}}]\nfallback: [{background: red}]"
        daemon = self.start(self.show(config))
        daemon.wait_for_colour(GREEN)
        os.utime(path, (time.time() - 3599,) * 2)
        daemon.wait_for_colour(RED)
        status = daemon.status()
        self.assertEqual([source["shown"] for source in status["sources"]], [False])
        self.assertIn("out of date", status["problems"][0]["error"])
        self.write("w.json", '{"sky": "clear"}')
        daemon.wait_for_colour(GREEN)


class Fetched(FetchCase):
    def test_the_daemon_shows_the_last_good_copy_and_says_what_is_wrong(self):
        self.server.answers["now"] = reply(b'{"sky": "clear"}')
        slides = [{"background": colour, "when": {"is": {"w.sky": sky}}} for sky, colour in (("clear", "lime"), ("rain", "blue"))]
        show = self.show({"sources": {"w": {"url": self.server.origin + "/now?key=secret"}}, "slides": slides, "fallback": [{"background": "red"}]})

        def fetch():
            return subprocess.run([*self.command, "--once"], env=ENVIRONMENT, capture_output=True).returncode

        daemon = self.start(show, "--cache", self.cache)
        daemon.wait_for_colour(RED)
        self.assertIn("not been fetched", daemon.status()["problems"][0]["error"])
        self.assertEqual(fetch(), 0)
        daemon.wait_for_colour(GREEN)
        self.server.answers["now"] = reply(b'{"sky": "rain"}')
        self.assertEqual(fetch(), 0)
        daemon.wait_for_colour(BLUE)
        self.assertEqual(daemon.status()["problems"], [])
        self.server.answers["now"] = reply(b'{"error": true, "reason": "Daily limit exceeded"}')
        self.assertEqual(fetch(), 1)
        self.server.answers["now"] = reply(b"<html><body>Please sign in</body></html>")
        self.assertEqual(fetch(), 1)
        wait_for(lambda: daemon.status()["problems"], "the problem")
        self.assertNotIn("secret", json.dumps(daemon.status()) + daemon.log())
        daemon.stop()
        self.start(show, "--cache", self.cache).wait_for_colour(BLUE)
        self.assertEqual(centre(self.render(show, "--cache", self.cache)), BLUE)

    def test_fetching_goes_on_after_a_typo_and_a_restart(self):
        self.configure(news={"url": self.server.serve("news", reply(FEED)), "every": "1s"})
        self.once()
        self.show("slides: [")
        self.run_service()
        wait_for(lambda: len(self.server.asked("news")) > 1, "another fetch")


class Timed(Case):
    def setUp(self):
        super().setUp()
        self.path = self.show("variables: {soup: leek}\nslides: [{overlays: [{text: '${soup} ${price}'}]}]")

    def test_a_value_outlives_a_restart_and_then_gives_way_to_the_one_before(self):
        daemon = self.start(self.path)
        daemon.do("set", variables={"price": "4"})
        self.assertEqual(daemon.ctl("set", "price=3", "soup=none", "--for", "1h").returncode, 0)
        daemon.kill()
        daemon = self.start(self.path)
        status = daemon.status()
        self.assertEqual(status["variables"], {"soup": "none", "price": "3"})
        self.assertTrue(3000 < status["ends"]["price"] <= 3600)
        daemon.stop()
        state = json.loads((daemon.state / "state.json").read_text())
        self.assertEqual(state["format"], 2)
        state["timed"]["soup"]["deadline"] = 1
        state["timed"]["price"]["deadline"] = int((time.time() + 1) * 1e6)
        (daemon.state / "state.json").write_text(json.dumps(state))
        daemon = self.start(self.path)
        self.assertEqual(daemon.status()["variables"]["soup"], "leek")
        wait_for(lambda: daemon.status()["variables"]["price"] == "4", "the earlier price")
        daemon.stop()
        self.assertEqual(json.loads((daemon.state / "state.json").read_text()), {"format": 1, "variables": {"price": "4"}})

    def test_until_is_the_next_such_time(self):
        daemon = self.start(self.path, env={"TZ": "UTC"})
        for ahead in (7200, 86400 - 7200):
            daemon.do("set", variables={"soup": "none"}, until=time.strftime("%H:%M", time.gmtime(time.time() + ahead)))
            self.assertAlmostEqual(daemon.status()["ends"]["soup"], ahead, delta=600)
        for words, message in ((["--until", "5"], "24-hour"), (["--until", "2020-01-01T09:00"], "past"), (["--until", "9:00", "--for", "1h"], "not both")):
            self.assertIn(message, daemon.ctl("set", "soup=x", *words).stderr)
        daemon.do("set", variables={"soup": "pea"})
        self.assertEqual(daemon.status()["ends"], {})
