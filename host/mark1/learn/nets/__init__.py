"""Nets whose units feed one another until they settle."""
