//! Self-play training of Mancala networks with Burn.
