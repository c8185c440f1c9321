#!/bin/bash
# Makes a broker's certificates, and a password for each USER. Whatever exists already is kept.
#
#   credentials.sh FOLDER USER...
#
# Mosquitto reads server.crt, server.key and passwords. Clients get ca.crt, and their private/USER.password.
set -euo pipefail
umask 077

if (($# < 2)) || printf '%s\n' "${@:2}" | grep -qvE '^[A-Za-z0-9][A-Za-z0-9_-]*$'; then
    echo "error: give a FOLDER, then USER names of letters, digits, '-' and '_'" >&2
    exit 1
fi
settings=$(dirname "$(realpath "$0")")/openssl.cnf
install -d -m 0755 "$1"
cd "$1"
shift
mkdir -p private
work=$(mktemp -d "$PWD/private/work.XXXXXX")
trap 'rm -rf "$work"' EXIT

quietly() {
    "$@" >"$work/log" 2>&1 || { cat "$work/log" >&2 && exit 1; }
}

# request KEY NAME [OPTION...]
request() {
    quietly openssl req -new -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes \
        -keyout "$1" -subj "/CN=$2" -out "$work/request" "${@:3}"
}

# sign CERTIFICATE OPTION...: `openssl ca` is the one signer in OpenSSL 3.0 that takes a start date.
sign() {
    local authority_key=$PWD/private/ca.key
    (cd "$work" && touch index.txt && quietly openssl ca -batch -notext -config "$settings" \
        -keyfile "$authority_key" -in request -out signed "${@:2}")
    chmod 0644 "$work/signed"
    mv "$work/signed" "$1"
}

names() {
    local host address
    host=$(uname -n | cut -d. -f1)
    printf 'DNS:%s,' localhost "$host" "$host.local"
    # Not every system's hostname has -I. Pairing through an address that is not named here works too.
    for address in $(hostname -I 2>/dev/null); do printf 'IP:%s,' "$address"; done
    echo IP:127.0.0.1,IP:::1
}

if [[ ! -e ca.crt ]]; then
    rm -f server.crt
    request private/ca.key "knownface authority $(openssl rand -hex 4)"
    sign ca.crt -selfsign -extensions authority
fi
if [[ ! -e server.crt ]]; then
    request server.key "knownface broker" -addext "subjectAltName=$(names)"
    sign server.crt -cert "$PWD/ca.crt" -extensions server
fi

touch passwords
for user; do
    [[ -s private/$user.password ]] || openssl rand -hex 16 >"private/$user.password"
    # Hashed from a file, so that no password is ever an argument.
    printf '%s:%s\n' "$user" "$(<"private/$user.password")" >"$work/passwords"
    quietly mosquitto_passwd -U "$work/passwords"
    sed "/^$user:/d" passwords >>"$work/passwords"
    chown --reference=passwords "$work/passwords"
    mv "$work/passwords" passwords
done
