"""Calls the function argv[2] of the file argv[1] with the JSON object on standard input.

argv[3], unless it is empty, is one more folder to import from.
Standard output is the result alone: what the function prints goes to standard error. This is
compiled into tenon, and runs on Python 3.9 or later.
"""

import sys

# The workspace's files must not stand in for the standard library.
sys.path = [folder for folder in sys.path if folder]


def as_hinted(value: object, hint: object) -> object:
    """For the types that JSON does not tell apart from others. A hint may be a string."""
    import pathlib
    import re

    names = set(re.findall(r"\w+", getattr(hint, "__name__", "") + " " + str(hint)))
    if isinstance(value, str) and "Path" in names and "str" not in names:
        return pathlib.Path(value)
    return float(value) if type(value) is int and "float" in names and "int" not in names else value


def call(path: str, name: str) -> object:
    import importlib.util
    import inspect
    import json
    import os

    given = json.load(sys.stdin.buffer)
    sys.path += [os.path.dirname(path), *filter(None, sys.argv[3:])]
    spec = importlib.util.spec_from_file_location("tenon_tool", path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    function = getattr(module, name)
    positional = []
    for key, parameter in inspect.signature(function).parameters.items():
        default = None if parameter.default is parameter.empty else parameter.default
        if given.get(key) is not None:
            given[key] = as_hinted(given[key], parameter.annotation)
        if parameter.kind is parameter.POSITIONAL_ONLY:
            positional.append(given.pop(key, default))
        elif parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            given.setdefault(key, default)
    result = function(*positional, **given)
    if inspect.iscoroutine(result):
        import asyncio

        return asyncio.run(result)
    return result


def plain(value: object) -> object:
    import dataclasses
    from collections.abc import Iterable

    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return list(value) if isinstance(value, Iterable) else str(value)


def report(error: Exception) -> None:
    import traceback

    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if not frame.filename.startswith("<")]
    message = "".join(traceback.format_exception_only(type(error), error))
    if len(message) > 1000:
        message = f"{message[:700]} [...] {message[-200:]}"
    sys.stderr.write("".join(traceback.format_list(own[-4:])) + message)


def as_output(result: object) -> bytes:
    """tenon recognises an image by its bytes."""
    import io
    import json

    if hasattr(result, "savefig"):  # A figure of Matplotlib.
        picture = io.BytesIO()
        result.savefig(picture, format="png")
        return picture.getvalue()
    if hasattr(result, "_repr_png_"):  # Jupyter's convention, which Pillow follows.
        result = result._repr_png_() or result
    if isinstance(result, bytes):
        return result
    if not isinstance(result, str):
        result = json.dumps(result, ensure_ascii=False, default=plain)
    return result.encode(errors="replace")


def main() -> None:
    import os

    with open(os.dup(1), "wb") as output:
        os.dup2(2, 1)
        try:
            result = as_output(call(sys.argv[1], sys.argv[2]))
        except Exception as error:
            report(error)
            sys.exit(1)
        output.write(result)


if __name__ == "__main__":
    main()
