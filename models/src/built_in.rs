//! What was made for each rule set: its networks, opening book, solved sets and constants.

use mancala_engine::Rules;
use mancala_search::ChanceFit;
#[cfg(feature = "serving")]
use {
    crate::{NetworkError, Solved, SolvedSet},
    mancala_solver::Book,
    std::sync::{Arc, OnceLock},
};

use crate::network::{Network, ordering::OrderingNetwork};

/// One rule set's row of the table in [`BuiltIn::of`].
#[derive(Clone, Copy)]
pub struct BuiltIn {
    #[cfg(feature = "serving")]
    files: Files,
    ordering: Option<&'static [u8]>,
    /// The sizes of the default endgame tables, if the rule set has tables.
    pub table_seeds: Option<TableSeeds>,
    /// `mancala bench chances --fit` fits these to the built-in network's own games. Kalah's are also fitted to the
    /// exact margins of the tuning sets.
    pub chances: ChanceFit,
}

/// The seeds of a rule set's default endgame tables.
#[derive(Clone, Copy)]
pub struct TableSeeds {
    /// Two cores build this table in a few seconds, or Oware's within a minute.
    pub usual: u8,
    /// A browser's table takes 17 MB, or less where it is slow to build.
    pub browser: u8,
}

/// The large files. A browser's build leaves them out, and downloads those that it needs.
#[cfg(feature = "serving")]
#[derive(Clone, Copy)]
struct Files {
    rules: Rules,
    network: Option<&'static [u8]>,
    book: Option<&'static str>,
    solved: &'static [(SolvedSet, &'static str)],
}

/// The text of each of these solved sets, for the rule set of this name.
#[cfg(feature = "serving")]
macro_rules! solved {
    ($rules:literal) => {
        solved!($rules: Tuning "tuning", HeldOut "held-out", FullTuning "full-tuning", FullHeldOut "full-held-out")
    };
    ($rules:literal: $($set:ident $name:literal),*) => {
        &[$((SolvedSet::$set, include_str!(concat!("../solved/", $rules, "-", $name, ".jsonl")))),*]
    };
}

