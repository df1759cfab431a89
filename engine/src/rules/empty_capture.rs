//! Kalah where a capture needs no seeds opposite.

use super::Description;
use crate::hand::{Act, Hand};

pub const DESCRIPTION: Description = Description {
    name: "kalah-empty-capture",
    title: "Kalah with empty capture",
    landing: "If it falls in an empty pit of yours, you capture it into your store, with any seeds in the pit \
              opposite. You take it even if that pit is empty.",
};

#[inline]
pub fn land(hand: &mut Hand<impl FnMut(Act)>) {
    if let Some(opposite) = hand.opposite_of_lone_seed() {
        hand.capture(hand.last);
        hand.capture(opposite);
    }
}
