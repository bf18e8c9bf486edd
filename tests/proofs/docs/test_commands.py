"""What can be checked of the docs' commands without running them."""

import re
import shlex
from contextlib import suppress

import click
import pytest

from gossamer.cli.app import app
from tests.proofs.docs.commands import NOT_PROGRAMS, NOT_RUN, SHELLS, every_command
from tests.support.docs import PAGES, PROJECT_README, ROOT, blocks, spans


def parse(command):
    """Raises what the command line would. Prose may leave out arguments, or name one in capitals."""
    words = shlex.split(re.sub(r" > \S+$|[][]|\.\.\.", "", command))[1:]
    name, *arguments = ["1" if re.fullmatch(r"[A-Z]+|\$\w+", word) else word for word in words]
    if name != "1":
        assert name in app.commands, f"there is no command {name}"
        with suppress(click.MissingParameter):
            app.commands[name].make_context(name, arguments)


def mentioned(page, program):
    in_blocks = [command for block, command in every_command() if block.page == page]
    return [command for command in (*in_blocks, *spans(page)) if command.startswith(f"{program} ")]


@pytest.mark.parametrize("page", PAGES)
def test_commands_parse(page):
    for command in mentioned(page, "gossamer"):
        parse(command)


@pytest.mark.parametrize("command", ["export shop --fromat csv", "export shop --since x", "why a b c"])
def test_a_wrong_command_would_not(command):
    with pytest.raises(click.UsageError):
        parse(f"gossamer {command}")


def test_the_table_of_commands_has_them_all():
    table = (ROOT / "docs/commands.md").read_text().split("\n\n")[2]
    usages = [usage for row in table.splitlines() for usage in re.findall("`(.+?)`", row.split("|")[1])]
    for usage in usages:
        parse(f"gossamer {usage}")
    assert {usage.split()[0] for usage in usages} == set(app.commands)


def test_make_has_the_targets():
    makefiles = (ROOT / "Makefile", (ROOT / PROJECT_README).with_name("Makefile"))
    targets = {name for path in makefiles for name in re.findall(r"^([\w-]+):", path.read_text(), re.M)}
    commands = [command for page in (*PAGES, "CONTRIBUTING.md") for command in mentioned(page, "make")]
    assert {word for command in commands for word in shlex.split(command)[1:] if "=" not in word} <= targets


def test_every_block_is_of_a_kind_that_is_run_or_has_a_reason_not_to_be():
    known = (*SHELLS, "yaml", "python", *NOT_PROGRAMS)
    others = [block for block in blocks() if block.language not in known]
    assert [str(block) for block in others if not any(re.search(p, block.text) for p in NOT_RUN)] == []


def test_every_reason_is_still_needed():
    examples = [command for _, command in every_command()] + [block.text for block in blocks()]
    assert [pattern for pattern in NOT_RUN if not any(re.search(pattern, text) for text in examples)] == []


def test_the_readme_opens_with_a_command_that_gives_a_result():
    first = next(blocks())
    assert first.text.startswith("make demo")
    assert first.line <= 10
