//! The pits as the mover sees them.
//!
//! The first eight pits of each row are one `u64`, with a byte a pit, and a [`Tag`] has the rest. The games that the
//! solver plays take a short path through each function here, since it calls them for every node.

use std::fmt;

use crate::{
    MAX_PITS, Move, Moves, PACKED_PITS, Rules, SetupError, Step, TUZDYK,
    cells::{Cells, Packed, Spread},
    hand::{Act, Hand},
    rules::EmptyRow,
    tag::Tag,
};

/// The pits of a row that its word holds.
const WORD: usize = size_of::<u64>();
const ONES: u64 = u64::from_le_bytes([1; WORD]);

/// The pits from the mover's side of the table, and the rules. Under rules where a majority ends the game, a board
/// also has the stores' lead. The best play depends on nothing else, unless the [`Past`](crate::Past) can repeat.
///
/// The default board is empty.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Board {
    own: u64,
    other: u64,
    tag: Tag,
}

impl Board {
    /// A board from the mover's pits and then the opponent's, each row in its sowing order. A pit has its seeds, or
    /// is a [`TUZDYK`]. Neither store leads.
    #[inline]
    pub fn new(rules: Rules, pits: impl AsRef<[u8]>) -> Result<Self, SetupError> {
        // Arrays bring millions of boards, so the usual ones are read a word at a time.
        if let ([own, other], []) = pits.as_ref().as_chunks::<PACKED_PITS>()
            && rules.pits() == PACKED_PITS
            && pits.as_ref().iter().map(|&seeds| u32::from(seeds)).sum::<u32>() <= rules.max_seeds().into()
        {
            let word = |&[a, b, c, d, e, f]: &[u8; PACKED_PITS]| u64::from_le_bytes([a, b, c, d, e, f, 0, 0]);
            return Ok(Self::from_packed_rows(rules, [word(own), word(other)]));
        }
        Self::new_in_general(rules, pits.as_ref())
    }

    #[inline(never)]
    fn new_in_general(rules: Rules, pits: &[u8]) -> Result<Self, SetupError> {
        let tuzdyks = SetupError::check(rules, pits, [0, 0])?;
        let mut rows = [[0; MAX_PITS]; 2];
        for (row, given) in rows.iter_mut().zip(pits.chunks_exact(rules.pits())) {
            row.iter_mut()
                .zip(given)
                .for_each(|(pit, &seeds)| *pit = if seeds == TUZDYK { 0 } else { seeds });
        }
        Ok(Self::from_rows(rules, rows, tuzdyks))
    }

    #[inline]
    pub(crate) fn from_rows(rules: Rules, rows: [[u8; MAX_PITS]; 2], tuzdyks: [Option<Move>; 2]) -> Self {
        let [own, other] = rows.map(|[first @ .., _]| u64::from_le_bytes(first));
        Self { own, other, tag: Tag::new(rules, rows.map(|row| row[WORD]), tuzdyks) }
    }

    /// The inverse of [`Board::packed_rows`], for rows that have no more pits and seeds than the rules allow.
    #[inline]
    pub fn from_packed_rows(rules: Rules, [own, other]: [u64; 2]) -> Self {
        Self { own, other, tag: Tag::new(rules, [0, 0], [None, None]) }
    }

    /// This board with the mover's store so far ahead. Under rules where the lead does not count, nothing changes.
    #[inline]
    pub fn with_lead(self, lead: i32) -> Self {
        let most = if self.rules().ends_on_majority() { self.rules().max_seeds() } else { 0 };
        let leads = [lead, lead.saturating_neg()].map(|lead| lead.clamp(0, most.into()) as u8);
        Self { tag: self.tag.with_leads(leads), ..self }
    }

    /// How far the mover's store is ahead, and how far the opponent's is. A store that is behind has 0, and so do
    /// both under rules where the lead does not count.
    #[inline]
    pub fn leads(self) -> [u8; 2] {
        self.tag.leads()
    }

    /// The mover's store less the opponent's, or 0 under rules where that does not count.
    #[inline]
    pub fn lead(self) -> i32 {
        i32::from(self.leads()[0]) - i32::from(self.leads()[1])
    }

