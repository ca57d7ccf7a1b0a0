"""How uploaded files will be read, with a control for every guess."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any
from zoneinfo import available_timezones

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from memory_core import Memory, ReadOptions, ThreadbackError
from memory_core.ingest.preview import FilePreview, Preview, PreviewedMessage
from memory_core.ingest.report import DELIMITERS
from memory_core.language.wording import counted, day_in_words, shortened
from memory_core.readers.formats import FORMATS
from memory_core.readers.options import COLUMN_ROLES
from memory_core.ui.imports.report import LISTED_FILES, list_files, show_file
from memory_core.ui.shared import plain, shell

ENCODINGS = ["utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "cp932", "gbk", "big5", "cp949"]
WORDS = {"dmy": "Day first", "mdy": "Month first", "ymd": "Year first", "": "No column", ".": "The top", **DELIMITERS}
_PATTERN_HELP = (
    "Copy a turn's first line, and put {speaker}, {time} and {text} in place of its parts. There are {date}, {id} and "
    "{conversation} too; any other name in braces is kept as a column. \\n starts another line."
)
_ALL_FILES = ""
_STATE, _LET_IN = "import_preview", "let_forgotten_in"


def show_preview(memory: Memory, files: Sequence[UploadedFile]) -> tuple[Preview, ReadOptions] | None:
    """None while the user's choices cannot be used."""
    choices = _Choices()
    try:
        options = choices.options()
    except ThreadbackError as error:
        plain.note(str(error), "error")
        st.button("Go back to the guesses", on_click=choices.forget)
        return None
    options = replace(options, include_forgotten=st.session_state.get(_LET_IN, False))
    # What is new changes with the archive.
    asked = options, [file.file_id for file in files], shell.current_archive(), memory.status().messages
    if choices.state.get("asked") != asked:
        with st.spinner("Reading the files"):
            choices.state["preview"] = memory.work.preview_uploads(((f.name, f.getvalue()) for f in files), options)
        choices.state["asked"] = asked
    preview: Preview = choices.state["preview"]
    choices.keep_only([file.path for file in preview.files])
    if preview.forgotten or options.include_forgotten:
        st.checkbox("Let the forgotten messages in again", key=_LET_IN)
    _show_files(preview, choices)
    return preview, options


def drop_preview() -> None:
    """When the uploader is empty, so that the next files start from their own guesses."""
    st.session_state.pop(_STATE, None)


class _Choices:
    """What the user has changed, by file. It outlives the widgets, which come and go with what each file shows."""

    def __init__(self) -> None:
        self.state: dict[str, Any] = st.session_state.setdefault(_STATE, {"changes": {}})
        self._changes: dict[str, dict[str, str]] = self.state["changes"]

    def forget(self) -> None:
        self._changes.clear()

    def keep_only(self, paths: Iterable[str]) -> None:
        for path in self._changes.keys() - {_ALL_FILES, *paths}:
            del self._changes[path]

    def options(self) -> ReadOptions:
        general = self._changes.get(_ALL_FILES, {})
        files = {path: _options(general | own) for path, own in self._changes.items() if path != _ALL_FILES}
        return replace(_options(general), files=files)

    def changed(self, path: str) -> bool:
        return bool(self._changes.get(path))

    def choose(self, path: str, name: str, value: str | None) -> None:
        """None goes back to the guess."""
        changes = self._changes.setdefault(path, {})
        changes.pop(name, None)
        if name == "records":  # Another list has other columns.
            for column in [key for key in changes if key.startswith("column ")]:
                del changes[column]
        if value is not None:
            changes[name] = value

    def text_box(self, path: str, name: str, label: str, guess: str | None, example: str = "") -> None:
        key = f"guess:{path}:{name}"
        st.session_state[key] = self._changes.get(path, {}).get(name, "")
        st.text_input(
            label,
            key=key,
            on_change=lambda: self.choose(path, name, st.session_state[key].strip() or None),
            placeholder=f"{guess} (guessed)" if guess else example,
        )

    def control(self, path: str, name: str, label: str, values: Iterable[str], guess: str | None, **more: Any) -> None:
        key, own = f"guess:{path}:{name}", self._changes.get(path, {})
        st.session_state[key] = own.get(name)
        st.selectbox(
            label,
            list(dict.fromkeys([*values, *([own[name]] if name in own else [])])),
            index=None,
            key=key,
            on_change=lambda: self.choose(path, name, st.session_state[key]),
            format_func=lambda value: WORDS.get(value, value),
            placeholder="Work it out" if guess is None else f"{WORDS.get(guess, guess)} (guessed)",
            width=200,
            **more,
        )


