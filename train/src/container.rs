//! What checkpoints and sample shards share: numbered, versioned, checksummed safetensors files.

use std::{
    collections::HashMap,
    fmt::Display,
    fs, io,
    path::{Path, PathBuf},
};

use mancala_models::internal::{safetensors_bytes, write_whole};
use safetensors::{SafeTensors, tensor::TensorView};

use crate::TrainError;

pub struct Format {
    pub name: &'static str,
    pub version: u32,
}

impl Format {
    pub fn to_bytes(&self, tensors: Vec<(&str, TensorView)>, more: Vec<(&str, String)>) -> Vec<u8> {
        let own = [
            ("format", self.name.into()),
            ("version", self.version.to_string()),
            ("crc32", checksum(&tensors)),
        ];
        safetensors_bytes(tensors, own.into_iter().chain(more))
    }

    /// The tensors and the metadata. `damaged` words the error for a file that is not whole.
    pub fn open<'a>(
        &self,
        bytes: &'a [u8],
        damaged: &dyn Fn(&dyn Display) -> String,
    ) -> Result<(SafeTensors<'a>, HashMap<String, String>), String> {
        let (_, header) = SafeTensors::read_metadata(bytes).map_err(|error| damaged(&error))?;
        let metadata = header.metadata().clone().unwrap_or_default();
        let field = |key: &str| metadata.get(key).map_or("", String::as_str);
        match field("version").parse::<u32>().ok().filter(|_| field("format") == self.name) {
            Some(version) if version == self.version => {}
            Some(newer) if newer > self.version => {
                return Err(format!("its version, {newer}, needs a newer release of mancala"));
            }
            _ => return Err(damaged(&format!("it is not a {} file", self.name))),
        }
        let file = SafeTensors::deserialize(bytes).map_err(|error| damaged(&error))?;
        if field("crc32") != checksum(&file.iter().collect::<Vec<_>>()) {
            return Err(damaged(&"its checksum is wrong"));
        }
        Ok((file, metadata))
    }
}

/// Of the tensors' data, in the order of their names.
fn checksum(tensors: &[(&str, TensorView)]) -> String {
    let (mut sorted, mut hasher) = (Vec::from_iter(tensors), crc32fast::Hasher::new());
    sorted.sort_by_key(|(name, _)| *name);
    for (_, tensor) in sorted {
        hasher.update(tensor.data());
    }
    format!("{:08x}", hasher.finalize())
}

/// The files `PREFIX<number>.safetensors` of a folder, which may be missing, by their numbers.
pub fn numbered(folder: &Path, prefix: &str) -> Result<Vec<(u64, PathBuf)>, TrainError> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.map_err(TrainError::file(folder))?,
    };
    let number = |name: &str| name.strip_prefix(prefix)?.strip_suffix(".safetensors")?.parse().ok();
    let mut files: Vec<_> = entries
        .flatten()
        .filter_map(|entry| Some((number(entry.file_name().to_str()?)?, entry.path())))
        .collect();
    files.sort();
    Ok(files)
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<(), TrainError> {
    write_whole(path, bytes).map_err(TrainError::file(path))
}
