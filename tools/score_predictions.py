"""Score the output of `runexp predictions` with scikit-learn and SciPy, and print the rows that results.csv should have.

Usage: python tools/score_predictions.py PREDICTIONS.parquet
"""

import csv
import math
import sys
from collections import defaultdict
from typing import Any

import pyarrow.parquet
from scipy import stats
from sklearn import metrics

CELL = ["variant", "dataset", "split", "selection", "strategy", "budget", "seed", "train_dataset"]
Rows = list[dict[str, Any]]


def column(rows: Rows, name: str) -> list[Any]:
    return [row[name] for row in rows]


def f1(rows: Rows, average: str, labels: list[str] | None = None) -> float:
    gold, predicted = column(rows, "gold"), column(rows, "prediction")
    return float(metrics.f1_score(gold, predicted, average=average, labels=labels, zero_division=0))


def of_classes(rows: Rows) -> dict[str, float]:
    scores = {"macro_f1": f1(rows, "macro"), "weighted_f1": f1(rows, "weighted")}
    for label in sorted(set(column(rows, "gold"))):
        scores[f"f1_{label}"] = f1(rows, "macro", [label])
    if rows[0]["split"] == "ua" and any(column(rows, "question_seen")):
        for name, seen in [("seen", True), ("unseen", False)]:
            if part := [row for row in rows if row["question_seen"] == seen]:
                scores[f"macro_f1_{name}"] = f1(part, "macro")
    return scores


def of_scores(rows: Rows) -> dict[str, float]:
    def shares(name: str) -> list[float]:
        return [(row[name] - row["min_score"]) / (row["max_score"] - row["min_score"]) for row in rows]

    gold, predicted = shares("gold_score"), shares("predicted_score")
    return {
        "pearson": stats.pearsonr(gold, predicted).statistic,
        "spearman": stats.spearmanr(gold, predicted).statistic,
        "rmse": metrics.root_mean_squared_error(column(rows, "gold_score"), column(rows, "predicted_score")),
    }


def main() -> None:
    cells: dict[tuple[Any, ...], Rows] = defaultdict(list)
    for row in pyarrow.parquet.read_table(sys.argv[1]).to_pylist():
        cells[tuple(row[name] for name in CELL)].append(row)
    out = csv.writer(sys.stdout, lineterminator="\n")
    out.writerow([*CELL, "metric", "value"])
    for cell, rows in cells.items():
        scores = of_classes(rows) if rows[0].get("gold_score") is None else of_scores(rows)
        scores["accuracy"] = metrics.accuracy_score(column(rows, "gold"), column(rows, "prediction"))
        out.writerows([*cell, name, float(value)] for name, value in scores.items() if not math.isnan(value))


if __name__ == "__main__":
    main()
