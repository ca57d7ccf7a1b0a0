"""Comparisons on the user's archive and evaluations on public benchmarks. Both are runs: a plan, and its trials."""
