"""Run a network's first layers on one band of rows at a time. The result is the same, in less working memory."""

from dataclasses import replace

from knownface_tools.models.graph import Layer

_BANDS = 4
_HALVINGS = 2  # after these, the pictures are too small to matter


def in_bands(layers: list[Layer], height: int) -> list[Layer]:
    """For a plain chain of layers."""
    halvings = [n for n, layer in enumerate(layers) if layer.op == "Conv" and layer.options["strides"][0] == 2]
    count, height = halvings[_HALVINGS - 1] + 1, height >> _HALVINGS
    head, rows = layers[:count], height // _BANDS
    bands = [_band(head, height, n * rows, (n + 1) * rows) for n in range(_BANDS)]
    joined = Layer("Stack", [band[-1].output for band in bands], head[-1].output)
    return [*(layer for band in bands for layer in band), joined, *layers[count:]]


def _band(head: list[Layer], height: int, first: int, end: int) -> list[Layer]:
    """The layers that make these rows of the last one's output. It works backwards, to the rows that each needs."""
    band: list[Layer] = []
    mark = f"/{first}"
    for layer in reversed(head):
        options = dict(layer.options)
        if layer.op == "Conv":
            stride, pad = options["strides"][0], options["pads"][0]
            first, end, height = first * stride - pad, (end - 1) * stride + 1 + pad, height * stride
            options["pads"] = [max(0, -first), pad, max(0, end - height), pad]
            first, end = max(first, 0), min(end, height)
        band.insert(0, replace(layer, inputs=[layer.inputs[0] + mark], output=layer.output + mark, options=options))
    return [Layer("Rows", head[0].inputs, band[0].inputs[0], options={"rows": (first, end)}), *band]
