"""Judgements of a change: old settings against new, and settings against a live cluster. All are pure functions."""
