"""The eleven classifiers under 10 x 10-fold cross-validation, against Weka's with their defaults.

Each side is one process that reads the table and prints each classifier's accuracy. Weka trains on one thread, so
ours is held to one too, and is then timed with its workers. The table is the 299-patient heart failure study under
ADHERENCE_REFERENCE_DATA, or else a synthetic one of its shape.
"""

import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import Side, faster, process, python, race, scaled, scratch, study_table

WEKA_JAR = Path(os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar"))
WEKA = {
    "random_forest": "trees.RandomForest",
    "random_tree": "trees.RandomTree",
    "lmt": "trees.LMT",
    "c45": "trees.J48",
    "rotation_forest": "meta.RotationForest",
    "svm": "functions.SMO",
    "rbf_network": "functions.RBFNetwork",
    "bayes_net": "bayes.BayesNet",
    "naive_bayes": "bayes.NaiveBayes",
    "mlp": "functions.MultilayerPerceptron",
    "cart": "trees.SimpleCart",
}
OURS = """
import sys
import pandas as pd
from adherence.stats.classifier_options import StudyOptions
from adherence.stats.classifiers.dataset import prepare
from adherence.stats.classifiers.pipeline import combinations
from adherence.stats.classifiers.validation import cross_validate

table = pd.read_csv(sys.argv[1])
options = StudyOptions(label=table.columns[-1], rankers=[], smote=False, repeats=int(sys.argv[2]))
data, grid = prepare(table, options.label[0], options).data, combinations(options)
result = cross_validate(data, grid, options, int(sys.argv[3]) or None)
for combination, repeats in zip(grid, result.scores):
    print("accuracy", combination.classifier, sum(repeat.weighted["accuracy"] for repeat in repeats) / len(repeats))
"""
PEER = """
import weka.classifiers.*;
import weka.core.Instances;

public class Peer {
    public static void main(String[] arguments) throws Exception {
        Instances table = new Instances(new java.io.FileReader(arguments[0]));
        table.setClassIndex(table.numAttributes() - 1);
        for (int place = 2; place < arguments.length; place++) {
            Object classifier = Class.forName("weka.classifiers." + arguments[place]).getConstructor().newInstance();
            Evaluation scores = new Evaluation(table);
            for (int repeat = 1; repeat <= Integer.parseInt(arguments[1]); repeat++) {
                scores.crossValidateModel((Classifier) classifier, table, 10, new java.util.Random(repeat));
            }
            System.out.println("accuracy " + arguments[place] + " " + scores.pctCorrect() / 100);
        }
    }
}
"""


def patients() -> pd.DataFrame:
    if path := study_table("heart_failure.csv"):
        return pd.read_csv(path).drop(columns="time")
    print("A synthetic table takes its place")
    rng = np.random.default_rng(0)
    numbers, flags = rng.normal(size=(299, 6)).round(1), rng.integers(2, size=(299, 5))
    table = pd.DataFrame(np.hstack([numbers, flags])).add_prefix("x")
    table["label"] = numbers[:, :3] @ [0.9, -0.8, 0.5] + rng.logistic(size=299) > 1
    return table.astype(dict.fromkeys(table.columns[6:], int))


def weka(table: pd.DataFrame, repeats: int) -> Side | None:
    if not (shutil.which("javac") and WEKA_JAR.exists()):
        return None
    folder = scratch()
    kinds = {name: "{0,1}" if table[name].nunique() == 2 else "numeric" for name in table}
    header = "".join(f"@attribute {name} {kind}\n" for name, kind in kinds.items())
    (folder / "study.arff").write_text(
        f"@relation study\n{header}@data\n{table.to_csv(header=False, index=False)}"
    )
    (folder / "Peer.java").write_text(PEER)
    process("javac", "-cp", WEKA_JAR, folder / "Peer.java")()
    classes = f"{WEKA_JAR}{os.pathsep}{folder}"
    return process("java", "-cp", classes, "Peer", folder / "study.arff", repeats, *WEKA.values())


def accuracies(printed: str) -> dict[str, float]:
    lines = [line.split() for line in printed.splitlines() if line.startswith("accuracy ")]
    return {name: float(accuracy) for _, name, accuracy in lines}


def main() -> None:
    repeats, table, path = scaled(10), patients(), scratch() / "study.csv"
    table.to_csv(path, index=False)
    single, theirs, workers = race(
        python(OURS, path, repeats, 1),
        weka(table, repeats),
        python(OURS, path, repeats, 0),
        warm_up=[python(OURS, path, 1, 1), weka(table, 1)],
    )
    for name, accuracy in accuracies(single.result).items():
        in_weka = f"; Weka {accuracies(theirs.result)[WEKA[name]]:.3f}" if theirs else ""
        print(f"  {name}: accuracy {accuracy:.3f}{in_weka}")
    work = f"11 classifiers, {repeats} x 10 folds, {len(table)} rows"
    faster(f"{work}, in one process", single, "Weka", theirs, 2)
    faster(f"{work}, with workers", workers, "Weka", theirs, 2)


if __name__ == "__main__":
    main()
