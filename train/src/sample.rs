//! One position with what the network should learn about it.

use bytemuck::{Pod, Zeroable};
use half::f16;
use mancala_engine::{Board, PITS, Rules};
use rand::{Rng, RngExt};

/// The kernels read this layout as it is.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Sample {
    /// The board, as `Board::pits` gives it. Each row's top bits spell its store's lead, lowest bit first.
    pub pits: [u8; 2 * PITS],
    /// The target for each move's probability.
    pub policy: [f16; PITS],
    /// The target for the mean of the margin to come.
    pub value: f32,
    /// One result of playing on, the target for the margin's distribution. Within the seeds left.
    pub outcome: f32,
}

impl Sample {
    /// No move has a greater regret, so that blunders do not drown out the close choices.
    pub const MOST_REGRET: f32 = 8.0;
    /// Regret is taken over the softmax of the logits times this, which is nearly the network's own choice.
    /// The logits themselves then stay soft, as a search needs its priors to be.
    pub const REGRET_SHARPNESS: f32 = 4.0;

    /// How much worse than the best each move is, read back from the policy's softmax, in its temperatures.
    pub(crate) fn regrets(&self) -> [f32; PITS] {
        let policy = self.policy.map(f32::from);
        let best = policy.into_iter().fold(0.0, f32::max);
        policy.map(|share| (best / share).ln().min(Self::MOST_REGRET))
    }

    /// The field `pits` for a board.
    pub(crate) fn pack(board: Board) -> [u8; 2 * PITS] {
        let (pits, leads) = (board.pits(), board.leads());
        std::array::from_fn(|pit| pits[pit] | leads[pit / PITS] >> (pit % PITS) << 7)
    }

    /// The seeds in each pit, and the mover's lead.
    pub(crate) fn unpack(&self) -> ([u8; 2 * PITS], i32) {
        let bit = |pit: usize| i32::from(self.pits[pit] >> 7);
        (self.pits.map(|pit| pit & 0x7f), (0..PITS).map(|pit| (bit(pit) - bit(PITS + pit)) << pit).sum())
    }

    /// Its board; an empty one if it has too many seeds.
    pub fn board(&self, rules: Rules) -> Board {
        let (pits, lead) = self.unpack();
        Board::new(pits).unwrap_or_default().under(rules).with_lead(lead)
    }

    /// A random board with arbitrary targets, for tests and benchmarks.
    pub fn random(rules: Rules, rng: &mut impl Rng) -> Self {
        let board = Board::random(rng.random_range(2..=72), rng).under(rules);
        let reach = i32::from(board.seeds().min(24));
        let board =
            if rules.ends_on_majority() { board.with_lead(rng.random_range(-reach..=reach)) } else { board };
        let mut policy = [0.0_f32; PITS];
        board.moves().for_each(|mv| policy[mv.index()] = rng.random_range(0.01..1.0));
        let total: f32 = policy.iter().sum();
        let seeds = f32::from(board.seeds());
        Self {
            pits: Self::pack(board),
            policy: policy.map(|weight| f16::from_f32(weight / total)),
            value: rng.random_range(-seeds..seeds) / 4.0,
            outcome: rng.random_range(-seeds..seeds),
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{SeedableRng, rngs::SmallRng};

    use super::*;

    #[test]
    fn regrets_undo_the_softmax_up_to_their_limit() {
        let odds = [0.0, -1.5, -4.0, -9.0, -40.0, f32::NEG_INFINITY].map(f32::exp);
        let policy = odds.map(|odd| f16::from_f32(odd / odds.iter().sum::<f32>()));
        let regrets = Sample { policy, ..Sample::zeroed() }.regrets();
        let expected = [0.0, 1.5, 4.0, 8.0, 8.0, 8.0];
        assert!(regrets.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.01), "{regrets:?}");
    }

    #[test]
    fn a_board_comes_back_with_its_lead() {
        let mut rng = SmallRng::seed_from_u64(1);
        for lead in -48..=48 {
            let board = Board::random(48, &mut rng).under(Rules::Oware).with_lead(lead);
            let sample = Sample { pits: Sample::pack(board), ..Sample::zeroed() };
            assert_eq!((sample.unpack(), sample.board(Rules::Oware)), ((board.pits(), lead), board));
        }
    }
}
