//! Answering a position with a network, the search and the solver together.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use mancala_engine::{Board, Move, Position};
use mancala_search::{Batching, Budget, MoveReport, Search, SearchError, Settings, Stats};
use mancala_solver::{Goal, Solver, Table};
use serde::Serialize;

use crate::{Device, Network, NetworkEvaluator, RuntimeError, chances::chances, encoding};

/// The part of a time budget that the solver may use.
const SOLVER_SHARE: f64 = 0.7;

/// How an [`Analyst`] thinks. Start from [`AnalystSettings::new`] and change what you need.
#[non_exhaustive]
pub struct AnalystSettings {
    /// The budget for each position. With no simulations, the answer is the network's own.
    pub budget: Budget,
    /// The search's settings, with the endgame table if there is one.
    pub search: Settings,
    /// Threads for the network on a CPU.
    pub threads: usize,
    /// A solver that gets a share of a time budget when it is likely to finish.
    pub solver: Option<Solver>,
}

impl AnalystSettings {
    /// The batching mode and width that suit this device and budget, on one thread, with no exact values.
    pub fn new(device: &Device, budget: Budget) -> Self {
        let simulations = match budget {
            Budget::Time(time) => time.as_secs_f64() * if device.is_cuda() { 300_000.0 } else { 15_000.0 },
            Budget::Simulations(simulations) => simulations.into(),
            _ => f64::MAX,
        };
        let mut search = Settings::default();
        search.batching = Batching::Exact;
        search.width = match (device.is_cuda(), simulations as u64) {
            (_, 0) => 1,
            (false, ..2000) => 8,
            (false, _) => 32,
            (true, ..2000) => 128,
            (true, _) => 256,
        };
        Self { budget, search, threads: 1, solver: None }
    }
}

/// The answer for one position. Margins are final score differences for the side to move.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Analysis {
    /// The position.
    pub position: Position,
    /// The move to play; `None` if the game is over.
    pub best: Option<Move>,
    /// Whether that move is proven to be a best one.
    pub best_proven: bool,
    /// The expected line of play.
    pub pv: Vec<Move>,
    /// Simulations made for this answer.
    pub simulations: u32,
    /// Evaluated positions in the tree.
    pub nodes: usize,
    /// Whether the memory limit ended the search.
    pub out_of_memory: bool,
    /// The legal moves in ascending order.
    pub moves: Vec<MoveAnalysis>,
}

/// One move of an [`Analysis`]. Without a visit, it has no margin and no chances.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct MoveAnalysis {
    /// The move.
    #[serde(rename = "move")]
    pub mv: Move,
    /// Simulations that began with it.
    pub visits: u32,
    /// The network's probability for it.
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
}

/// A player and analyser.
pub struct Analyst {
    evaluator: NetworkEvaluator,
    settings: AnalystSettings,
    search: Option<Search>,
}

impl Analyst {
    /// Gets the network ready on the device.
    pub fn new(network: &Network, device: &Device, settings: AnalystSettings) -> Result<Self, RuntimeError> {
        let width = if settings.search.batching == Batching::Sequential { 1 } else { settings.search.width };
        let mut evaluator = NetworkEvaluator::new(network, device, width, settings.threads)?;
        evaluator.warm_up()?;
        Ok(Self { evaluator, settings, search: None })
    }

    /// Uses a table and a solver from the next position on, for example once a table has been built.
    pub fn use_exact_values(&mut self, table: Arc<Table>, solver: Option<Solver>) {
        (self.settings.search.table, self.settings.solver, self.search) = (Some(table), solver, None);
    }

    /// Follows a legal move from the position analysed last, so that the next analysis can reuse its tree.
    pub fn advance(&mut self, mv: Move) {
        self.search.take_if(|search| !search.tree().board().moves().contains(mv));
        if let Some(search) = &mut self.search {
            search.advance(mv);
        }
    }

    /// Drops the tree, so that the next answer does not depend on earlier ones.
    pub fn forget(&mut self) {
        self.search = None;
    }

