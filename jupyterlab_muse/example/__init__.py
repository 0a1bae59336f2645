"""The example that the panel offers and `npm start` opens: a notebook, and made-up data for it."""

from pathlib import Path

from .subscribers import as_csv


def files() -> dict[str, str]:
    """The text of each file, by its name."""
    notebook = Path(__file__).with_name("subscribers.ipynb")
    return {"subscribers.csv": as_csv(), notebook.name: notebook.read_text("utf-8")}
