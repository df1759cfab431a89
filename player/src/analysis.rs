//! The answer for a position, as users read it.

use mancala_engine::{Board, Move, Position};
use mancala_search::{ChanceFit, Estimate, Evaluator, MoveReport, SearchError, Stats, Tree};
use mancala_solver::Bounds;
use serde::Serialize;

/// The answer for one position. Margins are final score differences for the side to move.
#[derive(Clone, Debug, Serialize)]
pub struct Analysis {
    /// The position.
    pub position: Position,
    /// The move to play; `None` if the game is over.
    pub best: Option<Move>,
    /// Whether the move to play is proven to be a best one.
    pub best_proven: bool,
    /// The expected margin: that of the best move, or without a simulation the evaluator's own.
    pub margin: f32,
    /// The expected line of play. If the best move's margin is proven, it runs to the end of the game.
    pub pv: Vec<Move>,
    /// The start of the main line: the best move and every extra move that follows it.
    pub turn: Vec<Move>,
    /// Simulations made for this answer.
    pub simulations: u32,
    /// Evaluated positions in the tree.
    pub nodes: usize,
    /// Whether the memory limit ended the search.
    pub out_of_memory: bool,
    /// The legal moves in ascending order.
    pub moves: Vec<MoveAnalysis>,
}

/// One move of an [`Analysis`]. Without a visit, it has no margin and no chances. Unless it is proven,
/// its chances also need [`Evaluator::spreads`] and [`Analyst::use_chances`](crate::Analyst::use_chances).
#[derive(Clone, Copy, Debug, Serialize)]
pub struct MoveAnalysis {
    /// The move.
    #[serde(rename = "move")]
    pub mv: Move,
    /// The simulations that began with the move.
    pub visits: u32,
    /// The network's probability for the move.
    pub prior: f32,
    /// The expected final margin.
    pub margin: Option<f32>,
    /// The chance of a win.
    pub win: Option<f32>,
    /// The chance of a draw.
    pub draw: Option<f32>,
    /// The chance of a loss.
    pub loss: Option<f32>,
    /// Whether the margin is exact.
    pub proven: bool,
    /// What the chances come from, unless the margin is exact.
    #[serde(skip)]
    pub estimate: Option<Estimate>,
}

impl Analysis {
    /// `spreads` has those of the tree's [`estimated_boards`], or is empty.
    pub(crate) fn new(
        position: Position,
        tree: &Tree,
        pv: Vec<Move>,
        stats: Stats,
        spreads: &[f32],
        fit: Option<ChanceFit>,
    ) -> Self {
        let reports: Vec<MoveReport> = tree.moves().collect();
        let best = reports.iter().find(|report| Some(&report.mv) == pv.first() && report.visits > 0);
        let turn = pv.iter().scan(position, |at, &mv| {
            (std::mem::replace(at, at.play(mv)).mover() == position.mover()).then_some(mv)
        });
        let to_come =
            position.board().final_margin().map(|margin| margin as f32).or(best.and_then(|best| best.margin));
        Self {
            position,
            best: pv.first().copied(),
            best_proven: best.is_some_and(|best| {
                reports.iter().all(|other| other.mv == best.mv || other.bounds.upper <= best.bounds.lower)
            }),
            margin: position.lead() as f32 + to_come.or(tree.evaluation()).unwrap_or_default(),
            turn: turn.collect(),
            pv,
            simulations: stats.simulations,
            nodes: tree.nodes(),
            out_of_memory: stats.out_of_memory,
            moves: describe(spreads, fit, position, &reports, best.map(|best| best.mv)),
        }
    }

    /// The entry of the move to play.
    pub fn best_move(&self) -> Option<&MoveAnalysis> {
        self.moves.iter().find(|judged| Some(judged.mv) == self.best)
    }
}

/// The boards that the root's searched but unproven moves lead to. The chances of those moves need their spreads.
pub(crate) fn estimated_boards(tree: &Tree) -> impl Iterator<Item = Board> {
    tree.moves().filter(is_estimate).map(|report| tree.board().play(report.mv).board)
}

/// The spreads of a tree's [`estimated_boards`], or none if the evaluator has none.
pub(crate) fn spreads_of(tree: &Tree, evaluator: &mut dyn Evaluator) -> Result<Vec<f32>, SearchError> {
    let boards: Vec<Board> = estimated_boards(tree).collect();
    Ok(evaluator.spreads(&boards).map_err(SearchError::Evaluator)?.unwrap_or_default())
}

fn is_estimate(report: &MoveReport) -> bool {
    report.visits > 0 && report.bounds.exact().is_none()
}

fn describe(
    spreads: &[f32],
    fit: Option<ChanceFit>,
    position: Position,
    reports: &[MoveReport],
    best: Option<Move>,
) -> Vec<MoveAnalysis> {
    let (board, lead, mut spreads) = (position.board(), position.lead(), spreads.iter().copied());
    let describe = |report: &MoveReport| {
        let &MoveReport { mv, visits, prior, margin, bounds, .. } = report;
        let (is_best, margin) = (Some(mv) == best, margin.map(|margin| margin + lead as f32));
        let (seeds, proven) =
            (board.seeds(), Bounds { lower: lead + bounds.lower, upper: lead + bounds.upper });
        let estimate = margin.filter(|_| is_estimate(report)).and_then(|margin| {
            Some(Estimate { seeds, margin, visits, is_best, spread: spreads.next()?, proven })
        });
        let chances = margin.and_then(|_| match proven.exact() {
            Some(exact) => Some([1, 0, -1].map(|sign| f32::from(exact.signum() == sign))),
            None => Some(fit?.chances(&estimate?)),
        });
        let [win, draw, loss] = std::array::from_fn(|outcome| chances.map(|chances| chances[outcome]));
        let proven = margin.is_some() && !is_estimate(report);
        MoveAnalysis { mv, visits, prior, margin, win, draw, loss, proven, estimate }
    };
    reports.iter().map(describe).collect()
}
