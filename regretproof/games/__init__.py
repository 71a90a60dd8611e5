"""The referee, and the rules and scores of each game."""
