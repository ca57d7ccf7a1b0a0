"""Questions to begin with: `ideas.py` words them from what an archive holds, and `checking.py` tries each."""
