"""The published study: its pages quote what its tidy tables hold."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tests.commands import ROOT

RESULTS = ROOT / "docs/results"


def ratio(sweep, side, baseline, metric):
    """The geometric mean and its interval, over the tables where the sides differ."""
    scores = pd.read_csv(RESULTS / sweep / "strategies.csv.gz").query("business_metric == @metric")
    logs = np.log(scores.pivot_table("score", ["dataset", "fold"], "strategy"))
    by_table = (logs[side] - logs[baseline]).groupby("dataset").mean().loc[lambda each: each != 0]
    return np.exp([by_table.mean(), *stats.ttest_1samp(by_table, 0).confidence_interval()])


@pytest.mark.parametrize("sweep", ["regression", "noise"])
@pytest.mark.parametrize("pair", [("prescribed", "matched"), ("recentred", "matched_recentred")])
@pytest.mark.parametrize("metric", ["mae", "rmse"])
def test_the_fixed_comparisons_follow_from_the_tidy_tables(sweep, pair, metric):
    quoted = "{:.3f} ({:.3f} to {:.3f})".format(*ratio(sweep, *pair, metric))
    assert quoted in (RESULTS / "README.md").read_text()
    assert quoted in (RESULTS / sweep / "report.md").read_text()


def test_the_readme_quotes_the_headline():
    middle, most, least = 1 - ratio("regression", "recentred", "matched_recentred", "mae")
    assert f"{middle:.1%} ({least:.1%} to {most:.1%})" in (ROOT / "README.md").read_text()


@pytest.mark.parametrize(("sweep", "heading"), [("regression", "Real tables"), ("independent", "The repeat")])
def test_every_planned_table_was_run_on_five_folds(sweep, heading):
    section = (RESULTS / "plan.md").read_text().partition(f"## {heading}")[2].partition("##")[0]
    listed = " ".join(re.findall(r"(?:\w+(?:,| and)\s){9,}\w+", section))
    folds = pd.read_csv(RESULTS / sweep / "cells.csv.gz").groupby("dataset")["fold"].nunique()
    assert folds.to_dict() == dict.fromkeys(set(re.findall(r"\w+", listed)) - {"and"}, 5)


def test_it_stays_under_10_mb():
    assert sum(path.stat().st_size for path in RESULTS.rglob("*")) < 10_000_000
