"""Type hints as schemas, arguments as Python values, and return values as results."""

import asyncio
import functools
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from enum import Enum, IntEnum
from pathlib import PurePosixPath
from typing import Annotated, Any, Literal, NamedTuple, NotRequired
from uuid import UUID

from annotated_types import Ge, Len
from mcp.server import MCPServer
from mcp.server.mcpserver import Audio, Image
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, EmbeddedResource, Icon, ResourceLink, TextContent, ToolAnnotations
from pydantic import Field
from typing_extensions import TypedDict

mcp = MCPServer("signatures", instructions="For comparison.")


class Colour(Enum):
    """A paint."""

    RED = "red"
    GREEN = "green"


class Level(IntEnum):
    LOW = 1
    HIGH = 2


@dataclass
class Point:
    x: float
    y: float = 0


@dataclass
class Route:
    """Points in order."""

    stops: list[Point]
    name: str | None = None
    tags: list[str] = field(default_factory=list)


class Film(TypedDict):
    """A film."""

    title: str
    year: Annotated[int, Field(description="Of release.", ge=1888)]
    rating: NotRequired[float]


class Pair(NamedTuple):
    left: int
    right: str = "r"


class Account:
    name: str
    credit: int = 0

    def __init__(self, name):
        self.name = name

    def __str__(self):
        return self.name


class Opaque:
    def __str__(self):
        return "an opaque thing"


@mcp.tool()
def scalars(text: str, whole: int, real: float, flag: bool = False, note: str | None = None, loose="x") -> str:
    """Shows its arguments.

    Args:
        text: Anything.
    """
    return repr((text, whole, real, flag, note, loose))


@mcp.tool(
    name="renamed",
    title="Titled",
    description="Given.",
    annotations=ToolAnnotations(readOnlyHint=True, open_world_hint=False),
    icons=[Icon(src="https://example.com/i.png", mime_type="image/png")],
    meta={"team": "a"},
)
def original() -> int:
    return 2**70


@mcp.tool()
def collections(
    items: list[int],
    table: dict[str, float],
    unique: set[str],
    pair: tuple[int, str],
    many: tuple[float, ...],
    numbered: dict[int, list],
    anything: Any = None,
    bare: dict | None = None,
) -> str:
    return repr((items, table, unique, pair, many, numbered, anything, bare))


@mcp.tool()
def choices(
    mode: Literal["fast", "slow"],
    colour: Colour,
    level: Level = Level.LOW,
    only: Literal[1] = 1,
    mixed: Literal["a", 2, None] = None,
    maybe: Colour | None = None,
    by_colour: dict[Colour, int] | None = None,
    either: int | str | list[str] = 0,
) -> str:
    return repr((mode, colour, level, only, mixed, maybe, by_colour, either))


@mcp.tool()
def described(
    count: Annotated[int, Field(description="How many.", ge=1, le=10)],
    word: str = Field(description="A word.", min_length=2, pattern="^[a-z]+$"),
    ratio: float = Field(0.5, gt=0, lt=1, title="The ratio", examples=[0.1]),
    limit: int | None = Field(None, multiple_of=5),
    names: list[Annotated[str, Field(max_length=3, description="Short.")]] = Field(default_factory=list, max_length=2),  # noqa: B008
    plain: Annotated[int, "ignored", Ge(0)] = 3,
    sized: Annotated[str, Len(1, 4)] = "a",
    schema: str = "public",
) -> str:
    return repr((count, word, ratio, limit, names, plain, sized, schema))


@mcp.tool()
def moments(at: datetime, day: date, clock: time, span: timedelta, key: UUID, raw: bytes) -> list[Any]:
    return [at, at.astimezone(UTC), day, clock, span, -span, timedelta(), timedelta(days=400, seconds=0.5), key]


@mcp.tool()
def records(route: Route, film: Film, pair: Pair) -> str:
    return repr((route, film, pair))


@mcp.tool()
def as_dataclass() -> Route:
    return Route([Point(1.5, 2.5)], "é")


@mcp.tool()
def as_dataclasses() -> list[Point]:
    return [Point(1.5, 2.0), Point(3.0, 4.0)]


@mcp.tool()
def as_typed_dict() -> Film:
    return {"title": "Alien", "year": 1979, "undeclared": True}


@mcp.tool()
def as_class() -> Account:
    return Account("ada")


@mcp.tool()
def as_opaque() -> Opaque:
    return Opaque()


@mcp.tool()
def as_table() -> dict[str, float]:
    return {"a": 1, "b": 2.5}


@mcp.tool()
def as_any_table() -> dict[str, Any]:
    return {"when": date(2024, 2, 29), "colour": Colour.RED, "nested": {"none": None, "tuple": (1, 2)}}


@mcp.tool()
def as_numbered() -> dict[int, str]:
    return {1: "one"}


