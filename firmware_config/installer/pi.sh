# shellcheck shell=bash
# What only a Raspberry Pi needs: boot settings and device permissions.

BOOT=/boot/firmware
INCLUDE='include knownface.txt'
UDEV_RULES=/etc/udev/rules.d/70-knownface.rules

is_pi() {
    [[ -e /etc/rpi-issue ]]
}

# rewrite FILE TEXT: a half-written boot file would stop the Pi from starting.
rewrite() {
    printf '%s\n' "$2" >"$1.new"
    sync "$1.new"
    mv "$1.new" "$1"
}

install_boot_settings() {
    local config line word
    config=$(<"$BOOT/config.txt")
    line=$(tr -d '\r\n' <"$BOOT/cmdline.txt")
    word=$(<"$FILES/boot/cmdline.txt")
    [[ -e $BOOT/knownface.txt ]] || rewrite "$BOOT/knownface.txt" "$(<"$FILES/boot/knownface.txt")"
    grep -q "^$INCLUDE" <<<"$config" || rewrite "$BOOT/config.txt" "$config"$'\n[all]\n'"$INCLUDE"
    [[ " $line " == *" $word "* ]] || rewrite "$BOOT/cmdline.txt" "$line $word"
}

# The kernel's argument stays, as other programs may have come to rely on it. So does knownface.txt, with its edits.
remove_boot_settings() {
    local config
    config=$(sed "/^$INCLUDE/d" "$BOOT/config.txt")
    rewrite "$BOOT/config.txt" "$config"
}

install_udev_rules() {
    install -D -m 0644 "$FILES/udev/70-knownface.rules" "$UDEV_RULES"
    live udevadm control --reload
    live udevadm trigger --subsystem-match=dma_heap --subsystem-match=gpio
}
