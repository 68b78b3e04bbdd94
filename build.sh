#!/bin/sh
# Builds profkit, after installing the packages that are missing on Debian, Ubuntu and macOS.
set -eu
cd "$(dirname "$0")"

usage() {
    cat <<'END'
Usage: ./build.sh [COMMAND]

  (none)                   build build/profkit and the link build/profkit-profdata
  demo                     build, then merge, convert and validate files from corpus/
  test [PYTEST OPTION]...  build and run all tests
  bench [PATTERN]          time profkit beside llvm-profdata-22
  fuzz [TARGET] [LENGTH]   fuzz one parser or all, for seconds (60) or inputs (20000x)
  cross TARGET [OPTION]... build for aarch64, s390x or i386, and test under qemu-user
  package                  build Debian packages, a tarball and a static executable
  need PACKAGE...          only install these packages, if they are missing

PROFKIT_BUILD names another build directory; PROFKIT_CMAKE holds extra options for CMake.
END
}

build_packages="gcc libc6-dev make cmake libdeflate-dev libzstd-dev libyaml-dev libmd-dev
    libxxhash-dev libelf-dev libdw-dev libiberty-dev"
test_packages="libcmocka-dev python3-pytest python3-pytest-xdist g++ git pkg-config zstd time
    libdebuginfod1"
bench_packages="llvm-22 clang-22 libclang-rt-22-dev python3 time binutils"
fuzz_packages="afl++ clang libclang-rt-dev python3"
build=${PROFKIT_BUILD:-build}
cores=$(getconf _NPROCESSORS_ONLN)
system=$(uname -s)
if [ "$system" = Darwin ]; then
    PROFKIT_CMAKE="-DPROFKIT_ELF=OFF -DPROFKIT_DEMANGLE=OFF ${PROFKIT_CMAKE:-}"
fi

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

# Prints nothing for what comes with Xcode's tools, or is not used on macOS.
homebrew_name() {
    case $1 in
    cmake | zstd | afl++) echo "$1" ;;
    libdeflate-dev | libyaml-dev | libmd-dev) echo "${1%-dev}" ;;
    libzstd-dev) echo zstd ;;
    libxxhash-dev) echo xxhash ;;
    libcmocka-dev) echo cmocka ;;
    python3-pytest) echo pytest ;;
    pkg-config) echo pkgconf ;;
    time) echo gnu-time ;;
    esac
}

need_from_homebrew() {
    for package; do
        formula=$(homebrew_name "$package")
        [ -z "$formula" ] || brew list "$formula" >/dev/null 2>&1 || brew install "$formula"
    done
}

# Each argument is a list of Debian's packages.
need() {
    # shellcheck disable=SC2048,SC2086
    set -- $*
    if [ "$system" = Darwin ] && command -v brew >/dev/null; then
        need_from_homebrew "$@"
        return
    fi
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
    # Homebrew's comes without xdist.
    [ "$system" = Darwin ] || set -- --numprocesses "$cores" "$@"
    PROFKIT_BUILD=$build "$pytest" tests "$@"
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
cross)
    need "$build_packages" "$test_packages"
    tests/cross/run.sh "$@"
    ;;
package)
    need "$build_packages" dpkg-dev file
    compile
    (cd "$build" && cpack)
    if command -v dpkg-query >/dev/null; then
        cmake --build "$build" --target profkit_standalone_package
    fi
    ;;
need) need "$@" ;;
help | -h | --help) usage ;;
*)
    usage >&2
    exit 2
    ;;
esac
