"""Other tools' files: importing and exporting matches, and datasets."""
