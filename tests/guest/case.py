"""A booted guest, and the checks that are made on both kernels."""

import subprocess

import numpy

from e2e.harness import BLUE, GREEN, RED, WHITE, Case, photograph, wait_for
from guest.machine import HEIGHT, PATIENCE, WIDTH, Machine

STILL = "slides: [{image: photo.jpg, transition: doom, overlays: [{svg: mark.svg, anchor: top-left}]}]\n"
MARK = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 300 200"><path d="M0 0h300L0 200z" fill="#fd0"/></svg>'
COLOURS = "defaults: {duration: 1h, transition: doom, fit: stretch}\nslides: [r.png, g.png, b.png]\n"


class GuestCase(Case):
    oldest_kernel = False

    @classmethod
    def setUpClass(cls):
        cls.guest = Machine(cls.oldest_kernel)
        cls.addClassCleanup(cls.guest.stop)
        cls.guest.wait_for_boot()
        cls.sent = set()

    def setUp(self):
        super().setUp()
        photograph(200, 150).save(self.folder / "photo.jpg")
        self.write("mark.svg", MARK)
        for name, colour in (("r", RED), ("g", GREEN), ("b", BLUE)):
            self.picture(f"{name}.png", colour, (8, 6))

    def play(self, config):
        for name in {"photo.jpg", "mark.svg", "r.png", "g.png", "b.png"} - self.sent:
            self.guest.put(f"/etc/swelter/{name}", (self.folder / name).read_bytes())
            self.sent.add(name)
        self.guest.put("/etc/swelter/swelter.yaml", config.encode())
        self.guest.sh("systemctl reload swelter")
        return self.show(config)

    def expect(self, picture, what="the picture", **where):
        def matches(shot):
            return shot.shape == picture.shape and numpy.abs(shot - picture).max() <= 2

        self.guest.wait_for_shot(matches, what, **where)

    def expect_colour(self, colour, **where):
        self.guest.wait_for_shot(lambda shot: (shot == colour).all(), f"all {colour}", **where)

    def expect_demo(self):
        self.guest.wait_for_shot(lambda shot: numpy.ptp(shot, axis=2).mean() > 40, "the demo")

    def play_still(self):
        picture = self.render(self.play(STILL), size=f"{WIDTH}x{HEIGHT}")
        self.expect(picture)
        return picture

    def unit(self, name):
        return self.guest.sh(f"systemctl show -P {name} swelter").strip()

    def wait_for_outputs(self, count):
        wait_for(lambda: len(self.guest.status()["outputs"]) == count, f"{count} outputs", PATIENCE)

    def plug(self, connector, state):
        self.guest.sh(
            f"echo {state} >$(echo /sys/class/drm/card*-Virtual-{connector})/status\n"
            "udevadm trigger --action=change /sys/class/drm/card?"
        )

    def check_live_text(self):
        config = 'slides: [{image: photo.jpg, transition: cut}]\noverlays: [{text: "Soup ${price}", size: 200}]\n'
        self.play(config)
        for price in ("6.90", "12.50"):
            self.guest.sh(f"swelterctl set price={price}")
            show = self.show(f"{config}variables: {{price: '{price}'}}")
            self.expect(self.render(show, size=f"{WIDTH}x{HEIGHT}"), f"the price {price}")

    def check_clip(self):
        """It has more frames than the ring that the worker shares, so each slot is written again."""
        colours = [RED, GREEN, BLUE, (255, 255, 0), (0, 255, 255), (255, 0, 255)]
        frames = b"".join(bytes(colour) * 64 * 48 for colour in colours)
        encode = "ffmpeg -v error -f rawvideo -pix_fmt rgb24 -s 64x48 -r 1 -i - -c:v libx264 -pix_fmt yuv420p clip.mp4"
        subprocess.run(encode.split(), input=frames, cwd=self.folder, check=True)
        self.guest.put("/etc/swelter/clip.mp4", (self.folder / "clip.mp4").read_bytes())
        self.play("defaults: {transition: cut}\nslides: [clip.mp4]")

        def has_shown_all(shot):
            colours[:] = [colour for colour in colours if numpy.abs(shot - colour).max() > 48]
            return not colours

        self.guest.wait_for_shot(has_shown_all, "every frame of the clip")

    def check_alert(self):
        picture = self.play_still()
        twin = self.start(self.folder / "show.yaml", size=f"{WIDTH}x{HEIGHT}")
        twin.wait_for_slide("photo.jpg")
        twin.do("alert", text="Leave now")
        self.guest.sh("swelterctl alert Leave now")

        def matches(shot):
            words = (shot == WHITE).all(axis=2).mean()
            return words > 0.01 and numpy.abs(shot - twin.screenshot()).max() <= 2

        self.guest.wait_for_shot(matches, "the alert")
        self.guest.sh("swelterctl dismiss")
        self.expect(picture)

    def check_hung_storage(self):
        self.play(COLOURS)
        self.guest.sh(
            "mkdir -p /srv/real /srv/share; cp /etc/swelter/b.png /srv/real\n"
            "/root/faultfs /srv/real /run/fault /srv/share -o allow_other,max_threads=50"
        )
        self.addCleanup(self.guest.sh, "rm -f /run/fault; umount -l /srv/share")
        self.play("defaults: {transition: cut, fit: stretch, duration: 2s}\nslides: [r.png, g.png, /srv/share/]")
        self.expect_colour(BLUE)
        self.guest.sh("ln -s 'hang all' /run/fault")
        for restart in (False, True):
            if restart:
                self.guest.sh("systemctl restart swelter")
            wait_for(lambda: "/srv/share" in str(self.guest.status()["problems"]), "the problem", PATIENCE)
            for colour in (RED, GREEN, RED):
                self.expect_colour(colour)
        self.guest.sh("rm /run/fault")
        self.expect_colour(BLUE)
        wait_for(lambda: not self.guest.status()["problems"], "the problem to clear", PATIENCE)
        self.play(COLOURS)

    def check_replug(self):
        picture = self.play_still()
        self.plug(1, "off")
        self.wait_for_outputs(0)
        self.assertEqual(self.guest.status()["waiting"], "no display is connected")
        wait_for(lambda: self.guest.sh("cat /sys/class/drm/card*-Virtual-1/enabled") == "disabled\n", "power off")
        self.plug(1, "detect")
        self.wait_for_outputs(1)
        self.expect(picture)
