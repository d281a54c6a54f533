"""What the script asks of its user."""

from typing import Literal, get_args

Kind = Literal["read", "write", "net", "env", "secret"]
declared: list[dict[str, str]] = []


def needs(kind: Kind, value: str | None = None, *, reason: str) -> None:
    """Declares a grant that this file needs, for `list`, `doctor` and `grant` to show. Asking grants nothing.

    Without a `value`, the user chooses the folder or host.
    """
    if kind not in get_args(Kind):
        raise ValueError(f"{kind!r} is not a kind of grant; use one of {', '.join(get_args(Kind))}")
    if value is None and kind in ("env", "secret"):
        raise ValueError(f'name the variable, as in needs("{kind}", "API_TOKEN", reason=...)')
    declared.append({"kind": kind, "reason": str(reason)} | ({} if value is None else {"value": str(value)}))
