"""Outputs that cannot be written, outputs that are not plain files, and scarce resources."""
import os
import resource
import stat
import subprocess
from pathlib import Path

import pytest

import damage
from harness import BUILD, CORPUS, PROFDATA, PROFKIT, SANITIZED, profkit, run, tool, write
from instr_files import Function, counts, raw

RAW = CORPUS / "instr/clang22-vtables.profraw"
OUTPUTS = [(RAW, "out.profdata"), (RAW, "out.profraw"), (RAW, "out.proftext"), (RAW, "out.yaml"),
           (RAW, "out.json.zst"), (CORPUS / "sample/nested.proftext", "out.afdo"),
           (CORPUS / "block/demo17.csv", "out.csv"),
           (CORPUS / "heap/llvm22-v4.profdata", "out.memprofyaml")]
unsanitized = pytest.mark.skipif(SANITIZED, reason="sanitizers bring their own allocator")


def limited(kind, value):
    return lambda: resource.setrlimit(kind, (value, value))


def plain_output():
    return profkit("convert", RAW, "-o", "-", "--to", "indexed").stdout


def test_damaged_files_do_no_harm():
    tally = damage.outcomes(PROFDATA, 150 if SANITIZED else 1500, Path())
    assert set(tally) == {"read", "refused"}, tally


@pytest.mark.parametrize("source, output", OUTPUTS, ids=[name for _, name in OUTPUTS])
@pytest.mark.parametrize("ignored", [False, True])
def test_a_file_size_limit_leaves_the_old_output(source, output, ignored):
    write(output, "old")
    # Python ignores SIGXFSZ, and its children inherit that unless it restores the signals.
    result = subprocess.run([PROFKIT, "convert", source, "-o", output], capture_output=True,
                            preexec_fn=limited(resource.RLIMIT_FSIZE, 100),
                            restore_signals=not ignored)
    assert result.returncode == (1 if ignored else -25)
    assert b"File too large" in result.stderr or not ignored
    assert os.listdir() == [output] and Path(output).read_text() == "old"


@pytest.mark.parametrize("source, output", OUTPUTS, ids=[name for _, name in OUTPUTS])
def test_a_full_disk_leaves_the_old_output(source, output):
    os.mkdir("disk")
    private = [tool("unshare"), "--map-root-user", "--mount", "sh", "-c"]
    mount = "mount -t tmpfs -o size=4k none disk"
    if run(*private, mount, status=None).returncode:
        pytest.skip("mounting is not permitted")
    script = f'{mount} && cd disk && echo old >{output} && "$@"; echo $?; ls -A; cat {output}'
    result = run(*private, script, "sh", PROFKIT, "convert", source, "-o", output)
    assert result.out.split() == ["1", output, "old"]
    assert f"{output}: cannot write: No space left" in result.err


@pytest.mark.parametrize("command", ["convert -o -", "convert -o /dev/full", "show", "validate"])
def test_a_full_device_is_an_error(command):
    with open("/dev/full", "w") as full:
        result = subprocess.run([PROFKIT, *command.split(), RAW], stdout=full,
                                stderr=subprocess.PIPE)
    assert result.returncode == 1 and b"No space left" in result.stderr


def test_the_null_device_stays_a_device():
    os.symlink("/dev/null", "link")
    profkit("convert", RAW, "-o", "link")
    assert Path("link").is_symlink() and Path("link").is_char_device()


def test_a_fifo_is_written_and_read():
    os.mkfifo("pipe")
    with subprocess.Popen([PROFKIT, "convert", RAW, "-q", "-o", "pipe"]) as writer:
        profkit("convert", "pipe", "-o", "out")
    assert writer.returncode == 0 and Path("pipe").is_fifo()
    assert Path("out").read_bytes() == plain_output()


