"""The model and its limits. Each field saves only itself, and only when it is changed, so no tab undoes another."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from memory_core import Memory, ModelChoice, ThreadbackError
from memory_core.llm import KEY_VARIABLES, SUGGESTED_MODELS, Provider, local_servers
from memory_core.llm.local_servers import FoundModel
from memory_core.ui.shared import access, plain, preferences, shell
from memory_core.ui.shared.preferences import BASE_URL_VARIABLE, Preferences

PROVIDERS: dict[str, Provider | None] = {
    "No model": None,
    "OpenAI": "openai",
    "Anthropic": "anthropic",
    "Compatible server (Ollama, vLLM, llama.cpp, Gemini)": "compatible",
}
_REFUSED, _FOUND = "refused address", "models found"


def show_model(memory: Memory) -> None:
    settings = preferences.load()
    label = next(label for label, provider in PROVIDERS.items() if provider == settings.provider)
    st.radio("Provider", **_bound("provider", label, _save_provider, list(PROVIDERS)))
    if not access.is_shared():  # A visitor may not choose an address.
        with st.container(gap="xsmall"):
            _offer_local_models()
    if (provider := settings.provider) is None:
        return
    name = settings.model_name(provider)
    names = list(dict.fromkeys([*SUGGESTED_MODELS[provider], name]))
    field = _bound(f"model_{provider}", name, partial(_save_name, provider), names)
    st.selectbox("Model", accept_new_options=True, help="Type any other name.", **field)
    if provider == "compatible" and access.is_shared():
        st.caption("Whoever runs this dashboard chooses the server's address.")
    is_settled = provider != "compatible" or access.is_shared() or _show_address(settings)
    images = _bound("send_images", settings.send_images, lambda allowed: preferences.change(send_images=allowed))
    st.toggle("Let it see images", help="The few that matter most to a question.", **images)
    if is_settled and (choice := preferences.chosen_model(settings)):
        _show_key(choice)
        _offer_test(memory, choice)


def show_limits() -> None:
    settings = preferences.load()

    def limit(name: str) -> dict[str, Any]:
        return _bound(name, getattr(settings.budget, name), partial(_save_limit, name))

    left, right = st.columns(2)
    left.number_input("Rounds of tool calls", 0, 50, **limit("rounds"))
    right.number_input("Tool calls", 0, 500, **limit("tool_calls"))
    left.number_input("Tokens", 0, step=1000, **limit("tokens"))
    wait = _bound("wait", settings.timeout, lambda seconds: preferences.change(timeout=seconds))
    right.number_input("Seconds to wait for a reply", 1, **wait)


def _bound(key: str, saved: object, save: Callable[[Any], None], options: Sequence[object] = ()) -> dict[str, Any]:
    """A widget's arguments. Its state is set only when another tab has changed it, since that could undo an edit."""

    def changed() -> None:
        with shell.shown_errors():
            save(st.session_state[key])

    bound = {"key": key, "on_change": changed, **({"options": options} if options else {})}
    if st.session_state.get(key, saved) == saved:
        return bound | ({"index": options.index(saved)} if options else {"value": saved})
    st.session_state[key] = saved
    return bound


def _save_provider(label: str) -> None:
    st.session_state.pop(_REFUSED, None)
    preferences.change(provider=PROVIDERS[label])


def _save_name(provider: Provider, name: str | None) -> None:
    if name and name.strip():
        preferences.change(models=preferences.load().models | {provider: name.strip()})


def _save_limit(name: str, value: int) -> None:
    preferences.change(budget=replace(preferences.load().budget, **{name: value}))


def _save_address(typed: str) -> None:
    """One that is refused may hold a password, so it stays in this tab."""
    try:
        ModelChoice("compatible", "any", typed.strip())
    except ThreadbackError as error:
        st.session_state[_REFUSED] = typed, str(error)
    else:
        st.session_state.pop(_REFUSED, None)
        preferences.change(base_url=typed.strip())


def _offer_local_models() -> None:
    servers = ", ".join(local_servers.USUAL.values())
    asks = f"Asks the usual local addresses for their models: {servers}. Nothing else is sent."
    if st.button("Find models on this computer", icon=":material/search:", help=asks):
        with st.spinner("Asking"):
            st.session_state[_FOUND] = local_servers.find_models(local_servers.USUAL)
    found: list[FoundModel] | None = st.session_state.get(_FOUND)
    if found == []:
        plain.note(f"No model was found ({servers}). Start its server and load a model, or enter its address yourself.")
    for number, model in enumerate(found or ()):
        where = model.server if model.choice.is_local else f"{model.server}, but it runs at {model.choice.destination}"
        with st.container(horizontal=True, vertical_alignment="center"):
            st.html(plain.block(model.name, "strong") + plain.block(where, "muted"), width="stretch")
            st.button("Use", f"use_{number}", on_click=_use, args=[model])


def _use(model: FoundModel) -> None:
    for key in (_FOUND, _REFUSED):
        st.session_state.pop(key, None)
    names = preferences.load().models | {"compatible": model.name}
    with shell.shown_errors():
        preferences.change(provider="compatible", models=names, base_url=model.base_url)


def _show_address(settings: Preferences) -> bool:
    """Whether the address on show is the one in use."""
    typed, refusal = st.session_state.get(_REFUSED, (settings.base_url, None))
    st.text_input("Base URL", **_bound("base_url", typed, _save_address))
    if refusal:
        plain.note(f"{refusal} Until then, questions still go to {settings.base_url}.", "error")
    return not refusal


def _show_key(choice: ModelChoice) -> None:
    keys, variable, address = preferences.typed_keys(), KEY_VARIABLES[choice.provider], choice.endpoint
    field = _bound(f"key_{address}", keys.get(address, ""), lambda typed: keys.update({address: typed.strip()}))
    st.text_input("API key", type="password", autocomplete="off", **field)
    if keys.get(address):
        st.caption("Kept for this browser tab only, and forgotten when it is closed or reloaded.")
    elif preferences.server_key(choice):
        st.caption(f"Using `{variable}` from the environment or Streamlit secrets.")
    elif choice.base_url:
        st.caption(f"Type one if it needs one. `{variable}` is sent only to the address in `{BASE_URL_VARIABLE}`.")
    else:
        st.caption(f"Type one for this tab, or set `{variable}` in the environment or Streamlit secrets.")


def _offer_test(memory: Memory, choice: ModelChoice) -> None:
    with shell.shown_errors():
        if st.button("Test the connection", help="Sends one tiny request, with nothing from any archive."):
            with st.spinner("Waiting for the model"):
                memory.test_model(choice)
            plain.note(f"{choice} answered.")
