"""Write layers as a LiteRT (.tflite) model for one input size."""

from collections.abc import Sequence
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from numpy.typing import NDArray

from knownface_tools.models.graph import Layer, Weights

_OP = schema.BuiltinOperator
_TYPES = {"float32": schema.TensorType.FLOAT32, "int32": schema.TensorType.INT32, "int8": schema.TensorType.INT8}

# Smaller layers gain no speed from int8 arithmetic, and lose the most accuracy to it.
_INT8_FROM_WEIGHTS = 16384


class Writer:
    """Builds a channels-last graph. Tensors are known by their ONNX names."""

    def __init__(self, name: str, height: int, width: int) -> None:
        self._graph = schema.SubGraphT(tensors=[], operators=[])
        self._model = schema.ModelT(version=3, operatorCodes=[], subgraphs=[self._graph], buffers=[schema.BufferT()])
        self._named = {name: self._tensor([1, height, width, 3])}
        self._graph.inputs = [self._named[name]]

    def add(self, layer: Layer) -> None:
        source = self._named[layer.inputs[0]]
        shape = self._shape(source)
        match layer.op:
            case "Conv":
                result = self._convolve(source, layer)
            case "Gemm":
                result = self._connect_fully(source, layer)
            case "PRelu":
                result = self._op(_OP.PRELU, [source, self._constant(layer.constants[0].reshape(1, 1, -1))], shape)
            case "Sub":
                result = self._op(_OP.SUB, [source, self._constant(layer.constants[0])], shape, schema.SubOptionsT())
            case "Mul":
                result = self._op(_OP.MUL, [source, self._constant(layer.constants[0])], shape, schema.MulOptionsT())
            case "Add":
                result = self._op(_OP.ADD, [source, self._named[layer.inputs[1]]], shape, schema.AddOptionsT())
            case "Sigmoid":
                result = self._op(_OP.LOGISTIC, [source], shape)
            case "MaxPool":
                pool = schema.Pool2DOptionsT(schema.Padding.VALID, 2, 2, 2, 2)
                result = self._op(_OP.MAX_POOL_2D, [source], [1, shape[1] // 2, shape[2] // 2, shape[3]], pool)
            case "Resize":
                size = [shape[1] * 2, shape[2] * 2]
                inputs = [source, self._constant(np.array(size, np.int32))]
                options = schema.ResizeNearestNeighborOptionsT()
                result = self._op(_OP.RESIZE_NEAREST_NEIGHBOR, inputs, [1, *size, shape[3]], options)
            case "Rows":
                first, end = layer.options["rows"]
                size = [1, end - first, *shape[2:]]
                corner, extent = (self._constant(np.array(part, np.int32)) for part in ([0, first, 0, 0], size))
                result = self._op(_OP.SLICE, [source, corner, extent], size)
            case "Stack":
                result = self._join([self._named[name] for name in layer.inputs], axis=1)
            case _:
                raise NotImplementedError(layer.op)
        self._named[layer.output] = result

    def finish(self, outputs: Sequence[Sequence[str]]) -> bytes:
        """Give the model one output table: each group's tensors side by side, and the groups one under another."""
        blocks = [self._join([self._rows(self._named[name]) for name in group], axis=1) for group in outputs]
        self._graph.outputs = [self._join(blocks, axis=0)]
        self._group_buffers()
        builder = flatbuffers.Builder()
        builder.Finish(self._model.Pack(builder), file_identifier=b"TFL3")
        return bytes(builder.Output())

    def _group_buffers(self) -> None:
        """The runtime keeps reading the small ones from the file. Side by side, they hold few pages in memory."""
        buffers = self._model.buffers
        order = [0, *sorted(range(1, len(buffers)), key=lambda index: len(buffers[index].data))]
        for tensor in self._graph.tensors:
            tensor.buffer = order.index(tensor.buffer)
        self._model.buffers = [buffers[index] for index in order]

    def _convolve(self, source: int, layer: Layer) -> int:
        weights, bias = layer.constants
        stride, side = layer.options["strides"][0], weights.shape[-1]
        top, left, bottom, right = pads = layer.options["pads"]
        _, height, width, channels = self._shape(source)
        height, width, padding = height + top + bottom, width + left + right, schema.Padding.SAME
        # LiteRT's SAME pads only the far side of an even input that it halves; ONNX pads both.
        if stride > 1 or len(set(pads)) > 1:
            margins = self._constant(np.array([[0, 0], [top, bottom], [left, right], [0, 0]], np.int32))
            source = self._op(_OP.PAD, [source, margins], [1, height, width, channels])
            padding = schema.Padding.VALID
        relu = schema.ActivationFunctionType.RELU if "Relu" in layer.options else schema.ActivationFunctionType.NONE
        if layer.options["group"] > 1:
            code, kernel = _OP.DEPTHWISE_CONV_2D, self._constant(weights.transpose(1, 2, 3, 0))
            options = schema.DepthwiseConv2DOptionsT(padding, stride, stride, 1, relu)
        else:
            code, kernel = _OP.CONV_2D, self._weights(weights.transpose(0, 2, 3, 1))
            options = schema.Conv2DOptionsT(padding, stride, stride, relu)
        shape = [1, (height - side) // stride + 1, (width - side) // stride + 1, len(bias)]
        return self._op(code, [source, kernel, self._constant(bias)], shape, options)

    def _connect_fully(self, source: int, layer: Layer) -> int:
        """As a 1x1 convolution: tflite-runtime's FULLY_CONNECTED reads per-channel int8 weights as zeros."""
        weights, bias = layer.constants
        weights = weights.transpose(0, 2, 1).reshape(len(bias), 1, 1, -1)
        inputs = [self._reshape(source, [1, *weights.shape[1:]]), self._weights(weights), self._constant(bias)]
        options = schema.Conv2DOptionsT(schema.Padding.VALID, 1, 1)
        return self._op(_OP.CONV_2D, inputs, [1, 1, 1, len(bias)], options)

    def _rows(self, source: int) -> int:
        *targets, channels = self._shape(source)
        return self._reshape(source, [int(np.prod(targets)), channels])

    def _reshape(self, source: int, shape: list[int]) -> int:
        return self._op(_OP.RESHAPE, [source, self._constant(np.array(shape, np.int32))], shape)

    def _join(self, sources: list[int], axis: int) -> int:
        if len(sources) == 1:
            return sources[0]
        shape = self._shape(sources[0])
        shape[axis] = sum(self._shape(source)[axis] for source in sources)
        return self._op(_OP.CONCATENATION, sources, shape, schema.ConcatenationOptionsT(axis))

    def _weights(self, weights: Weights) -> int:
        if weights.size < _INT8_FROM_WEIGHTS:
            return self._constant(weights)
        scale = np.maximum(np.abs(weights).reshape(len(weights), -1).max(axis=1), 1e-12) / 127
        index = self._constant(np.rint(weights.T / scale).T.astype(np.int8))
        self._graph.tensors[index].quantization = schema.QuantizationParametersT(
            scale=scale.tolist(), zeroPoint=[0] * len(scale)
        )
        return index

    def _constant(self, values: NDArray[Any]) -> int:
        index = self._tensor(list(values.shape), values.dtype.name)
        self._graph.tensors[index].buffer = len(self._model.buffers)
        self._model.buffers.append(schema.BufferT(np.frombuffer(values.tobytes(), np.uint8)))
        return index

    def _tensor(self, shape: list[int], dtype: str = "float32") -> int:
        self._graph.tensors.append(schema.TensorT(shape, _TYPES[dtype]))
        return len(self._graph.tensors) - 1

    def _shape(self, index: int) -> list[int]:
        return list(self._graph.tensors[index].shape)

    def _op(self, code: int, inputs: list[int], shape: list[int], options: object = None) -> int:
        result = self._tensor(shape)
        operator = schema.OperatorT(len(self._model.operatorCodes), inputs, [result])
        if options is not None:
            operator.builtinOptionsType = getattr(schema.BuiltinOptions, type(options).__name__.removesuffix("T"))
            operator.builtinOptions = options
        self._model.operatorCodes.append(schema.OperatorCodeT(deprecatedBuiltinCode=code, builtinCode=code))
        self._graph.operators.append(operator)
        return result
