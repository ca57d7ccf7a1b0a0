"""What the dashboard remembers between visits. Keys are not among it: they live in the browser tab's session."""

from contextlib import suppress
from dataclasses import replace

import streamlit as st
from pydantic import BaseModel, ValidationError
from streamlit.errors import StreamlitSecretNotFoundError

from memory_core import Budget, ModelChoice
from memory_core.ask.vision import MOST_SENT
from memory_core.files import write_whole
from memory_core.llm import KEY_VARIABLES, Provider
from memory_core.locations import home

_FILE = "dashboard.json"


class Preferences(BaseModel):
    archive: str | None = None
    provider: Provider | None = None
    models: dict[Provider, str] = {}
    base_url: str = "http://localhost:11434/v1"
    timeout: int = 120
    send_images: bool = False
    budget: Budget = Budget()


def load() -> Preferences:
    with suppress(FileNotFoundError, ValidationError):
        return Preferences.model_validate_json((home() / _FILE).read_bytes())
    return Preferences()


def save(preferences: Preferences) -> None:
    write_whole(home() / _FILE, preferences.model_dump_json(indent=1).encode())


def typed_keys() -> dict[str, str]:
    """The keys typed in this tab, by the address that each was meant for."""
    keys: dict[str, str] = st.session_state.setdefault("typed_keys", {})
    return keys


def secret_key(provider: Provider) -> str | None:
    with suppress(StreamlitSecretNotFoundError):
        return str(st.secrets.get(KEY_VARIABLES[provider], "")) or None
    return None


def chosen_model(preferences: Preferences) -> ModelChoice | None:
    """Raises ThreadbackError when the settings are incomplete."""
    provider = preferences.provider
    if provider is None:
        return None
    base_url = preferences.base_url if provider == "compatible" else None
    choice = ModelChoice(provider, preferences.models.get(provider, ""), base_url, timeout=preferences.timeout)
    return replace(choice, api_key=typed_keys().get(choice.endpoint) or secret_key(provider))


def what_leaves(preferences: Preferences) -> str:
    choice = chosen_model(preferences)
    if choice is None:
        return "No model is set, so nothing from your archives leaves this computer."
    images = f"up to {MOST_SENT} images" if preferences.send_images else "text read from images, but no image"
    sent = f"your question, the excerpts and table rows found for it, names, dates, file names, and {images}"
    if choice.is_local:
        return f"A server on this computer ({choice.destination}) gets {sent}. Threadback sends nothing elsewhere."
    return f"With each question, {choice.destination} gets {sent}. The rest of the archive stays here."
