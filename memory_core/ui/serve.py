"""Streamlit's command line, as `threadback ui` runs it."""

from streamlit import net_util
from streamlit.web import cli


def main() -> None:
    # Streamlit asks Amazon for this computer's address whenever a page of another origin tries to connect, and then
    # trusts that origin. No option turns that off.
    net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]
    cli.main(prog_name="streamlit")


if __name__ == "__main__":
    main()
