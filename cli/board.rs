//! Boards and moves in words and text.

use std::cmp::Ordering;

use mancala_engine::{Move, PITS, Position, Side};

/// The board as South sees it, with each pit's number, and then whose move it is or the result.
pub fn draw(position: Position) -> String {
    let cells = |row: [u8; PITS], cell: fn(u8) -> String| row.map(cell).concat();
    let backwards = |mut row: [u8; PITS]| {
        row.reverse();
        row
    };
    let (pit, number) = (|seeds| format!(" ({seeds:>2})"), |number| format!("{number:>4} "));
    let numbers = Move::ALL.map(Move::number);
    let lines = [
        format!("North{}", cells(backwards(numbers), number)),
        format!("     {}", cells(backwards(position.row(Side::North)), pit)),
        format!(" [{:>2}]{:31}[{:>2}]", position.store(Side::North), "", position.store(Side::South)),
        format!("     {}", cells(position.row(Side::South), pit)),
        format!("     {} South", cells(numbers, number)),
        String::new(),
        format!("{}   {position}", state(position)),
    ];
    lines.map(|line| format!("{}\n", line.trim_end())).concat()
}

pub fn state(position: Position) -> String {
    match position.final_score().map(|[south, north]| (south.cmp(&north), south, north)) {
        None => format!("{} to move.", position.mover()),
        Some((Ordering::Greater, south, north)) => format!("South wins {south} to {north}."),
        Some((Ordering::Less, south, north)) => format!("North wins {north} to {south}."),
        Some((Ordering::Equal, each, _)) => format!("A draw, {each} each."),
    }
}

/// What a legal move does.
pub fn explain(position: Position, mv: Move) -> String {
    let (mover, step) = (position.mover(), position.board().play(mv));
    let seeds = position.row(mover)[mv.index()];
    let sown_in_store = (usize::from(seeds) + mv.index() + PITS + 1) / (2 * PITS + 1);
    let effect = match usize::from(step.gain) - sown_in_store {
        0 if step.moves_again && !step.board.is_over() => ", ends in the store and moves again".into(),
        0 => String::new(),
        captured => format!(" and captures {captured}"),
    };
    let end = if step.board.is_over() { " A row is empty, so each side takes its own." } else { "" };
    format!("{mover} sows {seeds} from pit {mv}{effect}.{end}")
}
