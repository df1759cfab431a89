//! Getting self-play's batches to the newest network.
//!
//! On a CPU each thread has an evaluator of its own. On a GPU they share a few inference servers: threads that each
//! own an evaluator and a stream, so that one server's copies and decoding overlap another's kernels.

use std::sync::Arc;

use crossbeam_channel::{Receiver, Sender, bounded};
use mancala_engine::Board;
use mancala_models::{Device, NetworkEvaluator, internal::Prepared};
use mancala_search::{Evaluation, Evaluator, EvaluatorError};
use parking_lot::Mutex;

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
        let current = newest.lock().clone();
        Ok(Self { evaluator: NetworkEvaluator::from_prepared(&current, device, 1)?, current, newest })
    }
}

impl Evaluator for Following<'_> {
    fn evaluate(&mut self, boards: &[Board], evaluations: &mut [Evaluation]) -> Result<(), EvaluatorError> {
        let newest = self.newest.lock().clone();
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

/// An evaluator that hands its batches to whichever server is free.
#[derive(Clone)]
pub struct ToServers(pub Sender<Job>);

impl Evaluator for ToServers {
    fn evaluate(&mut self, boards: &[Board], evaluations: &mut [Evaluation]) -> Result<(), EvaluatorError> {
        let (reply, answer) = bounded(1);
        self.0.send(Job { boards: boards.to_vec(), reply }).map_err(|_| "the GPU's threads have stopped")?;
        evaluations.copy_from_slice(&answer.recv()??);
        Ok(())
    }
}

/// Answers jobs until every sender is gone.
pub fn serve(evaluator: &mut dyn Evaluator, jobs: Receiver<Job>) {
    for Job { boards, reply } in jobs {
        let mut evaluations = vec![Evaluation::default(); boards.len()];
        // A thread that has stopped does not need its answer.
        let _ = reply.send(evaluator.evaluate(&boards, &mut evaluations).map(|()| evaluations));
    }
}
