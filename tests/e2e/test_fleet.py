"""The agent's status, `list` and `send`, and what happens to them when parts go away."""

import json
import signal
import socket
import subprocess
import threading
import time
import uuid
from pathlib import Path

from e2e.fleet import Agent, FleetCase, make_certificate
from e2e.harness import BLUE, PATIENCE, RED, centre, free_port, photograph, pixels, wait_for

PATIENTLY = ("--timeout", f"{PATIENCE}s")


def order(request, **fields):
    now = int(time.time() * 1000)
    return {"format": 1, "id": uuid.uuid4().hex, "sent": now, "expires": now + 600_000, "request": request, **fields}


def setting(**variables):
    return {"command": "set", "variables": variables}


def expiry(seconds):
    return "-D", "publish", "message-expiry-interval", str(seconds)


class Sending(FleetCase):
    def send(self, target, *words, status=0):
        return self.fleet("send", *PATIENTLY, target, *words, status=status).stdout

    def settle(self, box):
        """Returns once the agent has dealt with all that was sent before."""
        self.wait_for_box(box.name, online=True)
        self.send(box.name, "status")
        return box.daemon.status()

    def while_away(self, box, *commands):
        box.agent.stop()
        self.wait_for_box(box.name, online=False)
        for words in commands:
            self.assertIn("gets this when it is back", self.send(*words, status=3))
        box.agent.start()
        self.wait_for_box(box.name, online=True)

    def wait_for_alert(self, box, text):
        wait_for(lambda: (box.daemon.status()["alert"] or {}).get("text") == text, f"the alert {text}")
        return box.daemon.status()["alert"]


