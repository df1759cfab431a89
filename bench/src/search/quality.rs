//! How often a search finds the best move of solved positions.

use mancala_models::{Quality, Solved};
use mancala_search::{Budget, Evaluator, Search, SearchError, Settings};
use serde::Serialize;

use super::SearchSweep;

/// A setting's [`Quality`] when every setting has the same time.
#[derive(Clone, Copy, Serialize)]
pub struct AtEqualTime {
    solved_positions: usize,
    pub equal_time_ms: f64,
    outcome_kept_equal_time: f64,
    seeds_lost_equal_time: f64,
    best_margin_equal_time: f64,
}

impl AtEqualTime {
    pub fn new(quality: Quality, sweep: &SearchSweep) -> Self {
        Self {
            solved_positions: sweep.solved.len(),
            equal_time_ms: sweep.equal_time.as_secs_f64() * 1e3,
            outcome_kept_equal_time: quality.outcome_kept,
            seeds_lost_equal_time: quality.seeds_lost,
            best_margin_equal_time: quality.best_margin,
        }
    }

    /// The share of best margins, with the seeds lost to break a tie. Without margins, that of outcomes kept.
    pub fn merit(self) -> f64 {
        let by_margins = self.best_margin_equal_time - 1e-7 * self.seeds_lost_equal_time;
        if by_margins.is_nan() { self.outcome_kept_equal_time } else { by_margins }
    }
}

/// `None` if there are no positions.
pub fn quality(
    solved: &[Solved],
    evaluator: &mut dyn Evaluator,
    settings: &Settings,
    budget: Budget,
) -> Result<Option<Quality>, SearchError> {
    let mut moves = Vec::new();
    for solved in solved {
        let mut search = Search::new(solved.position().board(), settings.clone());
        search.run(evaluator, budget)?;
        moves.extend(search.tree().best_move());
    }
    Ok((!solved.is_empty()).then(|| Solved::quality(solved, &moves)))
}
