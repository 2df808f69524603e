"""What a game is: the base classes, spec strings, the registry and serialization."""
