//! How often a search finds the best move of solved positions.

use mancala_models::{Quality, Solved};
use mancala_search::{Budget, Evaluator, Search, SearchError, Settings};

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
