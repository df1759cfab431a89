//! One position with what the network should learn about it.

use bytemuck::{Pod, Zeroable};
use half::f16;
use mancala_engine::{Board, PITS};
use rand::{Rng, RngExt};

/// The kernels read this layout as it is.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Sample {
    /// The board, as `Board::pits` gives it.
    pub pits: [u8; 2 * PITS],
    /// The target for each move's probability.
    pub policy: [f16; PITS],
    /// The target for the mean of the margin to come.
    pub value: f32,
    /// One result of playing on, the target for the margin's distribution. Within the seeds left.
    pub outcome: f32,
}

impl Sample {
    /// A random board with arbitrary targets, for tests and benchmarks.
    pub fn random(rng: &mut impl Rng) -> Self {
        let board = Board::random(rng.random_range(2..=72), rng);
        let mut policy = [0.0_f32; PITS];
        board.moves().for_each(|mv| policy[mv.index()] = rng.random_range(0.01..1.0));
        let total: f32 = policy.iter().sum();
        let seeds = f32::from(board.seeds());
        Self {
            pits: board.pits(),
            policy: policy.map(|weight| f16::from_f32(weight / total)),
            value: rng.random_range(-seeds..seeds) / 4.0,
            outcome: rng.random_range(-seeds..seeds),
        }
    }
}
