"""Draw the demo's phone screenshots into demo/archive/images.

Pillow's bundled font needs no install, but has little beyond ASCII: of the currency signs, only the dollar.
"""

from collections.abc import Iterator
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont
from screen_content import CHARTS, HEALTH_DAYS, ORDERS, PAYMENTS, STEP_GOAL, Chart, HealthDay, Order

IMAGES = Path(__file__).parent / "demo" / "archive" / "images"

# Layout is in points. Pillow does not smooth shapes, so they are drawn large and reduced.
WIDTH, HEIGHT = 390, 800
DRAW_SCALE, REDUCTION = 4, 2
LEFT, CENTER, RIGHT = 34, WIDTH / 2, WIDTH - 34
INK, MUTED, RULE, PAGE, WHITE = "#1b1f27", "#666e7a", "#e2e5ea", "#f2f3f6", "#ffffff"
HEALTH_COLOR, BANK_COLOR, TILL_COLOR, ALERT_COLOR = "#0d7c80", "#343a56", "#5b3fa8", "#cc3838"

Box = tuple[float, float, float, float]


def scaled(*points: float) -> list[float]:
    return [point * DRAW_SCALE for point in points]


class Screen:
    """A phone screen with its status bar, app bar and home indicator."""

    def __init__(self, app: str, color: str, taken: datetime) -> None:
        self.image = Image.new("RGB", (WIDTH * DRAW_SCALE, HEIGHT * DRAW_SCALE), PAGE)
        self.draw = ImageDraw.Draw(self.image)
        self.color = color
        self.box((0, 0, WIDTH, 100), color, radius=0)
        self.text(LEFT, 25, f"{taken.hour % 12 or 12}:{taken:%M}", 15, WHITE, bold=True)
        for bar in range(4):
            self.box((300 + 5 * bar, 27 - 2.5 * bar, 303 + 5 * bar, 31), WHITE, radius=1)
        self.box((330, 19, 354, 31), WHITE, radius=3.5)
        self.box((355.5, 23, 357.5, 27), WHITE, radius=1)
        self.line(WHITE, 2.2, 36, 63, 28, 71, 36, 79)
        self.text(CENTER, 71, app, 20, WHITE, "mm", bold=True)
        self.box((130, HEIGHT - 14, 260, HEIGHT - 9), INK, radius=2.5)

    def text(
        self, x: float, y: float, words: str, size: int, color: str = INK, anchor: str = "lm", bold: bool = False
    ) -> None:
        font = ImageFont.load_default(size * DRAW_SCALE)
        position = (x * DRAW_SCALE, y * DRAW_SCALE)
        self.draw.text(position, words, color, font, anchor, stroke_width=size / 14 if bold else 0)

    def box(self, box: Box, color: str, radius: float = 14) -> None:
        self.draw.rounded_rectangle(scaled(*box), radius * DRAW_SCALE, color)

    def line(self, color: str, width: float, *points: float) -> None:
        self.draw.line(scaled(*points), color, round(width * DRAW_SCALE), joint="curve")

    def disc(self, x: float, y: float, radius: float, color: str) -> None:
        self.draw.ellipse(scaled(x - radius, y - radius, x + radius, y + radius), color)

    def card(self, top: float, bottom: float) -> None:
        self.box((16, top, WIDTH - 16, bottom), WHITE)

    def rule(self, y: float) -> None:
        self.line(RULE, 1, LEFT, y, RIGHT, y)

    def field(self, y: float, label: str, value: str) -> None:
        self.text(LEFT, y, label, 16, MUTED)
        self.text(RIGHT, y, value, 16, anchor="rm")

    def heading(self, title: str, subtitle: str) -> None:
        self.text(20, 136, title, 26, bold=True)
        self.text(20, 167, subtitle, 15, MUTED)

    def button(self, label: str) -> None:
        self.box((16, 718, WIDTH - 16, 766), self.color)
        self.text(CENTER, 742, label, 17, WHITE, "mm", bold=True)

    def tabs(self, *labels: str) -> None:
        """Draw a bottom bar whose first tab is the open one."""
        self.box((16, 718, WIDTH - 16, 766), WHITE, radius=24)
        self.box((21, 723, 135, 761), self.color, radius=19)
        for index, label in enumerate(labels):
            self.text(78 + 117 * index, 742, label, 15, MUTED if index else WHITE, "mm")

    def save(self, path: Path) -> None:
        self.image.reduce(REDUCTION).quantize(96).save(path, optimize=True)


def dollars(amount: Decimal) -> str:
    return f"${amount:,.2f}"


def written_date(day: date) -> str:
    return f"{day:%b} {day.day}, {day.year}"


def draw_order(order: Order) -> Screen:
    screen = Screen(order.shop.name, order.shop.color, order.delivered or order.placed)
    screen.disc(CENTER, 146, 26, screen.color)
    screen.line(WHITE, 4, CENTER - 11, 147, CENTER - 3, 155, CENTER + 12, 138)
    screen.text(CENTER, 198, "Order delivered" if order.delivered else "Order confirmed", 23, anchor="mm", bold=True)

    screen.card(228, 310)
    screen.field(253, "Order number", order.number)
    screen.field(285, "Order date", written_date(order.placed))

    top = 322
    bottom = top + 14 + 54 * len(order.items)
    screen.card(top, bottom)
    for index, item in enumerate(order.items):
        y = top + 24 + 54 * index
        screen.text(LEFT, y, item.name, 16)
        screen.text(RIGHT, y, dollars(item.amount), 16, anchor="rm")
        screen.text(LEFT, y + 21, f"{item.quantity} x ${item.price}", 13, MUTED)

    top = bottom + 12
    screen.card(top, top + 132)
    screen.field(top + 25, "Subtotal", dollars(order.subtotal))
    screen.field(top + 56, "Delivery", dollars(order.delivery))
    screen.rule(top + 79)
    screen.text(LEFT, top + 105, "Total", 20, bold=True)
    screen.text(RIGHT, top + 105, dollars(order.total), 20, anchor="rm", bold=True)
    screen.button("Buy again" if order.delivered else "Track package")
    return screen


