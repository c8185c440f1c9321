# shellcheck shell=bash
# The broker: one on this computer, or one that exists already.

BROKER_FILES=/etc/mosquitto/knownface
BROKER_CONFIG=/etc/mosquitto/conf.d/knownface.conf
LOCAL_URL=mqtts://localhost:8883

setting() {
    "$VENV/bin/python" -I -c "from knownface.base.home import Home; print(Home.open().settings.$1)"
}

# set_broker URL CA_FILE < PASSWORD
set_broker() {
    "$VENV/bin/python" -I "$FILES/installer/set_broker.py" "$@"
}

names_a_broker() {
    grep -qsE '^[^#]*broker *=' "$STATE/config.toml"
}

uses_local_broker() {
    [[ -d $BROKER_FILES ]] && grep -qsxF "broker = \"$LOCAL_URL\"" "$STATE/config.toml"
}

refuse_foreign_mosquitto() {
    local file
    for file in /etc/mosquitto/mosquitto.conf /etc/mosquitto/conf.d/*.conf; do
        if [[ $file != "$BROKER_CONFIG" ]] && grep -qsE '^ *(listener|port|password_file|acl_file|plugin) ' "$file"; then
            fail "$file sets up a Mosquitto already; join it with --broker URL, or use --no-broker"
        fi
    done
}

install_local_broker() {
    local device
    device=$(setting device_id)
    [[ $device != companion && $device != homeassistant ]] ||
        fail "the device id $device is another broker user's name; change device_id in $STATE/config.toml"
    "$FILES/mosquitto/credentials.sh" "$BROKER_FILES" "$device" companion homeassistant
    install --compare --backup=numbered -o mosquitto -g mosquitto -m 0600 "$FILES/mosquitto/acl" "$BROKER_FILES/"
    chown mosquitto: "$BROKER_FILES"/{server.key,passwords}
    install -D --compare --backup=numbered -m 0644 "$FILES/mosquitto/knownface.conf" "$BROKER_CONFIG"
    set_broker "mqtts://$device@${LOCAL_URL#*//}" "$BROKER_FILES/ca.crt" <"$BROKER_FILES/private/$device.password"
}

start_local_broker() {
    systemctl --quiet enable mosquitto.service
    is_booted || return 0
    install_local_broker
    systemctl restart mosquitto.service
}

remove_local_broker() {
    rm "$BROKER_CONFIG"
    live systemctl try-restart mosquitto.service
}

print_pairing() {
    local url code host
    host=$(uname -n | cut -d. -f1).local
    url=$(setting mqtt.broker)
    [[ $url ]] || return 0
    if uses_local_broker; then
        url=mqtts://companion@$host
    else
        [[ $url == *://* ]] || url=mqtt://$url
        url=$(sed -E "s#//(.*@)?#//$([[ -z $(setting mqtt.username) && $url != *@* ]] || echo companion@)#" <<<"$url")
        url=${url/localhost/$host}
    fi
    if code=$("$VENV/bin/knownface" pairing-code --role admin); then
        printf '\nOn your laptop, within ten minutes:\n'
    else
        code=CODE
        printf '\nOnce the broker runs, get a CODE with: sudo knownface pairing-code --role admin\nThen, on your laptop:\n'
    fi
    printf '\n    knownface pair %s --broker %s\n\n' "$code" "$url"
    if uses_local_broker; then
        echo "It asks for the broker password: $(<"$BROKER_FILES/private/companion.password")"
    fi
}
