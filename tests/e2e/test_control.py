import json
import os
import random
import select
import signal
import socket
import stat
import subprocess
import threading
import time

from PIL import Image

from e2e.harness import BLUE, GREEN, RED, SOURCE, SWELTERCTL, Case, Connection, centre, pixels, read_each, wait_for

ALERT = (0xB3, 0x12, 0x1B)
SHOW = """\
defaults: {duration: 1h, transition: cut}
variables: {soup: Tomato}
slides: [r.png, g.png, b.png, {name: secret, image: w.png, hidden: true, duration: 1s}]
"""


class Running(Case):
    def setUp(self):
        super().setUp()
        for name, colour in (("r", RED), ("g", GREEN), ("b", BLUE), ("w", (9, 9, 9))):
            self.picture(f"{name}.png", colour)
        self.daemon = self.start(self.show(SHOW))
        self.daemon.wait_for_slide("r.png")
        wait_for(lambda: self.daemon.status()["outputs"][0]["frames"], "the first frame")

    def restart(self):
        self.daemon.kill()
        self.daemon = self.start("show.yaml")
        self.daemon.status()


class Verbs(Running):
    def ctl(self, *words):
        result = self.daemon.ctl(*words)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def test_moving_between_slides(self):
        for words, colour in ((["next"], GREEN), (["goto", "b.png"], BLUE), (["next"], RED), (["previous"], BLUE)):
            self.ctl(*words)
            self.daemon.wait_for_colour(colour)
        with self.daemon.connect() as watch:
            watch.send("watch")
            self.ctl("goto", "secret")
            wait_for(lambda: watch.read().get("slide") == "secret", "the hidden slide")
        self.daemon.wait_for_slide("r.png")
        self.assertRegex(self.ctl("list"), r"> +1h +r.png\n(.*\n){2} +1s +secret  \(skipped: hidden\)")
        result = self.daemon.ctl("goto", "secert")
        self.assertEqual(result.returncode, 1)
        self.assertIn('no slide named "secert"; did you mean "secret"?', result.stderr)

    def test_a_pause_holds_the_slide(self):
        self.ctl("pause")
        self.ctl("goto", "secret")
        self.daemon.wait_for_slide("secret")
        time.sleep(1.3)
        self.assertIn("secret (paused)", self.ctl("status"))
        self.ctl("toggle")
        self.daemon.wait_for_slide("g.png")
        self.ctl("toggle")
        self.assertTrue(self.daemon.status()["paused"])
        self.ctl("resume")
        self.assertFalse(self.daemon.status()["paused"])

    def test_set_outranks_the_config_until_unset(self):
        self.ctl("set", "soup=Leek = good", "price=4.20")
        self.assertEqual(self.daemon.status()["variables"], {"soup": "Leek = good", "price": "4.20"})
        self.ctl("unset", "soup")
        self.assertEqual(self.daemon.status()["variables"], {"soup": "Tomato", "price": "4.20"})
        self.ctl("unset", "--all")
        self.assertEqual(json.loads(self.ctl("--json", "status"))["variables"], {"soup": "Tomato"})

    def test_a_set_value_that_hides_the_configs_is_pointed_out(self):
        self.ctl("set", "soup=Tomato")
        self.assertEqual(self.daemon.status()["overridden"], {})
        self.show(SHOW.replace("Tomato", "Leek"))
        self.ctl("reload")
        self.assertEqual(self.daemon.status()["overridden"], {"soup": "Leek"})
        self.assertIn('soup = Tomato  (set; hides the config\'s "Leek")', self.ctl("status"))
        self.assertIn('set for soup hides the config\'s "Leek"', self.daemon.log())
        self.ctl("unset", "soup")
        self.assertEqual(self.daemon.status()["overridden"], {})

    def test_a_name_that_nothing_uses_is_set_with_a_warning(self):
        self.write("in/menu.svg", '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 9"><text>${price}</text></svg>')
        self.show("slides: [r.png, {folder: in, when: {if: open}}]\noverlays: [{text: '${soup}'}]")
        self.ctl("reload")
        for name, nearest in (("prise", "price"), ("suop", "soup")):
            # The reply waits for the SVG only so long.
            result = wait_for(lambda: (result := self.daemon.ctl("set", f"{name}=1")).stderr and result)
            warning = f'"{name}" is set, but nothing in the show uses it; did you mean "{nearest}"?'
            self.assertEqual((result.returncode, result.stderr), (0, f"swelterctl: warning: {warning}\n"))
            self.assertIn(warning, self.daemon.log())
            self.assertEqual(self.daemon.status()["variables"][name], "1")
        self.assertEqual(self.daemon.send("set", variables={"price": "1", "soup": "1", "open": "1"}), {"ok": True})

    def test_a_long_list_holds_up_no_other_command(self):
        for number in range(100):
            self.picture(f"in/{number}.png", RED, (4, 4))
        self.show({"defaults": {"duration": "1h"}, "slides": [{"folder": "in", "name": f"n{n}"} for n in range(2000)]})
        self.daemon.wait_for_slide("n0/0.png")
        with self.daemon.connect() as lister, self.daemon.connect() as other:
            lister.socket.sendall(b'{"command": "list", "id": 7}\n')
            for _ in range(5):
                other.send("pause")
            self.assertEqual(select.select([lister.socket], [], [], 0)[0], [])
            reply = lister.read()
        self.assertEqual((reply["id"], len(reply["slides"]), reply["slides"][-1]["name"]), (7, 200_000, "n1999/99.png"))

    def test_pointer_steers(self):
        self.write("edge.svg", '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 9"><path d="M0 0h8v9H0" fill="red"/></svg>')
        show = self.show("slides: [{image: edge.svg, parallax: {strength: 0.1}}]")
        self.daemon.wait_for_slide("edge.svg")
        for x, red_columns in ((1, 144), (0, 176)):
            self.ctl("pointer", str(x), "0.5")
            self.daemon.wait_for_picture(lambda shot: (shot[90, :, 0] > 127).sum() == red_columns)
            self.assertEqual((self.render(show, "--pointer", f"{x},0.5")[90, :, 0] > 127).sum(), red_columns)

    def test_screenshot_is_written_by_the_client(self):
        longer = self.write("x.png", bytes(1 << 20))
        self.ctl("screenshot", str(longer), "--output", "HEADLESS-1")
        self.assertTrue(longer.read_bytes().endswith(b"IEND\xaeB`\x82"))
        self.assertEqual(centre(pixels(self.folder / "x.png")), RED)
        self.assertEqual(self.daemon.ctl("--output", "HDMI-A-9", "next").returncode, 1)

    def test_watch_streams_events(self):
        with self.daemon.connect() as watch:
            watch.send("watch")
            self.ctl("next")
            self.assertEqual(watch.read(), {"event": "slide", "output": "HEADLESS-1", "slide": "g.png"})
            self.ctl("power", "off")
            self.assertEqual(watch.read(), {"event": "output", "name": "HEADLESS-1", "state": "off"})
            self.assertRegex(self.ctl("status"), r"Slide +g.png \(display off\)")
            self.show("slides: [")
            self.assertEqual(watch.read()["event"], "problem")

    def test_metrics(self):
        text = self.ctl("metrics")
        self.assertIn('swelter_frames_total{output="HEADLESS-1"} 1\n', text)
        self.assertIn('swelter_render_seconds_bucket{output="HEADLESS-1",le="+Inf"} 1\n', text)
        try:
            verdict = subprocess.run(["promtool", "check", "metrics"], input=text, text=True, capture_output=True)
        except FileNotFoundError:
            self.skipTest("promtool is not installed")
        self.assertEqual((verdict.returncode, verdict.stderr), (0, ""))

    def test_the_client_explains_itself(self):
        for words, status, message in (
            (["nxet"], 2, 'did you mean "next"'),
            (["set", "soup"], 2, "NAME=VALUE"),
            (["pointer", "2", "0"], 2, "from 0 to 1"),
            (["alert", "x", "--for", "soon"], 2, "such as 30s"),
            (["screenshot"], 2, "FILE"),
            (["--socket", "/absent", "status"], 1, "systemctl start swelter"),
        ):
            result = self.daemon.ctl(*words)
            self.assertEqual(result.returncode, status, words)
            self.assertIn(message, result.stderr)
        self.assertNotRegex(subprocess.check_output(["ldd", SWELTERCTL], text=True), "cairo|drm|vips|pango|rsvg")

    def test_completion(self):
        def complete(*words):
            script = 'source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _swelterctl; printf "%s|" "${COMPREPLY[@]}"'
            words = [SOURCE / "src/ctl/completion.bash", SWELTERCTL, "--socket", self.daemon.socket, *words]
            return subprocess.check_output(["bash", "-c", script, "-", *words], text=True)

        self.assertEqual(complete("p"), "previous |pause |pointer |power |")
        self.assertEqual(complete("goto", "s"), "secret |")
        self.assertEqual(complete("set", ""), "soup=|")
        self.assertEqual(complete("next", "--output", ""), "HEADLESS-1 |")


