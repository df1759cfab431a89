//! The tuned step as a list of products and kernel launches.

use mancala_models::internal::encoding::{FEATURES, OUTPUTS};

use super::buffers::{Buffers, Geometry};
use crate::{
    Config,
    cuda::{Buffer, Launch, Matrix, Product, THREADS},
    learner::{
        State,
        optimizer::{NEWTON_SCHULZ, NEWTON_SCHULZ_STEPS, muon_weights},
    },
};

pub enum Operation {
    Product(Product),
    Launch { launch: Launch, bytes: usize },
}

impl Operation {
    pub fn product(&self) -> Option<Product> {
        if let Self::Product(product) = self { Some(*product) } else { None }
    }

    /// Read and written.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Product(product) => product.bytes(),
            Self::Launch { bytes, .. } => *bytes,
        }
    }
}

/// Writes the operations of one step.
pub struct Program<'a> {
    config: &'a Config,
    geometry: Geometry,
    buffers: &'a Buffers,
    /// The addresses of Burn's tensors.
    state: &'a State<u64>,
    operations: Vec<Operation>,
}

impl<'a> Program<'a> {
    pub fn new(config: &'a Config, geometry: Geometry, buffers: &'a Buffers, state: &'a State<u64>) -> Self {
        Self { config, geometry, buffers, state, operations: Vec::new() }
    }

    /// Folds the weights for the first step. Each step's update does so for the next.
    pub fn first_fold(&self) -> Launch {
        let arguments = [self.state.weights, self.buffers.folded.address, self.buffers.mirrored.address];
        Launch::new("fold", [self.config.architecture().weights() / 4, 1], &arguments)
    }

    pub fn step(mut self) -> Vec<Operation> {
        for batch in 0..self.config.settings.learner.accumulation {
            self.forward(self.buffers.upload.at(1 + batch * self.geometry.batch));
            self.backward();
            self.weight_gradients(batch > 0);
        }
        self.update();
        self.operations
    }

    fn forward(&mut self, samples: u64) {
        let (Geometry { batch, layers, taps, channels, feature_channels, .. }, buffers) =
            (self.geometry, self.buffers);
        let (activations, folded) = (&buffers.activations, &buffers.folded);
        let arguments =
            [samples, buffers.feature_table.address, buffers.features.address, buffers.squares.address];
        let cells = self.config.architecture().filled_cells();
        self.launch(
            "encode",
            [(batch * cells * FEATURES / 4).max(1 + layers), 1],
            &arguments,
            bytes(&[&buffers.features]),
        );
        let stem = folded.matrix(self.geometry.folded_layer(layers), [taps * feature_channels, channels]);
        self.multiply(self.layer(self.windows(&buffers.features, 0, feature_channels), stem, activations, 0));
        for layer in 0..layers {
            let weights = folded.matrix(self.geometry.folded_layer(layer), [taps * channels, channels]);
            let product =
                self.layer(self.windows(activations, layer, channels), weights, activations, layer + 1);
            self.multiply(if layer % 2 == 0 {
                Product { relu: true, ..product }
            } else {
                Product { addend: Some((1.0, self.boards(activations, layer - 1).address)), ..product }
            });
        }
        let logits = buffers.logits.matrix(0, [batch, OUTPUTS]);
        self.multiply(Product::new(self.boards(activations, layers), self.head(folded), logits, 1));
        self.launch(
            "loss",
            [batch * 32, 1],
            &[samples, logits.address, buffers.logit_gradients.address, buffers.losses.address],
            bytes(&[&buffers.logits, &buffers.logit_gradients]),
        );
    }

    fn backward(&mut self) {
        let (Geometry { batch, layers, taps, channels, .. }, buffers) = (self.geometry, self.buffers);
        let (gradients, size) = (&buffers.activation_gradients, self.geometry.rows() * channels);
        let logit_gradients = buffers.logit_gradients.matrix(0, [batch, OUTPUTS]);
        self.multiply(Product::new(
            logit_gradients,
            self.head(&buffers.folded).transposed(),
            self.boards(gradients, layers),
            1,
        ));
        // With one tap there is nothing to mirror.
        let mirrored = if taps == 1 { &buffers.folded } else { &buffers.mirrored };
        for layer in (0..layers).rev() {
            let weights =
                mirrored.matrix(self.geometry.folded_layer(layer), [channels, taps * channels]).transposed();
            let product = self.layer(self.windows(gradients, layer + 1, channels), weights, gradients, layer);
            if layer % 2 == 1 {
                self.multiply(product);
                self.launch(
                    "relu_backward",
                    [size / 8, 1],
                    &[gradients.at(layer * size), buffers.activations.at(layer * size)],
                    3 * bytes(&[gradients]) / (layers + 1),
                );
            } else {
                self.multiply(Product {
                    addend: Some((1.0, self.boards(gradients, layer + 2).address)),
                    ..product
                });
            }
        }
    }

