"""The compiled kernels. Their sources are in ext/, and their contracts in the .pxd files here."""
