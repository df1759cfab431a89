//! Many searches on many threads. Each thread fills its batches from its own searches.

mod queue;

use std::{collections::VecDeque, iter, panic, sync::Arc, thread};

use mancala_engine::{Board, MAX_PITS};
use queue::{Exchange, Queue};

use crate::{
    crew::Crew,
    evaluator::{Evaluation, Evaluator, SearchError},
    scheduler::{Scheduler, Task},
    search::{Search, resumable::Sharing},
    settings::Settings,
};

/// A task that ends in an answer. Most jobs hold a [`Search`], and pass [`Task`]'s calls on to it.
pub trait Job: Task<Sharing> {
    /// What the job finds out.
    type Answer: Send;

    /// Called when the job has gathered no board. It appends the boards whose [spreads](Evaluator::spreads) its
    /// answer needs, which then share a batch with those of other jobs.
    fn gather_spreads(&self, boards: &mut Vec<Board>) {
        let _ = boards;
    }

    /// Takes those spreads, or none if the evaluator has none. Any call to `evaluator` is a batch of its own.
    fn finish(self, spreads: &[f32], evaluator: &mut dyn Evaluator) -> Result<Self::Answer, SearchError>;
}

/// Runs many jobs in shared batches, and delivers their answers in the order of their inputs.
///
/// Given the same evaluations, each search builds the tree that it would build alone.
#[derive(Clone)]
pub struct Pool {
    /// The threads that work beside the calling one.
    pub crew: Crew,
    /// The most boards in one thread's batch.
    pub width: usize,
    /// The most jobs that run at once, on all threads together.
    pub at_once: usize,
}

impl Pool {
    /// A pool on the settings' crew, for searches whose trees grow to about `simulations` nodes. It runs enough
    /// of them for two batches a thread, or as many as fit in the settings' memory together.
    pub fn new(settings: &Settings, simulations: u32, width: usize) -> Self {
        let at_once = Self::at_once(settings.memory, simulations, width * settings.crew.threads());
        Self { crew: settings.crew.clone(), width, at_once }
    }

    /// The number of searches that such a pool runs, if the batches of all its threads together hold `boards`.
    pub fn at_once(memory: usize, simulations: u32, boards: usize) -> usize {
        (memory / Search::bytes_for(simulations)).clamp(1, 2 * boards.max(1))
    }

    /// Turns each input into a job with `begin`, and passes each answer to `deliver` on the calling thread. The
    /// first error ends all jobs.
    pub fn run<Input: Send, J: Job, Error: From<SearchError>>(
        &self,
        evaluator: &mut dyn Evaluator,
        inputs: Vec<Input>,
        begin: impl Fn(Input) -> J + Sync,
        deliver: impl FnMut(J::Answer) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let queue = Queue::new(inputs.into(), self.crew.threads(), self.at_once);
        queue.complete();
        self.drain(&queue, evaluator, begin, deliver)
    }

    /// As [`Pool::run`], for inputs that may be endless or slow to come, such as typed lines. No answer waits for a
    /// later input, and only a bounded number of inputs is read ahead.
    ///
    /// A thread of its own reads the inputs. After an error, that thread ends when its next input comes.
    pub fn stream<Input: Send + 'static, J: Job<Answer: 'static>, Error: From<SearchError>>(
        &self,
        evaluator: &mut dyn Evaluator,
        mut inputs: impl Iterator<Item = Input> + Send + 'static,
        begin: impl Fn(Input) -> J + Sync,
        deliver: impl FnMut(J::Answer) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let queue = Arc::new(Queue::new(VecDeque::new(), self.crew.threads(), self.at_once));
        let filled = queue.clone();
        let reader = thread::Builder::new().spawn(move || {
            let _complete = OnDrop(|| filled.complete());
            inputs.all(|input| filled.push(input));
        });
        let reader = reader.map_err(SearchError::Thread)?;
        self.drain(&queue, evaluator, begin, deliver)?;
        reader.join().map_err(|panic| panic::resume_unwind(panic))
    }

