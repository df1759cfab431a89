//! What a person can type during a game.

use std::{path::Path, time::Duration};

use anyhow::Result;
use mancala_engine::{Game, GameFault};
use mancala_player::{Analysis, Review};

use super::{session::Session, table::Table};
use crate::{
    cli::{
        board,
        error::bad,
        games::Place,
        output::{show, show_styled},
        review,
    },
    games::GameFile,
};

const HELP: &str = "\
Type one of your pits to sow it, or a whole turn, such as 3-6.
Other commands:
  hint        suggest a move          goto N        look at the game after N moves
  undo        take your move back     back, next    look one move earlier or later
  redo        make it again           go            let the engine move here
  moves       list the moves so far   comment TEXT  add to the last move's comment
  review      find the mistakes       uncomment     delete that comment
  resign      give the game up        save FILE     save the game
  new         start again             load FILE     go on with a saved game
  quit                                level N       change the strength, 1 to 8
A move in place of an earlier one keeps the old moves as a variation.";
const REVIEW_TIME: Duration = Duration::from_secs(10);

/// What follows a command.
#[derive(PartialEq, Eq)]
pub enum Next {
    Ask,
    /// The engine moves if it is to, and the board is drawn.
    Play,
    Leave,
}

impl Session {
    /// An error that is bad input leaves the game as it was.
    pub fn obey(&mut self, line: &str) -> Result<Next> {
        let (word, text) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let rest = unquoted(text);
        let (is_engines_turn, depth) = (self.is_engines_turn(), self.table.game[self.table.here].depth());
        let table = &mut self.table;
        match word.to_lowercase().as_str() {
            "" | "go" if is_engines_turn => return Ok(self.let_engine_move()),
            "" => {}
            "go" => return Err(bad("It is not the engine's turn.")),
            "quit" | "q" | "exit" => return Ok(Next::Leave),
            "help" | "?" | "rules" => {
                show(format_args!("{}\n\n{HELP}", table.game.rules().text().join("\n")))?
            }
            "hint" | "h" => {
                let game = table.so_far();
                show(hint(&self.engine.analyst_for(&game, self.budget)?.analyse_game(&game)?))?;
            }
            "review" => {
                let analyst = self.engine.analyst_for(&table.game, self.budget)?;
                show_styled(review::describe(
                    &table.game,
                    &Review::new(analyst, &table.game, Some(REVIEW_TIME))?,
                    None,
                ))?;
            }
            "level" => {
                self.level = rest.parse().map_err(bad)?;
                show(format_args!("The engine now plays at {}.", self.level))?;
            }
            "goto" => return table.go_to(rest.parse().map_err(bad)?).map(|()| Next::Play),
            "next" => return table.go_to(Place::Moves(depth + 1)).map(|()| Next::Play),
            "back" => return table.go_to(Place::Moves(depth.saturating_sub(1))).map(|()| Next::Play),
            "comment" if rest.is_empty() && table.game[table.here].notes().is_empty() => {
                return Err(bad("There is no comment here; add one as in: comment a strong move"));
            }
            "comment" if rest.is_empty() => table.show_notes()?,
            "comment" => self.comment(Some(rest))?,
            "uncomment" => self.comment(None)?,
            "undo" | "u" => return table.undo(|side| self.people.play(side)).map(|()| Next::Play),
            "redo" => return table.redo().and_then(|()| self.keep()).map(|()| Next::Play),
            "moves" | "list" if table.game.moves().is_empty() => {
                show(format!("No move has been made. {}", table.game.move_list()).trim_end())?;
            }
            "moves" | "list" => show(table.game.move_list())?,
            "resign" => self.resign()?,
            "save" => self.save(rest)?,
            "load" => return self.load(text),
            "new" => {
                let start = table.game.positions()[0];
                self.replace(Table::new(Game::new(start)))?;
                self.name_engine();
                return Ok(Next::Play);
            }
            _ => return self.enter(line),
        }
        Ok(Next::Ask)
    }

    fn let_engine_move(&mut self) -> Next {
        self.table.is_looking = false;
        Next::Play
    }

