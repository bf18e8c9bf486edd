"""One furniture shop on loopback, in the markup of four common kinds of shop.

with Shop("dawn") as shop:  # or any of SKINS
    crawl(shop.listing_url())
    shop.product("oak-chair").put_on_sale(99.5)
    assert crawl(shop.listing_url()) == shop.truth("title", "price")
"""

from tests.support.shops.catalogue import Product
from tests.support.shops.shop import Shop
from tests.support.shops.skins import SKINS

__all__ = ["SKINS", "Product", "Shop"]