def draw_health(day: HealthDay) -> Screen:
    screen = Screen("Pacefern Health", HEALTH_COLOR, day.taken)
    screen.heading("Daily summary", f"{day.taken:%A}, {written_date(day.taken)}")

    screen.card(194, 484)
    ring = scaled(CENTER - 115, 224, CENTER + 115, 454)
    screen.draw.arc(ring, 0, 360, RULE, 20 * DRAW_SCALE)
    screen.draw.arc(ring, -90, -90 + 360 * min(day.steps / STEP_GOAL, 1), screen.color, 20 * DRAW_SCALE)
    screen.text(CENTER, 310, "Steps", 17, MUTED, "mm")
    screen.text(CENTER, 351, f"{day.steps:,}", 42, anchor="mm", bold=True)

    hours, minutes = divmod(day.sleep_minutes, 60)
    gauges = [
        (496, "Sleep", f"{hours} h {minutes} min", day.sleep_minutes / 540, "#6a5fd1"),
        (600, "Resting heart rate", f"{day.resting_heart_rate} bpm", day.resting_heart_rate / 120, "#e0526b"),
    ]
    for top, label, value, share, color in gauges:
        screen.card(top, top + 92)
        screen.text(LEFT, top + 32, label, 16, MUTED)
        screen.text(RIGHT, top + 32, value, 21, anchor="rm", bold=True)
        screen.box((LEFT, top + 60, RIGHT, top + 70), RULE, radius=5)
        screen.box((LEFT, top + 60, LEFT + (RIGHT - LEFT) * share, top + 70), color, radius=5)
    screen.tabs("Today", "Trends", "Profile")
    return screen


def draw_payments() -> Screen:
    screen = Screen("Marrowby Bank", BANK_COLOR, datetime(2026, 5, 1, 18, 11))
    screen.heading("Sent payments", "April 2026")
    screen.card(194, 194 + 72 * len(PAYMENTS))
    for index, payment in enumerate(PAYMENTS):
        top = 194 + 72 * index
        if index:
            screen.rule(top)
        screen.text(LEFT, top + 25, payment.payee, 17)
        screen.text(RIGHT, top + 25, dollars(payment.amount), 17, anchor="rm", bold=True)
        screen.text(LEFT, top + 49, written_date(payment.day), 14, MUTED)
    screen.tabs("Payments", "Accounts", "Cards")
    return screen


def draw_chart(chart: Chart) -> Screen:
    screen = Screen("Tillwren", TILL_COLOR, chart.taken)
    screen.heading(chart.title, chart.period)
    screen.card(194, 214 + 94 * len(chart.bars))
    highest = max(chart.bars.values())
    for index, (label, value) in enumerate(chart.bars.items()):
        y = 230 + 94 * index
        screen.text(LEFT, y, label, 17)
        screen.text(RIGHT, y, f"{chart.prefix}{value:,}", 17, anchor="rm", bold=True)
        bar = (LEFT, y + 19, LEFT + (RIGHT - LEFT) * value / highest, y + 53)
        screen.box(bar, screen.color if value == highest else "#bfb1e6", radius=7)
    screen.tabs("Reports", "Checkout", "Menu")
    return screen


def draw_error() -> Screen:
    screen = Screen("Tillwren", TILL_COLOR, datetime(2026, 4, 14, 12, 20))
    screen.disc(CENTER, 230, 44, ALERT_COLOR)
    screen.box((CENTER - 4, 205, CENTER + 4, 239), WHITE, radius=4)
    screen.disc(CENTER, 251, 5, WHITE)
    screen.text(CENTER, 314, "Payment failed", 26, anchor="mm", bold=True)
    screen.text(CENTER, 354, "The card reader could not reach the bank.", 16, MUTED, "mm")
    screen.text(CENTER, 378, "The customer has not been charged.", 16, MUTED, "mm")
    screen.card(420, 534)
    screen.field(445, "Error code", "E-2907")
    screen.field(477, "Reason", "Gateway timed out")
    screen.field(509, "Reader", "Front counter")
    screen.button("Try again")
    return screen


def screens() -> Iterator[tuple[str, Screen]]:
    """Yield every screen with the file name that the messages refer to."""
    for order in ORDERS:
        yield f"order-{order.number.lower()}{'-delivered' if order.delivered else ''}.png", draw_order(order)
    for day in HEALTH_DAYS:
        yield f"health-{day.taken:%Y-%m-%d}.png", draw_health(day)
    for chart in CHARTS:
        yield f"chart-{chart.name}.png", draw_chart(chart)
    yield "list-payments.png", draw_payments()
    yield "error-card-reader.png", draw_error()


if __name__ == "__main__":
    IMAGES.mkdir(parents=True, exist_ok=True)
    for name, screen in screens():
        screen.save(IMAGES / name)
