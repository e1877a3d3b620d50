"""The installed package on a real kernel under real systemd, judged by what is scanned out.

The tests of each class share one boot and run in the order of their names.
"""

import json
import re
import shlex
import sys
import time
import unittest

import numpy
from PIL import Image

from e2e.depth import disc, psnr, scene, tiny_model
from e2e.harness import BLUE, GREEN, RED, SOURCE, WHITE, centre, wait_for
from e2e.page import read_qr_code
from guest.case import COLOURS, STILL, GuestCase
from guest.machine import HEIGHT, OLDEST_KERNEL, PATIENCE, WIDTH, why_not

PICTURES = "/var/lib/swelter/pictures"
SERVE = r"sed -n '/^\r$/q'; printf 'HTTP/1.0 200 OK\r\n\r\nname,price\nTea,3\n'"
DRIVER = "/sys/bus/virtio/drivers/virtio_gpu"


class OldestKernel(GuestCase):
    oldest_kernel = True

    def test_01_a_picture(self):
        self.assertRegex(self.guest.sh("uname -r"), f"^{re.escape(OLDEST_KERNEL)}\\.")
        self.expect_demo()
        self.play_still()

    def test_02_live_text(self):
        self.check_live_text()

    def test_03_a_clip(self):
        self.check_clip()

    def test_04_an_alert(self):
        self.check_alert()

    def test_05_unplugged_and_replugged(self):
        self.check_replug()

    def test_06_storage_that_hangs(self):
        self.check_hung_storage()

    def test_07_it_says_that_there_is_no_landlock(self):
        self.assertEqual(self.guest.status()["confinement"], {"landlock": False, "seccomp": True})
        self.assertIn("no Landlock, so decoders can read other files", self.guest.sh("swelterctl status"))

    def test_08_nothing_went_wrong(self):
        self.assertEqual(self.guest.status()["problems"], [])
        self.assertEqual(self.unit("NRestarts"), "0")


