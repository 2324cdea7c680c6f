"""Complete validated settings with everything that the workflow's rules need."""

from collections.abc import Iterator
from pathlib import Path

from markovfilter.filtering.rules import RULES
from replication.common.rules import format_rule_name, get_rule_file, load_rule
from replication.common.settings import PAPER_DATASETS, ChainSettings, expand_grid
from replication.config.files import Settings
from replication.data.preparation import Preprocessing

_ORIGIN_KEYS = ("path", "uci", "label", "use", "ignore")
_DEFAULT_SWEEP_FACTORS = (0.1, 0.3, 1, 3, 10, 30, 100)  # multiples of a data set's epsilon


def build_plan(settings: Settings) -> Settings:
    """Fill in each data set's defaults, and add the extra rules to the experiments.

    The extra rules are those under the top-level `rule`, and user-defined rules under any key.
    """
    rules_by_key = list(find_rules(settings))
    _check_rules(rules_by_key)
    _check_sizes(settings)
    user_rules = [rule for _, rule in rules_by_key if get_rule_file(rule)]
    extra_rules = list(dict.fromkeys([*settings["rule"], *user_rules]))
    datasets = {
        name: _plan_dataset(name, entry, extra_rules)
        for name, entry in settings["datasets"].items()
    }
    curve = settings["circle_curve"]
    curve_rules = [rule for entry in curve["filters"] for rule in entry["rule"]]
    extra_filters = [{"k": [2], "rule": [rule]} for rule in extra_rules if rule not in curve_rules]
    curve = curve | {"filters": curve["filters"] + extra_filters}
    return settings | {"rule": extra_rules, "datasets": datasets, "circle_curve": curve}


def find_rules(value: object, key_path: str = "") -> Iterator[tuple[str, str]]:
    """Yield the dotted key and the value of each `rule` entry, at any depth."""
    if isinstance(value, dict):
        for key, child in value.items():
            yield from find_rules(child, f"{key_path}.{key}")
    elif isinstance(value, list | tuple):
        for child in value:
            yield from find_rules(child, key_path)
    elif key_path.endswith(".rule"):
        yield key_path[1:], str(value)


def _check_rules(rules_by_key: list[tuple[str, str]]) -> None:
    rules_by_name: dict[str, str] = {}
    for key, rule in rules_by_key:
        file, name = get_rule_file(rule), format_rule_name(rule)
        if file is None and rule not in RULES:
            raise ValueError(f"{key}: {rule!r} is not one of {', '.join(RULES)}, FILE.py:FUNCTION")
        if file and not (file.is_file() and file.suffix == ".py"):
            raise ValueError(f"{key}: no such Python file: {str(file)!r}")
        if rules_by_name.setdefault(name, rule) != rule:
            raise ValueError(f"{key}: two rules are called {name}; rename one file")
        try:
            load_rule(rule)
        except ValueError as error:
            raise ValueError(f"{key}: {error}") from None


def _check_sizes(settings: Settings) -> None:
    point_count = min(settings["circle"]["points"])
    pair_count = point_count * (point_count - 1) // 2
    for key in sorted({"circle", "circle_curve"} & {*settings["experiments"]}):
        if (edge_count := max(settings[key]["edges"])) > pair_count:
            raise ValueError(
                f"{key}.edges: {edge_count} is greater than the {pair_count} pairs of points"
            )
    mean_degree, n = max(settings["theorem"]["np"]), min(settings["theorem"]["n"])
    if mean_degree > n:
        raise ValueError(f"theorem.np: {mean_degree} exceeds n={n}, so p would exceed 1")


def _plan_dataset(name: str, entry: Settings, extra_rules: list[str]) -> Settings:
    _check_origin(name, entry)
    defaults = ChainSettings._field_defaults | {"epsilon": None, "k": 2}
    if name in PAPER_DATASETS:
        defaults = PAPER_DATASETS[name].setting._asdict()
    settings = {key: entry.get(key, [defaults[key]]) for key in ChainSettings._fields}
    epsilon = settings["epsilon"][0]
    default_epsilons = [
        float(f"{factor * epsilon:.6g}") if epsilon else f"{factor}x"
        for factor in _DEFAULT_SWEEP_FACTORS
    ]
    sweep = settings | {"epsilon": default_epsilons} | entry.get("sweep", {})
    if "epsilon" in entry.get("sweep", {}):
        sweep["epsilon"] = sorted(set(sweep["epsilon"]))
    sweep["rule"] = list(dict.fromkeys([*sweep["rule"], *extra_rules]))
    origin = {key: entry[key] for key in _ORIGIN_KEYS if key in entry}
    is_labelled = "path" not in origin or "label" in origin
    choices = {key: entry.get(key, [value]) for key, value in Preprocessing._field_defaults.items()}
    return {
        "origin": origin,
        "preprocessing": [Preprocessing(**values) for values in expand_grid(**choices)],
        "settings": settings,
        "sweep": sweep,
        "labelled": is_labelled,
    }


def _check_origin(name: str, entry: Settings) -> None:
    if name in PAPER_DATASETS:
        if any(key in entry for key in _ORIGIN_KEYS):
            raise ValueError(f"datasets.{name}: this is one of the paper's sets; rename your table")
    elif "path" in entry and "uci" in entry:
        raise ValueError(f"datasets.{name}: takes a path or a uci id, not both")
    elif "path" not in entry and "uci" not in entry:
        names = ", ".join(PAPER_DATASETS)
        raise ValueError(f"datasets.{name}: needs a path or a uci id, as it is none of {names}")
    elif "path" in entry and not Path(entry["path"]).is_file():
        raise ValueError(f"datasets.{name}.path: no such file: {entry['path']!r}")
