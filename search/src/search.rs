//! One tree, its cache, and the loop that spends a budget on them.

use mancala_engine::{Board, Move, PITS, Past};
use mancala_solver::Bounds;

use crate::{
    Batching, Budget, Evaluator, Focus, MAX_SIMULATIONS, MAX_WIDTH, NODE_BYTES, SearchError, Settings, Stats,
    Tree,
    batching::{Ahead, Round, Waiting},
    cache::Cache,
    leaves::Leaves,
    pace::Pace,
};

/// A tree with a cache of evaluations. Use one evaluator throughout, since the cache outlives a run.
pub struct Search {
    tree: Tree,
    cache: Cache,
    leaves: Leaves,
    waiting: Waiting,
    ahead: Ahead,
    pace: Pace,
    batching: Batching,
    width: usize,
    max_nodes: usize,
}

impl Search {
    /// A search of this board that has done nothing yet.
    pub fn new(board: Board, settings: Settings) -> Self {
        let cache_bytes = settings.memory / 4;
        Self {
            tree: Tree::new(board, settings.params, settings.table),
            cache: Cache::new(cache_bytes),
            leaves: Leaves::default(),
            waiting: Waiting::default(),
            ahead: Ahead::default(),
            pace: Pace::default(),
            batching: settings.batching,
            width: settings.width.clamp(1, MAX_WIDTH),
            // Even the smallest tree has room to try every move once.
            max_nodes: ((settings.memory - cache_bytes) / NODE_BYTES).max(PITS + 1),
        }
    }

    /// Says what came before its board, so that it sees repetitions. It drops the tree.
    pub fn after(mut self, past: Past) -> Self {
        self.tree.recall(past);
        self
    }

    /// The tree so far.
    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// Makes a legal move at the root, and keeps the tree below it and the cache.
    pub fn advance(&mut self, mv: Move) {
        self.tree.advance(mv);
    }

    /// Changes what the next runs are to find out. It starts as [`Focus::BestMove`].
    pub fn focus_on(&mut self, focus: Focus) {
        self.tree.focus = focus;
    }

    /// Takes bounds that a solver has proven for the root's moves. It has no effect before the first run.
    pub fn prove(&mut self, moves: &[Option<Bounds>; PITS]) {
        self.tree.prove(moves);
    }

    /// Searches until the budget is spent, the focus is proven, or the tree is full. Even a budget of
    /// nothing evaluates the root, so that there is a move to play.
    pub fn run(&mut self, evaluator: &mut dyn Evaluator, budget: Budget) -> Result<Stats, SearchError> {
        self.pace.start(match budget {
            Budget::Time(time) => Some(time),
            Budget::Simulations(_) => None,
        });
        let mut round = Round {
            tree: &mut self.tree,
            cache: &mut self.cache,
            leaves: &mut self.leaves,
            evaluator,
            stats: Stats::default(),
        };
        round.evaluate_root()?;
        let room = MAX_SIMULATIONS - round.tree.root().map_or(0, |root| root.total_visits() as u32);
        let simulations = match budget {
            Budget::Simulations(simulations) => simulations.min(room),
            Budget::Time(_) => room,
        };
        let trial_nodes = round.tree.params.trial_descents(self.width);
        while round.stats.simulations < simulations && !round.tree.is_settled() {
            let free_nodes = self.max_nodes.saturating_sub(round.tree.nodes());
            if free_nodes == 0 && !round.tree.has_untried_move() {
                round.stats.out_of_memory = true;
                break;
            }
            let Some(width) = self.pace.width(self.width, &round.stats) else { break };
            round.tree.arena.reserve(trial_nodes.max(width) + 1, self.max_nodes + trial_nodes + 1);
            let left = (simulations - round.stats.simulations) as usize;
            match self.batching {
                Batching::Sequential => round.sequential()?,
                Batching::VirtualLoss => {
                    round.virtual_loss(width.min(left).min(free_nodes.max(1)), &mut self.waiting)?
                }
                Batching::Exact => round.exact(width, left, &mut self.ahead)?,
            }
        }
        Ok(round.stats)
    }
}