class Alerts(Running):
    def wait_for_alert(self):
        return self.daemon.wait_for_picture(lambda shot: tuple(shot[0, 0]) == ALERT, "the alert")

    def test_priorities(self):
        self.daemon.do("alert", text="Leave now", priority=5)
        self.assertGreater((self.wait_for_alert()[20:-20, 20:-20] == 255).all(axis=2).mean(), 0.05)
        for request in ({"command": "alert", "text": "Sale"}, {"command": "dismiss", "priority": 4}):
            self.assertIn("priority 5", self.daemon.send(**request)["error"])
        self.daemon.do("dismiss", priority=5)
        self.daemon.wait_for_colour(RED)

    def test_it_and_its_deadline_survive_a_restart(self):
        self.assertEqual(self.daemon.ctl("alert", "Closing", "soon", "--for", "1h").returncode, 0)
        self.restart()
        self.assertEqual(tuple(self.daemon.screenshot()[0, 0]), ALERT)
        alert = self.daemon.status()["alert"]
        self.assertEqual(alert["text"], "Closing soon")
        self.assertTrue(3000 < alert["seconds"] < 3600)
        self.daemon.do("alert", text="Brief", seconds=0.3)
        self.daemon.wait_for_colour(RED)
        self.assertIsNone(self.daemon.status()["alert"])

    def test_a_slide_that_fails_gives_way_to_text(self):
        self.daemon.do("alert", slide="secret")
        self.daemon.wait_for_colour((9, 9, 9))
        self.write("w.png", "not a picture")
        self.wait_for_alert()


