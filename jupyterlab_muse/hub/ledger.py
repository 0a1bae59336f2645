"""Each request's tokens and the administrator's quotas, in SQLite, to outlast a restart."""

import sqlite3
import time
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from pathlib import Path

PERIODS = ("day", "week", "month")

_TABLES = """
pragma journal_mode = wal;
pragma synchronous = normal;
create table if not exists requests (
    id integer primary key, time real, user text, model text, tokens integer, exact integer
);
create index if not exists requests_of_user on requests (user, time);
create index if not exists requests_by_time on requests (time);
create table if not exists quotas (kind text, name text, tokens integer, primary key (kind, name));
create table if not exists members (user text, name text, primary key (user, name));
"""


def span(period: str, now: datetime) -> tuple[datetime, datetime]:
    """The calendar day, week from Monday, or month that holds `now`, in its time zone."""
    start = now.replace(hour=0, minute=0, second=0, microsecond=0, fold=0)
    if period == "day":
        return start, start + timedelta(days=1)
    if period == "week":
        start -= timedelta(days=start.weekday())
        return start, start + timedelta(weeks=1)
    start = start.replace(day=1)
    return start, (start + timedelta(days=31)).replace(day=1)


@dataclass(frozen=True)
class Standing:
    """A user's figures for the current period."""

    user: str
    quota: int
    used: int
    # The part of `used` that no provider reported.
    estimated: int
    requests: int


class Ledger:
    def __init__(self, file: Path, quota: int, period: str, zone: tzinfo) -> None:
        self.default_quota = quota
        self.period = period
        self._zone = zone
        self._db = sqlite3.connect(file)
        self._db.executescript(_TABLES)

    def close(self) -> None:
        self._db.close()

    def span(self) -> tuple[datetime, datetime]:
        return span(self.period, datetime.fromtimestamp(time.time(), self._zone))

    def enter(self, user: str, model: str, tokens: int) -> int:
        """Records a request at an estimate, which stands if the service dies before it ends."""
        with self._db:
            row = (time.time(), user, model, tokens)
            entry = self._db.execute("insert into requests values (null, ?, ?, ?, ?, 0)", row)
        return entry.lastrowid or 0

    def settle(self, entry: int, tokens: int, exact: bool) -> None:
        with self._db:
            row = (tokens, exact, entry)
            self._db.execute("update requests set tokens = ?, exact = ? where id = ?", row)

    def set_groups(self, user: str, groups: Iterable[str]) -> None:
        """The hub names a user's groups only when that user asks for something."""
        with self._db:
            self._db.execute("delete from members where user = ?", (user,))
            self._db.executemany("insert into members values (?, ?)", [(user, g) for g in groups])

    def set_quota(self, kind: str, name: str, tokens: int | None) -> None:
        with self._db:
            self._db.execute("delete from quotas where kind = ? and name = ?", (kind, name))
            if tokens is not None:
                self._db.execute("insert into quotas values (?, ?, ?)", (kind, name, tokens))

    def quotas(self) -> list[tuple[str, str, int]]:
        return self._db.execute("select * from quotas order by kind, name").fetchall()

    def standing(self, user: str) -> Standing:
        """A quota is the user's own, or else the largest of their groups', or else the default."""
        (quota,) = self._db.execute(
            """select coalesce(
                (select tokens from quotas where kind = 'user' and name = :user),
                (select max(tokens) from quotas natural join members
                    where kind = 'group' and user = :user),
                :default
            )""",
            {"user": user, "default": self.default_quota},
        ).fetchone()
        used, estimated, requests = self._db.execute(
            "select total(tokens), total(tokens * (not exact)), count(*) from requests"
            " where user = ? and time >= ?",
            (user, self.span()[0].timestamp()),
        ).fetchone()
        return Standing(user, quota, int(used), int(estimated), requests)

    def standings(self) -> list[Standing]:
        """Of all who have sent a request in this period, the heaviest first."""
        users = self._db.execute(
            "select user from requests where time >= ? group by user order by total(tokens) desc",
            (self.span()[0].timestamp(),),
        ).fetchall()
        return [self.standing(user) for (user,) in users]
