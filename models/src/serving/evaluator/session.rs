//! An ordinary ONNX Runtime session, with inputs and outputs on the host.

use mancala_engine::Board;
use mancala_gpu::BetweenCaptures;
use mancala_search::Evaluation;
use ort::{
    ep,
    session::{
        HasSelectedOutputs, OutputSelector, RunOptions, Session, SessionOutputs, builder::SessionBuilder,
    },
    value::Tensor,
};

use super::{decode_all, encode};
use crate::{Architecture, Device, RuntimeError, serving::onnx::proto::Model};

pub struct PlainSession {
    session: BetweenCaptures<Session>,
    device: Device,
    threads: Option<usize>,
}

/// A session of the model that `commit` gives. Without `threads`, ONNX Runtime chooses.
pub fn open(
    device: &Device,
    threads: Option<usize>,
    commit: impl FnOnce(&mut SessionBuilder) -> ort::Result<Session>,
) -> Result<BetweenCaptures<Session>, RuntimeError> {
    let mut builder = Session::builder(device.environment()?)?;
    if let Some(threads) = threads {
        builder = builder.with_intra_threads(threads.max(1))?.with_flush_to_zero()?;
    }
    if device.is_cuda() {
        builder = builder.with_execution_providers([ep::CUDA::default().build().error_on_failure()])?;
    }
    Ok(BetweenCaptures::new(|| commit(&mut builder))?)
}

impl PlainSession {
    pub fn new(model: &Model, device: &Device, threads: Option<usize>) -> Result<Self, RuntimeError> {
        let session = open(device, threads, |builder| builder.commit_from_memory(&model.bytes()))?;
        Ok(Self { session, device: device.clone(), threads })
    }

    pub fn swap(&mut self, model: &Model) -> Result<(), RuntimeError> {
        *self = Self::new(model, &self.device, self.threads)?;
        Ok(())
    }

    pub fn run(
        &mut self,
        architecture: Architecture,
        boards: &[Board],
        evaluations: &mut [Evaluation],
    ) -> Result<(), RuntimeError> {
        let options =
            RunOptions::new()?.with_outputs(OutputSelector::no_default().with("policy").with("margin"));
        let outputs = self.outputs(architecture, boards, &options)?;
        decode_all(
            boards,
            outputs["policy"].try_extract_tensor()?.1,
            outputs["margin"].try_extract_tensor()?.1,
            evaluations,
        );
        Ok(())
    }

    pub fn distributions(
        &mut self,
        architecture: Architecture,
        boards: &[Board],
    ) -> Result<Vec<f32>, RuntimeError> {
        let options = RunOptions::new()?.with_outputs(OutputSelector::no_default().with("distribution"));
        let outputs = self.outputs(architecture, boards, &options)?;
        Ok(outputs["distribution"].try_extract_tensor()?.1.to_vec())
    }

    fn outputs<'a>(
        &'a mut self,
        architecture: Architecture,
        boards: &[Board],
        options: &'a RunOptions<HasSelectedOutputs>,
    ) -> ort::Result<SessionOutputs<'a>> {
        let (mut cells, mut seeds) = (vec![0; boards.len() * architecture.cells()], vec![0; boards.len()]);
        encode(architecture, boards, &mut cells, &mut seeds);
        let cells = Tensor::from_array(([boards.len(), architecture.cells()], cells))?;
        let seeds = Tensor::from_array(([boards.len()], seeds))?;
        self.session.run_with_options(ort::inputs![cells, seeds], options)
    }
}
