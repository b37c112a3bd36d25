"""Renders results for the places where people read them."""
