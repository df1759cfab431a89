//! The rules and the encoding over many boards. Each array comes and goes as its bytes.

use mancala_engine::{Board, IllegalMove, Move, Position, Rules};
use mancala_models::{Encoding, encoding::FEATURES};
use pyo3::{prelude::*, types::PyByteArray};

use crate::errors::{read_rules, refuse};

/// The pits a side, the most seeds, the bins of a distribution, and whether there are tuzdyks.
#[pyfunction]
pub fn sizes(rules: &str) -> PyResult<(usize, u8, usize, bool)> {
    let rules = read_rules(rules)?;
    Ok((rules.pits(), rules.max_seeds(), Encoding(rules).bins(), rules.has_tuzdyks()))
}

/// The bytes of some leads, two for each.
pub fn lead_bytes(boards: impl Iterator<Item = Board>) -> Vec<u8> {
    boards.flat_map(|board| (board.lead() as i16).to_ne_bytes()).collect()
}

/// Each row's board, as it is asked for. A pit is a byte, and a lead is two.
fn read_boards(pits: &[u8], leads: &[u8], rules: Rules) -> impl Iterator<Item = PyResult<Board>> {
    let (rows, most) = (pits.chunks_exact(2 * rules.pits()).zip(read_leads(leads)), rules.max_seeds());
    rows.enumerate().map(move |(row, (pits, lead))| match Board::new(rules, pits) {
        Ok(board) if lead == 0 => Ok(board),
        Ok(board) if lead.abs() + i32::from(board.seeds()) <= most.into() => Ok(board.with_lead(lead)),
        Ok(_) => Err(in_row(row, format!("with a lead of {lead} it has more than {most} seeds"))),
        Err(error) => Err(in_row(row, error)),
    })
}

/// All the rows' boards.
pub fn boards(pits: &[u8], leads: &[u8], rules: Rules) -> PyResult<Vec<Board>> {
    let mut boards = Vec::with_capacity(leads.len() / 2);
    for board in read_boards(pits, leads, rules) {
        boards.push(board?);
    }
    Ok(boards)
}

fn read_leads(bytes: &[u8]) -> impl Iterator<Item = i32> {
    bytes.as_chunks().0.iter().map(|&lead| i16::from_ne_bytes(lead).into())
}

#[cold]
fn in_row(row: usize, cause: impl std::fmt::Display) -> PyErr {
    refuse(format_args!("row {row}: {cause}"))
}

/// Has `fill` write an array of this many bytes, while other threads run.
fn array(
    py: Python<'_>,
    bytes: usize,
    fill: impl FnOnce(&mut [u8]) -> PyResult<()> + Send,
) -> PyResult<Bound<'_, PyByteArray>> {
    PyByteArray::new_with(py, bytes, |array| py.detach(|| fill(array)))
}

#[pyfunction]
pub fn legal<'py>(
    py: Python<'py>,
    pits: &[u8],
    leads: &[u8],
    rules: &str,
) -> PyResult<Bound<'py, PyByteArray>> {
    let rules = read_rules(rules)?;
    array(py, pits.len() / 2, |array| {
        for (board, row) in read_boards(pits, leads, rules).zip(array.chunks_exact_mut(rules.pits())) {
            let moves = board?.moves();
            row.iter_mut().zip(Move::ALL).for_each(|(is_legal, mv)| *is_legal = moves.contains(mv).into());
        }
        Ok(())
    })
}

/// The bytes that [`step`] gives of each move beside its board.
const FACTS: usize = 6;

/// All the boards' pits, and then for each board its gain, the seeds that it conceded, whether it moves again, whether
/// it is over, and its lead.
#[pyfunction]
pub fn step<'py>(
    py: Python<'py>,
    pits: &[u8],
    leads: &[u8],
    moves: &[u8],
    rules: &str,
) -> PyResult<Bound<'py, PyByteArray>> {
    let rules = read_rules(rules)?;
    array(py, pits.len() + FACTS * (leads.len() / 2), |array| {
        let (next, facts) = array.split_at_mut(pits.len());
        let outputs = next.chunks_exact_mut(2 * rules.pits()).zip(facts.as_chunks_mut::<FACTS>().0);
        let inputs = read_boards(pits, leads, rules).zip(read_leads(leads)).zip(moves);
        for (row, (((board, lead), &number), (next, facts))) in inputs.zip(outputs).enumerate() {
            let board = board?;
            let mv = Move::of_number(number).ok_or_else(|| in_row(row, "moves are counted from 1"))?;
            if !board.moves().contains(mv) {
                return Err(illegal(row, board, mv));
            }
            let step = board.play(mv);
            step.board.write_pits(next);
            let [low, high] = (-step.after(-lead) as i16).to_ne_bytes();
            *facts =
                [step.gain, step.conceded, step.moves_again.into(), step.board.is_over().into(), low, high];
        }
        Ok(())
    })
}

#[cold]
fn illegal(row: usize, board: Board, pit: Move) -> PyErr {
    let legal = board.moves();
    // A row has no South and North, so these messages speak of the mover.
    match Position::from(board).try_play(pit) {
        Err(IllegalMove::EmptyPit { .. }) => {
            in_row(row, format_args!("pit {pit} is empty; the mover can play {legal}"))
        }
        Err(IllegalMove::Starving { .. }) => in_row(
            row,
            format_args!("pit {pit} does not reach the empty row opposite; the mover can play {legal}"),
        ),
        Err(IllegalMove::GameOver | IllegalMove::NoPit(_)) | Ok(_) => in_row(row, IllegalMove::GameOver),
    }
}

/// The features of all the boards, and the number of floats in a row.
#[pyfunction]
pub fn encode<'py>(
    py: Python<'py>,
    pits: &[u8],
    leads: &[u8],
    rules: &str,
) -> PyResult<(Bound<'py, PyByteArray>, usize)> {
    const CELL_BYTES: usize = FEATURES * size_of::<f32>();
    let encoding = Encoding(read_rules(rules)?);
    let (table, cells) = (encoding.feature_table(), encoding.filled_cells());
    let features = array(py, leads.len() / 2 * cells * CELL_BYTES, |array| {
        for (board, row) in
            read_boards(pits, leads, encoding.0).zip(array.as_chunks_mut::<CELL_BYTES>().0.chunks_mut(cells))
        {
            for (cell, index) in row.iter_mut().zip(encoding.cell_rows(board?)) {
                *cell = bytemuck::cast(table[index as usize]);
            }
        }
        Ok(())
    });
    Ok((features?, cells * FEATURES))
}
