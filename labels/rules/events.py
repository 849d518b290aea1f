"""What is announced to other systems, and how often a webhook is tried."""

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
    """From an item's final labels. One that is provisional counts as none."""
    if before == after:
        return None
    return Topic.FINAL if before is None else Topic.WITHDRAWN if after is None else Topic.CHANGED


def retry_delay(attempts: int) -> timedelta | None:
    """None once it is given up."""
    return RETRY_AFTER[attempts - 1] if attempts <= len(RETRY_AFTER) else None


def rest_after(failed_rounds: int) -> timedelta:
    """A receiver that is down is not sent its whole backlog only to fail on each."""
    return min(timedelta(seconds=2 ** min(failed_rounds, 10)), _LONGEST_REST)


def wait_asked_by(retry_after: str, now: datetime) -> timedelta:
    """A Retry-After header has seconds or a date. Anything else asks for no wait."""
    try:
        if retry_after.strip().isdecimal():
            wait = timedelta(seconds=int(retry_after.strip()[:10]))
        else:
            date = parsedate_to_datetime(retry_after)
            wait = date.replace(tzinfo=date.tzinfo or UTC) - now
    except ValueError, OverflowError:
        return timedelta()
    return min(max(wait, timedelta()), _LONGEST_ASKED_WAIT)
