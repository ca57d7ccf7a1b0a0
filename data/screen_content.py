"""What the demo's screenshots say. Totals are computed, so the arithmetic on every screen is right."""

from dataclasses import dataclass, replace
from datetime import date, datetime
from decimal import Decimal


@dataclass(frozen=True)
class Shop:
    name: str
    color: str
    delivery_fee: Decimal
    free_delivery_from: Decimal


@dataclass(frozen=True)
class Item:
    name: str
    quantity: int
    price: str

    @property
    def amount(self) -> Decimal:
        return self.quantity * Decimal(self.price)


@dataclass(frozen=True)
class Order:
    shop: Shop
    number: str
    placed: datetime
    items: list[Item]
    delivered: datetime | None = None

    @property
    def subtotal(self) -> Decimal:
        return sum((item.amount for item in self.items), Decimal(0))

    @property
    def delivery(self) -> Decimal:
        return Decimal(0) if self.subtotal >= self.shop.free_delivery_from else self.shop.delivery_fee

    @property
    def total(self) -> Decimal:
        return self.subtotal + self.delivery


@dataclass(frozen=True)
class HealthDay:
    taken: datetime
    steps: int
    sleep_minutes: int
    resting_heart_rate: int


@dataclass(frozen=True)
class Payment:
    payee: str
    day: date
    amount: Decimal


@dataclass(frozen=True)
class Chart:
    name: str
    taken: datetime
    title: str
    period: str
    prefix: str
    bars: dict[str, int]


PACKLARK = Shop("Packlark", "#b4501e", Decimal("9.50"), Decimal(250))
TOLLIVER = Shop("Tolliver Pantry", "#26734a", Decimal("6.95"), Decimal(200))
BRINDLEWICK = Shop("Brindlewick", "#27478c", Decimal("24.00"), Decimal(1000))

BOILER_ORDER = Order(
    BRINDLEWICK,
    "BW-21288",
    datetime(2026, 3, 18, 9, 42),
    [Item("Water boiler, 10 L", 1, "489.00"), Item("Filter cartridge", 2, "34.50")],
)

