"""Calendar jobs, and long timers over restarts. The kit's clock starts on Tuesday 2023-11-14 at 22:13:20 UTC."""

import asyncio
import os
import subprocess
import sys
from datetime import UTC, date, datetime

import pytest

from reynard import ConfigError, RoomExtension, ZoneExtension, daily, event, weekly
from reynard.extension.errors import ExtensionError
from reynard.extension.schedules import Schedule
from reynard.features.nodes import OtherNodes

HOUR, DAY = 3600, 86400


def clockOf(seconds):
    return datetime.fromtimestamp(seconds, UTC).strftime("%m-%d %H:%M")


@pytest.fixture
def runs():
    return []


@pytest.fixture
def jobAt(runs):
    def make(schedule, seconds=0, failures=0):
        class Jobs(ZoneExtension):
            @schedule
            async def work(self, day: date):
                runs.append(f"{clockOf(self.api.now())} for {day.day}")
                await asyncio.sleep(seconds)
                if len(runs) <= failures:
                    raise ValueError("broken")

        return Jobs

    return make


def test_a_job_runs_at_its_local_time(reynardServer, jobAt, runs):
    reynardServer(jobAt(daily("04:00", timeZone="Europe/Oslo"))).advance(2 * DAY)
    assert runs == ["11-15 03:00 for 15", "11-16 03:00 for 16"]


def test_a_weekly_job_runs_once_after_three_weeks_of_downtime_and_then_on_its_day(reynardServer, jobAt, runs):
    server = reynardServer(jobAt(weekly("Monday", "9:30")))
    server.restart(downtime=25 * DAY)
    server.restart(crash=True)
    server.advance(2 * DAY)
    assert runs == ["12-09 22:13 for 4", "12-11 09:30 for 11"]


@pytest.mark.parametrize(
    ("timeZone", "at", "first", "times"),
    [
        ("Europe/Oslo", "02:30", date(2024, 3, 30), ["03-30 01:30", "03-31 01:30", "04-01 00:30"]),
        ("Europe/Oslo", "02:30", date(2024, 10, 26), ["10-26 00:30", "10-27 00:30", "10-28 01:30"]),
        # The skipped hour ends at midnight, so that Saturday's run falls on Sunday.
        ("America/Nuuk", "23:30", date(2024, 3, 29), ["03-30 01:30", "03-31 01:30", "04-01 00:30"]),
    ],
    ids=["skipped", "twice", "skippedIntoTheNextDay"],
)
def test_each_day_has_one_run_when_the_clocks_change(reynardServer, jobAt, runs, timeZone, at, first, times):
    server = reynardServer(jobAt(daily(at, timeZone=timeZone)))
    server.restart(downtime=Schedule(None, at, timeZone).timeOn(first) - HOUR - server.now())
    runs.clear()
    server.advance(2.5 * DAY)
    assert [run[:11] for run in runs] == times


def test_setting_the_clock_neither_repeats_a_run_nor_loses_one(reynardServer, jobAt, runs):
    server = reynardServer(jobAt(daily("23:00")))
    server.advance(HOUR)
    server.loop.stepWallClock(-2 * HOUR)
    server.advance(3 * HOUR)
    assert runs == ["11-14 23:00 for 14"]
    server.loop.stepWallClock(365 * DAY)
    server.advance(61)
    assert len(runs) == 2
    server.loop.stepWallClock(-365 * DAY)
    server.advance(DAY)
    assert runs[2:] == ["11-15 23:00 for 15"]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("22:30", "23:30", ["11-14 22:30 for 14", "11-15 23:30 for 15"]),
        ("23:30", "22:30", ["11-14 23:13 for 14", "11-15 22:30 for 15"]),
    ],
)
def test_a_changed_time_keeps_one_run_a_day(reynardServer, jobAt, runs, before, after, expected):
    server = reynardServer(jobAt(daily(before)))
    server.advance(HOUR)
    server.reload(jobAt(daily(after)))
    server.advance(DAY + HOUR)
    assert runs == expected


def test_a_job_that_a_reload_removes_stops(reynardServer, jobAt, runs):
    server = reynardServer(jobAt(daily("23:00")))
    server.reload(jobAt(lambda method: method))
    server.advance(HOUR)
    assert runs == []


