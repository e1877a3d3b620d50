"""swelter-fetch against servers on loopback."""

import base64
import gzip
import hashlib
import json
import os
import shutil
import signal
import subprocess
import time
import unittest
from unittest import mock

from e2e.harness import BUILD, PATIENCE, Case, wait_for
from e2e.web import Server, head, hold, make_certificate, raw, redirect, repeat, reply

FETCH = BUILD / "src/fetch/swelter-fetch"
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
MENU = b"name,price\nTea,3.10\nSoup,4.50\n"
NEW_MENU = b"name,price\nTea,3.20\nSoup,4.75\n"
FEED = b'<?xml version="1.0"?><rss version="2.0"><channel><title>News</title><item><title>Rain</title></item></channel></rss>'
LIMIT = 8 << 20
DATE = "Mon, 28 Dec 2026 10:00:00 GMT"
DAY = 86400


class FetchCase(Case):
    def setUp(self):
        super().setUp()
        self.cache = self.folder / "cache"
        self.command = [FETCH, self.folder / "show.yaml", "--cache", self.cache]
        self.server = self.make_server()
        self.sources = {}

    def make_server(self, certificate=None, started=True):
        server = Server(certificate)
        self.addCleanup(server.stop)
        if started:
            server.start()
        return server

    def configure(self, **sources):
        """Each is a URL, or a source's keys."""
        self.sources = {name: {"url": keys} if isinstance(keys, str) else keys for name, keys in sources.items()}
        self.show({"sources": self.sources, "slides": ["a.png"]})

    def path(self, name, extension="data"):
        keys = self.sources[name]
        identity = keys["url"] + (f"\n{self.folder / keys['header_file']}" if "header_file" in keys else "")
        return self.cache / "sources" / f"{hashlib.sha256(identity.encode()).hexdigest()[:32]}.{extension}"

    def copy(self, name):
        return self.path(name).read_bytes() if self.path(name).exists() else None

    def record(self, name):
        return json.loads(self.path(name, "json").read_text()) if self.path(name, "json").exists() else {}

    def once(self, **failures):
        """The named sources must fail with a message that matches, and the others must not."""
        result = subprocess.run([*self.command, "--once"], env=ENVIRONMENT, capture_output=True, text=True, timeout=PATIENCE)
        self.assertEqual(result.returncode, 1 if failures else 0, result.stderr)
        self.assertEqual(len(result.stderr.splitlines()), len(self.sources), result.stderr)
        for name in self.sources:
            error = self.record(name).get("error", "")
            self.assertRegex(error, failures.get(name, "^$"), name)
            self.assertIn(f"{name}: {error}", result.stderr)
        return result.stderr

    def run_service(self):
        with (self.folder / "log").open("ab") as log:
            process = subprocess.Popen(self.command, env=ENVIRONMENT, stderr=log)
        self.addCleanup(self.stop, process)
        return process

    def stop(self, process):
        process.terminate()
        try:
            self.assertEqual(process.wait(PATIENCE), 0, self.log())
        finally:
            process.kill()

    def log(self):
        return (self.folder / "log").read_text()


