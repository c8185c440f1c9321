#!/bin/bash
# Installs, upgrades or removes knownface. docs/install.md lists what goes where.
set -Eeuo pipefail
umask 022
unset KNOWNFACE_HOME KNOWNFACE_MODELS

FILES=$(dirname "$(realpath "$0")")
CHECKOUT=$(dirname "$FILES")
PREFIX=/opt/knownface
VENV=$PREFIX/venv
STATE=/var/lib/knownface
UNITS=/usr/local/lib/systemd

# shellcheck source=firmware_config/installer/program.sh
source "$FILES/installer/program.sh"
# shellcheck source=firmware_config/installer/broker.sh
source "$FILES/installer/broker.sh"
# shellcheck source=firmware_config/installer/pi.sh
source "$FILES/installer/pi.sh"

usage() {
    cat <<END
Usage: sudo $0 [OPTION...]

Installs knownface on 64-bit Raspberry Pi OS or Debian, Bookworm or Trixie. Run it again to upgrade.

  --device-id ID        The name in MQTT topics, at the first install. By default, the host name.
  --models-from DIR     Take the two ONNX files from a folder instead of downloading them.
  --local-broker        Set up Mosquitto here, with TLS. The default on a new Pi.
  --broker URL          Join a broker: mqtt[s]://[USER@]HOST[:PORT]. The password is asked for.
  --password-file FILE  With --broker: read the password from a file.
  --ca-file FILE        With --broker: the certificate that vouches for it.
  --no-broker           Use none. The default on a new workstation.
  --dry-run             List the steps, and change nothing.
  --uninstall           Remove the program. The gallery, keys and settings stay.
  --purge               With --uninstall: erase those too.
END
}

fail() {
    echo "error: $1" >&2
    exit 1
}

# step DESCRIPTION COMMAND...: every change to the system goes through here.
step() {
    echo "==> $1"
    doing=$1
    [[ $dry_run ]] || "${@:2}"
}

# Runs a command only under a running systemd. In an image or a chroot, the next boot does the same.
live() {
    if [[ -d /run/systemd/system ]]; then "$@"; fi
}

choose_broker() {
    [[ -z $broker ]] || fail "give only one of --local-broker, --broker and --no-broker"
    broker=$1
}

read_options() {
    broker='' url='' password_file='' ca_file='' device_id='' models_from='' dry_run='' uninstall='' purge=''
    while (($#)); do
        case $1 in
            --device-id | --models-from | --broker | --password-file | --ca-file)
                [[ ${2:-} && $2 != --* ]] || fail "$1 needs a value; see --help"
                ;;&
            --device-id) device_id=$2 && shift ;;
            --models-from) models_from=$2 && shift ;;
            --broker) choose_broker existing; url=$2 && shift ;;
            --password-file) password_file=$2 && shift ;;
            --ca-file) ca_file=$2 && shift ;;
            --local-broker) choose_broker local ;;
            --no-broker) choose_broker none ;;
            --dry-run) dry_run=1 ;;
            --uninstall) uninstall=1 ;;
            --purge) purge=1 ;;
            -h | --help) usage && exit ;;
            *) fail "unknown option ${1%%[=:]*}; see --help" ;;
        esac
        shift
    done
}