class Reload(Running):
    def test_a_good_config_keeps_the_place(self):
        self.daemon.do("next")
        self.daemon.wait_for_slide("g.png")
        self.show(SHOW.replace("r.png, g.png, b.png", "b.png, g.png, r.png"))
        self.daemon.do("reload")
        self.assertEqual(self.daemon.status()["slide"], "g.png")
        self.daemon.do("next")
        self.daemon.wait_for_slide("r.png")

    def test_a_bad_one_changes_nothing_even_after_a_power_cut(self):
        self.daemon.do("set", variables={"flush": "1"})
        self.show("slides: [g.png]\nshufle: true")
        self.assertRegex(self.daemon.send("reload")["error"], r'show.yaml:2:1: .*"shuffle"')
        self.assertIn("shufle", self.daemon.log())
        for _ in range(2):
            self.daemon.wait_for_colour(RED)
            self.assertIn("shufle", self.daemon.status()["problems"][0]["error"])
            self.restart()

    def test_with_no_good_config_a_card_waits_for_one(self):
        daemon = self.start(self.show("slides: [", "new.yaml"), name="new")
        self.assertGreater(daemon.screenshot().std(), 10)
        self.show("slides: [b.png]", "new.yaml")
        daemon.wait_for_colour(BLUE)

    def test_every_way_of_changing_a_file(self):
        (self.folder / "r.png").write_bytes((self.folder / "b.png").read_bytes())
        self.daemon.wait_for_colour(BLUE)
        (self.folder / "show.yaml").write_text("slides: [{image: g.png, transition: cut}]")
        self.daemon.wait_for_colour(GREEN)

        for release, colour in (("1", RED), ("2", BLUE)):
            self.picture(f"releases/{release}/a.png", colour)
            self.show("slides: [a.png]", f"releases/{release}/show.yaml")
        (self.folder / "current").symlink_to("releases/1")
        deployed = self.start("current/show.yaml", name="deployed")
        deployed.wait_for_colour(RED)
        (self.folder / "next").symlink_to("releases/2")
        (self.folder / "next").replace(self.folder / "current")
        deployed.wait_for_colour(BLUE)

    def test_sighup_finds_what_no_event_announced(self):
        os.link(self.folder / "r.png", self.write("elsewhere/x", "").with_name("same.png"))
        time.sleep(0.5)
        (self.folder / "elsewhere/same.png").write_bytes((self.folder / "g.png").read_bytes())
        self.daemon.process.send_signal(signal.SIGHUP)
        self.daemon.wait_for_colour(GREEN)