    /// This board, marked as the repetition that ends its game.
    pub(crate) fn repeated(self) -> Self {
        Self { tag: self.tag.repeated(), ..self }
    }

    /// Whether the board has come for the second time, and so has ended its game.
    pub fn is_repeated(self) -> bool {
        self.tag.is_repeated()
    }

    /// The rules that the board's moves follow.
    #[inline]
    pub fn rules(self) -> Rules {
        self.tag.rules()
    }

    /// The seeds in the mover's row and the opponent's. A row of fewer pits ends in zeros.
    #[inline]
    pub fn rows(self) -> [[u8; MAX_PITS]; 2] {
        let mut rows = [[0; MAX_PITS]; 2];
        for ((row, word), ninth) in rows.iter_mut().zip(self.packed_rows()).zip(self.ninths()) {
            row[..WORD].copy_from_slice(&word.to_le_bytes());
            row[WORD] = ninth;
        }
        rows
    }

    /// [`Board::rows`], with [`TUZDYK`] for each pit that is one.
    #[inline]
    pub fn marked_rows(self) -> [[u8; MAX_PITS]; 2] {
        let mut rows = self.rows();
        for (row, tuzdyk) in rows.iter_mut().zip(self.tuzdyks()) {
            if let Some(pit) = tuzdyk {
                row[pit.index()] = TUZDYK;
            }
        }
        rows
    }

    /// The pits, as [`Board::new`] takes them.
    #[inline]
    pub fn pits(self) -> impl Iterator<Item = u8> + Clone {
        let (rows, pits) = (self.marked_rows(), self.rules().pits());
        (0..2 * pits).map(move |pit| if pit < pits { rows[0][pit] } else { rows[1][pit - pits] })
    }

    /// Writes [`Board::pits`] to a slice of that length. For many boards, this is several times as quick.
    #[inline]
    pub fn write_pits(self, pits: &mut [u8]) {
        if let Ok([first, second]) = <&mut [[u8; PACKED_PITS]; 2]>::try_from(pits.as_chunks_mut().0)
            && self.rules().pits() == PACKED_PITS
            && self.tuzdyks() == [None, None]
        {
            let [own, other] = self.packed_rows().map(u64::to_le_bytes);
            first.copy_from_slice(&own[..PACKED_PITS]);
            second.copy_from_slice(&other[..PACKED_PITS]);
        } else {
            pits.iter_mut().zip(self.pits()).for_each(|(place, seeds)| *place = seeds);
        }
    }

    /// The tuzdyk in the mover's row, which is the opponent's, and then the one in the opponent's row.
    #[inline]
    pub fn tuzdyks(self) -> [Option<Move>; 2] {
        self.tag.tuzdyks()
    }

    /// The first eight pits of the mover's row and the opponent's, with a byte a pit and the first pit lowest.
    #[inline]
    pub fn packed_rows(self) -> [u64; 2] {
        [self.own, self.other]
    }

    /// The seeds in the ninth pit of the mover's row and of the opponent's, which [`Board::packed_rows`] leaves out.
    #[inline]
    pub fn ninths(self) -> [u8; 2] {
        self.tag.ninths()
    }

    /// The seeds in all the pits.
    #[inline]
    pub fn seeds(self) -> u8 {
        let [own, other] = self.ninths();
        byte_sum(self.own + self.other) + own + other
    }

    /// The seeds in the mover's row and in the opponent's.
    #[inline]
    pub fn row_seeds(self) -> [u8; 2] {
        let [own, other] = self.ninths();
        [byte_sum(self.own) + own, byte_sum(self.other) + other]
    }

    /// Whether the game is over, which it is once there is no legal move.
    #[inline]
    pub fn is_over(self) -> bool {
        if self.rules().is_solvable() {
            self.own == 0 || self.other == 0
        } else {
            self.moves_in_general().0 == 0
        }
    }

    /// The margin to come of a finished game, whose rows are then taken.
    #[inline]
    pub fn final_margin(self) -> Option<i32> {
        self.is_over().then(|| {
            let [own, other] = self.row_seeds().map(i32::from);
            if self.rules().swaps_last_rows() { other - own } else { own - other }
        })
    }

