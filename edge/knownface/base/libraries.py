"""Settings that numpy and OpenCV read from the environment as they load."""

import os


def configure_libraries() -> None:
    """For a program's entry point, before either is imported. A library must leave its host's environment alone.

    Our matrices are too small for threads to pay, and faults reach users as our own errors, not as decoders' chatter.
    """
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
