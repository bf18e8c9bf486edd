"""What shops write beside a product's values. Each pattern is for text that `plain` has been through."""

import re
import unicodedata

_ACCENTS = re.compile("[\u0300-\u036f]")
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]|[^\W_\u0e00-\u0e7f\u3040-\u9fff]+")


def plain(text: str) -> str:
    """In lower case, without accents, and with single spaces."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
        text = text.replace("’", "'").replace("ı", "i")
    return " ".join(text.lower().split())


def words_of(text: str) -> set[str]:
    """In scripts that have no spaces, each character stands for a word."""
    return set(_WORD.findall(plain(text[:400])))


def likeness(one: str, other: str) -> float:
    """From 0 to 1, by the words that they share. A title often adds the shop's name to the product's."""
    ours, theirs = words_of(one), words_of(other)
    shared = len(ours & theirs)
    return shared and (shared / len(ours) + shared / len(theirs)) / 2


def _any(phrases: str, form: str = "{}") -> re.Pattern[str]:
    """Phrases are divided by `|` or a new line, and match only from the start of a word.

    They are put in lower case, so an escape in capitals would turn into its opposite.
    """
    choices = "|".join(plain(line) for line in phrases.strip().splitlines())
    return re.compile(form.format(rf"(?<![a-zа-я])(?:{choices})"))


_WHOLE = "{}(?![a-zа-я])"
_ENDING = r"{}[\s:.*(\-–]*$"

BUY = _any(r"""
    add(?: \w+)? to (?:my |your )?(?:shopping )?(?:cart|basket|bag|trolley)|buy(?: it)? now|^buy$|order now
    pre-?order|place bid|fai un'offerta|in den (?:warenkorb|einkaufswagen)|zum warenkorb|(?:jetzt )?kaufen$
    au panier|acheter|j'achète|(?:añadir|agregar) a(?:l| la| mi) (?:carr|cesta|bolsa)|comprar|al carrello
    acquista|compra ora|adicionar a[o ]|in (?:mijn )?winkel(?:wagen|mand)|aan winkel|do koszyka|kup teraz
    do košíku|do košíka|koupit|kosárba|adaugă în coș|sepete ekle
    i (?:varu|kund|handle|indkøbs)?(?:korg|kurv|vagn)|köp$|kjøp|køb$|ostoskoriin|в корзину|купить|купити
    до кошика|в кошик|купи$|в количката|στο καλάθι|u košaricu|į krepšelį|grozam|ostukorvi|カートに|かごに
    購入する|加入购物车|加入購物車|放入購物車|立即[购購][买買]|장바구니 ?담기|구매하기
    إلى (?:السلة|العربة|الحقيبة)|للسلة|הוס[ףפ]ה? לסל|vào giỏ|mua ngay|ke keranjang|ใส่ตะกร้า|به سبد
""")
BASKET = _any(
    r"""
    (?:shopping |view )?(?:cart|basket|bag)|trolley|checkout|wish ?list|warenkorb|einkaufswagen|kasse|panier
    carrito(?: de compras?)?|cesta|carrello|carrinho|winkelwagen|winkelmand(?:je)?|koszyk|košík|kosár|sepetim
    varukorg|handlekurv|(?:indkøbs)?kurv|ostoskori|корзина|кошик|(?:ショッピング)?カート|购物车|購物車
    장바구니
    """,
    r"(?:(?:your|my|ihr|dein|mein|votre|mon|tu|mi|il tuo|meu|seu|twoj|din) )?{}(?:\.\w+| ?\(?\d.*)?",
)
OTHER_PRODUCTS = _any(r"""
    related|similar|you (?:may|might|could)|also (?:like|bought|viewed|love)
    recommend(?!ed (?!for you|prod|item|acc|by|with))|recently viewed|bought together|goes well|complete the
    more from|best ?sellers|other customers|customers who|sponsored|ähnliche|kunden (?:kauften|die|haben)
    könnte (?:ihnen|dir|sie|dich)|zuletzt angesehen|passt dazu|zubehör|similaires|vous aimerez|pourriez aimer
    produits associés|même catégorie|relacionad|también te|te puede|correlati|potrebbe|simili\b|gerelateerde
    vergelijkbare|anderen bekeken|podobne|polecane|související|похожие|рекомендуем|с этим товаром|benzer
    liknande|関連商品|おすすめ|相关商品|相關商品|추천
