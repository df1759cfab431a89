//! One evaluated board with the statistics and proofs of its moves.

use mancala_engine::{Board, Move, PITS, Step};
use wide::{bytemuck::cast, f32x4, i32x4};

use crate::{Params, evaluator::Checked};

/// A node's place in the arena. The root is 0, which as a child means that there is none.
pub(crate) type NodeId = u32;

/// Each array has an entry for each pit. Values and bounds are margins to come for this node's mover.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Node {
    /// The mean of the move's simulations, or a first guess while it has none. Always within its bounds.
    pub values: [f32; PITS],
    pub visits: [i32; PITS],
    pub priors: [u16; PITS],
    pub total_visits: i32,
    pub children: [NodeId; PITS],
    pub board: Board,
    pub lowers: [i8; PITS],
    pub uppers: [i8; PITS],
    /// The move's gain, with the top bit set if the mover moves again.
    steps: [u8; PITS],
    /// A bit for each move that may still be the best.
    pub open: u8,
    /// The move that the next descent takes.
    pub selected: u8,
    /// Whether the arena's log holds this node's earlier state.
    pub logged: bool,
}

const _: () = assert!(size_of::<Node>() <= 128);

impl Node {
    /// `board` must not be finished.
    #[inline]
    pub fn new(
        board: Board,
        evaluation: &Checked,
        params: &Params,
        known_margin: impl Fn(Board) -> Option<i32>,
    ) -> Self {
        let mut node = Self {
            values: [0.0; PITS],
            visits: [0; PITS],
            priors: evaluation.priors,
            total_visits: 0,
            children: [0; PITS],
            board,
            lowers: [i8::MIN; PITS],
            uppers: [i8::MIN; PITS],
            steps: [0; PITS],
            open: 0,
            selected: 0,
            logged: false,
        };
        for mv in board.moves() {
            let (pit, step) = (mv.index(), board.play(mv));
            let known = known_margin(step.board);
            let (centre, spread) = known.map_or((0, i32::from(step.board.seeds())), |margin| (margin, 0));
            let (lower, upper) = (step.before(centre) - spread, step.before(centre) + spread);
            (node.lowers[pit], node.uppers[pit]) = (lower as i8, upper as i8);
            node.steps[pit] = step.gain | u8::from(step.moves_again) << 7;
            node.values[pit] = node.within_bounds(pit, evaluation.margin - params.first_play_reduction);
        }
        node.close_beaten_moves();
        node.select(params);
        node
    }

    /// Sets `selected` to the open move with the highest PUCT score (Silver et al. 2017), the lowest pit on
    /// a tie. Doing this whenever a node changes, not when a descent arrives, lets the levels of a backup
    /// overlap in the processor, and leaves a descent only pointers to follow.
    #[inline]
    pub fn select(&mut self, params: &Params) {
        let weight = params.exploration * Checked::ONE.recip() * ((self.total_visits + 1) as f32).sqrt();
        // The offset makes every score positive, and positive floats order as their bits do. With the pit
        // in the lowest bits, one maximum picks the move without a branch.
        let keys = |first: usize| {
            let four =
                |lane: &dyn Fn(usize) -> i32| i32x4::from_array(std::array::from_fn(|at| lane(first + at)));
            let priors = four(&|pit| self.priors[pit].into()).round_float();
            let visits = (four(&|pit| self.visits[pit]) + 1_i32).round_float();
            let values = f32x4::from_array(std::array::from_fn(|at| self.values[first + at]));
            let bits: i32x4 = cast(values + 128.0 + priors / visits * weight);
            let is_open = (i32x4::splat(self.open.into()) & four(&|pit| 1 << pit)).simd_gt(i32x4::ZERO);
            cast::<_, f32x4>((bits & i32x4::splat(!7) | four(&|pit| 7 - pit as i32)) & is_open)
        };
        let [a, b, c, d] = keys(0).fast_max(keys(2)).to_array().map(f32::to_bits);
        self.selected = 7 - (a.max(b).max(c.max(d)) & 7) as u8;
    }

    /// The likeliest move that has no visit yet and is open or exact. The root tries these first, so that
    /// no prior hides a move and every move has a value to report.
    #[inline]
    pub fn untried(&self) -> Option<usize> {
        if self.visits.iter().zip(self.priors).all(|(&visits, prior)| visits > 0 || prior == 0) {
            return None;
        }
        let waits = |&pit: &usize| self.visits[pit] == 0 && (self.is_open(pit) || self.is_exact(pit));
        self.board.moves().map(Move::index).filter(waits).min_by_key(|&pit| !self.priors[pit])
    }

    /// Adds a simulation's value to a move, and returns it as limited by the move's bounds. The caller must
    /// select again.
    #[inline]
    pub fn record(&mut self, pit: usize, value: f32) -> f32 {
        let value = self.within_bounds(pit, value);
        self.count_visit(pit);
        self.values[pit] += (value - self.values[pit]) / self.visits[pit] as f32;
        value
    }

    #[inline]
    pub fn count_visit(&mut self, pit: usize) {
        self.total_visits += 1;
        self.visits[pit] += 1;
    }

    /// Narrows a move's bounds, and says whether they changed. The caller must select again.
    #[inline]
    pub fn tighten(&mut self, pit: usize, lower: i32, upper: i32) -> bool {
        let (lower, upper) = (self.lowers[pit].max(lower as i8), self.uppers[pit].min(upper as i8));
        if (lower, upper) == (self.lowers[pit], self.uppers[pit]) {
            return false;
        }
        (self.lowers[pit], self.uppers[pit]) = (lower, upper);
        self.values[pit] = self.within_bounds(pit, self.values[pit]);
        self.close_beaten_moves();
        true
    }

    /// The proven bounds on this board's margin to come.
    #[inline]
    pub fn bounds(&self) -> (i32, i32) {
        let highest = |bounds: [i8; PITS]| i32::from(bounds.into_iter().fold(i8::MIN, i8::max));
        (highest(self.lowers), highest(self.uppers))
    }

    /// The move with the best guarantee.
    #[inline]
    pub fn safest(&self) -> usize {
        let key = |pit: usize| {
            i32::from(self.lowers[pit]) << 16 | (i32::from(self.uppers[pit]) + 128) << 8 | (7 - pit as i32)
        };
        7 - ((0..PITS).map(key).fold(i32::MIN, i32::max) & 7) as usize
    }

    /// Closes each move that cannot do better than the safest one is sure to.
    #[inline]
    fn close_beaten_moves(&mut self) {
        let safest = self.safest();
        let may_beat = |pit: usize| u8::from(self.uppers[pit] > self.lowers[safest]) << pit;
        self.open = (0..PITS).map(may_beat).fold(1 << safest, |open, bit| open | bit);
    }

    /// The move's gain and who moves next. The step's board is not filled in.
    #[inline]
    pub fn step(&self, pit: usize) -> Step {
        Step { board: Board::default(), gain: self.steps[pit] & 0x7f, moves_again: self.steps[pit] >> 7 == 1 }
    }

    #[inline]
    pub fn is_open(&self, pit: usize) -> bool {
        self.open >> pit & 1 == 1
    }

    #[inline]
    pub fn is_exact(&self, pit: usize) -> bool {
        self.lowers[pit] == self.uppers[pit]
    }

    #[inline]
    fn within_bounds(&self, pit: usize, value: f32) -> f32 {
        // Plain comparisons are one instruction each; `clamp` also checks its bounds.
        let (lower, upper) = (f32::from(self.lowers[pit]), f32::from(self.uppers[pit]));
        let value = if value > lower { value } else { lower };
        if value < upper { value } else { upper }
    }
}
