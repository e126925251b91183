"""Time lucene_bm25 beside its peers, and print the figures as a Markdown table.

Run it on a quiet Linux machine, with the Python of an environment that has the `bench` dependency
group. Each measurement is made in a new process, one process at a time, and every engine gets the
same number of threads. `scripts/bench SUITE --help` states a suite's method.
"""
