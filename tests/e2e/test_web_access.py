"""Who swelter-web lets in, what it refuses, and its routes about the screen."""

import io
import json
import os
import random
import re
import resource
import signal
import socket
import subprocess
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from e2e.harness import BLUE, GREEN, PATIENCE, RED, SOURCE, centre, pixels, wait_for
from e2e.page import OWNER, PASSWORD, STAFF, SWELTER_WEB, PageCase, read_qr_code
from e2e.web_inputs import Inputs

COLOURS = "defaults: {duration: 1h, transition: cut}\nvariables: {soup: Leek}\nslides: [r.png, g.png]\n"


def run_web(*arguments):
    return subprocess.run([SWELTER_WEB, *arguments], capture_output=True, text=True, timeout=PATIENCE)


def guarded_routes(web):
    operations = web.description.operations.items()
    return [(method, re.sub(r"\{\w+\}", "x", path), operation["x-role"]) for (method, path), operation in operations if operation["x-role"] != "anyone"]


def try_login(web, name=OWNER, password=PASSWORD, **options):
    return web.client(**options).request("POST", "/api/session", {"name": name, "password": password})


def try_pin(web, pin, **options):
    return web.client(**options).request("POST", "/api/pair", {"pin": pin, "name": OWNER, "password": PASSWORD})


def is_in(client):
    return client.request("GET", "/api/screen").status == 200


class AccessCase(PageCase):
    def colours(self):
        self.picture("r.png", RED)
        self.picture("g.png", GREEN)
        return self.show(COLOURS)

    def paired(self, *arguments, **options):
        web = self.start_web(None, *arguments, **options)
        return web, web.pair()

    def token(self, client, role):
        return client.web.client(token=client.ok("POST", "/api/tokens", {"name": "Till", "role": role})["token"])


class Routes(AccessCase):
    def test_the_description_and_the_tables_agree(self):
        described = {f"{method} {path} {operation['x-role']}" for (method, path), operation in self.start_web(None).description.operations.items()}
        self.assertEqual(described, set(run_web("routes").stdout.splitlines()))
        self.assertEqual(
            {line.rpartition(" ")[0] for line in described if line.endswith("anyone")},
            {"GET /api/openapi.json", "GET /api/session", "POST /api/session", "POST /api/pair"},
        )

    def test_no_part_of_the_description_hides_another(self):
        parts = [json.loads(path.read_text()) for path in SOURCE.glob("src/web/page/api/*.json")]
        merged = self.start_web(None).description.document["components"]
        for part in parts:
            for kind, components in part["components"].items():
                for name, component in components.items():
                    self.assertEqual(merged[kind][name], component, name)

    def test_every_route_is_guarded(self):
        web = self.start_web(None)
        self.assertGreater(len(guarded_routes(web)), 18)
        for method, path, _ in guarded_routes(web):
            self.assertRefused(web.client().request(method, path), 401, "not_paired")
        owner = web.pair()
        staff, script = web.staff(), self.token(owner, "staff")
        for method, path, role in guarded_routes(web):
            with self.subTest(method=method, path=path):
                for headers in ({}, {"Cookie": "swelter_session=" + "0" * 64}, {"Authorization": "Bearer " + owner.cookie.partition("=")[2]}):
                    self.assertRefused(web.client().request(method, path, headers=headers), 401, "not_logged_in")
                self.assertRefused(owner.request(method, path, headers={"Origin": "http://example.org"}), 403, "bad_origin")
                for token in (None, "", staff.csrf) if method != "GET" else ():
                    self.assertRefused(owner.request(method, path, headers={"X-CSRF-Token": token}), 403, "bad_csrf")
                if role == "owner":
                    self.assertRefused(staff.request(method, path), 403, "owner_only")
                    self.assertRefused(script.request(method, path), 403, "owner_only")
                elif path != "/api/session":
                    self.assertNotIn(staff.request(method, path).status, (401, 403))

    def test_no_input_breaks_a_route(self):
        self.picture("slides/r.png", RED)
        self.write("slides/menu.csv", "name,price\nTea,3\n")
        self.write("slides/playlist.yaml", "slides: [r.png, {table: menu.csv}]\n")
        show = self.show("include: [{file: web-settings.yaml, optional: true}]\nslides: [{folder: slides}]\n")
        _, web, owner = self.start_page(show)
        script = self.token(owner, "owner")
        inputs = Inputs(web.description, random.Random(int(os.environ.get("SWELTER_SEED", "18"))))
        statuses = set()
        for (method, pattern), operation in sorted(web.description.operations.items(), key=lambda item: item[0][0] == "DELETE"):
            for _ in range(int(os.environ.get("SWELTER_ROUNDS", "12"))):
                inputs.known = self.real_values(script, pattern)
                path, options = inputs.request(pattern, operation)
                with self.subTest(method=method, path=path, options=options):
                    statuses.add(script.request(method, path, **options).status)
        self.assertLessEqual({200, 201, 400, 404, 422}, statuses)
        self.assertTrue(script.get("/api/screen")["running"])

    def real_values(self, client, pattern):
        kind = pattern.split("/")[2]
        if kind == "settings":
            return {"version": [client.get("/api/settings")["version"]]}
        if kind not in ("playlists", "tables"):
            return {}
        known = {}
        for listed in client.get(f"/api/{kind}")[kind][:1]:
            whole = client.get(f"/api/{kind}/{listed['id']}")
            slides = [slide["id"] for slide in whole.get("slides", [])]
            known = {"id": [whole["id"]], "version": [whole["version"]], "slide": slides, "order": [slides[::-1]]}
        return {name: values for name, values in known.items() if values}


