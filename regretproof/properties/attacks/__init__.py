"""One module for each `attack` line: a game, its learner, and the names that theorems have for its moves."""