    /// The legal moves; none if the game is over.
    #[inline]
    pub fn moves(self) -> Moves {
        if !self.rules().is_solvable() {
            return self.moves_in_general();
        }
        // No pit of such a game has 128 seeds.
        if self.other == 0 { Moves(0) } else { Moves(top_bits(self.own + ONES * 0x7f)) }
    }

    #[cold]
    #[inline(never)]
    fn moves_in_general(self) -> Moves {
        let (rules, [own_ninth, other_ninth]) = (self.rules(), self.ninths());
        // A lead of more than half of the most seeds is a majority of any position's.
        if self.is_repeated() || self.lead().abs() > self.seeds().min(rules.max_seeds() / 2).into() {
            return Moves(0);
        }
        let filled = top_bits(((self.own & (ONES * 0x7f)) + ONES * 0x7f) | self.own);
        let filled = Moves(filled | u16::from(own_ninth > 0) << WORD);
        match rules.empty_row() {
            _ if self.other != 0 || other_ninth > 0 => filled,
            EmptyRow::EndsTheGame | EmptyRow::TakesTheRest => Moves(0),
            EmptyRow::PlaysOn => filled,
            EmptyRow::MustBeFed => {
                let feeds = |mv: &Move| {
                    rules.path(mv.index(), self.rows()[0][mv.index()]).any(|cell| cell > rules.pits())
                };
                filled.filter(feeds).collect()
            }
        }
    }

    /// Makes a move, which must be one of [`Board::moves`].
    #[inline]
    pub fn play(self, mv: Move) -> Step {
        if self.rules().is_solvable() { self.sow::<Packed>(mv, |_| {}) } else { self.play_in_general(mv) }
    }

    #[cold]
    #[inline(never)]
    fn play_in_general(self, mv: Move) -> Step {
        let is_packed = Packed::can_hold(self.rules());
        let step = if is_packed { self.sow::<Packed>(mv, |_| {}) } else { self.sow::<Spread>(mv, |_| {}) };
        // The final margin is the lead plus the margin to come, so a lead passes over a move as its opposite does.
        Step { board: step.board.with_lead(-step.after(-self.lead())), ..step }
    }

    /// All that a hand does in a legal move.
    pub(crate) fn acts(self, mv: Move) -> Vec<Act> {
        let mut acts = Vec::new();
        self.sow::<Spread>(mv, |act| acts.push(act));
        acts
    }

    /// Moves the seeds. The next board's lead is left for the caller to set.
    #[inline]
    fn sow<C: Cells>(self, mv: Move, watch: impl FnMut(Act)) -> Step {
        debug_assert!(self.moves().contains(mv), "{mv} is not legal in {self:?}");
        let mut hand = Hand::<C, _>::new(self, watch);
        self.rules().play(&mut hand, mv.index());
        hand.finish(self)
    }

    /// This board with other seeds in its first eight pits.
    #[inline]
    pub(crate) fn with_packed_rows(self, [own, other]: [u64; 2]) -> Self {
        const { assert!(PACKED_PITS < WORD) };
        Self { own, other, ..self }
    }

    /// A well-mixed hash. Different boards may share one.
    #[inline]
    pub fn key(self) -> u64 {
        let product =
            u128::from(self.own ^ 0x9e37_79b9_7f4a_7c15) * u128::from(self.other ^ 0xd1b5_4a32_d192_ed03);
        ((product >> 64) as u64 ^ product as u64 ^ self.tag.bits()).wrapping_mul(0x2545_f491_4f6c_dd1d)
    }
}

/// The sum of a word's bytes, which must itself fit in a byte.
#[inline]
fn byte_sum(word: u64) -> u8 {
    (word.wrapping_mul(ONES) >> 56) as u8
}

/// The top bit of each byte of a word. The product gathers them into one byte.
#[inline]
fn top_bits(word: u64) -> u16 {
    ((word >> 7 & ONES).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u16
}

impl fmt::Debug for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Board({}, {:?}, {:?})", self.rules(), self.pits().collect::<Vec<_>>(), self.leads())
    }
}
