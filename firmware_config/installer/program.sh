# shellcheck shell=bash
# The environment, the models, the service user and the units.

KEPT_FILES=$PREFIX/firmware_config # this installer, for the first boot, for pairing and for uninstalling

install_environment() {
    local numpy=numpy
    if has_apt; then
        # apt's picamera2 is built against apt's numpy, so pip may not bring another.
        numpy+="==$("$PYTHON" -I -c 'import numpy; print(numpy.__version__)')"
        "$PYTHON" -m venv --system-site-packages "$VENV"
    else
        "$PYTHON" -m venv "$VENV"
    fi
    "$VENV/bin/python" -m pip install --quiet --no-cache-dir --disable-pip-version-check --only-binary :all: \
        "$numpy" "$CHECKOUT"
}

# Every time, as the converter may have changed. The originals are kept, so only the first time needs the network.
install_models() {
    KNOWNFACE_MODELS=$PREFIX/models "$VENV/bin/knownface" models pull ${1:+--from "$1"}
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
    if [[ $1 ]] || is_booted; then
        "$VENV/bin/knownface" init ${1:+--device-id "$1"}
    elif [[ ! -e $STATE/config.toml ]]; then
        install -o knownface -g knownface -m 0600 /dev/null "$STATE/config.toml" # so that no command names the device
    fi
}

install_commands_and_units() {
    rm -rf "$KEPT_FILES"
    cp -r "$FILES" "$KEPT_FILES"
    chmod -R u=rwX,go=rX "$KEPT_FILES"
    ln -sf "$VENV/bin/knownface" "$VENV/bin/knownfaced" /usr/local/bin/
    install -D -m 0644 -t "$UNITS/system" "$CHECKOUT"/systemd/*.{service,timer}
    install -D -m 0644 -t "$UNITS/system/knownface-.service.d" "$CHECKOUT"/systemd/knownface-.service.d/*
    install -D -m 0644 -t "$UNITS/user" "$CHECKOUT"/systemd/user/*
    systemctl --quiet enable knownfaced.service knownface-calibrate.timer
}

renew_login() {
    "$VENV/bin/knownface" login enable --again || echo "warning: face login may need turning on again; see above" >&2
}

start_services() {
    end_first_boot
    systemctl daemon-reload
    systemctl restart knownfaced.service knownface-calibrate.timer
    systemctl try-restart knownface-kiosk.service
}

remove_program() {
    local unit
    for unit in knownface-kiosk.service knownface-calibrate.{timer,service} knownfaced{,-first-boot}.service; do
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
