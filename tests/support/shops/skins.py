"""Each skin's addresses, and CSS locators for what a person would click in it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Skin:
    name: str

    # Paths, as format strings.
    listing_path: str
    later_page_path: str
    product_path: str
    image_path: str

    # On a listing. The locators from `title` to `promoted` are relative to `row`.
    heading: str
    row: str
    title: str
    link: str
    price: str  # the price that is paid, as it is shown
    was: str
    image: str
    badge: str
    promoted: str  # the label of the promoted row
    next: str  # only an icon
    cookie_dialog: str

    # On a product's page, outside its related products.
    detail_title: str
    detail_price: str
    detail_image: str
    sku: str
    description: str
    weight: str  # in a tab or section that starts closed
    opener: str  # what opens that

    def in_rows(self, part):
        """A part of every row, such as "price", as a locator from the top of the page."""
        return ", ".join(f"{self.row} {choice}" for choice in getattr(self, part).split(", "))


_WOOCOMMERCE = Skin(
    name="woocommerce",
    listing_path="/shop/",
    later_page_path="/shop/page/{number}/",
    product_path="/shop/{product.category}/{product.slug}/",
    image_path="/wp-content/uploads/{product.slug}-{width}x{width}.jpg",
    heading="h1.page-title",
    row="ul.products > li.product",
    title="h2",
    link="a.woocommerce-LoopProduct-link",
    price=".price > .amount, .price > ins .amount",
    was="del .amount",
    image="a > img",
    badge=".new-badge",
    promoted=".featured-label",
    next="a.next",
    cookie_dialog=".cky-consent-container",
    detail_title="h1.product_title",
    detail_price=".summary .price > .amount, .summary .price > ins .amount",
    detail_image="img.wp-post-image",
    sku=".sku",
    description=".woocommerce-product-details__short-description",
    weight=".woocommerce-product-attributes-item--weight td",
    opener=".additional_information_tab a",
)
_DAWN = Skin(
    name="dawn",
    listing_path="/collections/all",
    later_page_path="/collections/all?page={number}",
    product_path="/products/{product.slug}",
    image_path="/cdn/shop/files/{product.slug}.jpg?v=17&width={width}",
    heading="h1.collection-hero__title",
    row="#product-grid > li",
    title="h3.h5 a",
    link="h3.h5 a",
    price=".price:not(.price--on-sale) .price__regular .price-item, .price--on-sale .price-item--sale",
    was=".price--on-sale s",
    image=".card__media img",
    badge=".card__inner .badge--new",
    promoted=".card-information .caption-with-letter-spacing",
    next="a.pagination__item--prev",  # Dawn names its arrows for the way they turn, so this is Next
    cookie_dialog="#shopify-pc__banner",
    detail_title=".product__title h1",
    detail_price=(
        ".price--large:not(.price--on-sale) .price__regular .price-item, "
        ".price--large.price--on-sale .price-item--sale"
    ),
    detail_image=".product__media img",
    sku=".product__sku",
    description=".product__description",
    weight="#ProductAccordion-weight p",
    opener="#Details-weight summary",
)
_BOOTSTRAP = Skin(
    name="bootstrap",
    listing_path="/catalog",
    later_page_path="/catalog?page={number}",
    product_path="/{product.category}/{product.slug}",
    image_path="/media/{width}/{product.slug}.jpg",
    heading="h1",
    row="main .row-cols-md-4 > .col",
    title=".card-title",
    link="a.stretched-link",
    price=".card-text .fw-bold",
    was=".text-decoration-line-through",
    image="img.card-img-top",
    badge=".badge.text-bg-success",
    promoted=".card-header",
    next=".page-item:last-child a.page-link",
    cookie_dialog="#cookieModal",
    detail_title="h1",
    detail_price=".fs-4 .fw-bold",
    detail_image="img.img-fluid",
    sku="dl.row dd:first-of-type",
    description="#description",
    weight="#specs tr:first-child td",
    opener="#specs-tab",
)
_TAILWIND = Skin(
    name="tailwind",
    listing_path="/all",
    later_page_path="/all?page={number}",
    product_path="/{product.category}/{product.slug}",
    image_path="/img/{product.slug}-{width}.jpg",
    heading="h1",
    row="main .grid-cols-4 > .group",
    title="h3 a",
    link="h3 a",
    price="p > span.font-medium",
    was=".line-through",
    image="picture img",
    badge=".bg-green-100",
    promoted="p.uppercase",
    next="nav.isolate a.rounded-r-md",
    cookie_dialog="div.fixed.inset-0",
    detail_title="h1",
    detail_price="p.text-3xl > span.font-medium",
    detail_image="picture img.rounded-lg",
    sku="p.text-xs > span",
    description=".space-y-6",
    weight="details dd:first-of-type",
    opener="details summary",
)

SKINS = {skin.name: skin for skin in (_WOOCOMMERCE, _DAWN, _BOOTSTRAP, _TAILWIND)}