class Commands(Sending):
    def test_three_boxes_answer_refuse_and_are_silent(self):
        self.start_broker()
        self.assertEqual(self.boxes(), {})
        one, two = self.start_box("shop-2", groups=["north"]), self.start_box("shop-10", groups=["north", "café"])
        three = self.start_box("東京", show=self.show("slides: [{name: other, background: white}]"))
        row = self.wait_for_box("shop-10", slide="red", groups=["north", "café"], problems=[])
        self.assertEqual((row["displays"][0]["width"], row["version"]), (320, two.daemon.status()["version"]))
        self.assertLessEqual({"release", "temperature"}, set(row))
        self.assertLessEqual(row["disk"]["free"], row["disk"]["total"])
        self.assertRegex(self.fleet("list", "@north", "--check", status=0).stdout, r"\nshop-2 +online .*\nshop-10 +online .*@north @café\n2 online, 0 offline")

        self.assertIn("2 answered, 0 refused, 0 silent", self.send("@north", "set", 'soup=Tomato "à la" #1/+'))
        self.assertEqual([box.daemon.status()["variables"].get("soup") for box in (one, two, three)], ['Tomato "à la" #1/+'] * 2 + [None])
        self.assertIn('東京: refused: no slide named "blue"', self.send("@all", "goto", "blue", status=1))
        self.wait_for_box("shop-2", slide="blue")
        self.assertIn("Slide      blue", self.send("shop-2", "status"))
        self.assertIn("swelter_", self.send("shop-2", "metrics"))

        two.daemon.do("goto", slide="red")
        self.wait_for_box("shop-10", slide="red")
        one.daemon.wait_for_colour(BLUE)
        two.daemon.wait_for_colour(RED)
        self.send("@north", "screenshot", "--width", "64", "new/shots")
        shots = {path.name: pixels(path) for path in (self.folder / "new/shots").iterdir()}
        self.assertEqual({name: (centre(shot), shot.shape[1]) for name, shot in shots.items()}, {"shop-2.png": (BLUE, 64), "shop-10.png": (RED, 64)})

        three.agent.kill()
        self.wait_for_box("東京", online=False, groups=[])
        self.fleet("list", status=0)
        self.fleet("list", "--check", status=3)
        answers = json.loads(self.send("@all", "pause", "--json", status=3))
        self.assertEqual({answer["name"]: answer["result"] for answer in answers}, {"shop-2": "answered", "shop-10": "answered", "東京": "silent"})
        self.assertIn("did you mean @north?", self.fleet("send", "@nort", "next", status=1).stderr)
        self.assertIn("did you mean shop-10?", self.fleet("send", "shp-10", "next", status=1).stderr)
        self.assertIn("is online", self.fleet("forget", "shop-2", status=1).stderr)
        self.fleet("forget", "東京", status=0)
        self.assertIn("still in that group", self.fleet("forget", "@north", status=1).stderr)
        for target, topic in ("@nort", "group/nort"), ("shop-9", "box/shop-9"):
            self.broker.publish(f"swelter/to/{topic}/release", order(None), "-r")
            self.fleet("forget", target, status=0)
            self.assertIn("no box is", self.fleet("forget", target, status=1).stderr)
        self.assertEqual(list(self.boxes()), ["shop-2", "shop-10"])

    def test_a_command_runs_once_and_never_late(self):
        self.start_broker()
        box, topic = self.start_box("one"), "swelter/to/box/one/command"
        once = order(setting(a="sent"))
        self.broker.publish(topic, once, "-r")
        wait_for(lambda: "a" in box.daemon.status()["variables"], "the command")
        box.daemon.do("unset", name="a")
        self.broker.publish("swelter/to/all/command", once)
        self.settle(box)
        box.agent.kill()
        self.wait_for_box("one", online=False)
        self.send("one", "set", "offline=1", status=3)
        box.agent.start()
        self.settle(box)

        self.broker.publish(topic, order(setting(expired="1"), expires=1000))
        self.broker.publish(topic, order(setting(endless="1"), expires=None))
        # To the box this one looks decades old, as it does when its clock is wrong.
        self.broker.publish(topic, order(setting(clock="1"), sent=0, expires=1000), *expiry(600))
        wait_for(lambda: "clock" in box.daemon.status()["variables"], "the command")

        box.daemon.process.send_signal(signal.SIGSTOP)
        self.addCleanup(box.daemon.process.send_signal, signal.SIGCONT)
        with subprocess.Popen([*self.broker.client("mosquitto_sub"), "-t", "swelter/box/one/reply/hung", "-t", topic, "-W", str(PATIENCE)], stdout=subprocess.PIPE) as replies:
            replies.stdout.readline()
            self.broker.publish("swelter/to/all/command", order(setting(hung="1"), id="hung"), *expiry(2))
            self.assertIn(b'"ok":false', replies.stdout.readline())
            replies.kill()
        box.daemon.process.send_signal(signal.SIGCONT)

        box.agent.process.send_signal(signal.SIGSTOP)
        self.addCleanup(box.agent.process.send_signal, signal.SIGCONT)
        self.assertIn("silent: no answer in time", self.fleet("send", "one", "set", "frozen=1", "--timeout=2s", status=3).stdout)
        time.sleep(3.5)  # An agent takes this long to tell a stop from a quiet line.
        box.agent.process.send_signal(signal.SIGCONT)
        self.assertEqual(self.settle(box)["variables"], {"clock": "1"})

    def test_a_large_screenshot_comes_in_pieces(self):
        self.start_broker()
        photograph(640, 360).save(self.folder / "photo.png")
        daemon = self.start(self.show({"defaults": {"transition": "cut"}, "slides": [{"image": "photo.png"}]}), size="640x360")
        daemon.wait_for_picture(lambda picture: abs(picture - pixels(self.folder / "photo.png")).max() < 8)
        self.start_agent("one", daemon.socket)
        self.wait_for_box("one", online=True)
        self.broker.publish("swelter/box/one/reply/ready", "ready", "-r")
        with subprocess.Popen([*self.broker.client("mosquitto_sub"), "-t", "swelter/box/one/reply/+", "-C", "2", "-W", str(PATIENCE)], stdout=subprocess.PIPE) as replies:
            replies.stdout.readline()
            self.send("one", "screenshot", "shots")
            self.assertTrue(json.loads(replies.stdout.readline())["more"])
        self.assertEqual([path.name for path in (self.folder / "shots").iterdir()], ["one.png"])
        self.assertSamePicture(pixels(self.folder / "shots/one.png"), daemon.screenshot())

    def test_watch_prints_events(self):
        self.start_broker()
        box = self.start_box("one")
        self.settle(box)
        with (self.folder / "events").open("w") as events, subprocess.Popen(self.fleet_command("send", "one", "watch"), stdout=events) as watch:
            try:
                wait_for(lambda: box.daemon.do("next") and "one: Slide" in (self.folder / "events").read_text(), "an event", pause=0.2)
            finally:
                watch.kill()


