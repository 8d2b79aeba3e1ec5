"""Users' code as part of a metric: metrics written in Python, and overrides of built-in ones.

The core never calls that code. A metric or a group that needs it has a script, which the bindings
call in place of the core's update and compute. See docs/architecture.md.
"""