""")

# Before an amount
FORMER = _any(
    r"""
    was|rrp|msrp|srp|m\.?r\.?p|list(?: price)?|original(?: price)?(?: was)?|old price|previous(?:ly| price)
    compared?(?: at| to)?(?: price)?|(?:recommended |suggested )?retail(?: price)?|before|statt|uvp|vorher
    ursprünglicher preis(?: war)?|alter preis|au lieu de|avant|ancien prix|prix (?:conseillé|de base|initial)
    bisher
    était|antes|pvpr?|precio (?:anterior|original|recomendado)|era|anziché|invece di|listino|adviesprijs
    stara cena|původní cena|старая цена|定価|建議售價|参考価格|原价|原價|市价|市價|정가
    """,
    _ENDING,
)
NOW = _any(
    r"""
    price(?: is)?|now|only|preis|jetzt|nur|prix|precio|ahora|prezzo|preço|prijs|cena|pris|preț|fiyat|цена|ціна
    価格|[售特][价價](?: ?\d+ ?折)?|价格|價格|판매가|السعر|מחיר|giá|harga|ราคา
    """,
    _ENDING,
)
USUAL = _any(
    r"""
    reg(?:ular)?\.?(?: price)?|normal(?: price|preis|er preis)|regulärer preis|prix (?:normal|habituel)
    precio (?:habitual|normal|regular)|cena regularna|ord(?:inarie|\.) pris|通常価格
    """,
    _ENDING,
)
NOT_A_PRICE_BEFORE = _any(
    r"""
    sav(?:e|ings?)(?: of| up to| an extra)?|discount|shipping(?: costs?| fee)?|delivery|postage|deposit|fee
    (?:sub)?total|orders? (?:over|above|of|from)|over|above|under|spend|earn|coupon|voucher|cashback
    (?:on|for|with) (?:all |any )?(?:orders?|purchases?)
    gift card|(?:shipping|delivery)(?: \w+)? (?:from|for)|(?:payments?|instal+ments?|months?) (?:of|from|at)
    as low as|\d+ ?[x×](?: de| of| von| da| sans frais de)?|unit price|approx(?:imately|\.)?|sparen?(?: sie)?
    sparst|ersparnis|rabatt|versand(?:kosten)?|(?:versand\w*|lieferung|kostenlos|gratis|frei)(?: \w+)? ab
    grundpreis|raten? (?:ab|von|zu|à)|monatlich(?: ab)?|zzgl\.?|pfand|(?:zwischen)?summe|économi\w+(?: de)?
    remise(?: de)?|livraison(?: \w+)?(?: dès| à partir de)?|frais de port|dont|éco-?part\w*
    fois(?: sans frais)?(?: de)?|ahorr\w+|descuento|envío(?: \w+)?(?: desde| a partir de)?
    cuotas(?: sin interés)? de|superiores a|sconto|risparmi\w*|spedizione|rate da|economize|poupa\w*|frete
    portes|bespaar\w*|korting|verzend\w+(?: vanaf)?|oszczędzasz|dostawa(?: od)?|rata(?: od)?|ušetříte
    doprava(?: od)?|экономия|скидка|доставка|送料|运费|運費|najniższa cena.{0,40}
    (?:lowest|niedrigster) (?:price|preis).{0,40}|배송비|members?(?: price)?|gift wrap\w*(?: for)?
    [滿满][額额]?享?|(?<!to )(?:cart|basket)|\d items?(?:\(s\))?|每期|=
    (?:^|(?:buy|any|or) )[2-9] (?:for|für|pour|voor|por)|(?:club(?: ?card)?|loyalty) price
    """,
    _ENDING,
)
NO_LABEL = _any(
    r"(?:free|gratis|kostenlose[rs]?|\d+ ?%) (?:\w+ )?(?:shipping|delivery|versand|discount|rabatt)$"
)
NOT_A_PRICE_AFTER = _any(
    r"""
    off|discount|savings?|saved|cashback|deposit|rabatt|gespart|sparen|günstiger|pfand|di sconto|korting
    (?:(?:for )?(?:shipping|delivery|postage)(?: fee| costs?)?|versand(?:kosten)?)(?! ?\w)
    de (?:réduction|remise|descuento|desconto|envío)|d'(?:achat|éco[^ ]*|économie)|sem juros|for members
    x ?\d+ ?(?:months?|mois|monate|meses|rat[ey]?|cuotas)
    """,
    r"[\s*]*" + _WHOLE,
)
FROM_TO = _any("de:? por(?: apenas)?:?|van:? voor:?")
ON_REQUEST = _any(r"""
    (?:price|pricing) (?:up)?on (?:request|application)
    (?:call|ask|us|log ?in|sign in) (?:for|to see) (?:an? |the )?pric|request a quote|preis auf anfrage
    sur (?:demande|devis)|consultar precio|su richiesta|op aanvraag|по запросу
