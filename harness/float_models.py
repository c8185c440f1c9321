"""The ONNX models with float weights, as OpenCV cannot read block-quantised ones, or runs them slowly."""

from pathlib import Path

import onnx
from onnx.reference import ReferenceEvaluator


def as_floats(source: Path, target: Path) -> str:
    """ONNX's own reference code does the expanding, so this shares nothing with our converter."""
    model = onnx.load(source)
    graph = model.graph
    values = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer}
    for node in [node for node in graph.node if node.op_type in ("DequantizeLinear", "Reshape")]:
        if node.input[0] in values:
            values[node.output[0]] = ReferenceEvaluator(node).run(None, {name: values[name] for name in node.input})[0]
            graph.node.remove(node)
    used = {name for node in graph.node for name in node.input}
    del graph.initializer[:], graph.input[1:]
    graph.initializer.extend(onnx.numpy_helper.from_array(v, name) for name, v in values.items() if name in used)
    onnx.save(model, target)
    return str(target)
