//! Getting self-play's batches to the newest network.
//!
//! On a CPU each thread has an evaluator of its own. On a GPU they share a few *lanes*: threads that each
//! own an evaluator and a stream, so that one lane's copies and decoding overlap another's kernels.

use std::sync::{
    Arc, Mutex,
    mpsc::{self, Receiver, Sender},
};

use mancala_engine::Board;
use mancala_models::{Device, NetworkEvaluator, internal::Prepared};
use mancala_search::{Evaluation, Evaluator, EvaluatorError};

use crate::sync::lock;

/// The network that self-play should use.
pub type Newest = Mutex<Arc<Prepared>>;

/// An evaluator that changes to the newest network between batches.
pub struct Following<'a> {
    evaluator: NetworkEvaluator,
    current: Arc<Prepared>,
    newest: &'a Newest,
}

impl<'a> Following<'a> {
    pub fn new(newest: &'a Newest, device: &Device) -> Result<Self, EvaluatorError> {
        let current = lock(newest).clone();
        Ok(Self { evaluator: NetworkEvaluator::from_prepared(&current, device, 1)?, current, newest })
    }
}

impl Evaluator for Following<'_> {
    fn evaluate(&mut self, boards: &[Board], evaluations: &mut [Evaluation]) -> Result<(), EvaluatorError> {
        let newest = lock(self.newest).clone();
        if !Arc::ptr_eq(&newest, &self.current) {
            self.evaluator.swap(&newest)?;
            self.current = newest;
        }
        self.evaluator.evaluate(boards, evaluations)
    }
}

pub struct Job {
    boards: Vec<Board>,
    reply: Sender<Result<Vec<Evaluation>, EvaluatorError>>,
}

/// An evaluator that hands its batches to whichever lane is free.
#[derive(Clone)]
pub struct ToLanes(pub Sender<Job>);

impl Evaluator for ToLanes {
    fn evaluate(&mut self, boards: &[Board], evaluations: &mut [Evaluation]) -> Result<(), EvaluatorError> {
        let (reply, answer) = mpsc::channel();
        self.0.send(Job { boards: boards.to_vec(), reply }).map_err(|_| "the GPU's threads have stopped")?;
        evaluations.copy_from_slice(&answer.recv()??);
        Ok(())
    }
}

/// Answers jobs until every sender is gone.
pub fn serve(evaluator: &mut dyn Evaluator, jobs: &Mutex<Receiver<Job>>) {
    let next = || lock(jobs).recv();
    while let Ok(Job { boards, reply }) = next() {
        let mut evaluations = vec![Evaluation::default(); boards.len()];
        // A thread that has stopped does not need its answer.
        let _ = reply.send(evaluator.evaluate(&boards, &mut evaluations).map(|()| evaluations));
    }
}
