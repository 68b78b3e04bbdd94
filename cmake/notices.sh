#!/bin/sh
# Usage: notices.sh OUTPUT PACKAGE...
# Writes the licence notices that a binary owes for the Debian packages that are linked into it.
set -eu
exec >"$1"
shift

cat <<'END'
profkit is under the MIT licence. This binary also holds code from the packages below, as the
distribution built them. `apt-get source NAME=VERSION` fetches the source of each. To link a changed
version of one into profkit, install it and run `./build.sh package` in profkit's source.

END
dpkg-query -W -f '  ${source:Package}=${source:Version}\n' "$@" | sort -u

copyrights=$(printf '/usr/share/doc/%s/copyright\n' "$@")
# shellcheck disable=SC2086
licences=$(grep -ohE '/usr/share/common-licenses/[A-Za-z0-9.-]*[A-Za-z0-9]' $copyrights | sort -u)
for file in $copyrights $licences; do
    printf '\n======== %s\n\n' "$file"
    cat "$file"
done
