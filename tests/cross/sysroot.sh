#!/bin/sh
# Usage: sysroot.sh DEBIAN_ARCHITECTURE DIRECTORY PACKAGE...
# Unpacks another architecture's packages into DIRECTORY, without what they depend on. apt keeps its
# lists there too, so the system gains no architecture and no package is replaced.
set -eu
architecture=$1 sysroot=$2
shift 2
[ "$(cat "$sysroot/packages" 2>/dev/null)" != "$*" ] || exit 0

rm -rf "$sysroot"
mkdir -p "$sysroot/apt/lists/partial"
cd "$sysroot/apt"
touch status
private_apt() {
    apt-get -qq -o APT::Architecture="$architecture" -o APT::Architectures="$architecture" \
        -o Dir::State="$PWD" -o Dir::State::status="$PWD/status" -o Dir::Cache="$PWD" \
        -o Acquire::Languages=none -o APT::Sandbox::User="$(id -un)" "$@"
}
private_apt update
private_apt download "$@"
for package in ./*.deb; do
    dpkg-deb --extract "$package" ..
done
cd ..
rm -r apt
# An absolute link would lead out of the directory.
find . -type l -lname '/*' | while read -r link; do
    ln -sfr ".$(readlink "$link")" "$link"
done
echo "$*" >packages