class Pairing(AccessCase):
    def read_code(self, daemon):
        daemon.ctl("screenshot", self.folder / "shot.png")
        return read_qr_code(self.folder / "shot.png")

    def test_the_code_on_the_screen_pairs_once_and_a_reset_brings_another(self):
        daemon = self.start(self.colours(), size="640x360")
        daemon.status()
        web = self.start_web(daemon)
        self.assertEqual(web.client().get("/api/session"), {"paired": False, "user": None, "csrf": None})
        pin = web.pin()
        self.assertEqual(wait_for(lambda: self.read_code(daemon), "the code"), f"{web.url}/#pin={pin}")
        owner = web.pair()
        self.assertEqual(owner.get("/api/session")["user"], {"name": OWNER, "role": "owner"})
        self.assertRefused(try_pin(web, pin), 409, "already_paired")
        daemon.wait_for_picture(lambda shot: (shot == RED).all(), "the card to go")

        script = self.token(owner, "owner")
        self.assertEqual(run_web("reset", "--state", web.state).returncode, 0)
        self.assertEqual([is_in(owner), is_in(script)], [False, False])
        self.assertRefused(try_login(web), 401)
        pin = wait_for(lambda: self.read_code(daemon), "a new code")[-6:]
        self.assertEqual(try_pin(web, f" {pin[:3]} {pin[3:]}").status, 200)

    def test_wrong_pins_change_the_pin_and_are_limited(self):
        web = self.start_web(None)
        first = web.pin()
        for _ in range(5):
            self.assertRefused(try_pin(web, "wrong"), 403, "wrong_pin")
        wait_for(lambda: web.pin() != first, "another PIN")
        self.assertRefused(try_pin(web, first), 403, "wrong_pin")
        for _ in range(4):
            try_pin(web, "")
        pin = wait_for(lambda: web.wait_for_log(r"#pin=(\d+)")[2:], "a third PIN")[0]
        self.assertRefused(try_pin(web, pin), 429, "too_many_tries")
        self.assertEqual(try_pin(web, pin, address="127.0.0.2").status, 200)

    def test_of_two_at_once_only_one_is_the_owner(self):
        web = self.start_web(None)
        with ThreadPoolExecutor() as pool:
            self.assertEqual(sorted(pool.map(lambda pin: try_pin(web, pin).status, [web.pin()] * 3)), [200, 409, 409])

    def test_the_pin_stays_out_of_the_log_unless_asked_for(self):
        web = self.start_web(None)
        web.stop()
        web.command.remove("--print-pin")
        web.start()
        web.wait_for_log("cannot show the PIN")
        self.assertNotRegex(web.log(), r"\b\d{6}\b")

    def test_damaged_accounts_let_nobody_in_until_a_reset(self):
        web, owner = self.paired()
        path = web.state / "accounts.json"
        good = path.read_text()
        for damaged in ("", good[:-20], "{}", good.replace('"format": 1', '"format": 2'), good.replace('"owner"', '"staff"')):
            web.stop()
            path.write_text(damaged)
            web.start()
            self.assertEqual(owner.get("/api/session"), {"paired": True, "user": None, "csrf": None})
            self.assertRefused(try_pin(web, "000000"), 409)
            self.assertRefused(try_login(web), 503, "accounts_damaged")
            self.assertIn("swelter-web reset", web.log())
            self.assertEqual(path.read_text(), damaged)
        web.stop()
        self.assertEqual(run_web("reset", "--state", web.state).returncode, 0)
        web.start()
        self.assertTrue(is_in(web.pair()))

    @unittest.skipUnless(os.geteuid() == 0, "needs root")
    def test_a_reset_by_root_leaves_a_file_that_the_service_owns(self):
        self.folder.chmod(0o755)
        state = self.folder / "state"
        state.mkdir()
        os.chown(state, 54321, 54321)
        run_web("reset", "--state", state)
        self.assertEqual((state / "accounts.json").stat().st_uid, 54321)


