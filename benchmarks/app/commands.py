"""The commands, each with its start."""

from benchmarks.app.measuring import Figures
from tests.sites import Site

# With more items, the other formats and the upkeep would add half an hour, and show nothing new.
MOST_FOR_ALL = 100_000
MOST_TO_REPLAY = 10_000


def time_files(site: Site, count: int, figures: Figures) -> None:
    """This leaves the project filled, with a run in force."""
    figures.command("import_items", site, "import_items", "p", "items.csv", memory=True)
    figures.command("import_reviews", site, "import_reviews", "p", "reviews.csv", memory=True)
    figures.command("retrain", site, "retrain", "p", memory=True)
    indexing = "from labels.actions.jobs.dispatch import *; run_job(1, 'index')"
    figures.command("the search index", site, "shell", "--command", indexing)
    figures.command("export_reviews, CSV", site, "export_reviews", "p", "-o", "r.csv", memory=True)
    for ending in ("jsonl", "csv", "parquet", "xlsx")[: 4 if count <= MOST_FOR_ALL else 1]:
        name = f"labels.{ending}"
        figures.command(
            f"export_labels, {ending}", site, "export_labels", "p", "-o", name, memory=True
        )
        if count <= MOST_FOR_ALL:
            figures.command(
                f"import_items --dry-run, {ending}", site, "import_items", "p", name, "--dry-run"
            )


def time_upkeep(site: Site, count: int, figures: Figures) -> None:
    """With the app stopped."""
    figures.command("predict", site, "predict", "model.skops", "items.csv", "-o", "predicted.csv")
    figures.command("add_user", site, "add_user", "new", "--project", "p", "--role", "reviewer")
    figures.command("set_field", site, "set_field", "p", "text", "--shown")
    figures.command("erase_items", site, "erase_items", "p", "t3")
    figures.command("backup", site, "backup", "all.zip")
    figures.command("restore", site, "restore", "all.zip", "--overwrite")
    if count <= MOST_TO_REPLAY:
        (votes := site.folder / "votes").mkdir()
        (votes / "items.csv").symlink_to(site.folder / "items.csv")
        (votes / "votes.csv").symlink_to(site.folder / "reviews.csv")
        figures.command("replay, gated", site, "replay", votes, "--flow", "gated", "-o", "r.csv")