class Replies(FetchCase):
    def check_refused(self, good, cases, **keys):
        """Each case is an answer and its error. None may touch the copy, or make it look fresher."""
        self.configure(**{name: {"url": self.server.serve(name, reply(good)), **keys} for name in cases})
        self.once()
        checked = {name: self.record(name)["checked"] for name in cases}
        self.server.answers.update({name: answer for name, (answer, _) in cases.items()})
        self.once(**{name: error for name, (_, error) in cases.items()})
        for name in cases:
            self.assertEqual((self.copy(name), self.record(name)["checked"], self.record(name)["failures"]), (good, checked[name], 1))
        self.assertEqual(len(list(self.cache.glob("sources/*"))), 2 * len(cases))

    def test_honest_replies_of_every_shape(self):
        chunks = b"%x\r\n%s\r\n0\r\nExpires: 0\r\n\r\n" % (len(MENU), MENU)
        answers = {
            "plain": reply(MENU),
            "zipped": reply(gzip.compress(MENU), Content_Encoding="gzip"),
            "chunked": raw(head(Transfer_Encoding="chunked"), chunks),
            "unmeasured": raw(head(), MENU),
            "hinted": raw(head(103, Link="</a>"), head(Content_Length=len(MENU)), MENU),
            "open": hold(head(Content_Length=len(MENU)) + MENU),
        }
        self.server.serve("caf%c3%a9%20menu%2B.csv", reply(MENU))
        self.server.serve("caf%C3%A9%20menu%2B.csv", reply(MENU))
        urls = {name: self.server.serve(name, answer) for name, answer in answers.items()}
        self.configure(**urls, typed=f"{self.server.origin}/café menu%2B.csv?a=b%20c&d=e,f:g")
        self.once()
        self.assertEqual({self.copy(name) for name in self.sources}, {MENU})
        self.assertIn("a=b%20c&d=e,f:g", [request.path.partition("?")[2] for request in self.server.requests])

    def test_lying_servers(self):
        def late_rest(handler):
            handler.wfile.write(head(Content_Length=len(NEW_MENU) - 3) + NEW_MENU[:-3])
            time.sleep(0.02)
            handler.wfile.write(NEW_MENU[-3:])

        self.check_refused(
            MENU,
            {
                "portal": (reply(b"<!DOCTYPE html><html><body>Sign in</body></html>", Content_Type="text/csv"), "web page"),
                "cut": (reply(NEW_MENU[:-3], Content_Length=len(NEW_MENU)), "cut off"),
                "cut_chunk": (raw(head(Transfer_Encoding="chunked"), b"ff\r\n", NEW_MENU), "cut off"),
                "longer": (late_rest, "longer than the 27 bytes"),
                "not_gzip": (reply(NEW_MENU, Content_Encoding="gzip"), "damaged"),
                "cut_gzip": (raw(head(Content_Encoding="gzip"), gzip.compress(NEW_MENU, 0)[:-11]), "cut off"),
                "empty": (reply(), "empty"),
                "line": (reply(b"Sorry, try again later\n"), "neither rows nor the header"),
                "lines": (reply(b"Service unavailable\nTry again later\n"), 'plain text.*"format: csv"'),
                "partial": (reply(NEW_MENU, 206), "HTTP 206"),
                "unasked": (reply(status=304), "HTTP 304"),
                "broken": (reply(NEW_MENU, 500), "HTTP 500"),
                "silent": (raw(), "Empty reply"),
            },
        )

    def test_oversized_replies(self):
        self.check_refused(
            MENU,
            {
                "announced": (hold(head(Content_Length=LIMIT + 1)), "limit of 8 MiB"),
                "bomb": (reply(gzip.compress(b"a" * 3 * LIMIT, 1), Content_Encoding="gzip"), "limit of 8 MiB"),
                "endless": (repeat(head(), MENU * 2000), "limit of 8 MiB"),
            },
        )

    def test_the_timeout_covers_the_whole_transfer(self):
        def dawdle(handler):
            time.sleep(0.15)
            redirect("/hops")(handler)

        answers = {"mute": hold(), "drip": repeat(head(), MENU, 0.05), "hops": dawdle}
        self.configure(**{name: {"url": self.server.serve(name, answer), "timeout": 0.4} for name, answer in answers.items()})
        self.once(mute="did not answer within the timeout", drip="within the timeout", hops="within the timeout")
        self.assertEqual(list(self.cache.glob("sources/*.data")), [])

    def test_the_timeout_ends_a_name_look_up_that_hangs(self):
        self.configure(menu={"url": "http://menu.invalid/", "timeout": 0.2})
        # The thread of the look-up still holds its memory at the exit.
        with mock.patch.dict(ENVIRONMENT, LD_PRELOAD=str(BUILD / "tests/dead_dns.so"), ASAN_OPTIONS="verify_asan_link_order=0:detect_leaks=0"):
            self.once(menu="within the timeout.*check DNS")

    def test_another_format_is_taken_only_when_the_config_names_it(self):
        error = b'{"error": "over quota"}'
        self.check_refused(FEED, {"text": (reply(b"Over quota"), "is a feed"), "news": (reply(error), '"format: json"')})
        self.configure(news={**self.sources["news"], "format": "json"})
        self.once()
        self.assertEqual(self.copy("news"), error)

    def test_an_error_page_that_came_first_gives_way_and_a_table_may_lose_its_rows(self):
        self.configure(news=self.server.serve("news", reply(b"Starting up")), menu=self.server.serve("menu", reply(MENU)))
        self.once()
        self.server.answers.update(news=reply(b'{"title": "Rain"}'), menu=reply(b"name,price\n"))
        self.once()
        self.assertEqual((self.copy("news"), self.copy("menu")), (b'{"title": "Rain"}', b"name,price\n"))

    def test_conditional_requests(self):
        def answer(handler):
            is_known = handler.headers["If-None-Match"] == '"1"' and handler.headers["If-Modified-Since"] == DATE
            (reply(status=304) if is_known else reply(MENU, ETag='"1"', Last_Modified=DATE))(handler)

        def written():
            return [(self.path(name).stat().st_ino, self.path(name).stat().st_mtime_ns) for name in self.sources]

        self.configure(menu=self.server.serve("menu", answer), same=self.server.serve("same", reply(MENU)))
        self.once()
        before, first = written(), self.record("menu")
        self.assertIn("menu: unchanged", self.once())
        self.assertEqual(written(), before)
        self.assertGreater(self.record("menu")["checked"], first["checked"])
        self.assertEqual({**self.record("menu"), "checked": 0, "tried": 0}, {"format": 1, "checked": 0, "tried": 0, "failures": 0, "etag": '"1"', "last_modified": DATE})
        for damage in (lambda path: path.unlink(), lambda path: path.write_bytes(bytes(30))):
            damage(self.path("menu"))
            self.once()
            self.assertEqual(self.copy("menu"), MENU)
        self.assertEqual([request.headers["If-None-Match"] for request in self.server.asked("menu")], [None, '"1"', None, None])


