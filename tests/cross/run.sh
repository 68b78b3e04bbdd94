#!/bin/sh
# Usage: run.sh TARGET [PYTEST OPTION]...
# Builds for another processor with Debian's cross compiler, and runs tests/cli under qemu-user.
set -eu
cd "$(dirname "$0")/../.."

target=${1:-}
case $target in
aarch64) architecture=arm64 compiler=aarch64-linux-gnu ;;
s390x) architecture=s390x compiler=s390x-linux-gnu ;;
i386) architecture=i386 compiler=i686-linux-gnu ;;
*)
    echo "Usage: ./build.sh cross aarch64|s390x|i386 [PYTEST OPTION]..." >&2
    exit 2
    ;;
esac
shift
work=$PWD/build-cross/$target
sysroot=$work/sysroot
multiarch=$target-linux-gnu
cores=$(getconf _NPROCESSORS_ONLN)

./build.sh need qemu-user "gcc-$compiler" "libc6-dev-$architecture-cross"
tests/cross/sysroot.sh "$architecture" "$sysroot" libdeflate-dev libdeflate0 libzstd-dev libzstd1 \
    libyaml-dev libyaml-0-2 libmd-dev libmd0 libxxhash-dev libelf-dev libelf1 libiberty-dev zlib1g \
    libdw-dev libdw1 liblzma5 libbz2-1.0 libcmocka-dev libcmocka0
libraries=/usr/$compiler/lib:$sysroot/usr/lib/$multiarch:$sysroot/lib/$multiarch

# shellcheck disable=SC2086
cmake -S . -B "$work/build" --log-level=WARNING -DPROFKIT_TESTS=ON -DPROFKIT_INSTALL=OFF \
    -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_C_COMPILER="$compiler-gcc" \
    -DCMAKE_PREFIX_PATH="$sysroot/usr" -DCMAKE_LIBRARY_PATH="$sysroot/usr/lib/$multiarch" \
    -DCMAKE_EXE_LINKER_FLAGS="-Wl,-rpath-link,$libraries" ${PROFKIT_CMAKE:-}
cmake --build "$work/build" --target profkit_cli print_blocks --parallel "$cores"

# The tests take $work for the build directory. Scripts stand in for the programs, so that the
# kernel need not know qemu. Each passes its own name on, which chooses the command line.
mkdir -p "$work/tests/blocks"
for program in profkit tests/blocks/print_blocks; do
    cat >"$work/$program" <<END
#!/bin/sh
exec $(command -v "qemu-$target") -L /usr/$compiler -E 'LD_LIBRARY_PATH=$libraries' \\
    -0 "\$0" '$work/build/$program' "\$@"
END
    chmod +x "$work/$program"
done
ln -sf profkit "$work/profkit-profdata"
ln -sf build/CMakeCache.txt "$work"

# Left out are the tests that link or load the library on this machine, that of the page's script,
# and those whose limits on memory and open files leave no room for qemu.
pytest=$(command -v pytest-3 || command -v pytest)
PROFKIT_BUILD=$work "$pytest" tests/cli --numprocesses "$cores" \
    --ignore tests/cli/test_install.py --ignore tests/cli/test_released_api.py \
    --ignore tests/cli/test_page.py --ignore tests/cli/test_limits.py \
    --deselect cli/merging/test_stored_output.py::test_a_good_input_is_not_skipped_for_want \
    --deselect cli/test_faults.py::test_many_inputs_need_few_descriptors \
    --deselect cli/test_faults.py::test_the_program_survives_each_failed_allocation "$@"