check_options() {
    local file
    [[ $uninstall || -z $purge ]] || fail "--purge erases the gallery, and goes only with --uninstall"
    [[ $url || -z $password_file$ca_file ]] || fail "--password-file and --ca-file go only with --broker URL"
    [[ ${url#*://} != *:*@* ]] || fail "other users can see a password in --broker; leave it out, or use --password-file"
    [[ -z $url || $url =~ ^mqtts?://[^/]+$ ]] || fail "--broker is not mqtt[s]://[USER@]HOST[:PORT]; correct it"
    [[ -z $password_file || $url == *@* ]] || fail "--password-file needs a user; give --broker mqtts://USER@HOST"
    [[ -z $ca_file || $url == mqtts:* ]] || fail "--ca-file needs TLS; give an mqtts:// address"
    [[ -z $models_from || -d $models_from ]] || fail "$models_from is not a folder; name the one with the ONNX files"
    for file in "$password_file" "$ca_file"; do
        [[ -z $file || (-r $file && ! -d $file) ]] || fail "cannot read $file; check the path"
    done
    [[ $dry_run || $EUID == 0 ]] || fail "this changes the system; run it with sudo"
}

check_system() {
    [[ $(dpkg --print-architecture 2>/dev/null) =~ ^(arm64|amd64)$ ]] ||
        fail "this is not a 64-bit Debian or Raspberry Pi OS; see the manual install in docs/install.md"
    ! is_pi || [[ -e $BOOT/config.txt ]] || fail "$BOOT/config.txt is missing; use Bookworm or later, with $BOOT mounted"
}

read_password() {
    password=''
    if [[ $password_file ]]; then
        password=$(<"$password_file")
    elif [[ $url == *@* && -z $dry_run ]]; then
        [[ -t 0 ]] || fail "there is no terminal to ask for the broker's password on; use --password-file"
        IFS= read -rsp "Password for $url: " password
        echo
    fi
}

install_all() {
    local packages=(ca-certificates python3-numpy python3-venv systemd) groups=(video)
    check_system
    if [[ -z $broker ]] && { uses_local_broker || { is_pi && ! names_a_broker; }; }; then broker=local; fi
    if [[ $broker == local ]]; then
        refuse_foreign_mosquitto
        packages+=(mosquitto openssl)
    fi
    if is_pi; then
        packages+=(python3-gpiozero python3-lgpio python3-picamera2)
        groups+=(gpio)
    fi
    read_password

    step "Install apt packages: ${packages[*]}" install_packages "${packages[@]}"
    step "Install knownface in $VENV" install_environment
    step "Put the models in $PREFIX/models" install_models "$models_from"
    step "Make the user knownface, and its home $STATE" install_home "$device_id" "${groups[@]}"
    case $broker in
        local) step "Set up Mosquitto on port 8883, with its files in $BROKER_FILES" install_local_broker ;;
        existing) step "Join the broker $url" set_broker "$url" "$ca_file" <<<"$password" ;;
        none) step "Use no broker" set_broker "" "" </dev/null ;;
    esac
    if is_pi; then
        step "Add boot settings in $BOOT, which take effect at the next boot" install_boot_settings
        step "Install $UDEV_RULES" install_udev_rules
    fi
    step "Link the commands into /usr/local/bin, and put the units in $UNITS" install_commands_and_units
    step "Start the daemon" start_services
    [[ -z $dry_run ]] || return 0
    printf '\nknownface is installed. Check it with: sudo knownface doctor\n'
    print_pairing
}

uninstall_all() {
    # First, so that no PAM stack is left calling a helper that has gone.
    if [[ -e /etc/knownface/login.toml && -e $VENV/bin/knownface ]]; then
        step "Turn face login off" "$VENV/bin/knownface" login disable --all
    fi
    step "Remove the units, the commands and $PREFIX" remove_program
    if [[ -e $BROKER_CONFIG ]]; then step "Remove $BROKER_CONFIG" remove_local_broker; fi
    if is_pi; then
        step "Remove the boot settings" remove_boot_settings
        step "Remove $UDEV_RULES" rm -f "$UDEV_RULES"
    fi
    if [[ $purge ]]; then
        step "Erase the gallery, keys and settings, and the user knownface" remove_data
    else
        echo "The gallery, keys and settings stay in $STATE. To erase them, add --purge."
    fi
}

doing='Check this computer'
trap '((BASH_SUBSHELL)) || fail "stopped at: $doing; fix the cause above, and run this again"' ERR
read_options "$@"
check_options
if [[ $uninstall ]]; then uninstall_all; else install_all; fi
[[ -z $dry_run ]] || echo "Dry run: nothing was changed."
