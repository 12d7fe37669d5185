"""Stand-ins for other packages, on this one's kernels."""
