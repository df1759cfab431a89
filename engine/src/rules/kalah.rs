//! Standard Kalah.

use super::Description;
use crate::hand::{Act, Hand};

pub const DESCRIPTION: Description = Description {
    name: "kalah",
    title: "Kalah",
    landing: "If it falls in an empty pit of yours, and the pit opposite has seeds, you capture those and the \
              last seed into your store.",
};

#[inline]
pub fn land(hand: &mut Hand<impl FnMut(Act)>) {
    if let Some(opposite) = hand.opposite_of_lone_seed().filter(|&opposite| hand.seeds(opposite) > 0) {
        hand.capture(hand.last);
        hand.capture(opposite);
    }
}
