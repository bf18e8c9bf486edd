"""The products that every skin sells."""

from dataclasses import dataclass

_STOCK = [
    ("Brass desk lamp", "lighting", 89),
    ("Oak chair", "seating", 145),
    ("Marble side table", "tables", 310),
    ("Walnut armchair", "seating", 640),
    ("Wool throw", "textiles", 59.5),
    ("Pine bookcase", "storage", 220),
    ("Paper pendant", "lighting", 34.9),
    ("Velvet sofa", "seating", 1299),
    ("Ash dining table", "tables", 870),
    ("Linen cushion", "textiles", 19.9),
    ("Wicker basket", "storage", 27),
    ("Arc floor light", "lighting", 189),
    ("Beech stool", "seating", 64),
    ("Glass coffee table", "tables", 275),
    ("Jute rug", "textiles", 132),
    ("Steel locker", "storage", 198),
    ("Opal wall sconce", "lighting", 72.5),
    ("Rattan lounger", "seating", 415),
    ("Birch writing desk", "tables", 385),
    ("Cotton quilt", "textiles", 112),
    ("Teak sideboard", "storage", 1140),
    ("Copper lantern", "lighting", 48),
    ("Leather pouffe", "seating", 156),
    ("Cork nesting tables", "tables", 167),
    ("Hemp curtain", "textiles", 83),
    ("Cedar chest", "storage", 295),
    ("Clay night light", "lighting", 24.5),
    ("Elm bench", "seating", 238),
    ("Slate console", "tables", 520),
    ("Salt & pepper blanket", "textiles", 76),
]
_SALES = {"marble-side-table": 248, "paper-pendant": 27.9, "jute-rug": 99, "hemp-curtain": 66.4}
_NEW = {"wool-throw", "ash-dining-table", "rattan-lounger", "cedar-chest"}


@dataclass
class Product:
    id: int
    title: str
    category: str
    price: float  # what is paid
    was: float | None = None  # the struck-out price of a sale
    in_stock: bool = True
    badge: str | None = None
    promoted: bool = False

    def __post_init__(self):
        self.slug = self.title.lower().replace(" & ", "-").replace(" ", "-")
        self.sku = f"{self.category[:3].upper()}-{1000 + self.id * 7}"
        self.weight = f"{self.id % 17 + 1.5} kg"
        self.paragraphs = [f"Our {self.title.lower()} is made in small batches and finished by hand."]
        if self.id % 3 == 0:
            self.paragraphs.append(f"It comes with a care kit and a guarantee of {self.id % 7 + 2} years.")

    def put_on_sale(self, price):
        self.was, self.price = self.was or self.price, price

    def end_sale(self):
        self.was, self.price = None, self.was


def catalogue():
    """Page one starts with two plain products, and has every oddity further down."""
    products = [Product(id, *stock) for id, stock in enumerate(_STOCK, 101)]
    for product in products:
        if product.slug in _SALES:
            product.put_on_sale(_SALES[product.slug])
        product.badge = "New" if product.slug in _NEW else None
        product.in_stock = product.slug != "linen-cushion"
        product.promoted = product.slug == "pine-bookcase"
    return products


def money(amount):
    return f"${amount:,.2f}"
