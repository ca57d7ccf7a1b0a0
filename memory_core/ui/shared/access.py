"""Who may see the dashboard.

Everything doubtful closes it: secrets that cannot be read, an allow-list that is missing, an address that the provider
has not verified, and a visit with neither sign-in nor the owner's link. The gate in front of the server asks the same
questions of what no page draws, such as images.
"""

import logging
import os
from collections.abc import Iterable, Mapping
from hashlib import sha256
from typing import Any
from urllib.parse import urlsplit

import streamlit as st
from pydantic import BaseModel, Field, ValidationError
from streamlit.errors import StreamlitAuthError, StreamlitMissingAuthlibError, StreamlitSecretNotFoundError

from memory_core import ThreadbackError
from memory_core.llm.choice import is_loopback
from memory_core.locations import ALLOW_ANYONE, DEMO_ARCHIVE, READ_ONLY, named_for_audience
from memory_core.ui.shared import owner_link, plain

log = logging.getLogger(__name__)
_SHORTEST_COOKIE_SECRET = 32
_PROXY_HEADERS = ("Forwarded", "Via", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-IP")
_SIGN_IN_COOKIES = "_streamlit_user"
# Streamlit tells only a page who is signed in. So each page notes whose cookies these are, for the gate.
_signed_in: dict[bytes, str] = {}


class SignIn(BaseModel):
    """Our part of the `[auth]` secrets. Streamlit checks the rest."""

    allow: list[str] = []
    admins: list[str] = []
    # Whoever guesses it can write a cookie for any address.
    cookie_secret: str = Field(min_length=_SHORTEST_COOKIE_SECRET, repr=False)

    def allows(self, email: str) -> bool:
        return _is_listed(email, self.allow)


def secrets() -> Mapping[str, Any]:
    try:
        return st.secrets.to_dict()
    except StreamlitSecretNotFoundError as error:
        if error.error_id == "no-secrets-found":
            return {}
        # Streamlit takes a file with a typing mistake for no file, which would switch sign-in off.
        log.error("%s", error)
        raise ThreadbackError("The dashboard's secrets cannot be read. The server's log says where to look.") from None


def is_shared() -> bool:
    """Whether the visitor may be someone other than whoever runs the server."""
    return "auth" in secrets() or allows_anyone() or _is_reachable_by_others()


def allows_anyone() -> bool:
    return os.environ.get(ALLOW_ANYONE) == "1"


def is_admin() -> bool:
    """Whether the visitor may change caps and prices. Whoever needed the owner's link to come in is the owner."""
    if is_read_only():
        return False
    if settings := sign_in():
        return _is_listed(visitor() or "", settings.admins)
    return not allows_anyone()


def is_read_only() -> bool:
    """An audience may ask and look. Streamlit runs no control that was not drawn, so leaving one out is the guard."""
    return os.environ.get(READ_ONLY, "").strip().lower() not in ("", "0", "false", "no", "off")


def audience_archives() -> list[str]:
    return named_for_audience() or [DEMO_ARCHIVE]


def may_see(archive: str) -> bool:
    return not is_read_only() or archive in audience_archives()


def visitor() -> str | None:
    """The verified address of whoever is signed in."""
    user = st.user.to_dict()
    # Some providers send the claim as text.
    verified = user.get("is_logged_in") and user.get("email_verified") in (True, "true")
    return email if verified and isinstance(email := user.get("email"), str) else None


def is_admitted() -> bool:
    """For a callback, which runs before its page has looked."""
    return _refusal() is None


def admit() -> bool:
    """If the visitor may not come in, draws the way in or the reason."""
    refusal = _refusal()
    if refusal is None:
        if (email := visitor()) and (mark := _mark_of(st.context.cookies)):
            _signed_in.setdefault(mark, email)
        return True
    with st.container(horizontal_alignment="center"), st.container(border=True, width=440):
        st.title("Threadback", anchor=False)
        plain.text(refusal)
        if st.user.get("is_logged_in"):
            st.button("Sign out", on_click=st.logout, icon=":material/logout:")
        elif "auth" in secrets() and st.button("Sign in", type="primary", icon=":material/login:"):
            _go_to_provider()
    return False


def visitor_with(cookies: Mapping[str, str]) -> str | None:
    """Whom a page has admitted with these cookies. It is empty once they have signed out."""
    return _signed_in.get(_mark_of(cookies))


def note_sign_out(cookies: Mapping[str, str]) -> None:
    if (mark := _mark_of(cookies)) in _signed_in:
        _signed_in[mark] = ""


def show_account() -> None:
    if email := visitor():
        with st.container(gap=None):
            plain.text(email, "muted")
            st.button("Sign out", on_click=st.logout, icon=":material/logout:", type="tertiary")


def _refusal() -> str | None:
    if not (settings := sign_in()):
        if allows_anyone() or owner_link.is_held(st.context.cookies):
            return None
        # The gate stops these visitors earlier, unless Streamlit was started on some other script than app.py.
        if _is_reachable_by_others():
            return (
                "This dashboard is closed, because other computers can reach it and it has no sign-in. Whoever runs "
                "it can set up sign-in, or open it to everyone, as docs/team.md explains."
            )
        return owner_link.WHERE_TO_FIND if st.context.headers else None
    if not st.user.get("is_logged_in"):
        return "Sign in to see your team's archives."
    if not (email := visitor()):
        return "Your provider did not confirm an e-mail address for you. Verify it there, then sign out and in again."
    if not settings.allows(email):
        return f"{email} is not on this dashboard's list. Ask whoever runs it to add you, or use another account."
    return None


def sign_in() -> SignIn | None:
    found = secrets()
    try:
        return SignIn.model_validate(found["auth"]) if "auth" in found else None
    except ValidationError:
        raise ThreadbackError(
            "Sign-in is set up wrongly. Under [auth] in the secrets, cookie_secret must be at least "
            f'{_SHORTEST_COOKIE_SECRET} random characters, and allow a list like ["@example.com"], as is admins.'
        ) from None


def _go_to_provider() -> None:
    try:
        st.login()
    except StreamlitMissingAuthlibError:
        plain.note("Sign-in needs more packages. On the server, install Threadback with its [server] extra.", "error")
    except StreamlitAuthError as error:
        plain.note(" ".join(str(error).split()), "error")


def _is_reachable_by_others() -> bool:
    """By how the server listens, or by the marks that a proxy in front of loopback leaves on a request."""
    headers = st.context.headers
    # A server that was given no address listens on all of them. Without a request, there is no server.
    address = st.get_option("server.address") or ("0.0.0.0" if headers else "localhost")
    origin = urlsplit(headers.get("Origin", "")).hostname or "localhost"
    hosts = [address, origin, *st.get_option("server.allowedHosts")]
    return not all(map(is_loopback, hosts)) or any(name in headers for name in _PROXY_HEADERS)


def _is_listed(email: str, entries: Iterable[str]) -> bool:
    name, _, domain = email.rpartition("@")
    listed = {_folded(entry.strip()) for entry in entries}
    return bool(name and domain) and not listed.isdisjoint(map(_folded, (email, f"@{domain}", domain)))


def _mark_of(cookies: Mapping[str, str]) -> bytes:
    """Of all the parts, since Streamlit splits a long cookie and its first part is then everyone's."""
    parts = sorted(pair for pair in cookies.items() if pair[0].startswith(_SIGN_IN_COOKIES))
    return sha256(ascii(parts).encode()).digest() if parts else b""


def _folded(text: str) -> bytes:
    """Lowers ASCII alone: `str.lower` would turn the Kelvin sign into someone else's k."""
    return text.encode(errors="surrogatepass").lower()
