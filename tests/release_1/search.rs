use std::{
    error::Error,
    fmt::{Debug, Display},
    str::FromStr,
    sync::Arc,
};

use mancala_engine::{Board, Move, Past, Position};
use mancala_search::{
    Batching, Budget, Evaluation, Evaluator, EvaluatorError, MAX_SIMULATIONS, MAX_WIDTH, MoveReport,
    NODE_BYTES, Params, Recorder, RowCount, Search, SearchError, Settings, Stats, Tree, UnknownBatching,
};
use mancala_solver::{Bounds, Table};
use serde::Serialize;

const _: (u32, usize, usize, &[Batching]) = (MAX_SIMULATIONS, MAX_WIDTH, NODE_BYTES, Batching::ALL);

functions! {
    Batching::promises_same_tree: fn(Batching, usize) -> bool;
    Search::after: fn(Search, Past) -> Search;
    Search::advance: fn(&mut Search, Move);
    Search::prove: fn(&mut Search, &[Option<Bounds>; 6]);
    Tree::new: fn(Board, Params, Option<Arc<Table>>) -> Tree;
    Tree::board: fn(&Tree) -> Board;
    Tree::past: fn(&Tree) -> &Past;
    Tree::reset: fn(&mut Tree, Board);
    Tree::advance: fn(&mut Tree, Move);
    Tree::gather: fn(&mut Tree, u32) -> Option<Board>;
    Tree::apply: fn(&mut Tree, &Evaluation) -> Result<(), SearchError>;
    Tree::best_move: fn(&Tree) -> Option<Move>;
    Tree::principal_variation: fn(&Tree) -> Vec<Move>;
    Tree::nodes: fn(&Tree) -> usize;
}

traits! {
    [Evaluation, MoveReport, Stats, Params, Batching, Budget]: (Copy + Debug + PartialEq + Send + Sync);
    [Evaluation, Stats, Params, Settings]: (Clone + Default + Send + Sync);
    [Stats]: (Eq);
    [Batching]: (Eq + Display + Serialize + FromStr<Err = UnknownBatching>);
    [RowCount]: (Copy + Debug + Evaluator);
    [Search, Tree]: (Send + Sync);
    [SearchError, UnknownBatching]: (Error + Send + Sync);
}

fields! {
    MoveReport { mv: Move, visits: u32, prior: f32, margin: Option<f32>, bounds: Bounds }
    Stats { simulations: u32, collisions: u64, trial_descents: u64, cache_hits: u64, batches: u64 }
    Stats { evaluations: u64, out_of_memory: bool }
    Params { exploration: f32, first_play_reduction: f32, virtual_loss: f32, descents_per_guess: usize }
    Params { most_descents: usize, filled_width: usize, likely_prior: f32 }
    Settings { batching: Batching, width: usize, memory: usize, table: Option<Arc<Table>>, params: Params }
}

variants! {
    Batching: [Batching::Sequential, Batching::VirtualLoss, Batching::Exact];
    Budget: [Budget::Simulations(0_u32), Budget::Time(_)];
    SearchError: [SearchError::Evaluator(_), SearchError::Unusable(_)];
}

struct Level;

impl Evaluator for Level {
    fn evaluate(&mut self, _: &[Board], evaluations: &mut [Evaluation]) -> Result<(), EvaluatorError> {
        evaluations.fill(Evaluation { priors: [1.0; 6], margin: 0.0 });
        Ok(())
    }
}

#[test]
fn a_wide_search_builds_the_sequential_tree_with_the_callers_evaluator() {
    let [one, wide] = [(Batching::Sequential, 1), (Batching::Exact, 16)].map(|mode| {
        let mut settings = Settings::default();
        (settings.batching, settings.width) = mode;
        let mut search = Search::new(Position::start(4).unwrap().board(), settings);
        let stats = search.run(&mut Recorder::new(&mut Level), Budget::Simulations(50)).unwrap();
        assert_eq!(stats.simulations, 50);
        search
    });
    assert!(one.tree().is_same_as(wide.tree()));
    assert_eq!(one.tree().moves().map(|report: MoveReport| report.mv).collect::<Vec<_>>(), Move::ALL);
}
