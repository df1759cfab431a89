//! A whole game state: pits, stores and the side to move.

use crate::{Board, IllegalMove, Move, Moves, ParseMoveError, Rules, SetupError, Side, Step, TUZDYK};

/// Pits, stores and the side to move. In a finished game, the last seeds stay in their pits, and
/// [`Position::final_score`] counts them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    board: Board,
    stores: [u8; 2],
    mover: Side,
}

impl Rules {
    /// The start of a game with this many seeds in each pit.
    pub fn start(self, seeds: u8) -> Result<Position, SetupError> {
        if !self.starts().contains(&seeds) {
            return Err(SetupError::SeedsPerPit(seeds.into(), self));
        }
        Ok(Board::new(self, vec![seeds; 2 * self.pits()])?.into())
    }

    /// The start with these seeds in each pit, or the usual one if no number is chosen.
    pub fn chosen_start(self, seeds: Option<u8>) -> Result<Position, SetupError> {
        self.start(seeds.unwrap_or(self.seeds_per_pit()))
    }

    /// The usual start of a game.
    #[expect(clippy::missing_panics_doc, reason = "a test sets up every rule set's")]
    pub fn usual_start(self) -> Position {
        self.chosen_start(None).expect("the rules allow their own start")
    }
}

impl Position {
    /// The start of a game of Kalah. [`Rules::start`] gives that of any rule set.
    pub fn start(seeds_per_pit: u8) -> Result<Self, SetupError> {
        Rules::Kalah.start(seeds_per_pit)
    }

    /// Sets up any position. Rows and stores are South's and then North's. A row is in sowing order, and may have a
    /// [`TUZDYK`].
    pub fn new(rules: Rules, rows: [&[u8]; 2], stores: [u8; 2], mover: Side) -> Result<Self, SetupError> {
        let [own, other] = [mover, mover.opponent()].map(|side| rows[side as usize]);
        if own.len() != other.len() {
            return Err(SetupError::Pits(2 * own.len().min(other.len()), rules));
        }
        let pits = [own, other].concat();
        SetupError::check(rules, &pits, stores)?;
        let position = Self { board: Board::new(rules, pits)?, stores, mover };
        Ok(Self { board: position.board.with_lead(position.lead()), ..position })
    }

    /// The rules that the position's moves follow.
    pub fn rules(self) -> Rules {
        self.board.rules()
    }

    /// The pits as the mover sees them.
    pub fn board(self) -> Board {
        self.board
    }

    /// The side to move.
    pub fn mover(self) -> Side {
        self.mover
    }

    /// The seeds in a side's pits, in sowing order. A tuzdyk has none.
    pub fn row(self, side: Side) -> Vec<u8> {
        self.board.rows()[usize::from(side != self.mover)][..self.rules().pits()].to_vec()
    }

    /// [`Position::row`], with `None` for a pit that is a tuzdyk.
    pub fn marked_row(self, side: Side) -> impl Iterator<Item = Option<u8>> {
        let row = self.board.marked_rows()[usize::from(side != self.mover)];
        row.into_iter().take(self.rules().pits()).map(|seeds| (seeds != TUZDYK).then_some(seeds))
    }

    /// The pit of a side's row that is its opponent's tuzdyk, if one is.
    pub fn tuzdyk(self, side: Side) -> Option<Move> {
        self.board.tuzdyks()[usize::from(side != self.mover)]
    }

    /// The seeds in a side's store.
    pub fn store(self, side: Side) -> u8 {
        self.stores[side as usize]
    }

    /// The mover's store minus the opponent's. The final margin is this plus the margin to come.
    pub fn lead(self) -> i32 {
        i32::from(self.store(self.mover)) - i32::from(self.store(self.mover.opponent()))
    }

    /// The legal moves; none if the game is over.
    pub fn moves(self) -> Moves {
        self.board.moves()
    }

    /// South's and North's seeds, if the game is over.
    pub fn final_score(self) -> Option<[u8; 2]> {
        let row = |side| self.board.row_seeds()[usize::from(self.rules().taker_of_row(side) != self.mover)];
        self.board.is_over().then(|| Side::BOTH.map(|side| self.store(side) + row(side)))
    }

    /// South's and North's stores without the rows, if a majority has ended the game. Players of such rules count so.
    pub fn majority_score(self) -> Option<[u8; 2]> {
        let is_decided = self.lead().abs() > i32::from(self.board.seeds());
        (self.board.rules().ends_on_majority() && is_decided).then_some(self.stores)
    }

    /// Makes a move, which must be one of [`Position::moves`].
    pub fn play(self, mv: Move) -> Self {
        self.after(self.board.play(mv))
    }

    /// The position that a step of this one's board leads to.
    pub(crate) fn after(mut self, step: Step) -> Self {
        self.stores[self.mover as usize] += step.gain;
        self.stores[self.mover.opponent() as usize] += step.conceded;
        let mover = if step.moves_again { self.mover } else { self.mover.opponent() };
        Self { board: step.board, stores: self.stores, mover }
    }

    /// A legal move as players of these rules write it: `3`, `d`, or `76` and `36x` in Toguz Kumalak.
    pub fn move_name(self, mv: Move) -> String {
        let name = self.rules().pit_name(self.mover, mv);
        match self.rules().names_last_pit().then(|| self.last_pit(mv)).flatten() {
            Some((_, last)) => format!("{name}{last}{}", if self.makes_tuzdyk(mv) { "x" } else { "" }),
            None => name.into(),
        }
    }

    /// The pit where a move's last seed first falls, unless that is the store or the move has no seeds.
    pub(crate) fn last_pit(self, mv: Move) -> Option<(Side, Move)> {
        let (rules, pits) = (self.rules(), self.rules().pits());
        match rules.landing(mv.index(), self.board.rows()[0][mv.index()])? {
            cell if cell < pits => Some((self.mover, Move::ALL[cell])),
            cell => Some((self.mover.opponent(), Move::ALL[cell.checked_sub(pits + 1)?])),
        }
    }

    /// Whether a legal move gives its side a tuzdyk.
    pub fn makes_tuzdyk(self, mv: Move) -> bool {
        self.play(mv).tuzdyk(self.mover.opponent()) != self.tuzdyk(self.mover.opponent())
    }

    /// Makes a move if it is legal.
    pub fn try_play(self, mv: Move) -> Result<Self, IllegalMove> {
        let legal = self.moves();
        if legal.contains(mv) {
            Ok(self.play(mv))
        } else if mv.index() >= self.rules().pits() {
            Err(IllegalMove::NoPit(ParseMoveError(mv.to_string(), self.rules().pits())))
        } else if self.board.is_over() {
            Err(IllegalMove::GameOver)
        } else if self.board.rows()[0][mv.index()] > 0 {
            Err(IllegalMove::Starving { pit: mv, mover: self.mover, legal })
        } else {
            Err(IllegalMove::EmptyPit { pit: mv, mover: self.mover, legal })
        }
    }
}

impl From<Board> for Position {
    /// South to move, with no more in the stores than the board's lead.
    fn from(board: Board) -> Self {
        Self { board, stores: board.leads(), mover: Side::South }
    }
}
