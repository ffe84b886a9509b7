"""Finds secrets by a name beside them, by the place where they stand, and by their own shape."""
