"""Pydantic as servers use it: in signatures, and directly."""

from __future__ import annotations

import json
from datetime import date
from decimal import Decimal
from enum import StrEnum
from typing import Annotated, ClassVar, Generic, Literal, TypeVar

from mcp.server import MCPServer
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    HttpUrl,
    PositiveInt,
    PrivateAttr,
    RootModel,
    SecretStr,
    TypeAdapter,
    ValidationError,
    computed_field,
    conlist,
    create_model,
    field_serializer,
    field_validator,
    model_validator,
)
from pydantic.alias_generators import to_camel

mcp = MCPServer("models")
T = TypeVar("T")


class Status(StrEnum):
    OPEN = "open"
    DONE = "done"


class User(BaseModel):
    """Someone.

    With a name.
    """

    name: str = Field(..., description="In full.", min_length=1)
    age: PositiveInt | None = None
    kind: ClassVar[str] = "user"
    _seen: int = PrivateAttr(default=0)
    _notes = []


class Admin(User):
    password: str = "hunter2"


class Task(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, json_schema_extra={"examples": [{"a": 1}]})

    title: str
    owner: User = Field(description="Who does it.")
    watcher: User | None = None
    status: Status = Status.OPEN
    due: date | None = None
    tags: list[Annotated[str, AfterValidator(str.lower)]] = []
    subtasks: list[Task] = Field(default_factory=list)

    @field_validator("title")
    @classmethod
    def not_shouted(cls, value):
        if value.isupper():
            raise ValueError("must not be shouted")
        return value.capitalize()

    @model_validator(mode="after")
    def done_has_no_date(self):
        assert not (self.status == Status.DONE and self.due), "a finished task is not due"
        return self


class Wire(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True, use_enum_values=True, extra="allow")

    user_id: int
    home_page: HttpUrl | None = None
    sender: str = Field("me", alias="from")
    status: Status | None = None
    token: SecretStr | None = None
    internal: int = Field(0, exclude=True)


class Box(BaseModel, frozen=True):
    width: float
    height: float
    sizes: Annotated[tuple[int, ...], BeforeValidator(lambda v: v.split(",") if isinstance(v, str) else v)] = ()

    @computed_field
    @property
    def area(self) -> float:
        return self.width * self.height

    @field_serializer("width")
    def rounded(self, width):
        return round(width, 1)

    @field_validator("height")
    def at_most_width(cls, value, info):
        return min(value, info.data.get("width", value))

    @model_validator(mode="before")
    @classmethod
    def square(cls, data):
        return {"height": data["width"], **data}


class Cat(BaseModel):
    kind: Literal["cat"]
    lives: int = 9


class Dog(BaseModel):
    kind: Literal["dog", "puppy"]


class Page(BaseModel, Generic[T]):
    items: list[T]
    total: int = 0


class Names(RootModel[list[str]]):
    pass


class Old(BaseModel):
    price: Decimal = Decimal("1.50")
    few: conlist(int, max_length=2) = []

    class Config:
        validate_assignment = True


@mcp.tool()
def plan(task: Task) -> Task:
    return task


@mcp.tool()
def send(wire: Wire) -> Wire:
    return wire


@mcp.tool()
def measure(width: float) -> Box:
    return Box(width=width, sizes="1,2")


@mcp.tool()
def adopt(pet: Annotated[Cat | Dog, Field(discriminator="kind")], other: User | Cat | None = None) -> Cat | Dog:
    return pet if other is None else Cat(kind="cat", lives=len(repr(other)))


@mcp.tool()
def page() -> Page[User]:
    return Page[User](items=[{"name": "Ada"}, Admin(name="Root")], total="2")


@mcp.tool()
def from_dict() -> User:
    return {"name": "Ada", "age": "36"}


@mcp.tool()
def names(given: Names) -> list[User]:
    return [User(name=name) for name in given.root]