class Security(FetchCase):
    def test_redirects(self):
        serve = self.server.serve
        serve("hop0", reply(MENU))
        hops = [serve(f"hop{number}", redirect(f"hop{number - 1}", status)) for number, status in enumerate((301, 302, 303, 307, 308, 302), 1)]
        local = serve("local", redirect(self.write("local.csv", MENU).as_uri()))
        ftp = serve("ftp", redirect(serve("never", reply(MENU)).replace("http", "ftp")))
        self.configure(five=hops[4], six=hops[5], loop=serve("loop", redirect("/loop")), local=local, ftp=ftp, nowhere=serve("nowhere", reply(status=302)))
        self.once(six="more than 5", loop="more than 5", local="no http or https", ftp="no http or https", nowhere="HTTP 302")
        self.assertEqual((self.copy("five"), self.copy("local")), (MENU, None))

    def test_tls(self):
        secure = self.make_server(make_certificate(self.folder))
        secure.serve("menu", reply(MENU))
        urls = {
            "trusted": f"{secure.origin}/menu",
            "up": self.server.serve("up", redirect(f"{secure.origin}/menu")),
            "down": secure.serve("down", redirect(self.server.serve("clear", reply(MENU)))),
            "misnamed": f"https://localhost:{secure.server_port}/menu",
        }
        lost = {"url": f"{secure.origin}/menu?lost", "ca": "lost.pem"}
        self.configure(**{name: {"url": url, "ca": "ca.pem"} for name, url in urls.items()}, unknown=f"{secure.origin}/menu?unknown", lost=lost)
        self.once(down="from https to http:", misnamed="not trusted", unknown='not trusted.*"ca"', lost="lost.pem")
        self.assertEqual((self.copy("trusted"), self.copy("up"), self.server.asked("clear")), (MENU, MENU, []))

    def test_secrets_stay_with_their_origin_and_out_of_messages(self):
        other, down = self.make_server(), self.make_server(started=False)
        self.write("key", "X-Key: hush1\n")
        back = other.serve("away", redirect(self.server.serve("back", reply(status=401)) + "?hush2"))
        start = self.server.serve("start", redirect(self.server.serve("next", redirect(back))))
        self.configure(
            menu={"url": start.replace("//", "//me:hush3@") + "?key=hush4", "header_file": "key"},
            down=down.origin.replace("//", "//me:hush5@") + "/hush6?hush7",
            invalid="http://me:hush8@127.0.0.1:port/?hush9",
        )
        log = self.once(menu="HTTP 401; header_file does not follow", down="cannot connect.*refused", invalid="not valid")
        sent = [(request.headers["X-Key"], request.headers["Authorization"]) for request in self.server.requests + other.requests]
        self.assertEqual(sent, 2 * [("hush1", "Basic " + base64.b64encode(b"me:hush3").decode())] + 2 * [(None, None)])
        self.assertNotIn("hush", log + "".join(path.read_text() for path in self.cache.glob("sources/*")))

    def test_header_files_as_they_are_saved(self):
        files = {
            "saved": "\ufeff\r\n# The shop's\r\nX-Key:hush \r\n\r\n X-Shop : 12",
            "bare": "\nhush\n",
            "spaced": "Bearer hush:hush",
            "wide": "X-Key: hush".encode("utf-16"),
            "blank": "\r\n",
            "large": "X-Key: " + 5000 * "hush",
        }
        for name, text in files.items():
            self.write(name, text)
        url = self.server.serve("menu", reply(MENU))
        self.configure(**{name: {"url": url, "header_file": name} for name in [*files, "absent"]})
        log = self.once(bare="line 2 .*Authorization: Bearer TOKEN", spaced="line 1", wide="UTF-8", blank="has no", large="16 KiB", absent="No such file")
        (request,) = self.server.requests
        self.assertEqual((request.headers["X-Key"], request.headers["X-Shop"]), ("hush", "12"))
        self.assertNotIn("hush", log)

    @unittest.skipUnless(os.geteuid() == 0, "needs root")
    def test_root_leaves_files_that_the_caches_owner_can_read(self):
        self.folder.chmod(0o755)
        self.cache.mkdir()
        shutil.chown(self.cache, 54321, 54321)
        self.configure(menu=self.server.serve("menu", reply(status=404)))
        self.once(menu="HTTP 404")
        self.assertEqual({path.stat().st_uid for path in self.cache.rglob("*")}, {54321})


