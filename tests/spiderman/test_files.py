"""Whole files: how they are saved, and what is said about the parts that have no translation."""

import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from gossamer.errors import SiteError
from gossamer.sites.loading import compile_text
from gossamer.sites.plugins import hooks
from gossamer.spiderman.importing import import_site
from tests.support.docs import examples
from tests.support.spiderman import URL, field, imported, parser, site, tag, target, translated

CLEAN = """<?xml version="1.0" encoding="UTF-8"?>
<beans>
  <site name="问答" url="http://qa.example/list?a=1&amp;copy=2" enable="1">
    <targets>
      <target name="question">
        <urlRules policy="and"><rule type="start" value="http://qa.example/q/"/></urlRules>
        <model>
          <field name="author" isTrim="1">
            <parsers><parser xpath="//p/text()" regex="(?&lt;=作者：).+"/></parsers>
          </field>
        </model>
      </target>
    </targets>
  </site>
</beans>
"""
VARIANTS = {
    "bom": "\ufeff" + CLEAN,
    "utf-16": CLEAN.encode("utf-16"),
    "gbk": CLEAN.replace("UTF-8", "GBK").encode("gbk"),
    "gb2312": CLEAN.replace("UTF-8", "gb2312").encode("gbk"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "blank first line": "\n  " + CLEAN,
    "bare ampersand": CLEAN.replace("&amp;", "&"),
    "bare less-than": CLEAN.replace("&lt;", "<"),
    "no-break spaces": CLEAN.replace(" ", "\xa0"),
    "attributes run together": CLEAN.replace('" url', '"url'),
    "comment": CLEAN.replace("<model>", "<model><!-- it's -- <field name='old'> -->"),
    "letter case": CLEAN.replace("isTrim", "istrim")
    .replace("urlRules", "URLRules")
    .replace('"and"', '"AND"'),
    "true": CLEAN.replace('="1"', '=" True "'),
    "rule spelling": CLEAN.replace('"start"', '"startsWith"'),
    "no wrappers": CLEAN.replace("<parsers>", "").replace("</parsers>", ""),
    "no beans": CLEAN.replace("<beans>", "").replace("</beans>", ""),
    "empty attributes": CLEAN.replace("<parser ", '<parser exp="" attribute=" " other="" '),
    "placeholders": CLEAN.replace(
        "<targets>",
        '<headers><header name="" value=""/></headers><cookies><cookie name="" value="" host="" path=""/>'
        '</cookies><seeds><seed name="" url=""/></seeds><validHosts/><other/><targets>',
    ),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_an_untidy_file_reads_like_a_clean_one(variant):
    assert translated(VARIANTS[variant]) == translated(CLEAN)


def test_the_clean_file_keeps_its_text():
    assert "(?<=作者：).+" in translated(CLEAN)
    assert "http://qa.example/list?a=1&copy=2" in translated(CLEAN)


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ('enable="1"', 'proxy="x"', 'site.xml:3: proxy="x" on <site> has no translation'),
        ('enable="1"', 'reqDelay="soon"', 'site.xml:3: reqDelay="soon" is not a duration'),
        ('enable="1"', 'thread="many"', 'site.xml:3: thread="many" is not a number'),
        ('enable="1"', 'downloader="my.Own"', 'site.xml:3: downloader="my.Own" is Java code'),
        ('enable="1"', 'httpMethod="G T"', "site.xml:3: the site file will not pass `check`"),
        ('url="http', 'url="ftp', "site.xml:3: url="),
        ("<model>", "<model><sort by='a'/>", "site.xml:7: <sort> in <model> has no translation"),
        (
            "<targets>",
            '<header name="A" value="${env:KEY}"/><targets>',
            "site.xml:4: ${env:KEY} is plain text",
        ),
        (
            "<targets>",
            '<cookie name="a" host="b.example"/><targets>',
            "site.xml:4: the cookie a is for b.example",
        ),
        ("<model>", "<model>stray", "site.xml:7: the text in <model> has no translation: stray"),
        ("<model>", '<model parser="my.Own">', 'site.xml:7: parser="my.Own" is Java code'),
        ("<model>", '<model cType="pdf">', 'site.xml:7: cType="pdf" is not HTML, XML or JSON'),
        ('"start"', '"glob"', "site.xml:6: <rule"),
        ('"and"', '"xor"', "site.xml:6: policy="),
        ('isTrim="1"', 'isTrim="2"', 'site.xml:8: isTrim="2" is neither 1 nor 0'),
        ("//p/", "//p[/", 'site.xml:9: xpath="//p[/text()": '),
        (".+", "(", 'site.xml:9: regex="(?<=作者：)(": it is not a valid regex'),
    ],
)
def test_what_has_no_translation_is_named_with_its_line(old, new, problem):
    (reported,) = imported(CLEAN.replace(old, new)).problems
    assert reported.startswith(problem)


