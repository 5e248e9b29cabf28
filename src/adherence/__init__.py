"""Measure, explain and predict medication adherence."""

__version__ = "0.2.0"
