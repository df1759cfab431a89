//! Analyses on a budget of simulations, as jobs that a pool runs in shared batches.

use std::sync::Arc;

use mancala_engine::{Board, Game, Position};
use mancala_search::{
    Budget, ChanceFit, Evaluation, Evaluator, Focus, Job, Pool, Search, SearchError, Settings, Sharing, Task,
};
use mancala_solver::Book;

use crate::{
    advice::Advice,
    analysis::{Analysis, estimated_boards},
    kept::Kept,
    main_line::Sources,
};

/// An [`Analyst`](crate::Analyst) taken apart, so that it can answer many positions at once.
pub struct Pooled<'a> {
    /// The pool to run the jobs in.
    pub pool: Pool,
    /// The calling thread's evaluator.
    pub evaluator: &'a mut dyn Evaluator,
    /// What makes the jobs.
    pub counted: Counted,
}

/// All that an analyst needs for an answer on a budget of simulations, apart from its evaluator. Threads can share it.
pub struct Counted {
    /// What each search is to find out.
    pub focus: Focus,
    pub(crate) settings: Settings,
    pub(crate) simulations: u32,
    pub(crate) book: Arc<Book>,
    pub(crate) chances: Option<ChanceFit>,
}

/// An analysis that is under way in a [`Pool`].
pub struct Analysing<'a> {
    counted: &'a Counted,
    position: Position,
    search: Search,
    advice: Advice,
    /// Where the search goes when it has ended, if its game goes on.
    home: Option<&'a mut Kept>,
}

impl Counted {
    /// Begins to analyse a game's last position. Given the same evaluations, the answer is the one that an analyst
    /// with no earlier tree gives.
    pub fn begin(&self, game: &Game) -> Analysing<'_> {
        self.with(game, &mut Kept::default())
    }

    /// As [`Counted::begin`], with the tree that was kept from an earlier position of the game. If it `advises`, it
    /// keeps to its earlier advice as [`Analyst::analyse_game`](crate::Analyst::analyse_game) does.
    pub(crate) fn go_on<'a>(&'a self, game: &Game, kept: &'a mut Kept, advises: bool) -> Analysing<'a> {
        kept.follow(game);
        let job = self.with(game, kept);
        Analysing { advice: if advises { kept.advice.clone() } else { job.advice }, home: Some(kept), ..job }
    }

    fn with(&self, game: &Game, kept: &mut Kept) -> Analysing<'_> {
        let mut search = kept.resume(game, &self.settings, &self.book, Budget::Simulations(self.simulations));
        search.focus_on(self.focus);
        search.begin(self.simulations);
        Analysing { counted: self, position: game.position(), search, advice: Advice::default(), home: None }
    }
}

impl Task<Sharing> for Analysing<'_> {
    fn gather(&mut self, sharing: &mut Sharing, boards: &mut Vec<Board>) {
        self.search.gather(sharing, boards);
    }

    fn apply(&mut self, evaluations: &[Evaluation]) -> Result<(), SearchError> {
        self.search.apply(evaluations)
    }

    fn prefetch(&self) {
        self.search.prefetch();
    }
}

impl Job for Analysing<'_> {
    type Answer = Analysis;

    fn gather_spreads(&self, boards: &mut Vec<Board>) {
        boards.extend(estimated_boards(self.search.tree()));
    }

    fn finish(self, spreads: &[f32], evaluator: &mut dyn Evaluator) -> Result<Analysis, SearchError> {
        let (Counted { settings, book, chances, .. }, tree) = (self.counted, self.search.tree());
        let (table, advice) = (settings.table.as_deref(), &self.advice);
        let line = Sources { table, book, solver: None, tree, advice }.main_line(evaluator)?;
        let analysis = Analysis::new(self.position, tree, line, self.search.stats(), spreads, *chances);
        if let Some(home) = self.home {
            advice.remember(self.position.board(), &analysis.turn);
            home.search = Some(self.search);
        }
        Ok(analysis)
    }
}