ORDERS = [
    Order(
        PACKLARK,
        "PL-48102",
        datetime(2026, 1, 7, 10, 29),
        [Item("Hot cups, case", 2, "46.00"), Item("Cup lids, case", 2, "21.50"), Item("Carrier bags", 1, "18.75")],
    ),
    Order(
        TOLLIVER,
        "TP-7714",
        datetime(2026, 1, 20, 16, 0),
        [Item("Oat milk, case", 3, "34.56"), Item("Cocoa powder", 2, "16.80"), Item("Cane sugar", 1, "13.25")],
    ),
    Order(
        PACKLARK,
        "PL-48377",
        datetime(2026, 2, 10, 11, 45),
        [Item("Gift tins", 40, "1.85"), Item("Kraft pouches", 2, "27.40"), Item("Round labels", 3, "12.20")],
    ),
    Order(
        BRINDLEWICK,
        "BW-20931",
        datetime(2026, 2, 24, 13, 15),
        [Item("Glass teapot", 6, "22.50"), Item("Bamboo whisk", 3, "14.00"), Item("Digital timer", 2, "9.95")],
    ),
    Order(
        TOLLIVER,
        "TP-7980",
        datetime(2026, 3, 3, 10, 12),
        [
            Item("Yuzu juice", 3, "24.90"),
            Item("Wildflower honey", 2, "19.50"),
            Item("Cardamom pods", 1, "28.40"),
            Item("Bread flour", 1, "23.75"),
        ],
    ),
    Order(
        PACKLARK,
        "PL-48851",
        datetime(2026, 3, 12, 12, 7),
        [Item("Hot cups, case", 3, "46.00"), Item("Cold cups, case", 2, "52.00"), Item("Paper straws", 2, "8.90")],
    ),
    BOILER_ORDER,
    # The same order again, which a sum must count once.
    replace(BOILER_ORDER, delivered=datetime(2026, 3, 20, 13, 8)),
    Order(
        TOLLIVER,
        "TP-8136",
        datetime(2026, 3, 26, 10, 0),
        [Item("Bread flour", 2, "23.75"), Item("Unsalted butter", 8, "5.60"), Item("Oat milk, case", 4, "34.56")],
    ),
    Order(
        BRINDLEWICK,
        "BW-21740",
        datetime(2026, 4, 21, 11, 22),
        [Item("Bistro table", 6, "79.00"), Item("Folding chair, green", 12, "38.50"), Item("Parasol", 2, "94.00")],
    ),
    Order(
        PACKLARK,
        "PL-49420",
        datetime(2026, 4, 28, 14, 45),
        [Item("Cold cups, case", 3, "52.00"), Item("Cup lids, case", 2, "21.50"), Item("Napkins", 4, "7.35")],
    ),
    Order(
        TOLLIVER,
        "TP-8492",
        datetime(2026, 5, 19, 9, 13),
        [
            Item("Oat milk, case", 6, "34.56"),
            Item("Yuzu juice", 4, "24.90"),
            Item("Strawberries, flat", 2, "26.00"),
            Item("Soda water, case", 3, "11.40"),
        ],
    ),
    Order(
        PACKLARK,
        "PL-49966",
        datetime(2026, 6, 3, 11, 8),
        [Item("Favor boxes", 120, "0.65"), Item("Cotton ribbon", 3, "6.80"), Item("Tea filter bags", 2, "9.15")],
    ),
    Order(
        TOLLIVER,
        "TP-8705",
        datetime(2026, 6, 9, 10, 23),
        [Item("Lemons, crate", 1, "38.00"), Item("Fresh mint", 6, "3.25"), Item("White peaches", 2, "29.50")],
    ),
]

STEP_GOAL = 10_000

HEALTH_DAYS = [
    HealthDay(datetime(2026, 1, 17, 21, 4), 3_482, 395, 74),
    HealthDay(datetime(2026, 2, 15, 18, 21), 9_126, 442, 72),
    HealthDay(datetime(2026, 3, 24, 21, 21), 5_731, 214, 78),
    HealthDay(datetime(2026, 4, 11, 20, 41), 18_954, 378, 70),
    HealthDay(datetime(2026, 5, 10, 20, 54), 27_618, 465, 67),
    HealthDay(datetime(2026, 6, 13, 23, 19), 21_307, 341, 68),
    HealthDay(datetime(2026, 6, 28, 19, 4), 15_843, 488, 62),
]

PAYMENTS = [
    Payment("Ottilie Brandvold", date(2026, 4, 29), Decimal("650.00")),
    Payment("Sparrowgate Cleaning", date(2026, 4, 27), Decimal("135.00")),
    Payment("Eastmere Power", date(2026, 4, 22), Decimal("68.42")),
    Payment("Andras Varga", date(2026, 4, 17), Decimal("74.00")),
    Payment("Quillon Locksmith", date(2026, 4, 13), Decimal("45.50")),
    Payment("Cobbler's Wharf Rentals", date(2026, 4, 10), Decimal("1520.00")),
    Payment("Jo Lindqvist", date(2026, 4, 3), Decimal("55.00")),
]

CHARTS = [
    Chart(
        "monthly-sales",
        datetime(2026, 6, 1, 8, 35),
        "Monthly sales",
        "January to May 2026",
        "$",
        {"Jan": 16_240, "Feb": 15_810, "Mar": 18_930, "Apr": 19_460, "May": 25_720},
    ),
    Chart(
        "top-drinks",
        datetime(2026, 6, 30, 18, 14),
        "Top drinks",
        "Cups sold in June 2026",
        "",
        {"Iced matcha": 1_046, "Honey yuzu soda": 812, "Hojicha latte": 577, "New season sencha": 431, "Chai": 298},
    ),
]
