"""What several moves share. It lies between the engine and the moves."""
