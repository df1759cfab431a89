//! Many searches in shared batches.

mod common;

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
        mpsc,
    },
    time::Duration,
};

use common::{Case, Noise, crew, settings};
use mancala_engine::{Board, Position};
use mancala_search::{
    Batching, Budget, Crew, Evaluation, Evaluator, EvaluatorError, Job, NODE_BYTES, Pool, Search,
    SearchError, Settings, Sharing, Task,
};
use rand::{SeedableRng, rngs::SmallRng};

/// A job that answers with its search.
struct Searching(Search);

impl Searching {
    fn new(mut search: Search, simulations: u32) -> Self {
        search.begin(simulations);
        Self(search)
    }

    fn from_start(simulations: u32) -> Self {
        Self::new(Search::new(Position::start(4).unwrap().board(), Settings::default()), simulations)
    }
}

impl Task<Sharing> for Searching {
    fn gather(&mut self, sharing: &mut Sharing, boards: &mut Vec<Board>) {
        self.0.gather(sharing, boards);
    }

    fn apply(&mut self, evaluations: &[Evaluation]) -> Result<(), SearchError> {
        self.0.apply(evaluations)
    }
}

impl Job for Searching {
    type Answer = Search;

    fn finish(self, _: &[f32], _: &mut dyn Evaluator) -> Result<Search, SearchError> {
        Ok(self.0)
    }
}

/// An evaluator that notes the size of each batch, and checks that a prefetched batch is the next.
#[derive(Default)]
struct Noting {
    sizes: Vec<usize>,
    prefetches: usize,
    promised: Option<Vec<Board>>,
}

impl Evaluator for Noting {
    fn evaluate(&mut self, boards: &[Board], evaluations: &mut [Evaluation]) -> Result<(), EvaluatorError> {
        assert!(self.promised.take().is_none_or(|promised| promised == boards));
        self.sizes.push(boards.len());
        Noise.evaluate(boards, evaluations)
    }

    fn prefetch(&mut self, boards: &[Board]) -> Result<bool, EvaluatorError> {
        (self.promised, self.prefetches) = (Some(boards.to_vec()), self.prefetches + 1);
        Ok(true)
    }
}

#[expect(clippy::unnecessary_wraps, reason = "a pool's caller may fail here")]
fn ignore(_: Search) -> Result<(), SearchError> {
    Ok(())
}

#[test]
fn each_search_builds_the_tree_that_it_would_alone_and_answers_come_in_order() {
    let mut rng = SmallRng::seed_from_u64(1);
    for (threads, width, at_once) in [(1, 32, 64), (3, 8, 5), (4, 64, 500), (2, 1, 0)] {
        let modes = Batching::ALL.iter().cycle().take(300);
        let inputs: Vec<_> = modes.map(|&batching| (Case::random(200, &mut rng), batching)).collect();
        let begin = |(case, batching): (Case, Batching)| {
            let mut search = case.search(settings(batching, 32));
            search.run(&mut Noise, Budget::Simulations(case.simulations)).unwrap();
            Searching::new(search, case.simulations)
        };
        let mut expected = inputs.clone().into_iter();
        let check = |pooled: Search| {
            let (case, batching) = expected.next().unwrap();
            let mut alone = case.search(settings(batching, 32));
            for _ in 0..2 {
                alone.run(&mut Noise, Budget::Simulations(case.simulations))?;
            }
            assert!(pooled.tree().is_same_as(alone.tree()), "{batching}, {case:?}");
            Ok::<_, SearchError>(())
        };
        Pool { crew: crew(threads, || Noise), width, at_once }.run(&mut Noise, inputs, begin, check).unwrap();
        assert_eq!(expected.len(), 0);
    }
}

#[test]
fn batches_are_full_and_the_next_is_started_ahead() {
    let (pool, mut evaluator) = (Pool::new(&Settings::default(), 100, 64), Noting::default());
    pool.run(&mut evaluator, vec![100; 640], Searching::from_start, ignore).unwrap();
    assert!(evaluator.sizes.iter().all(|&size| size == 64), "{:?}", evaluator.sizes);
    assert!(evaluator.prefetches * 10 > evaluator.sizes.len() * 9);
}

