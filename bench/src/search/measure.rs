//! One setting of the sweep over the suite.

use std::time::Instant;

use mancala_engine::{Board, Move};
use mancala_models::{Quality, Solved};
use mancala_search::{
    Batching, Budget, Evaluator, MoveReport, Recorder, Search, SearchError, Settings, Stats,
};
use serde_json::{Value, json};

use crate::figure::Figure;

/// What the sequential search made of a board. A hundred whole trees would not fit in memory.
pub struct Reference {
    board: Board,
    best: Option<Move>,
    moves: Vec<MoveReport>,
}

impl Reference {
    pub fn new(
        board: Board,
        evaluator: &mut dyn Evaluator,
        settings: &Settings,
        simulations: u32,
    ) -> Result<Self, SearchError> {
        let search = sequential(board, evaluator, settings, simulations)?;
        Ok(Self { board, best: search.tree().best_move(), moves: search.tree().moves().collect() })
    }
}

/// Searches the boards of `references`. Returns the row, without its qualities, and the move for each board.
/// The row's counts are means over the boards.
pub fn measure(
    references: &[Reference],
    evaluator: &mut dyn Evaluator,
    settings: &Settings,
    simulations: u32,
    repeats: usize,
) -> Result<(Value, Vec<Move>), SearchError> {
    let budget = Budget::Simulations(simulations);
    // This pass is also the warm-up.
    let (mut same_trees, mut same_moves, mut nodes, mut depth, mut all) = (0, 0, 0, 0, Vec::new());
    let mut moves = Vec::new();
    for reference in references {
        let mut recorder = Recorder::new(evaluator);
        let (search, stats) = searched(reference.board, &mut recorder, settings, budget)?;
        let (tree, mut best) = (search.tree(), reference.best);
        // A network may round differently in a wide batch, so a promise is checked on the same evaluations.
        if settings.batching.promises_same_tree(settings.width) || tree.moves().eq(reference.moves.clone()) {
            let replay = sequential(reference.board, &mut recorder, settings, simulations)?;
            same_trees += usize::from(tree.is_same_as(replay.tree()));
            best = replay.tree().best_move();
        }
        same_moves += usize::from(tree.best_move() == best);
        moves.extend(tree.best_move());
        nodes += tree.nodes();
        depth += tree.principal_variation().len();
        all.push(stats);
    }
    let seconds = Figure::measure(repeats, || {
        let started = Instant::now();
        for reference in references {
            searched(reference.board, evaluator, settings, budget)?;
        }
        Ok::<_, SearchError>(started.elapsed().as_secs_f64())
    })?;

    let total = |count: fn(&Stats) -> u64| all.iter().map(count).sum::<u64>() as f64;
    let (boards, made) = (references.len() as f64, total(|stats| stats.simulations.into()));
    let row = json!({
        "setting": format!("{} {}", settings.batching, settings.width),
        "batching": settings.batching,
        "width": settings.width,
        "budget": simulations,
        "simulations": (made / boards).round() as u64,
        "nodes": (nodes as f64 / boards).round() as u64,
        "collisions": (total(|stats| stats.collisions) / boards).round() as u64,
        "pv_depth": depth as f64 / boards,
        "batches": total(|stats| stats.batches) / boards,
        "batch_fill": total(|stats| stats.evaluations) / total(|stats| stats.batches) / settings.width as f64,
        "cache_hits": total(|stats| stats.cache_hits) / boards,
        "trial_descents": total(|stats| stats.trial_descents) / boards,
        "simulations_per_second": made / seconds.median,
        "nodes_per_second": nodes as f64 / seconds.median,
        "spread": seconds.spread,
        "same_move": same_moves as f64 / boards,
        "same_as_sequential": same_trees == references.len(),
        "positions": references.len(),
    });
    Ok((row, moves))
}

/// How good the search's moves are in solved positions. `None` if there are no positions.
pub fn quality(
    solved: &[Solved],
    evaluator: &mut dyn Evaluator,
    settings: &Settings,
    budget: Budget,
) -> Result<Option<Quality>, SearchError> {
    let mut moves = Vec::new();
    for solved in solved {
        let (search, _) = searched(solved.position().board(), evaluator, settings, budget)?;
        moves.extend(search.tree().best_move());
    }
    Ok((!solved.is_empty()).then(|| Solved::quality(solved, &moves)))
}

fn sequential(
    board: Board,
    evaluator: &mut dyn Evaluator,
    settings: &Settings,
    simulations: u32,
) -> Result<Search, SearchError> {
    let mut settings = settings.clone();
    settings.batching = Batching::Sequential;
    Ok(searched(board, evaluator, &settings, Budget::Simulations(simulations))?.0)
}

fn searched(
    board: Board,
    evaluator: &mut dyn Evaluator,
    settings: &Settings,
    budget: Budget,
) -> Result<(Search, Stats), SearchError> {
    let mut search = Search::new(board, settings.clone());
    let stats = search.run(evaluator, budget)?;
    Ok((search, stats))
}
