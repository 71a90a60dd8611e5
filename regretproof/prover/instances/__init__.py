"""Instances of wide statements: concrete functions, sets and probability spaces.

A statement is narrowed, stage by stage, until it is one of the core, whose refuter finds and confirms a point.
"""
