//! The opening books that are built in. examples/books.rs makes them.

use std::sync::{Arc, OnceLock};

use mancala_engine::Rules;
use mancala_solver::Book;

/// The built-in book, for the rules that have one.
#[expect(clippy::missing_panics_doc, reason = "a test opens the built-in files")]
pub fn shipped_book(rules: Rules) -> Option<Arc<Book>> {
    static BOOKS: [OnceLock<Arc<Book>>; Rules::ALL.len()] = [const { OnceLock::new() }; _];
    let text = match rules {
        Rules::Kalah => include_str!("../books/kalah.txt"),
        Rules::KalahEmptyCapture => include_str!("../books/kalah-empty-capture.txt"),
        Rules::Avalanche => include_str!("../books/avalanche.txt"),
        _ => return None,
    };
    let read = || Arc::new(Book::read(text, rules).expect("the built-in book is whole"));
    Some(BOOKS[rules as usize].get_or_init(read).clone())
}
