//! Answering a position with an evaluator, the search and the solver together.

use std::sync::{Arc, atomic::AtomicBool};

use mancala_engine::{Board, Game, MAX_PITS, Move, Position};
use mancala_search::{
    Batching, Budget, ChanceFit, Crew, Evaluation, Evaluator, Focus, Instant, Pool, Search, SearchError,
    Settings, Stats,
};
use mancala_solver::{Book, Goal, Job, Solver, Table};

use crate::{
    Analysis, Stoppable,
    advice::Advice,
    analysis::spreads_of,
    counted::{Counted, Pooled},
    kept::Kept,
    main_line::{GRACE, Sources},
    teamwork::{self, Clock},
};

/// A player and analyser.
pub struct Analyst {
    evaluator: Stoppable,
    budget: Budget,
    settings: Settings,
    /// The mode and the width on a budget of time.
    timed: (Batching, usize),
    /// The width of the batches that many searches share, if they do.
    pool_width: Option<usize>,
    solver: Option<Solver>,
    pub(crate) book: Arc<Book>,
    chances: Option<ChanceFit>,
    kept: Kept,
}

/// A main line, and the work that found it.
type Found = (Vec<Move>, Stats);

impl Analyst {
    /// An analyst with no book. With a budget of no simulations, its answer is the evaluator's own. The solver works beside the search on
    /// a time budget, and one of its threads is the search's.
    pub fn new(
        evaluator: impl Evaluator + 'static,
        budget: Budget,
        settings: Settings,
        solver: Option<Solver>,
    ) -> Self {
        let evaluator = Stoppable { inner: Box::new(evaluator), stop: Arc::default() };
        Self {
            evaluator,
            budget,
            timed: (settings.batching, settings.width),
            pool_width: None,
            settings,
            solver,
            book: Arc::default(),
            chances: None,
            kept: Kept::default(),
        }
    }

    /// Uses a table and a solver from the next position on, for example once a table has been built.
    pub fn use_exact_values(&mut self, table: Arc<Table>, solver: Option<Solver>) {
        (self.settings.table, self.solver, self.kept.search) = (Some(table), solver, None);
    }

    /// Gives it these threads from the next position on, for [`Batching::Parallel`] or for a pool.
    pub fn use_crew(&mut self, crew: Crew) {
        (self.settings.crew, self.kept.search) = (crew, None);
    }

    /// Has it search in this mode and at this width on a budget of time. Its settings still hold for simulations.
    pub fn use_on_time(&mut self, batching: Batching, width: usize) {
        self.timed = (batching, width);
    }

    /// Has the searches of a review, a match or a list share batches of this width on a budget of simulations.
    pub fn use_pool(&mut self, width: usize) {
        self.pool_width = Some(width);
    }