class Logins(AccessCase):
    def test_secrets_are_kept_as_hashes_and_outlast_a_kill(self):
        web, owner = self.paired()
        script = self.token(owner, "owner")
        web.process.kill()
        web.process.wait()
        path = web.state / "accounts.json"
        self.assertEqual(path.stat().st_mode & 0o777, 0o600)
        self.assertIn("$argon2id$", path.read_text())
        for secret in (PASSWORD, owner.cookie.partition("=")[2], owner.csrf, script.token):
            self.assertNotIn(secret, path.read_text() + web.log())
        web.start()
        self.assertTrue(is_in(script))
        copy = web.client()
        for others in "a=b c", "a=1,2", 'a={"x":1}', "flag", "my_swelter_session=1":
            copy.cookie = f"{others}; {owner.cookie}; {others}"
            self.assertTrue(is_in(copy), others)
        owner.ok("DELETE", "/api/session")
        self.assertFalse(is_in(copy))

    def test_names_and_passwords_as_phones_type_them(self):
        web = self.start_web(None)
        self.assertRefused(web.client().request("POST", "/api/pair", {"pin": web.pin(), "name": "a", "password": "short"}), 422, "bad_password")
        owner = web.pair("Zoë ", "caf\u00e9 au lait")
        self.assertEqual(try_login(web, " zoe\u0308", "cafe\u0301 au lait").json["user"]["name"], "Zoë")
        self.assertRefused(owner.request("POST", "/api/people", {"name": "ZOË", "password": PASSWORD, "role": "staff"}), 409, "name_taken")
        self.assertEqual(try_login(web, "Zoë", "wrong").body, try_login(web, "Nobody", "wrong").body)

    def test_guesses_are_limited_but_the_owner_still_gets_in(self):
        web, _ = self.paired()

        def guess_until_limited(address):
            count = 0
            while (reply := try_login(web, password="wrong", address=address)).status == 401:
                count += 1
            self.assertRefused(reply, 429, "too_many_tries")
            self.assertGreater(int(reply.headers["Retry-After"]), 0)
            return count

        self.assertIn(guess_until_limited("127.0.0.2"), (10, 11))
        self.assertRefused(try_login(web, address="127.0.0.2"), 429)
        self.assertEqual(try_login(web, address="127.0.0.3").status, 200)
        self.assertLess(sum(guess_until_limited(f"127.0.1.{i}") for i in range(1, 5)), 30)
        self.assertEqual(try_login(web).status, 200)

    def test_a_new_password_ends_the_other_sessions_and_the_tokens(self):
        web, owner = self.paired()
        other, script, staff = web.log_in(), self.token(owner, "owner"), web.staff()
        self.assertRefused(owner.request("PUT", "/api/password", {"old": "wrong", "new": "another one"}), 403, "wrong_password")
        self.assertRefused(script.request("PUT", "/api/password", {"old": PASSWORD, "new": "another one"}), 403, "not_for_tokens")
        owner.ok("PUT", "/api/password", {"old": PASSWORD, "new": "another one"})
        self.assertEqual([is_in(client) for client in (owner, other, script, staff)], [True, False, False, True])
        self.assertEqual([try_login(web, password=word).status for word in (PASSWORD, "another one")], [401, 200])
        owner.ok("PUT", f"/api/people/{STAFF}", {"password": "a third one"})
        self.assertFalse(is_in(staff))

    def test_sessions_and_tokens_are_revoked(self):
        web, owner = self.paired()
        staff, script = web.staff(), self.token(owner, "staff")
        sessions = {session["name"]: session for session in owner.get("/api/sessions")["sessions"]}
        self.assertEqual({name: session["current"] for name, session in sessions.items()}, {OWNER: True, STAFF: False})
        self.assertEqual([session["name"] for session in staff.get("/api/sessions")["sessions"]], [STAFF])
        self.assertEqual(script.get("/api/sessions")["sessions"], [])
        for client in (staff, script):
            self.assertRefused(client.request("DELETE", f"/api/sessions/{sessions[OWNER]['id']}"), 404)
        owner.ok("DELETE", f"/api/sessions/{sessions[STAFF]['id']}")
        (token,) = owner.get("/api/tokens")["tokens"]
        self.assertEqual(set(token), {"id", "name", "role", "created", "used"})
        owner.ok("DELETE", f"/api/tokens/{token['id']}")
        self.assertEqual([is_in(client) for client in (owner, staff, script)], [True, False, False])

    def test_there_is_always_an_owner(self):
        web, owner = self.paired()
        staff, script = web.staff(), self.token(owner, "owner")
        self.assertRefused(owner.request("DELETE", f"/api/people/{OWNER}"), 409, "last_owner")
        self.assertRefused(owner.request("PUT", f"/api/people/{OWNER}", {"role": "staff"}), 409, "last_owner")
        owner.ok("PUT", f"/api/people/{STAFF}", {"role": "owner"})
        self.assertEqual(staff.ok("DELETE", f"/api/people/{OWNER}"), {"people": [{"name": STAFF, "role": "owner"}]})
        staff.ok("POST", "/api/people", {"name": OWNER, "password": PASSWORD, "role": "owner"})
        self.assertEqual([is_in(owner), is_in(script)], [False, False])

    def test_a_full_disk_refuses_changes_but_not_logins(self):
        web = self.start_web(None, preexec_fn=lambda: signal.signal(signal.SIGXFSZ, signal.SIG_IGN))
        owner = web.pair()
        before = (web.state / "accounts.json").read_bytes()
        resource.prlimit(web.process.pid, resource.RLIMIT_FSIZE, (len(before), resource.RLIM_INFINITY))
        self.assertRefused(owner.request("POST", "/api/tokens", {"name": "Till", "role": "staff"}), 507, "not_saved")
        self.assertEqual(web.log_in().get("/api/tokens"), {"tokens": []})
        self.assertEqual([path.read_bytes() for path in web.state.glob("accounts*")], [before])


