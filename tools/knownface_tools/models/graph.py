"""Read an ONNX file into plain layers, with its constants and batch norms folded away."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray

Weights = NDArray[np.float32]

# These only rearrange values that LiteRT's channels-last layout already has in order.
_REARRANGING = {"Dropout", "Flatten", "Reshape", "Transpose"}


@dataclass
class Layer:
    """One operation. Weights keep ONNX's order: output channels, input channels, rows, columns."""

    op: str
    inputs: list[str]
    output: str
    constants: list[Weights] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)


def read_layers(model: bytes) -> list[Layer]:
    graph = onnx.load_model_from_string(model).graph
    values = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer}
    layers: list[Layer] = []
    for node in graph.node:
        options = {a.name: onnx.helper.get_attribute_value(a) for a in node.attribute}
        constants = [values[name] for name in node.input if name in values]
        if node.op_type == "Constant":
            values[node.output[0]] = onnx.numpy_helper.to_array(options["value"])
        elif node.op_type == "DequantizeLinear":
            values[node.output[0]] = _dequantise(constants, options)
        elif node.op_type == "Reshape" and node.input[0] in values:
            values[node.output[0]] = constants[0].reshape(constants[1])
        else:
            inputs = [name for name in node.input if name not in values]
            _append(layers, Layer(node.op_type, inputs, node.output[0], constants, options))
    return layers


def _dequantise(constants: list[NDArray[Any]], options: dict[str, Any]) -> Weights:
    weights, scale, zero = constants
    axis = options.get("axis", 1)
    block = np.arange(weights.shape[axis]) // options["block_size"]
    return np.asarray((weights.astype(np.float32) - zero.take(block, axis)) * scale.take(block, axis))


def _append(layers: list[Layer], layer: Layer) -> None:
    """Add a layer, or fold it into the one that feeds it."""
    feeder = next((other for other in layers if other.output == layer.inputs[0]), None)
    if layer.op in ("Conv", "Gemm") and len(layer.constants) == 1:
        layer.constants.append(np.zeros(len(layer.constants[0]), np.float32))
    if layer.op == "BatchNormalization":
        gamma, beta, mean, variance = layer.constants
        gain = gamma / np.sqrt(variance + layer.options["epsilon"])
        layer.op, layer.constants = "Affine", [gain, beta - mean * gain]
    if feeder is None:
        layers.append(layer)
    elif layer.op == "Affine" and feeder.op in ("Conv", "Gemm"):
        (weights, bias), (gain, offset) = feeder.constants, layer.constants
        feeder.constants = [(weights.T * gain).T, bias * gain + offset]
        feeder.output = layer.output
    elif layer.op == "Gemm" and feeder.op == "Affine":
        (weights, bias), (gain, offset) = layer.constants, feeder.constants
        by_channel = weights.reshape(len(weights), len(gain), -1)
        layer.constants = [by_channel * gain[:, None], bias + by_channel.sum(axis=2) @ offset]
        layer.inputs = feeder.inputs
        layers[layers.index(feeder)] = layer
    elif layer.op == "Relu" or layer.op in _REARRANGING:
        feeder.options[layer.op] = True
        feeder.output = layer.output
    else:
        layers.append(layer)
