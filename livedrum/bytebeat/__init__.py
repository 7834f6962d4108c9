"""Bytebeat: formulas of t, how they are compiled and played, and how they are bred."""
