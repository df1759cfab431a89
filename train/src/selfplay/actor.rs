//! An actor: one thread's games, which go forward together by one evaluation a round.

use std::sync::Arc;

use mancala_engine::Board;
use mancala_search::{Evaluation, Evaluator, EvaluatorError};
use mancala_solver::Table;
use rand::rngs::SmallRng;

use super::{
    Counts,
    game::{Context, Game},
};
use crate::{config::Settings, sample::Sample};

/// How many games ahead their memory is asked for. Thousands of games outgrow the processor's cache.
const PREFETCHED: usize = 4;

/// As many games at once as the settings say.
pub struct Actor<'a> {
    context: Context<'a>,
    games: Vec<Game>,
    boards: Vec<Board>,
    evaluations: Vec<Evaluation>,
}

impl<'a> Actor<'a> {
    /// With a table, most games end once it knows their result.
    pub fn new(settings: &'a Settings, table: Option<Arc<Table>>, rng: SmallRng) -> Self {
        let mut context = Context { settings, table, rng, samples: Vec::new(), counts: Counts::default() };
        let mut games: Vec<Game> = (0..settings.selfplay.games).map(|_| Game::new(&mut context)).collect();
        let boards = games.iter_mut().map(|game| game.next_leaf(&mut context)).collect();
        Self { context, games, boards, evaluations: vec![Evaluation::default(); settings.selfplay.games] }
    }

    /// Returns the samples of the games that this round finished, and its counts.
    pub fn play(&mut self, evaluator: &mut dyn Evaluator) -> Result<(&[Sample], Counts), EvaluatorError> {
        self.context.samples.clear();
        evaluator.evaluate(&self.boards, &mut self.evaluations)?;
        for (index, (board, evaluation)) in self.boards.iter_mut().zip(&self.evaluations).enumerate() {
            if let Some(later) = self.games.get(index + PREFETCHED) {
                later.prefetch();
            }
            let game = &mut self.games[index];
            game.tree.apply(evaluation)?;
            *board = game.next_leaf(&mut self.context);
        }
        let counts = std::mem::take(&mut self.context.counts);
        Ok((&self.context.samples, Counts { evaluations: self.games.len() as u64, batches: 1, ..counts }))
    }

    /// Plays this many games in all, each to its end, so that short games are not favoured.
    pub fn play_games(
        mut self,
        evaluator: &mut dyn Evaluator,
        games: usize,
    ) -> Result<Vec<Sample>, EvaluatorError> {
        let (mut unbegun, mut samples) = (0..games, Vec::new());
        loop {
            for slot in (0..self.games.len()).rev() {
                if !self.games[slot].has_begun() && unbegun.next().is_none() {
                    self.games.swap_remove(slot);
                    self.boards.swap_remove(slot);
                    self.evaluations.pop();
                }
            }
            if self.games.is_empty() {
                return Ok(samples);
            }
            samples.extend(self.play(evaluator)?.0);
        }
    }
}
