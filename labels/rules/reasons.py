"""The stored names of the rules behind an item's state, its route and its history."""

from enum import StrEnum


class Reason(StrEnum):
    """Why an item is in its present state."""

    NEEDS_REVIEW = "needs_review"
    ONE_REVIEW = "one_review"
    MAJORITY = "majority"
    TIE = "tie"
    NO_REVIEWER = "no_reviewer"
    IMPORTED = "imported"
    EXPERT = "expert"
    REQUESTED = "requested"
    # It has no content and no final label, so nobody can label it.
    ERASED = "erased"
    # The adaptive flow.
    WEIGHED = "weighed"
    FURTHER = "further"
    CONFIDENT = "confident"
    BUDGET_SPENT = "budget_spent"
    EXHAUSTED = "exhausted"
    # The verify flow.
    WITH_PANEL = "with_panel"
    PANEL_CLOSED = "panel_closed"
    VERDICT = "verdict"


class Route(StrEnum):
    """The path that an item takes through its flow. It is chosen once, and outlasts the state."""

    BUDGET = "weighed"
    PANEL = "with_panel"
    # The gate's choices for a first answer. Each is also the item's reason until its next step.
    KEPT = "kept"
    RESTRICTED = "restricted"
    DOUBTED = "doubted"
    ALWAYS_SECOND = "always_second"
    UNGATED = "ungated"
    UNGATED_CHOSEN = "ungated_chosen"
    AUDIT = "audit"
    AUDIT_OF_KEPT = "audit_of_kept"
    AUDIT_OF_DISPUTED = "audit_disputed"


class Remark(StrEnum):
    """An entry in an item's history that leaves its state as it is."""

    VOIDED = "voided"
    GOLD = "gold"
    NOT_GOLD = "not_gold"
    REFERRED = "referred"
    PASSED_ON = "passed_on"
    SENT_BACK = "sent_back"
    SUSPECTED = "suspected"
    MERGED = "merged"
    ERASURE = "erasure"


AUDIT_ROUTES = (Route.AUDIT, Route.AUDIT_OF_KEPT, Route.AUDIT_OF_DISPUTED)
# Neither the model nor the first answer chose these items for further review, so they are a
# fair sample. None is an item that never met the gate.
UNBIASED_ROUTES = (None, Route.UNGATED, *AUDIT_ROUTES)


def is_fully_reviewed(reviews: int, slots: int, route: str | None) -> bool:
    """Whether the item had the full flow by chance, and so belongs to a fair sample."""
    return reviews == slots >= 2 and (route or None) in UNBIASED_ROUTES


def stored_reason(value: str) -> Reason | Route:
    return Reason(value) if value in Reason else Route(value)
