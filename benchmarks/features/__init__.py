"""One module for each feature: the work that it times, and its `CASES`."""
