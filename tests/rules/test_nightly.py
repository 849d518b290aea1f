import random
from datetime import UTC, datetime, time, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest

from labels.rules.nightly import next_time_of_day

BERLIN = ZoneInfo("Europe/Berlin")


@pytest.mark.parametrize(
    ("now", "expected"),
    [
        ("2027-01-05 01:29", "2027-01-05 01:30"),
        ("2027-01-05 01:30", "2027-01-06 01:30"),
        # The clocks skip 02:30 in March, and show it twice in October.
        ("2027-03-27 12:00", "2027-03-28 01:30"),
        ("2027-10-30 12:00", "2027-10-31 00:30"),
        ("2027-10-31 01:10", "2027-11-01 01:30"),
    ],
)
def test_half_past_two_in_berlin(now, expected):
    now, expected = (datetime.fromisoformat(f"{each}Z") for each in (now, expected))
    assert next_time_of_day(time(2, 30), BERLIN, now) == expected


@pytest.mark.parametrize("zone", ["America/Santiago", "Australia/Lord_Howe", "America/Nuuk", "UTC"])
def test_a_year_has_one_run_a_day_at_any_time(zone):
    chance = random.Random(0)
    for hour in (0, 1, 2, 3, 23):
        at, moments = time(hour, chance.randrange(60)), [datetime(2027, 1, 1, tzinfo=UTC)]
        for _ in range(366):
            moments.append(next_time_of_day(at, ZoneInfo(zone), moments[-1]))
        gaps = {later - earlier for earlier, later in pairwise(moments[1:])}
        assert timedelta(hours=23) <= min(gaps) <= max(gaps) <= timedelta(hours=25)
