"""Read config files, merge them in order, and validate the result against the schema."""

import math
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Any, cast

import yaml
from jsonschema import Draft202012Validator, ValidationError
from jsonschema.exceptions import best_match

from replication.common.rules import bind_parameters, split_rule
from replication.common.settings import expand_grid

type Settings = dict[str, Any]  # parsed YAML: a config, the schema, or a part of either

SCHEMA_PATH = "workflow/config.schema.yaml"
# Every other top-level key names an experiment.
_GLOBAL_KEYS = ("study", "source", "uci_api", "seed", "rule", "readings", "resamples")
_UNRECORDED_KEYS = ("source", "uci_api", "resamples")  # no result depends on these
_RULE_EXPERIMENTS = ("datasets", "circle_curve", "comparison", "multi_dataset")


def read_settings(
    root: Path, base: Path | None, overlays: Sequence[Path], command_line: Mapping[str, object]
) -> Settings:
    """Merge the schema's defaults, `base`, `overlays` and `command_line`, in that order.

    A study keeps only the data sets and experiments that it names. An invalid config raises a
    ValueError of one line.
    """
    schema = read_yaml(root / SCHEMA_PATH)
    base_layer = _normalize_mapping(read_yaml(base), schema, base.parent) if base else {}
    layers = [_normalize_mapping(read_yaml(file), schema, file.parent) for file in overlays]
    layers.append(_normalize_mapping(dict(command_line), schema, Path.cwd()))
    explicit = base_layer if "study" in base_layer else {}
    settings = {"datasets": schema["properties"]["datasets"]["default"]} | _drop_nulls(base_layer)
    for layer in layers:
        explicit = _merge_settings(explicit, layer)
        settings = _merge_settings(settings, _drop_nulls(layer))
    settings = _normalize_mapping(_apply_defaults(settings, schema), schema, Path.cwd())
    # A null value selects an experiment, but a misspelt key or a null study is still an error.
    nullable_keys = schema["properties"].keys() - {"study"}
    nulls = {key: None for key in explicit if explicit[key] is None and key not in nullable_keys}
    if error := best_match(Draft202012Validator(schema).iter_errors(settings | nulls)):
        raise ValueError(_format_error(error))
    settings["datasets"] = _drop_nulls(settings["datasets"])
    if "study" in settings:
        return _restrict_to_study(settings, explicit)
    return settings | {"experiments": sorted(settings.keys() - _GLOBAL_KEYS)}


def format_settings(settings: Settings) -> str:
    """Return the settings on which the results depend, as YAML."""
    keys = {*settings["experiments"], *_GLOBAL_KEYS} - {*_UNRECORDED_KEYS}
    if {"circle_curve", "walks"} & keys:
        keys.add("circle")
    recorded = {key: value for key, value in settings.items() if key in keys}
    return yaml.safe_dump(recorded, default_flow_style=None, allow_unicode=True, width=100)


def format_paper_settings(root: Path) -> str:
    return format_settings(read_settings(root, None, [], {}))


class _UniqueKeyLoader(yaml.SafeLoader):
    """Rejects duplicate keys, of which PyYAML would silently keep the last."""

    def construct_mapping(
        self, node: yaml.MappingNode, deep: bool = False
    ) -> dict[Hashable, object]:
        names = [key.value for key, _ in node.value]
        for index, (key, _) in enumerate(node.value):
            if key.value in names[:index]:
                problem = f"{key.value} is given twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
        return super().construct_mapping(node, deep)


def read_yaml(file: Path) -> Settings:
    try:
        content = yaml.load(file.read_bytes(), _UniqueKeyLoader) or {}
    except yaml.MarkedYAMLError as error:
        marks = [mark for mark in (error.context_mark, error.problem_mark) if mark]
        lines = " to ".join(dict.fromkeys(str(mark.line + 1) for mark in marks))
        raise ValueError(f"{file}, line {lines}: {error.problem}") from None
    except yaml.YAMLError:
        raise ValueError(f"{file}: the file is not UTF-8 text") from None
    if not isinstance(content, dict):
        raise ValueError(f"{file}: each line must be a key, a colon, a space and a value")
    return content


def _normalize_mapping(mapping: Settings, schema: Settings, directory: Path) -> Settings:
    properties, fallback = schema.get("properties", {}), schema.get("additionalProperties") or {}
    return {
        str(key): _normalize_value(value, properties.get(key, fallback), directory)
        for key, value in mapping.items()
    }


