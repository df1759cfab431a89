//! CUDA's libraries and headers, from the system or from NVIDIA's wheels in the cache folder.

use std::path::PathBuf;

use super::{
    library::{alias, is_cut_off, libraries_in},
    wheels,
};
use crate::cache_folder;

/// One of NVIDIA's libraries. Loading a library runs its code, so only this module can name one.
#[derive(Clone, Copy)]
pub struct Library {
    file: &'static str,
    /// The wheel that has it.
    pub wheel: &'static str,
}

/// What ONNX Runtime's CUDA provider loads, each after those that it needs.
pub const LIBRARIES: &[Library] = if cfg!(windows) {
    &[
        Library { file: "cudart64_13.dll", wheel: "nvidia-cuda-runtime" },
        Library { file: "cublasLt64_13.dll", wheel: "nvidia-cublas" },
        Library { file: "cublas64_13.dll", wheel: "nvidia-cublas" },
        Library { file: "cudnn64_9.dll", wheel: "nvidia-cudnn-cu13" },
    ]
} else {
    &[
        Library { file: "libcudart.so.13", wheel: "nvidia-cuda-runtime" },
        Library { file: "libcublasLt.so.13", wheel: "nvidia-cublas" },
        Library { file: "libcublas.so.13", wheel: "nvidia-cublas" },
        Library { file: "libcurand.so.10", wheel: "nvidia-curand" },
        Library { file: "libcudnn.so.9", wheel: "nvidia-cudnn-cu13" },
    ]
};

/// What training needs as well.
pub const COMPILER: Library = Library {
    file: if cfg!(windows) { "nvrtc64_130_0.dll" } else { "libnvrtc.so.13" },
    wheel: "nvidia-cuda-nvrtc",
};

/// The names that cudarc tries first. A system's toolkit of any version has them, and the wheels do not.
const UNVERSIONED: [&str; 2] = ["libcublasLt.so", "libnvrtc.so"];

#[cfg(test)]
pub(super) const ABSENT: Library = Library { file: "libabsent.so.13", wheel: "nvidia-absent" };

/// CUDA 13.0, since a driver refuses kernels from a newer compiler than itself.
const WHEELS: [&str; 7] = [
    "nvidia-cuda-runtime==13.0.96",
    "nvidia-cuda-nvrtc==13.0.88",
    "nvidia-cuda-crt==13.0.88",
    "nvidia-cuda-cccl==13.0.85",
    "nvidia-cublas==13.1.0.3",
    "nvidia-curand==10.4.0.35",
    "nvidia-cudnn-cu13==9.19.0.56",
];

fn folder() -> PathBuf {
    cache_folder().join("cuda-13.0")
}

/// The folder with `include` and `lib`, if the wheels are installed.
pub fn installed_cuda() -> Option<PathBuf> {
    Some(folder().join("cu13")).filter(|toolkit| toolkit.is_dir())
}

fn library_folders() -> [PathBuf; 2] {
    ["cu13", "cudnn"].map(|part| folder().join(part).join("lib"))
}

/// A library opens others of these by itself, so one that is cut off spoils them all.
fn is_whole() -> bool {
    let mut libraries = library_folders().into_iter().flat_map(|folder| libraries_in(&folder));
    installed_cuda().is_some() && !libraries.any(|path| is_cut_off(&path))
}

/// Installs them, unless they are there and whole.
pub fn install_cuda(note: &dyn Fn(&str)) -> Result<(), String> {
    if !cfg!(target_os = "linux") {
        return Err("CUDA can be installed in this way only on Linux".into());
    }
    if !is_whole() {
        note(&format!("installing NVIDIA's wheels, about 1.5 GB, into {}", folder().display()));
    }
    let installed = wheels::install(&WHEELS, "nvidia", &folder(), is_whole);
    installed.map_err(|cause| format!("cannot install CUDA into {}: {cause}", folder().display()))
}

impl Library {
    /// Its file's name.
    pub fn file(self) -> &'static str {
        self.file
    }

    /// Loads it for the life of the process, after which others find it by name. The wheels' comes first,
    /// so that their versions stay together. Returns the name or the path that loaded.
    pub fn load(self) -> Option<PathBuf> {
        let folders = if is_whole() { library_folders().into() } else { Vec::new() };
        let load = |file: &str| {
            // SAFETY: these are NVIDIA's libraries, and they are never unloaded.
            let loads =
                |path: &PathBuf| unsafe { libloading::Library::new(path) }.map(std::mem::forget).is_ok();
            folders.iter().map(|folder| folder.join(file)).chain([file.into()]).find(loads)
        };
        if self.file == COMPILER.file {
            // NVRTC opens this by name when it first compiles, and does not look beside itself.
            load("libnvrtc-builtins.so.13.0");
        }
        let path = load(self.file)?;
        if let Some(name) = self.file.strip_suffix(".13").filter(|name| UNVERSIONED.contains(name)) {
            // If this fails, cudarc searches as it would have.
            let _ = alias(name, self.file);
        }
        Some(path)
    }
}
