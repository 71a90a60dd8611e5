"""The learners. They need NumPy alone."""
