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
PYTHON=/usr/bin/python3
LOGIN_FILE=/etc/knownface/login.toml

# shellcheck source=firmware_config/installer/packages.sh
source "$FILES/installer/packages.sh"
# shellcheck source=firmware_config/installer/program.sh
source "$FILES/installer/program.sh"
# shellcheck source=firmware_config/installer/broker.sh
source "$FILES/installer/broker.sh"
# shellcheck source=firmware_config/installer/pi.sh
source "$FILES/installer/pi.sh"
# shellcheck source=firmware_config/installer/image.sh
source "$FILES/installer/image.sh"

usage() {
    cat <<END
Usage: sudo $0 [OPTION...]

Installs knownface on 64-bit Raspberry Pi OS, or another 64-bit Linux with systemd. Run it again to upgrade.

  --device-id ID        The name in MQTT topics, at the first install. By default, the host name.
  --models-from DIR     Take the two ONNX files from a folder instead of downloading them.
  --local-broker        Set up Mosquitto here, with TLS. The default on a new Pi.
  --broker URL          Join a broker: mqtt[s]://[USER@]HOST[:PORT]. The password is asked for.
  --password-file FILE  With --broker: read the password from a file.
  --ca-file FILE        With --broker: the certificate that vouches for it.
  --no-broker           Use none. The default on a new workstation.
  --pairing             Install nothing, and print the command that pairs a laptop.
  --first-boot          Finish an installation that was made in an image. Its first boot runs this.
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

choose_broker() {
    [[ -z $broker ]] || fail "give only one of --local-broker, --broker and --no-broker"
    broker=$1
}

read_options() {
    broker='' url='' password_file='' ca_file='' device_id='' models_from='' dry_run='' purge=''
    job=install_all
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
            --uninstall) job=uninstall_all ;;
            --pairing) job=pair ;;
            --first-boot) job=first_boot ;;
            --purge) purge=1 ;;
            -h | --help) usage && exit ;;
            *) fail "unknown option ${1%%[=:]*}; see --help" ;;
        esac
        shift
    done
}

check_options() {
    local file
    [[ $job == uninstall_all || -z $purge ]] || fail "--purge erases the gallery, and goes only with --uninstall"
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
    [[ -e $CHECKOUT/pyproject.toml ]] || fail "$CHECKOUT holds no source; run the installer in a copy of the repository"
    # A 32-bit Raspberry Pi OS often runs on a 64-bit kernel.
    [[ $(uname -m) =~ ^(aarch64|x86_64)$ && $(getconf LONG_BIT) == 64 ]] ||
        fail "this is not a 64-bit Arm or x86 system; see the manual install in docs/install.md"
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
    local packages=(alsa-utils ca-certificates python3-numpy python3-venv systemd) groups=(audio video)
    check_system
    if [[ -z $broker ]] && { uses_local_broker || awaits_local_broker || { is_pi && ! names_a_broker; }; }; then broker=local; fi
    if [[ $broker == local ]]; then
        refuse_foreign_mosquitto
        packages+=(mosquitto openssl)
    fi
    if is_pi; then
        packages+=(python3-picamera2)
        groups+=(gpio)
    fi
    has_apt || check_programs "$broker"
    read_password

    if has_apt; then step "Install apt packages: ${packages[*]}" install_packages "${packages[@]}"; fi
    step "Install knownface in $VENV" install_environment
    step "Put the models in $PREFIX/models" install_models "$models_from"
    step "Make the user knownface, and its home $STATE" install_home "$device_id" "${groups[@]}"
    case $broker in
        local) step "Set up Mosquitto on port 8883, with its files in $BROKER_FILES" start_local_broker ;;
        existing) step "Join the broker $url" set_broker "$url" "$ca_file" <<<"$password" ;;
        none) step "Use no broker" set_broker "" "" </dev/null ;;
    esac
    if is_pi; then
        step "Add boot settings in $BOOT, which take effect at the next boot" install_boot_settings
        step "Install $UDEV_RULES" install_udev_rules
    fi
    step "Link the commands into /usr/local/bin, and put the units in $UNITS" install_commands_and_units
    if [[ -e $LOGIN_FILE ]]; then step "Bring face login's lines in PAM up to date" renew_login; fi
    if is_booted; then
        step "Start the daemon" start_services
        [[ $dry_run ]] || { printf '\nknownface is installed. Check it with: sudo knownface doctor\n' && print_pairing; }
    else
        step "Leave whatever needs the host's name to the first boot" await_first_boot "$broker"
        [[ $dry_run ]] || print_first_boot "$broker"
    fi
}

pair() {
    [[ -e $VENV ]] || fail "knownface is not installed; run this without --pairing"
    [[ ! -e $FIRST_BOOT ]] || fail "this image has not had its first boot; start it, and run this there"
    [[ $(setting mqtt.broker) ]] || fail "there is no broker to pair through; run this with --local-broker or --broker URL"
    step "Make a pairing code" print_pairing
}

first_boot() {
    [[ -e $FIRST_BOOT ]] || fail "this installation is finished already; run this without --first-boot"
    step "Name this device" name_device
    if awaits_local_broker; then step "Make the broker's certificates and passwords" install_local_broker; fi
    step "Note that this is done" end_first_boot
}

uninstall_all() {
    # First, so that no PAM stack is left calling a helper that has gone.
    if [[ -e $LOGIN_FILE && -e $VENV/bin/knownface ]]; then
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
"$job"
[[ -z $dry_run ]] || echo "Dry run: nothing was changed."
