"""The drummer: its genome, the styles, and how it is bred, taught and matched."""
