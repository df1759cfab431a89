//! What the fused kernels read and write. `answer.cu` is the card's side of it.

use std::ptr::from_ref;

use half::f16;
use mancala_engine::{Board, MAX_PITS};
use mancala_gpu::{Buffer, GpuError, Stream, define};
use mancala_search::Evaluation;
use mancala_solver::prefetch;

use crate::{
    Architecture, Encoding,
    encoding::{FEATURES, MASKED},
};

const WORD: usize = size_of::<u64>();
/// A large batch's boards and answers are seldom in the processor's cache, so they are asked for this many rows ahead.
const AHEAD: usize = 96;

/// The bytes of a board. Each side has its pits, its store's lead and the seeds in all pits, and then zeros.
pub fn board_bytes(encoding: Encoding) -> usize {
    2 * (encoding.pits() + 2).next_multiple_of(WORD)
}

/// The floats of an answer: the priors, then zeros, and the margin last.
pub fn answer_floats(encoding: Encoding) -> usize {
    (encoding.pits() + 1).next_multiple_of(8)
}

/// Writes the bytes of each board.
pub fn write_boards(encoding: Encoding, boards: &[Board], bytes: &mut [u8]) {
    let (pits, size) = (encoding.pits(), board_bytes(encoding));
    let rest = |board: &Board, side: usize| u16::from_le_bytes([board.leads()[side], board.seeds()]);
    if size == 2 * WORD && !encoding.0.has_tuzdyks() {
        for (board, bytes) in boards.iter().zip(bytes.as_chunks_mut::<{ 2 * WORD }>().0) {
            prefetch(from_ref(board).wrapping_add(AHEAD));
            let row = |side: usize| board.packed_rows()[side] | u64::from(rest(board, side)) << (8 * pits);
            *bytes = bytemuck::cast([row(0), row(1)]);
        }
        return;
    }
    for (board, bytes) in boards.iter().zip(bytes.chunks_exact_mut(size)) {
        prefetch(from_ref(board).wrapping_add(AHEAD));
        for (side, (row, bytes)) in
            encoding.rows(*board).into_iter().zip(bytes.chunks_exact_mut(size / 2)).enumerate()
        {
            let [first @ .., ninth] = row;
            let words = u128::from(u64::from_le_bytes(first)) | u128::from(ninth) << u64::BITS;
            let words = words | u128::from(rest(board, side)) << (8 * pits);
            for (bytes, word) in
                bytes.as_chunks_mut::<WORD>().0.iter_mut().zip([words as u64, (words >> u64::BITS) as u64])
            {
                *bytes = word.to_le_bytes();
            }
        }
    }
}

/// Reads an evaluation from each answer.
pub fn read_answers(encoding: Encoding, answers: &[f32], evaluations: &mut [Evaluation]) {
    fn read<const FLOATS: usize>(answers: &[f32], evaluations: &mut [Evaluation]) {
        for (evaluation, answer) in evaluations.iter_mut().zip(answers.as_chunks::<FLOATS>().0) {
            prefetch(from_ref(answer).wrapping_add(AHEAD));
            let priors: [f32; MAX_PITS] =
                std::array::from_fn(|pit| if pit + 1 < FLOATS { answer[pit] } else { 0.0 });
            *evaluation = Evaluation { priors, margin: answer[FLOATS - 1] };
        }
    }
    if answer_floats(encoding) == 8 {
        read::<8>(answers, evaluations)
    } else {
        read::<16>(answers, evaluations)
    }
}

/// The addresses of a batch's tensors, which have a row for each of `count` boards.
#[derive(Clone, Copy)]
pub struct Batch {
    pub count: usize,
    pub boards: u64,
    pub answers: u64,
    pub distributions: u64,
}

/// The CUDA source that defines the encoding's sizes, reads a board, and writes an answer.
pub fn source(encoding: Encoding) -> String {
    let sizes = [
        ("PITS", encoding.pits()),
        ("MAX_SEEDS", encoding.0.max_seeds().into()),
        ("CELLS", encoding.cells()),
        ("COUNTS", encoding.counts()),
        ("FEATURES", FEATURES),
        ("OUTPUTS", encoding.outputs()),
        ("ROW_WORDS", board_bytes(encoding) / 2 / WORD),
        ("ANSWER", answer_floats(encoding)),
    ];
    define(&sizes, &[("MASKED", MASKED), ("BRANCH_SCALE", Architecture::BRANCH_SCALE)])
        + include_str!("answer.cu")
}

/// The encoding's feature table on the card, in fp16.
pub fn features(architecture: Architecture, stream: &Stream) -> Result<Buffer, GpuError> {
    let table = architecture.encoding().feature_table().as_flattened();
    Buffer::of(stream, &table.iter().copied().map(f16::from_f32).collect::<Vec<_>>())
}
