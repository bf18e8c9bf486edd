"""A bad site file is refused with its line and the likely fix."""

import pytest

from gossamer.errors import SiteError
from tests.support.sites import compiled


def problems(text, seeds=True):
    with pytest.raises(SiteError) as caught:
        compiled(text, seeds)
    return str(caught.value).splitlines()


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("max_dept: 2", "did you mean `max_depth`"),
        ("allowed_domains: [a]", "did you mean `hosts`"),
        ("delay: soon", "is not a duration"),
        ("delay: -1", "is not a duration"),
        ("concurrency: 0", "from 1 to 256"),
        ("max_pages: 1.5", "whole number"),
        ("robots: maybe", "true or false"),
        ("timeout: 1h", "at most 180s"),
        ("allow: ['*.html']", "is not a regex"),
        ("allow: ['^/item']", "can never match"),
        ("deny: {starts: /admin}", "use `contains`"),
        ("deny: {end: x}", "did you mean `ends`"),
        ('deny: ["\\d+\\.pdf"]', "single quotes"),
        ("hosts: [other.example]", "shop.example is not among"),
        ("hosts: [shop.example/a]", "is not a host"),
        ("credential_hosts: ['*']", "without `*`"),
        ("schedule: '0 3 * *'", "five parts"),
        ("schedule: '61 3 * * *'", "is not a cron line"),
        ("schedule: {cron: '0 3 * * *', timezone: Paris}", "did you mean Europe/Paris"),
        ("schedule: {every: 1h, cron: '0 3 * * *'}", "not both"),
        ("schedule: 0s", "more than 0"),
        ("times: 3", "need a schedule"),
        ("expect: {max_errors: 5}", "like 5% or 0.05"),
        ("expect: {filled: {page.titel: 90%}}", "did you mean `page.title`"),
        ("deliver: {to: out, format: xls}", "did you mean `xlsx`"),
        ("deliver: {to: out, target: pages}", "did you mean `page`"),
        ("deliver: ftp://x/y", "neither a folder"),
        ("charset: klingon", "is not a charset"),
        ("proxies: ['127.0.0.1:8080']", "starts with http://"),
        ("user_agent: ${env:UA}", "secrets work only in"),
        ("data: a=${env:A}", "secrets work only in"),
        ("sitemaps: ['https://shop.example/?k=${env:K}']", "to `params` or `headers`"),
        ("headers: {X-Key: '${KEY}'}", "write ${env:KEY}"),
        ("headers: {'a b': c}", "not a header name"),
        ("params: {a: '{{ url }}'}", "belong on a follow rule"),
        ("follow: [{params: {a: '${env:K}{{ link }}'}}]", "both a secret and"),
        ("follow: [{params: {a: '{{ cursr }}'}, before: {cursor: a}}]", "did you mean `cursor`"),
        ("follow: [{data: {a: 1}, json: {b: 2}}]", "one body"),
        ("login: {data: {a: b}}", "needs the `page`"),
        ("targets: {t: {key: id, fields: {sku: b}}}", "not a field of this target"),
        ("targets: {t: {next: a, fields: {b: b}}}", "add `paged: true`"),
        ("targets: {fields: {b: b}}", "under a target's name"),
        ("targets: {../t: {}}", "a target's name is"),
        ("plugins: [nowhere]", "no plugin nowhere"),
        ("extends: _none.yaml", "cannot read"),
        ("delay: !!python/name:os.system ''", "not a duration"),
        ("```yaml", "remove the ``` lines"),
        ("x-a: &a [*a]", "contains itself"),
    ],
)
def test_a_bad_setting(line, said):
    [problem] = problems(line)
    assert problem.startswith("site.yaml:1: ")
    assert said in problem


