"""How much of a gain over absolute error is owed to the way XGBoost trains it."""

from analysis.report import wording
from analysis.report.document import Block, Text, TextTable
from analysis.study.sweeps import Side, Study, cell, names, strategy

_METRIC, _MATCHED = "mae", "absolute_error"
_OBJECTIVES = ("squared_error", "pseudo_huber", "huber", "student_t")
_STRATEGIES = ("prescribed", "recentred", "selected", "blend")


def baseline_section(study: Study) -> list[Block]:
    """Against absolute error as studied, under the newest XGBoost, and with more rounds."""
    main, newest, longer = study.regression, study.newest_xgboost, study.longer

    def ratio(side: Side, baseline: Side, tables: list[str]) -> str:
        return wording.ratio(study.tally(side, baseline, _METRIC, tables).ratio)

    matched, newer, slower = (cell(each, _MATCHED, _METRIC, _METRIC) for each in (main, newest, longer))
    sides = {name: strategy(main, name, _METRIC) for name in _STRATEGIES}
    sides |= {name: cell(main, name, _METRIC, _METRIC) for name in (*_OBJECTIVES, _MATCHED)}
    versions = [f"XGBoost {each.manifest.versions['xgboost']}" for each in (main, newest)]
    rounds = [f"{each.manifest.budget['max_rounds']:,} rounds" for each in (main, longer)]
    squared = cell(longer, "squared_error", _METRIC, _METRIC)
    pairs = [(sides["squared_error"], matched), (squared, slower), (sides["squared_error"], newer), (slower, matched)]
    subsets = {name: [name] for name in names(longer)} | {"together": names(longer)}
    return [
        Text(
            f"Each side is tuned on mae and judged by it, against absolute error on {len(newest.datasets)} tables. "
            f"In the last column absolute error alone was run again, under {versions[1]} and with mae as the only "
            "tuning metric."
        ),
        TextTable(
            ("side", *(f"against {each}'s" for each in versions)),
            [[name, *(ratio(side, each, names(newest)) for each in (matched, newer))] for name, side in sides.items()],
        ),
        Text(
            "Squared error against absolute error, on the tables where prescribed gained most, with "
            f"{longer.manifest.budget['trials']} trials a search at {rounds[1]}. They were picked for their result, "
            "so some of the gap would close by chance."
        ),
        TextTable(
            (
                "table",
                *rounds,
                f"{rounds[0]}, against {versions[1]}'s",
                f"absolute error: {' against '.join(rounds[::-1])}",
            ),
            [[label, *(ratio(*pair, tables) for pair in pairs)] for label, tables in subsets.items()],
        ),
    ]
