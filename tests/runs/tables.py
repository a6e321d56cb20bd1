from dataclasses import replace
from pathlib import Path

from core.data.tables import read_sheet, understand
from core.data.tabular import Problem

ROWS = 90


def offer_shop(session):
    """A small table of the visitor's own, with a price to predict."""
    file = Path(__file__).with_name("released") / "shop.csv"
    table = understand(read_sheet(file.read_bytes(), file.name))
    problem = Problem.of(table.frame, "price", ["area", "age", "town", "sold"])
    return session.offer_table("shop", "price", lambda: replace(problem, columns=table.columns))
