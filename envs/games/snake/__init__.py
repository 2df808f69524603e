"""Snake, for one to four players."""
