"""When the next nightly run is due."""

from datetime import UTC, datetime, time, timedelta, tzinfo


def next_time_of_day(at: time, zone: tzinfo, now: datetime) -> datetime:
    """The first moment after `now` at which the zone's clocks show this time.

    A time that the clocks skip comes an hour later, and one that they repeat comes once.
    """
    today = now.astimezone(zone).date()
    days = (today + timedelta(days=ahead) for ahead in (-1, 0, 1))
    # In UTC, because two times of one zone are compared by what its clocks show.
    moments = (datetime.combine(day, at, zone).astimezone(UTC) for day in days)
    return next(moment for moment in moments if moment > now)
