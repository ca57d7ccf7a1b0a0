"""What every page begins with: the style, the check of who is visiting, the navigation and the archive switcher."""

import atexit
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib.resources import files
from pathlib import Path

import streamlit as st
from sqlalchemy.exc import DatabaseError

from memory_core import Memory, ThreadbackError
from memory_core.language.wording import counted, shortened
from memory_core.locations import DEFAULT_ARCHIVE, DEMO_ARCHIVE, archive_folder, archive_names
from memory_core.store.archive import ArchiveBusy
from memory_core.store.database import database_trouble
from memory_core.ui.shared import access, plain, preferences

PAGES = {
    "Ask": ("app.py", ":material/forum:"),
    "Import": ("pages/import.py", ":material/upload_file:"),
    "Browse": ("pages/browse.py", ":material/photo_library:"),
    "Themes": ("pages/themes.py", ":material/category:"),
    "Labels": ("pages/labels.py", ":material/label:"),
    "Explore": ("pages/explore.py", ":material/bar_chart:"),
    "Graph": ("pages/graph.py", ":material/hub:"),
    "Tables": ("pages/tables.py", ":material/table:"),
    "Compare": ("pages/compare.py", ":material/compare_arrows:"),
    "Spending": ("pages/spending.py", ":material/payments:"),
    "Settings": ("pages/settings.py", ":material/tune:"),
    "Tour": ("pages/tour.py", ":material/tour:"),
}
_OFF_WHEN_READ_ONLY = ("Import", "Settings")
_opened = ExitStack()
atexit.register(_opened.close)


@contextmanager
def page(title: str) -> Iterator[Memory]:
    """Gives the page its archive, and shows any ThreadbackError as a message. For a stranger, it ends the run.

    A deep link runs its page without app.py, so every page must draw inside this.
    """
    # The icon is an emoji because Streamlit fetches a Material one from Google.
    st.set_page_config(page_title=f"{title} · Threadback", page_icon="🧵", layout="wide")
    sheets = files("memory_core.reports").joinpath("answer.css"), files("memory_core.ui").joinpath("assets/style.css")
    st.html(f"<style>{''.join(sheet.read_text('utf-8') for sheet in sheets)}</style>")
    with shown_errors():
        if access.admit():
            memory = _sidebar()
            if memory is None:
                _show_missing_archive(title)
            elif is_offered(title):
                here = title, current_archive()
                st.session_state["arriving"], st.session_state["here"] = st.session_state.get("here") != here, here
                yield memory
                return
            else:
                plain.note(f"This dashboard is read-only, so {title} is turned off.")
    st.stop()


@contextmanager
def shown_errors() -> Iterator[None]:
    try:
        yield
    except ThreadbackError as error:
        plain.note(str(error), "error")
    except DatabaseError as error:
        plain.note(database_trouble(error), "error")


def is_offered(name: str) -> bool:
    if name == "Tour":
        return access.may_see(DEMO_ARCHIVE)
    return not (access.is_read_only() and name in _OFF_WHEN_READ_ONLY)


def link(name: str, label: str | None = None) -> None:
    path, icon = PAGES[name]
    if is_offered(name):
        st.page_link(path, label=label or name, icon=icon)


def is_arriving() -> bool:
    """Whether this run is the first since the tab was loaded, or was on another page or archive."""
    return bool(st.session_state["arriving"])


def current_archive() -> str:
    return str(st.session_state["archive"])


def switch_to(name: str) -> None:
    """Takes effect on the next run."""
    st.session_state["archive"] = name
    st.query_params.from_dict({})  # Unlike clear(), it lets a control keep its own, such as the view on Browse.
    preferences.change(archive=name)


def open_archive(name: str) -> Memory:
    return _open(archive_folder(name))


def close_archives() -> None:
    _opened.close()


@st.cache_resource(show_spinner=False)
def _open(folder: Path) -> Memory:
    """One Memory for all tabs, so an import's worker outlives the tab that began it."""
    memory = _opened.enter_context(Memory(folder))
    if memory.work.is_waiting():
        with suppress(ArchiveBusy):  # Then its holder is doing the work.
            memory.resume()
    return memory


def _sidebar() -> Memory | None:
    with st.sidebar:
        st.header("Threadback", anchor=False)
        with st.container(gap="xxsmall"):
            for name in PAGES:
                link(name)
        access.show_account()
        if not (chosen := _choose_archive()):
            return None
        memory = open_archive(chosen)
        status = memory.status()
        st.caption(
            f"{counted(status.messages, 'message')} · {counted(status.images, 'image')}"
            + " · read-only" * access.is_read_only()
        )
    return memory


def _offered_archives() -> list[str]:
    if names := list(filter(access.may_see, archive_names())):
        return names
    if not access.may_see(DEMO_ARCHIVE):
        raise ThreadbackError("None of the archives named for this dashboard is here. Whoever runs it can name others.")
    return [DEMO_ARCHIVE if access.is_read_only() else DEFAULT_ARCHIVE]


def _choose_archive() -> str | None:
    """None for a link to an archive that is not here, since the link's ids would mean other things in another."""
    names, linked = _offered_archives(), st.query_params.get("archive")
    wanted = (linked, st.session_state.get("archive"), preferences.load().archive)
    st.session_state["archive"] = next((name for name in wanted if name in names), names[0])
    name = None if linked and linked not in names else current_archive()
    st.session_state["archive_switcher"] = name
    if name:
        st.query_params["archive"] = name
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        st.selectbox(
            "Archive", names, key="archive_switcher", on_change=lambda: switch_to(st.session_state["archive_switcher"])
        )
        if not access.is_read_only() and st.button("", icon=":material/add:", help="New archive", key="new_archive"):
            _new_archive(names)
    return name


def _show_missing_archive(title: str) -> None:
    st.title(title, anchor=False)
    missing = shortened(st.query_params["archive"], 80)
    plain.note(
        f"This link is to the archive “{missing}”, which is not here. It may be on another computer, or have been "
        "renamed or deleted.",
        "error",
    )
    st.button(plain.label(f"Open “{current_archive()}” instead"), on_click=switch_to, args=[current_archive()])


@st.dialog("New archive")
def _new_archive(existing: list[str]) -> None:
    with st.form("new_archive_form", border=False), shown_errors():
        name = st.text_input("Name", placeholder="Support 2026").strip()
        if st.form_submit_button("Create", type="primary"):
            if name.casefold() in map(str.casefold, existing):
                raise ThreadbackError("There is already an archive of that name. Choose another name.")
            open_archive(name)
            switch_to(name)
            st.rerun()
