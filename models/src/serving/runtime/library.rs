//! Shared libraries as files, and whether one is whole.

use std::{
    env::consts::DLL_SUFFIX,
    fs::{self, File},
    path::{Path, PathBuf},
};

use object::{FileKind, Object, ObjectSegment, ReadCache};

/// The libraries in a folder, which may be missing.
pub fn libraries_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter(|entry| entry.file_name().to_string_lossy().contains(DLL_SUFFIX)).map(|entry| entry.path())
}

/// Whether a file is not all that its headers describe. The loader would map it, and the process would die of SIGBUS.
pub fn is_cut_off(path: &Path) -> bool {
    let Ok((length, file)) = File::open(path).and_then(|file| Ok((file.metadata()?.len(), file))) else {
        return false;
    };
    let data = ReadCache::new(file);
    if matches!(FileKind::parse(&data), Ok(FileKind::MachOFat32 | FileKind::MachOFat64)) {
        return false;
    }
    let fits = |(start, size): (u64, u64)| start.saturating_add(size) <= length;
    !object::File::parse(&data)
        .is_ok_and(|library| library.segments().all(|segment| fits(segment.file_range())))
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_library_is_cut_off_at_any_shorter_length() {
        let (whole, file) = (fs::read("/bin/sh").unwrap(), tempfile::NamedTempFile::new().unwrap());
        for length in [whole.len(), whole.len() - 1, whole.len() / 2, 4096, 20, 0] {
            fs::write(&file, &whole[..length]).unwrap();
            assert_eq!(is_cut_off(file.path()), length < whole.len(), "{length}");
        }
    }
}