@mcp.tool()
def as_bare() -> dict:
    return {"path": PurePosixPath("/a"), "thing": Opaque(), date(2020, 1, 1): {1}, "snow": "☃\n"}


@mcp.tool()
def as_any() -> Any:
    return {"a": 1}


@mcp.tool()
def as_float() -> Annotated[float, Field(description="Metres.")]:
    return 3


@mcp.tool()
def as_bool() -> bool:
    return True


@mcp.tool()
def as_none() -> None:
    pass


@mcp.tool()
def as_optional(give: bool) -> str | None:
    return "given" if give else None


@mcp.tool()
def as_list(size: int) -> list[str]:
    return ["x"] * size


@mcp.tool()
def as_tuple() -> tuple[int, str]:
    return 1, "a"


@mcp.tool()
def as_enum() -> Colour:
    return Colour.GREEN


@mcp.tool()
def as_literal() -> Literal["on", "off"]:
    return "on"


@mcp.tool()
def as_date() -> datetime:
    return datetime(2024, 1, 2, 3, 4, 5, 600)


@mcp.tool()
def unannotated():
    return [1, "two", [3.5, None], {"four": 4}]


@mcp.tool(structured_output=False)
def unstructured() -> int:
    return 7


@mcp.tool(structured_output=True)
def forced() -> dict:
    return {"a": 1}


@mcp.tool()
def media() -> list[str | Image | Audio]:
    return ["caption", Image(data=b"\xff\xd8", format="jpg"), Audio(data=b"RIFF")]


@mcp.tool()
def blocks() -> list[TextContent | EmbeddedResource | ResourceLink]:
    return [
        TextContent(type="text", text="plain"),
        TextContent(type="text", text="for you", annotations={"audience": ["user"]}),
        EmbeddedResource(type="resource", resource={"uri": "note://a", "text": "body"}),
        ResourceLink(type="resource_link", uri="note://b", name="b"),
    ]


@mcp.tool()
def whole_result(fail: bool) -> CallToolResult:
    content = [TextContent(type="text", text="made")]
    return CallToolResult(content=content, structured_content={"a": None}, is_error=fail, _meta={"k": 1})


@mcp.tool()
def refuse(reason: str) -> str:
    raise ToolError(reason)


def logged(function):
    @functools.wraps(function)
    async def wrapper(*args, **kwargs):
        return "logged " + await function(*args, **kwargs)

    return wrapper


@mcp.tool()
@logged
async def decorated(points: "list[Point]") -> "str":
    await asyncio.sleep(0)
    return repr(points)


CALLS = [
    ("scalars", {"text": "é😀", "whole": 9007199254740993, "real": 2}),
    ("scalars", {"text": "5", "whole": "5", "real": 1.5, "flag": True, "note": None, "loose": "y", "spare": 1}),
    ("renamed", {}),
    (
        "collections",
        {"items": [1], "table": {"a": 1}, "unique": ["u"], "pair": [1, "a"], "many": [1], "numbered": {"1": [2]}},
    ),
    ("choices", {"mode": "fast", "colour": "red", "level": 2, "by_colour": {"green": 1}, "either": "7"}),
    ("choices", {"mode": "slow", "colour": "green", "mixed": 2, "maybe": "red", "either": ["a"]}),
    ("described", {"count": 1, "word": "ab"}),
    ("described", {"count": 10, "word": "ab", "limit": 5, "names": ["abc"], "schema": "mine"}),
    (
        "moments",
        {
            "at": "2024-01-02T03:04:05+01:00",
            "day": "2024-02-29",
            "clock": "12:30:00Z",
            "span": "P1DT1H30M",
            "key": "12345678-1234-5678-1234-567812345678",
            "raw": "abc",
        },
    ),
    ("records", {"route": {"stops": [{"x": 1}]}, "film": {"title": "Up", "year": 2009}, "pair": [1]}),
    ("as_dataclass", {}),
    ("as_dataclasses", {}),
    ("as_typed_dict", {}),
    ("as_class", {}),
    ("as_opaque", {}),
    ("as_table", {}),
    ("as_any_table", {}),
    ("as_numbered", {}),
    ("as_bare", {}),
    ("as_any", {}),
    ("as_float", {}),
    ("as_bool", {}),
    ("as_none", {}),
    ("as_optional", {"give": True}),
    ("as_optional", {"give": False}),
    ("as_list", {"size": 0}),
    ("as_list", {"size": 2}),
    ("as_tuple", {}),
    ("as_enum", {}),
    ("as_literal", {}),
    ("as_date", {}),
    ("unannotated", {}),
    ("unstructured", {}),
    ("forced", {}),
    ("media", {}),
    ("blocks", {}),
    ("whole_result", {"fail": False}),
    ("whole_result", {"fail": True}),
    ("refuse", {"reason": "no such city"}),
    ("decorated", {"points": [{"x": 1, "y": 2}]}),
]

if __name__ == "__main__":
    mcp.run()
