"""Lets a user's requests through while their quota lasts, and charges each."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass, field

from ..upstream import ForwardError, Silence
from .ledger import Ledger
from .meter import Meter

# Of one user, under way or waiting. A resumed run may ask for 15 answers at once.
MOST_AT_ONCE = 32


@dataclass
class _Traffic:
    present: int = 0
    # What each request under way may still add to the estimate that the ledger has of it.
    held: dict[int, int] = field(default_factory=dict)
    settled: asyncio.Event = field(default_factory=asyncio.Event)


class Quota:
    """A request starts only if the quota would outlast all those under way, at their longest.

    So a user overruns it by one request at most, however many they send at once.
    """

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._traffic: defaultdict[str, _Traffic] = defaultdict(_Traffic)

    async def charge(
        self, user: str, model: str, meter: Meter, answer: AsyncGenerator[bytes, None]
    ) -> AsyncGenerator[bytes, None]:
        """Yields `answer`, which is not started unless the user has tokens left."""
        traffic = self._traffic[user]
        await self._room_for(user, traffic)
        estimate, _ = meter.total()
        entry = self._ledger.enter(user, model, estimate)
        traffic.held[entry] = meter.most - estimate
        traffic.present += 1
        answered = refused = False
        try:
            async with aclosing(answer):
                async for events in answer:
                    answered = True
                    meter.feed(events)
                    yield events
        except ForwardError as error:
            refused = not answered and not isinstance(error, Silence)
            raise
        finally:
            traffic.present -= 1
            del traffic.held[entry]
            traffic.settled.set()
            self._ledger.settle(entry, *((0, True) if refused else meter.total()))

    async def _room_for(self, user: str, traffic: _Traffic) -> None:
        if traffic.present >= MOST_AT_ONCE:
            raise ForwardError(429, {"message": "You have too many requests under way."})
        while True:
            standing = self._ledger.standing(user)
            if standing.used + sum(traffic.held.values()) < standing.quota:
                return
            if not traffic.held or standing.quota == 0:
                raise self._refusal(standing.quota)
            # The requests under way will most likely cost less than is held for them.
            traffic.settled.clear()
            traffic.present += 1
            try:
                await traffic.settled.wait()
            finally:
                traffic.present -= 1

    def _refusal(self, quota: int) -> ForwardError:
        if quota == 0:
            message = (
                "Your administrator has given you no tokens for models. "
                "Ask for some, or use the built-in analyst, which needs none."
            )
            return ForwardError(402, {"type": "muse_setup", "message": message})
        message = f"You have used up your allowance of {quota:,} tokens a {self._ledger.period}."
        resets = self._ledger.span()[1].timestamp()
        # Unlike 429, no client takes this status as a reason to try again.
        return ForwardError(402, {"type": "muse_quota", "message": message, "resets": resets})
