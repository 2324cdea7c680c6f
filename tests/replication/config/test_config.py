import json
import re
from pathlib import Path

import pytest

from replication.common.rules import format_rule_name, load_rule
from replication.config.files import format_paper_settings, format_settings, read_settings
from replication.config.plan import build_plan

ROOT = Path(__file__).parents[3]


@pytest.fixture
def load_plan(tmp_path):
    def load_plan(text, **command_line):
        (tmp_path / "mine.yaml").write_text(text, encoding="utf-8")
        return build_plan(read_settings(ROOT, None, [tmp_path / "mine.yaml"], command_line))

    (tmp_path / "rules.py").write_text(
        "def mine(W, k, scale=1, mode=None):\n    return scale * W\n"
    )
    return load_plan


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sorce: uci", "sorce: unknown key; did you mean source?"),
        ("source: web", "source: 'web' is not one of"),
        ("datasets: {wine: {Epsilon: 1}}", "wine.Epsilon: unknown key; did you mean epsilon?"),
        ("datasets: {wine: {epsilon: 0}}", "datasets.wine.epsilon: 0 is less than"),
        ("datasets: {wine: {epsilon: .nan}}", "datasets.wine.epsilon: 'nan' is not of type"),
        ("datasets: {wine: {epsilon: '1,5'}}", "datasets.wine.epsilon: '1,5' is not of type"),
        ("datasets: {wine: {k: 2.5}}", "datasets.wine.k: 2.5 is not of type"),
        ("datasets: {wine: {sweep: {rule: [max]}}}", "datasets.wine.sweep.rule: 'max' is not one"),
        ("datasets: {wnie: {k: 2}}", "datasets.wnie: needs a path"),
        ("datasets: {wine: {path: my.csv}}", "datasets.wine: this is one of the paper's sets"),
        ("datasets: {mine: {path: absent.csv}}", "datasets.mine.path: no such file"),
        ("datasets: {mine: {path: rules.py, uci: 1}}", "not both"),
        ("datasets: {../up: {path: my.csv}}", "datasets: '../up' must be a name of"),
        ("datasets: [wine]", "datasets: ['wine'] is not of type"),
        ("study: ../up", "study: '../up' must be a name of"),
        ("study:\ncircle: {}", "study: None is not of type"),
        ("study: s", "study: it names nothing to run"),
        ("study: s\ncircel:", "circel: unknown key; did you mean circle?"),
        ("circle: {edges: [5000]}", "circle.edges: 5000 is greater"),
        ("circle: {points: 10}", "circle_curve.edges: 160 is greater than the 45 pairs"),
        ("theorem: {n: 25}", "theorem.np: 30 exceeds n=25"),
        ("rule: absent.py:mine", "rule: no such Python file"),
        ("rule: rules.py:yours", "has no function called yours"),
        ("rule: {function: rules.py:mine, scael: 2}", "unexpected keyword argument 'scael'"),
        ("rule: {name: rules.py:mine}", "needs `function: FILE.py:FUNCTION`"),
        ("rule: {function: min, scale: 2}", "'min(scale=2)' is not one of"),
        ("rule: rules.py:mine(2)", "must have the form NAME=LITERAL"),
        ("datasets: {heart: {missing: zero}}", "heart.missing: 'zero' is not one of"),
        ("readings: left", "readings: 'left' is not one of"),
        ("walks: 100\n\tseed: 1", "mine.yaml, line 2: "),
        ("seed: 1\nwalks: [1, 2\nsource: uci", "mine.yaml, line 2 to 3: "),
        ("seed: 1\nwalks: 100\nseed: 2", "mine.yaml, line 3: seed is given twice"),
        ("seed:1", "each line must be a key"),
    ],
)
def test_invalid_config_raises_one_line_error(load_plan, text, message):
    with pytest.raises(ValueError, match=rf"\A.*{re.escape(message)}.*\Z"):
        load_plan(text)


def test_numbers_are_normalized(load_plan):
    wine = load_plan("datasets: {wine: {epsilon: 1e-8, k: '3', sweep: {epsilon: [10.0]}}}")
    settings, sweep = wine["datasets"]["wine"]["settings"], wine["datasets"]["wine"]["sweep"]
    assert repr((settings["epsilon"], settings["k"], sweep["epsilon"])) == "([1e-08], [3], [10])"


def test_source_and_resamples_are_not_recorded():
    assert format_settings(
        read_settings(ROOT, None, [], {"source": "bundled", "resamples": 40})
    ) == format_paper_settings(ROOT)
    assert format_settings(read_settings(ROOT, None, [], {"seed": 1})) != format_paper_settings(
        ROOT
    )


def test_null_data_set_is_excluded(tmp_path):
    (tmp_path / "config.yaml").write_text("datasets: {heart: {}, wine: null}")
    assert [*read_settings(ROOT, tmp_path / "config.yaml", [], {})["datasets"]] == ["heart"]


def test_study_runs_only_named_experiments(load_plan):
    study = load_plan("study: 2027\ndatasets: {heart: {k: 3}}\ntheorem:")
    assert (study["study"], study["experiments"]) == ("2027", ["datasets", "theorem"])
    assert [*study["datasets"]] == ["heart"]
    study = load_plan("rule: rules.py:mine", study="s")
    assert study["experiments"] == ["circle_curve", "comparison", "datasets", "multi_dataset"]


@pytest.mark.parametrize("text", ["rule: rules.py:mine", "circle: {rule: rules.py:mine}"])
def test_user_rule_is_added_to_every_experiment(load_plan, tmp_path, text):
    plan, rule = load_plan(text), f"{tmp_path}/rules.py:mine"
    assert plan["rule"] == plan["circle_curve"]["filters"][-1]["rule"] == [rule]
    assert plan["datasets"]["wine"]["sweep"]["rule"] == ["min", rule]


def test_path_falls_back_to_working_directory(load_plan, tmp_path, monkeypatch):
    (tmp_path / "here").mkdir()
    (tmp_path / "here/t.csv").touch()
    monkeypatch.chdir(tmp_path / "here")
    for expected in (tmp_path / "here/t.csv", tmp_path / "t.csv"):
        expected.touch()
        assert load_plan("datasets: {t: {path: t.csv}}")["datasets"]["t"]["origin"]["path"] == str(
            expected
        )


@pytest.mark.parametrize("file", sorted(ROOT.glob("workflow/studies/*.yaml")), ids=lambda f: f.stem)
def test_example_studies_are_valid(file):
    assert build_plan(read_settings(ROOT, None, [file], {}))["study"] == file.stem


def test_rule_parameters_are_swept_and_bound(load_plan):
    rules = load_plan("rule: {function: rules.py:mine, scale: [1e-3, 2], mode: 'a/b:c'}")["rule"]
    assert [format_rule_name(rule) for rule in rules] == [
        "rules.py:mine(scale=0.001, mode='a/b:c')",
        "rules.py:mine(scale=2, mode='a/b:c')",
    ]
    assert [load_rule(rule)(10, 2) for rule in rules] == [0.01, 20]
    assert load_plan(json.dumps({"rule": rules}))["rule"] == rules


def test_open_choices_are_settings(load_plan):
    plan = load_plan("datasets: {wdbc: {features: [10, 30], deviation: population}}")
    expected = [(10, "dropped", "population"), (30, "dropped", "population")]
    assert plan["datasets"]["wdbc"]["preprocessing"] == expected
