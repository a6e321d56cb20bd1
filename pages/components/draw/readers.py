"""The networks that a visitor can ask: the shipped one, their runs, and their corrected copies."""

from dataclasses import dataclass

from core.digits.reader import shipped_network
from core.digits.tuning import Copy
from core.records import Network
from core.runs.copies import Original
from core.runs.session import Session
from pages.components.shell.navigation import short_id

SHIPPED, SHIPPED_NAME = "shipped", "Shipped network"


@dataclass(frozen=True)
class Reader:
    """It is also asked between script runs, so nothing here may use Streamlit."""

    mine: Session
    name: str
    run: str = ""  # the id of the run that it is, or is a copy of
    copy: Copy | None = None

    def network(self) -> Network | None:
        return self.mine.copies.network(self.copy) if self.copy else self.original().network

    def original(self) -> Original:
        if not self.run:
            return Original("", SHIPPED_NAME, shipped_network())
        if run := self.mine.run(self.run):
            return Original(run.id, run.name, self.mine.network(run))
        return Original(self.run, self.copy.name if self.copy else self.name, None)

    def is_training(self) -> bool:
        return not self.copy and any(run.id == self.run for run in self.mine.active())

    def why_silent(self) -> str:
        """For a reader that has no network."""
        if self.copy or not (run := self.mine.run(self.run)):
            return "It has been deleted."
        return "Its weights overflowed." if run.exploded else "It has no weights yet."


def readers(mine: Session) -> dict[str, Reader]:
    """By the name that a link gives them."""
    runs = {run.id: run for run in mine.runs() if "digits" in run.source.spec.traits}
    found = {SHIPPED: Reader(mine, SHIPPED_NAME)}
    for id, copy in mine.copies.all().items():
        name = runs[copy.run].name if copy.run in runs else f"{copy.name} (deleted)"
        found[id] = Reader(
            mine, f"Your copy of {name}" if copy.run else "Your copy", copy.run, copy
        )
    usable = (run for run in runs.values() if not run.exploded)
    return found | {short_id(run): Reader(mine, run.name, run.id) for run in usable}
