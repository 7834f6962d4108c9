# Only for cimport: see reading.pxd.
