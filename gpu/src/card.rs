//! Finding out whether CUDA will work, before anything that would panic or fall back without it.

use std::{path::PathBuf, sync::Arc};

use cudarc::driver::{
    CudaContext, DriverError,
    sys::{self, CUdevice_attribute as Attribute},
};

use crate::{COMPILER, GpuError, LIBRARIES, Library};

/// The first CUDA card.
#[derive(Clone, Debug)]
pub struct Gpu {
    pub name: String,
    /// The major and minor compute capability.
    pub capability: (i32, i32),
    /// Whether kernels may use Hopper's matrix instructions.
    pub has_wgmma: bool,
    /// Whether NVRTC is loaded.
    pub can_compile: bool,
    /// The card's primary context, which Burn and ONNX Runtime use too.
    pub(crate) context: Arc<CudaContext>,
}

impl Gpu {
    /// The card with its libraries loaded, or what is missing and what is needed instead.
    pub fn find(folders: &[PathBuf], needs_compiler: bool) -> Result<Self, String> {
        let (card, _) = Self::card()?;
        load_libraries(LIBRARIES.iter().chain(needs_compiler.then_some(&COMPILER)), folders)?;
        Ok(Self { can_compile: COMPILER.load(folders).is_some(), ..card })
    }

    /// Whether the machine has no NVIDIA card to offer, as against one that does not work.
    pub fn is_absent() -> bool {
        // SAFETY: loading the driver's library has no requirements, and it is called only if it is there.
        unsafe { !sys::is_culib_present() || sys::cuInit(0) == sys::CUresult::CUDA_ERROR_NO_DEVICE }
    }

    /// The card and the CUDA version of its driver, whatever libraries there are.
    pub fn card() -> Result<(Self, String), String> {
        // SAFETY: loading the driver's library has no requirements.
        if !unsafe { sys::is_culib_present() } {
            return Err(
                "no NVIDIA driver was found (CUDA needs an NVIDIA card with driver 580 or later)".into()
            );
        }
        let mut version = 0;
        // SAFETY: the library is present, and the call writes one integer.
        unsafe { sys::cuDriverGetVersion(&raw mut version) }.result().map_err(refused)?;
        check_driver(version)?;
        let context = CudaContext::new(0).map_err(refused)?;
        // SAFETY: every buffer of ours is used on one stream, which orders its accesses.
        unsafe { context.disable_event_tracking() };
        let (name, capability) =
            (context.name().map_err(refused)?, context.compute_capability().map_err(refused)?);
        check_card(&name, capability, std::env::consts::ARCH)?;
        let card = Self { name, capability, has_wgmma: capability == (9, 0), can_compile: false, context };
        Ok((card, format!("{}.{}", version / 1000, version % 1000 / 10)))
    }

    /// Whether it multiplies in bf16.
    pub fn has_bf16(&self) -> bool {
        self.capability.0 >= 8
    }

    /// Whether it multiplies in fp8.
    pub fn has_fp8(&self) -> bool {
        self.capability >= (8, 9)
    }

    /// The versions of the loaded CUDA libraries, as they number themselves.
    pub fn library_versions(&self) -> impl Iterator<Item = (&'static str, String)> + use<> {
        [("cublasLt", "cublasLtGetVersion"), ("cudnn", "cudnnGetVersion")].into_iter().filter_map(
            |(name, function)| {
                let file = LIBRARIES.iter().map(|library| library.file()).find(|file| file.contains(name))?;
                // SAFETY: the library is loaded already, and both functions take nothing and return a size_t.
                let version = unsafe {
                    libloading::Library::new(file)
                        .ok()?
                        .get::<unsafe extern "C" fn() -> usize>(function)
                        .ok()?()
                };
                Some((name, version.to_string()))
            },
        )
    }

    pub fn uuid(&self) -> Result<[u8; 16], GpuError> {
        Ok(bytemuck::cast(self.context.uuid()?.bytes))
    }

