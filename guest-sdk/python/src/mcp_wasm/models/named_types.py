"""Pydantic's ready-made types: URLs, e-mail addresses, secrets and constrained numbers."""

import re
from typing import Annotated, Any, ClassVar
from urllib.parse import quote, urlsplit

from .dumping import Textual
from .errors import invalid
from .fields import Field
from .hooks import AfterValidator, WithJsonSchema
from .scalars import SCALARS, Scalar, formatted

_DEFAULT_PORTS = {"http": 80, "https": 443, "ws": 80, "wss": 443, "ftp": 21}


class _Text(Textual):
    _text: str

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self._text == other._text

    def __hash__(self) -> int:
        return hash(self._text)

    def __len__(self) -> int:
        return len(self._text)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self)!r})"


class AnyUrl(_Text):
    _schemes: ClassVar[tuple[str, ...]] = ()

    def __init__(self, url: str | AnyUrl) -> None:
        text = (url._text if isinstance(url, AnyUrl) else url).strip()
        parts = urlsplit(text)
        if not parts.scheme:
            raise invalid("url_parsing", "Input should be a valid URL, relative URL without a base", url)
        if self._schemes and parts.scheme not in self._schemes:
            raise invalid("url_scheme", f"URL scheme should be {' or '.join(map(repr, self._schemes))}", url)
        if usual_port := _DEFAULT_PORTS.get(parts.scheme):
            if not parts.hostname:
                raise invalid("url_parsing", "Input should be a valid URL, empty host", url)
            user, at, address = parts.netloc.rpartition("@")
            netloc = user + at + address.lower().removesuffix(f":{usual_port}")
            parts = parts._replace(netloc=netloc, path=quote(parts.path or "/", safe="/%:@!$&'()*+,;=[]|"))
            text = parts.geturl()
        self._text = text
        self.scheme, self.host, self.port = parts.scheme, parts.hostname, parts.port or usual_port
        self.username, self.password = parts.username, parts.password
        self.path, self.query, self.fragment = parts.path or None, parts.query or None, parts.fragment or None

    def __str__(self) -> str:
        return self._text


class AnyHttpUrl(AnyUrl):
    _schemes = ("http", "https")


class HttpUrl(AnyHttpUrl):
    pass


class FileUrl(AnyUrl):
    _schemes = ("file",)


class SecretStr(_Text):
    def __init__(self, secret_value: str) -> None:
        self._text = str.__str__(secret_value)

    def get_secret_value(self) -> str:
        return self._text

    def __str__(self) -> str:
        return "**********" if self._text else ""


_URL = formatted("uri") | {"minLength": 1}
SCALARS.update({cls: Scalar(cls, "a valid URL", cls, _URL) for cls in (AnyUrl, AnyHttpUrl, FileUrl)})
SCALARS[HttpUrl] = Scalar(HttpUrl, "a valid URL", HttpUrl, _URL | {"maxLength": 2083})
SCALARS[SecretStr] = Scalar(SecretStr, "a valid string", SecretStr, formatted("password") | {"writeOnly": True})


def _email(text: str) -> str:
    if not (found := re.fullmatch(r"([^@\s]+)@([^@\s.]+(?:\.[^@\s.]+)+)", text.strip())):
        raise invalid("value_error", "value is not a valid email address", text)
    return f"{found[1]}@{found[2].lower()}"


EmailStr = Annotated[str, AfterValidator(_email), WithJsonSchema(formatted("email"))]
JsonValue = Any
StringConstraints = Field
PositiveInt = Annotated[int, Field(gt=0)]
NegativeInt = Annotated[int, Field(lt=0)]
NonNegativeInt = Annotated[int, Field(ge=0)]
PositiveFloat = Annotated[float, Field(gt=0)]
NegativeFloat = Annotated[float, Field(lt=0)]
NonNegativeFloat = Annotated[float, Field(ge=0)]
StrictBool = Annotated[bool, Field(strict=True)]
StrictInt = Annotated[int, Field(strict=True)]
StrictFloat = Annotated[float, Field(strict=True)]
StrictStr = Annotated[str, Field(strict=True)]


def conint(**rules: Any) -> Any:
    return Annotated[int, Field(**rules)]


def confloat(**rules: Any) -> Any:
    return Annotated[float, Field(**rules)]


def constr(**rules: Any) -> Any:
    return Annotated[str, Field(**rules)]


def conlist(item_type: Any, **rules: Any) -> Any:
    return Annotated[list[item_type], Field(**rules)]
