"""`ValidationError`, laid out as pydantic's is, since servers pass its text and its parts on to models."""

import json
from typing import Any

Problem = dict[str, Any]
LONGEST_QUOTED_INPUT = 50


class UnsupportedType(TypeError):
    """An annotation that has no JSON form."""


class ValidationError(ValueError):
    """Everything that is wrong with a value."""

    def __init__(self, problems: list[Problem]) -> None:
        self.problems = problems
        self.title = ""
        self.hides_input = False

    def within(self, *place: str | int) -> list[Problem]:
        """The problems, as seen from the value that holds this one at `place`."""
        return [{**problem, "loc": (*place, *problem["loc"])} for problem in self.problems]

    def errors(
        self, *, include_url: bool = True, include_context: bool = True, include_input: bool = True
    ) -> list[Problem]:
        return [
            {key: part for key, part in problem.items() if include_input or key != "input"} for problem in self.problems
        ]

    def error_count(self) -> int:
        return len(self.problems)

    def json(self, *, indent: int | None = None, **parts: bool) -> str:
        return json.dumps(self.errors(**parts), indent=indent, default=str, separators=None if indent else (",", ":"))

    def __str__(self) -> str:
        lines = [f"{plural(len(self.problems), 'validation error')} for {self.title}"]
        for problem in self.problems:
            if problem["loc"]:
                lines.append(".".join(map(str, problem["loc"])))
            given = problem["input"]
            quoted = "" if self.hides_input else f", input_value={_brief(given)}, input_type={type(given).__name__}"
            lines.append(f"  {problem['msg']} [type={problem['type']}{quoted}]")
        return "\n".join(lines)


def invalid(kind: str, message: str, given: Any) -> ValidationError:
    return ValidationError([{"type": kind, "loc": (), "msg": message, "input": given}])


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def _brief(value: Any) -> str:
    text = repr(value)
    return text if len(text) <= LONGEST_QUOTED_INPUT else f"{text[:25]}...{text[-24:]}"