    pub fn multiprocessors(&self) -> Result<usize, GpuError> {
        Ok(self.context.attribute(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)? as usize)
    }

    pub fn free_bytes(&self) -> Result<usize, GpuError> {
        Ok(self.context.mem_get_info()?.0)
    }

    /// From the memory's clock and the width of its bus, with two transfers a cycle.
    pub fn peak_bytes_a_second(&self) -> Result<f64, GpuError> {
        let kilohertz = self.context.attribute(Attribute::CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE)?;
        let bits = self.context.attribute(Attribute::CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH)?;
        Ok(2e3 * f64::from(kilohertz) * f64::from(bits) / 8.0)
    }
}

fn refused(error: DriverError) -> String {
    match error.0 {
        sys::CUresult::CUDA_ERROR_NO_DEVICE => {
            "the NVIDIA driver sees no card (check nvidia-smi and CUDA_VISIBLE_DEVICES)".into()
        }
        code => format!("the NVIDIA driver answered {code:?} (check nvidia-smi)"),
    }
}

fn check_driver(version: i32) -> Result<(), String> {
    if version >= 13_000 {
        return Ok(());
    }
    let (major, minor) = (version / 1000, version % 1000 / 10);
    Err(format!(
        "the NVIDIA driver supports CUDA {major}.{minor}, and CUDA 13 is needed (driver 580 or later)"
    ))
}

/// ONNX Runtime's wheel for each processor has machine code for these cards, and no portable code for others.
fn check_card(name: &str, (major, minor): (i32, i32), processor: &str) -> Result<(), String> {
    let (fits, needed) = match processor {
        "aarch64" => (matches!((major, minor), (8, 9) | (9 | 12, _)), "8.9, 9.x or 12.x on Arm"),
        _ => (matches!((major, minor), (7, 5) | (8 | 9 | 12, _)), "7.5, 8.x, 9.x or 12.x"),
    };
    let refuse =
        || format!("{name} has compute capability {major}.{minor}, and ONNX Runtime's wheel needs {needed}");
    fits.then_some(()).ok_or_else(refuse)
}

fn load_libraries<'a>(
    libraries: impl Iterator<Item = &'a Library>,
    folders: &[PathBuf],
) -> Result<(), String> {
    let (names, mut wheels): (Vec<_>, Vec<_>) = libraries
        .filter(|library| library.load(folders).is_none())
        .map(|library| (library.file(), library.wheel))
        .unzip();
    if names.is_empty() {
        return Ok(());
    }
    wheels.dedup();
    Err(format!(
        "{} did not load (on Linux run `mancala doctor --install`; or `pip install {}`, and put the libraries' folders on {})",
        names.join(", "),
        wheels.join(" "),
        if cfg!(windows) { "PATH" } else { "LD_LIBRARY_PATH" },
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_too_old_or_missing_is_named_with_what_is_needed() {
        assert!(check_driver(13_000).is_ok());
        assert!(check_driver(12_040).unwrap_err().contains("CUDA 12.4, and CUDA 13 is needed"));
        assert!(
            check_card("V100", (7, 0), "x86_64").unwrap_err().starts_with("V100 has compute capability 7.0")
        );
        let cards = [(7, 5), (8, 0), (8, 7), (8, 9), (9, 0), (10, 0), (11, 0), (12, 1)];
        let taken = |processor| cards.map(|card| u8::from(check_card("", card, processor).is_ok()));
        assert_eq!([taken("x86_64"), taken("aarch64")], [[1, 1, 1, 1, 1, 0, 0, 1], [0, 0, 0, 1, 1, 0, 0, 1]]);
        let missing = load_libraries([crate::library::ABSENT].iter(), &[]).unwrap_err();
        assert!(
            missing.starts_with("libabsent.so.13 did not load")
                && missing.contains("pip install nvidia-absent")
        );
    }
}
