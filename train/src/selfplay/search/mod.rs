//! One turn's search: how its simulations are spent at the root, and which move is then made.

mod alphazero;
pub mod gumbel;
mod noise;

use mancala_engine::{Board, Move, PITS};
use mancala_search::{Params, Tree};
use rand::{RngExt, rngs::SmallRng};

use crate::config::{Method, SearchSettings, Settings};

#[derive(Default)]
pub enum Search {
    /// It begins once the root has been evaluated.
    #[default]
    Waiting,
    /// The search that plays users, as docs/search.md describes it. It tries every move once, so with no
    /// further simulations it is a one-move lookahead. Its move is drawn from the policy's target.
    Engine,
    AlphaZero,
    Gumbel(Box<gumbel::Halving>),
}

impl Search {
    /// The next board that needs the network, or `None` once the simulations are spent.
    pub fn next_leaf(&mut self, tree: &mut Tree, settings: &Settings, rng: &mut SmallRng) -> Option<Board> {
        let (search, simulations) = (&settings.search, settings.selfplay.simulations);
        match self {
            Self::Waiting if tree.nodes() == 0 => tree.gather(0),
            Self::Waiting => {
                noise::add(tree, search, rng);
                *self = match search.method {
                    Method::Engine => Self::Engine,
                    Method::AlphaZero => Self::AlphaZero,
                    Method::Gumbel => Self::Gumbel(gumbel::Halving::new(rng).into()),
                };
                self.next_leaf(tree, settings, rng)
            }
            Self::Engine => tree.gather(simulations),
            Self::AlphaZero => leaf_by(tree, |root| alphazero::next_move(root, simulations, search)),
            Self::Gumbel(halving) => leaf_by(tree, |root| halving.next_move(root, simulations, search)),
        }
    }

    /// The odds of each move to be made, after `turn` earlier ones.
    pub fn odds(self, root: &Root, target: [f32; PITS], turn: usize, search: &SearchSettings) -> [f32; PITS] {
        match self {
            Self::Waiting | Self::Engine => target,
            Self::AlphaZero => alphazero::odds(root, turn, search),
            Self::Gumbel(halving) => only(halving.winner(root, search)),
        }
    }
}

/// Starts each simulation with the move that a method picks at the root, until one needs the network.
fn leaf_by(tree: &mut Tree, mut next_move: impl FnMut(&Root) -> Option<usize>) -> Option<Board> {
    while let Some(pit) = next_move(&Root::of(tree)) {
        if let Some(leaf) = tree.gather_move(Move::ALL[pit]) {
            return Some(leaf);
        }
    }
    None
}

/// The tree's constants. Below the root, both papers use plain PUCT and back up plain means.
pub fn params(search: &SearchSettings) -> Params {
    let mut params = Params::default();
    params.exploration = search.exploration as f32;
    if search.method != Method::Engine {
        (params.exploration_growth, params.prior_floor, params.first_play_reduction) = (0.0, 0.0, 0.0);
        (params.backup_temperature, params.relay_widening, params.relay_optimism) = (f32::INFINITY, 1.0, 0.0);
    }
    params
}

/// What the formulas read of a tree.
#[derive(Default)]
pub struct Root {
    /// The network's own margin.
    pub evaluation: f32,
    /// 0 for an illegal move.
    pub priors: [f32; PITS],
    pub visits: [u32; PITS],
    /// Only a move with a visit has one.
    pub margins: [Option<f32>; PITS],
}

impl Root {
    pub fn of(tree: &Tree) -> Self {
        let mut root = Self { evaluation: tree.evaluation().unwrap_or(0.0), ..Self::default() };
        for report in tree.moves() {
            let pit = report.mv.index();
            (root.priors[pit], root.visits[pit], root.margins[pit]) =
                (report.prior, report.visits, report.margin);
        }
        root
    }

    fn legal(&self) -> impl Iterator<Item = usize> + Clone {
        (0..PITS).filter(|&pit| self.priors[pit] > 0.0)
    }
}

/// The pit with the highest score, or the first on a tie.
fn highest(pits: impl Iterator<Item = usize>, score: impl Fn(usize) -> f32) -> usize {
    pits.reduce(|best, pit| if score(pit) > score(best) { pit } else { best }).unwrap_or(0)
}

fn only(chosen: usize) -> [f32; PITS] {
    std::array::from_fn(|pit| f32::from(pit == chosen))
}

pub fn draw(odds: [f32; PITS], rng: &mut SmallRng) -> Move {
    let (mut left, mut drawn) = (rng.random::<f32>() * odds.iter().sum::<f32>(), 0);
    for (pit, odds) in odds.into_iter().enumerate() {
        drawn = std::hint::select_unpredictable(left >= 0.0 && odds > 0.0, pit, drawn);
        left -= odds;
    }
    Move::ALL[drawn]
}
