"""Both papers' experiments, on the user's footage, beside the published figures."""

from knownface_tools.evaluation.dataset import Dataset
from knownface_tools.evaluation.papers import decisions, memory, trees
from knownface_tools.evaluation.papers.frames import Frames
from knownface_tools.evaluation.report import Table


def paper_tables(sets: list[Dataset]) -> list[Table]:
    """The papers' galleries were small, so each set is a gallery of its own here, and the counts are added up."""
    frames = Frames()
    return [*memory.tables(sets, frames), decisions.table(sets), *trees.tables(sets, frames)]
