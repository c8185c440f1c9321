# shellcheck shell=bash
# The packages, the environment, the models, the service user and the units.

install_packages() {
    local installed
    installed=$(dpkg-query -W -f '${db:Status-Status}\n' "$@" 2>/dev/null | grep -cx installed) || true
    ((installed < $#)) || return 0
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

install_environment() {
    /usr/bin/python3 -m venv --system-site-packages "$VENV"
    # apt's picamera2 is built against apt's numpy, so pip may not bring another.
    "$VENV/bin/python" -m pip install --quiet --no-cache-dir --disable-pip-version-check --only-binary :all: \
        "numpy==$(/usr/bin/python3 -I -c 'import numpy; print(numpy.__version__)')" "$CHECKOUT"
}

install_models() {
    local load='from knownface import profiles, settings; profiles.open_eyes(settings.Settings())'
    export KNOWNFACE_MODELS=$PREFIX/models
    if [[ $1 ]] || ! "$VENV/bin/python" -I -c "$load" 2>/dev/null; then
        "$VENV/bin/knownface" models pull ${1:+--from "$1"}
    fi
}

# install_home DEVICE_ID GROUP...
install_home() {
    local group
    getent passwd knownface >/dev/null ||
        useradd --system --user-group --home-dir "$STATE" --shell /usr/sbin/nologin knownface
    for group in "${@:2}"; do
        groupadd --system --force "$group"
        usermod --append --groups "$group" knownface
    done
    install -d -o knownface -g knownface -m 0700 "$STATE"
    "$VENV/bin/knownface" init ${1:+--device-id "$1"}
}

install_commands_and_units() {
    ln -sf "$VENV/bin/knownface" "$VENV/bin/knownfaced" /usr/local/bin/
    install -D -m 0644 -t "$UNITS/system" "$CHECKOUT"/systemd/*.{service,timer}
    install -D -m 0644 -t "$UNITS/system/knownface-.service.d" "$CHECKOUT"/systemd/knownface-.service.d/*
    install -D -m 0644 -t "$UNITS/user" "$CHECKOUT"/systemd/user/*
    systemctl --quiet enable knownfaced.service knownface-calibrate.timer
}

start_services() {
    sync
    live systemctl daemon-reload
    live systemctl restart knownfaced.service knownface-calibrate.timer
    live systemctl try-restart knownface-kiosk.service
}

remove_program() {
    local unit
    for unit in knownface-kiosk.service knownface-calibrate.{timer,service} knownfaced.service; do
        [[ -e $UNITS/system/$unit ]] || continue
        live systemctl stop "$unit"
        systemctl --quiet disable "$unit"
    done
    rm -rf "$UNITS"/{system,user}/knownface* /usr/local/bin/{knownface,knownfaced} "$PREFIX"
    live systemctl daemon-reload
}

remove_data() {
    rm -rf "$STATE" /etc/knownface "$BROKER_FILES"
    if getent passwd knownface >/dev/null; then userdel knownface; fi
}