class Guards(AccessCase):
    def test_hosts_and_origins(self):
        web = self.start_web(None, "--host", "sign.example.org")
        name = socket.gethostname().partition(".")[0]
        for host in ("192.0.2.1", "[::1]:80", "localhost:1", name, f"{name.upper()}.local.:8080", "sign.example.org"):
            web.client().ok("GET", "/api/session", headers={"Host": host, "Origin": f"http://{host}"})
        for host in ("example.org", "", "127.0.0.1.example.org", "localhost.example.org:80", "[example.org]", "localhost:80@example.org"):
            for path in ("/", "/api/session"):
                self.assertRefused(web.client().request("GET", path, headers={"Host": host}), 403, "bad_host")
        for origin in ("null", "http://127.0.0.1:1", f"{web.url}.example.org"):
            self.assertRefused(web.client().request("POST", "/api/session", {}, headers={"Origin": origin}), 403, "bad_origin")
        self.assertRefused(web.client().request("POST", "/api/session", {}, headers={"Content-Type": "text/plain"}), 415)

    def test_the_page_is_served_with_its_policy_and_nothing_beside_it_is(self):
        web, _ = self.paired()
        page = web.client().request("GET", "/")
        self.assertEqual((page.body, page.headers.get_content_type()), ((SOURCE / "src/web/page/index.html").read_bytes(), "text/html"))
        for reply in (page, web.client().request("GET", "/api/people")):
            self.assertRegex(reply.headers["Content-Security-Policy"], "^default-src 'none';.* frame-ancestors 'none'")
            self.assertNotRegex(reply.headers["Content-Security-Policy"], r"unsafe|\*|http")
            self.assertEqual([reply.headers[name] for name in ("X-Content-Type-Options", "Referrer-Policy")], ["nosniff", "no-referrer"])
        self.assertRegex(try_login(web).headers["Set-Cookie"], "; HttpOnly; SameSite=Strict$")
        for path in ("/../web/index.html", "/%2e%2e/web/index.html", "/..%2fweb%2findex.html", "/index.html%00.js", "/%ff.js", "/api/session?a=%ff"):
            self.assertRefused(web.client().request("GET", path), 400)
        self.assertRefused(web.client().request("GET", "/absent.js"), 404)
        self.assertEqual(web.client().request("PUT", "/api/session").headers["Allow"], "GET, POST, DELETE")

    def test_bodies_and_headers_are_limited(self):
        _, owner = self.paired()
        kind = {"Content-Type": "application/json"}
        self.assertRefused(owner.request("PUT", "/api/alert", headers={**kind, "Content-Length": str(10**12)}), 413)
        self.assertRefused(owner.request("PUT", "/api/alert", data=iter([b" " * 40000] * 2), headers=kind), 413)
        for data in (b"[]", b"{", b'{"text": "\xff"}', b'{"text": "a", "text": "b"}', b"[" * 60000):
            self.assertRefused(owner.request("PUT", "/api/alert", data=data, headers=kind), 400)
        owner.ok("POST", "/api/tokens", data=b'\xef\xbb\xbf{"name": "Till", "role": "staff"}', headers=kind)
        self.assertRefused(owner.request("GET", "/", headers={"X-Long": "x" * 70000}), 431)

    def test_slow_clients_do_not_use_it_up(self):
        web, owner = self.paired()
        for i in range(200):
            slow = self.enterContext(socket.create_connection(("127.0.0.1", web.port)))
            slow.sendall([b"GET / HT", b"POST /api/session HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n{"][i % 2])
            if i % 40 == 39:
                self.assertTrue(is_in(owner))
        wait_for(lambda: len(os.listdir(f"/proc/{web.process.pid}/task")) < 72, "their threads to end")

    def test_tls(self):
        make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=sign -addext subjectAltName=IP:127.0.0.1"
        subprocess.run([*make.split(), "-keyout", "key.pem", "-out", "cert.pem"], cwd=self.folder, check=True, capture_output=True)
        certificate = self.folder / "cert.pem"
        web, owner = self.paired("--cert", certificate, "--key", "key.pem", certificate=certificate)
        self.assertRegex(web.url, "^https://")
        self.assertTrue(is_in(owner))
        self.assertRegex(try_login(web).headers["Set-Cookie"], "^__Host-.*; Secure$")
        self.assertRefused(owner.request("GET", "/api/screen", headers={"Origin": web.url.replace("https", "http")}), 403)
        refused = run_web("--listen", "127.0.0.1:0", "--socket", self.folder / "none", "--state", web.state, "--cert", certificate, "--key", certificate)
        self.assertEqual(refused.returncode, 1)
        self.assertIn("PEM files that belong together", refused.stderr)

    def test_wrong_options_say_why_and_all_are_in_the_manual(self):
        web = self.start_web(None)
        for arguments, words in (
            (["--listen", f"127.0.0.1:{web.port}"], "already in use"),
            (["--listen", "127.0.0.1"], "ADDRESS:PORT"),
            (["--listen", "127.0.0.1:0", "--cert", "a"], "go together"),
            (["rest"], "reset"),
        ):
            result = run_web("--socket", self.folder / "none", "--state", web.state, *arguments)
            self.assertNotEqual(result.returncode, 0)
            self.assertIn(words, result.stderr)
        for option in re.findall(r"--[a-z-]+", run_web("--help").stdout):
            self.assertIn(f"*{option}*", (SOURCE / "docs/man/swelter-web.1.scd").read_text())

    def test_it_is_small_when_idle(self):
        web, _ = self.paired()
        if re.search("lib[at]san", Path(f"/proc/{web.process.pid}/maps").read_text()):
            self.skipTest("a sanitizer takes memory")
        self.assertLess(int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{web.process.pid}/status").read_text())[1]), 15000)


class Screen(AccessCase):
    def test_it_shows_and_drives_the_screen(self):
        daemon, _, owner = self.start_page(self.colours())
        daemon.wait_for_colour(RED)
        screen = owner.get("/api/screen")
        self.assertEqual([screen[key] for key in ("running", "slide", "width", "power")], [True, "r.png", 320, True])
        owner.ok("POST", "/api/screen/command", {"command": "next", "zone": None})
        daemon.wait_for_colour(GREEN)
        with ThreadPoolExecutor(5) as pool:
            for png in pool.map(owner.get, ["/api/screen/picture?width=160"] * 5):
                self.assertEqual((pixels(io.BytesIO(png)).shape, centre(pixels(io.BytesIO(png)))), ((90, 160, 3), GREEN))
        self.assertTrue(owner.ok("POST", "/api/screen/command", {"command": "pause"})["paused"])
        self.assertRefused(owner.request("POST", "/api/screen/command", {"command": "goto", "slide": "x"}), 422, "refused")
        self.assertRefused(owner.request("POST", "/api/screen/command", {"command": "watch"}), 400)
        self.assertEqual(owner.ok("PUT", "/api/alert", {"text": "<b>Out</b>", "seconds": 600})["alert"]["text"], "<b>Out</b>")
        self.assertIsNone(owner.ok("DELETE", "/api/alert")["alert"])

        owner.ok("PUT", "/api/variables/cake", {"value": "Plum"})
        cake, soup = owner.ok("PUT", "/api/variables/soup", {"value": "Pea", "seconds": 600})["variables"]
        self.assertEqual(daemon.status()["variables"], {"cake": "Plum", "soup": "Pea"})
        self.assertEqual([cake["is_set"], cake["ends"], soup["is_set"], 0 < soup["ends"] <= 600], [True, None, True, True])
        self.assertEqual(owner.ok("DELETE", "/api/variables/soup")["variables"][1], {"name": "soup", "value": "Leek", "is_set": False, "ends": None})

    def test_it_outlasts_a_daemon_that_hangs_and_one_that_dies(self):
        daemon, _, owner = self.start_page(self.colours())
        daemon.process.send_signal(signal.SIGSTOP)
        self.addCleanup(daemon.process.send_signal, signal.SIGCONT)
        self.assertFalse(owner.get("/api/screen")["running"])
        daemon.process.send_signal(signal.SIGCONT)
        self.assertTrue(owner.get("/api/screen")["running"])
        daemon.kill()
        self.assertRefused(owner.request("PUT", "/api/alert", {"text": "Out"}), 503, "screen_not_running")
        self.start(self.picture("b.png", BLUE)).wait_for_slide("b.png")
        self.assertEqual(owner.get("/api/screen")["slide"], "b.png")
