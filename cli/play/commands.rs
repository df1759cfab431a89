//! What a person can type during a game.

use std::{path::PathBuf, time::Duration};

use anyhow::Result;
use mancala_engine::{Game, Move};
use mancala_player::{Analysis, Review};

use super::Session;
use crate::{error::bad, games, review, show};

const HELP: &str = "\
Type the number of one of your pits to sow it.
Other commands:
  hint        suggest a move          save FILE   save the game
  undo        take your move back     load FILE   go on with a saved game
  review      find the mistakes       level N     change the strength, 1 to 8
  new         start again             quit";
const REVIEW_TIME: Duration = Duration::from_secs(10);

#[derive(PartialEq, Eq)]
pub enum Next {
    Ask,
    Play,
    Leave,
}

impl Session<'_> {
    /// An error that is bad input leaves the game as it was.
    pub(super) fn obey(&mut self, line: &str) -> Result<Next> {
        let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let rest = rest.trim().trim_matches(['"', '\'']);
        match word.to_lowercase().as_str() {
            "" => {}
            "quit" | "q" | "exit" => return Ok(Next::Leave),
            "help" | "?" | "rules" => {
                show(format_args!("{}\n\n{HELP}", self.game.rules().text().join("\n")))?
            }
            "hint" | "h" => {
                self.take_table()?;
                show(hint(&self.analyst.analyse_game(&self.game)?))?;
            }
            "review" => {
                self.take_table()?;
                show(review::describe(
                    &self.game,
                    &Review::new(&mut self.analyst, &self.game, Some(REVIEW_TIME))?,
                ))?;
            }
            "level" => {
                self.level = rest.parse().map_err(|error: String| bad(error))?;
                show(format_args!("The engine now plays at {}.", self.level))?;
            }
            "save" => self.save(rest)?,
            "undo" | "u" => return self.undo(),
            "new" => return self.replace(Game::new(self.game.positions()[0]), None),
            "load" if rest.is_empty() || rest == "-" => {
                return Err(bad("name the file, as in: load game.txt"));
            }
            "load" => return self.replace(games::read_one(rest.as_ref())?, Some(rest.into())),
            _ => {
                let mv: Move =
                    line.parse().map_err(|error| bad(format!("{error}; help lists the commands")))?;
                // Moves that come from a file may outlast the game.
                return if self.game.position().final_score().is_some() {
                    Ok(Next::Leave)
                } else {
                    self.play(mv).map(|()| Next::Play)
                };
            }
        }
        Ok(Next::Ask)
    }

    fn undo(&mut self) -> Result<Next> {
        let last = self.game.history().rposition(|(position, _)| self.args.side.play(position.mover()));
        self.game.truncate(last.ok_or_else(|| bad("There is no move of yours to take back."))?);
        Ok(Next::Play)
    }

    fn replace(&mut self, game: Game, file: Option<PathBuf>) -> Result<Next> {
        if let Some(kept) = &self.args.save {
            return Err(bad(format!(
                "that would replace the game in {}; quit and start again",
                kept.display()
            )));
        }
        if game.rules() != self.game.rules() {
            return Err(bad(format!(
                "that game has the rules {}; quit, and open it with --load",
                game.rules()
            )));
        }
        (self.game, self.file) = (game, file);
        Ok(Next::Play)
    }

    fn save(&mut self, name: &str) -> Result<()> {
        let path = if name.is_empty() { self.file.clone() } else { Some(name.into()) };
        let path = path.ok_or_else(|| bad("name the file, as in: save game.txt"))?;
        if self.file.as_ref() != Some(&path) {
            games::check_new(&path)?;
        }
        games::write(&path, &[self.record()]).map_err(|error| bad(format!("{error:#}")))?;
        show(format_args!("Saved to {}.", path.display()))?;
        self.file = Some(path);
        Ok(())
    }
}

fn hint(analysis: &Analysis) -> String {
    let Some(best) = analysis.best_move() else { return "The game is over.".into() };
    let pits = analysis.turn.iter().map(Move::to_string).collect::<Vec<_>>().join(", then ");
    match best.margin {
        Some(margin) if best.proven => {
            format!("Try pit {pits}: with perfect play your final margin is {margin:+.0}.")
        }
        Some(margin) => format!("Try pit {pits}: your final margin should be about {margin:+.0}."),
        None => format!("Try pit {pits}."),
    }
}