def _options(changes: dict[str, str]) -> ReadOptions:
    columns = {name.removeprefix("column "): value for name, value in changes.items() if name.startswith("column ")}
    others: dict[str, Any] = {name: value for name, value in changes.items() if not name.startswith("column ")}
    return ReadOptions(columns=columns, **others)


def _show_files(preview: Preview, choices: _Choices) -> None:
    images = [file for file in preview.files if file.kind == "image" and not file.error]
    others = [file for file in preview.files if file.kind != "image" or file.error]
    shown = others
    if len(others) > LISTED_FILES:
        list_files(others, "new")
        named = {file.path: file for file in sorted(others, key=lambda file: not file.error)}
        shown = [named[st.selectbox("Look at a file", list(named))]]
    for file in shown:
        with st.container(border=True):
            show_file(file, file.counts())
            if file.first_messages:
                st.dataframe([_row(message) for message in file.first_messages], hide_index=True)
            with st.expander("Change how it is read", expanded=bool(file.error) or choices.changed(file.path)):
                _controls(choices, file)
    if images:
        with st.container(border=True):
            new = sum(file.new for file in images)
            plain.text(counted(len(images), "loose image") + f", {new:,} new" * (new < len(images)), "strong")
            plain.text(shortened(", ".join(file.path for file in images), 300), "muted")
    if len(preview.files) > 1 or choices.changed(_ALL_FILES):
        with st.expander("Change how all files are read"), st.container(horizontal=True):
            _common_controls(choices, _ALL_FILES, {})


def _row(message: PreviewedMessage) -> dict[str, str | None]:
    row = {
        "Time": f"{day_in_words(message.time)}, {message.time:%H:%M %Z}" if message.time else None,
        "Speaker": message.speaker,
        "Text": shortened(" ".join([message.text, *(f"[{name}]" for name in message.images)]), 300),
        "Conversation": message.conversation,
    }
    return row | {name: shortened(value, 60) for name, value in message.fields.items() if name not in row}


def _controls(choices: _Choices, file: FilePreview) -> None:
    path = file.path
    with st.container(horizontal=True):
        choices.control(path, "format", "Format", [format.name for format in FORMATS], file.format)
        _common_controls(choices, path, file.guesses)
        if "delimiter" in file.guesses:
            choices.control(path, "delimiter", "Columns are split by", DELIMITERS, file.guesses.get("delimiter"))
        if len(file.sheets) > 1:
            choices.control(path, "sheet", "Sheet", file.sheets, file.guesses.get("sheet"))
        if file.lists:
            choices.control(path, "records", "The messages are in", file.lists, file.guesses.get("records", "."))
    if "owner" in file.guesses:
        choices.text_box(path, "owner", "Whose phone it is", file.guesses["owner"])
    if file.format == "plain":
        _pattern_controls(choices, file)
    if file.headings:
        st.caption("Which column is what")
        if file.sample:
            st.dataframe([dict(zip(file.headings, row, strict=False)) for row in file.sample], hide_index=True)
        with st.container(horizontal=True):
            for role, meaning in COLUMN_ROLES.items():
                label, guess = role.replace("_", " ").capitalize(), file.columns.get(role, "")
                choices.control(path, f"column {role}", label, ["", *file.headings], guess, help=meaning)


def _pattern_controls(choices: _Choices, file: FilePreview) -> None:
    if file.sample:
        st.caption("Its first lines")
        st.code("\n".join(line for [line] in file.sample), language=None)
    example = "Such as [{time}] {speaker} > {text}"
    choices.text_box(file.path, "pattern", "How each turn opens", file.guesses.get("pattern"), example)
    plain.text(_PATTERN_HELP, "muted")
    if "pattern" not in file.guesses:
        for pattern in file.patterns:
            label, key = plain.label(f"Use {pattern}"), f"use:{file.path}:{pattern}"
            st.button(label, key=key, on_click=choices.choose, args=(file.path, "pattern", pattern))


def _common_controls(choices: _Choices, path: str, guesses: dict[str, str]) -> None:
    choices.control(path, "encoding", "Encoding", ENCODINGS, guesses.get("encoding"), accept_new_options=True)
    choices.control(path, "date_order", "Dates like 03/04/26", ["dmy", "mdy", "ymd"], guesses.get("date_order"))
    meaning = "Times without a zone get this one. Times with one are converted to it."
    choices.control(path, "time_zone", "Time zone", _zones(), guesses.get("time_zone"), help=meaning)


@cache
def _zones() -> list[str]:
    return sorted(available_timezones())
