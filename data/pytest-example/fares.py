"""A ticket machine's prices, as something small to measure."""

PRICES = {"day": 2, "reduced": 3, "short": 4}


def price(tickets: list[str]) -> int:
    total = 0
    for ticket in tickets:
        if ticket not in PRICES:
            raise ValueError(f"unknown ticket: {ticket}")
        total += PRICES[ticket]
    if len(tickets) >= 3:
        total -= 1
    return total


def change(tickets: list[str], paid: int) -> int:
    due = price(tickets)
    if paid < due:
        raise ValueError(f"{due - paid} more to pay")
    return paid - due
