//! Answering a position with a network, the search and the solver together.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use mancala_engine::{Board, Game, Move, PITS, Past, Position, Rules, Step};
use mancala_search::{
    Batching, Budget, Evaluation, Evaluator, EvaluatorError, Search, SearchError, Settings, Stats,
};
use mancala_solver::{Goal, Solver, Table};

use crate::{Analysis, Device, Network, NetworkError, NetworkEvaluator, RuntimeError};

/// The part of a time budget that the solver may use.
const SOLVER_SHARE: f64 = 0.7;
/// And the part for following up a solved position's main line.
const LINE_SHARE: f64 = 0.1;
/// A search that finds everything in its cache never calls the evaluator, so it is also asked to stop this often.
const STOP_INTERVAL: Duration = Duration::from_millis(50);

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

/// A player and analyser.
pub struct Analyst {
    evaluator: Stoppable,
    settings: AnalystSettings,
    search: Option<Search>,
    /// How many moves of its game lie before the root of that search.
    searched_after: usize,
}

/// An evaluator that refuses other rules, and fails once it is told to stop, which ends a search at its next batch.
struct Stoppable {
    network: NetworkEvaluator,
    rules: Rules,
    stop: Arc<AtomicBool>,
}

impl Evaluator for Stoppable {
    fn evaluate(&mut self, boards: &[Board], evaluations: &mut [Evaluation]) -> Result<(), EvaluatorError> {
        boards.first().map_or(Ok(()), |board| NetworkError::check_rules(self.rules, board.rules()))?;
        self.check()?;
        self.network.evaluate(boards, evaluations)
    }
}

impl Stoppable {
    fn check(&self) -> Result<(), EvaluatorError> {
        if self.stop.load(Ordering::Relaxed) { Err("it was stopped".into()) } else { Ok(()) }
    }
}

impl Analyst {
    /// Gets the network ready on the device.
    pub fn new(network: &Network, device: &Device, settings: AnalystSettings) -> Result<Self, RuntimeError> {
        let width = if settings.search.batching == Batching::Sequential { 1 } else { settings.search.width };
        let rules = network.rules();
        let mut network = NetworkEvaluator::new(network, device, width, settings.threads)?;
        network.warm_up()?;
        let evaluator = Stoppable { network, rules, stop: Arc::default() };
        Ok(Self { evaluator, settings, search: None, searched_after: 0 })
    }

    /// Uses a table and a solver from the next position on, for example once a table has been built.
    pub fn use_exact_values(&mut self, table: Arc<Table>, solver: Option<Solver>) {
        (self.settings.search.table, self.settings.solver, self.search) = (Some(table), solver, None);
    }

    /// From now on, an analysis ends with an error as soon as this flag is set. Its tree is kept.
    pub fn stop_on(&mut self, flag: Arc<AtomicBool>) {
        self.evaluator.stop = flag;
    }

    /// The budget for each position.
    pub fn budget(&self) -> Budget {
        self.settings.budget
    }

    /// Changes that budget.
    pub fn set_budget(&mut self, budget: Budget) {
        self.settings.budget = budget;
    }

    /// Drops the tree, so that the next answer does not depend on earlier ones.
    pub fn forget(&mut self) {
        self.search = None;
    }

    /// Spends the budget on a position that has no past.
    pub fn analyse(&mut self, position: Position) -> Result<Analysis, SearchError> {
        self.analyse_within((position, &Past::default()), self.settings.budget)
    }

    /// Spends the budget on a game's last position, and reuses the tree of an earlier one.
    pub fn analyse_game(&mut self, game: &Game) -> Result<Analysis, SearchError> {
        let earlier = std::mem::replace(&mut self.searched_after, game.moves().len());
        let root = game.positions().get(earlier).map(|position| position.board());
        if let Some(search) = self.search.as_mut().filter(|search| Some(search.tree().board()) == root) {
            game.moves()[earlier..].iter().for_each(|&mv| search.advance(mv));
        }
        self.analyse_within((game.position(), game.past()), self.settings.budget)
    }