    /// Makes all the moves of a line, or none.
    fn enter(&mut self, line: &str) -> Result<Next> {
        let mut trial = self.table.game.up_to(self.table.here);
        let (made, read) = (trial.moves().len(), trial.read_moves(line));
        let has_moves = trial.moves().len() > made
            || read.as_ref().is_err_and(|error| matches!(error.fault, GameFault::Move(..)));
        // Moves that come from a file may outlast the game.
        if has_moves && self.table.is_over() {
            return Ok(Next::Leave);
        }
        if has_moves && self.is_engines_turn() {
            show(format_args!("It is the engine's turn, so it moves, and {line} is not played."))?;
            return Ok(self.let_engine_move());
        }
        if trial.history().skip(made).any(|(position, _)| !self.people.play(position.mover())) {
            return Err(bad("Your turn ends before the last of those moves, so none was made."));
        }
        read.map_err(|error| match error.fault {
            GameFault::Move(1, fault) => bad(fault),
            fault @ GameFault::NotAMove(..) => bad(format!("{fault}; help lists the commands")),
            fault => bad(fault),
        })?;
        if !has_moves {
            return Err(bad(format!("{line:?} makes no move; help lists the commands")));
        }
        if trial.nodes().count() > trial.line().len() {
            return Err(bad("To add a variation, go back with undo or goto, and make its moves."));
        }
        for (&mv, &typed) in trial.moves()[made..].iter().zip(&trial.line()[made + 1..]) {
            self.play(mv)?;
            let (notes, typed) = (self.table.game.notes_mut(self.table.here), trial[typed].notes());
            notes.add_comment(&format!("{} {}", typed.opening(), typed.comment()));
            notes.set_marks(&[notes.marks(), typed.marks()].concat().join(" "))?;
        }
        self.keep().map(|()| Next::Play)
    }

    /// Adds to the comment on the move that led to the board, or deletes that comment.
    fn comment(&mut self, text: Option<&str>) -> Result<()> {
        let notes = self.table.game.notes_mut(self.table.here);
        match text {
            Some(text) => notes.add_comment(text),
            None => notes.set_comment(""),
        }
        show(if text.is_some() {
            format!("Comment: {}", notes.comment())
        } else {
            "The comment is deleted.".into()
        })?;
        self.keep()
    }

    fn resign(&mut self) -> Result<()> {
        let (mover, table) = (self.table.game.position().mover(), &mut self.table);
        if table.game.result().is_some() || table.game.is_broken_off() {
            return Err(bad("The game is over already."));
        }
        let loser = if self.people.play(mover) { mover } else { mover.opponent() };
        table.game.concede(loser, &format!("{loser} resigns"));
        (table.here, table.undone, table.is_resigned) = (table.game.end(), Vec::new(), true);
        show(format_args!("{loser} resigns, and {} wins.", loser.opponent()))?;
        self.keep()
    }

    fn load(&mut self, text: &str) -> Result<Next> {
        let (name, number) = match text.rsplit_once(" --game ") {
            Some((name, number)) => {
                (name, Some(number.trim().parse().map_err(|_| bad("games are counted from 1"))?))
            }
            None => (text, None),
        };
        if ["", "-"].contains(&unquoted(name)) {
            return Err(bad("name the file, as in: load game.txt"));
        }
        self.replace(Table::load(Path::new(unquoted(name)), number, &self.common)?)?;
        self.table.introduce().map(|()| Next::Play)
    }

    fn replace(&mut self, table: Table) -> Result<()> {
        if let Some(kept) = &self.kept {
            return Err(bad(format!(
                "that would replace the game in {}; quit and start again",
                kept.path().display()
            )));
        }
        self.table = table;
        Ok(())
    }

    /// With no name, this writes the file that the game was last saved to or loaded from.
    fn save(&mut self, name: &str) -> Result<()> {
        let Table { game, file, .. } = &mut self.table;
        let is_meant = |file: &&mut GameFile| name.is_empty() || file.path() == Path::new(name);
        let path = match file.as_mut().filter(is_meant).or(self.kept.as_mut().filter(is_meant)) {
            Some(file) => file.save(game).map(|()| file.path().to_owned()).map_err(bad)?,
            None if name.is_empty() => return Err(bad("name the file, as in: save game.txt")),
            None => {
                let mut new = GameFile::new(Path::new(name), game)?;
                new.save(game).map_err(bad)?;
                file.insert(new).path().to_owned()
            }
        };
        Ok(show(format_args!("Saved to {}.", path.display()))?)
    }
}

/// A text without the spaces around it, and without quotes that enclose all of it.
fn unquoted(text: &str) -> &str {
    let text = text.trim();
    let inside =
        |quote| text.strip_prefix(quote)?.strip_suffix(quote).filter(|inside| !inside.contains(quote));
    inside('"').or(inside('\'')).unwrap_or(text)
}

fn hint(analysis: &Analysis) -> String {
    let Some(best) = analysis.best_move() else { return "The game is over.".into() };
    let pits = board::names(analysis.position, &analysis.turn).join(", then ");
    // A name such as 76 stands for a move, and not for a pit.
    let pits = if analysis.position.rules().names_last_pit() { pits } else { format!("pit {pits}") };
    match best.margin {
        Some(margin) if best.proven => {
            format!("Try {pits}: with perfect play your final margin is {margin:+.0}.")
        }
        Some(margin) => format!("Try {pits}: your final margin should be about {margin:+.0}."),
        None => format!("Try {pits}."),
    }
}
