"""The bridge to OpenSpiel, both ways. Only `export` needs pyspiel to be imported."""
