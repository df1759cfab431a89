//! Choosing moves by the network's margin after each of them, which needs no tree.

use mancala_engine::{Board, Move, PITS, Past, Step};
use mancala_search::{Evaluation, SearchError};

use super::{
    game::{Choice, Context},
    target,
};
use crate::config::{Method, PolicyTarget, Settings};

pub struct Lookahead {
    pub board: Board,
    past: Past,
    /// Each move's margin, or −∞ if it is illegal. `None` until the moves have been made.
    margins: Option<[f32; PITS]>,
    /// The moves whose margins wait for the network, in the order of their boards.
    waiting: Vec<(Move, Step)>,
}

impl Lookahead {
    /// Whether these settings' search does no more than this.
    pub fn suits(Settings { search, selfplay, .. }: &Settings) -> bool {
        (search.method, selfplay.simulations, selfplay.policy_target)
            == (Method::Engine, 0, PolicyTarget::Margins)
    }

    pub fn new(board: Board) -> Self {
        Self { board, past: Past::default(), margins: None, waiting: Vec::with_capacity(PITS) }
    }

    /// Returns how many boards this turn still needs.
    #[inline]
    pub fn think(&mut self) -> usize {
        if self.margins.is_none() {
            let margins = self.margins.insert([f32::NEG_INFINITY; PITS]);
            for mv in self.board.moves() {
                let step = self.board.play(mv);
                match self.past.judge(step.board, std::iter::once(self.board)).final_margin() {
                    Some(margin) => margins[mv.index()] = step.before(margin as f32),
                    None => self.waiting.push((mv, step)),
                }
            }
        }
        self.waiting.len()
    }

    pub fn boards(&self) -> impl Iterator<Item = Board> {
        self.waiting.iter().map(|(_, step)| step.board)
    }

    #[inline]
    pub fn apply(&mut self, evaluations: &[Evaluation]) -> Result<(), SearchError> {
        let margins = self.margins.get_or_insert_default();
        for ((mv, step), evaluation) in self.waiting.drain(..).zip(evaluations) {
            if !evaluation.margin.is_finite() {
                return Err(SearchError::Unusable(step.board));
            }
            margins[mv.index()] = step.before(evaluation.margin);
        }
        Ok(())
    }

    #[inline]
    pub fn choice(&mut self, context: &mut Context) -> Choice {
        let margins = self.margins.take().unwrap_or_default();
        let weights = target::softmax(margins, context.settings);
        context.counts.simulations += self.board.moves().len() as u64;
        Choice { margins, weights, odds: weights }
    }

    #[inline]
    pub fn advance(&mut self, mv: Move) {
        self.board = self.past.play(self.board, mv).board;
    }
}