    /// Works on all threads until the queue has ended.
    fn drain<Input: Send, J: Job, Error: From<SearchError>>(
        &self,
        queue: &Queue<Input, J::Answer>,
        evaluator: &mut dyn Evaluator,
        begin: impl Fn(Input) -> J + Sync,
        mut deliver: impl FnMut(J::Answer) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.crew.run(
            &mut vec![(); self.crew.threads()],
            |(), evaluator| work(queue, self.width, evaluator, &begin, None),
            || work(queue, self.width, evaluator, &begin, Some(&mut deliver)),
        )?;
        Ok(())
    }
}

/// One thread's part in a pool. The calling thread also delivers the answers.
fn work<Input, J: Job, Error: From<SearchError>>(
    queue: &Queue<Input, J::Answer>,
    width: usize,
    evaluator: &mut dyn Evaluator,
    begin: &impl Fn(Input) -> J,
    mut deliver: Option<&mut dyn FnMut(J::Answer) -> Result<(), Error>>,
) -> Result<(), Error> {
    // However this thread leaves, the others must not wait for its answers.
    let _close = OnDrop(|| queue.close());
    let mut scheduler = Scheduler::new(width);
    let mut exchange =
        Exchange { found: Vec::new(), inputs: Vec::new(), due: deliver.is_some().then(Vec::new) };
    loop {
        let goes_on = queue.exchange(scheduler.waiting(), &mut exchange);
        if let (Some(due), Some(deliver)) = (&mut exchange.due, &mut deliver) {
            due.drain(..).try_for_each(deliver)?;
        }
        if !goes_on {
            return Ok(());
        }
        let sharing = &mut Sharing { searches: scheduler.waiting() + exchange.inputs.len() };
        for (number, input) in exchange.inputs.drain(..) {
            scheduler.add(Numbered { number, job: begin(input) }, sharing);
        }
        scheduler.step(evaluator, sharing)?;
        finish(iter::from_fn(|| scheduler.take_finished()), width, evaluator, &mut exchange.found)?;
    }
}

/// Adds the answers of these finished jobs to `found`.
fn finish<J: Job>(
    jobs: impl Iterator<Item = Numbered<J>>,
    width: usize,
    evaluator: &mut dyn Evaluator,
    found: &mut Vec<(usize, J::Answer)>,
) -> Result<(), SearchError> {
    let (mut boards, mut spreads) = (Vec::new(), Vec::new());
    let gather = |numbered: Numbered<J>| {
        let first = boards.len();
        numbered.job.gather_spreads(&mut boards);
        (numbered, first..boards.len())
    };
    let jobs: Vec<_> = jobs.map(gather).collect();
    for batch in boards.chunks(width.max(MAX_PITS)) {
        spreads.extend(evaluator.spreads(batch).map_err(SearchError::Evaluator)?.into_iter().flatten());
    }
    let spreads = if spreads.len() == boards.len() { spreads.as_slice() } else { &[] };
    for (Numbered { number, job }, own) in jobs {
        found.push((number, job.finish(spreads.get(own).unwrap_or_default(), evaluator)?));
    }
    Ok(())
}

/// A job, and the place of its input among all inputs.
struct Numbered<J> {
    number: usize,
    job: J,
}

impl<J: Job> Task<Sharing> for Numbered<J> {
    fn gather(&mut self, sharing: &mut Sharing, boards: &mut Vec<Board>) {
        self.job.gather(sharing, boards);
    }

    fn apply(&mut self, evaluations: &[Evaluation]) -> Result<(), SearchError> {
        self.job.apply(evaluations)
    }

    fn prefetch(&self) {
        self.job.prefetch();
    }
}

/// Calls a function when it goes out of scope, even in a panic.
struct OnDrop<F: FnMut()>(F);

impl<F: FnMut()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        self.0();
    }
}
