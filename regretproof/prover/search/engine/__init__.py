"""The engine: contexts, the simplifier, arithmetic and goals. It knows no move; the driver hands it a table of them."""