@pytest.mark.parametrize("exists", [False, True])
def test_links_are_written_through(exists):
    target = write("store/real", "old")
    if not exists:
        target.unlink()
    os.symlink("real", "store/inner")
    os.symlink("store/inner", "outer")
    profkit("convert", RAW, "-o", "outer")
    assert os.readlink("outer") == "store/inner" and os.readlink("store/inner") == "real"
    assert target.read_bytes() == plain_output()


def test_an_open_descriptor_is_written_in_place():
    with open("held", "w+b") as held:
        os.unlink("held")
        profkit("convert", RAW, "-o", f"/dev/fd/{held.fileno()}", pass_fds=[held.fileno()])
        assert held.read() == plain_output() and not os.listdir()


@pytest.mark.parametrize("output, cause", [
    ("loop", "Too many levels"), (".", "Is a directory"), ("missing/out", "No such file")])
def test_an_impossible_output_names_its_cause(output, cause):
    os.symlink("loop", "loop")
    assert cause in profkit("convert", RAW, "-o", output, status=1).err
    assert os.listdir() == ["loop"]


@pytest.mark.parametrize("old, new", [(0o600, 0o600), (0o664, 0o664), (None, 0o640)])
def test_permissions_are_kept_or_follow_the_umask(old, new):
    if old:
        write("out", "old").chmod(old)
    profkit("convert", RAW, "-o", "out", umask=0o027)
    assert stat.S_IMODE(os.stat("out").st_mode) == new


@pytest.mark.skipif(os.getuid() != 0, reason="only root can give a file away")
def test_root_keeps_the_owner():
    os.chown(write("out", "old"), 1234, 5678)
    profkit("convert", RAW, "-o", "out")
    assert (os.stat("out").st_uid, os.stat("out").st_gid) == (1234, 5678)


@unsanitized
@pytest.mark.parametrize("command", [
    ["merge", "runs", "--function", "^[a-m]", "-j", "2", "-o", "out"],
    ["show", RAW, "--function", "main"],
    ["diff", CORPUS / "instr/clang22-ir.profraw", CORPUS / "instr/clang22-ir-long.profraw"],
    ["validate", CORPUS / "companions/plain.profraw", "--against", CORPUS / "companions/plain.a",
     "--format", "sarif"],
    ["validate", CORPUS / "sample/nested.proftext", "--format", "json"],
], ids=lambda command: command[0])
def test_the_program_survives_each_failed_allocation(command):
    for name in "abc":
        write(f"runs/{name}.profraw", (CORPUS / "instr/clang22-ir.profraw").read_bytes())

    def attempt(**env):
        write("out", "old")
        result = profkit(*command, status=None, env=env)
        assert sorted(os.listdir()) == ["out", "runs"]
        return result, (result.returncode, result.stdout, Path("out").read_bytes())

    _, right = attempt()
    assert right[1:] != (b"", b"old")
    for number in range(10000):
        result, outcome = attempt(LD_PRELOAD=str(BUILD / "tests/faults/librefuse_allocation.so"),
                                  REFUSE_ALLOCATION=str(number))
        if "allocation refused" not in result.err:
            break
        gave_up = result.returncode and "memory" in result.err.lower() and outcome[2] == b"old"
        assert outcome == right or gave_up, (number, result.err, result.out)
    assert number > 10


def peak_kib_of_merge(inputs):
    write("list", "in.profraw\n" * inputs)
    result = run(tool("time"), "-f", "%M", PROFKIT, "merge", "-q", "-j", "2", "-f", "list", "-o",
                 "out", preexec_fn=limited(resource.RLIMIT_NOFILE, 16))
    assert counts("out")["f7"] == [7 * inputs] * 8
    return int(result.err)


@unsanitized
def test_many_inputs_need_few_descriptors_and_only_room_for_their_names():
    write("in.profraw", raw([Function(f"f{i}", i, [i] * 8) for i in range(50)]))
    assert peak_kib_of_merge(100_000) - peak_kib_of_merge(1000) < 100_000 * 100 / 1024
