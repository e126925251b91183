"""Evaluating, comparing and tuning."""
