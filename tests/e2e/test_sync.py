import time

import numpy

from e2e.harness import BLUE, GREEN, RED, Case, centre, photograph, wait_for

# Unix time is a multiple of 30 here.
CLOCK = "2026-12-26T07:00:{:06.3f}Z"


class Sync(Case):
    def colours(self, duration="10s"):
        for name, colour in (("a", RED), ("b", GREEN), ("c", BLUE)):
            self.picture(f"in/{name}.png", colour)
        return self.show(f"sync: true\ndefaults: {{duration: {duration}, transition: cut}}\nslides: [in]")

    def test_the_clock_alone_gives_the_slide(self):
        show = self.colours()
        for second, colour in ((0, RED), (9.999, RED), (10, GREEN), (25, BLUE), (31, RED)):
            self.assertEqual(centre(self.render(show, "--clock", CLOCK.format(second))), colour)

    def test_a_broken_file_holds_the_picture_before_it_and_shifts_nothing(self):
        show = self.colours()
        self.write("in/b.png", "")
        for second, colour in ((15, RED), (20, BLUE), (30, RED)):
            self.assertEqual(centre(self.render(show, "--clock", CLOCK.format(second))), colour)

    def test_a_daemon_joins_the_timeline_and_returns_to_it(self):
        day = 86400
        daemon = self.start(self.colours(f"{day}s"))
        names = ["a.png", "b.png", "c.png"]

        def in_step():
            return daemon.status()["slide"] == names[int(time.time()) // day % 3]

        wait_for(in_step)
        daemon.do("next")
        wait_for(lambda: not in_step())
        self.colours("1s")
        day = 1
        for _ in range(3):
            wait_for(in_step)
            time.sleep(0.4)

    def wall(self, tile, direction):
        wall = {"columns": 2, "rows": 2, **tile} if tile else None
        return self.show(
            {
                "sync": True,
                **({"display": {"wall": wall}} if wall else {}),
                "defaults": {
                    "duration": 10,
                    "fit": "cover",
                    "haze": "flame",
                    "parallax": True,
                    "transition": {"type": "melt", "direction": direction},
                },
                "slides": ["a.png", {"image": "b.png", "maps": "a.png"}],
                "overlays": [{"text": "Across the seams", "size": 120, "scroll": 200}],
            }
        )

    def test_the_tiles_of_a_wall_make_one_picture_in_mid_melt(self):
        photograph(800, 450, 1).save(self.folder / "a.png")
        photograph(500, 400, 2).save(self.folder / "b.png")
        clock = ["--clock", CLOCK.format(11.7)]
        for direction, gap in (("down", 0), ("left", 18)):
            with self.subTest(direction=direction):
                whole = self.render(self.wall(None, direction), *clock, size=f"{640 + gap}x{360 + gap}")
                self.assertGreater(whole.std(), 10)
                for column, row in numpy.ndindex(2, 2):
                    place = {"column": column + 1, "row": row + 1, "bezel": f"{gap / 1.8}%"}
                    x, y = column * (320 + gap), row * (180 + gap)
                    tile = self.render(self.wall(place, direction), *clock)
                    self.assertSamePicture(tile, whole[y : y + 180, x : x + 320])
