# shellcheck shell=bash
# Installing into an image or a chroot. The host's name there is the builder's, and the image may be copied to many
# cards, so the device's id and the broker's certificates and passwords are made at the first boot.

FIRST_BOOT=$PREFIX/first-boot # exists until then, and holds the choice of broker

# A chroot may have the builder's /run mounted in it.
is_booted() {
    [[ -d /run/systemd/system ]] && ! systemd-detect-virt --quiet --chroot 2>/dev/null
}

# Runs a command only under a running systemd. In an image, the next boot does the same.
live() {
    if is_booted; then "$@"; fi
}

awaits_local_broker() {
    grep -qsx local "$FIRST_BOOT"
}

# await_first_boot BROKER
await_first_boot() {
    echo "$1" >"$FIRST_BOOT"
    systemctl --quiet enable knownfaced-first-boot.service
}

print_first_boot() {
    printf '\nknownface is installed, and starts at the next boot. Then check it with: sudo knownface doctor\n'
    if [[ $1 == local || $(setting mqtt.broker) ]]; then
        echo "To pair a laptop, run there: sudo $KEPT_FILES/install.sh --pairing"
    fi
}

# Until it is written down, the id follows the host's name, and a change of name would undo every pairing.
name_device() {
    "$VENV/bin/python" -I "$FILES/installer/name_device.py"
}

end_first_boot() {
    sync
    rm -f "$FIRST_BOOT"
}
