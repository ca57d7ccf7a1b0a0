"""The Compare page."""

from functools import partial

import streamlit as st

from memory_core.evaluation import runs
from memory_core.ui.compare.controls import show_controls, show_other_runs
from memory_core.ui.compare.form import show_form
from memory_core.ui.compare.results import show_run
from memory_core.ui.shared import shell
from memory_core.ui.shared.past import show_past

with shell.page("Compare") as memory:
    with st.sidebar:
        show_past("run", partial(runs.list_runs, memory), with_times=True)
    opened = st.query_params.get("run", "")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.title("Compare", anchor=False, width="stretch")
        if opened and st.button("New comparison", icon=":material/add:"):
            del st.query_params["run"]
            st.rerun()
    run_id = int(opened[:9]) if opened.isdecimal() else None
    with st.container():
        show_other_runs(memory, run_id)
    if run_id is not None:
        run = runs.load_run(memory, run_id)
        show_controls(memory, run)
        show_run(memory, run)
    elif memory.status().messages:
        show_form(memory)
    else:
        st.markdown("See what each way of answering costs, and what it gets. First, this archive needs some messages.")
        shell.link("Import", "Import files")
        shell.link("Ask", "Or load the demo")
