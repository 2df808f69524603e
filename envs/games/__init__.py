"""The built-in games. Each is imported when it is first loaded."""
