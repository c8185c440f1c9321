# shellcheck shell=bash
# Shared by the checks that need another Debian. They run as root, and keep their files in $WORK.

CHECKOUT=$(dirname "$(dirname "$(realpath "$0")")")
WORK=${KNOWNFACE_CHECKS:-/var/tmp/knownface-checks}
PYTHON=${PYTHON:-$CHECKOUT/.venv/bin/python}

fail() {
    echo "error: $1" >&2
    exit 1
}

((EUID == 0)) || fail "a chroot needs root; run this with sudo"
[[ -x $PYTHON ]] || fail "$PYTHON is missing; run: make install"
command -v debootstrap >/dev/null || fail "debootstrap is missing; install it with apt"
mkdir -p "$WORK/cache"
[[ -O $WORK ]] || fail "$WORK belongs to another user; point KNOWNFACE_CHECKS at a new folder"

# bootstrap NAME SUITE [OPTION...]: made once, in $WORK/cache/NAME, from this computer's own mirror.
bootstrap() {
    local root=$WORK/cache/$1 mirror
    [[ ! -e $root.done ]] || return 0
    # shellcheck disable=SC2016 # apt expands it
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    rm -rf --one-file-system "$root"
    unshare --mount debootstrap --variant=minbase "${@:3}" "$2" "$root" ${mirror:+"$mirror"} >"$root.log" ||
        fail "debootstrap failed; see $root.log"
    touch "$root.done"
}

# fresh_root NAME SUITE: a clean system at $ROOT, with the checkout in /src and the demo's clips in /clips.
fresh_root() {
    ROOT=$WORK/$1
    bootstrap "$2" "$2"
    rm -rf --one-file-system "$ROOT"
    cp -a "$WORK/cache/$2" "$ROOT"
    printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$ROOT/usr/sbin/policy-rc.d" # apt starts no service
    cp /etc/{hosts,resolv.conf} "$ROOT/etc/"
    # Trust what this computer trusts, in case it sits behind a proxy.
    mkdir -p "$ROOT/usr/local/share"
    cp -rL /usr/local/share/ca-certificates "$ROOT/usr/local/share/"
    copy_checkout
    "$PYTHON" "$CHECKOUT/checks/clips.py" "$ROOT/clips"
}

copy_checkout() {
    rm -rf "$ROOT/src"
    mkdir "$ROOT/src"
    cp -r "$CHECKOUT"/{README.md,pyproject.toml,checks,edge,firmware_config,systemd,tools} "$ROOT/src/"
}

# inside [--net] COMMAND...: its mounts and processes end with it. With --net it has loopback alone.
inside() {
    local isolate=(--mount --pid --fork --kill-child "--mount-proc=$ROOT/proc")
    if [[ $1 == --net ]]; then isolate+=("$1") && shift; fi
    unshare "${isolate[@]}" chroot "$ROOT" env -i PATH=/usr/local/bin:/usr/sbin:/usr/bin LANG=C.UTF-8 HOME=/root \
        DEBIAN_FRONTEND=noninteractive PIP_CERT=/etc/ssl/certs/ca-certificates.crt \
        ${PIP_INDEX_URL:+"PIP_INDEX_URL=$PIP_INDEX_URL"} "$@"
}

add_packages() {
    inside apt-get update -qq
    inside apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}
