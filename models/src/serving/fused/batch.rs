//! What the fused kernels read and write. `answer.cu` is the card's side of it.

use std::ptr::from_ref;

use bytemuck::Pod;
use half::f16;
use mancala_engine::{Board, MAX_PITS, Move};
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
    let is_narrow = encoding.pits() + 2 <= WORD && !encoding.0.has_tuzdyks();
    if is_narrow { 2 * WORD } else { 4 * WORD }
}

/// The floats of an answer: the priors, then zeros, and the margin last.
pub fn answer_floats(encoding: Encoding) -> usize {
    (encoding.pits() + 1).next_multiple_of(8)
}

/// Writes the bytes of each board.
pub fn write_boards(encoding: Encoding, boards: &[Board], bytes: &mut [u8]) {
    fn write<T: Pod>(boards: &[Board], bytes: &mut [u8], side: impl Fn(Board, usize) -> T) {
        for (board, bytes) in boards.iter().zip(bytes.chunks_exact_mut(2 * size_of::<T>())) {
            prefetch(from_ref(board).wrapping_add(AHEAD));
            bytes.copy_from_slice(bytemuck::cast_slice(&[side(*board, 0), side(*board, 1)]));
        }
    }
    // Multiplying by this moves a number to the bytes after the pits.
    let past_pits = 1_u128 << (8 * encoding.pits());
    let rest = |board: Board, side: usize| u16::from_le_bytes([board.leads()[side], board.seeds()]);
    if board_bytes(encoding) == 2 * WORD {
        let past_pits = past_pits as u64;
        return write(boards, bytes, |board, side| {
            board.packed_rows()[side] | (u64::from(rest(board, side)) * past_pits)
        });
    }
    // A tuzdyk is an empty pit that is given the last of the counts. Entry 0 is for a row that has none.
    let marks: [u128; MAX_PITS + 1] = std::array::from_fn(|number| {
        number.checked_sub(1).map_or(0, |pit| (encoding.counts() as u128 - 1) << (8 * pit))
    });
    write(boards, bytes, |board, side| {
        let pits = u128::from(board.packed_rows()[side]) | u128::from(board.ninths()[side]) << u64::BITS;
        let mark = marks[usize::from(board.tuzdyks()[side].map_or(0, Move::number))];
        pits | mark | (u128::from(rest(board, side)) * past_pits)
    });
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

#[cfg(test)]
mod tests {
    use mancala_engine::Rules;
    use rand::{SeedableRng, rngs::SmallRng, seq::IteratorRandom};

    use super::*;

    #[test]
    fn a_sides_bytes_are_its_counts_its_lead_and_all_seeds() {
        let (mut rng, mut tuzdyks) = (SmallRng::seed_from_u64(1), 0);
        for encoding in Rules::ALL.iter().map(|&rules| Encoding(rules)).cycle().take(70) {
            let next = |board: &Board| board.moves().choose(&mut rng).map(|mv| board.play(mv).board);
            let game = std::iter::successors(Some(encoding.0.usual_start().board()), next);
            let (boards, size): (Vec<Board>, _) = (game.take(200).collect(), board_bytes(encoding));
            let mut bytes = vec![0xff; boards.len() * size];
            write_boards(encoding, &boards, &mut bytes);
            let sides = boards.iter().flat_map(|&board| [(board, 0), (board, 1)]);
            for ((board, side), bytes) in sides.zip(bytes.chunks(size / 2)) {
                let mut expected = encoding.rows(board)[side][..encoding.pits()].to_vec();
                expected.extend([board.leads()[side], board.seeds()]);
                expected.resize(size / 2, 0);
                assert_eq!(bytes, expected, "{board:?}");
                tuzdyks += usize::from(board.tuzdyks()[side].is_some());
            }
        }
        assert!(tuzdyks > 100);
    }
}
