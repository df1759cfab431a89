//! The one decision on how an engine searches: its batches, arithmetic, memory, table, book and solver.

mod options;
mod widths;

use std::sync::{Arc, LazyLock};

use mancala_engine::Rules;
use mancala_models::{BuiltIn, Precision};
use mancala_player::Analyst;
use mancala_search::{Batching, Budget, Evaluator, MAX_WIDTH, Pool, Settings};
use mancala_solver::{Book, MoveOrder, Solver, SolverError, Table};
pub use options::{SearchOptions, TableChoice};
use widths::{full_batch, pooled, round, width};

/// A tree that is kept from move to move seldom grows beyond this many budgets.
const KEPT_BUDGETS: u32 = 4;

/// The cores that this process may use. Asking the system takes as long as a network's answer, so that is done once.
static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));

/// Where the evaluations come from, which decides what a batch is worth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Host {
    /// A network on this machine's processor.
    Cpu,
    /// A network on a CUDA card.
    Cuda,
    /// The caller's own function. A call into another language costs as much as many boards do.
    Function,
    /// A network in WebAssembly, on one thread. With 128-bit vectors, a batch is no quicker a board than a single one.
    Browser,
}

/// The threads that fill batches, each for an evaluator of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Batches {
    /// The most boards that an evaluator is given at once.
    pub width: usize,
    /// The number of threads.
    pub threads: usize,
}

/// How an engine searches on one kind of budget.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Plan {
    rules: Rules,
    /// The mode and the width on a budget of simulations, which an analyst of a timed plan may be given too.
    counted: (Batching, usize),
    /// The mode and the width on a budget of time.
    timed: (Batching, usize),
    /// The batches of one search.
    pub own: Batches,
    /// The batches that many searches would share. With `None`, they are searched one at a time.
    pooling: Option<Batches>,
    /// Whether the plan is [for many](Self::for_many) searches that share those batches.
    is_pooled: bool,
    /// A dense network's arithmetic.
    pub precision: Precision,
    /// The threads that share each batch on a CPU.
    pub network_threads: usize,
    /// The seeds of the endgame table, if there is one.
    pub table_seeds: Option<u8>,
    uses_book: bool,
    tree_bytes: usize,
    /// The bytes and threads of the solver that works beside the search, if there is one.
    solver: Option<(usize, usize)>,
}

impl Plan {
    /// Decides for a network that `is_built_in` or the user's own, with up to `threads` threads.
    pub fn new(
        rules: Rules,
        (host, threads): (Host, usize),
        is_built_in: bool,
        options: &SearchOptions,
        budget: Budget,
    ) -> Self {
        let (built_in, searches) = (BuiltIn::of(rules), budget != Budget::Simulations(0));
        let (is_browser, seeds) = (host == Host::Browser, built_in.table_seeds);
        let usual_seeds = seeds.map(|seeds| if is_browser { seeds.browser } else { seeds.usual });
        let solver_parts = if is_browser { 3 } else { 4 };
        let (table_seeds, is_timed) =
            (options.table.seeds(usual_seeds).filter(|_| searches), matches!(budget, Budget::Time(_)));
        // The solver's progress depends on timing, so a budget of simulations goes without it and repeats exactly.
        let has_solver = table_seeds.is_some() && rules.is_solvable() && is_timed;
        let solver_bytes = if has_solver { options.memory / solver_parts } else { 0 };
        let threads = threads.clamp(1, *CORES);
        // A function is called on one thread, whichever thread asks.
        let evaluating = if host == Host::Function { 1 } else { threads };
        let parallel_threads = if has_solver { (threads * 2 / 5).clamp(1, evaluating) } else { evaluating };
        let choose = |is_timed: bool| {
            options.batching.unwrap_or(match host {
                Host::Browser => Batching::Sequential,
                // On one core beside the solver, rounds were measured to find no more best moves.
                Host::Cpu if has_solver && parallel_threads == 1 => Batching::Exact,
                _ if is_timed => Batching::Parallel,
                _ => Batching::Exact,
            })
        };
        let (on_count, batching) = (choose(false), choose(is_timed));
        let (search_threads, network_threads) = match batching {
            Batching::Parallel => (parallel_threads, 1),
            // One thread's batch is too small to keep many threads busy, so the solver gets most.
            _ if has_solver => (1, (threads / 4).max(1)),
            _ => (1, threads),
        };
        let mode = |batching, is_timed| match batching {
            Batching::Sequential => (batching, 1),
            Batching::VirtualLoss | Batching::Exact => {
                (batching, options.width.unwrap_or(width(host, budget)))
            }
            Batching::Parallel if is_timed => {
                (batching, options.width.unwrap_or(round(host, search_threads)))
            }
            Batching::Parallel => (batching, options.width.unwrap_or(MAX_WIDTH)),
        };
        let (counted, timed) = (mode(on_count, false), mode(batching, is_timed));
        let batch = |(batching, width): (Batching, usize)| {
            if batching == Batching::Parallel { width.min(full_batch(host)) } else { width }
        };
        Self {
            rules,
            counted,
            timed,
            own: Batches { width: batch(counted).max(batch(timed)), threads: search_threads },
            // A timed search keeps its threads to itself, and a parallel one uses them all anyway.
            pooling: (!is_timed && batching != Batching::Parallel).then_some(Batches {
                width: options.width.unwrap_or(pooled(host, evaluating)),
                threads: evaluating,
            }),
            is_pooled: false,
            precision: precision(options.precision, budget),
            network_threads,
            table_seeds,
            uses_book: options.book.unwrap_or(is_built_in && table_seeds.is_some()),
            tree_bytes: options.memory - solver_bytes,
            // The calling thread takes turns at both, so it counts for both.
            solver: has_solver.then_some((solver_bytes, threads + 1 - search_threads.max(network_threads))),
        }
    }

