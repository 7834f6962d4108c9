"""The drummers, formulas, kits, maps and sets that ship with livedrum."""