class State(Running):
    def test_no_acknowledged_value_is_lost_to_kill_9(self):
        delays = random.Random(1)
        for _ in range(12):
            with self.daemon.connect() as connection:
                acknowledged = int(connection.send("status")["variables"].get("n", 0))
                killer = threading.Timer(delays.uniform(0, 0.15), self.daemon.process.kill)
                killer.start()
                try:
                    while connection.send("set", variables={"n": acknowledged + 1})["ok"]:
                        acknowledged += 1
                except (OSError, ValueError):
                    killer.join()
            self.restart()
            self.assertIn(int(self.daemon.status()["variables"].get("n", 0)) - acknowledged, (0, 1))
        self.assertGreater(acknowledged, 0)

    def test_it_is_written_only_on_change(self):
        def written():
            return read_each(self.daemon.state, read=lambda path: path.stat().st_mtime_ns)

        # The reply waits for a slow disk only so long.
        wait_for(lambda: self.daemon.do("set", variables={"a": "1"}).get("stored", True), "the save")
        before = written()
        self.daemon.do("reload")
        self.daemon.do("set", variables={"a": "1"})
        self.assertEqual(written(), before)

    def test_format_1_opens_whole(self):
        self.daemon.stop()
        alert = {"text": "Évacuez", "slide": "secret", "priority": 3, "deadline": 4102444800000000}
        self.write("daemon.state/state.json", json.dumps({"format": 1, "variables": {"a": "4.20"}, "alert": alert}))
        config = {"format": 1, "path": f"{self.folder}/gone%20now.yaml", "text": "slides: [b.png]"}
        self.write("daemon.state/last-config.json", json.dumps(config))
        daemon = self.start("gone now.yaml")
        daemon.wait_for_slide("b.png")
        status = daemon.status()
        self.assertEqual(status["variables"], {"a": "4.20"})
        self.assertEqual([status["alert"][key] for key in ("text", "slide", "priority")], ["Évacuez", "secret", 3])
        self.assertAlmostEqual(status["alert"]["seconds"] + time.time(), 4102444800, delta=60)

    def test_what_cannot_be_read_is_kept(self):
        self.daemon.kill()
        self.write("daemon.state/state.json", '{"format": 2}')
        self.restart()
        self.daemon.do("set", variables={"a": "1"})
        self.assertEqual([path.read_text() for path in self.daemon.state.glob("state.json.unread-*")], ['{"format": 2}'])
        self.assertIn("state.json.unread-", self.daemon.status()["notes"][0])

    def test_a_disk_that_takes_nothing_is_logged_once(self):
        daemon = self.start("show.yaml", "--state", self.write("file", "") / "state", name="stuck")
        for value in "12":
            self.assertIs(daemon.do("set", variables={"a": value})["stored"], False)
        daemon.wait_for_colour(RED)
        self.assertEqual(daemon.log().count("will not survive"), 1)


