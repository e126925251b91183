"""One module a suite, named as on the command line.

A suite has a docstring that states its method, `add_arguments(parser)` for its own options, and
`run(args) -> Table`. `args` also holds `work`, `threads` and `seconds`. Every suite is imported to
build the command, so a suite imports an engine only inside the function that `process.call` runs.
"""
