"""Adapters translate the parameters of Sipper's Table 1 that today's libraries no longer take.

An entry of algorithms.yaml names its adapter under `translate`. The adapter's file defines
`translate(call, y) -> Call`, which rewrites the constructor's call. `y` is the target of the
training rows only.
"""
