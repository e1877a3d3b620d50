"""Scenes with known depth, and tiny models that find it."""

import io
import os
from unittest import mock

import numpy
import onnx
from onnx import TensorProto, helper, numpy_helper
from PIL import Image

from e2e.harness import Case, photograph, read_each

WIDTH, HEIGHT = 640, 360
SIZE = f"{WIDTH}x{HEIGHT}"


def tiny_model(names=("pixel_values", "predicted_depth"), size=("height", "width"), fourth_axis=False, sign=1, rounds=0, square_only=False):
    """With Depth Anything's interface, and edges as soft. What is redder than blue is near. Each round takes time."""
    weights = numpy.array([sign * 0.229, 0, -sign * 0.225], numpy.float32).reshape(1, 3, 1, 1)
    nodes = [helper.make_node("Conv", [names[0], "weights"], ["d0"])]
    for index in range(rounds):
        nodes.append(helper.make_node("MaxPool", [f"d{index}"], [f"p{index}"], kernel_shape=[15, 15], pads=[7] * 4))
        nodes.append(helper.make_node("Min", [f"d{index}", f"p{index}"], [f"d{index + 1}"]))
    nodes.append(helper.make_node("AveragePool", [f"d{rounds}"], ["soft"], kernel_shape=[14, 14], strides=[14, 14]))
    nodes.append(helper.make_node("Resize", ["soft", "", "scales"], ["large"], mode="linear"))
    nodes.append(helper.make_node(*(("Identity", ["large"]) if fourth_axis else ("Squeeze", ["large", "axes"])), [names[1]]))
    constants = {"weights": weights, "scales": numpy.array([1, 1, 14, 14], numpy.float32), "axes": numpy.array([1], numpy.int64)}
    if square_only:
        nodes[0].output[0] = "any"
        nodes[1:1] = [helper.make_node("Transpose", ["any"], ["turned"], perm=[0, 1, 3, 2]), helper.make_node("Max", ["any", "turned"], ["d0"])]
    graph = helper.make_graph(
        nodes,
        "tiny",
        [helper.make_tensor_value_info(names[0], TensorProto.FLOAT, [1, 3, *size])],
        [helper.make_tensor_value_info(names[1], TensorProto.FLOAT, None)],
        [numpy_helper.from_array(value, name) for name, value in constants.items()],
    )
    return onnx.helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)]).SerializeToString()


def disc(x=0.5, y=0.5, radius=0.25, size=(WIDTH, HEIGHT)):
    rows, columns = numpy.mgrid[: size[1], : size[0]] + 0.5
    return numpy.hypot(columns - x * size[0], rows - y * size[1]) < radius * min(size)


def scene(near, seed=0):
    """Red where `near` is true and blue elsewhere, with a photograph's detail on both."""
    detail = numpy.asarray(photograph(near.shape[1], near.shape[0], seed).convert("L"))[:, :, None] * 0.6 - 76
    return Image.fromarray((numpy.where(near[:, :, None], (200, 110, 50), (50, 110, 200)) + detail).clip(0, 255).astype(numpy.uint8))


def is_red(picture):
    return picture[:, :, 0] > picture[:, :, 2]


def middle_of(mask):
    rows, columns = numpy.nonzero(mask)
    return numpy.array([columns.mean(), rows.mean()]) + 0.5


def shift_between(first, second, box, reach=40):
    """How far the part of `first` in `box` lies to the right and down in `second`, to a pixel."""
    left, top, right, bottom = box
    part = first[top:bottom, left:right]
    shifts = [(x, y) for x in range(-reach, reach + 1) for y in range(-reach // 2, reach // 2 + 1) if left + x >= 0 and top + y >= 0]
    shifts = [(x, y) for x, y in shifts if right + x <= second.shape[1] and bottom + y <= second.shape[0]]
    return numpy.array(min(shifts, key=lambda s: numpy.abs(second[top + s[1] : bottom + s[1], left + s[0] : right + s[0]] - part).sum()))


def true_disparity(path):
    """Of a Middlebury pair. Where it is unknown, it is the farther of its neighbours in the row."""
    with Image.open(path) as image:
        disparity = numpy.array(image.convert("L"), int)
    for row in disparity:
        known = numpy.flatnonzero(row)
        after = numpy.searchsorted(known, numpy.arange(len(row)))
        row[:] = numpy.where(row > 0, row, numpy.minimum(row[known[(after - 1).clip(0)]], row[known[after.clip(max=len(known) - 1)]]))
    return disparity


def psnr(first, second):
    return 10 * numpy.log10(255**2 / max(1e-9, ((first - second) ** 2.0).mean()))


class DepthCase(Case):
    """With a tiny model, and a cache and a folder of models of its own."""

    def setUp(self):
        super().setUp()
        self.model = self.write("tiny.onnx", tiny_model())
        self.cache = self.folder / "cache"
        own = {"SWELTER_DEPTH_MODEL": str(self.model), "CACHE_DIRECTORY": str(self.cache), "XDG_DATA_HOME": str(self.folder / "data")}
        self.enterContext(mock.patch.dict(os.environ, own))

    def save(self, name, image, **options):
        if isinstance(image, numpy.ndarray):
            image = Image.fromarray((image * 255 if image.dtype == bool else image).astype(numpy.uint8))
        data = io.BytesIO()
        image.save(data, "JPEG" if name.endswith("jpg") else "PNG", **options)
        return self.write(name, data.getvalue())

    def frame(self, slide, *arguments, pointer="1,0.5", size=SIZE, env=None, **config):
        held = ["--pointer", pointer] if pointer else []
        return self.render(self.show({"slides": [slide], **config}), *held, *arguments, size=size, env=env)

    def cached(self):
        return {path.name: status.st_mtime_ns for path, status in read_each(self.cache, "depth-1/*", os.stat).items()}

    def assertNear(self, found, expected, tolerance):
        self.assertLessEqual(numpy.abs(numpy.array(found) - expected).max(), tolerance, f"{found} is not {expected}")
