"""The published JSON schema agrees with the settings, and with the defaults in config.yaml."""

import json
import re

import pytest
import yaml
from jsonschema import Draft202012Validator

from tuneworth.config.loading import DEFAULTS, read_config
from tuneworth.core.errors import UserError
from tuneworth.pipeline.config import load_config
from tuneworth.pipeline.config_schema import config_schema
from workflow_runs import ROOT

SCHEMA = json.loads((ROOT / "docs/config.schema.json").read_bytes())
VALIDATOR = Draft202012Validator(SCHEMA)


def defaults_in(schema):
    """Return the config that a schema's defaults make up, for the keys of config.yaml."""

    def collect(schema, keys):
        if "default" in schema:
            return schema["default"]
        settings = schema.get("anyOf", [schema])[0]["properties"]
        return {key: collect(settings[key], inner) for key, inner in keys.items()}

    return collect(schema, read_config(DEFAULTS))


def test_the_published_schema_is_up_to_date():
    Draft202012Validator.check_schema(SCHEMA)
    assert config_schema() == SCHEMA, "Run `make schema`."


def test_the_schema_has_the_defaults_and_comments_of_config_yaml():
    assert defaults_in(SCHEMA) == read_config(DEFAULTS)
    assert SCHEMA["properties"].keys() == read_config(DEFAULTS).keys()
    tuning = SCHEMA["properties"]["tuning"]["properties"]
    assert (
        tuning["test_size"]["description"] == "This fraction of the rows is held out for testing."
    )
    assert tuning["searches"]["description"].endswith("The first one is used for Tables 2 and 3.")
    assert SCHEMA["properties"]["datasets"]["description"].startswith("Declare your own tables")


@pytest.mark.parametrize("path", [DEFAULTS, *sorted(ROOT.glob("presets/*.yaml"))], ids=str)
def test_every_shipped_config_is_valid(path):
    VALIDATOR.validate(read_config(path))


@pytest.mark.parametrize("page", ["config/README.md", "docs/configuration.md", "docs/running.md"])
def test_the_configs_in_the_manual_are_valid(page):
    blocks = re.findall(r"```yaml\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    assert blocks
    for config in map(yaml.safe_load, blocks):
        VALIDATOR.validate(config)
        load_config(config or {})


def test_the_merged_config_that_a_run_saves_is_valid():
    VALIDATOR.validate(load_config(read_config(ROOT / "presets/paper.yaml")).as_json())


@pytest.mark.parametrize(
    "text",
    [
        "tuning:",
        "nn: {datasets: null, budget: {bayesian: 9, genetic: 9, random: 9}}",
        "tuning: {datasets: sklearn/iris, metrics: {regression: mae}, replicates_per_job: 2}",
        "datasets: {a: {path: a.csv, target: 2024, group: [site, ward], time: day, drop: id}}",
        "algorithms: {A: {class: a.A, space: {x: {int: [1, 9], log: true}, y: [null, 1], z: 3}}}",
        "nn: {model: a.build, space: {units: [8, 16], epochs: 3}, searches: [hyperband]}",
        "searches: {a: {pruner: a.APruner, pruner_options: {n: 1}}}",
        "decide: {costs: {fp: 1, fn: 2.5}, baseline: {class: a.A, params: {x: [1]}}}",
    ],
)
def test_the_schema_and_the_settings_accept_the_same(text):
    load_config(yaml.safe_load(text))
    VALIDATOR.validate(yaml.safe_load(text))


@pytest.mark.parametrize(
    "text",
    [
        "sead: 1",
        "seed: -1",
        "tuning: {replicate: 3}",
        "tuning: {replicates: 2.5}",
        "tuning: {folds: 101}",
        "tuning: {test_size: 1}",
        "tuning: {scaler: log}",
        "tuning: {searches: []}",
        "job_minutes: 0",
        "datasets: {a: {path: a.csv, target: y, groups: site}}",
        "datasets: {a: {path: a.csv, target: [y, z]}}",
        "algorithms: {A: {class: a.A}}",
        "algorithms: {A: {class: a.A, space: {x: {integer: [1, 9]}}}}",
        "decide: {costs: {fp: 1}}",
    ],
)
def test_the_schema_and_the_settings_refuse_the_same(text):
    with pytest.raises(UserError):
        load_config(yaml.safe_load(text))
    assert not VALIDATOR.is_valid(yaml.safe_load(text))
