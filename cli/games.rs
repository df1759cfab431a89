//! Files of games.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use anyhow::{Context, Result};
use mancala_engine::Game;
use mancala_models::internal::write_whole;

use crate::error::bad;

const MAX_BYTES: u64 = 64 << 20;

/// The games of a file, or of standard input for `-`.
pub fn read(path: &Path) -> Result<Vec<Game>> {
    let read = || -> Result<Vec<Game>> {
        let reader: Box<dyn Read> =
            if path == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
        let mut bytes = Vec::new();
        anyhow::ensure!(
            reader.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 <= MAX_BYTES,
            "it is larger than 64 MiB"
        );
        Ok(Game::parse_all(&String::from_utf8_lossy(&bytes))?)
    };
    read().map_err(|error| bad(format!("{}: {error}", path.display())))
}

pub fn read_one(path: &Path) -> Result<Game> {
    <[Game; 1]>::try_from(read(path)?)
        .map(|[game]| game)
        .map_err(|games| bad(format!("{} holds {} games, not one", path.display(), games.len())))
}

/// Refuses, before any game is played, a file that is there already or that has no folder to be in.
pub fn check_new(path: &Path) -> Result<()> {
    if path.exists() {
        return Err(bad(format!("{} exists already; name another file", path.display())));
    }
    match path.parent().filter(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
        Some(folder) => Err(bad(format!("there is no folder {}", folder.display()))),
        None => Ok(()),
    }
}

pub fn write(path: &Path, games: &[Game]) -> Result<()> {
    let text = games.iter().map(Game::to_string).collect::<Vec<_>>().join("\n");
    write_whole(path, text.as_bytes()).with_context(|| format!("cannot write {}", path.display()))
}
