"""Findings and rules, for people and for programs."""