class BadClients(Running):
    def test_bad_requests_get_errors_and_the_connection_goes_on(self):
        many = {f"v{i}": "" for i in range(1001)}
        cases = {
            b"{": "not JSON",
            b"\xff\x00": "not JSON",
            b"[1]": "is an object",
            b'{"command": "explode"}': "no verb",
            b'{"command": "goto"}': '"slide" is missing',
            b'{"command": "goto", "slide": 3}': "takes a string",
            b'{"command": "next", "ouput": "x"}': 'did you mean "output"',
            b'{"command": "set", "variables": {"p": 4.20}}': "must be a string",
            b'{"command": "set", "variables": {"time": "x"}}': "built in",
            json.dumps({"command": "set", "variables": {"a": "x" * 4097}}).encode(): "4096",
            json.dumps({"command": "set", "variables": many}).encode(): "1000",
            b"x" * 300000: "64 KiB",
        }
        with self.daemon.connect() as connection:
            for line, message in cases.items():
                connection.socket.sendall(line + b"\r\n")
                self.assertIn(message, connection.read()["error"])
            self.assertEqual(connection.send("pause", id=[7]), {"ok": True, "id": [7]})

    def test_socat_gets_its_replies_in_order(self):
        lines = '{"command": "unset", "name": "a", "id": 1}\n\n{"command": "pause", "id": 2}'
        output = subprocess.check_output(["socat", "-t", "30", "-", f"UNIX-CONNECT:{self.daemon.socket}"], input=lines, text=True)
        self.assertEqual(output, '{"ok": true, "id": 1}\n{"ok": true, "id": 2}\n')

    def test_a_client_that_hangs_up_at_once_is_still_obeyed(self):
        with self.daemon.connect() as connection:
            connection.socket.sendall(b"".join(b'{"command": "set", "variables": {"a": "%d"}}\n' % n for n in range(5)))
        wait_for(lambda: self.daemon.status()["variables"].get("a") == "4")

    def test_half_lines_floods_and_crowds_stall_nobody(self):
        good, half, flood = (self.enterContext(self.daemon.connect()) for _ in range(3))
        half.socket.sendall(b'{"command": "ne')
        flood.socket.settimeout(1)
        with self.assertRaises(socket.timeout):
            for _ in range(100):
                flood.socket.sendall(b'{"command": "status"}\n' * 10000)
        crowd = [self.enterContext(Connection(self.daemon.socket)) for _ in range(62)]
        self.assertIn("too many clients", crowd[-1].read()["error"])
        good.send("next")
        wait_for(lambda: good.send("status")["slide"] == "g.png")

    def test_the_socket(self):
        self.assertEqual(stat.S_IMODE(self.daemon.socket.stat().st_mode), 0o660)
        second = self.swelter("run", "show.yaml", "--backend", "headless", "--socket", self.daemon.socket)
        self.assertEqual(second.returncode, 1)
        self.assertIn("already running", second.stderr)
        self.assertEqual(self.swelter("run", "show.yaml", "--backend", "headless", "--socket", "r.png").returncode, 1)
        self.assertEqual(centre(pixels(self.folder / "r.png")), RED)


class Notice(Case):
    def test_it_has_a_code_lies_under_an_alert_and_ends_by_itself(self):
        daemon = self.start(self.picture("a.png", GREEN), size="640x360")
        daemon.wait_for_colour(GREEN)
        self.assertEqual(daemon.screenshot(width=160).shape, (90, 160, 3))
        daemon.do("notice", text="Hello\nfrom here", qr="http://192.0.2.1/#pin=1", seconds=600)
        card = daemon.wait_for_picture(lambda shot: centre(shot) != GREEN)
        Image.fromarray(card.astype("uint8")).save(self.folder / "card.png")
        self.assertEqual(subprocess.run(["zbarimg", "-q", "--raw", "--nodbus", self.folder / "card.png"], capture_output=True).stdout, b"http://192.0.2.1/#pin=1\n")
        self.assertEqual((daemon.status()["alert"], daemon.status()["show"]), (None, str(self.folder / "a.png")))
        daemon.do("alert", text="Fire")
        daemon.wait_for_picture(lambda shot: shot[2, 2, 0] > 150 > shot[2, 2, 1] + 100, "the alert")
        daemon.do("dismiss")
        daemon.wait_for_picture(lambda shot: (shot == card).all(), "the notice again")
        daemon.do("notice", text="Bye", seconds=0.1)
        daemon.wait_for_colour(GREEN)
