"""Requests and results that are built by hand."""
