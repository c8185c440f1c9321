"""What runs on the device: camera in, identities out."""

import os

__version__ = "0.1.0"

# These are read when numpy and OpenCV load. Our matrices are too small for BLAS threads to pay, and faults
# reach users as our own one-line errors, not as the decoders' chatter.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
