//! The words between a record's tags and comments, such as `12.`, `3-6`, `FeDb`, `d+2` and `25-23`.

use super::tokens::{Kind, Token};
use crate::{Move, Side, fen::DASHES};

#[derive(Clone, Copy)]
pub enum Piece {
    Round(usize),
    Number(Move),
    /// Its case gives its side.
    Letter(Side, Move),
    /// What the move before it captured.
    Capture(usize),
}

/// `None` if any part of the word means nothing.
pub fn pieces(word: &str, follows_letter: bool) -> Option<Vec<Piece>> {
    let (mut pieces, mut rest) = (Vec::new(), word);
    loop {
        rest = rest.trim_start_matches(|c| DASHES.contains(&c) || "!?…".contains(c));
        rest = rest.strip_prefix("...").unwrap_or(rest);
        let Some(first) = rest.chars().next() else { return Some(pieces) };
        if let Some((side, mv)) = Move::of_letter(first) {
            pieces.push(Piece::Letter(side, mv));
            rest = &rest[1..];
            continue;
        }
        let unsigned = rest.strip_prefix('+').unwrap_or(rest);
        let (digits, after) =
            unsigned.split_at(unsigned.find(|c: char| !c.is_ascii_digit()).unwrap_or(unsigned.len()));
        let piece = if after.starts_with(['.', '…']) {
            Piece::Round(digits.parse().ok()?)
        } else if first == '+' && (follows_letter || !pieces.is_empty()) {
            Piece::Capture(digits.parse().ok()?)
        } else {
            Piece::Number(digits.parse().ok()?)
        };
        pieces.push(piece);
        rest = after.trim_start_matches('.');
    }
}

/// Whether any word has a letter of South's, and whether any has one of North's.
pub fn cases(tokens: &[Token]) -> [bool; 2] {
    let words = tokens.iter().filter(|token| token.kind == Kind::Word);
    let letters = words.flat_map(|word| word.text.chars()).filter_map(Move::of_letter);
    [Side::South, Side::North].map(|side| letters.clone().any(|(owner, _)| owner == side))
}

/// South's seeds and North's, if the word has that form.
pub fn score(word: &str) -> Option<[u8; 2]> {
    let (south, north) = word.split_once(DASHES)?;
    Some([south.trim().parse().ok()?, north.trim().parse().ok()?])
}

/// South's half points, if it is a result as chess writes them.
pub fn half_points(word: &str) -> Option<usize> {
    match word.replace(DASHES, "-").as_str() {
        "0-1" => Some(0),
        "1/2-1/2" | "½-½" => Some(1),
        "1-0" => Some(2),
        _ => None,
    }
}
