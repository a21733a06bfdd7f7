from datetime import UTC, datetime

import pytest

from streamsent.posts.times import read_time

INSTANT = datetime(2025, 3, 14, 13, tzinfo=UTC)
SECONDS = 1741957200


@pytest.mark.parametrize(
    "value",
    [
        *(SECONDS * 1000**power for power in range(4)),
        *(str(SECONDS * 1000**power) for power in range(4)),
        float(SECONDS),
        "1741957200.0",
        "2025-03-14T13:00:00Z",
        "2025-03-14t13:00:00z",
        "2025-03-14T14:00:00.000+0100",
        "2025-03-14T13:00:00.000000000Z",
        "2025-03-14 05:00:00 -0800",
        " 2025-03-14 13:00 ",
        "2025-03-14 13:00:00 UTC",
        "2025-03-14T14:00+01:00[Europe/Paris]",
        "2025/03/14 13:00:00",
        "2025/3/14 1:00 PM",
        "20250314T130000Z",
        "20250314130000",
        "Fri Mar 14 13:00:00 +0000 2025",
        "Fri Mar 14 06:00:00 PDT 2025",
        "Fri, 14 Mar 2025 13:00:00 GMT",
        "Fri Mar 14 2025 14:00:00 GMT+0100 (Central European Standard Time)",
        "March 14, 2025 at 1:00 PM",
        "Mar 14, 2025 · 1:00 PM UTC",
        "14-Mar-25 13:00",
        "14/03/2025 13:00",
        "3/14/25 1:00:00 PM",
        "3/14/2025, 9:00 AM EDT",
        "14.03.2025 13:00",
        "45730.541666667",
    ],
)
def test_one_instant_however_it_is_written(value):
    time = read_time(value)
    assert (time, time.tzinfo) == (INSTANT, UTC)


@pytest.mark.parametrize(
    "value",
    [
        *("soon", "13:00", "March 14", "March 2025", "2025-13-01", "1969-12-31", "04/03/2025"),
        *("2025-03-14 13:00 XYZ", "9999-12-31T23:59:59-01:00", "1" * 99, "1e999", "²"),
        *(-1, 7, 10**30, float("nan"), True, None),
    ],
)
def test_no_time_is_made_up(value):
    assert read_time(value) is None


def test_the_order_settles_an_ambiguous_date():
    assert read_time("04/03/2025", day_first=True) == datetime(2025, 3, 4, tzinfo=UTC)
    assert read_time("04/03/2025", day_first=False) == datetime(2025, 4, 3, tzinfo=UTC)
    assert read_time("04.03.2025") == datetime(2025, 3, 4, tzinfo=UTC)
