//! The network file: safetensors, with the format's version and the network's shape in its metadata.

use std::{
    collections::HashMap,
    fs::File,
    io::{self, Read},
    path::Path,
    str::FromStr,
};

use half::f16;
use mancala_engine::Rules;
use safetensors::{Dtype, SafeTensorError, SafeTensors, tensor::TensorView};

use super::architecture::Part;
use crate::{Architecture, Network, Trunk, encoding};

const FORMAT: &str = "mancala-network";
const VERSION: u32 = 1;
/// Above the size of the largest architecture.
const MAX_BYTES: u64 = 1300 << 20;

/// Why a network file cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum NetworkError {
    /// It cannot be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// It is some other kind of file.
    #[error("it is not a Mancala network file ({0})")]
    Foreign(&'static str),
    /// It ends early.
    #[error("it is cut off: its length is not what its header says")]
    CutOff,
    /// It comes from a later release.
    #[error("it has {0} {1}, which needs a newer release of mancala")]
    Newer(&'static str, u32),
    /// Its contents contradict each other.
    #[error("it is damaged: {0}")]
    Damaged(String),
    /// It was trained for the first of these rules, and is wanted for the second.
    #[error("it is a network for the rules {0}, not {1}")]
    OtherRules(Rules, Rules),
}

impl NetworkError {
    pub(crate) fn check_rules(own: Rules, wanted: Rules) -> Result<(), Self> {
        if own == wanted { Ok(()) } else { Err(Self::OtherRules(own, wanted)) }
    }
}

impl Network {
    /// The network that a user names: a network file, a run's folder, or `default` for the shipped one. If
    /// rules are given, it must be for those.
    pub fn find(name: &Path, rules: Option<Rules>) -> Result<Self, NetworkError> {
        let network = match name.to_str() {
            Some("default") => Self::shipped(rules.unwrap_or_default()),
            _ if name.is_dir() => Self::load(&name.join("network.safetensors"))?,
            _ => Self::load(name)?,
        };
        rules.map_or(Ok(()), |rules| NetworkError::check_rules(network.rules(), rules)).map(|()| network)
    }

    /// Reads a network file.
    pub fn load(path: &Path) -> Result<Self, NetworkError> {
        let file = File::open(path)?;
        if file.metadata()?.len() > MAX_BYTES {
            return Err(NetworkError::Foreign("it is larger than any network"));
        }
        let mut bytes = Vec::new();
        file.take(MAX_BYTES).read_to_end(&mut bytes)?;
        Self::from_bytes(&bytes)
    }

    /// Reads the contents of a network file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, NetworkError> {
        let unreadable = |error| match error {
            SafeTensorError::HeaderTooSmall
            | SafeTensorError::InvalidHeaderLength
            | SafeTensorError::MetadataIncompleteBuffer => NetworkError::CutOff,
            _ => NetworkError::Foreign("it is not in the safetensors format"),
        };
        let metadata =
            SafeTensors::read_metadata(bytes).map_err(unreadable)?.1.metadata().clone().unwrap_or_default();
        let architecture = architecture(&metadata)?;
        let file = SafeTensors::deserialize(bytes).map_err(unreadable)?;
        let mut weights = Vec::new();
        for (name, _, shape) in tensors(architecture) {
            let tensor = file.tensor(name).ok().filter(|tensor| tensor.shape() == shape);
            let tensor =
                tensor.ok_or_else(|| damaged(format!("it has no tensor {name:?} of shape {shape:?}")))?;
            match tensor.dtype() {
                Dtype::F32 => {
                    weights.extend(tensor.data().as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)))
                }
                Dtype::F16 => {
                    weights.extend(
                        tensor.data().as_chunks().0.iter().map(|&bytes| f16::from_le_bytes(bytes).to_f32()),
                    );
                }
                other => return Err(damaged(format!("tensor {name:?} holds {other}, not F32 or F16"))),
            }
        }
        Self::from_weights(architecture, weights)
    }

    /// The contents of a network file with 32-bit weights.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.serialize(Dtype::F32, bytemuck::cast_slice(&self.weights))
    }

    /// The contents of a network file with 16-bit weights, at half the size.
    pub fn to_half_bytes(&self) -> Vec<u8> {
        let halves: Vec<f16> = self.weights.iter().map(|&weight| f16::from_f32(weight)).collect();
        self.serialize(Dtype::F16, bytemuck::cast_slice(&halves))
    }

    fn serialize(&self, dtype: Dtype, data: &[u8]) -> Vec<u8> {
        let metadata = [
            ("format", FORMAT.to_owned()),
            ("version", VERSION.to_string()),
            ("encoding", encoding::VERSION.to_string()),
            ("rules", self.rules().to_string()),
            ("trunk", self.architecture.trunk().to_string()),
            ("blocks", self.architecture.blocks().to_string()),
            ("width", self.architecture.width().to_string()),
        ];
        let size = dtype.bitsize() / 8;
        let views = tensors(self.architecture).map(|(name, part, shape)| {
            let data = &data[size * part.start..size * part.range().end];
            (name, TensorView::new(dtype, shape, data).expect("the shape is that of the part"))
        });
        safetensors_bytes(views, metadata)
    }
}

/// The file's tensors, in the order of the weights.
fn tensors(architecture: Architecture) -> [(&'static str, Part, Vec<usize>); 3] {
    let kernel = |part: Part| {
        architecture.either(vec![part.inputs, part.outputs], vec![3, 3, part.inputs / 9, part.outputs])
    };
    let (layers, stem, head) = (architecture.layers(), architecture.stem(), architecture.head());
    [
        ("trunk", layers, [vec![layers.count], kernel(layers)].concat()),
        ("stem", stem, kernel(stem)),
        ("head", head, vec![head.inputs, head.outputs]),
    ]
}

fn architecture(metadata: &HashMap<String, String>) -> Result<Architecture, NetworkError> {
    match metadata.get("format").map(String::as_str) {
        Some(FORMAT) => {}
        Some("mancala-checkpoint") => {
            return Err(NetworkError::Foreign("it is a checkpoint; use its run's folder"));
        }
        _ => return Err(NetworkError::Foreign("it holds another program's tensors")),
    }
    for (key, newest) in [("version", VERSION), ("encoding", encoding::VERSION)] {
        let found = field::<std::num::NonZeroU32>(metadata, key)?.get();
        if found > newest {
            return Err(NetworkError::Newer(key, found));
        }
    }
    let name: String = field(metadata, "trunk")?;
    let trunk = [Trunk::Dense, Trunk::Conv].into_iter().find(|trunk| trunk.to_string() == name);
    let trunk = trunk.ok_or_else(|| damaged(format!("its trunk is {name:?}")))?;
    let architecture = Architecture::new(trunk, field(metadata, "blocks")?, field(metadata, "width")?);
    Ok(architecture.map_err(damaged)?.under(field(metadata, "rules")?))
}

fn field<T: FromStr>(metadata: &HashMap<String, String>, key: &str) -> Result<T, NetworkError> {
    let text = metadata.get(key).ok_or_else(|| damaged(format!("its metadata has no {key}")))?;
    text.parse().map_err(|_| {
        damaged(format!("its metadata gives {key} as {text:?}, which this release does not know"))
    })
}

#[expect(clippy::needless_pass_by_value, reason = "it is passed to map_err")]
fn damaged(cause: impl ToString) -> NetworkError {
    NetworkError::Damaged(cause.to_string())
}

/// The contents of a safetensors file. The same tensors and metadata always give the same bytes.
///
/// # Panics
/// If the names and the metadata take more than the format's 100 MB.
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
