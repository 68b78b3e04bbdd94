#!/bin/sh
# Builds profkit, after installing the packages that are missing on Debian and Ubuntu.
set -eu
cd "$(dirname "$0")"

usage() {
    cat <<'END'
Usage: ./build.sh [COMMAND]

  (none)                   build build/profkit and the link build/profkit-profdata
  demo                     build, then merge, convert and validate files from corpus/
  test [PYTEST OPTION]...  build and run all tests
  bench [PATTERN]          time profkit beside llvm-profdata-22
  fuzz [TARGET] [SECONDS]  fuzz one parser, or all of them, with AFL++
  package                  build a .deb and a tarball
  need PACKAGE...          only install these packages, if they are missing

PROFKIT_BUILD names another build directory; PROFKIT_CMAKE holds extra options for CMake.
END
}

build_packages="gcc libc6-dev make cmake libdeflate-dev libzstd-dev libyaml-dev libmd-dev
    libxxhash-dev libelf-dev libdw-dev libiberty-dev"
test_packages="libcmocka-dev python3-pytest python3-pytest-xdist g++ git pkg-config zstd time"
bench_packages="llvm-22 clang-22 libclang-rt-22-dev python3 time binutils"
fuzz_packages="afl++ clang libclang-rt-dev python3"
build=${PROFKIT_BUILD:-build}
cores=$(getconf _NPROCESSORS_ONLN)

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

# Each argument is a list of packages.
need() {
    # shellcheck disable=SC2048,SC2086
    set -- $*
    if ! command -v dpkg-query >/dev/null || ! command -v apt-get >/dev/null; then
        echo "This needs your system's equivalents of these Debian packages: $*"
        return
    fi
    missing=$(for package; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
            printf ' %s' "$package"
    done)
    [ -n "$missing" ] || return 0
    echo "Installing:$missing"
    as_root apt-get update -qq
    # shellcheck disable=SC2086
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $missing
}

compile() {
    # shellcheck disable=SC2086
    cmake -S . -B "$build" --log-level=WARNING ${PROFKIT_CMAKE:-} "$@"
    cmake --build "$build" --parallel "$cores"
}

show() {
    printf '\n$ profkit %s\n' "$*"
    "$build/profkit" "$@"
}

demo() {
    out=$build/demo
    mkdir -p "$out"
    show merge corpus/instr/clang22-ir.profraw corpus/instr/clang22-ir-long.profraw \
        -o "$out/words.profdata"
    show show "$out/words.profdata"
    show convert "$out/words.profdata" --llvm 19 -o "$out/for-clang-19.profdata"
    show convert corpus/instr/clang14-ir.profraw --function classify --to text -o -
    show validate "$out/words.profdata"
    printf '\nClang 16 cannot use the profile that was written for clang 22, and validate says so:\n'
    show validate "$out/words.profdata" --llvm 16 || echo "(exit status $?)"
    show validate "$out/for-clang-19.profdata" --llvm 19
}

run_tests() {
    (cd "$build" && ctest --output-on-failure --no-tests=error --parallel "$cores")
    # Debian's pytest belongs to its own interpreter, which need not be the first on PATH.
    pytest=$(command -v pytest-3 || command -v pytest)
    PROFKIT_BUILD=$build "$pytest" tests --numprocesses "$cores" "$@"
}

command=${1:-build}
[ $# -eq 0 ] || shift
case $command in
build)
    need "$build_packages"
    compile
    ;;
demo)
    need "$build_packages"
    compile
    demo
    ;;
test)
    need "$build_packages" "$test_packages"
    compile -DPROFKIT_TESTS=ON
    run_tests "$@"
    ;;
bench)
    need "$build_packages" "$test_packages" "$bench_packages"
    compile -DPROFKIT_TESTS=ON
    PROFKIT_BUILD=$build python3 tests/bench/run.py "$@"
    ;;
fuzz)
    need "$build_packages" "$test_packages" "$fuzz_packages"
    tests/fuzz/run.sh "$@"
    ;;
package)
    need "$build_packages" dpkg-dev file
    compile
    (cd "$build" && cpack)
    ;;
need) need "$@" ;;
help | -h | --help) usage ;;
*)
    usage >&2
    exit 2
    ;;
esac
