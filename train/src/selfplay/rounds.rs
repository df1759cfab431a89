//! One thread's games, which go forward together by one evaluation a round.

use std::sync::Arc;

use mancala_engine::{Board, Rules};
use mancala_search::{Evaluation, Evaluator, EvaluatorError};
use mancala_solver::Table;
use rand::rngs::SmallRng;

use super::{
    Counts,
    game::{Game, Hall},
};
use crate::{config::SelfPlayKeys, sample::Sample};

/// How many games ahead their memory is asked for. Thousands of games outgrow the processor's cache.
const PREFETCHED: usize = 4;

pub struct Rounds<'a> {
    hall: Hall<'a>,
    games: Vec<Game>,
    boards: Vec<Board>,
    evaluations: Vec<Evaluation>,
}

impl<'a> Rounds<'a> {
    pub fn new(keys: &'a SelfPlayKeys, rules: Rules, table: Option<Arc<Table>>, rng: SmallRng) -> Self {
        let mut hall = Hall { keys, rules, table, rng, samples: Vec::new(), counts: Counts::default() };
        let mut games: Vec<Game> = (0..keys.games).map(|_| Game::new(&mut hall)).collect();
        let boards = games.iter_mut().map(|game| game.next_leaf(&mut hall)).collect();
        Self { hall, games, boards, evaluations: vec![Evaluation::default(); keys.games] }
    }

    /// Returns the samples of the games that this round finished, and its counts.
    pub fn play(&mut self, evaluator: &mut dyn Evaluator) -> Result<(&[Sample], Counts), EvaluatorError> {
        self.hall.samples.clear();
        evaluator.evaluate(&self.boards, &mut self.evaluations)?;
        for (index, (board, evaluation)) in self.boards.iter_mut().zip(&self.evaluations).enumerate() {
            if let Some(coming) = self.games.get(index + PREFETCHED) {
                coming.prefetch();
            }
            let game = &mut self.games[index];
            game.tree.apply(evaluation)?;
            *board = game.next_leaf(&mut self.hall);
        }
        let counts = std::mem::take(&mut self.hall.counts);
        Ok((&self.hall.samples, Counts { evaluations: self.games.len() as u64, batches: 1, ..counts }))
    }
}
