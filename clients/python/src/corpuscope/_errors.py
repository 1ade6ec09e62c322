"""The exceptions of failed requests, with the server's messages rewritten in terms of Python's arguments."""

import re

from ._values import Record, to_snake_case

# Arguments whose Python name is not the snake case of the GraphQL argument or of the flag.
ARGUMENT_NAMES = {
    "label": "labels",
    "order_by": "metric",
    "rank_by": "metric",
    "term_order": "metric",
    "association_order": "metric",
    "foreground": "where",
    "min_document_frequency": "min_df",
    "exclude_stop_word_languages": "exclude_stop_words",
    "derive_label_scheme": "derive_labels",
}

# The words that can follow a flag in a message without being its value.
WORDS_AFTER_FLAGS = ("and", "applies", "if", "or", "to", "with")

# Quoted user text matches too, so that nothing inside the quotes is replaced.
ARGUMENT_REFERENCE = re.compile(
    r'Variable "\$(?P<variable>\w+)"'
    r'|"(?:[^"\\]|\\.)*"'
    r"|`(?P<argument>[a-z]\w*)(?:: (?P<literal>\w+))?`"
    r"|(?<![\w-])--(?P<negation>no-)?(?P<flag>[a-z][a-z-]*)"
    r"""(?: (?P<operand>'[^']*'|"[^"]*"|[^\s,.;]+(?:[,.][^\s,.;]+)*))?"""
)


class CorpuscopeError(Exception):
    """A request failed.

    `code` is the server's error code, such as NOT_FOUND or CONFLICT, or UNAVAILABLE if no valid response arrived.
    `index` is the index of the input item that caused the error, if one did.
    """

    def __init__(self, code: str, message: str, index: int | None = None) -> None:
        super().__init__(code, message, index)
        self.code = code
        self.message = message
        self.index = index

    def __str__(self) -> str:
        location = "" if self.index is None else f" (at index {self.index} of the input)"
        return f"{self.code}: {self.message}{location}"


class InvalidInputError(CorpuscopeError, ValueError):
    """The server rejected an argument or a value. `code` is BAD_USER_INPUT."""


def create_server_error(error: Record) -> CorpuscopeError:
    """Convert an entry of a response's `errors`."""
    extensions = error.get("extensions", {})
    code = extensions.get("code", "UNAVAILABLE")
    # Lines count from 1, and the first is the header.
    index = extensions["line"] - 2 if extensions.get("line", 0) > 1 else None
    error_class = InvalidInputError if code == "BAD_USER_INPUT" else CorpuscopeError
    return error_class(code, ARGUMENT_REFERENCE.sub(_translate_argument, error["message"]), index)


def _translate_argument(match: re.Match[str]) -> str:
    """Convert `multiLabel: EXCLUDE` to multi_label="exclude", --key doc_id to key="doc_id", --no-key to key=False."""
    if not (reference := match["variable"] or match["argument"] or match["flag"]):
        return match[0]
    name = to_snake_case(reference.replace("-", "_"))
    name = ARGUMENT_NAMES.get(name, name)
    if not match["flag"]:
        literal = (match["literal"] or "").lower()
        value = literal.title() if literal in ("true", "false") else f'"{literal}"'
        return f"{name}={value}" if literal else f"`{name}`"
    operand = match["operand"] or ""
    if match["negation"] or name == "append":
        return f"{name}={not match['negation']} {operand}".rstrip()
    if not operand or operand in WORDS_AFTER_FLAGS:
        return f"{name}= {operand}".rstrip()
    # These take a dict or a list, which their docstrings describe.
    return f"{name}=" if name in ("one_hot", "date_format") else '{}="{}"'.format(name, operand.strip("'\""))
