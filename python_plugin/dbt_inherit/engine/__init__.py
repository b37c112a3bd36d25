"""Joins lineage, inheritance and checks into one answer for every entrance."""
