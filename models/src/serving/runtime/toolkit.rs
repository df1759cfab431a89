//! CUDA's libraries and headers, from the system or from NVIDIA's wheels in the cache folder.

use std::path::PathBuf;

use super::wheels;
use crate::cache_folder;

/// What ONNX Runtime's CUDA provider loads, each after those that it needs, and the wheel that has each.
pub const LIBRARIES: &[(&str, &str)] = if cfg!(windows) {
    &[
        ("cudart64_13.dll", "nvidia-cuda-runtime"),
        ("cublasLt64_13.dll", "nvidia-cublas"),
        ("cublas64_13.dll", "nvidia-cublas"),
        ("cudnn64_9.dll", "nvidia-cudnn-cu13"),
    ]
} else {
    &[
        ("libcudart.so.13", "nvidia-cuda-runtime"),
        ("libcublasLt.so.13", "nvidia-cublas"),
        ("libcublas.so.13", "nvidia-cublas"),
        ("libcurand.so.10", "nvidia-curand"),
        ("libcudnn.so.9", "nvidia-cudnn-cu13"),
    ]
};

/// What training needs as well.
pub const COMPILER: (&str, &str) =
    (if cfg!(windows) { "nvrtc64_130_0.dll" } else { "libnvrtc.so.13" }, "nvidia-cuda-nvrtc");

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

/// Installs them, unless they are there.
pub fn install_cuda(note: &dyn Fn(&str)) -> Result<(), String> {
    if !cfg!(target_os = "linux") {
        return Err("CUDA can be installed in this way only on Linux".into());
    }
    if installed_cuda().is_none() {
        note(&format!("installing NVIDIA's wheels, about 1.5 GB, into {}", folder().display()));
    }
    let installed = wheels::install(&WHEELS, "nvidia", &folder(), || installed_cuda().is_some());
    installed.map_err(|cause| format!("cannot install CUDA into {}: {cause}", folder().display()))
}

/// Loads a library for the life of the process, after which others find it by name. The wheels' comes first,
/// so that their versions stay together. Returns the name or the path that loaded.
pub fn load(name: &str) -> Option<PathBuf> {
    let own = ["cu13", "cudnn"].map(|part| folder().join(part).join("lib").join(name));
    // SAFETY: these are NVIDIA's libraries, and they are never unloaded.
    let loads = |path: &PathBuf| unsafe { libloading::Library::new(path) }.map(std::mem::forget).is_ok();
    if name == COMPILER.0 {
        // NVRTC opens this by name when it first compiles, and does not look beside itself.
        loads(&own[0].with_file_name("libnvrtc-builtins.so.13.0"));
    }
    own.into_iter().chain([name.into()]).find(loads)
}
