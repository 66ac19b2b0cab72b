import pytest
from fares import change, price


@pytest.mark.parametrize(("ticket", "due"), [("day", 2), ("reduced", 3), ("short", 4)])
def test_one_ticket(ticket, due):
    assert price([ticket]) == due


def test_three_tickets_cost_less():
    assert price(["day"] * 3) == 5


def test_unknown_ticket():
    with pytest.raises(ValueError, match="unknown"):
        price(["night"])


class TestChange:
    def test_exact(self):
        assert change(["day"], 2) == 0

    def test_too_much(self):
        assert change(["day"] * 3, 9) == 4

    def test_too_little(self):
        with pytest.raises(ValueError, match="more to pay"):
            change(["short"], 1)