    /// Spends the budget on a position.
    pub fn analyse(&mut self, position: Position) -> Result<Analysis, SearchError> {
        let board = position.board();
        let kept = self.search.take().filter(|search| search.tree().board() == board);
        let mut search = kept.unwrap_or_else(|| Search::new(board, self.settings.search.clone()));
        let stats = match self.settings.budget {
            Budget::Time(time) => self.think_for(&mut search, time)?,
            budget => search.run(&mut self.evaluator, budget)?,
        };
        let tree = search.tree();
        let reports: Vec<MoveReport> = tree.moves().collect();
        let best = reports.iter().find(|report| Some(report.mv) == tree.best_move() && report.visits > 0);
        let analysis = Analysis {
            position,
            best: tree.best_move(),
            best_proven: best.is_some_and(|best| {
                reports.iter().all(|other| other.mv == best.mv || other.bounds.upper <= best.bounds.lower)
            }),
            pv: tree.principal_variation(),
            simulations: stats.simulations,
            nodes: tree.nodes(),
            out_of_memory: stats.out_of_memory,
            moves: self.describe(position, &reports).map_err(|error| SearchError::Evaluator(error.into()))?,
        };
        self.search = Some(search);
        Ok(analysis)
    }

    fn think_for(&mut self, search: &mut Search, time: Duration) -> Result<Stats, SearchError> {
        let started = Instant::now();
        search.run(&mut self.evaluator, Budget::Simulations(0))?;
        let (board, share) = (search.tree().board(), time.mul_f64(SOLVER_SHARE));
        let table_seeds = self.settings.search.table.as_ref().map_or(0, |table| table.seeds());
        if let Some(solver) =
            self.settings.solver.as_mut().filter(|_| is_within_reach(board, table_seeds, share))
        {
            // The best move comes first; the others' margins are worth having only if time is left.
            for goal in [Goal::Best, Goal::Every] {
                search.prove(&solver.solve(board, goal, &|| started.elapsed() >= share, &mut |_| {}).moves);
            }
        }
        search.run(&mut self.evaluator, Budget::Time(time.saturating_sub(started.elapsed())))
    }

    fn describe(
        &mut self,
        position: Position,
        reports: &[MoveReport],
    ) -> Result<Vec<MoveAnalysis>, RuntimeError> {
        let (board, lead) = (position.board(), position.lead());
        let is_estimate = |report: &MoveReport| report.visits > 0 && report.bounds.exact().is_none();
        let boards: Vec<Board> = reports
            .iter()
            .filter(|report| is_estimate(report))
            .map(|report| board.play(report.mv).board)
            .collect();
        let mut distributions = self.evaluator.distributions(&boards)?.into_iter();
        let describe = |report: &MoveReport| {
            let step = board.play(report.mv);
            let proven = lead + report.bounds.lower..=lead + report.bounds.upper;
            let result = |bin| lead + step.before(encoding::bin_margin(bin, step.board.seeds()));
            let outcomes = match is_estimate(report).then(|| distributions.next()).flatten() {
                Some(bins) => (0..).map(result).zip(bins).collect(),
                None => vec![(*proven.start(), 1.0)],
            };
            let margin = report.margin.map(|margin| margin + lead as f32);
            let chances = margin.map(|margin| chances(&outcomes, margin, proven));
            let [win, draw, loss] = std::array::from_fn(|outcome| chances.map(|chances| chances[outcome]));
            let proven = margin.is_some() && !is_estimate(report);
            MoveAnalysis {
                mv: report.mv,
                visits: report.visits,
                prior: report.prior,
                margin,
                win,
                draw,
                loss,
                proven,
            }
        };
        Ok(reports.iter().map(describe).collect())
    }
}

/// Whether the solver is likely to find the best move in this time.
fn is_within_reach(board: Board, table_seeds: u8, time: Duration) -> bool {
    let beyond_table = i32::from(board.seeds()) - i32::from(table_seeds);
    !board.is_over() && 5e-4 * 1.65_f64.powi(beyond_table - 10) < 2.0 * time.as_secs_f64()
}