    /// The plan for a list, a review or a match, whose searches share their batches if they can.
    pub fn for_many(self) -> Self {
        self.pooling.map_or(self, |own| Self { own, network_threads: 1, is_pooled: true, ..self })
    }

    /// How many games of a match one analyst of [many](Self::for_many) plays at once.
    pub fn games_at_once(&self, budget: Budget) -> usize {
        let (Budget::Simulations(simulations), Some(batches)) = (budget, self.pooling) else { return 1 };
        Pool::at_once(
            self.tree_bytes,
            simulations.saturating_mul(KEPT_BUDGETS),
            batches.width * batches.threads,
        )
    }

    /// An analyst that follows the plan, but has no table yet. `book` is called only if the plan uses one.
    pub fn analyst(
        &self,
        evaluator: impl Evaluator + 'static,
        budget: Budget,
        book: impl FnOnce() -> Option<Arc<Book>>,
    ) -> Analyst {
        let (batching, width) = self.counted;
        let settings = Settings { batching, width, memory: self.tree_bytes, ..Settings::default() };
        let mut analyst = Analyst::new(evaluator, budget, settings, None);
        analyst.use_on_time(self.timed.0, self.timed.1);
        if self.is_pooled {
            analyst.use_pool(self.own.width);
        }
        analyst.use_chances(BuiltIn::of(self.rules).chances);
        if let Some(book) = self.uses_book.then(book).flatten() {
            analyst.use_book(book);
        }
        analyst
    }

    /// Gives an analyst its table, and the solver if the plan has one. After an error it has the table alone.
    pub fn give_table(&self, analyst: &mut Analyst, table: &Arc<Table>) -> Result<(), SolverError> {
        analyst.use_exact_values(table.clone(), None);
        if let Some((bytes, threads)) = self.solver {
            let order = BuiltIn::of(self.rules).ordering().map(|order| Arc::new(order) as Arc<dyn MoveOrder>);
            analyst.use_exact_values(
                table.clone(),
                Some(Solver::new(Some(table.clone()), order, bytes, threads)?),
            );
        }
        Ok(())
    }
}

/// An answer from very few simulations shows the network's own numbers, so those are not rounded.
fn precision(chosen: Option<Precision>, budget: Budget) -> Precision {
    let usual = if matches!(budget, Budget::Simulations(..100)) { Precision::Full } else { Precision::Int8 };
    match chosen.unwrap_or(usual) {
        // A list has this pass too, so that a position gets the same digits in it as alone.
        Precision::Full if budget == Budget::Simulations(0) => Precision::FullSingle,
        precision => precision,
    }
}