@mcp.tool()
def methods() -> list[str]:
    task = Task.model_validate_json('{"title": " write ", "owner": {"name": "Ada"}, "due": "2024-05-06"}')
    wire = Wire(user_id=1, token="s", status="open", spare=[1])
    user, old = User(name="Ada"), Old()
    user._seen += 1
    user._notes.append("mine")
    user.age = 3
    old.price = "2.25"
    made = create_model("Made", a=(int, ...), b=(str, "b"))
    values = [
        task,
        str(task),
        task.model_dump(),
        task.model_dump(mode="json", exclude_none=True),
        task.model_dump(exclude_unset=True),
        task.model_dump(exclude_defaults=True),
        task.model_dump(include={"title", "owner"}, exclude={"owner": {"age"}}),
        task.model_dump_json(indent=2),
        task.model_copy(update={"title": "b"}, deep=True),
        task == task.model_copy(),
        sorted(task.model_fields_set),
        [(name, field.is_required(), field.description) for name, field in Task.model_fields.items()],
        (wire, wire.model_dump(by_alias=True), wire.model_dump_json(), wire.model_extra, wire.spare),
        (user, user._seen, user._notes, User(name="Bo")._notes, dict(user), User.kind, User.model_construct(name=5)),
        (Box(width=1.26, height=9), len({Box(width=1), Box(width=1.0)})),
        (old, old.model_dump_json(), Names(["a"]).model_dump(), made(a="1")),
        TypeAdapter(dict[str, list[User]]).validate_python({"a": [{"name": "Bo"}]}),
    ]
    return [repr(value) for value in values]


@mcp.tool()
def schemas() -> list[str]:
    return [
        json.dumps(model.model_json_schema(), sort_keys=True) for model in (User, Admin, Wire, Box, Page[Cat], Names)
    ]


@mcp.tool()
def mistakes() -> list[str]:
    attempts = [
        lambda: User(),
        lambda: User(name=5, age="x"),
        lambda: User(name="", age=0),
        lambda: User.model_validate("Ada"),
        lambda: Task(title="a", owner={"name": "A", "age": 1.5}, status="lost", tags="t", spare=1),
        lambda: Task(title="a", owner=User(name="A"), subtasks=[{"title": "LOUD" * 20}]),
        lambda: Wire(userId=None, homePage="nowhere"),
        lambda: Cat(kind="dog"),
        lambda: Old(few=[1, 2, 3]),
        lambda: setattr(Old(), "few", ["x"]),
        lambda: setattr(Box(width=1), "width", 2),
    ]
    texts = []
    for attempt in attempts:
        try:
            attempt()
        except ValidationError as error:
            lines = [line for line in str(error).splitlines() if "errors.pydantic.dev" not in line]
            texts += [*lines, repr([(problem["loc"], problem["type"]) for problem in error.errors()])]
    return texts


CALLS = [
    ("plan", {"task": {"title": " a ", "owner": {"name": "Ada"}, "tags": ["X"], "due": "2024-05-06"}}),
    ("plan", {"task": {"title": "a", "owner": {"name": "A"}, "subtasks": [{"title": "b", "owner": {"name": "B"}}]}}),
    ("plan", {"task": {"title": "LOUD", "owner": {"name": "Ada"}}}),
    ("plan", {"task": {"title": "a", "owner": {"name": "Ada"}, "status": "done", "due": "2024-05-06"}}),
    ("send", {"wire": {"userId": 1, "homePage": "https://Example.com", "from": "you", "token": "t", "more": 2}}),
    ("measure", {"width": 1.26}),
    ("adopt", {"pet": {"kind": "puppy"}}),
    ("adopt", {"pet": {"kind": "cat"}, "other": {"name": "Tom", "kind": "cat", "lives": 1}}),
    ("page", {}),
    ("from_dict", {}),
    ("names", {"given": ["Ada", "Bo"]}),
    ("methods", {}),
    ("schemas", {}),
    ("mistakes", {}),
]

if __name__ == "__main__":
    mcp.run()
