#!/bin/bash
# Face login on the real lock screens of GNOME Shell and Plasma, in a container with its own systemd, logind and PAM.
#
#   sudo KNOWNFACE_FOOTAGE=... checks/desktops.sh [--suite trixie] [--only gnome|plasma] [--returns N] [--ignored N]
#
# Needs systemd-container, and the models (knownface models pull). The first run installs 2 GB, which later ones keep.
# With --suite bookworm, add --only plasma: its GDM starts no greeter in a container.
set -euo pipefail
# shellcheck source=checks/chroot.sh
. "$(dirname "$0")/chroot.sh"

suite=trixie
if [[ ${1:-} == --suite ]]; then suite=$2 && shift 2; fi
command -v systemd-nspawn >/dev/null || fail "systemd-nspawn is missing; install systemd-container with apt"
[[ -d ${KNOWNFACE_FOOTAGE:-} && -d ${KNOWNFACE_MODELS:-} ]] || fail "set KNOWNFACE_FOOTAGE and KNOWNFACE_MODELS"
ROOT=$WORK/desktops-$suite

if [[ ! -e $ROOT.done ]]; then
    fresh_root "desktops-$suite" "$suite"
    gnome="gnome-session-xsession"
    [[ $suite != bookworm ]] || gnome="gnome-session"
    add_packages systemd-sysv dbus-user-session libpam-systemd polkitd pkexec sudo login ca-certificates procps \
        gnome-shell gdm3 "$gnome" plasma-workspace plasma-desktop kwin-wayland \
        powerdevil libgl1-mesa-dri fonts-dejavu-core fonts-cantarell xvfb xdotool tesseract-ocr python3-venv
    inside python3 -m venv /opt/knownface/venv
    inside /opt/knownface/venv/bin/pip install -q -e '/src[demo]' pytest
    touch "$ROOT.done"
fi

# A control group of its own, mounted where systemd looks for it, also on a computer that systemd did not boot.
group=$(findmnt -nt cgroup2 -o TARGET | sed -n 1p)/knownface-desktops-$$
mkdir -p "$group" "$WORK/screens"
trap 'find "$group" -depth -type d -delete' EXIT
echo "$@" >"$WORK/screens/arguments"
rm -f "$WORK/screens/passed"
cat >"$ROOT/etc/systemd/system/check.service" <<'END'
[Unit]
Wants=multi-user.target
After=multi-user.target
SuccessAction=poweroff-force
FailureAction=poweroff-force
[Service]
WorkingDirectory=/src
Environment=KNOWNFACE_MODELS=/models OPENBLAS_NUM_THREADS=1 OMP_THREAD_LIMIT=1 PYTHONUNBUFFERED=1
ExecStart=sh -c 'xargs -a /screens/arguments /opt/knownface/venv/bin/python -m checks.desktops && touch /screens/passed'
StandardOutput=tty
END
(
    echo $BASHPID >"$group/cgroup.procs"
    # shellcheck disable=SC2016 # the inner shell expands it
    exec unshare --mount --cgroup --pid --fork --kill-child --mount-proc sh -c \
        'umount -l /sys/fs/cgroup && mount -t cgroup2 none /sys/fs/cgroup && mount -t tmpfs none /run && exec "$@"' sh \
        systemd-nspawn --quiet --directory "$ROOT" --register=no --keep-unit --private-network --console=read-only \
        --bind-ro "$CHECKOUT:/src" --bind-ro "$KNOWNFACE_FOOTAGE:/footage" --bind-ro "$KNOWNFACE_MODELS:/models" \
        --bind "$WORK/screens:/screens" --capability CAP_WAKE_ALARM --boot systemd.unit=check.service systemd.show_status=no \
        systemd.mask=console-getty.service
)
[[ -e $WORK/screens/passed ]] || fail "the check failed; the last screens are in $WORK/screens"