""")
FREE = _any("free|gratis|kostenlos|gratuite?|gratuito|бесплатно|無料|免费|무료")
_PER = r"[\s*]*(?:/|(?:per|pro|par|por|je|a|al|au|le|el|za|за|в) ) ?(?:\d[\d.,]* ?)?"
PER_UNIT = _any(
    r"""
    kg|kilo\w*|g|gr|grams?|l|lt?r|lit(?:er|re|ro)|ml|cl|m|m2|qm|met(?:er|re|ro)|(?:fl\.? ?)?oz|ounce|lb|count
    sq\.? ?\w+|ft|100|serving|wash|sheet|кг|л|м2|mo|mth|months?|monat|mtl|mois|mes|mese|mês|maand|mies|mån|мес
    w(?:ee)?k|月
    """,
    _PER + r"{}(?![a-zа-я])|\s*(?:monthly|mtl|monatlich)",
)
_TAX = r"\.? ?(?:of |de |\d+ ?% ?)?(?:vat|tax|gst|mwst|ust|btw|iva|tva|moms|mva|dph|alv|ндс)"
WITHOUT_TAX = _any(
    rf"(?:ex|exc|excl|excluding|exkl|ekskl|zzgl|ohne|sin|sem|senza|hors|bez|без|plus|\+){_TAX}"
    r"|ht\b|netto\b|iva (?:esclusa|no incl)|税抜|税別"
)
WITH_TAX = _any(rf"(?:inc|incl|including|inkl|con|com|s|z|с){_TAX}|ttc\b|brutto\b|iva incl|税込")

OUT_OF_STOCK = _any(r"""
    out of stock|sold out|unavailable|not (?:currently )?(?:available|in stock)|no longer available
    discontinued|listing (?:has|was) ended|ausverkauft
    nicht (?:mehr )?(?:verfügbar|lieferbar|vorrätig|auf lager)|vergriffen|rupture|épuisé|indisponible
    (?:non|plus|pas|no) (?:est\w+ )?disponib|agotado|(?:sin|fuera de) stock|sin existencias|esaurito|esgotado
    indisponível|fora de estoque|uitverkocht|niet (?:meer )?(?:op voorraad|lever)|niedostępn|wyprzedan
    brak w magazynie|vyprodáno|není skladem|stoc epuizat|indisponibil|elfogyott|tükendi|stokta yok
    slut i lager|slutsåld|(?:ej|ikke) (?:i|på) lager|u[dt]solgt|loppu|нет в наличии|немає в наявності|εξαντλ
    在庫切れ|在庫なし|売り切れ|品切れ|缺[货貨]|售[罄完]|无货|품절|غير متوفر|אזל|hết hàng|stok habis
""")
PRE_ORDER = _any("pre-?order|vorbestell|précommand|preventa|preordin|pré-venda|przedsprzedaż|предзаказ|予約")
BACK_ORDER = _any("back-?order|nachbestell|lieferrückstand|nabestelling|под заказ|お取り寄せ")
IN_STOCK = _any(r"""
    in stock|available(?: now)?[.!]*$|\d+ available|only \d+ left|auf lager|vorrätig|lieferbar
    sofort verfügbar
    en stock|disponib(?:le|ile)s?[.!]*$|hay existencias|disponível|em (?:stock|estoque)|op voorraad|dostępny
    w magazynie|na stanie|skladem|în stoc|raktáron|stokta|(?:i|på) lager|varastossa|в наличии|в наявності
    在庫あり|有[货貨]|[现現][货貨]|재고 ?있음|متوفر|במלאי|còn hàng