class Running(FetchCase):
    def test_a_slow_source_holds_up_no_other_and_headers_are_read_each_time(self):
        self.write("key", "X-Key: old")
        menu = {"url": self.server.serve("menu", lambda handler: reply(NEW_MENU if handler.headers["X-Key"] == "new" else MENU)(handler)), "header_file": "key"}
        self.configure(slow={"url": self.server.serve("slow", hold()), "timeout": 600}, rarely=menu, menu={**menu, "every": 1}, daily=self.server.serve("daily", reply(MENU)))
        service = self.run_service()
        wait_for(lambda: self.copy("menu") == self.copy("daily") == MENU, "the first copies")
        self.write("key", "X-Key: new")
        wait_for(lambda: self.copy("menu") == NEW_MENU, "the next copy")
        self.stop(service)
        self.assertEqual([len(self.server.asked(name)) for name in ("slow", "daily")], [1, 1])
        self.assertEqual((self.record("slow"), self.log()), ({}, ""))

    def test_it_backs_off_and_recovers(self):
        late = self.make_server(started=False)
        self.configure(
            late=late.serve("menu", reply(MENU)),
            broken=self.server.serve("broken", reply(status=500)),
            busy=self.server.serve("busy", reply(status=429, Retry_After=1000)),
        )
        service = self.run_service()
        wait_for(lambda: self.record("late").get("failures"), "a failure")
        late.start()
        wait_for(lambda: self.record("broken").get("failures", 0) >= 3 and self.copy("late"), "three tries")
        first, second, third = (request.at for request in self.server.asked("broken")[:3])
        self.assertGreater(second - first, 0.99)
        self.assertGreater(third - second, 1.99)
        self.assertEqual(len(self.server.asked("busy")), 1)
        self.server.answers.update(broken=reply(MENU), busy=reply(MENU))
        service.send_signal(signal.SIGHUP)
        wait_for(lambda: self.log().count("works again") == 3, "the recoveries")
        self.assertEqual(len(self.log().splitlines()), 6, self.log())
        self.assertEqual([(self.record(name)["failures"], self.copy(name)) for name in self.sources], 3 * [(0, MENU)])

    def test_a_restart_fetches_only_what_is_due(self):
        ages = {"fresh": 60, "old": 3700, "future": -DAY, "unset": time.time() - 30, "damaged": 60}
        self.configure(**{name: {"url": self.server.serve(name, reply(MENU)), "every": "1h"} for name in ages})
        self.once()
        for name, age in ages.items():
            self.path(name, "json").write_text(json.dumps({"format": 1, "checked": time.time() - age, "tried": time.time() - age}))
            self.server.serve(name, reply(NEW_MENU))
        self.path("damaged").write_bytes(bytes(30))
        service = self.run_service()
        wait_for(lambda: all(self.copy(name) == NEW_MENU for name in ages if name != "fresh"), "the due copies")
        self.stop(service)
        self.assertEqual(len(self.server.asked("fresh")), 1)

    def test_it_follows_the_config(self):
        service = self.run_service()
        wait_for(lambda: "No such file" in self.log(), "the complaint")
        self.configure(menu=self.server.serve("menu", reply(MENU)))
        wait_for(lambda: self.copy("menu"), "a load with no signal")
        self.show("slides: [")
        for _ in range(2):
            self.path("menu").unlink()
            service.send_signal(signal.SIGHUP)
            wait_for(lambda: self.copy("menu"), "a fetch for the last good config")
        gone = self.path("menu")
        self.configure(other=self.server.serve("other", reply(MENU)))
        service.send_signal(signal.SIGHUP)
        wait_for(lambda: self.copy("other"), "the new source")
        for path in (gone, self.path("other")):
            path.unlink()
        service.send_signal(signal.SIGHUP)
        wait_for(lambda: self.copy("other"), "the new source again")
        self.stop(service)
        self.assertEqual(len(self.server.asked("menu")), 3)
        self.assertEqual(["loads again" in line for line in self.log().splitlines()], [False, True, False, True], self.log())

    def test_a_slower_fetcher_does_not_undo_a_later_one(self):
        def late(handler):
            wait_for(lambda: self.copy("menu"), "the other fetcher")
            reply(MENU, ETag='"old"')(handler)

        self.configure(menu=self.server.serve("menu", late))
        with subprocess.Popen([*self.command, "--once"], env=ENVIRONMENT, stderr=subprocess.DEVNULL) as slower:
            wait_for(lambda: self.server.requests, "the first request")
            self.server.serve("menu", reply(NEW_MENU, ETag='"new"'))
            self.once()
        self.assertEqual((slower.returncode, self.copy("menu"), self.record("menu")["etag"]), (0, NEW_MENU, '"new"'))

    def test_copies_that_no_show_uses_are_removed_after_a_month(self):
        self.configure(menu=self.server.serve("menu", reply(MENU)))
        self.once()
        self.server.serve("menu", reply(status=500))
        kept = {self.path("menu").name: 90, self.path("menu", "json").name: 90, f"{'a' * 32}.data": 90, f"{'a' * 32}.json": 20, "notes.json": 90}
        removed = {f"{'b' * 32}.data": 90, f"{'b' * 32}.json": 40, f"{'c' * 32}.data": 40, f"{'a' * 32}.data.Xy12Z3": 2}
        for name, days in {**kept, **removed}.items():
            (self.cache / "sources" / name).touch()
            os.utime(self.cache / "sources" / name, 2 * (time.time() - days * DAY,))
        self.once(menu="HTTP 500")
        self.assertEqual({path.name for path in self.cache.glob("sources/*")}, set(kept))

    def test_a_broken_show_or_cache_fails_a_single_run(self):
        self.cache.touch()
        self.configure(menu=self.server.serve("menu", reply(MENU)))
        for message in ("menu: cannot write to the cache", "show.yaml:"):
            result = subprocess.run([*self.command, "--once"], env=ENVIRONMENT, capture_output=True, text=True, timeout=PATIENCE)
            self.assertEqual(result.returncode, 1)
            self.assertIn(message, result.stderr)
            self.show("slides: [")
