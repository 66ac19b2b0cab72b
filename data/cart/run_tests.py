"""Run the named tests one after another and print the state, or with --table FILE each alone."""

import importlib
import sys

import cart


def test_add():
    count = len(cart.prices)
    cart.add(2)
    assert len(cart.prices) == count + 1


def test_total():
    cart.clear()
    cart.add(3)
    assert cart.total() == 3


def test_clear():
    cart.prices.append(1)
    cart.clear()
    assert cart.total() == 0


# coverage.py knows the tests by these names.
TESTS = {f"__main__.{test.__name__}": test for test in [test_add, test_total, test_clear]}


def state():
    return {"prices": len(cart.prices), "known_total": cart.known_total}


if sys.argv[1:2] == ["--table"]:
    rows = [["test", *state()], ["initial", *state().values()]]
    for name, test in TESTS.items():
        importlib.reload(cart)
        test()
        rows.append([name, *state().values()])
    with open(sys.argv[2], "w") as file:
        file.writelines(",".join(map(str, row)) + "\n" for row in rows)
else:
    for name in sys.argv[1:]:
        TESTS[name]()
    print(*(f"{name}={value}" for name, value in state().items()), sep="\n")
