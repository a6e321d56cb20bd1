"""Everything but the pages. Nothing here imports Streamlit."""