impl BuiltIn {
    /// The table. It has no wildcard, so a new rule set does not compile until it has a row here.
    // Each place that inlined this would get its own copy of every file.
    #[inline(never)]
    pub fn of(rules: Rules) -> Self {
        match rules {
            Rules::Kalah => Self {
                #[cfg(feature = "serving")]
                files: Files {
                    rules,
                    network: Some(mancala_networks_kalah::KALAH),
                    book: Some(include_str!("../books/kalah.txt")),
                    solved: solved!("kalah"),
                },
                ordering: Some(mancala_networks_kalah::ORDERING),
                table_seeds: Some(TableSeeds { usual: 20, browser: 15 }),
                chances: ChanceFit::new([1.95, 0.545, -0.19, 1.28, 3.11, 0.035, 0.0, 1.0, 0.0, 0.0]),
            },
            Rules::KalahEmptyCapture => Self {
                #[cfg(feature = "serving")]
                files: Files {
                    rules,
                    network: Some(mancala_networks_kalah::EMPTY_CAPTURE),
                    book: Some(include_str!("../books/kalah-empty-capture.txt")),
                    solved: solved!("kalah-empty-capture"),
                },
                ordering: None,
                table_seeds: Some(TableSeeds { usual: 20, browser: 15 }),
                chances: ChanceFit::new([1.63, 0.894, -0.257, 0.69, 2.69, 0.063, 0.0, 1.0, 0.0, 0.0]),
            },
            Rules::Avalanche => Self {
                #[cfg(feature = "serving")]
                files: Files {
                    rules,
                    network: Some(mancala_networks_others::AVALANCHE),
                    book: Some(include_str!("../books/avalanche.txt")),
                    solved: solved!("avalanche"),
                },
                ordering: None,
                table_seeds: Some(TableSeeds { usual: 16, browser: 14 }),
                chances: ChanceFit::new([11.4, 0.353, -0.253, 0.686, 4.66, 0.049, 0.0, 1.0, 0.0, 0.0]),
            },
            Rules::Oware => Self {
                #[cfg(feature = "serving")]
                files: Files {
                    rules,
                    network: Some(mancala_networks_others::OWARE),
                    book: None,
                    solved: solved!("oware": Tuning "tuning", HeldOut "held-out"),
                },
                ordering: None,
                table_seeds: Some(TableSeeds { usual: 18, browser: 9 }),
                chances: ChanceFit::new([2.91, 0.586, -0.1, 0.406, 3.38, 0.019, 1.63, 1.1, 6.6, -0.36]),
            },
            Rules::Toguz => Self {
                #[cfg(feature = "serving")]
                files: Files { rules, network: Some(mancala_networks_toguz::TOGUZ), book: None, solved: &[] },
                ordering: None,
                table_seeds: None,
                chances: ChanceFit::new([0.5, 1.9, -0.109, -0.375, 7.31, 0.009, 24.9, 0.9, 17.4, 0.9]),
            },
            Rules::Mangala => Self {
                #[cfg(feature = "serving")]
                files: Files {
                    rules,
                    network: Some(mancala_networks_others::MANGALA),
                    book: Some(include_str!("../books/mangala.txt")),
                    solved: solved!("mangala"),
                },
                ordering: None,
                table_seeds: Some(TableSeeds { usual: 20, browser: 15 }),
                chances: ChanceFit::new([3.47, 0.695, -0.122, 0.25, 6.27, 0.019, 6.63, 1.03, 1.19, 0.0]),
            },
            Rules::Bestemshe => Self {
                #[cfg(feature = "serving")]
                files: Files {
                    rules,
                    network: Some(mancala_networks_toguz::BESTEMSHE),
                    book: None,
                    solved: &[],
                },
                ordering: None,
                table_seeds: None,
                chances: ChanceFit::new([1.09, 1.78, -0.228, -1.28, 6.25, 0.013, 0.688, 0.016, 34.4, 0.0]),
            },
        }
    }
}

#[expect(clippy::missing_panics_doc, reason = "tests open every built-in file")]
impl BuiltIn {
    /// The network that orders the solver's moves, if the rule set has one.
    pub fn ordering(self) -> Option<OrderingNetwork> {
        let network = Network::from_bytes(self.ordering?).expect("the built-in network is whole");
        Some(OrderingNetwork::new(&network).expect("the built-in network is dense, of width 32"))
    }

    /// Whether [`BuiltIn::network`] has a network to give.
    #[cfg(feature = "serving")]
    pub fn has_network(self) -> bool {
        self.files.network.is_some()
    }

    /// The network that plays. A new rule set has none until one has been trained for it.
    #[cfg(feature = "serving")]
    pub fn network(self) -> Result<Network, NetworkError> {
        Network::from_bytes(self.files.network.ok_or(NetworkError::NotBuiltIn(self.files.rules))?)
    }

    /// The proven openings, if the rule set has any. examples/books.rs makes them.
    #[cfg(feature = "serving")]
    pub fn book(self) -> Option<Arc<Book>> {
        static BOOKS: [OnceLock<Arc<Book>>; Rules::ALL.len()] = [const { OnceLock::new() }; _];
        let (text, rules) = (self.files.book?, self.files.rules);
        let read = || Arc::new(Book::read(text, rules).expect("the built-in book is whole"));
        Some(BOOKS[rules as usize].get_or_init(read).clone())
    }

    /// The positions of a solved set, if the rule set has that set.
    #[cfg(feature = "serving")]
    pub fn solved(self, set: SolvedSet) -> Option<Vec<Solved>> {
        let (_, text) = self.files.solved.iter().find(|(own, _)| *own == set)?;
        let read = |line| Solved::read(line, self.files.rules).expect("the built-in set is whole");
        Some(text.lines().map(read).collect())
    }
}
