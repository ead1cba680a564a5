from pathlib import Path

import nbformat
from helpers import values
from nbclient import NotebookClient

import demur

NOTEBOOKS = sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))

# What each notebook's prose says that its cells will show.
EXPECTED = {
    "1-tour": ["Ines lives in Faro", "Does Gangway run in Dublin or in Stockholm?", "Ines sees []", "peanuts"],
    "2-disputes-and-time": [
        "valid_at='2024-04-15': ['Tomas lives in Lisbon']",
        "known_at='2024-04-15': ['Tomas lives in Berlin']",
        "2024-06-10 {'Bergen': 'disputed', 'Oslo': 'disputed'}",
        "may not resolve",
    ],
    "3-cypher-and-networkx": ["'person': 'Tomas'", "Stockholm", "['Beacon', 'Gangway', 'Northsail']"],
}


def test_the_sample_story_has_one_of_everything():
    with demur.sample() as memory:
        assert values(memory, "works_at", "Tomas") == ["Northsail"]
        assert values(memory, "lives_in", "Tomas", valid_at="2024-04-15") == ["Lisbon"]
        assert values(memory, "lives_in", "Tomas", known_at="2024-04-15") == ["Berlin"]
        assert [claim.status for claim in memory.history("Beacon", "written_in")] == ["retracted", "active"]
        assert len(memory.conflicts()) == 2 and memory.conflicts("resolved")[0].resolution.by == "Ines"
        [new] = memory.add("I like figs.").claims
        assert new.recorded_at.date().isoformat() > "2025-03"


def test_the_notebooks_run(tmp_path):
    """They share one kernel, with its names cleared in between, so that the models are loaded once."""
    notebooks = {path.stem: nbformat.read(path, as_version=4) for path in NOTEBOOKS}
    assert notebooks.keys() == EXPECTED.keys()
    together = nbformat.v4.new_notebook()
    for notebook in notebooks.values():
        assert not any(cell.get("outputs") for cell in notebook.cells), "clear the outputs before committing"
        together.cells += [nbformat.v4.new_code_cell("%reset -f"), *notebook.cells]
    NotebookClient(together, kernel_name="python3", resources={"metadata": {"path": tmp_path}}).execute()
    assert "Keep: Beacon" in str(together.metadata.widgets)
    for name, notebook in notebooks.items():
        outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
        # A view that raises is reported as an output, and fails no cell.
        assert [output for output in outputs if output.output_type == "error"] == []
        text = "\n".join(output.get("text") or output.data["text/plain"] for output in outputs)
        assert [part for part in EXPECTED[name] if part not in text] == []
