import os
import signal
import socket
import subprocess
import time

from e2e.harness import BLACK, BLUE, BUILD, GREEN, PATIENCE, RED, Case, centre, photograph, pixels, wait_for


class Run(Case):
    def frames(self, daemon):
        return daemon.status()["outputs"][0]["frames"]

    def test_it_shows_what_render_draws_in_every_rotation(self):
        photograph(400, 300).save(self.folder / "a.png")
        for rotate in (0, 90, 180, 270):
            with self.subTest(rotate=rotate):
                show = self.show(
                    f"display: {{rotate: {rotate}}}\nslides: [a.png]\n"
                    "overlays: [{text: Corner, anchor: top-left, size: 150}]"
                )
                daemon = self.start(show, name=f"turned-{rotate}")
                expected = self.render(show, size="180x320" if rotate % 180 else "320x180")
                self.assertSamePicture(daemon.screenshot(), expected)
                daemon.stop()

    def test_a_still_slide_makes_no_frames_and_a_hazy_one_does(self):
        photograph(320, 180).save(self.folder / "a.png")
        daemon = self.start(self.show("slides: [{image: a.png, duration: 100ms}]"))
        wait_for(lambda: self.frames(daemon))
        time.sleep(0.5)
        self.assertEqual(self.frames(daemon), 1)
        self.show("slides: [{image: a.png, haze: true}]")
        wait_for(lambda: self.frames(daemon) > 20)

    def test_a_missing_file_is_skipped_and_logged_once(self):
        self.picture("a.png", RED)
        self.picture("c.png", BLUE)
        daemon = self.start(self.show("defaults: {duration: 200ms}\nslides: [a.png, b.png, c.png]"))
        with daemon.connect() as watch:
            watch.send("watch")
            seen = []
            while len(seen) < 6:
                event = watch.read()
                seen += [event["slide"]] if event["event"] == "slide" else []
        self.assertEqual({tuple(sorted(seen[i : i + 2])) for i in range(5)}, {("a.png", "c.png")})
        self.assertEqual(daemon.log().count("b.png"), 1)
        self.assertEqual([p["file"] for p in daemon.status()["problems"]], [f"{self.folder}/b.png"])
        self.picture("b.png", GREEN)
        daemon.wait_for_slide("b.png")
        self.assertEqual(daemon.status()["problems"], [])

    def test_what_a_library_prints_in_every_worker_is_logged_once(self):
        fonts = self.write("fonts.conf", "<fontconfig><include>/etc/fonts/fonts.conf</include><nonsense/></fontconfig>")
        slides = [{"image": self.picture(f"{name}.png", RED).name, "overlays": [{"text": name}]} for name in "abcd"]
        show = self.show({"defaults": {"duration": "1h", "transition": "cut"}, "slides": slides})
        daemon = self.start(show, env={"FONTCONFIG_FILE": str(fonts)})
        for name in "abcd":
            daemon.wait_for_slide(f"{name}.png")
            daemon.do("next")
        daemon.stop()
        self.assertEqual(daemon.log().count('unknown element "nonsense"'), 1)

    def test_an_interrupted_melt_is_frozen_and_melts_in_its_turn(self):
        for name, colour in (("r", RED), ("g", GREEN), ("b", BLUE)):
            self.picture(f"{name}.png", colour)
        daemon = self.start(
            self.show(
                "defaults: {duration: 1h, transition: {type: melt, spread: 0, speed: 30}}\n"
                "slides: [r.png, g.png, b.png]"
            )
        )
        daemon.wait_for_slide("r.png")
        daemon.do("next")
        daemon.wait_for_picture(lambda shot: tuple(shot[2, 0]) == GREEN)
        daemon.do("next")
        column = daemon.wait_for_picture(lambda shot: tuple(shot[0, 0]) == BLUE)[:, 0]
        self.assertEqual(list(dict.fromkeys(map(tuple, column))), [BLUE, GREEN, RED])

    def test_power_follows_the_schedule_and_an_alert_wakes_it(self):
        photograph(320, 180).save(self.folder / "a.png")
        daemon = self.start(
            self.show("display: {when: {if: open}}\nslides: [{image: a.png, haze: true}]")
        )

        def power():
            return daemon.status()["outputs"][0]["power"]

        self.assertFalse(power())
        time.sleep(0.3)
        self.assertEqual(self.frames(daemon), 0)
        daemon.do("set", variables={"open": "yes"})
        wait_for(lambda: self.frames(daemon) > 2)
        daemon.do("power", state="off")
        self.assertTrue((daemon.screenshot() == BLACK).all())
        daemon.do("alert", text="Fire drill")
        self.assertTrue(power())
        daemon.do("dismiss")
        self.assertFalse(power())
        daemon.do("power", state="auto")
        self.assertTrue(power())

    def test_it_tells_systemd_and_feeds_the_watchdog_while_still(self):
        self.picture("a.png", RED)
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
            manager.bind(str(self.folder / "notify"))
            manager.settimeout(60)
            env = {"NOTIFY_SOCKET": str(self.folder / "notify"), "WATCHDOG_USEC": "300000"}
            self.start("a.png", env=env)
            heard = []
            while heard.count("WATCHDOG=1") < 5 or "STATUS=HEADLESS-1 320x180: a.png" not in heard:
                heard.append(manager.recv(4096).decode())
        self.assertIn("READY=1", heard)

    def test_threads_and_kernels_change_no_pixel(self):
        photograph(320, 180).save(self.folder / "a.png")
        show = self.show("defaults: {haze: flame, duration: 1s, transition: doom}\nslides: [a.png, a.png]")
        plain, threaded = (
            self.render(show, "--at", "1.5", *options, size="1280x720")
            for options in (["--threads", "1", "--cpu", "scalar"], ["--threads", "4"])
        )
        self.assertSamePicture(plain, threaded)

    def test_after_an_upgrade_it_says_so_and_under_systemd_stops_for_a_restart(self):
        self.picture("r.png", RED)
        self.picture("g.png", GREEN)
        newer_worker = "#!/usr/bin/python3\nimport os\nos.read(3, 1 << 20)\nos.write(3, b'\\xff' * 9)\nos.read(3, 1)\n"
        for name, env in (("by-hand", {}), ("service", {"NOTIFY_SOCKET": str(self.folder / "nobody")})):
            tree = self.folder / name / "src"
            for part in ("cli/swelter", "disk/helper/swelter-disk"):
                self.write(tree / part, (BUILD / "src" / part).read_bytes()).chmod(0o755)
            (tree / "media/worker").mkdir(parents=True)
            (tree / "media/worker/swelter-worker").symlink_to(BUILD / "src/media/worker/swelter-worker")
            daemon = self.start(self.show("slides: [r.png]"), name=name, program=tree / "cli/swelter", env={**env, "SWELTER_BUILD": str(tree.parent)})
            daemon.wait_for_slide("r.png")
            self.write(tree / "cli/swelter", "")
            self.write(tree / "media/worker/swelter-worker", newer_worker).chmod(0o755)
            self.show("slides: [r.png, g.png]")
            wait_for(lambda: "upgraded; restart it" in daemon.log())
            if env:
                self.assertEqual(daemon.process.wait(PATIENCE), 0)
            else:
                self.assertIn("upgraded; restart it", str(daemon.status()["problems"]))
                self.assertEqual(daemon.status()["slide"], "r.png")
                daemon.stop()

    def test_it_takes_workers_from_a_build_folder_only_when_it_is_told_to(self):
        self.picture("r.png", RED)
        program = self.write("src/cli/swelter", (BUILD / "src/cli/swelter").read_bytes())
        worker = self.write("src/media/worker/swelter-worker", f"#!/bin/sh\ntouch '{self.folder}/started'\n")
        program.chmod(0o755)
        worker.chmod(0o755)
        for build in ("", str(self.folder)):
            subprocess.run([program, "check", self.folder / "r.png"], env={**os.environ, "SWELTER_BUILD": build}, capture_output=True)
            self.assertEqual((self.folder / "started").exists(), bool(build))

    def test_the_script_in_the_build_folder_finds_the_workers(self):
        command = [BUILD / "swelter", "render", self.picture("r.png", RED), "--size", "32x18", "-o", self.folder / "frame.png"]
        subprocess.run(command, env={**os.environ, "SWELTER_BUILD": ""}, check=True)
        self.assertEqual(centre(pixels(self.folder / "frame.png")), RED)

    def test_sigint_ends_it_cleanly(self):
        self.picture("a.png", RED)
        daemon = self.start("a.png")
        daemon.wait_for_slide("a.png")
        daemon.process.send_signal(signal.SIGINT)
        self.assertEqual(daemon.process.wait(60), 0)
        self.assertFalse(daemon.socket.exists())
