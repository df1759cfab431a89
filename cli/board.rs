//! Boards as text.

use std::cmp::Ordering;

use console::{Style, style};
use mancala_engine::{Move, PITS, Position, Side};

/// The board as South sees it, with each pit's number, and then whose move it is or the result.
pub fn draw(position: Position) -> String {
    draw_after(position, None)
}

/// On a colour terminal, the pits that the last move changed stand out.
pub fn draw_after(position: Position, last: Option<(Position, Move)>) -> String {
    let colour = |side| if side == Side::South { Style::new().green() } else { Style::new().cyan() };
    let row = |side: Side, cell: &dyn Fn(usize) -> String| {
        (0..PITS)
            .map(|place| cell(if side == Side::South { place } else { PITS - 1 - place }))
            .collect::<String>()
    };
    let pits = |side| {
        row(side, &|pit| {
            let seeds = position.row(side)[pit];
            let changed = last.is_some_and(|(before, _)| before.row(side)[pit] != seeds);
            let look = if changed { colour(side).bold().underlined() } else { colour(side) };
            format!(" ({})", look.apply_to(format!("{seeds:>2}")))
        })
    };
    let numbers = |side| row(side, &|pit| style(format!("{:>4} ", pit + 1)).dim().to_string());
    let store = |side| colour(side).bold().apply_to(format!("{:>2}", position.store(side)));
    let lines = [
        format!("{}{}", colour(Side::North).apply_to("North"), numbers(Side::North)),
        format!("     {}", pits(Side::North)),
        format!(" [{}]{:31}[{}]", store(Side::North), "", store(Side::South)),
        format!("     {}", pits(Side::South)),
        format!("     {} {}", numbers(Side::South), colour(Side::South).apply_to("South")),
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
