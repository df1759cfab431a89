//! Counting move sequences, to compare the rules with other programs'.

use crate::{Board, Past};

/// The number of sequences of exactly `depth` legal moves. A game that ends sooner counts nothing.
pub fn perft(board: Board, depth: u32) -> u64 {
    count(board, depth, &mut Vec::new())
}

fn count(board: Board, depth: u32, line: &mut Vec<Board>) -> u64 {
    let board = Past::default().judge(board, line.iter().rev().copied());
    match depth {
        0 => 1,
        1 => board.moves().len() as u64,
        _ => {
            line.push(board);
            let leaves = board.moves().map(|mv| count(board.play(mv).board, depth - 1, line)).sum();
            line.pop();
            leaves
        }
    }
}
