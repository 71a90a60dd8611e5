"""The JSON form of each result, as a typed record. docs/results.md describes them.

The name of a field is a key that users' programs read, and a record's docstring is its description in the JSON Schema.
A key may be added. To rename or remove one, or to change its meaning, raise the version.
"""
