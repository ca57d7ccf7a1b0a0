"""The dashboard's parts. Only these modules and the pages import Streamlit."""
