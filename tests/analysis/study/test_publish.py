import gzip
from dataclasses import fields, replace

import pandas as pd
import pytest

from analysis.read import read_results
from analysis.study.publish import publish
from analysis.study.rounds import rounds_section
from analysis.study.sweeps import Study
from benchmarks.errors import InputError
from runner.tune.race import checkpoints


@pytest.fixture(scope="module")
def study(finished):
    """One small sweep in every role."""
    results = read_results(f"sqlite:///{finished.folder / 'mlflow.db'}", None)
    roles = [field.name for field in fields(Study)]
    return Study(
        *(
            replace(results, experiment=role, manifest=results.manifest.model_copy(update={"suite": role}))
            for role in roles
        )
    )


def halved(results):
    def half(by_metric):
        return {name: {fold: score / 2 for fold, score in scores.items()} for name, scores in by_metric.items()}

    datasets = [
        replace(each, cells={cell: half(scores) for cell, scores in each.cells.items()}) for each in results.datasets
    ]
    return replace(results, datasets=datasets)


def test_it_publishes_every_sweep_and_a_known_effect(study, finished, tmp_path):
    publish(
        replace(study, independent=halved(study.independent), newest_xgboost=halved(study.newest_xgboost)), tmp_path
    )
    checks = (tmp_path / "checks.md").read_text()
    assert "| independent against shared | 0.500 | 0.500 | 0.500 | 0.500 |" in checks
    assert "| absolute_error | 1.000 | 2.000 |" in checks
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "longer/cells.csv.gz"), finished.table("cells"))
    assert b"The planned comparisons" in gzip.decompress((tmp_path / "noise/report.html.gz").read_bytes())
    assert not [*tmp_path.rglob("*.csv"), *tmp_path.rglob("*.html")]


def test_tables_are_split_by_whether_the_rounds_ran_out(study):
    results = study.regression
    stored = results.rounds(results.datasets[0], ("absolute_error", "mae"))
    assert len(stored) == 2 and set(stored) <= set(checkpoints(30))
    assert results.rounds(results.datasets[1], ("poisson", "mae")) == []

    def split(rounds):
        _, table = rounds_section(replace(study, regression=replace(results, rounds=lambda each, _: rounds[each.name])))
        return [row[2:4] for row in table.rows if row[0] == "mae"]

    assert split({"first": [30, 30], "second": [30, 25]}) == [["yes", 1], ["no", 1]]
    assert split({"first": [3, 8], "second": [30, 25]}) == [["no", 2]]


def test_it_refuses_unlike_folds_and_unfinished_sweeps(study):
    manifest = study.longer.manifest
    reseeded = manifest.model_copy(update={"budget": manifest.budget | {"seed": 1}})
    with pytest.raises(InputError, match="other rows or folds"):
        replace(study, longer=replace(study.longer, manifest=reseeded))
    with pytest.raises(InputError, match="noise is not finished"):
        replace(study, noise=replace(study.noise, datasets=study.noise.datasets[:1]))
