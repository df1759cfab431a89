//! Counting move sequences, to compare the rules with other programs'.

use crate::Board;

/// The number of sequences of exactly `depth` legal moves. A game that ends sooner counts nothing.
pub fn perft(board: Board, depth: u32) -> u64 {
    match depth {
        0 => 1,
        1 => board.moves().len() as u64,
        _ => board.moves().map(|mv| perft(board.play(mv).board, depth - 1)).sum(),
    }
}