    /// What answers many positions at once, if the analyst [uses a pool](Self::use_pool) and its budget is of simulations.
    pub fn pooled(&mut self) -> Option<Pooled<'_>> {
        let (Budget::Simulations(simulations), Some(width)) = (self.budget, self.pool_width) else {
            return None;
        };
        let counted = Counted {
            focus: Focus::BestMove,
            settings: Settings { crew: Crew::default(), ..self.settings.clone() },
            simulations,
            book: self.book.clone(),
            chances: self.chances,
        };
        Some(Pooled {
            pool: Pool::new(&self.settings, simulations, width),
            evaluator: &mut self.evaluator,
            counted,
        })
    }

    /// Takes a book's margins as proofs from the next position on, in any search.
    pub fn use_book(&mut self, book: Arc<Book>) {
        self.book = book;
    }

    /// Gives unproven moves the chances of a win, a draw and a loss, if the evaluator has [spreads](Evaluator::spreads).
    pub fn use_chances(&mut self, fit: ChanceFit) {
        self.chances = Some(fit);
    }

    /// From now on, an analysis ends with an error as soon as this flag is set. Its tree is kept.
    pub fn stop_on(&mut self, flag: Arc<AtomicBool>) {
        self.evaluator.stop = flag;
    }

    /// The budget for each position.
    pub fn budget(&self) -> Budget {
        self.budget
    }

    /// Changes the budget for each position.
    pub fn set_budget(&mut self, budget: Budget) {
        self.budget = budget;
    }

    /// Drops the tree and the advised turns, so that the next answer does not depend on earlier ones.
    pub fn forget(&mut self) {
        self.kept = Kept::default();
    }

    /// Forgets, and also drops the table and the solver, whose memory is then free.
    pub fn release(&mut self) {
        self.forget();
        (self.settings.table, self.solver) = (None, None);
    }

    /// Makes the analyst keep to the turns that other analysts have put in this memory, until it next forgets.
    pub(crate) fn share(&mut self, advice: Advice) {
        self.kept.advice = advice;
    }

    /// Spends the budget on a position that has no past. On a time budget, every move gets a share.
    pub fn analyse(&mut self, position: Position) -> Result<Analysis, SearchError> {
        self.answer(&Game::new(position), self.budget, Focus::EveryMove)
    }

    /// As [`Analyst::analyse`], for a game's last position. It reuses the tree of an earlier position, and keeps to the rest of a
    /// turn that it has advised unless it finds a better one.
    pub fn analyse_game(&mut self, game: &Game) -> Result<Analysis, SearchError> {
        self.kept.follow(game);
        self.answer(game, self.budget, Focus::EveryMove)
    }

    /// As [`Analyst::analyse_game`], but all the time goes to finding the best move, whatever was advised.
    pub fn decide(&mut self, game: &Game) -> Result<Analysis, SearchError> {
        self.kept.follow(game);
        self.answer(game, self.budget, Focus::BestMove)
    }

    /// Spends the budget on a game's last position and gives no advice, so that a later answer starts ahead.
    /// Returns the simulations.
    pub(crate) fn ponder(&mut self, game: &Game, focus: Focus) -> Result<u32, SearchError> {
        self.kept.follow(game);
        Ok(self.spend(game, self.budget, focus)?.1.simulations)
    }

    /// Shares the budget among these moves of a game's last position. Each legal one gets an answer in which it
    /// stands as the move to play, and the best comes first.
    pub fn compare(&mut self, game: &Game, moves: &[Move]) -> Result<Vec<Analysis>, SearchError> {
        self.kept.follow(game);
        let (position, focus) = (game.position(), Focus::Among(Move::ALL.map(|mv| moves.contains(&mv))));
        let (_, stats) = self.spend(game, self.budget, focus)?;
        let (evaluator, table) = (&mut *self.evaluator.inner, self.settings.table.as_deref());
        let mut answers = Vec::new();
        if let Some(tree) = self.kept.search.as_ref().map(Search::tree) {
            let spreads = spreads_of(tree, evaluator)?;
            for mv in position.moves().filter(|mv| moves.contains(mv)) {
                let line =
                    Sources { table, book: &self.book, solver: None, tree, advice: &Advice::default() }
                        .line(Some(mv), evaluator)?;
                answers.push(Analysis::new(position, tree, line, stats, &spreads, self.chances));
            }
        }
        let rank = |answer: &Analysis| answer.best_move().map(|judged| (judged.margin, judged.prior));
        answers.sort_by(|a, b| rank(b).partial_cmp(&rank(a)).unwrap_or(std::cmp::Ordering::Equal));
        Ok(answers)
    }

    pub(crate) fn answer(
        &mut self,
        game: &Game,
        budget: Budget,
        focus: Focus,
    ) -> Result<Analysis, SearchError> {
        let (line, stats) = self.spend(game, budget, focus)?;
        let tree = self.kept.search.as_ref().expect("a search is kept").tree();
        let spreads = spreads_of(tree, &mut *self.evaluator.inner)?;
        let analysis = Analysis::new(game.position(), tree, line, stats, &spreads, self.chances);
        self.advice_for(focus).remember(game.position().board(), &analysis.turn);
        Ok(analysis)
    }

    /// The earlier advice that an answer keeps to. Only an analysis of every move has any; play does not.
    fn advice_for(&self, focus: Focus) -> Advice {
        if focus == Focus::EveryMove { self.kept.advice.clone() } else { Advice::default() }
    }

    /// Searches a game's last position, and keeps the search.
    fn spend(&mut self, game: &Game, budget: Budget, focus: Focus) -> Result<Found, SearchError> {
        let started = Instant::now();
        let mut search = self.kept.resume(game, &self.settings, &self.book, budget);
        let stop = self.evaluator.stop.clone();
        let found = match budget {
            Budget::Time(time) => self.think(&mut search, Clock { started, time, stop: &stop }, focus),
            Budget::Simulations(_) => self.count(&mut search, budget, focus),
        };
        self.kept.search = Some(search);
        found
    }

    /// Spends a number of simulations. They go to the best move unless moves are named.
    fn count(&mut self, search: &mut Search, budget: Budget, focus: Focus) -> Result<Found, SearchError> {
        search.batch_as(self.settings.batching, self.settings.width);
        search.focus_on(if focus == Focus::EveryMove { Focus::BestMove } else { focus });
        let stats = search.run(&mut self.evaluator, budget)?;
        let (table, advice) = (self.settings.table.as_deref(), &self.advice_for(focus));
        let sources = Sources { table, book: &self.book, solver: None, tree: search.tree(), advice };
        Ok((sources.main_line(&mut self.evaluator)?, stats))
    }

    /// Spends a budget of time, with the solver beside the search if there is one.
    fn think(&mut self, search: &mut Search, clock: Clock, focus: Focus) -> Result<Found, SearchError> {
        search.batch_as(self.timed.0, self.timed.1);
        let advice = &self.advice_for(focus);
        let Self { evaluator, solver, settings, book, .. } = self;
        let (board, is_late) = (search.tree().board(), || clock.and(GRACE).is_up());
        let is_answered = focus == Focus::BestMove && book.probe(board).is_some();
        let solver = solver.as_mut().filter(|_| board.rules().is_solvable() && !is_answered);
        let job = solver.map(|solver| Job::begin(solver, board, Goal::Best, &is_late));
        let main_line = |search: &Search, evaluator: &mut Stoppable| {
            let (table, solver) = (settings.table.as_deref(), job.as_ref().map(|job| (job, clock)));
            Sources { table, book, solver, tree: search.tree(), advice }.main_line(evaluator)
        };
        // However short the time, each move is tried once.
        search.focus_on(Focus::EveryMove);
        let mut stats = search.run(evaluator, Budget::Simulations(board.moves().len() as u32))?;
        search.focus_on(focus);
        let mut proven_line = None;
        if let Some(job) = &job {
            teamwork::search_and_solve(search, evaluator, job, clock, &mut stats)?;
            // The best line comes first; the other moves' margins get the time that is left.
            if focus != Focus::BestMove && job.solution().finished {
                proven_line = Some(main_line(search, evaluator)?);
                job.set_goal(Goal::Every);
                teamwork::search_and_solve(search, evaluator, job, clock, &mut stats)?;
            }
        } else {
            teamwork::search_alone(search, evaluator, clock, &mut stats)?;
        }
        evaluator.check().map_err(SearchError::Evaluator)?;
        Ok((proven_line.map_or_else(|| main_line(search, evaluator), Ok)?, stats))
    }

    /// Each move's margin to come by the evaluator's view of the board that it leads to.
    pub(crate) fn glance(&mut self, board: Board) -> Result<[Option<f32>; MAX_PITS], SearchError> {
        let open: Vec<Board> =
            board.moves().map(|mv| board.play(mv).board).filter(|next| !next.is_over()).collect();
        let mut evaluations = vec![Evaluation::default(); open.len()];
        self.evaluator.evaluate(&open, &mut evaluations).map_err(SearchError::Evaluator)?;
        let (mut evaluations, mut margins) = (evaluations.iter(), [None; MAX_PITS]);
        for mv in board.moves() {
            let step = board.play(mv);
            let known = step.board.final_margin().map(|margin| margin as f32);
            margins[mv.index()] =
                known.or_else(|| Some(evaluations.next()?.margin)).map(|margin| step.before(margin));
        }
        Ok(margins)
    }
}
