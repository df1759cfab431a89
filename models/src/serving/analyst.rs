//! An analyst whose evaluator is a network on a device.

use std::sync::{Arc, atomic::AtomicBool};

use mancala_engine::{Board, Game, Position, Rules};
use mancala_player::Analysis;
use mancala_search::{Batching, Budget, Evaluation, Evaluator, EvaluatorError, SearchError, Settings};
use mancala_solver::{Solver, Table};

use crate::{Device, Network, NetworkError, NetworkEvaluator, Precision, RuntimeError};

/// How an [`Analyst`] thinks. Start from [`AnalystSettings::new`] and change what you need.
#[non_exhaustive]
pub struct AnalystSettings {
    /// The budget for each position. With no simulations, the answer is the network's own.
    pub budget: Budget,
    /// The search's settings, with the endgame table if there is one.
    pub search: Settings,
    /// Threads for the network on a CPU. No more are used than there are cores.
    pub threads: usize,
    /// A solver that works beside the search on a time budget. One of its threads is the search's own.
    pub solver: Option<Solver>,
    /// It starts as `Int8`, or under 100 simulations as `Full`, since such an answer shows the network's own numbers.
    pub precision: Precision,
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
            (false, _) => 16,
            (true, _) => 256,
        };
        let precision =
            if matches!(budget, Budget::Simulations(..100)) { Precision::Full } else { Precision::Int8 };
        Self { budget, search, threads: 1, solver: None, precision }
    }
}

/// A [`mancala_player::Analyst`] of a network. It converts into one, for levels and reviews.
pub struct Analyst(mancala_player::Analyst);

impl From<Analyst> for mancala_player::Analyst {
    fn from(analyst: Analyst) -> Self {
        analyst.0
    }
}

impl Analyst {
    /// Gets the network ready on the device.
    pub fn new(network: &Network, device: &Device, settings: AnalystSettings) -> Result<Self, RuntimeError> {
        let AnalystSettings { budget, search, threads, solver, precision } = settings;
        let width = if search.batching == Batching::Sequential { 1 } else { search.width };
        let threads = threads.min(std::thread::available_parallelism().map_or(1, usize::from));
        let mut evaluator = NetworkEvaluator::with_precision(network, device, width, threads, precision)?;
        evaluator.warm_up()?;
        Ok(Self(mancala_player::Analyst::new(OwnRules(evaluator, network.rules()), budget, search, solver)))
    }

    /// Uses a table and a solver from the next position on.
    pub fn use_exact_values(&mut self, table: Arc<Table>, solver: Option<Solver>) {
        self.0.use_exact_values(table, solver);
    }

    /// From now on, an analysis ends with an error as soon as this flag is set.
    pub fn stop_on(&mut self, flag: Arc<AtomicBool>) {
        self.0.stop_on(flag);
    }

    /// The budget for each position.
    pub fn budget(&self) -> Budget {
        self.0.budget()
    }

    /// Changes that budget.
    pub fn set_budget(&mut self, budget: Budget) {
        self.0.set_budget(budget);
    }

    /// Makes the next answer independent of earlier ones.
    pub fn forget(&mut self) {
        self.0.forget();
    }

    /// Spends the budget on a position that has no past.
    pub fn analyse(&mut self, position: Position) -> Result<Analysis, SearchError> {
        self.0.analyse(position)
    }

    /// Spends the budget on a game's last position, and reuses the tree of an earlier one.
    pub fn analyse_game(&mut self, game: &Game) -> Result<Analysis, SearchError> {
        self.0.analyse_game(game)
    }
}

/// Refuses boards of other rules than its network's.
struct OwnRules(NetworkEvaluator, Rules);

impl Evaluator for OwnRules {
    fn evaluate(&mut self, boards: &[Board], evaluations: &mut [Evaluation]) -> Result<(), EvaluatorError> {
        boards.first().map_or(Ok(()), |board| NetworkError::check_rules(self.1, board.rules()))?;
        self.0.evaluate(boards, evaluations)
    }

    fn prefetch(&mut self, boards: &[Board]) -> Result<bool, EvaluatorError> {
        self.0.prefetch(boards)
    }

    fn spreads(&mut self, boards: &[Board]) -> Result<Option<Vec<f32>>, EvaluatorError> {
        self.0.spreads(boards)
    }
}
