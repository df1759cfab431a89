//! The numbers and the side to move, however people separate them.

use super::error::Fault;
use crate::{Position, Side, TUZDYK, reading::DASHES};

/// The letters that stand for a tuzdyk. The last two are Cyrillic.
const TUZDYK_LETTERS: [&str; 6] = ["x", "X", "t", "T", "х", "Х"];

/// The text without the spaces, quotes and empty cells around it.
pub fn unwrapped(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || "\u{feff}\"'“”,;".contains(c))
}

/// What comes before the side to move, and that side if it is there.
pub fn split_side(text: &str, may_end_in_pit: bool) -> Result<(&str, Option<Side>), Fault> {
    let (cells, side) = text.split_at(text.trim_end_matches(char::is_alphabetic).len());
    let mover = match side.to_lowercase().as_str() {
        "s" | "south" => Some(Side::South),
        "n" | "north" => Some(Side::North),
        "" => None,
        _ if pit(side) == Some(TUZDYK) && may_end_in_pit => {
            return Ok((text, None));
        }
        _ => return Err(Fault::Side(side.to_owned())),
    };
    Ok((cells.trim_end_matches(|c: char| c.is_whitespace() || ",;-–/\"".contains(c)), mover))
}

/// A number of seeds, or [`TUZDYK`] for a letter that stands for one.
pub fn pit(text: &str) -> Option<u8> {
    if TUZDYK_LETTERS.contains(&text) {
        Some(TUZDYK)
    } else {
        text.parse().ok().filter(|&seeds| seeds != TUZDYK)
    }
}

/// Two stores, unless one is written as a tuzdyk.
pub fn stores(stores: [u8; 2]) -> Result<[u8; 2], Fault> {
    if stores.contains(&TUZDYK) { Err(Fault::Number("x".into())) } else { Ok(stores) }
}

/// A side's pits as text, with `x` for a tuzdyk.
pub fn row_text(position: Position, side: Side, separator: &str) -> String {
    let text = |pit: Option<u8>| pit.map_or("x".into(), |seeds| seeds.to_string());
    position.marked_row(side).map(text).collect::<Vec<_>>().join(separator)
}

pub fn numbers(part: &str) -> Result<Vec<u8>, Fault> {
    let mut numbers = Vec::new();
    if part.trim().is_empty() {
        return Ok(numbers);
    }
    for field in part.split([',', ';']).map(unwrapped) {
        if field.is_empty() {
            return Err(Fault::Gap);
        }
        // A dash separates only when it stands alone or between digits, so `-4` is never read as 4.
        for word in field.split_whitespace().filter(|word| !["-", "–"].contains(word)) {
            for digits in word.split(DASHES) {
                numbers.push(pit(digits).ok_or_else(|| Fault::Number(word.to_owned()))?);
            }
        }
    }
    Ok(numbers)
}
