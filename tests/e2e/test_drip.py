import numpy
from PIL import Image

from e2e.harness import Case, photograph

OLD, NEW = (200, 0, 0), (0, 200, 0)


class Drip(Case):
    def change(self, old="old.png", new="new.png", display=None, **transition):
        """The drip runs from 3 s to 5 s."""
        slides = [old, {"image": new, "transition": {"type": "drip", "duration": "2s", **transition}}]
        config = {"defaults": {"duration": "3s", "fit": "stretch"}, "slides": slides}
        return self.show({**config, **({"display": display} if display else {})})

    def colours(self, **transition):
        self.picture("old.png", OLD)
        self.picture("new.png", NEW)
        return self.change(**transition)

    def test_the_edge_has_runs_and_is_smooth_and_lit(self):
        frame = self.render(self.colours(), "--at", "4", size="1920x1080")
        red, green, blue = frame.transpose(2, 0, 1)
        self.assertTrue((frame[:200] == NEW).all() and (frame[-50:] == OLD).all())
        paint = green > red
        self.assertGreater(numpy.ptp(paint.sum(axis=0)), 150)
        # The widths of the runs, on the row that crosses the most of them.
        row = max(paint, key=lambda row: numpy.count_nonzero(numpy.diff(row)))
        edges = numpy.flatnonzero(numpy.diff(row, prepend=False, append=False))
        self.assertGreater(len(set((edges[1::2] - edges[::2]) // 10)), 3)
        self.assertGreater(((red > blue + 10) & (green > blue + 10)).sum(), 1920, "anti-aliased")
        self.assertGreater((blue > 30).sum(), 1920 * 4, "a highlight")
        self.assertGreater(((green == 0) & (red < 180)).sum(), 1920 * 4, "a shadow")

    def test_it_follows_its_direction_and_its_seed(self):
        for direction, turns in {"down": 0, "up": 2, "left": -1, "right": 1}.items():
            with self.subTest(direction=direction):
                frame = numpy.rot90(self.render(self.colours(direction=direction), "--at", "4"), -turns)
                self.assertTrue((frame[0] == NEW).all() and (frame[-1] == OLD).all())
        first, again, other = (self.render(self.colours(seed=seed), "--at", "4") for seed in (1, 1, 2))
        self.assertSamePicture(first, again)
        self.assertFalse((first == other).all())

    def test_the_old_picture_slides_and_stretches(self):
        self.colours()
        ramp = numpy.zeros((256, 456, 3), numpy.uint8)
        ramp[:, :, 0] = numpy.arange(256)[:, None]
        Image.fromarray(ramp).save(self.folder / "ramp.png")
        frame = self.render(self.change(old="ramp.png"), "--at", "4", size="456x256")
        shown = frame[:, numpy.argmin((frame[:, :, 1] > 0).sum(axis=0))]
        top = numpy.flatnonzero(shown[:, 1])[-1] + 10
        moved = numpy.arange(256)[top:] - shown[top:, 0]
        self.assertGreater(moved[0], 10)
        self.assertGreater(moved[-1], moved[0] + 10)

    def test_the_tiles_of_a_wall_make_one_picture(self):
        photograph(640, 360, 1).save(self.folder / "old.png")
        photograph(640, 360, 2).save(self.folder / "new.png")
        for direction in ("down", "left"):
            whole = self.render(self.change(direction=direction), "--at", "4", size="640x360")
            for row, column in numpy.ndindex(2, 2):
                with self.subTest(direction=direction, row=row, column=column):
                    wall = {"columns": 2, "rows": 2, "column": column + 1, "row": row + 1}
                    tile = self.render(self.change(display={"wall": wall}, direction=direction), "--at", "4")
                    self.assertSamePicture(tile, whole[180 * row :, 320 * column :][:180, :320])
