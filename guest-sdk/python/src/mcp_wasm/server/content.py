"""What functions return, as MCP content."""

import base64
from pathlib import Path
from typing import Any, ClassVar

from ..models.dumping import Options, dump, to_text
from .types import AudioContent, ContentBlock, ImageContent

_WIRE = Options(json=True, by_alias=True, exclude_none=True)


class Media:
    kind: ClassVar[str]
    # By file extension; the first is for data of no stated format.
    _subtypes: ClassVar[dict[str, str]]

    def __init__(self, path: str | Path | None = None, data: bytes | None = None, format: str | None = None) -> None:
        if (path is None) == (data is None):
            raise ValueError(f"give {type(self).__name__} either a path or data")
        if not isinstance(data, bytes | bytearray | memoryview | None):
            raise TypeError(f"the data of {type(self).__name__} is bytes, not {type(data).__name__}")
        self.path = None if path is None else Path(path)
        self.data = data
        extension = (format or (self.path.suffix[1:] if self.path else next(iter(self._subtypes)))).lower()
        subtype = self._subtypes.get(extension, format and extension)
        self.mime_type = f"{self.kind}/{subtype}" if subtype else "application/octet-stream"

    def read(self) -> bytes:
        return self.path.read_bytes() if self.path else bytes(self.data or b"")

    def to_content(self) -> ImageContent | AudioContent:
        block = ImageContent if self.kind == "image" else AudioContent
        return block(data=base64.b64encode(self.read()).decode(), mime_type=self.mime_type)


class Image(Media):
    kind = "image"
    _subtypes: ClassVar = {"png": "png", "jpg": "jpeg", "jpeg": "jpeg", "gif": "gif", "webp": "webp"}
    to_image_content = Media.to_content


class Audio(Media):
    kind = "audio"
    _subtypes: ClassVar = {"wav": "wav", "mp3": "mpeg", "ogg": "ogg", "flac": "flac", "aac": "aac", "m4a": "mp4"}
    to_audio_content = Media.to_content


Content = str | Media | ContentBlock


def as_content(value: Any) -> list[Content]:
    """A list gives a block for each item, and anything that is not content already becomes JSON text."""
    if type(value) is str or isinstance(value, Media | ContentBlock):
        return [value]
    if isinstance(value, list | tuple):
        return [block for item in value for block in as_content(item)]
    if value is None:
        return []
    return [str.__str__(value) if isinstance(value, str) else to_text(value)]


def on_wire(**parts: Any) -> dict[str, Any]:
    """An MCP object with those of `parts` that are not None."""
    return {key: dump(part, _WIRE) for key, part in parts.items() if part is not None}
