//! Where files go, and how they are written. Only `cache_folder` is a stable interface.

use std::{
    env, fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use safetensors::tensor::TensorView;

/// The folder for ONNX Runtime and endgame tables: `MANCALA_CACHE` if it is set, otherwise the user's own.
pub fn cache_folder() -> PathBuf {
    let of_user =
        || directories::BaseDirs::new().map_or_else(env::temp_dir, |dirs| dirs.cache_dir().to_owned());
    path_from_env("MANCALA_CACHE").unwrap_or_else(|| of_user().join("mancala"))
}

pub(crate) fn path_from_env(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|path| !path.is_empty()).map(PathBuf::from)
}

/// Replaces a file so that a crash leaves either the old contents or the new.
pub fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let partial = path.with_added_extension("partial");
    let write = || {
        let mut file = fs::File::create(&partial)?;
        file.write_all(bytes)?;
        file.sync_all()?;
        fs::rename(&partial, path)
    };
    write().inspect_err(|_| drop(fs::remove_file(&partial)))
}

/// The contents of a safetensors file. The same tensors and metadata always give the same bytes.
pub fn safetensors_bytes<'a>(
    tensors: impl IntoIterator<Item = (&'a str, TensorView<'a>)>,
    metadata: impl IntoIterator<Item = (&'a str, String)>,
) -> Vec<u8> {
    let metadata = metadata.into_iter().map(|(key, value)| (key.to_owned(), value)).collect();
    let mut bytes = safetensors::serialize(tensors, Some(metadata)).expect("the header is small");
    // The library writes the metadata in the order of a hash map.
    let (length, rest) = bytes.split_first_chunk_mut().expect("the header's length comes first");
    let header = &mut rest[..u64::from_le_bytes(*length) as usize];
    let mut fields: serde_json::Value = serde_json::from_slice(header).expect("the header is JSON");
    fields.sort_all_objects();
    serde_json::to_writer(header, &fields).expect("it is as long as before");
    bytes
}
