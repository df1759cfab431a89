//! Files of games.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use anyhow::{Context, Result};
use mancala_engine::Game;
use mancala_models::internal::write_whole;

use crate::{
    error::bad,
    options::{Common, noted},
};

const MAX_BYTES: u64 = 64 << 20;

/// The games of a file, or of standard input for `-`. Where their tags are silent, the options hold.
pub fn read(path: &Path, common: &Common) -> Result<Vec<Game>> {
    let read = || -> Result<Vec<Game>> {
        let reader: Box<dyn Read> =
            if path == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
        let mut bytes = Vec::new();
        anyhow::ensure!(
            reader.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 <= MAX_BYTES,
            "it is larger than 64 MiB"
        );
        Ok(noted(Game::read_all(&String::from_utf8_lossy(&bytes), common.rules, common.seeds_per_pit())?))
    };
    read().map_err(|error| bad(format!("{}: {error}", path.display())))
}

pub fn read_one(path: &Path, common: &Common) -> Result<Game> {
    <[Game; 1]>::try_from(read(path, common)?)
        .map(|[game]| game)
        .map_err(|games| bad(format!("{} holds {} games, not one", path.display(), games.len())))
}

/// A game's text for a file of this name. It is in Aualé's form if the name ends in `.ogn`.
fn text(path: &Path, game: &Game) -> Result<String> {
    if !is_ogn(path) {
        return Ok(game.to_string());
    }
    game.to_ogn()
        .ok_or_else(|| bad(format!("an .ogn file holds Oware, not {}; name another file", game.rules())))
}

fn is_ogn(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ogn"))
}

/// Refuses, before any game is played, a file that is there already, has no folder to be in, or cannot hold so
/// many games like this one.
pub fn check_new(path: &Path, like: &Game, games: usize) -> Result<()> {
    text(path, like)?;
    if is_ogn(path) && games > 1 {
        return Err(bad(format!("an .ogn file holds one game, not {games}; name another file")));
    }
    if path.exists() {
        return Err(bad(format!("{} exists already; name another file", path.display())));
    }
    match path.parent().filter(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
        Some(folder) => Err(bad(format!("there is no folder {}", folder.display()))),
        None => Ok(()),
    }
}

pub fn write(path: &Path, games: &[Game]) -> Result<()> {
    let text = games.iter().map(|game| text(path, game)).collect::<Result<Vec<_>>>()?.join("\n");
    write_whole(path, text.as_bytes()).with_context(|| format!("cannot write {}", path.display()))
}
