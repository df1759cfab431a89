//! Reading the answer out of a tree.

use mancala_engine::Move;
use mancala_solver::Bounds;

use crate::{Tree, evaluator::Checked, node::Node};

/// What a tree knows about one move at its root.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MoveReport {
    /// The move.
    pub mv: Move,
    /// Simulations that began with it.
    pub visits: u32,
    /// The evaluator's prior.
    pub prior: f32,
    /// The mean margin to come of those simulations, with the move's own gain; `None` without any.
    pub margin: Option<f32>,
    /// Proven bounds on that margin.
    pub bounds: Bounds,
}

/// The work of one [`Search::run`](crate::Search::run).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Simulations that were backed up. Evaluating the root is not one.
    pub simulations: u32,
    /// Descents that were lost because their leaf was already waiting in the batch.
    pub collisions: u64,
    /// Throw-away descents, made to guess at leaves.
    pub trial_descents: u64,
    /// New nodes whose evaluation was in the cache.
    pub cache_hits: u64,
    /// Calls to the evaluator.
    pub batches: u64,
    /// Boards in those calls.
    pub evaluations: u64,
    /// Whether the memory limit ended the search.
    pub out_of_memory: bool,
}

impl Tree {
    /// The root's legal moves in ascending order; none until the root has been evaluated.
    pub fn moves(&self) -> impl Iterator<Item = MoveReport> {
        self.root().into_iter().flat_map(|root| {
            root.board.moves().map(|mv| {
                let pit = mv.index();
                MoveReport {
                    mv,
                    visits: root.visits[pit] as u32,
                    prior: f32::from(root.priors[pit]) / Checked::ONE,
                    margin: (root.visits[pit] > 0).then_some(root.values[pit]),
                    bounds: Bounds { lower: root.lowers[pit].into(), upper: root.uppers[pit].into() },
                }
            })
        })
    }

    /// The move to play: the most visited, unless proofs show a better one. Before any simulation, it is
    /// the evaluator's own choice.
    pub fn best_move(&self) -> Option<Move> {
        self.root().map(best)
    }

    /// The best move, the best reply, and so on for as long as they have been visited.
    pub fn principal_variation(&self) -> Vec<Move> {
        let mut line = Vec::new();
        let mut next = self.root();
        while let Some(node) = next.filter(|node| line.is_empty() || node.total_visits > 0) {
            let mv = best(node);
            line.push(mv);
            let child = node.children[mv.index()];
            next = (child != 0).then(|| &self.arena[child]);
        }
        line
    }

    /// The number of evaluated boards in the tree.
    pub fn nodes(&self) -> usize {
        self.arena.nodes.len()
    }

    /// Whether both trees have the same nodes, visits, proofs and value bits.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let bits = |node: &Node| (*node, node.values.map(f32::to_bits));
        self.board() == other.board()
            && self.arena.nodes.iter().map(bits).eq(other.arena.nodes.iter().map(bits))
    }
}

fn best(node: &Node) -> Move {
    let safest = node.safest();
    let searched = node.total_visits > 0;
    let rank = |mv: Move| {
        let pit = mv.index();
        let promising =
            pit == safest || node.is_open(pit) && node.values[pit] > f32::from(node.lowers[safest]);
        let value = if searched { node.values[pit] } else { 0.0 };
        (searched && promising, node.visits[pit], value, node.priors[pit])
    };
    node.board
        .moves()
        .reduce(|best, mv| if rank(mv) > rank(best) { mv } else { best })
        .unwrap_or(Move::ALL[safest])
}
