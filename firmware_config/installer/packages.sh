# shellcheck shell=bash
# The system's programs. apt installs them; on other systems they must be there already.

has_apt() {
    [[ $(type -P apt-get) && $(type -P dpkg-query) ]]
}

install_packages() {
    local installed
    installed=$(dpkg-query -W -f '${db:Status-Status}\n' "$@" 2>/dev/null | grep -cx installed) || true
    ((installed < $#)) || return 0
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

# check_programs BROKER
check_programs() {
    local programs=(systemctl useradd usermod groupadd) missing='' program
    [[ $1 != local ]] || programs+=(mosquitto mosquitto_passwd openssl)
    "$PYTHON" -I -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null ||
        missing+=", $PYTHON (3.11 or later, with venv)"
    for program in "${programs[@]}"; do
        type -P "$program" >/dev/null || missing+=", $program"
    done
    [[ -z $missing ]] || fail "this system lacks ${missing#, }; install that with its package manager"
    [[ $1 != local ]] || grep -qsE "^ *include_dir +${BROKER_CONFIG%/*}/? *$" /etc/mosquitto/mosquitto.conf ||
        fail "Mosquitto would not read our settings; add 'include_dir ${BROKER_CONFIG%/*}' to /etc/mosquitto/mosquitto.conf"
}
