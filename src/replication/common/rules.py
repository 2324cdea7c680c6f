"""Rule specifications: a built-in rule's name, FILE.py:FUNCTION or FILE.py:FUNCTION(NAME=VALUE).

A specification is a string, so that it can be hashed, pickled and written to a table.
"""

import ast
import inspect
import re
import sys
from collections.abc import Mapping
from functools import cache, partial, update_wrapper
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import cast

from markovfilter.filtering.rules import Rule

_USER_RULE = re.compile(r"(?P<file>.+?):(?P<call>\w+(\(.*\))?)")


def split_rule(rule: str) -> tuple[Path | None, str]:
    """Return the file of a user-defined rule, or None, and the rest of the specification.

    >>> split_rule("min")
    (None, 'min')
    >>> split_rule("rules.py:blend(mode='a:b')")[1]
    "blend(mode='a:b')"
    """
    match = _USER_RULE.fullmatch(rule)
    return (Path(match["file"]), match["call"]) if match else (None, rule)


def get_rule_file(rule: str) -> Path | None:
    """Return the file of a user-defined rule, or None for a built-in one."""
    return split_rule(rule)[0]


def format_rule_name(rule: str) -> str:
    """Return the rule's label in tables and figures.

    >>> format_rule_name("min"), format_rule_name("/thesis/my_rules.py:median")
    ('min', 'my_rules.py:median')
    """
    file, call = split_rule(rule)
    return f"{file.name}:{call}" if file else rule


def bind_parameters(rule: str, parameters: Mapping[str, object]) -> str:
    """Return the specification of `rule` called with these keyword arguments.

    >>> bind_parameters("rules.py:blend", {"alpha": 0.5})
    'rules.py:blend(alpha=0.5)'
    """
    arguments = ", ".join(f"{name}={value!r}" for name, value in parameters.items())
    return f"{rule}({arguments})" if arguments else rule


@cache
def load_rule(rule: str) -> Rule:
    """Return the `rule` argument of `filter_kernel`: a name, or a function of W and k."""
    file, call = split_rule(rule)
    if file is None:
        return cast("Rule", rule)
    name, parameters = _parse_call(call)
    function = getattr(_import_file(file), name, None)
    if not callable(function):
        raise ValueError(f"{file} has no function called {name}")
    try:
        inspect.signature(function).bind("W", "k", **parameters)
    except TypeError as error:
        raise ValueError(f"cannot call {format_rule_name(rule)} with W and k: {error}") from None
    return update_wrapper(partial(function, **parameters), function)


def _parse_call(call: str) -> tuple[str, dict[str, object]]:
    name, _, arguments = call.partition("(")
    try:
        match ast.parse(f"f({arguments or ')'}", mode="eval").body:
            case ast.Call(args=[], keywords=keywords):
                return name, {str(item.arg): ast.literal_eval(item.value) for item in keywords}
    except SyntaxError, ValueError:
        pass
    raise ValueError(f"the parameters in {call!r} must have the form NAME=LITERAL")


@cache
def _import_file(file: Path) -> ModuleType:
    name = f"rules_in_{file.stem}"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(file)
    SourceFileLoader(name, str(file)).exec_module(module)
    return module