    /// All of the trunk's layers share one batched product a tap. The rows of zeros keep positions apart.
    fn weight_gradients(&mut self, accumulate: bool) {
        let (geometry, buffers) = (self.geometry, self.buffers);
        let Geometry { batch, layers, gap, channels, feature_channels, .. } = geometry;
        let (rows, size, gradient) =
            (batch * geometry.pitch(), geometry.rows() * channels, &buffers.folded_gradient);
        let every = |batch_stride, matrix| Matrix { batch_stride, ..matrix };
        let mut products = Vec::new();
        for tap in 0..geometry.taps {
            let inputs = every(size, buffers.activations.matrix(tap * channels, [rows, channels]));
            let gradients =
                every(size, buffers.activation_gradients.matrix(size + gap * channels, [rows, channels]));
            let result = every(
                geometry.folded_layer(1),
                gradient.matrix(tap * channels * channels, [channels, channels]),
            );
            products.push(Product::new(inputs.transposed(), gradients, result, layers));
        }
        let features = every(feature_channels, buffers.features.matrix(0, [rows, feature_channels]));
        let stem = every(
            feature_channels * channels,
            gradient.matrix(geometry.folded_layer(layers), [feature_channels, channels]),
        );
        let gradients = buffers.activation_gradients.matrix(gap * channels, [rows, channels]);
        products.push(Product::new(features.transposed(), gradients, stem, geometry.taps));
        let logit_gradients = buffers.logit_gradients.matrix(0, [batch, OUTPUTS]);
        products.push(Product::new(
            self.boards(&buffers.activations, layers).transposed(),
            logit_gradients,
            self.head(gradient),
            1,
        ));
        for product in products {
            self.multiply(Product { addend: accumulate.then_some((1.0, product.result.address)), ..product });
        }
    }

    fn update(&mut self) {
        let (buffers, state, weights) = (self.buffers, self.state, self.config.architecture().weights());
        let (gradient, squares) = (buffers.gradient.address, buffers.squares.address);
        self.launch(
            "unfold",
            [(weights / 4).min(1024 * THREADS), 1],
            &[buffers.folded_gradient.address, gradient, squares],
            bytes(&[&buffers.folded_gradient, &buffers.gradient]),
        );
        if muon_weights(self.config) > 0 {
            self.muon();
        }
        let muon = buffers.updates[NEWTON_SCHULZ_STEPS % 2].address;
        let State { weights: master, average, momentum, variance } = *state;
        let (rates, folded, mirrored) =
            (buffers.upload.address, buffers.folded.address, buffers.mirrored.address);
        // Every weight and its average go in and out. One that Muon leaves also has a gradient and two moments.
        let floats = 4 * weights + 5 * (weights - muon_weights(self.config));
        self.launch(
            "update",
            [weights / 4, 1],
            &[rates, gradient, squares, muon, master, average, momentum, variance, folded, mirrored],
            4 * floats + bytes(&[&buffers.updates[0], &buffers.folded, &buffers.mirrored]),
        );
    }

    fn muon(&mut self) {
        let (buffers, part) = (self.buffers, self.config.architecture().layers());
        let (update, squares, quads) =
            (buffers.updates[0].address, buffers.squares.address, part.inputs * part.outputs / 4);
        self.launch(
            "momentum",
            [quads.min(32 * THREADS), part.count],
            &[buffers.gradient.address, self.state.momentum, update, squares],
            3 * 4 * part.range().len() + bytes(&[&buffers.updates[0]]),
        );
        self.launch("normalise", [quads, part.count], &[update, squares], 2 * bytes(&[&buffers.updates[0]]));
        let stacked = |buffer: &Buffer, rows| Matrix {
            batch_stride: rows * part.outputs,
            ..buffer.matrix(0, [rows, part.outputs])
        };
        let [gram, mix] = [0, 1].map(|copy| stacked(&buffers.grams[copy], part.outputs));
        let [linear, cubic, quintic] = NEWTON_SCHULZ;
        for step in 0..NEWTON_SCHULZ_STEPS {
            let [from, to] = [step, step + 1].map(|step| stacked(&buffers.updates[step % 2], part.inputs));
            self.multiply(Product::new(from.transposed(), from, gram, part.count));
            self.multiply(Product {
                scale: quintic,
                addend: Some((cubic, gram.address)),
                ..Product::new(gram, gram, mix, part.count)
            });
            self.multiply(Product {
                addend: Some((linear, from.address)),
                ..Product::new(from, mix, to, part.count)
            });
        }
    }

    /// For each column, the neighbouring rows that it reads, of every position in the `index`th activations.
    fn windows(&self, buffer: &Buffer, index: usize, channels: usize) -> Matrix {
        let matrix = buffer.matrix(
            index * self.geometry.rows() * channels,
            [self.geometry.batch, self.geometry.taps * channels],
        );
        Matrix { row_stride: self.geometry.pitch() * channels, batch_stride: channels, ..matrix }
    }

    /// The `index`th activations with all of a position's columns in one row.
    fn boards(&self, buffer: &Buffer, index: usize) -> Matrix {
        let Geometry { batch, columns, gap, channels, .. } = self.geometry;
        let matrix =
            buffer.matrix((index * self.geometry.rows() + gap) * channels, [batch, columns * channels]);
        Matrix { row_stride: self.geometry.pitch() * channels, ..matrix }
    }

    /// A product for each column, written to the `index`th activations of `output`.
    fn layer(&self, windows: Matrix, weights: Matrix, output: &Buffer, index: usize) -> Product {
        let Geometry { batch, columns, channels, .. } = self.geometry;
        let result =
            Matrix { shape: [batch, channels], batch_stride: channels, ..self.boards(output, index) };
        Product::new(windows, weights, result, columns)
    }

    fn head(&self, buffer: &Buffer) -> Matrix {
        buffer.matrix(self.geometry.folded_head(), [self.geometry.columns * self.geometry.channels, OUTPUTS])
    }

    fn multiply(&mut self, product: Product) {
        self.operations.push(Operation::Product(product));
    }

    fn launch(&mut self, kernel: &str, threads: [usize; 2], arguments: &[u64], bytes: usize) {
        self.operations.push(Operation::Launch { launch: Launch::new(kernel, threads, arguments), bytes });
    }
}

fn bytes(buffers: &[&Buffer]) -> usize {
    buffers.iter().map(|buffer| buffer.bytes.len()).sum()
}
