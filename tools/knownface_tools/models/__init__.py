"""Fetch the ONNX models and convert them for LiteRT."""
