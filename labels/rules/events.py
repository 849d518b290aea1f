"""The events that other systems get, and how often a webhook is tried."""

from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from enum import StrEnum


class Topic(StrEnum):
    FINAL = "label.final"
    CHANGED = "label.changed"
    WITHDRAWN = "label.withdrawn"
    RUN = "run.finished"
    RESTORED = "feed.restored"


LABEL_TOPICS = (Topic.FINAL, Topic.CHANGED, Topic.WITHDRAWN)
# Every webhook is told of a restore, in a shape that a receiver of label changes passes over.
OPTIONAL_TOPICS = (*LABEL_TOPICS, Topic.RUN)

# The wait after each failed attempt. They add up to three days.
RETRY_AFTER = (
    *(timedelta(seconds=count) for count in (5, 30)),
    *(timedelta(minutes=count) for count in (5, 30)),
    *(timedelta(hours=count) for count in (2, 5, 10, 14, 20, 24)),
)
_LONGEST_REST = timedelta(minutes=5)
_LONGEST_ASKED_WAIT = timedelta(hours=24)


def topic_of(before: int | None, after: int | None) -> Topic | None:
    """The kind of event for a change of final label. A provisional label counts as none."""
    if before == after:
        return None
    return Topic.FINAL if before is None else Topic.WITHDRAWN if after is None else Topic.CHANGED


def retry_delay(attempts: int) -> timedelta | None:
    """The wait before the next attempt, or None once the event is given up."""
    return RETRY_AFTER[attempts - 1] if attempts <= len(RETRY_AFTER) else None


def rest_after(failed_rounds: int) -> timedelta:
    """How long to leave a failing receiver alone, so that its backlog is not sent in vain."""
    return min(timedelta(seconds=2 ** min(failed_rounds, 10)), _LONGEST_REST)


def wait_asked_by(retry_after: str, now: datetime) -> timedelta:
    """Read a Retry-After header, which has seconds or a date. Anything else means no wait."""
    try:
        if retry_after.strip().isdecimal():
            wait = timedelta(seconds=int(retry_after.strip()[:10]))
        else:
            date = parsedate_to_datetime(retry_after)
            wait = date.replace(tzinfo=date.tzinfo or UTC) - now
    except ValueError, OverflowError:
        return timedelta()
    return min(max(wait, timedelta()), _LONGEST_ASKED_WAIT)