def test_a_part_that_spiderman_would_not_read_either_is_noted_with_its_line():
    text = translated(CLEAN.replace("<model>", '<model isTrim="1"><parser exp="1"/>'))
    assert 'isTrim="1" on <model> (line 7), <parser> in <model> (line 7)' in " ".join(
        text.replace("#", "").split()
    )


def test_a_wrong_encoding_is_named_and_not_guessed():
    problems = imported(CLEAN.encode("gbk")).problems
    assert "site.xml:9: regex is not in the encoding that the file declares" in problems[-1]


@pytest.mark.parametrize(
    ("xml", "message"),
    [
        ("", ":1: this is not XML"),
        ("seeds: [x]", ":1: this is not XML"),
        (CLEAN.replace("</field>", ""), ":11: this is not XML: mismatched tag"),
        ("<spiderman><seed/></spiderman>", "only Spiderman 1's files"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><beans/>', "write out the entity b"),
        ("<a>" * 100, "nested more than 50 deep"),
    ],
)
def test_other_files_are_refused(xml, message):
    with pytest.raises(SiteError, match=message):
        imported(xml)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(SiteError, match=r"none\.xml: No such file"):
        import_site(tmp_path / "none.xml")


def test_of_several_sites_the_first_enabled_one_is_imported_and_the_rest_are_named():
    xml = tag(
        "beans", *(tag("site", name=n, url=f"http://{n}.example/", enable=int(n != "a")) for n in "abc")
    )
    result = imported(xml)
    assert "seeds: [http://b.example/]" in result.text
    assert [problem[-8:] for problem in result.problems] == ["--site a", "--site c"]
    assert imported(xml, "c").problems == []
    assert "seeds: [http://c.example/]" in imported(xml, "c").text
    with pytest.raises(SiteError, match="no site is called d; it has a, b, c"):
        imported(xml, "d")


def with_extension(point, value, enable=1, type=""):
    extension = tag("extension", tag("impl", type=type, value=value, sort=0), point=point)
    providers = tag("providers", tag("provider", tag("orgnization", name="x")))
    plugins = tag("plugins", tag("plugin", tag("extensions", extension), providers, enable=enable, name="p"))
    return imported(site(URL, target("t", "", field("x", parser("//p"))), extra=plugins))


@pytest.mark.parametrize(
    ("point", "hook"),
    {
        "task_poll": "priority",
        "begin": "veto",
        "fetch": "download",
        "dig": "links",
        "dup_removal": "identity",
        "task_sort": "priority",
        "task_push": "admit",
        "target": "targets",
        "parse": "parse",
        "end": "item",
    }.items(),
)
def test_a_java_extension_is_named_with_the_hook_that_replaces_it(point, hook):
    (problem,) = with_extension(point, "myBean", type="ioc").problems
    assert problem.endswith(
        f"the {point} extension myBean is Java code; write it as a plugin's gossamer_{hook}"
    )
    assert hasattr(hooks, f"gossamer_{hook}")
    assert with_extension(point, "org.eweb4j.spiderman.plugin.impl.AnyPointImpl").problems == []
    assert with_extension(point, "my.Own", enable=0).problems == []


def test_a_pojo_extension_changes_no_record_so_it_is_only_noted():
    result = with_extension("pojo", "my.Pojo")
    assert result.problems == []
    assert "my.Pojo, write a plugin's gossamer_convert" in result.text


def test_real_files_import_and_pass_check(corpus):
    paths = sorted((corpus / "spiderman").glob("*.xml"))
    assert paths
    for path in paths:
        result = import_site(path)
        assert result.problems == []
        assert compile_text(result.text, path.with_suffix(".yaml")).settings.targets


def test_the_documented_example_is_what_the_importer_writes():
    xml, yaml = (examples("spiderman.md", language)[0] for language in ("xml", "yaml"))
    assert textwrap.indent(yaml, " " * 6) in translated(site(URL, target("t", "", xml)))


@pytest.mark.parametrize(
    ("xml", "status"), [(CLEAN, 0), (CLEAN.replace("isTrim", "isTidy"), 2)], ids=["0", "2"]
)
def test_the_command_prints_the_site_file_and_its_problems(tmp_path, xml, status):
    (tmp_path / "site.xml").write_text(xml)
    command = [Path(sys.executable).with_name("gossamer"), "import", "site.xml", "--site", "问答"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (status, imported(xml).text)
    assert ('site.xml:8: isTidy="1"' in result.stderr) == bool(status)
