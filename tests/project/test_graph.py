"""The shape of the dbt project, from dbt's own parse of it, and its unit tests."""

import json
import re

import pytest

from tests.support import dbt, write_inputs

# A model may read its own layer and those before it. Python models read marts, and marts unpack them.
# The nodes in `build` stand for the tables that an analysis names, which may be marts.
LAYERS = {"seeds": 0, "staging": 1, "intermediate": 2, "marts": 3, "fits": 3, "build": 3}


@pytest.fixture(scope="module")
def target(tmp_path_factory):
    """dbt's artifacts from building each model that has a unit test, under settings that are not the defaults."""
    folder = tmp_path_factory.mktemp("graph")
    fill = {"person_id": "a", "dispensing_date": "2025-01-01", "days_supply": 30, "drug_name": "atorvastatin"}
    write_inputs(folder / "in", {"adjust_for_stays": True, "termination_gap_days": 1}, pharmacy_claim=[fill])
    done = dbt(
        *["build", "--select", "+test_type:unit"],
        ADHERENCE_INPUT=folder / "in",
        ADHERENCE_OUTPUT=folder / "out",
        DBT_TARGET_PATH=folder / "target",
        DBT_LOG_PATH=folder / "target",
    )
    assert done.returncode == 0, done.stdout[-3000:]
    return folder / "target"


@pytest.fixture(scope="module")
def manifest(target):
    return json.loads((target / "manifest.json").read_bytes())


def test_data_flows_one_way(manifest):
    nodes = manifest["nodes"]
    edges = [
        (node, nodes[parent])
        for node in nodes.values()
        if node["resource_type"] == "model"
        for parent in node["depends_on"]["nodes"]
        if parent in nodes
    ]
    backwards = [
        f"{child['name']} reads {parent['name']}"
        for child, parent in edges
        if LAYERS[parent["schema"]] > LAYERS[child["schema"]]
    ]
    assert len(edges) > 500
    assert backwards == []


def test_every_unit_test_passes(manifest, target):
    results = json.loads((target / "run_results.json").read_bytes())["results"]
    passed = {result["unique_id"] for result in results if result["status"] == "pass"}
    assert manifest["unit_tests"]
    assert set(manifest["unit_tests"]) <= passed


def test_described_macros_describe_each_argument(manifest):
    described = [
        m for m in manifest["macros"].values() if m["package_name"] == "adherence" and m["description"]
    ]
    assert {"shift_supply", "merge_intervals", "lines_matching"} <= {macro["name"] for macro in described}
    for macro in described:
        signature = macro["macro_sql"].partition("(")[2].partition("%}")[0]
        without_defaults = re.sub(r"=(\[.*?\]|[^,)]*)", "", signature)
        assert [argument["name"] for argument in macro["arguments"]] == re.findall(r"\w+", without_defaults)


def test_spark_hands_over_all_that_the_statistical_models_read(manifest):
    models = {key: node for key, node in manifest["nodes"].items() if node["resource_type"] == "model"}
    fitted = {key for key, node in models.items() if node["language"] == "python"}
    while more := {key for key, node in models.items() if fitted & {*node["depends_on"]["nodes"]}} - fitted:
        fitted |= more
    parents = {parent for key in fitted for parent in models[key]["depends_on"]["nodes"]} - fitted
    read = [models[key] for key in parents if key in models and models[key]["schema"] != "build"]
    needed = {n["name"] for n in read if (n["schema"], n["config"]["materialized"]) != ("marts", "table")}
    listed = set(re.findall(r"'(\w+)'", manifest["macros"]["macro.adherence.hand_over"]["macro_sql"]))
    # `adherence fit` builds these two itself.
    assert needed - listed <= {"int_run_settings", "visit_follow_up"}
