"""Proofs kept as the kernel's rule applications, and replayed through the kernel. Nothing here imports the search."""