""")
# These name the stock only to say that it may come, or that there is none.
AWAITED = _any(r"""
    (?:notify|e-?mail|alert|tell|text) me|let me know|(?:when|once) (?:it|this|back|in stock|available)
    (?:stock|available|back) soon|(?:expected|due|will be) (?:back|in stock|available)|stock (?:alert|notif)
    benachrichtig|(?:bald|sobald|wenn) (?:wieder )?(?:verfügbar|lieferbar|vorrätig|auf lager)|bientôt
    (?:prévenez|avertissez|alertez)-moi|me prévenir|m'alerter|av[ií]s[ae]-?me|avvisami|próximamente
    binnenkort|powiadom|сообщить|уведомить
""")
NOT_THE_GOODS = _any(
    r"""
    images?|photos?|pictures?|videos?|address|description|reviews?|ratings?|(?:store )?pick-?up|collection
    delivery|shipping|gift wrap\w*|financing|bild|abholung|lieferung|retrait|livraison|imagen|recogida|envío
    """,
    r"(?:no )?{}:? (?:is |are |currently )*(?:not|unavail|nicht|non?|indisp|available)",
)
NONE_LEFT = re.compile(r"(?:^|: ?)(?:0|no|none|nein|non|nee|nie|нет)$|^0 ")

_NUMBER = r"(?:number|num|no|nr|n[°º]|code|id|#)"
SKU_LABEL = _any(
    rf"""
    sku(?: ?{_NUMBER})?|asin|(?:item|product|article|art|stock|catalog(?:ue)?|cat|ad|listing)\.? ?{_NUMBER}
    (?:artikel|art|bestell|best|produkt|product|vare)[.\- ]*(?:nummer|nr|code|id|kod)
    (?:nr\.? )?réf(?:érence)?|réf(?:érence|\.)? (?:produit|article)|code (?:produit|article)
    numéro (?:d'article|de l'objet)|referencia
    cód(?:igo|\.)?(?: d[eo]l?)?(?: (?:produc?to|artículo|artigo|articolo|prodotto|produs))?|id produc?to
    (?:número|n\.?º) de artículo|referência produto|codice(?: articolo| prodotto)?|riferimento|numero oggetto
    kód(?: produktu| towaru| zboží)?|indeks|(?:numer|nr) (?:katalogowy|artykułu|produktu|referencyjny)|šifra
    cikkszám|(?:ürün|stok) kodu|tuote(?:numero|koodi)|produkta kods|prekės kodas|tootekood|артикул|арт
    код(?: товар[ау]| продукта)?|κωδικός(?: προϊόντος)?|商品(?:番号|コード|编号|編號|货号|貨號)|品番
    [货貨][号號]|상품 ?(?:코드|번호)|מק["״']?ט|קוד מוצר|رمز المنتج|mã (?:sản phẩm|sp)|รหัสสินค้า|kode produk
    """,
    r"{}(?:[\s.:#]*| [a-z]+ ?:\s*)$",  # the shop may put its name after the label
)
GTIN_LABEL = _any(
    r"(?:ean|gtin|isbn|upc|jan)(?:[ -]?(?:\d\d?|code|コード))?|barcode|code-barres?|штрих-?код", _ENDING
)
BRAND_LABEL = _any(
    """
    brand(?: name)?|manufacturer|vendor|marke|hersteller|marque|fabricant|marca|fabricante|produttore|merk
    marka|producent|značka|výrobce|varumärke|mærke|бренд|производитель|ブランド|メーカー|品牌|브랜드
    """,
    r"{}\s*(?::\s*|$)",
)
NOT_A_SKU = _any(r"""
    promo|coupon|discount|voucher|post|zip|descuento|cup[oó]n|sconto|rabat|промо|price|colou?r|model|supplier
    fabrica|manufact|hersteller|produttore|producent|producător|proveedor|fourniss|výrobc|производител
""")
