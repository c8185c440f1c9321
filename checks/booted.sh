#!/bin/bash
# Boots Debian under QEMU, with systemd, the units' sandbox, V4L2 drivers and a GPIO chip, and uses knownface there.
#
#   sudo checks/booted.sh ONNX_FOLDER FOOTAGE_FOLDER [fresh] [upgrade]     by default, both
set -euo pipefail
# shellcheck source=checks/chroot.sh
source "$(dirname "$0")/chroot.sh"
# shellcheck source=checks/booted/machine.sh
source "$CHECKOUT/checks/booted/machine.sh"

[[ -d ${1:-} ]] || fail "name the folder that holds the two ONNX files"
[[ -d ${2:-}/turns ]] || fail "name the footage folder too; its turns/ has the faces that follow the prompts"
command -v qemu-system-x86_64 >/dev/null || fail "qemu-system-x86 is missing; install it with apt"
stories=("${@:3}")
((${#stories[@]})) || stories=(fresh upgrade)

for story in "${stories[@]}"; do
    make_disk "$story" "$1" "$2"
    boot "$story"
    [[ $story != upgrade ]] || boot after_the_power_cut
    echo "$story: passed"
done
