"""The example's data: made-up subscribers of a meal-kit service, the same on every run."""

import csv
import io
import math
import random

ROWS = 2000
PLAN_PRICES = {"Monthly": 64, "Quarterly": 58, "Yearly": 51}
PLAN_RISKS = {"Monthly": 0.9, "Quarterly": 0.0, "Yearly": -1.1}


def subscriber(number: int, rng: random.Random) -> dict[str, object]:
    plan = rng.choices(list(PLAN_PRICES), weights=[5, 3, 2])[0]
    months = min(60, 1 + int(rng.expovariate(1 / 16)))
    late = sum(rng.random() < 0.12 for _ in range(10))
    rating = min(5.0, max(1.0, rng.gauss(4.1 - 0.2 * late, 0.6)))
    risk = -1.3 + PLAN_RISKS[plan] - 0.05 * months + 0.55 * late - 0.8 * (rating - 4)
    return {
        "subscriber_id": f"S{number:05}",
        "plan": plan,
        "region": rng.choice(["North", "South", "East", "West"]),
        "months_subscribed": months,
        "weekly_price": round(PLAN_PRICES[plan] * rng.uniform(0.8, 1.5), 2),
        "late_deliveries": late,
        # Not everyone rates their meals, which leaves the analysis some gaps to deal with.
        "average_rating": round(rating, 1) if rng.random() > 0.08 else "",
        "cancelled": "Yes" if rng.random() < 1 / (1 + math.exp(-risk)) else "No",
    }


def as_csv() -> str:
    rng = random.Random(7)
    rows = [subscriber(number, rng) for number in range(1, ROWS + 1)]
    text = io.StringIO()
    writer = csv.DictWriter(text, fieldnames=list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()
