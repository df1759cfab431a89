//! Exact Mancala values: endgame tables and alpha-beta.
