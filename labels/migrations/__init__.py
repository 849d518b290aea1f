"""The migrations, and the names under which a database may have recorded them."""

import pkgutil

FIRST_RELEASE = (
    "0001_initial",
    "0002_spending",
    "0003_gate_on_beliefs",
    "0004_pages_and_panel",
    "0005_first_guidelines",
    "0006_pipelines",
    "0007_first_announcements",
    "0008_erasing_and_the_log",
    "0009_members_in_the_log",
    "0010_tallies_and_search",
    "0011_first_tallies",
    "0012_lighter_imports",
)


def shipped() -> set[str]:
    return {module.name for module in pkgutil.iter_modules(__path__)}


def predates_first_release(applied: set[str]) -> bool:
    return FIRST_RELEASE[0] in applied and FIRST_RELEASE[-1] not in applied


def is_from_later_version(applied: set[str]) -> bool:
    return bool(applied - shipped() - set(FIRST_RELEASE))
