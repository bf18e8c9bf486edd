"""The schema agrees with the compiler: on every site file that can be found, and on each mapping's keys."""

import ast
import json
import re
import textwrap
from contextlib import suppress

import pytest
from jsonschema import Draft7Validator
from ruamel.yaml import YAML

from gossamer.errors import SiteError
from gossamer.sites.compiler import readers
from gossamer.sites.compiler.key_help import HELP
from gossamer.sites.compiler.schema import MAPPINGS, schema_text
from gossamer.sites.loading import compile_text
from tests.support.docs import blocks
from tools.template import ROOT

SCHEMA = json.loads(schema_text())
SEEDS = "seeds: [https://shop.example/]\n"
FIELD = SEEDS + "targets: {item: {fields: {name: %s}}}"
_yaml = YAML(typ="safe", pure=True)


def errors(text):
    return [error.message for error in Draft7Validator(SCHEMA).iter_errors(_yaml.load(text))]


def whole_file(text):
    """Examples leave out the seeds, and some show only a target's fields."""
    text = textwrap.dedent(text)
    if text.lstrip().startswith("fields:"):
        text = "targets:\n item:\n" + textwrap.indent(text, "  ")
    return text if re.search(r"^(seeds|sitemaps):", text, re.MULTILINE) else SEEDS + text


def in_docs():
    yield from (block.text for block in blocks("yaml"))
    yield from (path.read_text() for path in (*ROOT.glob("sites/*.yaml"), *ROOT.glob("tests/**/*.yaml")))


def in_tests():
    """Strings that start with a site's key. An address stands in for whatever an f-string computes."""
    start = re.compile(rf"\s*({'|'.join(SCHEMA['properties'])}|fields):\s")
    for path in ROOT.glob("tests/**/*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.JoinedStr | ast.Constant):
                parts = node.values if isinstance(node, ast.JoinedStr) else [node]
                text = "".join(
                    str(p.value) if isinstance(p, ast.Constant) else "https://a.example" for p in parts
                )
                if start.match(text):
                    yield text


@pytest.mark.parametrize(("found", "least"), [(in_docs, 30), (in_tests, 250)])
def test_it_accepts_what_check_accepts_and_has_the_keys_that_check_looks_for(
    found, least, tmp_path, monkeypatch
):
    keyed, asked, accepted = readers.keyed, {}, 0

    def noting(node, known, what, problems):
        asked[frozenset(known)] = what
        return keyed(node, known, what, problems)

    monkeypatch.setattr(readers, "keyed", noting)
    for text in set(map(whole_file, found())):
        with suppress(SiteError):
            compile_text(text, tmp_path / "site.yaml")
            assert errors(text) == [], text
            accepted += 1
    assert accepted >= least
    for keys, what in asked.items():
        assert any(keys <= set(mapping) for mapping in MAPPINGS.values()), f"the schema lacks {what}"


def test_it_is_a_schema_and_explains_every_key_and_no_other():
    Draft7Validator.check_schema(SCHEMA)
    for name, keys in MAPPINGS.items():
        properties = (SCHEMA if name == "site" else SCHEMA["definitions"][name])["properties"]
        own = {key for key in keys if "$ref" not in properties[key]}
        assert own == set(HELP.get(name, ())), f"bring key_help.py's {name} into line"


@pytest.mark.parametrize(
    "text",
    [
        SEEDS + "Max-Depth: 2\nmaxPages: 1,000\nrobots: No\nmethod: post\ndelay:\nx-shared: {a: 1}",
        SEEDS + "delay: .5S\ntimeout: 1 Min 30secs\nmax_duration: '90'\nretry_delays: [1, 2.5, 1m]",
        SEEDS + "targets: []\nfollow: false\nrender: AUTO\nage: {auto: [1h, 7d]}",
        FIELD % "{CSS: h1, type: Int, steps: [[b, {regex: x, else: 0}]]}",
        FIELD % "{from: {links: a, method: POST}, css: b}",
    ],
)
def test_it_accepts_the_other_spellings_that_check_does(text, tmp_path):
    compile_text(text, tmp_path / "site.yaml")
    assert errors(text) == []


@pytest.mark.parametrize(
    "text",
    [
        SEEDS + "dealy: 1s",
        SEEDS + "concurrency: 0",
        SEEDS + "max_pages: ten",
        SEEDS + "delay: fast",
        SEEDS + "delay: -1",
        SEEDS + "timeout: 2 months",
        SEEDS + "robots: maybe",
        SEEDS + "deliver: {to: out, format: pdf}",
        SEEDS + "render: {actions: [{clik: a}]}",
        SEEDS + "allow: {not: {begins: a}}",
        SEEDS + "notify: [{too: x}]",
        FIELD % "{css: h1, type: money}",
        FIELD % "{css: h1, fields: {inner: {selector: b}}}",
    ],
)
def test_it_refuses_the_slips_that_check_does(text, tmp_path):
    with pytest.raises(SiteError):
        compile_text(text, tmp_path / "site.yaml")
    assert errors(text)
