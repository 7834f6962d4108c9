# Only other compiled modules call this one: see grid.pxd.
