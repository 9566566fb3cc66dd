"""Runs a function in the mind: once, down all its branches, with a guard on every effect.

Each class here adds one job to the one before: `State`, `Records`, `Conditions`, `Elsewhere`,
`Calls`, `Members`, `Expressions`, `Statements`.
"""
