//! Following the newest network on a CPU, where each thread has an evaluator of its own.

use std::sync::Arc;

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
