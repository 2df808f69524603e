"""Chess: bitboard rules, OpenSpiel action ids, and notation."""
