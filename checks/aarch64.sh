#!/bin/bash
# Enrolls and identifies on aarch64 wheels under qemu, and on this computer, and compares the events.
#
#   sudo checks/aarch64.sh MODELS_FOLDER [SET]
#
# MODELS_FOLDER holds converted models. SET has enroll/PERSON/ and probe/PERSON/; by default it is the demo's faces.
set -euo pipefail
# shellcheck source=checks/chroot.sh
source "$(dirname "$0")/chroot.sh"

[[ -e ${1:-}/sface.tflite ]] || fail "name the folder that 'knownface models pull' filled"
command -v qemu-aarch64-static >/dev/null || fail "qemu-aarch64-static is missing; install qemu-user-static with apt"
export KNOWNFACE_MODELS=$1
root=$WORK/aarch64
set=${2:-$root/clips}

# debootstrap's second stage would have to run Arm programs, so unpack its packages instead.
bootstrap bookworm-arm64 bookworm --foreign --arch=arm64 --include=python3
rm -rf "$root"
mkdir -p "$root/proc"
for package in "$WORK"/cache/bookworm-arm64/var/cache/apt/archives/*.deb; do dpkg-deb --extract "$package" "$root"; done
# LiteRT chooses its kernels from this file. These are a Pi 3's Cortex-A53.
printf '%s\t: %s\n' processor 0 Features 'fp asimd evtstrm crc32 cpuid' 'CPU implementer' 0x41 'CPU architecture' 8 \
    'CPU variant' 0x0 'CPU part' 0xd03 'CPU revision' 4 >"$root/proc/cpuinfo"
platforms=(--platform={manylinux2014,manylinux_2_{17..36}}_aarch64)
"$PYTHON" -m pip install --quiet --target "$root/wheels" --python-version 3.11 "${platforms[@]}" --only-binary :all: \
    "$CHECKOUT"
"$PYTHON" "$CHECKOUT/checks/clips.py" "$root/clips"

native() {
    "$PYTHON" -m knownface_tools "$@"
}

emulated() {
    env -u OPENBLAS_CORETYPE PYTHONPATH="$root/wheels" \
        qemu-aarch64-static -cpu cortex-a53 -L "$root" "$root/usr/bin/python3" -S -m knownface_tools "$@"
}

for machine in native emulated; do
    export KNOWNFACE_HOME=$root/$machine
    $machine enroll --folder "$set/enroll"
    $machine identify --json "$set"/probe/* >"$root/$machine.jsonl"
done
"$PYTHON" "$CHECKOUT/checks/same_events.py" "$root"/{native,emulated}.jsonl
