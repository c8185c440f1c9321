#!/bin/bash
# The half of installer.sh that runs in its chroot, after the first install. It starts by hand what systemd would.
set -euo pipefail
[[ -d /wheels && -d /onnx ]] || { echo "error: this erases an installation; run checks/installer.sh" >&2 && exit 1; }
trap 'echo "error: line $LINENO failed: $BASH_COMMAND" >&2' ERR
export PIP_NO_INDEX=1 PIP_FIND_LINKS=/wheels
installer=/src/firmware_config/install.sh
home=/var/lib/knownface

eventually() {
    for _ in {1..60}; do
        "$@" && return
        sleep 0.5
    done
    return 1
}

fingerprints() {
    sha256sum $home/{gallery.bin,config.toml} /etc/mosquitto/knownface/{*.crt,private/*}
}

laptop() {
    setpriv --reuid laptop --regid laptop --init-groups --reset-env env KNOWNFACE_HOME=/home/laptop/knownface "$@"
}

ip link set lo up
echo "127.0.0.1 $(hostname) $(hostname -s).local" >>/etc/hosts
useradd --create-home laptop
install -d -o mosquitto /run/mosquitto
install -d -o knownface /run/knownface

echo "--- the first boot"
[[ ! -e /etc/mosquitto/knownface ]]
/opt/knownface/firmware_config/install.sh --first-boot
mosquitto -c /etc/mosquitto/mosquitto.conf &

echo "--- enroll, then upgrade"
sudo knownface enroll Five /clips/enroll/s5
fingerprints >/tmp/before
mkdir -p /run/systemd/system # so that the installer acts as on a running system, while systemctl ignores it
export SYSTEMD_OFFLINE=1
$installer | tee /tmp/installed
fingerprints | cmp /tmp/before
[[ -z $(find $home ! -user knownface -o -perm /077) ]]
[[ -z $(type -P apt-get) || $(/opt/knownface/venv/bin/python -c 'import numpy; print(numpy.__file__)') == /usr/lib/* ]]
systemd-analyze verify /usr/local/lib/systemd/system/knownface*.{service,timer}
systemd-analyze security --offline=true --threshold=20 /usr/local/lib/systemd/system/knownfaced.service | tail -1

echo "--- the daemon, as its user"
setpriv --reuid knownface --regid knownface --init-groups --no-new-privs --reset-env \
    knownfaced --source /clips/probe/s5/1.mp4 --loop >/tmp/events &
daemon=$!
eventually grep -m1 '"arrived".*"Five"' /tmp/events

echo "--- the printed command, as another user"
read -ra pair < <(grep '^ *knownface pair ' /tmp/installed)
sed -n 's/.*broker password: //p' /tmp/installed | laptop setsid --wait "${pair[@]}"
laptop knownface --device front-door people list | grep Five

echo "--- face login, in this chroot's PAM"
cp /etc/pam.d/login /tmp/login
sudo knownface login map laptop Five
sudo knownface login enable login
laptop env -u KNOWNFACE_HOME knownface pause
kill $daemon
wait $daemon

echo "--- uninstall, then purge"
$installer --uninstall
cmp /etc/pam.d/login /tmp/login
[[ ! -e /opt/knownface && -z $(find /etc/systemd /usr/local /etc/mosquitto/conf.d -name 'knownface*') ]]
fingerprints | cmp /tmp/before
$installer --uninstall --purge
[[ ! -e $home && ! -e /etc/mosquitto/knownface && -z $(getent passwd knownface) ]]