class Alerts(Sending):
    def test_a_box_that_was_away_catches_up(self):
        self.start_broker()
        box = self.start_box("one", groups=["north"])
        self.while_away(box, ("one", "alert", "Older"), ("@north", "alert", "Fire", "--priority", "5"), ("@north", "alert", "Lower"))
        self.wait_for_alert(box, "Fire")
        self.assertIn("priority 5 is up", self.send("@all", "dismiss", status=1))
        self.assertNotIn("alert: Older", box.daemon.log())

        self.while_away(box, ("@all", "dismiss", "--priority", "5"), ("@all", "alert", "Closing", "--for", "1h"))
        self.assertTrue(3000 < self.wait_for_alert(box, "Closing")["seconds"] < 3600)

        box.daemon.do("dismiss")
        self.while_away(box)
        self.assertIsNone(self.settle(box)["alert"])

        self.send("@all", "alert", "For good")
        self.while_away(box, ("@all", "alert", "Brief", "--for", "1ms"))
        self.wait_for_alert(box, None)
        self.assertNotIn("Brief", box.daemon.log())

    def test_a_refused_slide_does_not_erase_the_alert_in_force(self):
        self.start_broker()
        box = self.start_box("one")
        self.while_away(box, ("@all", "alert", "Fire"), ("@all", "alert", "--slide", "tpyo"), ("one", "alert", "--slide", "nope", "--for", "1ms", "--priority", "1"))
        wait_for(lambda: 'no slide named "nope"' in box.agent.log(), "the refusal")
        self.wait_for_alert(box, "Fire")
        self.wait_for_box("one", lambda row: row["alert"])
        self.assertIn("\n  alert: Fire (priority 0)\n", self.fleet("list", status=0).stdout)
        self.while_away(box, ("@all", "alert", "--slide", "blue", "--for", "1ms"))
        wait_for(lambda: not box.daemon.status()["alert"], "the end of the alert")

    def test_an_alert_that_was_outranked_stays_refused(self):
        self.start_broker()
        # Both ended long ago. The lower alerts were sent while they were up.
        for target, priority, what, sent in ("all", "5", {"text": "Fire"}, 1000), ("box/one", "4-x", {"slide": "blue"}, 100_000):
            self.broker.publish(f"swelter/to/{target}/alert/{priority}", order({"command": "alert", "priority": int(priority[0]), "seconds": 60, **what}, sent=sent), "-r")
        self.broker.publish("swelter/to/all/alert/3", order({"command": "alert", "text": "Refused", "priority": 3}, sent=101_000), "-r")
        self.broker.publish("swelter/to/all/alert/0", order({"command": "alert", "text": "Afterwards"}, sent=200_000), "-r")
        self.broker.publish("swelter/to/box/two/alert/2", order({"command": "alert", "text": "Refused", "priority": 2}, sent=2000), "-r")
        box = self.start_box("one")
        self.wait_for_alert(box, "Afterwards")
        self.broker.publish("swelter/to/all/alert/3", "", "-r")
        other = self.start_box("two")
        self.wait_for_alert(other, "Afterwards")
        self.assertNotIn("Refused", box.daemon.log() + other.daemon.log())

    def test_a_broker_that_goes_back_in_time_raises_no_old_alert(self):
        self.start_broker()
        box, topic = self.start_box("one"), "swelter/to/all/alert/0"
        from_a_fast_clock = order({"command": "alert", "text": "Fire"}, sent=int(time.time() + 86400) * 1000)
        self.broker.publish(topic, from_a_fast_clock, "-r")
        self.wait_for_alert(box, "Fire")
        self.while_away(box, ("@all", "dismiss"))
        self.wait_for_alert(box, None)
        self.send("@all", "dismiss")
        box.agent.stop()
        self.wait_for_box("one", online=False)
        self.broker.publish(topic, from_a_fast_clock, "-r")
        box.agent.start()
        self.wait_for_box("one", online=True)
        self.send("one", "dismiss")
        self.assertEqual(box.daemon.log().count("alert: Fire"), 1)

    def test_state_that_cannot_be_saved_is_a_problem_until_it_is(self):
        self.start_broker()
        box = self.start_box("one")
        (box.agent.state / "alerts.json").mkdir()
        self.send("one", "alert", "Fire")
        self.wait_for_box("one", lambda row: "cannot save alerts.json" in "".join(row["problems"]))
        (box.agent.state / "alerts.json").rmdir()
        self.send("one", "status")
        self.wait_for_box("one", problems=[])
        self.assertTrue(json.loads((box.agent.state / "alerts.json").read_text())["raised"])

    def test_the_time_left_is_the_brokers_and_outlasts_the_daemon(self):
        self.start_broker()
        old = order({"command": "alert", "text": "Storm", "seconds": 3600}, sent=5, lifetime=9000)
        self.broker.publish("swelter/to/all/alert/0", old, "-r", *expiry(7000))
        box = self.start_box("one")
        self.assertTrue(1300 < self.wait_for_alert(box, "Storm")["seconds"] <= 1600)
        self.wait_for_box("one", alert={"text": "Storm", "slide": None, "priority": 0})

        box.daemon.stop()
        self.wait_for_box("one", lambda row: "Swelter is not running" in "".join(row["problems"]), online=True)
        self.assertIn("problem: Swelter is not running", self.fleet("list", "--check", status=1).stdout)
        self.assertIn("not running", self.send("one", "next", status=1))
        self.assertIn("when it is back", self.send("one", "alert", "Flood", status=1))
        box.daemon = self.start(self.folder / "one.yaml", name="one")
        self.wait_for_alert(box, "Flood")
        self.wait_for_box("one", problems=[])


