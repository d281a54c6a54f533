"""Ways to spell a field's name."""

import re


def to_pascal(snake: str) -> str:
    return re.sub(r"(?<=[0-9A-Za-z])_(?=[0-9A-Z])", "", snake.title())


def to_camel(snake: str) -> str:
    if snake.isalnum() and snake[0].islower():
        return snake
    return re.sub(r"^_*[A-Z]", lambda start: start[0].lower(), to_pascal(snake))


def to_snake(camel: str) -> str:
    word_starts = r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=[a-z])(?=[0-9])|-"
    return re.sub(word_starts, "_", camel).lower()
