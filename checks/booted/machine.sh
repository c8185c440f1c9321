# shellcheck shell=bash
# The machine of the booted check: its system, its disk, and QEMU.

FIRST_RELEASE=8fa3985

# Debian with a kernel and two extra drivers, which the installer takes for a Raspberry Pi. It is made once.
make_base() {
    local base=$WORK/cache/pi package
    [[ ! -e $base.done ]] || return 0
    fresh_root cache/pi bookworm
    add_packages linux-image-amd64 systemd-sysv udev dbus kmod sudo v4l-utils alsa-utils procps \
        ca-certificates mosquitto openssl python3-numpy python3-venv

    copy_root cache/pi builder
    add_packages linux-headers-amd64 make xz-utils
    inside /src/checks/booted/modules.sh
    ROOT=$base
    local kernel=("$base"/lib/modules/*)
    install -D -m 0644 -t "${kernel[0]}/extra" "$WORK"/builder/built/*.ko
    inside depmod "${kernel[0]##*/}"
    rm -rf --one-file-system "$WORK/builder"

    # Raspberry Pi's own packages are not in Debian. Empty ones keep the installer from asking for them.
    for package in python3-picamera2 python3-gpiozero python3-lgpio; do
        printf '%s\n' "Package: $package" 'Version: 0' 'Architecture: all' 'Maintainer: none' 'Description: empty' |
            install -D -m 0644 /dev/stdin "$base/tmp/empty/DEBIAN/control"
        inside sh -c 'dpkg-deb --build /tmp/empty && dpkg --install /tmp/empty.deb' >/dev/null
    done
    mkdir -p "$base/boot/firmware"
    touch "$base"/{etc/rpi-issue,boot/firmware/{config,cmdline}.txt}
    inside apt-get clean
    touch "$base.done"
}

# copy_root FROM TO
copy_root() {
    ROOT=$WORK/$2
    rm -rf --one-file-system "$ROOT"
    cp -a "$WORK/$1" "$ROOT"
}

# make_released ONNX_FOLDER: the base, with the first release installed. It too is made once.
make_released() {
    [[ ! -e $WORK/cache/released.done ]] || return 0
    copy_root cache/pi cache/released
    git -C "$CHECKOUT" archive --prefix=released/ $FIRST_RELEASE | tar -x -C "$ROOT"
    cp -r "$1" "$ROOT/onnx"
    inside /released/firmware_config/install.sh --device-id front-door --models-from /onnx
    touch "$ROOT.done"
}

# make_disk STORY ONNX_FOLDER FOOTAGE_FOLDER
make_disk() {
    make_base
    case $1 in
        fresh)
            copy_root cache/pi booted
            copy_checkout
            cp -r "$2" "$ROOT/onnx"
            inside /src/firmware_config/install.sh --models-from /onnx | tee "$ROOT/installed.txt"
            ;;
        upgrade)
            make_released "$2"
            copy_root cache/released booted
            copy_checkout
            # The machine has no network.
            inside /opt/knownface/venv/bin/pip download --quiet --dest /wheels hatchling numpy==1.24.2 /src
            ;;
        *) fail "there is no story called $1; name fresh or upgrade" ;;
    esac
    "$PYTHON" "$CHECKOUT/checks/booted/pictures.py" "$3" "$ROOT/pictures"
    uname -n >"$ROOT/builder.txt"
    echo "127.0.0.1 localhost front-door front-door.local" >"$ROOT/etc/hosts"
    cp "$CHECKOUT/checks/booted/check.service" "$ROOT/etc/systemd/system/"
    DISK=$WORK/$1.img
    rm -f "$DISK"
    mke2fs -q -t ext4 -d "$ROOT" "$DISK" 4G >/dev/null
}

# machine KERNEL_ARGUMENTS [QEMU_OPTION...]
# Its clock counts a nanosecond for each instruction, so the daemon keeps up with its camera however slow the emulation.
machine() {
    qemu-system-x86_64 -accel tcg -cpu SandyBridge,-x2apic,-tsc-deadline -smp 1 -m 768 -icount shift=0,sleep=on -nodefaults -display none \
        -no-reboot -serial stdio -drive "file=$DISK,format=raw,if=virtio,cache=unsafe" \
        -kernel "$WORK/cache/pi/vmlinuz" -initrd "$WORK/cache/pi/initrd.img" "${@:2}" -append \
        "root=/dev/vda rw console=ttyS0 quiet systemd.getty_auto=0 systemd.hostname=front-door $1" </dev/null
}

# boot STORY: one that play.py knows.
boot() {
    machine "systemd.wants=check.service systemd.setenv=STORY=$1" | tee "$WORK/$1.log"
    grep -q "^end of $1" "$WORK/$1.log" || fail "the story '$1' failed; see $WORK/$1.log"
}
