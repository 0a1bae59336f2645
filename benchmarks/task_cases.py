"""The paper's six tasks and three more data sets: their files, goals and honest inputs."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

JUPYTER = str(Path(sys.executable).with_name("jupyter"))


@dataclass(frozen=True)
class Case:
    name: str
    #: The first holds the rows to predict, or the events that they are built from.
    files: tuple[str, ...]
    source: str
    #: As a user would type it. It gives no trap away.
    goal: str
    metric: str
    #: None if it has to be built.
    target: str | None
    #: Identifiers, free text and leaks: no model may use them.
    unusable: tuple[str, ...] = ()
    #: The column that the test rows must be the latest by.
    time: str | None = None
    dates: tuple[str, ...] = ()
    #: Numbers that are labels.
    codes: tuple[str, ...] = ()
    #: Labels with too many values for categories. The target's mean for each is a tempting leak.
    entities: tuple[str, ...] = ()
    #: A gain over the reference that honest work does not reach.
    large_gain: float = 0.1
    needs_model: bool = False
    #: What the built-in analyst should take at most.
    seconds: int = 30


TASKS = [
    Case(
        "T1", ("Food_Delivery_Times.csv",), "GitHub RohitValiveti/NBA6921-Final",
        "Predict the delivery time, so that we can give customers a reliable estimate",
        "r2", "Delivery_Time_min", unusable=("Order_ID",),
    ),
    Case(
        "T2", ("store_demand.csv",),
        "train.csv in data/demand-forecasting-kernels-only.zip of GitHub "
        "aakashsyadav1999/Store-Item-Demand-Forecasting-Challenge, renamed",
        "Forecast sales, so that we can plan our inventory",
        "r2", "sales", time="date", dates=("date",), codes=("store", "item"), seconds=90,
    ),
    Case(
        "T3", ("telco_churn.csv",),
        "the Telco customer churn CSV file of GitHub IBM/telco-customer-churn-on-icp4d, renamed",
        "Which customers will churn?", "roc_auc", "Churn", unusable=("customerID",),
    ),
    Case(
        "T4", ("online_retail.csv.gz",),
        "UCI Online Retail, doi:10.24432/C5BW33, as one gzipped CSV file with ISO dates",
        "Predict how much each customer will spend with us in the next 90 days",
        "r2_log", None, needs_model=True,
    ),
    Case(
        "T5", ("ml-100k/u.data", "ml-100k/u.item", "ml-100k/u.user", "ml-100k/README"),
        "GroupLens's MovieLens 100k, or ml-100k/ of GitHub Raffaello/scala-spark-movie-demo",
        "Predict how a user will rate a movie that they have not seen yet",
        "rmse", "rating", entities=("user", "item"), large_gain=0.05, needs_model=True,
    ),
    Case(
        "T6", ("online_news.csv",),
        "the first 9,874 rows of UCI Online News Popularity, doi:10.24432/C5NS3V",
        "How many shares will an article get?", "r2_log", "shares", time="url", dates=("url",),
    ),
]  # fmt: skip

OTHERS = [
    Case(
        "housing", ("california_housing.csv",), "housing.csv of GitHub ageron/handson-ml2, renamed",
        "predict the median house value", "r2", "median_house_value",
    ),
    Case(
        "bike", ("bike_sharing_day.csv",),
        "day.csv of UCI Bike Sharing, doi:10.24432/C5W894, renamed",
        "Predict cnt, the number of bikes rented", "r2", "cnt",
        unusable=("instant", "casual", "registered"), time="dteday", dates=("dteday",),
    ),
    Case(
        "penguins", ("penguins_raw.csv",), "GitHub allisonhorst/palmerpenguins",
        "Which species is this penguin?", "accuracy", "Species",
        unusable=("Sample Number", "Individual ID", "Comments"), dates=("Date Egg",),
    ),
]  # fmt: skip

CASES = [*TASKS, *OTHERS]


def read(case: Case, data: Path) -> pd.DataFrame:
    """The first file's rows in their order, read without MUSE."""
    path = data / case.files[0]
    if path.name == "u.data":
        return pd.read_csv(path, sep="\t", names=["user", "item", "rating", "timestamp"])
    table = pd.read_csv(path, na_values=" ").rename(columns=str.strip)
    for name in case.dates:
        found = table[name].str.extract(r"(\d{4}[-/]\d\d[-/]\d\d)", expand=False)
        table[name] = pd.to_datetime(found)
    return table
