//! Games as text, in the manner of chess's PGN. docs/formats.md defines it.

use std::{fmt, str::FromStr};

use crate::{Game, Position, Side};

const VERSION: u32 = 1;
const LINE_LENGTH: usize = 72;

/// Text that is not a game. Its message names the line.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ParseGameError(String);

impl fmt::Display for Game {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "[Version \"{VERSION}\"]\n[Rules \"{}\"]", self.rules())?;
        for (side, name) in [Side::South, Side::North].iter().zip(&self.players) {
            if !name.is_empty() {
                writeln!(f, "[{side} \"{}\"]", name.replace(char::is_control, " "))?;
            }
        }
        let start = self.positions()[0];
        writeln!(f, "[From \"{start}\"]")?;
        if let Some([south, north]) = self.position().final_score() {
            writeln!(f, "[Result \"{south}-{north}\"]")?;
        }
        if !self.termination.is_empty() {
            writeln!(f, "[Termination \"{}\"]", self.termination.replace(char::is_control, " "))?;
        }
        let (mut line, mut round, mut last_mover) = (String::new(), 0, None);
        for (position, mv) in self.history() {
            if last_mover.replace(position.mover()) == Some(position.mover()) {
                line.push('-');
            } else if position.mover() == start.mover() {
                if line.len() > LINE_LENGTH {
                    write!(f, "\n{}", std::mem::take(&mut line).trim())?;
                }
                round += 1;
                line = format!("{line}  {round}. ");
            } else {
                line.push(' ');
            }
            line += &mv.to_string();
        }
        writeln!(f, "\n{}", line.trim())
    }
}

impl FromStr for Game {
    type Err = ParseGameError;

    fn from_str(text: &str) -> Result<Self, ParseGameError> {
        <[Self; 1]>::try_from(Self::parse_all(text)?)
            .map(|[game]| game)
            .map_err(|games| ParseGameError(format!("it holds {} games, not one", games.len())))
    }
}

impl Game {
    /// Reads one game or more, such as a match's. Tags and round numbers may be left out.
    pub fn parse_all(text: &str) -> Result<Vec<Self>, ParseGameError> {
        let mut reader = Reader::default();
        for (number, line) in (1..).zip(text.replace("\r\n", "\n").split(['\n', '\r'])) {
            reader
                .read(line.trim_start_matches('\u{feff}').trim())
                .map_err(|cause| ParseGameError(format!("line {number}: {cause}")))?;
        }
        if reader.games.is_empty() {
            Err(ParseGameError("it holds no game".into()))
        } else {
            Ok(reader.games)
        }
    }
}

type Cause = Box<dyn std::error::Error>;

#[derive(Default)]
struct Reader {
    games: Vec<Game>,
    /// The tags of the last game. One that comes again begins the next.
    tags: Vec<String>,
}

impl Reader {
    fn read(&mut self, line: &str) -> Result<(), Cause> {
        if line.contains('\0') {
            return Err("it is not plain text; save the file as UTF-8".into());
        }
        match line.strip_prefix('[') {
            Some(tag) => self.tag(tag.strip_suffix(']').ok_or("a tag must end with ]")?.trim()),
            None => self.moves(line.split('#').next().unwrap_or_default()),
        }
    }

    fn tag(&mut self, tag: &str) -> Result<(), Cause> {
        let (name, value) = tag.split_once(char::is_whitespace).unwrap_or((tag, ""));
        let (name, value) = (name.to_lowercase(), value.trim());
        let quoted = value.strip_prefix(['"', '“']).and_then(|rest| rest.strip_suffix(['"', '”']));
        let value = quoted.unwrap_or(value);
        let begins =
            self.tags.contains(&name) || self.games.last().is_some_and(|game| !game.moves().is_empty());
        if begins {
            self.tags.clear();
        }
        let game = self.game(begins)?;
        let (mut rules, mut start) = (game.rules(), game.position());
        let (mut players, mut termination) =
            (std::mem::take(&mut game.players), std::mem::take(&mut game.termination));
        match name.as_str() {
            "version" => match value.trim().parse() {
                Ok(VERSION) => {}
                Ok(2..) => return Err(format!("version {value} needs a newer release of mancala").into()),
                _ => return Err(format!("{value:?} is not a version").into()),
            },
            "rules" => rules = value.parse()?,
            "from" => start = value.parse().map_err(|error| format!("bad position: {error}"))?,
            "south" => value.clone_into(&mut players[0]),
            "north" => value.clone_into(&mut players[1]),
            "termination" => value.clone_into(&mut termination),
            _ => {}
        }
        *game = Game::new(start.under(rules));
        (game.players, game.termination) = (players, termination);
        self.tags.push(name);
        Ok(())
    }

    fn moves(&mut self, line: &str) -> Result<(), Cause> {
        let words = line.split(|c: char| c.is_whitespace() || ",;-–\"".contains(c));
        for word in words.map(without_round_number).filter(|word| !word.is_empty()) {
            let game = self.game(false)?;
            let number = game.moves().len() + 1;
            game.try_play(word.parse()?).map_err(|error| format!("move {number}: {error}"))?;
        }
        Ok(())
    }

    fn game(&mut self, begins: bool) -> Result<&mut Game, Cause> {
        if begins || self.games.is_empty() {
            self.games.push(Game::new(Position::start(4)?));
        }
        let last = self.games.len() - 1;
        Ok(&mut self.games[last])
    }
}

fn without_round_number(word: &str) -> &str {
    match word.split_once('.') {
        Some((round, rest)) if round.parse::<u32>().is_ok() => rest,
        _ => word,
    }
}