#[test]
fn finished_jobs_get_their_own_spreads_from_shared_batches() {
    /// It gives a board's seeds as its spread.
    struct Seeds(Vec<usize>);
    impl Evaluator for Seeds {
        fn evaluate(&mut self, _: &[Board], _: &mut [Evaluation]) -> Result<(), EvaluatorError> {
            Ok(())
        }
        fn spreads(&mut self, boards: &[Board]) -> Result<Option<Vec<f32>>, EvaluatorError> {
            self.0.push(boards.len());
            Ok(Some(boards.iter().map(|board| board.seeds().into()).collect()))
        }
    }
    /// It asks about the start with this many seeds a pit, that many times.
    struct Asking(u8);
    impl Task<Sharing> for Asking {
        fn gather(&mut self, _: &mut Sharing, _: &mut Vec<Board>) {}
        fn apply(&mut self, _: &[Evaluation]) -> Result<(), SearchError> {
            Ok(())
        }
    }
    impl Job for Asking {
        type Answer = bool;
        fn gather_spreads(&self, boards: &mut Vec<Board>) {
            boards.extend(vec![Position::start(self.0).unwrap().board(); self.0.into()]);
        }
        fn finish(self, spreads: &[f32], _: &mut dyn Evaluator) -> Result<bool, SearchError> {
            Ok(spreads == vec![12.0 * f32::from(self.0); self.0.into()])
        }
    }
    let (pool, mut evaluator) = (Pool { crew: Crew::default(), width: 32, at_once: 64 }, Seeds(Vec::new()));
    let check = |is_right: bool| {
        assert!(is_right);
        Ok::<_, SearchError>(())
    };
    pool.run(&mut evaluator, [3, 6, 4, 5].repeat(4), Asking, check).unwrap();
    assert_eq!(evaluator.0, [32, 32, 8]);
}

#[test]
fn a_lone_exact_search_fills_its_batches_with_guesses() {
    let (pool, mut evaluator) = (Pool::new(&Settings::default(), 5000, 256), Noting::default());
    let search = |board| Searching::new(Search::new(board, settings(Batching::Exact, 256)), 5000);
    pool.run(&mut evaluator, vec![Position::start(4).unwrap().board()], search, ignore).unwrap();
    assert!(evaluator.sizes.len() < 1000, "{}", evaluator.sizes.len());
}

#[test]
fn an_answer_does_not_wait_for_the_next_input() {
    for threads in [1, 3] {
        let (ask, asked) = mpsc::channel();
        ask.send(1).unwrap();
        // If an answer were held back, no further input would come, and this would end the stream early.
        let inputs = std::iter::from_fn(move || asked.recv_timeout(Duration::from_secs(30)).ok()).take(20);
        let mut answered = 0;
        let ask_again = |search: Search| {
            answered = search.stats().simulations;
            let _ = ask.send(answered + 1);
            Ok::<_, SearchError>(())
        };
        let pool = Pool { crew: crew(threads, || Noise), width: 64, at_once: 128 };
        pool.stream(&mut Noise, inputs, Searching::from_start, ask_again).unwrap();
        assert_eq!(answered, 20);
    }
}

#[test]
fn a_slow_job_does_not_let_inputs_and_answers_pile_up() {
    let (read, mut delivered) = (Arc::new(AtomicUsize::new(0)), 0);
    let counter = read.clone();
    let inputs = (0..5000).map(move |_| if counter.fetch_add(1, Relaxed) % 1000 == 0 { 5000 } else { 1 });
    let check = |_| {
        assert!(read.load(Relaxed) <= delivered + 100, "{read:?} read, {delivered} delivered");
        delivered += 1;
        Ok::<_, SearchError>(())
    };
    let pool = Pool { crew: crew(2, || Noise), width: 4, at_once: 10 };
    pool.stream(&mut Noise, inputs, Searching::from_start, check).unwrap();
    assert_eq!(delivered, 5000);
}

#[test]
fn no_more_searches_run_at_once_than_fit_in_the_memory() {
    let (limited, mut evaluator) = (Settings { memory: 4 << 20, ..Settings::default() }, Noting::default());
    Pool::new(&limited, 2000, 256)
        .run(&mut evaluator, vec![2000; 40], Searching::from_start, ignore)
        .unwrap();
    let at_once = evaluator.sizes.into_iter().max().unwrap();
    assert!(at_once > 1 && at_once * 2000 * NODE_BYTES < limited.memory, "{at_once}");
}

#[test]
fn a_failure_ends_the_pool_even_while_its_input_is_paused() {
    struct Broken;
    impl Evaluator for Broken {
        fn evaluate(&mut self, _: &[Board], _: &mut [Evaluation]) -> Result<(), EvaluatorError> {
            Err("out of order".into())
        }
    }
    for crew in [Crew::default(), crew(3, || Broken)] {
        let (ask, asked) = mpsc::channel();
        ask.send(10).unwrap();
        let pool = Pool { crew, width: 8, at_once: 8 };
        let outcome = pool.stream(&mut Broken, asked.into_iter(), Searching::from_start, ignore);
        assert!(matches!(outcome, Err(SearchError::Evaluator(_))));
    }

    let pool = Pool { crew: crew(3, || Broken), width: 8, at_once: 8 };
    let outcome = pool.stream(&mut Noise, std::iter::repeat(10), Searching::from_start, ignore);
    assert!(matches!(outcome, Err(SearchError::Evaluator(_))), "only the workers fail");

    let pool = Pool { crew: crew(3, || Noise), width: 8, at_once: 8 };
    let refuse = |search: Search| Err(SearchError::Unusable(search.tree().board()));
    let outcome = pool.stream(&mut Noise, std::iter::repeat(10), Searching::from_start, refuse);
    assert!(matches!(outcome, Err(SearchError::Unusable(_))), "the answer cannot be delivered");
}