class Faults(Sending):
    def test_the_broker_restarts_and_keeps_its_alert(self):
        self.start_broker(["one", "late"])
        box = self.start_box("one")
        self.send("@all", "alert", "Kept", "--for", "1h")
        box.daemon.do("dismiss")
        self.broker.stop()
        self.assertIn("Connection refused", self.fleet("list", status=4).stderr)
        box.daemon.do("goto", slide="blue")
        box.daemon.wait_for_colour(BLUE)
        self.broker.start()
        self.wait_for_box("one", online=True, slide="blue", alert=None)
        self.assertTrue(3000 < self.wait_for_alert(self.start_box("late"), "Kept")["seconds"] <= 3600)
        self.assertIsNone(self.settle(box)["alert"])

    def test_malformed_and_oversized_orders_change_nothing(self):
        self.start_broker()
        box = self.start_box("one")
        good = order(setting(a="1"))
        bad = [b"\xff\0", "[]", "[" * 100_000, {**good, "format": 2}, {**good, "id": "../#"}, {**good, "id": 7}, {**good, "padding": "x" * 2_000_000}]
        bad += [order(None), order({"command": "sh", "text": "touch ran"}), order({"command": "screenshot", "file": str(self.folder / "ran")})]
        bad += [order({"command": "alert", "text": "x", "seconds": 1e300}, sent=-(2**63), lifetime=1e308, expires=1e308)]
        for message in bad:
            self.broker.publish("swelter/to/all/command", message)
            self.broker.publish("swelter/to/all/alert/0", message, "-r")
        self.broker.publish("swelter/to/all/alert/0", good, "-r")
        status = self.settle(box)
        self.assertEqual((status["variables"], status["alert"], (self.folder / "ran").exists()), ({}, None, False))
        self.assertIn("upgrade swelter-fleet", box.agent.log())
        self.assertEqual(box.agent.log().count("connected to"), 1)

        box.agent.stop()
        self.wait_for_box("one", online=False)
        for name in "commands.json", "alerts.json":
            (box.agent.state / name).write_text('{"format": 1, "ids')
        box.agent.start()
        self.settle(box)

    def test_a_box_cannot_harm_the_operator_by_what_it_says(self):
        self.start_broker()
        statuses = {"junk": "{", "huge": {"format": 1, "slide": "x" * 300_000}, "..": {"format": 1}}
        statuses["liar"] = {"format": 1, "name": "other", "slide": "\x1b[2J", "groups": [1, "\x1b"], "problems": [{}, "\x1b]0;"], "release": []}
        for name, status in statuses.items():
            self.broker.publish(f"swelter/box/{name}/status", status, "-r")
        self.broker.publish("swelter/box/liar/presence", {"format": 1, "online": True}, "-r")
        self.assertEqual(list(self.boxes()), ["huge", "junk", "liar"])
        table = self.fleet("list", status=0).stdout
        self.assertNotIn("\x1b", table)
        self.assertEqual(table.count("its status cannot be read"), 2)

        self.broker.publish("swelter/to/box/liar/command", "ready", "-r")
        picture = {"format": 1, "ok": True, "png": "iVBORw0KGgoA"}
        cases = [([{**picture, "png": "IyEvYmluL3NoCg==", "file": "../ran"}], b"its reply has no PNG"), ([{**picture, "more": True}, {**picture, "offset": 24}], b"a part of its picture was lost")]
        for replies, complaint in cases:
            with subprocess.Popen([*self.broker.client("mosquitto_sub"), "-t", "swelter/to/box/liar/command", "-C", "2", "-W", str(PATIENCE)], stdout=subprocess.PIPE) as orders:
                orders.stdout.readline()
                with subprocess.Popen(self.fleet_command("send", "liar", "screenshot", "shots"), stdout=subprocess.PIPE, cwd=self.folder) as send:
                    topic = f"swelter/box/liar/reply/{json.loads(orders.stdout.readline())['id']}"
                    for reply in replies:
                        self.broker.publish(topic, reply)
                    self.assertIn(b"refused: " + complaint, send.stdout.read())
        self.assertEqual(list((self.folder / "shots").iterdir()), [])

    def test_send_says_when_it_loses_the_broker(self):
        self.start_broker()
        for topic in "box/mute/status", "box/mute/presence", "to/box/mute/command":
            self.broker.publish(f"swelter/{topic}", {"format": 1, "online": True}, "-r")
        with subprocess.Popen([*self.broker.client("mosquitto_sub"), "-t", "swelter/to/box/mute/command", "-C", "2", "-W", str(PATIENCE)], stdout=subprocess.PIPE) as orders:
            orders.stdout.readline()
            with subprocess.Popen(self.fleet_command("send", "mute", "next", "--timeout", "1h"), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as send:
                try:
                    orders.stdout.readline()
                    self.broker.stop()
                    self.assertEqual(send.wait(PATIENCE), 4)
                    self.assertIn(b"the broker at", send.stderr.read())
                finally:
                    send.kill()

    def test_list_has_more_boxes_than_the_brokers_queue(self):
        self.start_broker(settings="max_queued_messages 1000")
        with socket.create_connection(("127.0.0.1", self.broker.port), PATIENCE) as raw:
            packets = [(0x10, b"\0\4MQTT\4\2\0\0\0\0")]
            packets += [(0x31, b"\0\x18swelter/box/b%04d/status" % index + b'{"format":1}') for index in range(1500)]
            raw.sendall(b"".join(bytes([kind, len(body)]) + body for kind, body in [*packets, (0xC0, b"")]))
            with raw.makefile("rb") as answers:
                self.assertEqual(answers.read(6)[4:], b"\xd0\0")
        self.assertEqual(len(self.boxes()), 1500)


class Trust(Sending):
    def test_a_stolen_box_can_neither_command_nor_impersonate(self):
        self.start_broker(["one", "stolen"])
        box = self.start_box("one", groups=["north"])
        alert = order({"command": "alert", "text": "Forged"})
        for topic in "to/box/one/command", "to/group/north/alert/0", "to/all/alert/0", "to/all/release", "box/one/status", "box/one/presence", "box/one/reply/x":
            self.assertIn("Not authorized", self.broker.publish(f"swelter/{topic}", alert, "-r", user="stolen"), topic)
        self.broker.publish("swelter/to/box/stolen/hello", "hello", "-r")
        for client_id in "one", "swelter-one":
            will = ["--will-topic", "swelter/box/one/presence", "--will-payload", "x", "--will-retain"]
            command = [*self.broker.client("mosquitto_sub", "stolen"), "-i", client_id, *will, "-t", "swelter/to/box/stolen/hello", "-W", str(PATIENCE)]
            with subprocess.Popen(command, stdout=subprocess.PIPE) as thief:
                self.assertEqual(thief.stdout.readline(), b"hello\n")
                thief.kill()
        self.send("one", "dismiss")
        self.assertEqual(self.broker.retained("#", user="stolen"), {"swelter/to/box/stolen/hello": b"hello"})
        self.assertIsNone(self.settle(box)["alert"])
        self.assertEqual(box.agent.log().count("connected to"), 1)

        as_box = self.fleet_config("stolen")
        self.assertIn("use an operator's login", self.fleet("--config", as_box, "send", "one", "next", status=4).stderr)
        as_box = self.fleet_config("stolen", broker=f"mqtts://localhost:{self.broker.operator_port}")
        self.assertIn("refused the login", self.fleet("--config", as_box, "list", status=4).stderr)
        impostor = self.show({**self.broker.login("stolen"), "name": "one"}, "impostor.yaml")
        agent = Agent(self.folder, "impostor", impostor, self.folder / "none")
        self.addCleanup(agent.stop)
        wait_for(lambda: "name must be its user's name" in agent.log(), "the complaint")
        agent.stop()
        self.wait_for_box("one", online=True, problems=[])

    def test_a_refused_subscription_is_named(self):
        denied = [{"acltype": "subscribePattern", "topic": topic, "allow": False} for topic in ("swelter/to/group/north/command", "swelter/box/+/reply/#")]
        rules = {
            "defaultACLAccess": dict.fromkeys(("publishClientSend", "publishClientReceive", "subscribe", "unsubscribe"), True),
            "roles": [{"rolename": "all", "acls": denied}],
            "groups": [{"groupname": "all", "roles": [{"rolename": "all"}]}],
            "clients": [],
            "anonymousGroup": "all",
        }
        plugin = next(Path("/usr/lib").glob("*/mosquitto_dynamic_security.so"))
        self.start_broker(settings=f"plugin {plugin}\nplugin_opt_config_file {self.write('rules.json', json.dumps(rules))}")
        box = self.start_box("one", groups=["north"])
        complaint = "subscribe to swelter/to/group/north/command (Not authorized)"
        self.wait_for_box("one", lambda row: complaint in str(row["problems"]))
        self.assertIn(complaint, box.agent.log())
        self.assertIn("refused the subscription to swelter/box/", self.fleet("send", "one", "next", status=4).stderr)

    def test_the_broker_is_verified(self):
        self.start_broker([])
        make_certificate(self.folder / "other")
        login, port = self.broker.login("operator"), self.broker.operator_port

        def attempt(status=4, **keys):
            config = self.show({key: value for key, value in {**login, **keys}.items() if value}, "try.yaml")
            return self.fleet("--config", config, "list", status=status).stderr

        attempt(0, password_file=self.write("windows.txt", "\ufeffsecret of operator \r\n").name)
        self.assertIn("TLS failed", attempt(ca="other.crt"))
        self.assertIn("TLS failed", attempt(ca=None))
        self.assertIn("TLS failed", attempt(broker=f"mqtts://127.0.0.1:{port}"))
        self.assertIn("mqtts://", attempt(broker=f"mqtt://127.0.0.1:{port}", ca=None))
        self.assertIn('refused the login of "operator"', attempt(password_file=self.write("wrong", "guess").name))
        self.assertIn("cannot read the password_file", attempt(password_file="absent"))
        with socket.create_server(("127.0.0.1", 0)) as rude:
            threading.Thread(target=lambda: rude.accept()[0].close(), daemon=True).start()
            self.assertNotIn("does not answer", attempt(broker=f"mqtts://127.0.0.1:{rude.getsockname()[1]}"))

    def test_a_client_certificate_is_a_login(self):
        make_certificate(self.folder / "client", "operator")
        self.start_broker([], settings=f"require_certificate true\nuse_identity_as_username true\ncafile {self.folder}/client.crt")
        address = {key: self.broker.login("operator")[key] for key in ("broker", "ca")}
        self.fleet("--config", self.show({**address, "cert": "client.crt", "key": "client.key"}), "list", status=0)
        self.fleet("--config", self.show(address), "list", status=4)


class Usage(FleetCase):
    def fleet_config(self, user, /, **keys):
        return self.write("fleet.yaml", self.config)

    def test_mistakes_are_named(self):
        nowhere = f"broker: mqtt://127.0.0.1:{free_port()}\n"
        for config, words, message in [
            (nowhere + "gropus: [a]", ["list"], 'fleet.yaml:2:1: unknown key "gropus" in the fleet\'s config; did you mean "groups"?'),
            (nowhere + "groups: [a, b/c]", ["list"], 'fleet.yaml:2:13: "b/c" cannot be a name'),
            (nowhere + "ca: x", ["list"], "must start with mqtts://"),
            ("broker: 127.0.0.1", ["list"], "takes an address such as"),
            ("broker: mqtt://me:secret@127.0.0.1", ["list"], "user and password_file"),
            (nowhere + "password: x", ["list"], "name that as password_file"),
            (nowhere + "store: ~/store", ["list"], "cannot start with ~"),
            (nowhere, ["send", "a", "screenshot", "a.JPG"], "screenshots are PNG"),
            ("", ["list"], "broker is missing"),
            (nowhere, ["list", "--config", "absent.yaml"], "absent.yaml"),
            (nowhere, ["lst"], 'did you mean "list"?'),
            (nowhere, ["send", "a/#", "next"], "cannot be a name"),
            (nowhere, ["send", "a", "nxt"], 'did you mean "next"?'),
            (nowhere, ["send", "a", "goto"], '"slide" is missing'),
            (nowhere, ["send", "a", "next", "--timeout"], "from 1s to 1h"),
            (nowhere, ["send", "@all", "screenshot", "a.png"], "name a folder"),
        ]:
            self.config = config
            self.assertIn(message, self.fleet(*words, status=2).stderr)
        self.config = "\ufeff" + nowhere.replace("\n", " \r\n") + "Groups: north\r\n"
        self.assertIn("Connection refused", self.fleet("list", status=4).stderr)
