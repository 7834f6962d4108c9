# Only other compiled modules call this one: see phrasing.pxd.
