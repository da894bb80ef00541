"""Rows that invite a wrong guess. Under default settings each gets the right prediction, and no guess is silent."""

import json
import warnings

import numpy as np
import openpyxl
import pandas as pd
import pytest

from benchmarks.datasets.files.prediction import read_for_prediction
from runner import LossSearchRegressor
from tests.verdicts import advise

pytestmark = pytest.mark.filterwarnings("ignore:.*known when you predict")


@pytest.fixture
def random():
    return np.random.default_rng(0)


def fit(x, y, metric="rmse", groups=None, **parameters):
    return LossSearchRegressor(metric, n_jobs=1, **parameters).fit(x, y, groups=groups)


def predict(model, **row):
    return model.predict(pd.DataFrame([row]))[0]


@pytest.mark.parametrize(("days", "promotion", "level"), [(200, 0, 500), (365, 8, 500), (730, 0, 500), (365, 0, 60)])
def test_a_new_large_store_is_not_taken_for_wild(random, days, promotion, level):
    dates = pd.date_range("2023-01-01", periods=days)
    rows = [(date, f"store {n}") for date in dates for n in range(6)] + [(date, "new") for date in dates[-30:]]
    x = pd.DataFrame(rows, columns=["date", "store"]).assign(promo=random.integers(2, size=len(rows)))
    y = np.where(x["store"] == "new", level, 25) + promotion * x["promo"] + random.normal(0, 4, len(x))
    model, tomorrow = fit(x, y, "mae", time_column="date"), dates[-1] + pd.Timedelta(days=1)
    assert predict(model, date=tomorrow, store="new", promo=0) == pytest.approx(level, rel=0.06)
    assert predict(model, date=tomorrow, store="store 1", promo=0) == pytest.approx(25, abs=3)


@pytest.mark.parametrize("promotion", [0, 8])
def test_one_large_group_is_not_taken_for_wild(random, promotion):
    groups = np.repeat(np.arange(41), 30)
    area = np.append(random.uniform(50, 200, 40), 4_000)[groups]
    x = pd.DataFrame({"area": area, "promo": random.integers(2, size=len(groups))})
    y = np.where(groups == 40, 500, 25) + promotion * x["promo"] + random.normal(0, 4, len(x))
    model = fit(x, y, "mae", groups)
    assert predict(model, area=4_000, promo=0) == pytest.approx(500, rel=0.06)
    assert predict(model, area=100, promo=0) == pytest.approx(25, abs=3)


def test_a_typo_beside_a_large_store_is_still_named(random):
    x = pd.DataFrame({"store": ["small"] * 570 + ["large"] * 30, "a": random.random(600)})
    y = np.where(x["store"] == "large", 500, 25) + random.normal(0, 4, 600)
    y[3] = 999_999
    with pytest.warns(UserWarning, match="999999 in data row 4, .* Such rows: 1[.]"):
        assert predict(fit(x, y, "mae"), store="large", a=0.5) == pytest.approx(500, rel=0.03)


@pytest.mark.parametrize("metric", ["rmse", "mae"])
def test_a_wild_target_is_named_first(random, metric, tmp_path):
    frame = pd.DataFrame({"a": random.random(300)}).assign(y=lambda rows: 160 + 20 * rows["a"] + random.random(300))
    frame.loc[41, "y"] = 999_999
    with pytest.warns(UserWarning, match="'y' is 999999 in data row 42"):
        fit(frame[["a"]], frame["y"], metric)
    advised = advise(frame, tmp_path, metric, objectives=["squared_error"])
    assert "999999 in data row 42" in advised.json["sentences"][1]
    assert "999999 in data row 42" in advised.page(tmp_path / "page").partition("Use ")[0]


@pytest.mark.parametrize(
    ("periods", "following"),
    [
        ([202300 + month for month in range(1, 13)], 202401),
        ([202300 + week for week in range(41, 53)], 202401),
        ([20231200 + day for day in range(20, 32)], 20240101),
        ([10 * year + quarter for year in (2021, 2022, 2023) for quarter in range(1, 5)], 20241),
        ([2023123100 + hour for hour in range(12, 24)], 2024010100),
    ],
)
def test_a_time_that_spells_a_date_does_not_jump_at_the_new_year(random, periods, following):
    step, price = np.repeat(np.arange(12), 40), random.uniform(1, 5, 480)
    x = pd.DataFrame({"period": np.array(periods)[step], "price": price})
    model = fit(x, 103 + 3 * step - 5 * price + random.normal(size=480), time_column="period")
    assert predict(model, period=following, price=3) == pytest.approx(124, abs=2)


@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize("time", ["year,month", ["month", "year"]])
def test_a_year_and_a_month_are_one_time(random, time, named):
    step, price = np.repeat(np.arange(18), 30), random.uniform(1, 5, 540)
    dates = pd.date_range("2022-07-01", periods=18, freq="MS")[step]
    x = pd.DataFrame({"year": dates.year, "month": dates.month_name() if named else dates.month, "price": price})
    model = fit(x, 100 + 3 * step - 5 * price + random.normal(size=540), time_column=time)
    assert predict(model, year=2024, month="January" if named else 1, price=3) == pytest.approx(139, abs=2)
    with pytest.raises(ValueError, match="do not hold a year and a month"):
        predict(model, year=2024, month=13, price=3)