@pytest.mark.parametrize(
    ("field", "said"),
    [
        ("#price", "put it in quotes: '#price'"),
        ("div #price", "put the selector in quotes: 'div #price'"),
        ("[itemprop=price]", "put the selector in quotes"),
        ("@href", "put the value of `f` in single quotes"),
        ("{css: a[href]}", "put the value of `css` in single quotes"),
        ("{css: h1, h2}", "quote a value that holds a comma"),
        ("", "needs a selector"),
        ("div..a", "not a CSS selector"),
        ("a::before", "::text and ::attr"),
        ("count(//a)", "write {xpath: ...}"),
        ("./td[", "not an XPath"),
        ("{xpath: 'nosuch(.)'}", "not an XPath"),
        ("//td", "start it with .//"),
        ("(//td)[1]", "start it with .//"),
        ("""{xpath: "unparsed-text('x.txt')"}""", "reads only its page"),
        ("""{xpath: "fn:environment-variable#1('A')"}""", "reads only its page"),
        ("{json: $.a}", "leave out `$.`"),
        ("{jsonld: offers.price}", "start with a type"),
        ("{regex: '('}", "is not a regex"),
        ("{regex: a, group: 1}", "no group 1"),
        ("{replace: a}", "[PATTERN, TEXT]"),
        ("{css: a, type: numbr}", "did you mean `number`"),
        ("{css: a, atr: b}", "did you mean `attr`"),
        ("{css: a, decimal: ','}", "goes with `type`"),
        ("{css: a, type: date, date_format: yyyy-MM-dd}", "strptime"),
        ("{expr: 'value +'}", "not an expression"),
        ("{expr: '{{ value }}'}", "without {{ }}"),
        ("{expr: value | nosuch}", "nosuch"),
        ("{expr: valeu}", "did you mean `value`"),
        ("{css: a, paged: true}", "needs `next`"),
        ("{css: a, call: shout}", "list its plugin"),
        ("[{css: a, many: true}, b]", "belongs to the whole field"),
        ("{css: a, fields: {b: {fetch: true}}}", "only a target's own fields"),
    ],
)
def test_a_bad_field(field, said):
    [problem] = problems(f"targets:\n  t:\n    each: tr\n    fields:\n      f: {field}\n      g: b")
    assert problem.startswith("site.yaml:5: ")
    assert said in problem


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "needs `seeds`"),
        ("sitemaps: true", "needs `seeds`"),
        ("- https://shop.example/", "expected a mapping"),
        ("seeds: shop.example/a", "write https://shop.example/a"),
        ("seeds: ftp://shop.example/", "not an http(s) URL"),
        ("seeds: https://a.example/ https://b.example/", "several URLs"),
        ("seeds: https://a.example/?k=${ssm:/k}", "to `params` or `headers`"),
        ("seeds: https://a.example/{1..9999}/{1..9999}", "at most 1,000,000"),
        ("seeds: https://a.example/{1..9..0}", "cannot be 0"),
        ("seeds: [{method: POST}]", "either `url` or `file`"),
        ("seeds: nowhere.txt", "cannot read"),
    ],
)
def test_bad_seeds(text, said):
    [problem] = problems(text, seeds=False)
    assert said in problem


def test_all_errors_come_at_once_in_order():
    text = "delay: x\nfollow:\n  - link: a\n"
    text += "targets:\n  t:\n    match: (\n    fields:\n      a: ..[\n      b: a..b"
    assert [problem.split(":")[1] for problem in problems(text)] == ["1", "3", "6", "8", "9"]


def test_characters_that_only_look_right_are_named():
    assert "no-break" in problems("delay:\u00a01s")[0]
    assert problems("headers:\n\ta: b") == ["site.yaml:2: use spaces, not tabs: indent `a` by 2"]


def test_a_repeated_key_is_refused():
    assert problems("delay: 1\ndelay: 2") == ["site.yaml:2: `delay` is given twice; the first is on line 1"]
    assert problems("max-depth: 1\nMax_Depth: 2") == ["site.yaml:2: `max_depth` is given twice"]


def test_aliases_cannot_blow_up():
    levels = "".join(f"x-{n + 1}: &a{n + 1} [{f'*a{n}, ' * 10}]\n" for n in range(12))
    assert "too many values" in problems(f"x-0: &a0 x\n{levels}json: *a12")[0]
