#!/bin/bash
# Runs the Pi camera source against real picamera2, on libcamera's virtual camera in a Trixie chroot.
#
#   sudo checks/picamera.sh ONNX_FOLDER
set -euo pipefail
# shellcheck source=checks/chroot.sh
source "$(dirname "$0")/chroot.sh"

[[ -d ${1:-} ]] || fail "name the folder that holds the two ONNX files"
fresh_root picamera trixie
cp -r "$1" "$ROOT/onnx"
inside /src/firmware_config/install.sh --models-from /onnx >/dev/null
# Debian has no python3-picamera2, and PiDNG has no wheel.
add_packages python3-libcamera python3-prctl libarchive13t64 gcc python3-dev
inside /opt/knownface/venv/bin/pip install --quiet picamera2
inside knownface enroll --folder /clips/enroll
inside --net /opt/knownface/venv/bin/python /src/checks/virtual_camera.py /clips/probe/s5/1.mp4 s5
