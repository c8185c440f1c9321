#!/bin/bash
# Runs the installer in clean chroots: install, enroll, upgrade, recognise, pair, uninstall.
#
#   sudo checks/installer.sh ONNX_FOLDER [SUITE...]     by default, bookworm, trixie and trixie-without-apt
set -euo pipefail
# shellcheck source=checks/chroot.sh
source "$(dirname "$0")/chroot.sh"

[[ -d ${1:-} ]] || fail "name the folder that holds the two ONNX files"
suites=("${@:2}")
((${#suites[@]})) || suites=(bookworm trixie trixie-without-apt)

for suite in "${suites[@]}"; do
    fresh_root installer "${suite%-without-apt}"
    add_packages iproute2 sudo
    if [[ $suite == *-without-apt ]]; then
        add_packages ca-certificates mosquitto openssl python3-venv systemd
        rm "$ROOT"/usr/bin/{apt,dpkg}*
    fi
    cp -r "$1" "$ROOT/onnx"
    inside /src/firmware_config/install.sh --local-broker --device-id front-door --models-from /onnx
    # The rest runs with loopback alone, so fetch now what it needs.
    inside /opt/knownface/venv/bin/pip download --quiet --dest /wheels hatchling
    inside --net /src/checks/installed.sh
    echo "$suite: passed"
done
