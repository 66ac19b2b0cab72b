"""A shopping cart."""

prices: list[int] = []
known_total: int | None = None


def add(price: int) -> None:
    prices.append(price)


def clear() -> None:
    prices.clear()


def total() -> int:
    return sum(prices)
