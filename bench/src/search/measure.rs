//! One setting of the sweep over the suite.

use std::time::Instant;

use mancala_engine::{Board, Move};
use mancala_models::Quality;
use mancala_search::{
    Batching, Budget, Evaluator, MoveReport, Recorder, Search, SearchError, Settings, Stats,
};
use serde::Serialize;

use super::quality::AtEqualTime;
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

/// One setting at one budget. Counts are means over the boards.
#[derive(Serialize)]
pub struct Row {
    setting: String,
    pub batching: Batching,
    pub width: usize,
    pub budget: u32,
    simulations: u64,
    nodes: u64,
    collisions: u64,
    pv_depth: f64,
    batches: f64,
    batch_fill: f64,
    cache_hits: f64,
    trial_descents: f64,
    simulations_per_second: f64,
    pub nodes_per_second: f64,
    spread: f64,
    same_move: f64,
    pub same_as_sequential: bool,
    positions: usize,
    #[serde(flatten)]
    pub quality: Option<Quality>,
    #[serde(flatten)]
    pub at_equal_time: Option<AtEqualTime>,
}

/// Searches the boards of `references`. Returns the row, without its qualities, and the move for each board.
pub fn measure(
    references: &[Reference],
    evaluator: &mut dyn Evaluator,
    settings: &Settings,
    simulations: u32,
    repeats: usize,
) -> Result<(Row, Vec<Move>), SearchError> {
    // This pass is also the warm-up.
    let (mut same_trees, mut same_moves, mut nodes, mut depth, mut all) = (0, 0, 0, 0, Vec::new());
    let mut moves = Vec::new();
    for reference in references {
        let mut recorder = Recorder::new(evaluator);
        let (search, stats) = searched(reference.board, &mut recorder, settings, simulations)?;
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
            searched(reference.board, evaluator, settings, simulations)?;
        }
        Ok::<_, SearchError>(started.elapsed().as_secs_f64())
    })?;

    let total = |count: fn(&Stats) -> u64| all.iter().map(count).sum::<u64>() as f64;
    let (boards, made) = (references.len() as f64, total(|stats| stats.simulations.into()));
    let row = Row {
        setting: format!("{} {}", settings.batching, settings.width),
        batching: settings.batching,
        width: settings.width,
        budget: simulations,
        simulations: (made / boards).round() as u64,
        nodes: (nodes as f64 / boards).round() as u64,
        collisions: (total(|stats| stats.collisions) / boards).round() as u64,
        pv_depth: depth as f64 / boards,
        batches: total(|stats| stats.batches) / boards,
        batch_fill: total(|stats| stats.evaluations) / total(|stats| stats.batches) / settings.width as f64,
        cache_hits: total(|stats| stats.cache_hits) / boards,
        trial_descents: total(|stats| stats.trial_descents) / boards,
        simulations_per_second: made / seconds.median,
        nodes_per_second: nodes as f64 / seconds.median,
        spread: seconds.spread,
        same_move: same_moves as f64 / boards,
        same_as_sequential: same_trees == references.len(),
        positions: references.len(),
        quality: None,
        at_equal_time: None,
    };
    Ok((row, moves))
}

fn sequential(
    board: Board,
    evaluator: &mut dyn Evaluator,
    settings: &Settings,
    simulations: u32,
) -> Result<Search, SearchError> {
    let mut settings = settings.clone();
    settings.batching = Batching::Sequential;
    Ok(searched(board, evaluator, &settings, simulations)?.0)
}

fn searched(
    board: Board,
    evaluator: &mut dyn Evaluator,
    settings: &Settings,
    simulations: u32,
) -> Result<(Search, Stats), SearchError> {
    let mut search = Search::new(board, settings.clone());
    let stats = search.run(evaluator, Budget::Simulations(simulations))?;
    Ok((search, stats))
}
