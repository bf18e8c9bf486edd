"""What is shown of a broken site, on both backends."""

import pytest

from gossamer.operations import status, why
from gossamer.operations.changed_pages import changed_pages, standing_values
from tests.support.server import page

pytestmark = pytest.mark.long

SITE = "seeds: [{url}/]\ndelay: 0\ntargets: {{product: {{match: /p/, fields: {{price: .price}}}}}}\n"


def test_a_held_page_keeps_its_copy_and_value_from_the_last_healthy_run(crawler, serve):
    paths = ["/p/1", "/p/2", "/p/3"]
    server = serve({"/": page("Shop", *paths)})
    crawler.define(SITE.format(url=server.url))
    for name in ("price", "cost", "amount"):
        server.pages |= {path: page("Lamp", body=f'<p class="{name}">${path[-1]}</p>') for path in paths}
        crawler.run()

    datastore, site = crawler.datastore, crawler.name
    first, second = changed_pages(datastore, site, 2)
    assert first.url < second.url and (first.changed_in, first.held_for) == (2, ["product.price"])
    assert standing_values(datastore, site, first) == {"price": "$1"}
    assert b'"price"' in why.archived(datastore, site, first.url, first.key, earlier=True).body
    assert b'"amount"' in why.archived(datastore, site, first.url, first.key).body
    assert status.last_healthy(datastore, site, 3).run == 1
    assert status.last_healthy(datastore, site, 1) is None
