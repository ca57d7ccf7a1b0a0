"""The lines that put an archive behind another assistant."""

import streamlit as st

from memory_core import Memory
from memory_core.ui.shared import plain


def show_mcp_lines(memory: Memory) -> None:
    setup = memory.agents.mcp_setup()
    st.subheader("Use this archive from another assistant", anchor=False)
    st.caption(
        "An assistant that speaks MCP can search and ask it, and cannot change its messages. "
        "Whatever the assistant reads goes to that assistant's provider."
    )
    config, command = st.tabs(["For its mcpServers file", "As a command"])
    config.code(setup.config, language="json", wrap_lines=True)
    command.code(setup.command, language=None, wrap_lines=True)
    if setup.to_fill_in:
        plain.text(f"Give it {' and '.join(setup.to_fill_in)} too, as this dashboard has them.", "muted")
