//! Scoring each new network on solved positions, on a thread of its own. The learner never sees them.

use std::{
    cell::Cell,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, Receiver, Sender},
    },
    thread::{self, JoinHandle},
};

use mancala_engine::{Board, Move, Rules};
use mancala_models::{
    Device, NetworkEvaluator, Quality, Solved,
    internal::{Prepared, Weights},
};
use mancala_search::{Evaluation, Evaluator, EvaluatorError};
use serde::Serialize;

use crate::{TrainError, checkpoint::Totals, log::Log};

const GPU_BATCH: usize = 1000;
/// Small enough that even a large network soon notices a stop.
const CPU_BATCH: usize = 100;
/// The learner waits rather than get further ahead than this.
const MOST_PENDING: usize = 2;

/// A line of `scores.jsonl`.
#[derive(Serialize)]
struct Score {
    #[serde(flatten)]
    totals: Totals,
    #[serde(flatten)]
    quality: Quality,
    /// The mean distance of the network's margin from the true one, in seeds.
    margin_error: f64,
}

pub struct Scorer {
    rules: Rules,
    networks: Option<Sender<(Weights, Totals)>>,
    /// For each network, the share of outcomes kept, unless it was stopped.
    results: Receiver<Result<Option<f64>, EvaluatorError>>,
    pending: Cell<usize>,
    latest: Cell<Option<f64>>,
    thread: Option<JoinHandle<()>>,
}

impl Scorer {
    pub fn start(rules: Rules, device: &Device, log: Arc<Log>, stop: Arc<AtomicBool>) -> Self {
        let ((networks, submitted), (answers, results)) = (mpsc::channel(), mpsc::channel());
        let (batch, device) = (if device.is_cuda() { GPU_BATCH } else { CPU_BATCH }, device.clone());
        let thread = thread::spawn(move || {
            let work = || {
                let (set, mut made) = (Solved::tuning_set(rules), None::<NetworkEvaluator>);
                let boards: Vec<Board> = set.iter().map(|solved| solved.position().board()).collect();
                let mut evaluations = vec![Evaluation::default(); boards.len()];
                for (network, totals) in submitted {
                    let prepared = Prepared::new(&network, &device, batch)?;
                    let evaluator = match &mut made {
                        Some(evaluator) => evaluator.swap(&prepared).map(|()| evaluator)?,
                        None => made.insert(NetworkEvaluator::from_prepared(&prepared, &device, 1)?),
                    };
                    let running = || !stop.load(Ordering::Relaxed);
                    let batches = boards.chunks(batch).zip(evaluations.chunks_mut(batch));
                    for (boards, evaluations) in batches.take_while(|_| running()) {
                        evaluator.evaluate(boards, evaluations)?;
                    }
                    // A diverged network gives NaN, and the learner says so.
                    let score = Some(score(&set, &evaluations, totals))
                        .filter(|score| running() && score.margin_error.is_finite());
                    score.iter().try_for_each(|score| log.append("scores", score.totals.steps, score))?;
                    answers.send(Ok(score.map(|score| score.quality.outcome_kept)))?;
                }
                Ok::<_, EvaluatorError>(())
            };
            if let Err(error) = work() {
                let _ = answers.send(Err(error));
            }
        });
        Self {
            rules,
            networks: Some(networks),
            results,
            pending: 0.into(),
            latest: None.into(),
            thread: Some(thread),
        }
    }

    /// Has a network scored, which the run had when it reached these totals, if its rules have solved positions.
    pub fn submit(&self, network: Weights, totals: Totals) -> Result<(), TrainError> {
        if !self.rules.is_solvable() {
            return Ok(());
        }
        self.receive(MOST_PENDING - 1)?;
        self.pending.update(|pending| pending + 1);
        // If the thread has ended, the next result says why.
        let _ = self.networks.as_ref().map(|networks| networks.send((network, totals)));
        Ok(())
    }

    /// Waits until every network is scored.
    pub fn wait(&self) -> Result<(), TrainError> {
        self.receive(0)
    }

    pub fn latest(&self) -> Option<f64> {
        self.latest.get()
    }

    fn receive(&self, most_pending: usize) -> Result<(), TrainError> {
        while self.pending.get() > most_pending {
            let result = self.results.recv().unwrap_or_else(|error| Err(error.into()));
            let kept = result.map_err(|error| TrainError::evaluator("scoring", "learner.batch", &error))?;
            self.latest.update(|latest| kept.or(latest));
            self.pending.update(|pending| pending - 1);
        }
        Ok(())
    }
}

impl Drop for Scorer {
    fn drop(&mut self) {
        self.networks = None;
        // A panic has already printed its message.
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

fn score(set: &[Solved], evaluations: &[Evaluation], totals: Totals) -> Score {
    let (mut moves, mut error) = (Vec::new(), 0.0);
    for (solved, Evaluation { priors, margin }) in set.iter().zip(evaluations) {
        let likelier =
            |best: Move, mv: Move| if priors[mv.index()] > priors[best.index()] { mv } else { best };
        moves.extend(solved.position().moves().reduce(likelier));
        error += (f64::from(*margin) + f64::from(solved.position().lead() - solved.margin())).abs();
    }
    Score { totals, quality: Solved::quality(set, &moves), margin_error: error / set.len() as f64 }
}