@pytest.mark.parametrize(("failures", "count"), [(1, 2), (3, 3)])
def test_a_failing_job_is_tried_three_times_and_again_the_next_day(reynardServer, jobAt, runs, caplog, failures, count):
    server = reynardServer(jobAt(daily("23:00"), failures=failures))
    server.advance(DAY + HOUR)
    assert runs == [*(f"11-14 23:0{minute} for 14" for minute in range(count)), "11-15 23:00 for 15"]
    assert len(server.takeErrors()) == failures
    assert ("is given up for 2023-11-14" in caplog.text) == (failures == 3)


@pytest.mark.parametrize(
    ("interruption", "node", "again"),
    [
        ("reload", "", []),
        ("stop", "", []),
        ("crash", "", ["11-14 23:00 for 14"]),
        ("crash", "n", ["11-14 23:02 for 14"]),
    ],
)
def test_only_a_crash_makes_a_job_run_again(reynardServer, jobAt, runs, monkeypatch, interruption, node, again):
    monkeypatch.setattr(OtherNodes, "id", node)
    server = reynardServer(jobAt(daily("23:00"), seconds=2))
    server.runUntil(lambda: bool(runs))
    server.reload() if interruption == "reload" else server.restart(crash=interruption == "crash")
    server.advance(HOUR)
    assert runs == ["11-14 23:00 for 14", *again]


def test_a_job_waits_for_the_store_and_is_not_repeated_because_of_it(reynardServer, jobAt, runs):
    server = reynardServer(jobAt(daily("23:00"), seconds=2))
    server.store.isFailing = True
    server.advance(HOUR)
    server.store.isFailing = False
    server.runUntil(lambda: bool(runs))
    server.store.isFailing = True
    server.advance(HOUR)
    server.store.isFailing = False
    server.advance(10)
    server.restart()
    assert runs == ["11-14 23:13 for 14"]


@pytest.mark.parametrize(
    ("schedule", "words"),
    [
        (daily("24:00"), 'from "00:00" to "23:59", not \'24:00\''),
        (daily("4pm"), "not '4pm'"),
        (daily(400), "not 400"),
        (daily("04:00", timeZone="Europe/Olso"), "Did you mean 'Europe/Oslo'"),
        (daily("04:00", timeZone="../etc"), "timeZone is a name"),
        (daily("04:00", timeZone="Europe"), "timeZone is a name"),
        (weekly("mondy", "04:00"), "Did you mean 'monday'"),
        (lambda method: daily("04:00")(daily("16:00")(method)), "one schedule"),
    ],
)
def test_a_mistake_stops_the_load(reynardServer, jobAt, schedule, words):
    with pytest.raises((ConfigError, ExtensionError), match=rf"test_jobs.py:\d+: .*work: .*{words}"):
        reynardServer(jobAt(schedule))


def test_a_room_cannot_have_a_job(reynardServer):
    class Table(RoomExtension):
        @daily("04:00")
        def work(self): ...

    with pytest.raises((ConfigError, ExtensionError), match="only a zone extension"):
        reynardServer(Table)


@pytest.mark.parametrize("hook", ["start", "serverReady"])
def test_a_daily_timer_fires_on_a_server_that_restarts_more_often(reynardServer, runs, hook):
    class Timed(ZoneExtension):
        def start(self):
            if hook == "start":
                self.api.every(DAY, self.work)

        @event
        def serverReady(self, ready):
            if hook == "serverReady":
                self.api.every(DAY, self.work)

        def work(self):
            runs.append(clockOf(self.api.now()))

    server = reynardServer(Timed)
    for crash in (False, True) * 3:
        server.advance(10 * HOUR)
        server.reload()
        server.restart(crash=crash)
    assert runs == ["11-15 22:13", "11-16 22:13"]
    server.restart(downtime=5 * DAY)
    server.advance(HOUR)
    assert runs[2:] == ["11-22 10:13"]


@pytest.mark.parametrize("isDurable", [False, True])
def test_a_long_timer_that_a_restart_would_lose_is_logged(reynardServer, caplog, isDurable):
    class Table(RoomExtension):
        durable = isDurable

        def start(self):
            self.api.every(DAY, self.work)

        def work(self): ...

    reynardServer(Table)
    assert ("every(86400), which begins anew at each restart" in caplog.text) != isDurable


def test_time_zones_are_known_on_a_system_that_has_none():
    program = "from reynard import daily; daily('04:00', timeZone='Europe/Oslo')"
    subprocess.run([sys.executable, "-c", program], env={**os.environ, "PYTHONTZPATH": ""}, check=True)
