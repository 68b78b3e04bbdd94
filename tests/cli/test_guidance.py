"""Help, suggestions and progress."""
import os
import re
import time

import pytest

from harness import CORPUS, profdata, profkit, write
from terminal import on_terminal

RAW = CORPUS / "instr/clang22-ir.profraw"


def test_every_command_has_help_with_examples_that_use_its_options():
    commands = re.findall(r"^  (\w+) ", profkit("--help").out, re.M)
    assert {"convert", "merge", "validate", "show", "diff", "report"} <= set(commands)
    for command in commands:
        text = profkit(command, "--help").out
        assert text == profkit("help", command).out
        examples = text.split("\nExamples:\n")[1].split("\n\n")[0]
        assert examples.startswith(f"  profkit {command}")
        assert len(text.splitlines()) <= 60
        whole = profkit(command, "--help-all").out
        assert max(map(len, whole.splitlines())) <= 100
        assert ("--help-all" in text) == (text != whole)
        listed = re.findall(r"^  (--[\w-]+)", whole, re.M)
        assert len(listed) == len(set(listed))
        for option in re.findall(r" (--?[a-z][a-z-]*)", examples):
            assert re.search(rf"^  (\S+, )*{option}\b", text, re.M), (command, option)


def test_the_help_of_merge_leads_with_examples_and_common_options():
    short, whole = (profkit("merge", option).out for option in ("--help", "--help-all"))
    assert short.index("Examples:") < short.index("  --output") < short.index("  --skip-bad")
    assert "--memprof-version" in whole and "--memprof-version" not in short
    assert "--memprof-version" in profdata("merge", "--help").out


@pytest.mark.parametrize("arguments, suggestion", [
    (["shwo"], "show"), (["help", "reprot"], "report"), (["show", "--fucntion=f"], "--function"),
    (["convert", "--to=indxed"], "indexed"), (["show", "--from=sampel-text"], "sample-text"),
    (["explain", "undertrianed"], "undertrained")])
def test_the_nearest_word_is_suggested(arguments, suggestion):
    assert f"did you mean '{suggestion}'?" in profkit(*arguments, status=2).err


def test_a_far_word_gets_no_suggestion():
    assert "did you mean" not in profkit("xylophone", status=2).err


def test_a_long_merge_shows_progress_and_ends_with_one_line():
    pipes = ["first", "second"]
    for pipe in pipes:
        os.mkfifo(pipe)

    def feed_slowly():
        for pipe in pipes:
            with open(pipe, "wb") as stream:
                time.sleep(0.35)
                stream.write(RAW.read_bytes())

    shown = on_terminal("merge", "-j1", RAW, *pipes, "-o", "out", meanwhile=feed_slowly)
    progress, closing = shown.rsplit("\r\033[K", 1)
    assert re.fullmatch(r"(\rmerging: \d of 3 inputs \(\d+%\))+", progress)
    assert closing == (
        "profkit: merged 3 inputs, skipped 0; 7 functions in out (indexed version 11)\n")


def test_a_short_merge_has_only_the_closing_line():
    assert on_terminal("merge", RAW, "-o", "out").startswith("profkit: merged 1 input, skipped 0;")
    assert on_terminal("merge", RAW, "-o", "out", "--quiet") == ""


def test_a_log_gets_the_closing_line_only_if_inputs_were_skipped():
    assert profkit("merge", RAW, "-o", "out").err == ""
    cut = write("cut.profraw", RAW.read_bytes()[:200])
    assert "merged 1 input, skipped 1;" in profkit("merge", RAW, cut, "--skip-bad", "-o", "out").err


@pytest.mark.parametrize("source, options, warning", [
    ("instr/clang22-ir.profraw", ["--flatten"], "--flatten has no effect on this kind"),
    ("instr/clang22-ir.profraw", ["--raw-32-bit"], "it is for raw, and the output is indexed"),
    ("instr/clang22-ir.profraw", ["--memprof-version=3"], "--memprof-version has no effect"),
    ("instr/clang22-ir.profraw", ["--gcno=x.gcno"], "--gcno has no effect"),
    ("sample/nested.proftext", ["--sparse"], "--sparse has no effect"),
    ("sample/nested.proftext", ["--md5", "--to=sample-text"], "it is for sample-ext"),
    ("sample/nested.proftext", ["--md5", "--flatten", "--canonicalize"], None),
    ("instr/clang22-ir.profraw", ["--sparse", "--canonicalize", "--probe"], None)])
def test_an_option_without_effect_is_named(source, options, warning):
    said = profkit("convert", CORPUS / source, *options, "-o", "out").err
    assert warning in said if warning else "no effect" not in said


@pytest.mark.parametrize("command, option", [
    *(("merge", option) for option in ("--binary", "--supplement", "--module", "--gcno", "--remap",
                                       "--symbol-list", "--list", "--graph")),
    ("list", "--binary"), ("list", "--debug-info"), ("overlap", "--binary")])
def test_an_output_never_replaces_a_companion(command, option):
    profiles = [CORPUS / "instr/clang22-ir.profraw"] * (1 + (command == "overlap"))
    companion = write("companion", "# precious\n")
    assert "output" in profkit(command, *profiles, option, companion, "-o", "./companion",
                               status=2).err
    assert companion.read_text() == "# precious\n"
