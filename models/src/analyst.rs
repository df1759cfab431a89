//! Answering a position with a network, the search and the solver together.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Instant,
};

use mancala_engine::{Board, Game, Move, PITS, Past, Position, Rules};
use mancala_search::{
    Batching, Budget, Evaluation, Evaluator, EvaluatorError, Focus, Search, SearchError, Settings, Stats,
};
use mancala_solver::{Goal, Solver, Table};

use crate::{
    Advice, Analysis, Device, Network, NetworkError, NetworkEvaluator, RuntimeError,
    main_line::{GRACE, Sources},
    teamwork::{self, Clock},
};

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
    advice: Advice,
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
        let mut network =
            NetworkEvaluator::new(network, device, width, settings.threads.min(teamwork::cores()))?;
        network.warm_up()?;
        let evaluator = Stoppable { network, rules, stop: Arc::default() };
        Ok(Self { evaluator, settings, search: None, searched_after: 0, advice: Advice::default() })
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

    /// Drops the tree and the advised turns, so that the next answer does not depend on earlier ones.
    pub fn forget(&mut self) {
        (self.search, self.advice) = (None, Advice::default());
    }

    /// Until it next forgets, it keeps to the turns that others with this memory have advised.
    #[doc(hidden)]
    pub fn share(&mut self, advice: Advice) {
        self.advice = advice;
    }

    /// Spends the budget on a position that has no past. On a time budget, every move gets a share.
    pub fn analyse(&mut self, position: Position) -> Result<Analysis, SearchError> {
        self.answer((position, &Past::default()), self.settings.budget, Focus::EveryMove)
    }

    /// The same for a game's last position. It reuses the tree of an earlier one, and keeps to the rest of a
    /// turn that it has advised unless it finds a better one.
    pub fn analyse_game(&mut self, game: &Game) -> Result<Analysis, SearchError> {
        self.follow(game);
        self.answer((game.position(), game.past()), self.settings.budget, Focus::EveryMove)
    }

    /// As [`Analyst::analyse_game`], but all the time goes to finding the best move, whatever was advised.
    pub fn decide(&mut self, game: &Game) -> Result<Analysis, SearchError> {
        self.follow(game);
        self.answer((game.position(), game.past()), self.settings.budget, Focus::BestMove)
    }

    /// Moves the tree's root to the game's last position, if it stands at an earlier one.
    fn follow(&mut self, game: &Game) {
        let earlier = std::mem::replace(&mut self.searched_after, game.moves().len());
        let root = game.positions().get(earlier).map(|position| position.board());
        if let Some(search) = self.search.as_mut().filter(|search| Some(search.tree().board()) == root) {
            game.moves()[earlier..].iter().for_each(|&mv| search.advance(mv));
        }
    }

    /// A budget of simulations always goes to the best move.
    pub(crate) fn answer(
        &mut self,
        (position, past): (Position, &Past),
        budget: Budget,
        focus: Focus,
    ) -> Result<Analysis, SearchError> {
        let (started, board) = (Instant::now(), position.board());
        let kept = self
            .search
            .take()
            .filter(|search| search.tree().board() == board && search.tree().past() == past);
        let mut search = kept.unwrap_or_else(|| {
            let mut settings = self.settings.search.clone();
            settings.table.take_if(|_| budget == Budget::Simulations(0));
            Search::new(board, settings).after(past.clone())
        });
        let (stop, mut stats) = (self.evaluator.stop.clone(), Stats::default());
        // Play owes nothing to earlier advice.
        let advice = if focus == Focus::EveryMove { self.advice.clone() } else { Advice::default() };
        let line = match budget {
            Budget::Time(time) => {
                self.think(&mut search, Clock { started, time, stop: &stop }, (focus, &advice), &mut stats)
            }
            budget => self.count(&mut search, budget, &advice, &mut stats),
        };
        let search = self.search.insert(search);
        let analysis = Analysis::new(position, search.tree(), line?, stats, &mut self.evaluator.network)
            .map_err(|error| SearchError::Evaluator(error.into()))?;
        advice.remember(board, &analysis.turn);
        Ok(analysis)
    }

    /// Spends a number of simulations, and returns the main line.
    fn count(
        &mut self,
        search: &mut Search,
        budget: Budget,
        advice: &Advice,
        stats: &mut Stats,
    ) -> Result<Vec<Move>, SearchError> {
        search.focus_on(Focus::BestMove);
        teamwork::run(search, &mut self.evaluator, budget, stats)?;
        let table = self.settings.search.table.as_deref();
        Sources { table, solver: None, tree: search.tree(), advice }.main_line(&mut self.evaluator)
    }

    /// Spends a time, and returns the main line.
    fn think(
        &mut self,
        search: &mut Search,
        clock: Clock,
        (focus, advice): (Focus, &Advice),
        stats: &mut Stats,
    ) -> Result<Vec<Move>, SearchError> {
        let Self { evaluator, settings: AnalystSettings { solver, search: settings, .. }, .. } = self;
        let (board, is_late) = (search.tree().board(), || clock.and(GRACE).is_up());
        let solver = solver.as_mut().filter(|_| board.rules().is_solvable());
        let job = solver.map(|solver| solver.begin(board, Goal::Best, &is_late));
        let main_line = |search: &Search, evaluator: &mut Stoppable| {
            let (table, solver) = (settings.table.as_deref(), job.as_ref().map(|job| (job, clock)));
            Sources { table, solver, tree: search.tree(), advice }.main_line(evaluator)
        };
        // However short the time, each move is tried once.
        search.focus_on(Focus::EveryMove);
        teamwork::run(search, evaluator, Budget::Simulations(board.moves().len() as u32), stats)?;
        search.focus_on(focus);
        let mut proven_line = None;
        if let Some(job) = &job {
            teamwork::search_and_solve(search, evaluator, job, clock, stats)?;
            // The best line comes first; the other moves' margins get the time that is left.
            if focus == Focus::EveryMove && job.solution().finished {
                proven_line = Some(main_line(search, evaluator)?);
                job.set_goal(Goal::Every);
                teamwork::search_and_solve(search, evaluator, job, clock, stats)?;
            }
        } else {
            teamwork::search_alone(search, evaluator, clock, stats)?;
        }
        evaluator.check().map_err(SearchError::Evaluator)?;
        proven_line.map_or_else(|| main_line(search, evaluator), Ok)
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
}