@pytest.mark.parametrize("form", ["zone", "text", "naive"])
def test_eight_o_clock_stays_eight_when_the_clocks_change(random, form):
    times = pd.date_range("2024-01-08", periods=24 * 60, freq="h", tz="Europe/Berlin")
    given = {"zone": times, "text": times.astype(str), "naive": times.tz_localize(None)}[form]
    y = np.where(times.hour == 8, 100, 10) + random.normal(size=len(times))
    model = fit(pd.DataFrame({"at": given}), y, objectives=["squared_error"])
    summer = pd.Timestamp("2024-04-10 08:00", tz="Europe/Berlin")
    for value in (summer, summer.isoformat(), summer.tz_localize(None), "2024-04-10 08:00"):
        assert predict(model, at=value) == pytest.approx(100, abs=3)
    for in_utc in (summer.tz_convert("UTC"), "2024-04-10T06:00:00Z", summer.value // 10**6):
        if form == "zone":
            assert predict(model, at=in_utc) == pytest.approx(100, abs=3)
        elif form == "text":
            with pytest.raises(ValueError, match="does not know their zone"):
                predict(model, at=in_utc)


@pytest.mark.parametrize("year", [2032, 1970])
def test_a_mistyped_year_is_named_and_bends_no_trend(random, year):
    x = pd.DataFrame({"date": pd.date_range("2022-01-01", periods=600)})
    x.loc[450, "date"] = x["date"][450].replace(year=year)
    with pytest.warns(UserWarning, match=f"{year}-03-27.* in data row 451"):
        model = fit(x, 100 + 0.2 * np.arange(600) + random.normal(size=600), time_column="date")
    assert predict(model, date=pd.Timestamp("2022-01-01") + pd.Timedelta(days=690)) == pytest.approx(238, abs=2)


def test_a_cell_that_shows_forty_percent_is_forty_percent(random, tmp_path):
    share = random.integers(1, 100, 300)
    model = fit(pd.DataFrame({"share": [f"{each}%" for each in share]}), 100 + 2 * share + random.normal(size=300))
    book = openpyxl.Workbook()
    for row in (["Shares"], ["id", "share"], [1, 0.4], [2, 1.2], [3, 40], [4, "40%"]):
        book.active.append(row)
    book.active["B3"].number_format = book.active["B4"].number_format = "0%"
    book.save(tmp_path / "new.xlsx")
    rows = read_for_prediction(tmp_path / "new.xlsx", model.model_.schema).features
    assert rows["share"].tolist() == pytest.approx([40, 120, 40, 40])
    with pytest.raises(ValueError, match=r"another scale.*40%"):
        predict(model, share=0.4)


def test_a_second_unit_in_brackets_does_not_make_a_category(random):
    power = random.integers(50, 400, 600)
    x = pd.DataFrame({"power": [f"{each} kW ({each * 1.36:.0f} hp)" for each in power]})
    with pytest.warns(UserWarning, match="read as its first number"):
        model = fit(x, 100 * power + random.normal(0, 500, 600))
    assert predict(model, power="111 kW (151 hp)") == pytest.approx(11_100, abs=300)


def test_a_dose_is_no_row_counter_and_what_is_left_out_is_said(random):
    notes = [f"note {each} about the patient" for each in range(200)]
    x = pd.DataFrame({"dose": np.arange(1, 201), "age": random.random(200), "index": range(200), "notes": notes})
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        model = fit(x, x["dose"] / 2 + random.normal(size=200))
    assert predict(model, dose=190, age=0.5, index=0, notes="") == pytest.approx(95, abs=2)
    assert [str(each.message).split()[0] for each in said if "left out" in str(each.message)] == ["'index'", "'notes'"]


@pytest.mark.parametrize("dates", ["epoch", "iso"])
@pytest.mark.filterwarnings("ignore:.*'epoch' date format")
def test_durations_and_old_dates_survive_pandas_json(random, dates):
    born = pd.Timestamp("1950-01-01") + pd.to_timedelta(random.integers(15_000, size=400), "D")
    x = pd.DataFrame({"wait": pd.to_timedelta(random.integers(20, 6_000, 400), "min"), "born": born})
    x.loc[:1, "born"] = pd.to_datetime(["1970-01-01", "1970-01-15"])
    schema = fit(x, random.normal(size=400), objectives=["squared_error"]).model_.schema
    sent = pd.DataFrame(json.loads(x.to_json(orient="records", date_format=dates)))
    pd.testing.assert_frame_equal(schema.apply(sent), schema.apply(x))
    with pytest.raises(ValueError, match="another scale"):
        schema.apply(sent.assign(wait=11_520))


def test_time_and_groups_together_test_later_rows_of_new_groups(random, tmp_path):
    customer, week = np.divmod(np.arange(800), 20)
    size = random.random(40)[customer]  # it tells customers apart, and nothing of a new one
    frame = pd.DataFrame({"customer": customer, "week": week, "size": size})
    frame["y"] = random.normal(0, 10, 40)[customer] + random.normal(size=800)
    advised = advise(frame, tmp_path, "rmse", time_column="week", group_column="customer")
    assert advised.json["score"] > 7
    assert "later rows of new values of customer" in advised.text


@pytest.mark.parametrize("time", ["date", "week", "year,month"])
def test_growth_over_a_few_periods_names_the_time_column(random, tmp_path, time):
    step = np.repeat(np.arange(18), 30)
    dates = pd.date_range("2022-07-01", periods=18, freq="MS")[step]
    frame = pd.DataFrame({"date": dates, "week": step + 1, "year": dates.year, "month": dates.month})[time.split(",")]
    frame = frame.assign(a=random.random(540), y=100 + 5 * step + random.normal(0, 4, 540))
    assert f"--time-column {time}." in advise(frame, tmp_path, objectives=["squared_error"]).text
