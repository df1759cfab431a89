//! How an author writes moves, which decides what the letters and dashes among them say.

use super::{
    tokens::{Kind, Token},
    words::{self, Piece, Spelling},
};
use crate::{Move, Position, Rules};

/// This many moves in pairs of pits are a game of Toguz Kumalak even if the first one is wrong.
const TELLING_PAIRS: usize = 6;

/// What the words of a main line have in common.
#[derive(Clone, Copy, Default)]
#[expect(clippy::struct_excessive_bools, reason = "each is a habit of its own")]
pub struct Style {
    pub has_moves: bool,
    /// Whether any move is written as Oware players write them.
    pub is_oware: bool,
    pub has_round_numbers: bool,
    /// Whether South's letters occur, and whether North's do.
    cases: [bool; 2],
    has_dashes: bool,
    /// Whether any two moves follow each other with no dash between them.
    has_gaps: bool,
}

impl Style {
    pub fn of(tokens: &[Token]) -> Self {
        let (mut style, mut follows_dash) = (Self::default(), false);
        for piece in main_pieces(tokens) {
            match piece {
                Piece::Round(_) => style.has_round_numbers = true,
                Piece::Dash => (follows_dash, style.has_dashes) = (true, true),
                Piece::Move(mv, spelling) => {
                    style.has_gaps |= !std::mem::take(&mut follows_dash) && style.has_moves;
                    style.has_moves = true;
                    style.is_oware |= spelling != Spelling::Number && spelling.suits(mv, Rules::Oware);
                    if let Spelling::Letter(side) = spelling {
                        style.cases[side as usize] = true;
                    }
                }
                Piece::Dots | Piece::Capture(_) | Piece::Mark(_) => {}
            }
        }
        style
    }

    /// Letters that all have one case say nothing about their sides.
    pub fn ignores_case(self) -> bool {
        self.cases != [true; 2]
    }

    /// Whether dashes join the moves of a turn. In a list with nothing else between its moves, they only part them.
    pub fn marks_turns(self) -> bool {
        self.has_dashes && (self.has_gaps || self.has_round_numbers)
    }
}

/// The rules whose notation a main line has, if that tells them. Pairs of pits tell only where the game begins at its
/// usual start, and then belong to the rules that can follow most of them. Of equals, the first in the table is taken.
pub fn rules_of(tokens: &[Token], is_from_start: bool) -> Option<Rules> {
    let moves = main_pieces(tokens).filter(Piece::is_move);
    let pairs: Vec<(Move, Move)> = moves
        .map_while(|piece| match piece {
            Piece::Move(mv, Spelling::Pair { last, .. }) => Some((mv, last)),
            _ => None,
        })
        .collect();
    let followed = |rules: Rules| {
        let follow = |at: &mut Position, &(mv, last): &(Move, Move)| {
            let next = at.try_play(mv).ok().filter(|_| at.last_pit(mv).is_some_and(|pit| pit.1 == last))?;
            Some(std::mem::replace(at, next))
        };
        pairs.iter().scan(rules.usual_start(), follow).count()
    };
    let candidates = Rules::ALL.iter().copied().filter(|rules| is_from_start && rules.names_last_pit());
    let best = candidates.map(|rules| (rules, followed(rules))).rev().max_by_key(|&(_, moves)| moves);
    best.and_then(|(rules, moves)| (moves > 0 || pairs.len() >= TELLING_PAIRS).then_some(rules))
        .or(Style::of(tokens).is_oware.then_some(Rules::Oware))
}

fn main_pieces(tokens: &[Token]) -> impl Iterator<Item = Piece<'_>> {
    outermost(tokens, Kind::Word).filter_map(|(_, token)| words::pieces(token.text())).flatten()
}

/// The tokens of one kind that stand outside all variations, with their places.
pub fn outermost(tokens: &[Token], kind: Kind) -> impl Iterator<Item = (usize, &Token)> {
    let mut depth = 0_usize;
    tokens.iter().enumerate().filter(move |(_, token)| {
        depth = (depth + usize::from(token.kind == Kind::Open))
            .saturating_sub(usize::from(token.kind == Kind::Close));
        depth == 0 && token.kind == kind
    })
}
