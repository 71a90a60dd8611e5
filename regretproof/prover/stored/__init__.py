"""Proofs kept as the kernel's rule applications, and replayed through it."""