    /// Spends another budget than its own on a position.
    pub(crate) fn analyse_within(
        &mut self,
        (position, past): (Position, &Past),
        budget: Budget,
    ) -> Result<Analysis, SearchError> {
        let board = position.board();
        let kept = self
            .search
            .take()
            .filter(|search| search.tree().board() == board && search.tree().past() == past);
        let mut search = kept.unwrap_or_else(|| {
            let mut settings = self.settings.search.clone();
            settings.table.take_if(|_| budget == Budget::Simulations(0));
            Search::new(board, settings).after(past.clone())
        });
        let started = Instant::now();
        let thought = match budget {
            Budget::Time(time) => self.think_for(&mut search, time),
            budget => search.run(&mut self.evaluator, budget).map(|stats| (stats, false)),
        };
        let search = self.search.insert(search);
        let (stats, is_solved) = thought?;
        let mut line = search.tree().principal_variation();
        if let (true, Some(solver), Budget::Time(time)) = (is_solved, &mut self.settings.solver, budget) {
            // A proof ends the search early, so the tree's own line is short and unsure.
            let until = time.min(started.elapsed() + time.mul_f64(LINE_SHARE));
            line.truncate(1);
            extend(board, &mut line, |board| {
                solver.solve(board, Goal::Best, &|| started.elapsed() >= until, &mut |_| {}).best
            });
        }
        if let Some(table) = self.settings.search.table.as_ref().filter(|_| budget != Budget::Simulations(0))
        {
            extend(board, &mut line, |board| best_by_table(board, table));
        }
        let analysis = Analysis::new(position, search.tree(), line, stats, &mut self.evaluator.network);
        analysis.map_err(|error| SearchError::Evaluator(error.into()))
    }

    /// Each move's margin to come by the network's view of the board that it leads to.
    pub(crate) fn glance(&mut self, board: Board) -> Result<[Option<f32>; PITS], SearchError> {
        let open: Vec<Board> =
            board.moves().map(|mv| board.play(mv).board).filter(|next| !next.is_over()).collect();
        let mut evaluations = vec![Evaluation::default(); open.len()];
        self.evaluator.evaluate(&open, &mut evaluations).map_err(SearchError::Evaluator)?;
        let (mut evaluations, mut margins) = (evaluations.iter(), [None; PITS]);
        for mv in board.moves() {
            let step = board.play(mv);
            let known = step.board.final_margin().map(|margin| margin as f32);
            margins[mv.index()] =
                known.or_else(|| Some(evaluations.next()?.margin)).map(|margin| step.before(margin));
        }
        Ok(margins)
    }

    /// Also returns whether the solver has found the best move.
    fn think_for(&mut self, search: &mut Search, time: Duration) -> Result<(Stats, bool), SearchError> {
        let (started, mut is_solved) = (Instant::now(), false);
        search.run(&mut self.evaluator, Budget::Simulations(0))?;
        let (board, share) = (search.tree().board(), time.mul_f64(SOLVER_SHARE));
        let table_seeds = self.settings.search.table.as_ref().map_or(0, |table| table.seeds());
        if let Some(solver) =
            self.settings.solver.as_mut().filter(|_| is_within_reach(board, table_seeds, share))
        {
            let flag = &self.evaluator.stop;
            let stop = || started.elapsed() >= share || flag.load(Ordering::Relaxed);
            // The best move comes first; the others' margins are worth having only if time is left.
            for goal in [Goal::Best, Goal::Every] {
                let solution = solver.solve(board, goal, &stop, &mut |_| {});
                search.prove(&solution.moves);
                is_solved |= solution.finished;
            }
        }
        let mut simulations = 0;
        loop {
            self.evaluator.check().map_err(SearchError::Evaluator)?;
            let left = time.saturating_sub(started.elapsed());
            let mut stats = search.run(&mut self.evaluator, Budget::Time(left.min(STOP_INTERVAL)))?;
            simulations += stats.simulations;
            if left <= STOP_INTERVAL || stats.simulations == 0 || stats.out_of_memory {
                stats.simulations = simulations;
                return Ok((stats, is_solved));
            }
        }
    }
}

/// Adds moves to a line from this board, for as long as `best` knows one.
fn extend(board: Board, line: &mut Vec<Move>, mut best: impl FnMut(Board) -> Option<Move>) {
    let mut board = line.iter().fold(board, |board, &mv| board.play(mv).board);
    while let Some(mv) = best(board) {
        line.push(mv);
        board = board.play(mv).board;
    }
}

fn best_by_table(board: Board, table: &Table) -> Option<Move> {
    let margin = table.probe(board)?;
    let keeps = |step: Step| table.probe(step.board).is_some_and(|next| step.before(next) == margin);
    board.moves().find(|&mv| keeps(board.play(mv)))
}

/// Whether the solver is likely to find the best move in this time.
fn is_within_reach(board: Board, table_seeds: u8, time: Duration) -> bool {
    let beyond_table = i32::from(board.seeds()) - i32::from(table_seeds);
    !board.is_over() && 5e-4 * 1.65_f64.powi(beyond_table - 10) < 2.0 * time.as_secs_f64()
}
