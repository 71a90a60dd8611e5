"""Prove, attack and grade the bounds of online learning."""
