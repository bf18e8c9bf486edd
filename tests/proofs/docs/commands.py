"""The commands in the docs, and why some examples cannot be run here."""

import re

from tests.support.docs import blocks

SHELLS = ("sh", "console")
# Blocks in these languages show output, or a file that is not a site's.
NOT_PROGRAMS = ("", "text", "json", "xml", "diff")

_ACCOUNT = "needs an AWS account"
# A pattern of a command, or of a block's text, and the reason that it is not run.
NOT_RUN = {
    r"^gossamer .*--stack|^sam (build|deploy)$": f"{_ACCOUNT}; `make prove-aws` runs the like on an emulator",
    r"^aws |^CREATE EXTERNAL TABLE": _ACCOUNT,
    r"^proxies:[\s\S]*\$\{ssm:": f"{_ACCOUNT} for its secret, so it is only checked",
    r"^docker |^make render-image|^invoke\b|^export AWS_": "needs Docker",
    r"^(pip|apt) install": "installs from beyond this machine; test_install.py installs from git",
    r"^make (test test-long|soak)$|-m tests\.": "runs Gossamer's own tests",
    r"psql |\$last|^set -e$|^CREATE (OR REPLACE VIEW|TABLE)": "`make prove-warehouses` runs it",
    r"^from standardwebhooks": "is part of a receiver, like the one in tests/support/receivers.py",
}


def why_not_run(text):
    return next((reason for pattern, reason in NOT_RUN.items() if re.search(pattern, text)), None)


def commands_in(block):
    lines = re.sub(r"\\\n\s*", "", block.text).splitlines()
    if block.language == "console":
        lines = [line.removeprefix("$ ") for line in lines if line.startswith("$ ")]
    lines = [re.sub(r"(^|\s+)#.*", "", line) for line in lines]
    return [command for line in lines if line for command in line.split(" && ")]


def every_command():
    return [
        (block, command) for block in blocks() if block.language in SHELLS for command in commands_in(block)
    ]
