"""A diagnosis in words."""

from analysis.report.document import Block, Bullets, Text, TextTable
from analysis.report.figures.residuals import ResidualPainter
from benchmarks.records import Diagnosis


def diagnosis_sentences(diagnosis: Diagnosis) -> list[str]:
    """What it found, how clearly, and the residuals' shape."""
    clarity = "clearly ahead of" if diagnosis.clear else "a close call with"
    return [
        f"The residuals look {diagnosis.distribution}, which calls for {diagnosis.objective}.",
        f"That is {clarity} {diagnosis.runner_up} ({diagnosis.runner_up_objective}): "
        f"{diagnosis.margin:+.3f} in held-out log-likelihood per row, on {diagnosis.rows:,} rows.",
        f"Skew {diagnosis.skew:.2f} (symmetric: 0), tail weight {diagnosis.tail_weight:.2f} (normal: 1), "
        f"outlier share {diagnosis.outlier_share:.1%} (normal: 0.3%), "
        f"heteroscedasticity {diagnosis.heteroscedasticity:.1f} (even spread: 1).",
    ]


def diagnosis_page(name: str, diagnosis: Diagnosis) -> list[Block]:
    """The page that `lossbench diagnose` writes."""
    ranked = sorted(diagnosis.log_likelihoods.items(), key=lambda item: -item[1])
    return [
        Bullets(diagnosis_sentences(diagnosis), findings=True),
        ResidualPainter().draw(name, diagnosis),
        TextTable(
            ("distribution", "held-out log-likelihood per row", "behind the best"),
            [(each, f"{value:.3f}", f"{ranked[0][1] - value:.3f}") for each, value in ranked],
        ),
        Text(
            "This is a prescription, not yet a result: lossbench run --data tests it on your business metric.",
            note=True,
        ),
    ]
