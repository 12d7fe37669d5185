"""The compiled kernels of pcnn_fast. Not a public interface: they trust their arguments."""
