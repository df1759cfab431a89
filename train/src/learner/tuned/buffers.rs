//! The tuned step's device memory and its layout.
//!
//! On a board two cells high, a 3×3 convolution is a 1×3 convolution over the columns with both cells'
//! channels. Activations are therefore a row for each column, with a row of zeros between positions: three
//! neighbouring rows are one column's input, and a layer is one strided product with no copying. A dense
//! network is the case of one column, one tap and no zeros.

use std::sync::Arc;

use cudarc::driver::{CudaStream, DriverError};
use mancala_models::{
    Architecture,
    internal::encoding::{COLUMNS, FEATURES, OUTPUTS},
};

use crate::{Config, cuda::Buffer, sample::Sample};

/// Sizes in elements.
#[derive(Clone, Copy)]
pub struct Geometry {
    pub batch: usize,
    pub layers: usize,
    pub columns: usize,
    pub taps: usize,
    /// Rows of zeros before each position's first column: 0 or 1.
    pub gap: usize,
    /// In a row of activations.
    pub channels: usize,
    /// In a row of features.
    pub feature_channels: usize,
}

impl Geometry {
    pub fn new(architecture: Architecture, batch: usize) -> Self {
        Self {
            batch,
            layers: architecture.layers().count,
            columns: architecture.either(1, COLUMNS),
            taps: architecture.either(1, 3),
            gap: architecture.either(0, 1),
            channels: architecture.either(1, 2) * architecture.width(),
            feature_channels: architecture.either(architecture.filled_cells(), 2) * FEATURES,
        }
    }

    /// Rows from one position to the next.
    pub fn pitch(self) -> usize {
        self.columns + self.gap
    }

    /// Rows in a batch's activations, with zeros at the end for the last position's taps.
    pub fn rows(self) -> usize {
        (self.batch + self.gap) * self.pitch()
    }

    /// Where a layer starts among the folded weights. The stem follows the last one.
    pub fn folded_layer(self, layer: usize) -> usize {
        layer * self.taps * self.channels * self.channels
    }

    pub fn folded_head(self) -> usize {
        self.folded_layer(self.layers) + self.taps * self.feature_channels * self.channels
    }

    pub fn folded_weights(self) -> usize {
        self.folded_head() + self.columns * self.channels * OUTPUTS
    }
}

/// Everything but the state, which is Burn's.
pub struct Buffers {
    /// The step's rates in the space of one sample, then its samples.
    pub upload: Buffer,
    pub feature_table: Buffer,
    pub features: Buffer,
    /// The input of each layer, then that of the head.
    pub activations: Buffer,
    /// The loss's gradient with respect to each of the activations.
    pub activation_gradients: Buffer,
    pub logits: Buffer,
    pub logit_gradients: Buffer,
    pub losses: Buffer,
    /// Each layer as `[tap][input][output]`, with the branch's scale applied; then the stem and the head.
    pub folded: Buffer,
    /// For convolutions, each layer as `[input][reversed tap][output]`, which takes gradients backwards.
    pub mirrored: Buffer,
    pub folded_gradient: Buffer,
    pub gradient: Buffer,
    /// Sums of squares: of the gradient, then of each layer's Muon update.
    pub squares: Buffer,
    /// Muon's update, in two copies that the iteration moves between.
    pub updates: [Buffer; 2],
    /// Two square matrices a layer for that iteration.
    pub grams: [Buffer; 2],
}

impl Buffers {
    pub fn new(
        stream: &Arc<CudaStream>,
        config: &Config,
        geometry: Geometry,
        bf16: bool,
    ) -> Result<Self, DriverError> {
        let (architecture, Geometry { batch, layers, channels, .. }) = (config.architecture(), geometry);
        let narrow = |elements| Buffer::new(stream, elements, if bf16 { 2 } else { 4 });
        let wide = |elements| Buffer::new(stream, elements, 4);
        let table: &[u8] = bytemuck::cast_slice(architecture.feature_table());
        let mut feature_table = Buffer::new(stream, table.len(), 1)?;
        stream.memcpy_htod(table, &mut feature_table.bytes)?;
        let (trunk, grams) = (architecture.layers().range().end, layers * architecture.width().pow(2));
        Ok(Self {
            upload: Buffer::new(stream, 1 + config.settings.learner.samples_per_step(), size_of::<Sample>())?,
            feature_table,
            features: narrow(geometry.rows() * geometry.feature_channels)?,
            activations: narrow((layers + 1) * geometry.rows() * channels)?,
            activation_gradients: narrow((layers + 1) * geometry.rows() * channels)?,
            logits: wide(batch * OUTPUTS)?,
            logit_gradients: narrow(batch * OUTPUTS)?,
            losses: wide(3)?,
            folded: narrow(geometry.folded_weights())?,
            mirrored: narrow(geometry.gap * geometry.folded_layer(layers))?,
            folded_gradient: wide(geometry.folded_weights())?,
            gradient: wide(architecture.weights())?,
            squares: wide(1 + layers)?,
            updates: [narrow(trunk)?, narrow(trunk)?],
            grams: [narrow(grams)?, narrow(grams)?],
        })
    }
}
