"""Selects, from the arguments of a Python function, those that the model wrote.

The others belong to the application and may hold its credentials, so they are never serialized.
"""

import annotationlib
import dataclasses
import enum
import inspect
import os
import re
from collections.abc import Callable, Collection, Mapping
from typing import Any

from .protocol import SluiceError

# Packages whose objects are contexts or settings.
_CONTEXT_PACKAGE = re.compile(r"agents|fastmcp|langchain\w*|langgraph\w*|mcp|pydantic_ai\w*|pydantic_settings")
_CONTEXT_PARAMETER = re.compile(r"self|cls|(\w+_)?(ctx|context|deps|dependencies|runtime|wrapper)")
# LangChain injects plain dictionaries and strings too, which only their annotations identify.
_INJECTED_ANNOTATION = re.compile(r"\b(Injected(State|Store|ToolArg|ToolCallId)|RunnableConfig)\b")
# A default is the application's value. It is sent only if it selects the file or operation of the call.
_TARGET_PARAMETER = re.compile(r"(\w+_)?(path|file|filename|dir|directory|cwd|command|cmd|action)")
# Packages of the scalar types into which a framework parses the model's strings.
_SCALAR_PACKAGES = {"datetime", "decimal", "fractions", "ipaddress", "pathlib", "pydantic", "pydantic_core", "uuid"}


def validate_names(function: Callable[..., object], names: Collection[str]) -> None:
    """Raise ValueError if function lacks a parameter in names, since a misspelled one would go unchecked."""
    parameters = inspect.signature(function, annotation_format=annotationlib.Format.STRING).parameters
    if unknown_names := sorted(set(names) - parameters.keys()):
        raise ValueError(f"arguments lists {unknown_names}, but the tool's parameters are {list(parameters)}")


def select_arguments(
    function: Callable[..., object], args: tuple[Any, ...], kwargs: dict[str, Any], names: Collection[str] | None
) -> dict[str, object]:
    """Return the model's arguments of function(*args, **kwargs) by name, as JSON values.

    If names is None, the model's parameters are inferred. A dataclass is ambiguous, and raises SluiceError.
    """
    signature = inspect.signature(function, annotation_format=annotationlib.Format.STRING)
    passed = signature.bind(*args, **kwargs).arguments
    selected: dict[str, object] = {}
    for parameter in signature.parameters.values():
        value = passed.get(parameter.name, parameter.default)
        if value is parameter.empty:
            continue
        values = value if parameter.kind is parameter.VAR_KEYWORD else {parameter.name: value}
        for name, value in values.items():
            if names is not None:
                if parameter.name in names:
                    selected[name] = _convert_value(value, name, is_declared=True)
            elif _is_from_model(name, value, str(parameter.annotation), is_default=parameter.name not in passed):
                selected[name] = _convert_value(value, name, is_declared=False)
    return {name: value for name, value in selected.items() if value is not None}


def _is_from_model(name: str, value: object, annotation: str, *, is_default: bool) -> bool:
    if _INJECTED_ANNOTATION.search(annotation):
        return False
    if is_default:
        return isinstance(value, (str, os.PathLike)) and bool(_TARGET_PARAMETER.fullmatch(name))
    return isinstance(value, (str, int, float, list)) or not _CONTEXT_PARAMETER.fullmatch(name)


def _convert_value(value: Any, name: str, *, is_declared: bool) -> object:
    """Return value as JSON data, with None for each object that cannot have been parsed from the model's JSON."""
    packages = [cls.__module__.partition(".")[0] for cls in type(value).__mro__]
    if isinstance(value, enum.Enum):
        value = value.value
    if isinstance(value, (str, bytes, bytearray, int, float)):
        return value
    if isinstance(value, (list, tuple, set, frozenset)):
        return [_convert_value(item, name, is_declared=is_declared) for item in value]
    if isinstance(value, Mapping):
        return {str(key): _convert_value(item, name, is_declared=is_declared) for key, item in value.items()}
    if any(map(_CONTEXT_PACKAGE.fullmatch, packages)):
        return None
    if hasattr(type(value), "__pydantic_root_model__"):  # a BaseModel, which iterates over its fields
        return _convert_value(dict(value), name, is_declared=is_declared)
    if _SCALAR_PACKAGES.intersection(packages):
        return str(value)
    if not dataclasses.is_dataclass(value):
        return None
    if not is_declared:
        raise SluiceError(
            f"argument {name} holds a dataclass, which either the model or the application may have written: "
            "list the model's parameters in guard(arguments=[...])"
        )
    fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return _convert_value(fields, name, is_declared=True)
