# Only other compiled modules call this one: see hearing.pxd.
