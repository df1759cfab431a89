//! Speed and search measurements for the Mancala engine.
