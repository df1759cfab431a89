//! What a game's record holds beside its moves.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::Move;

/// The comments and variations of one line of play. Each place is the number of moves before it, counted from
/// the start of the game.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Notes {
    pub(crate) comments: BTreeMap<usize, String>,
    /// In the order of their places.
    pub(crate) variations: Vec<Variation>,
}

/// Moves that could have been made in place of those from `after` on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Variation {
    pub after: usize,
    pub moves: Vec<Move>,
    #[serde(flatten)]
    pub notes: Notes,
}

/// The tags that mean nothing to us, such as a game's date. They are kept, and make no two games differ.
#[derive(Clone, Debug, Default)]
pub(crate) struct OtherTags(pub Vec<(String, String)>);

impl PartialEq for OtherTags {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for OtherTags {}

impl Notes {
    /// The comment after this many moves, which may be empty.
    pub fn comment(&self, after: usize) -> &str {
        self.comments.get(&after).map_or("", String::as_str)
    }

    /// Keeps it to one line, and to what braces can hold.
    pub(crate) fn add_comment(&mut self, after: usize, text: &str) {
        for word in text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty())
        {
            let comment = self.comments.entry(after).or_default();
            if !comment.is_empty() {
                comment.push(' ');
            }
            comment.push_str(&word.replace('}', ")"));
        }
    }

    pub(crate) fn add_variation(&mut self, variation: Variation) {
        let place = self.variations.partition_point(|earlier| earlier.after <= variation.after);
        self.variations.insert(place, variation);
    }

    pub(crate) fn variations_after(&self, after: usize) -> &[Variation] {
        let place = |after| self.variations.partition_point(|variation| variation.after < after);
        &self.variations[place(after)..place(after + 1)]
    }

    /// Drops what belongs to the moves after the first `moves`.
    pub(crate) fn truncate(&mut self, moves: usize) {
        self.comments.split_off(&(moves + 1));
        self.variations.truncate(self.variations.partition_point(|variation| variation.after < moves));
    }
}
