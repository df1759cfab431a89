//! The model's own answers for many boards, with no search.

use mancala_engine::{Board, MAX_PITS};
use mancala_models::{Encoding, NetworkEvaluator, OnnxEvaluator, Precision};
use mancala_search::{Evaluation, Evaluator, EvaluatorError, MAX_WIDTH, SearchError};

use super::{Engine, EngineParts};
use crate::{
    error::{Error, Result},
    model::{Function, LoadedModel},
};

/// The boards of one thread's batch on a CPU. A larger batch would outgrow the processor's cache.
const CPU_BATCH: usize = 256;
/// A card's buffers, and a function's batches, have a multiple of this many boards.
const LARGE_BATCH: usize = 1024;

/// What a model says of some boards. Each field has a row for each board, one after another.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Prediction {
    /// The probability of each pit's move. The legal moves sum to 1, and the others have 0.
    pub policy: Vec<f32>,
    /// The expected margin to come.
    pub margin: Vec<f32>,
    /// The chance of each [bin](Encoding::bin_margin) of that margin, if they were asked for and the model gives them.
    pub distribution: Option<Vec<f32>>,
}

/// A model that is ready for batches.
pub(super) struct Predictor {
    /// Room for the answers of the widest batch.
    evaluations: Vec<Evaluation>,
    model: Ready,
}

enum Ready {
    Network(NetworkEvaluator),
    Onnx(OnnxEvaluator),
    Function(Function),
}

impl Engine {
    /// The model's answer for each board, in floats unless the options name a precision. A finished board has no
    /// policy, and gets its exact margin.
    pub fn predict(&mut self, boards: &[Board], with_distribution: bool) -> Result<Prediction> {
        let (rules, wanted) = (self.parts.rules(), self.parts.prediction_width(boards.len()));
        if let Some(other) = boards.iter().find(|board| board.rules() != rules) {
            return Err(Error::OtherRules(other.rules(), rules));
        }
        let Predictor { evaluations, model } =
            match self.predictor.take().filter(|kept| kept.evaluations.len() >= wanted) {
                Some(kept) => self.predictor.insert(kept),
                None => self.predictor.insert(self.parts.predictor(wanted)?),
            };
        let mut all = Prediction {
            policy: Vec::with_capacity(boards.len() * rules.pits() + MAX_PITS),
            margin: Vec::with_capacity(boards.len()),
            distribution: with_distribution.then(Vec::new),
        };
        // No model is shown a finished board, so the start takes such a board's place in its batch.
        let start = rules.usual_start().board();
        for boards in boards.chunks(evaluations.len()) {
            self.parts.machine.check_stop()?;
            let (evaluations, is_any_over) =
                (&mut evaluations[..boards.len()], boards.iter().any(|board| board.is_over()));
            let replaced: Option<Vec<Board>> = is_any_over
                .then(|| boards.iter().map(|&board| if board.is_over() { start } else { board }).collect());
            let shown = replaced.as_deref().unwrap_or(boards);
            let mut distributions =
                model.run(shown, evaluations, all.distribution.is_some()).map_err(SearchError::Evaluator)?;
            if let Some(distributions) = distributions.as_mut().filter(|_| is_any_over) {
                settle(Encoding(rules), boards, distributions);
            }
            all.add(boards, evaluations, distributions)?;
        }
        Ok(all)
    }
}

impl EngineParts {
    fn prediction_width(&self, boards: usize) -> usize {
        self.search.width.unwrap_or(match self.model() {
            LoadedModel::Function(_) => LARGE_BATCH,
            _ if self.device.is_cuda() => boards.clamp(1, MAX_WIDTH).next_multiple_of(LARGE_BATCH),
            _ => CPU_BATCH * self.machine.threads,
        })
    }

    fn predictor(&self, width: usize) -> Result<Predictor> {
        let (device, precision) = (&self.device, self.search.precision.unwrap_or(Precision::Full));
        let threads = self.machine.threads;
        let model = match self.model() {
            LoadedModel::Network(network) => {
                Ready::Network(NetworkEvaluator::new(network, device, width, threads, precision)?)
            }
            LoadedModel::Onnx(path, rules) => Ready::Onnx(
                OnnxEvaluator::new(path, *rules, device, threads)
                    .map_err(|error| Error::Onnx(path.clone(), error))?,
            ),
            LoadedModel::Function(function) => Ready::Function(function.clone()),
        };
        Ok(Predictor { evaluations: vec![Evaluation::default(); width], model })
    }
}

impl Ready {
    fn run(
        &mut self,
        boards: &[Board],
        evaluations: &mut [Evaluation],
        with_distribution: bool,
    ) -> Result<Option<Vec<f32>>, EvaluatorError> {
        match self {
            Self::Network(network) if with_distribution => Ok(Some(network.predict(boards, evaluations)?)),
            Self::Onnx(model) if with_distribution => model.predict(boards, evaluations),
            Self::Network(network) => network.evaluate(boards, evaluations).map(|()| None),
            Self::Onnx(model) => model.evaluate(boards, evaluations).map(|()| None),
            Self::Function(function) => function(boards, evaluations),
        }
    }
}

impl Prediction {
    /// Adds a batch's answers. Models differ in which moves they mask, so the policy is masked here.
    fn add(
        &mut self,
        boards: &[Board],
        evaluations: &[Evaluation],
        distributions: Option<Vec<f32>>,
    ) -> Result<(), SearchError> {
        for (&board, evaluation) in boards.iter().zip(evaluations) {
            let (policy, margin) = match board.final_margin() {
                Some(exact) => ([0.0; MAX_PITS], exact as f32),
                None => (evaluation.policy(board)?, evaluation.margin),
            };
            // A copy of a fixed length is far quicker than one of the row's.
            let end = self.policy.len() + board.rules().pits();
            self.policy.extend_from_slice(&policy);
            self.policy.truncate(end);
            self.margin.push(margin);
        }
        self.distribution = self.distribution.take().zip(distributions).map(|(mut all, mut batch)| {
            if all.is_empty() {
                return batch;
            }
            all.append(&mut batch);
            all
        });
        Ok(())
    }
}

/// Gives each finished board its exact margin as its distribution.
fn settle(encoding: Encoding, boards: &[Board], distributions: &mut [f32]) {
    for (board, chances) in boards.iter().zip(distributions.chunks_mut(encoding.bins())) {
        if let Some(exact) = board.final_margin() {
            chances.fill(0.0);
            chances[encoding.bin_of(exact)] = 1.0;
        }
    }
}
