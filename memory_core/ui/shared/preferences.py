"""What the dashboard remembers of each visitor. Keys are not among it: they live in the browser tab's session."""

import os
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from threading import Lock

import streamlit as st
from pydantic import BaseModel, Field, ValidationError

from memory_core import Budget, ModelChoice, ThreadbackError
from memory_core.files import write_whole
from memory_core.llm import KEY_VARIABLES, SUGGESTED_MODELS, Provider
from memory_core.locations import home
from memory_core.tools.vision import MOST_SENT
from memory_core.ui.shared import access

BASE_URL_VARIABLE = "THREADBACK_COMPATIBLE_BASE_URL"
_changing = Lock()


class Preferences(BaseModel):
    archive: str | None = None
    provider: Provider | None = None
    models: dict[Provider, str] = {}
    base_url: str = Field(default_factory=lambda: _configured(BASE_URL_VARIABLE) or "http://localhost:11434/v1")
    timeout: int = 120
    send_images: bool = False
    budget: Budget = Budget()

    def model_name(self, provider: Provider) -> str:
        return self.models.get(provider, SUGGESTED_MODELS[provider][0])


def load() -> Preferences:
    path = _file()
    with suppress(FileNotFoundError, ValidationError):
        return Preferences.model_validate_json(path.read_bytes() if path else st.session_state.get("preferences", "{}"))
    return Preferences()


def save(preferences: Preferences) -> None:
    written = preferences.model_dump_json(indent=1).encode()
    if not (path := _file()):
        st.session_state["preferences"] = written
    elif not access.is_read_only():
        write_whole(path, written)


def change(**fields: object) -> None:
    """Only these. The rest stay as they are saved, perhaps by another tab."""
    with _changing:
        save(load().model_copy(update=fields))


def typed_keys() -> dict[str, str]:
    """The keys typed in this tab, by the address that each was meant for."""
    keys: dict[str, str] = st.session_state.setdefault("typed_keys", {})
    return keys


def server_key(choice: ModelChoice) -> str:
    """The key from the environment or secrets, if the choice's address also came from there or is the vendor's."""
    bound = choice.base_url is None or choice.base_url.rstrip("/") == _configured(BASE_URL_VARIABLE).rstrip("/")
    return _configured(KEY_VARIABLES[choice.provider]) if bound else ""


def chosen_model(preferences: Preferences) -> ModelChoice | None:
    """The only way that a page should come by a model: it decides which address and key a visitor may use.

    Raises ThreadbackError when the settings are incomplete.
    """
    provider = preferences.provider
    if provider is None:
        return None
    base_url = _base_url(preferences) if provider == "compatible" else None
    choice = ModelChoice(provider, preferences.model_name(provider), base_url, timeout=preferences.timeout)
    # Never None, with which the choice would take the environment's key wherever it points.
    return replace(choice, api_key=typed_keys().get(choice.endpoint) or server_key(choice))


def choice_for(name: str) -> ModelChoice:
    """With its key, and for a compatible server the address in Settings: what is saved never says where to send."""
    settings = load()
    is_compatible = name.strip().lower().startswith("compatible:")
    named = ModelChoice.parse(name, settings.base_url if is_compatible else None)
    as_set = settings.model_copy(update={"provider": named.provider, "models": {named.provider: named.name}})
    choice = chosen_model(as_set)
    assert choice is not None
    return choice


def who_answers(preferences: Preferences) -> str:
    choice = chosen_model(preferences)
    return f"Sent to {choice.name} at {choice.destination}" if choice else "No model: nothing is sent"


def what_leaves(preferences: Preferences) -> str:
    choice = chosen_model(preferences)
    here = "the dashboard's computer" if access.is_shared() else "this computer"
    if choice is None:
        return f"No model is set, so nothing from your archives leaves {here}."
    images = f"up to {MOST_SENT} images" if preferences.send_images else "text read from images, but no image"
    sent = f"your question, the excerpts and table rows found for it, names, dates, file names, and {images}"
    if choice.is_local:
        return f"A server on {here} ({choice.destination}) gets {sent}. Threadback sends nothing elsewhere."
    more = "A follow-up also sends the last answers, and a summary all the messages that it covers."
    return f"With each question, {choice.destination} gets {sent}. {more} The rest of the archive stays here."


def _base_url(preferences: Preferences) -> str:
    """A visitor who could choose it could send requests from the server to anything on the server's network."""
    if not access.is_shared():
        return preferences.base_url
    if url := _configured(BASE_URL_VARIABLE):
        return url
    raise ThreadbackError(
        f"This shared dashboard has no compatible server. Ask whoever runs it to set {BASE_URL_VARIABLE}, "
        "or choose another provider."
    )


def _configured(variable: str) -> str:
    return str(access.secrets().get(variable) or os.environ.get(variable, "")).strip()


def _file() -> Path | None:
    """Visitors who do not sign in cannot be told apart, so theirs last as long as the tab."""
    if email := access.visitor():
        return home() / "visitors" / f"{sha256(email.encode()).hexdigest()}.json"
    return None if access.is_shared() else home() / "dashboard.json"