class Guest(GuestCase):
    def test_01_it_boots_to_the_demo_and_a_picture_takes_its_place(self):
        self.expect_demo()
        self.assertIn(self.guest.status()["slide"], ["desert", "lake", "grill", "level-end"])
        self.guest.put(f"{PICTURES}/photo.jpg", (self.folder / "photo.jpg").read_bytes())
        self.expect(self.render("photo.jpg", size=f"{WIDTH}x{HEIGHT}"))
        self.assertEqual(self.guest.status()["problems"], [])

    def read_code(self, unlike=None):
        def attempt():
            Image.fromarray(self.guest.shot().astype(numpy.uint8)).save(self.folder / "shot.png")
            code = read_qr_code(self.folder / "shot.png")
            return code != unlike and code

        return wait_for(attempt, "a QR code", PATIENCE, pause=0.5)

    def test_01_the_page_is_installed_paired_from_the_screen_and_takes_a_picture(self):
        # A still, since the demo would take the one emulated core.
        self.guest.put(f"{PICTURES}/photo.jpg", (self.folder / "photo.jpg").read_bytes())
        self.guest.sh("modprobe ipip; ip address add 192.0.2.7/24 dev tunl0; ip link set tunl0 up")
        self.guest.sh("PATH=/usr/sbin:$PATH dpkg -i /root/page.deb")
        self.addCleanup(self.guest.sh, f"PATH=/usr/sbin:$PATH dpkg -P swelter-web; rm -f {PICTURES}/*; ip link set tunl0 down")
        first = self.read_code()
        self.guest.sh("ip address flush dev tunl0; ip address add 192.0.2.8/24 dev tunl0")
        code = self.read_code(unlike=first)
        self.assertEqual(code, first.replace("192.0.2.7", "192.0.2.8"))
        url, pin = re.fullmatch(r"(http://192\.0\.2\.8:8080)/#pin=(\d{6})", code).groups()

        def curl(path, *options):
            return self.guest.sh(shlex.join(["curl", "-sS", "--fail-with-body", "-b/run/jar", "-c/run/jar", *options, url + path]))

        self.assertIn("<html", curl("/"))
        session = json.loads(curl("/api/pair", "--json", json.dumps({"pin": pin, "name": "Olive", "password": "correct horse"})))
        csrf = f"-HX-CSRF-Token: {session['csrf']}"
        playlist = "/api/playlists/" + json.loads(curl("/api/playlists"))["playlists"][0]["id"]
        self.guest.put("/run/g.png", (self.folder / "g.png").read_bytes())
        (slide,) = json.loads(curl(f"{playlist}/files/g.png", csrf, "-T/run/g.png"))["slides"]
        self.expect_colour(GREEN)
        # These start a worker and `swelter render` from inside the unit.
        self.assertRegex(curl(f"{playlist}/slides/{slide}/thumbnail", "-o/run/out", "-w%{content_type}"), "^image/")
        self.assertRegex(curl(f"{playlist}/slides/{slide}/preview", csrf, "--json", "{}", "-o/run/out", "-w%{content_type}"), "^image/")

        report = self.guest.sh("systemd-analyze security swelter-web | tail -n 1")
        print(report.strip(), file=sys.stderr)
        self.assertLessEqual(float(re.search(r": (\d+\.\d)", report)[1]), 2.0)
        self.guest.sh("swelter-web reset")
        self.assertEqual(self.guest.sh("stat -c '%a %U' /var/lib/swelter-web/accounts.json"), "600 swelter-web\n")
        self.assertTrue(self.read_code().startswith(url))
        self.assertEqual(self.guest.sh("systemctl show -P NRestarts swelter-web"), "0\n")

    def test_02_it_is_sandboxed(self):
        report = self.guest.sh("systemd-analyze security swelter | tail -n 1")
        print(report.strip(), file=sys.stderr)
        self.assertLessEqual(float(re.search(r": (\d+\.\d)", report)[1]), 2.0)
        self.assertEqual(self.guest.status()["confinement"], {"landlock": True, "seccomp": True})
        # Until its exec, a worker has that name too.
        self.assertEqual(set(self.guest.sh("ps -o user= -C swelter").split()), {"swelter"})
        self.assertEqual(self.guest.sh("stat -c '%a %G' /run/swelter/control"), "660 swelter\n")
        self.assertRegex(self.guest.sh("swelter outputs"), r"Virtual-1: connected\n +640x480@")

    def test_02_the_fetcher_fills_the_daemons_cache_from_its_own_sandbox(self):
        self.guest.put("/run/serve", SERVE.encode())
        self.guest.sh("systemd-run --unit=server systemd-socket-activate -l 127.0.0.1:8080 --accept --inetd sh /run/serve")
        self.addCleanup(self.guest.sh, "systemctl stop server")
        self.play(COLOURS + 'sources: {menu: "http://localhost:8080/menu.csv"}')
        self.guest.sh("systemctl reload swelter-fetch")
        as_daemon = "setpriv --reuid swelter --regid swelter --clear-groups sh -c 'cat /var/cache/swelter/sources/*.%s || true'"
        wait_for(lambda: '"failures": 0' in self.guest.sh(as_daemon % "json"), "the fetch", PATIENCE, pause=1)
        self.assertEqual(self.guest.sh(as_daemon % "data"), "name,price\nTea,3\n")
        report = self.guest.sh("systemd-analyze security swelter-fetch | tail -n 1")
        print(report.strip(), file=sys.stderr)
        self.assertLessEqual(float(re.search(r": (\d+\.\d)", report)[1]), 2.0)

    def test_02_the_fleets_agent_takes_a_release_from_its_own_sandbox(self):
        self.assertEqual(self.guest.sh("systemctl show -P ConditionResult swelter-fleet"), "no\n")
        self.guest.put("/etc/swelter/fleet.yaml", b"broker: mqtt://127.0.0.1\nname: shop\nstore: 'shared:'\n")
        self.guest.put("/etc/swelter/rclone.conf", b"[shared]\ntype = alias\nremote = /srv/store\n")
        self.guest.put("/root/operator.yaml", b"broker: mqtt://127.0.0.1\nstore: /srv/store\n")
        self.guest.sh(
            "chown swelter-fleet /etc/swelter/rclone.conf; chmod 600 /etc/swelter/rclone.conf; mkdir -p /srv/store /srv/show\n"
            "systemctl start mosquitto swelter-fleet"
        )
        self.addCleanup(self.guest.sh, "systemctl stop swelter-fleet mosquitto; rm /etc/swelter/fleet.yaml")
        self.guest.put("/srv/show/b.png", (self.folder / "b.png").read_bytes())
        fleet = "swelter-fleet --config /root/operator.yaml"
        wait_for(lambda: '"online": true' in self.guest.sh(f"{fleet} list --json || true"), "the agent", PATIENCE, pause=1)
        self.play("include: /var/lib/swelter-fleet/releases/show.yaml")
        self.guest.sh(f"SWELTER_LOAD_SECONDS=150 {fleet} deploy shop /srv/show")
        self.expect_colour(BLUE)
        self.assertEqual(self.guest.sh("systemctl show -P NRestarts swelter-fleet"), "0\n")
        report = self.guest.sh("systemd-analyze security swelter-fleet | tail -n 1")
        print(report.strip(), file=sys.stderr)
        self.assertLessEqual(float(re.search(r": (\d+\.\d)", report)[1]), 2.0)

    def test_03_a_still_makes_no_flips_and_the_console_stays_away(self):
        picture = self.play_still()
        time.sleep(2)
        frames = self.guest.status()["outputs"][0]["frames"]
        self.guest.sh("echo console text >/dev/tty1")
        self.guest.key("x")
        self.guest.key("ctrl", "alt", "f2")
        time.sleep(1)
        self.assertSamePicture(self.guest.shot(), picture, 2)
        self.assertEqual(self.guest.status()["outputs"][0]["frames"], frames)
        self.assertEqual(self.guest.sh("cat /sys/class/tty/tty0/active"), "tty1\n")
        self.assertIn("640x480: photo.jpg", self.unit("StatusText"))

    def test_04_live_text_a_clip_and_an_alert(self):
        self.check_live_text()
        self.check_clip()
        self.check_alert()

    def test_05_each_rotation(self):
        for rotate in (90, 180, 270):
            show = self.play(f"display: {{rotate: {rotate}}}\n{STILL}")
            upright = self.render(show, size=f"{HEIGHT}x{WIDTH}" if rotate % 180 else f"{WIDTH}x{HEIGHT}")
            self.expect(numpy.rot90(upright, -rotate // 90), f"the picture turned by {rotate}")

    def test_06_keys_and_touches(self):
        self.play(
            f"{COLOURS}display: {{rotate: 90}}\n"
            "overlays: [{svg: mark.svg, anchor: top-left, opacity: 0, tap: goto r.png}]"
        )
        self.expect_colour(RED)
        self.guest.key("right")
        self.expect_colour(GREEN)
        # The viewer's left is the panel's top, and their top left is its top right.
        self.guest.touch(500, 900, 500, 100)
        self.expect_colour(BLUE)
        self.guest.touch(930, 100)
        self.expect_colour(RED)

    def test_06_zones_take_taps_and_are_named_in_the_proof_of_play(self):
        self.play(
            "input: {idle: 4s}\ndefaults: {transition: cut, fit: stretch, duration: 1h}\n"
            "slides: [{overlays: [{svg: mark.svg, width: 100%, height: 100%, behind: true, tap: power off}]}]\nzones:\n"
            "  back: {slides: [b.png], tap: pause --zone front}\n"
            "  front: {margin: 25%, slides: [r.png, g.png], tap: next --zone front,\n"
            "    overlays: [{svg: mark.svg, anchor: top-left, margin: 0, width: 30%, height: 30%, opacity: 0, tap: goto r.png --zone front}]}"
        )
        red, green = (numpy.full((HEIGHT, WIDTH, 3), BLUE) for _ in range(2))
        red[120:-120, 120:-120], green[120:-120, 120:-120] = RED, GREEN
        self.expect(red, "red in front")
        self.guest.touch(500, 500)
        self.expect(green, "green in front")
        self.guest.touch(250, 310)
        self.expect(red, "red in front again")
        self.guest.touch(50, 50)
        wait_for(lambda: self.guest.status()["zones"][1]["paused"], "the pause")
        wait_for(lambda: not self.guest.status()["zones"][1]["paused"], "its end")
        self.assertIn("Played g.png in zone front on Virtual-1", self.guest.sh("journalctl SWELTER_ZONE=front SWELTER_SLIDE=g.png"))

    def test_07_the_pointer_steers_the_parallax_and_a_pause_ends_when_idle(self):
        show = self.play("input: {idle: 4s}\nslides: [{image: photo.jpg, parallax: {strength: 0.1}}]")
        expected = self.render(show, "--pointer", "0,1", size=f"{WIDTH}x{HEIGHT}")

        def steered(shot):
            self.guest.point(0, 1)
            return numpy.abs(shot - expected).mean() < 0.3

        self.guest.point(0.5, 0.5)
        self.guest.wait_for_shot(lambda shot: steered(shot) or self.guest.point(0.0001, 1), "the steered picture")
        self.guest.key("spc")
        wait_for(lambda: self.guest.status()["paused"], "the pause")
        wait_for(lambda: not self.guest.status()["paused"], "its end")

    def test_07_a_photograph_comes_alive_once_a_model_is_installed(self):
        scene(disc()).save(self.folder / "disc.jpg")
        self.guest.put("/etc/swelter/disc.jpg", (self.folder / "disc.jpg").read_bytes())
        self.guest.put("/root/tiny.onnx", self.write("tiny.onnx", tiny_model()).read_bytes())
        show = self.play("slides: [{image: disc.jpg, maps: auto, parallax: {strength: 0.08}}]")
        wait_for(lambda: "sudo swelter model install" in str(self.guest.status()["problems"]), "the advice", PATIENCE)
        self.assertIn("/var/lib/swelter/models/tiny.onnx", self.guest.sh("swelter model install /root/tiny.onnx"))
        model = {"SWELTER_DEPTH_MODEL": str(self.folder / "tiny.onnx")}
        alive = self.render(show, "--pointer", "1,1", "--cache", "cache", size=f"{WIDTH}x{HEIGHT}", env=model)
        self.guest.wait_for_shot(lambda shot: self.guest.sh("swelterctl pointer 1 1") is not None and psnr(shot, alive) > 38, "depth")
        self.assertEqual(self.guest.status()["problems"], [])
        self.assertEqual(len(self.guest.sh("ls /var/cache/swelter/depth-1").split()), 1)

    def test_08_the_daemon_and_a_worker_are_killed(self):
        self.play(f'{COLOURS}overlays: [{{text: "${{mark}}", size: 900, color: white}}]')
        self.expect_colour(RED)
        wait_for(lambda: self.guest.sh("pgrep -u swelter -x swelter-worker || true"), "a worker")
        self.guest.sh("kill -9 $(pgrep -u swelter -x swelter-worker) || true; swelterctl set mark=█")
        self.guest.wait_for_shot(lambda shot: centre(shot) == WHITE, "the text")
        self.assertEqual(self.unit("NRestarts"), "0")
        self.guest.sh(f"kill -9 {self.unit('MainPID')}")
        wait_for(lambda: self.unit("NRestarts") == "1", "a restart", PATIENCE)
        self.guest.wait_for_shot(lambda shot: centre(shot) == WHITE and shot[0, 0, 0], "the text again")

    def test_09_the_watchdog_catches_a_stopped_daemon(self):
        picture = self.play_still()
        stopped = self.unit("MainPID")
        self.guest.sh(f"kill -STOP {stopped}")
        wait_for(lambda: self.unit("MainPID") not in (stopped, "0"), "a restart", PATIENCE, pause=2)
        self.expect(picture)
        self.assertIn("Watchdog timeout", self.guest.sh("journalctl -u swelter"))

    def test_10_unplugged_and_replugged(self):
        self.check_replug()

    def test_11_two_heads_mirror_or_go_their_own_ways(self):
        picture = self.play_still()
        self.play(f"display: {{mode: {WIDTH}x{HEIGHT}}}\n{STILL}")
        self.plug(2, "on")
        self.expect(picture, head=1)
        self.play(f"{STILL}outputs: {{Virtual-2: {{mode: 800x600, slides: [g.png]}}}}")
        self.guest.wait_for_shot(lambda shot: shot.shape[1] == 800 and centre(shot) == GREEN, "green", head=1)
        self.assertSamePicture(self.guest.shot(), picture, 2)
        self.plug(2, "off")
        self.wait_for_outputs(1)

    def test_12_the_slide_and_the_power_follow_the_clock(self):
        self.guest.sh("date -s '2037-01-05 08:00'")
        self.play(
            "display: {when: {hours: 07:00-22:00}}\ndefaults: {transition: cut}\n"
            "slides: [{image: r.png, when: {hours: 00:00-12:00}}, {image: g.png, when: {hours: 12:00-24:00}}]"
        )
        self.expect_colour(RED)
        self.guest.sh("date -s '2037-01-05 11:59:58'")
        self.expect_colour(GREEN)
        self.guest.sh("date -s '2037-01-05 23:00'")
        wait_for(lambda: self.guest.sh("cat /sys/class/drm/card*-Virtual-1/enabled") == "disabled\n", "power off")
        self.guest.sh("date -s '2037-01-06 06:59:58'")
        self.expect_colour(RED)
        self.guest.sh("date -s '2037-01-06 11:00'; ln -sf /usr/share/zoneinfo/Asia/Tokyo /etc/localtime")
        self.expect_colour(GREEN)
        plays = self.guest.sh("journalctl SWELTER_EVENT=play SWELTER_FILE=/etc/swelter/g.png -o export")
        self.assertRegex(plays, r"SWELTER_START=21147696\d\d\.\d+\n")
        (count,) = re.findall(r"^journalctl .*", (SOURCE / "docs/many-screens.md").read_text(), re.M)
        self.assertRegex(self.guest.sh(count), r"\d g.png\n")

    def test_12_the_television_follows_the_display_and_its_remote_gives_keys(self):
        """vivid's HDMI output is our adapter, and its input is the television."""
        television = "cec-ctl -s -d0"

        def expect_power(*powers):
            wait_for(lambda: any(each["power"] in powers for each in self.guest.status()["televisions"]), powers[0], PATIENCE, pause=0.5)

        def expect_heard(message):
            wait_for(lambda: message in self.guest.sh("cat /run/heard"), message, PATIENCE, pause=0.5)

        self.guest.sh("ln -sf /usr/share/zoneinfo/UTC /etc/localtime; date -s '2037-01-07 12:00'")
        self.play(f"{COLOURS}display: {{cec: true, when: {{hours: 07:00-22:00}}}}")
        self.wait_for_outputs(1)
        self.guest.sh("swelterctl goto r.png")
        self.expect_colour(RED)
        wait_for(lambda: "no CEC adapter" in str(self.guest.status()["problems"]), "the problem", PATIENCE)
        self.guest.sh(
            f"modprobe vivid num_inputs=1 input_types=3 num_outputs=1 output_types=1 node_types=0x101; {television} --tv\n"
            "systemd-run --unit=television -p StandardOutput=file:/run/heard stdbuf -oL cec-follower -d0 -m"
        )
        expect_power("on")
        expect_heard("ACTIVE_SOURCE")
        self.assertIn("Television /dev/cec1: on", self.guest.sh("swelterctl status"))
        ask = f"{television} -t4 --give-osd-name --give-device-power-status || true"
        wait_for(lambda: re.search(r"(?s)name: Swelter.*pwr-state: on", self.guest.sh(ask)), "its answers", PATIENCE, pause=0.5)

        # If the key counted twice, the slide would be b.png further on.
        self.guest.sh(f"{television} -t4 --user-control-pressed ui-cmd=right --user-control-released")
        self.expect_colour(GREEN)

        self.guest.sh("date -s '2037-01-07 22:00'")
        expect_power("standby", "turning off")
        self.assertEqual(self.guest.status()["slide"], "g.png")
        # Like many televisions in standby, it now looks unplugged.
        self.guest.sh("v4l2-ctl -d1 -c display_present=0")
        expect_power("unknown")
        self.guest.sh("swelterctl alert Leave now")
        expect_heard("(15 to 0): IMAGE_VIEW_ON")
        self.guest.sh("v4l2-ctl -d1 -c display_present=1; v4l2-ctl -d0 --set-edid type=hdmi")
        expect_power("on")
        self.assertEqual(self.guest.status()["problems"], [])

        self.guest.sh("swelterctl dismiss; systemctl stop television; echo vivid.0 >/sys/bus/platform/drivers/vivid/unbind")
        wait_for(lambda: not self.guest.status()["televisions"], "the adapter to go", PATIENCE)

    def test_13_an_upgrade_keeps_the_config_and_the_state(self):
        picture = self.play_still()
        before = self.unit("MainPID")
        self.guest.sh("swelterctl set soup=Leek; PATH=/usr/sbin:$PATH dpkg -i /root/swelter.deb")
        self.assertNotEqual(self.unit("MainPID"), before)
        self.assertEqual(self.guest.status()["variables"]["soup"], "Leek")
        self.expect(picture)
        # A conffile would stop an unattended upgrade with a question.
        self.assertNotIn("swelter.yaml", self.guest.sh("dpkg-query -s swelter | sed -n '/^Conffiles/,/^[A-Z]/p'"))

    def test_14_stopping_gives_the_console_back_and_a_held_card_is_waited_for(self):
        picture = self.play_still()
        self.guest.sh("systemctl stop swelter")
        wait_for(lambda: "login:" in self.guest.sh("cat /dev/vcs1"), "the login prompt", PATIENCE)
        self.guest.wait_for_shot(lambda shot: 0 < shot.mean() < 10, "the login prompt")
        self.guest.sh("systemd-run --unit=splash sh -c 'exec sleep 1000 <>$(echo /dev/dri/card*)'")
        splash_files = "ls -l /proc/$(systemctl show -P MainPID splash)/fd || true"
        wait_for(lambda: "/dev/dri/card" in self.guest.sh(splash_files), "the card to be held", PATIENCE, pause=0.3)
        # Asking for the status starts the service, through its socket.
        self.assertIn("another program", self.guest.status()["waiting"])
        self.guest.sh("systemctl stop splash")
        self.expect(picture)

    def test_15_fbdev(self):
        picture = self.play_still()
        self.guest.sh("systemctl stop swelter")
        self.guest.sh("systemd-run --unit=fbdev swelter run --backend fbdev --socket /run/fb --state /run/fb-state")
        self.addCleanup(self.guest.sh, "systemctl stop fbdev; systemctl start swelter")
        self.expect(picture)
        self.assertIn("fb0: 640x480", self.guest.sh("swelterctl --socket /run/fb status"))

    def test_16_it_starts_on_a_read_only_root_and_says_that_nothing_is_saved(self):
        # Shrinking a picture is what libvips would compile code for, in a temporary file.
        self.guest.put("/etc/swelter/large.png", self.picture("large.png", RED, (1000, 750)).read_bytes())
        self.play('slides: [large.png]\noverlays: [{text: "${block}", size: 900, color: white}]')
        self.expect_colour(RED)
        self.guest.sh("systemctl stop swelter; journalctl --relinquish-var")
        # The login prompt has wtmp open for a moment as it starts.
        wait_for(lambda: not self.guest.sh("mount -o remount,ro / || true"), "a read-only root", pause=1)
        self.addCleanup(self.guest.sh, "mount -o remount,rw /; systemctl restart swelter")
        self.guest.wait_for_shot(lambda shot: centre(shot) != RED, "the console")
        self.guest.sh("systemctl start swelter")
        self.expect_colour(RED)
        self.guest.sh("swelterctl set block=█")
        self.guest.wait_for_shot(lambda shot: centre(shot) == WHITE, "the text")
        self.assertIn("Read-only file system", self.guest.sh("swelterctl status"))

    def test_17_the_card_goes_and_returns_and_bochs_takes_over(self):
        picture = self.play_still()
        before = self.unit("MainPID")
        device = self.guest.sh(f"cd {DRIVER}; echo virtio*").strip()
        self.guest.sh(f"echo {device} >{DRIVER}/unbind")
        self.wait_for_outputs(0)
        self.guest.sh(f"echo {device} >{DRIVER}/bind")
        self.wait_for_outputs(1)
        self.expect(picture)
        self.guest.sh(f"echo {device} >{DRIVER}/unbind; modprobe bochs")
        self.expect(picture, card="bochs")
        self.play(COLOURS)
        self.expect_colour(RED, card="bochs")
        self.guest.key("right")
        self.expect_colour(GREEN, card="bochs")
        self.assertEqual(self.unit("MainPID"), before)


if __name__ == "__main__":
    if reason := why_not():
        print(f"skipped: {reason}")
        sys.exit(77)
    unittest.main(verbosity=2)
