//! Sequential and batched Monte Carlo tree search for Mancala.