def _normalize_value(value: object, schema: Settings, directory: Path) -> object:
    """Coerce a value to its schema's type, and resolve paths against `directory`."""
    expected_type = schema.get("type")
    if value is None:
        return None
    if expected_type == "array":
        items = _wrap_in_list(value)
        if schema["items"].get("format") == "rule":
            items = [rule for item in items for rule in _expand_rule(item)]
        return [_normalize_value(item, schema["items"], directory) for item in items]
    if isinstance(value, dict):
        return _normalize_mapping(value, schema, directory)
    if expected_type in ("number", "integer"):
        return _parse_number(value)
    if expected_type != "string" or not isinstance(value, str | int):
        return value
    if schema.get("format") == "path":
        return _resolve_path(Path(str(value)), directory)
    file, call = split_rule(str(value))
    if schema.get("format") == "rule" and file:
        return f"{_resolve_path(file, directory)}:{call}"
    return str(value)


def _wrap_in_list(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _expand_rule(rule: object) -> Sequence[object]:
    """Turn `{function: F, NAME: VALUES, ...}` into one specification for each combination."""
    if not isinstance(rule, dict):
        return [rule]
    parameters = {
        str(name): [_parse_number(value) for value in _wrap_in_list(values)]
        for name, values in rule.items()
        if name != "function"
    }
    if "function" not in rule or not all(parameters.values()):
        raise ValueError(f"rule: {rule} needs `function: FILE.py:FUNCTION`, and no empty list")
    return [bind_parameters(rule["function"], values) for values in expand_grid(**parameters)]


def _parse_number(value: object) -> object:
    """YAML parses 1e-8 as a string, as --config does any nested number. 10.0 becomes 10."""
    if isinstance(value, str | float):
        with suppress(ValueError):
            number = float(value)
            if not math.isfinite(number):
                return str(value)
            return int(number) if number.is_integer() and abs(number) < 1e15 else number
    return value


def _resolve_path(path: Path, directory: Path) -> str:
    """Resolve against `directory`, unless the file exists only in the working directory."""
    path = path.expanduser()
    only_in_working_directory = path.exists() and not (directory / path).exists()
    return str((path if only_in_working_directory else directory / path).resolve())


def _drop_nulls(settings: Settings) -> Settings:
    return {key: value for key, value in settings.items() if value is not None}


def _merge_settings(base: Settings, overlay: Settings) -> Settings:
    """Merge mappings recursively. Any other value, a list too, replaces that of `base`."""
    merged = base | overlay
    for key in base.keys() & overlay.keys():
        if isinstance(base[key], dict) and isinstance(overlay[key], dict):
            merged[key] = _merge_settings(base[key], overlay[key])
    return merged


def _apply_defaults(settings: Settings, schema: Settings) -> Settings:
    properties = schema.get("properties", {})
    defaults = {key: item["default"] for key, item in properties.items() if "default" in item}
    return {
        key: _apply_defaults(value, properties.get(key, {})) if isinstance(value, dict) else value
        for key, value in (defaults | settings).items()
    }


def _restrict_to_study(settings: Settings, explicit: Settings) -> Settings:
    """Keep the experiments and data sets that are named in `explicit`."""
    experiments = sorted(explicit.keys() - _GLOBAL_KEYS)
    if not experiments and settings["rule"]:
        return settings | {"experiments": sorted(_RULE_EXPERIMENTS)}
    names = explicit.get("datasets") or {}
    datasets = {name: entry for name, entry in settings["datasets"].items() if name in names}
    if not datasets and set(experiments) <= {"datasets"}:
        raise ValueError("study: it names nothing to run; add `datasets: {wine: {}}`, for example")
    return settings | {"experiments": experiments, "datasets": datasets}


def _format_error(error: ValidationError) -> str:
    path = [str(key) for key in error.absolute_path if isinstance(key, str)]
    schema = cast("Settings", error.schema)
    if error.validator == "additionalProperties":
        known_keys = list(schema["properties"])
        key = next(key for key in cast("Settings", error.instance) if key not in known_keys)
        hint = ", ".join(get_close_matches(key.lower(), known_keys, n=1) or known_keys)
        return f"{'.'.join([*path, key])}: unknown key; did you mean {hint}?"
    if error.validator == "pattern":
        return f"{'.'.join(path)}: {error.instance!r} must be {schema['description']}"
    return f"{'.'.join(path) or 'top level'}: {error.message}"
