"""The values that each peer extracts, through parsel, as their manuals teach."""

from datetime import date
from urllib.parse import urljoin


def manual(page, url):
    return {
        "_url": url,
        "title": page.css("title::text").get(),
        "headings": [heading.xpath("string()").get() for heading in page.css("h2")],
    }


def shop(page, url):
    return {
        "_url": url,
        "name": page.css("h1::text").get(),
        "brand": page.css(".brand::text").get(),
        "sku": page.xpath("//th[.='SKU']/../td/text()").get(),
        "price": float(page.css(".price::text").get().lstrip("$").replace(",", "")),
        "rating": float(page.css(".rating::attr(data-stars)").get()),
        "stock": int(page.css(".stock::text").re_first(r"\d+")),
        "added": date.fromisoformat(page.css("time::attr(datetime)").get()).isoformat(),
        "image": urljoin(url, page.css("img.main::attr(src)").get()),
        "tags": page.css(".tags li::text").getall(),
        "summary": page.css(".summary::text").get(),
    }
