//! Handing a network from training to those who play with it.

use std::{borrow::Cow, sync::Arc};

use mancala_gpu::{Buffer, Event, GpuError, Stream, Waiting};

use crate::{Architecture, Network, RuntimeError};

/// A network's weights, left wherever they were made. Clones share them.
#[derive(Clone)]
pub struct Weights(Arc<Place>);

enum Place {
    Host(Network),
    /// They are there once the event has come.
    Card(Architecture, Buffer, Event),
}

impl From<Network> for Weights {
    fn from(network: Network) -> Self {
        Self(Arc::new(Place::Host(network)))
    }
}

impl Weights {
    /// A copy on the card, made after the stream's work so far. It does not wait for that.
    ///
    /// # Safety
    /// The address must hold this architecture's weights in 32-bit floats until then.
    pub unsafe fn copied(
        architecture: Architecture,
        address: u64,
        stream: &Stream,
    ) -> Result<Self, GpuError> {
        let (copy, ready) =
            (Buffer::new(stream, architecture.weights(), 4)?, Event::new(stream, Waiting::Sleeps)?);
        // SAFETY: the caller vouches for the source.
        unsafe { stream.copy(address, copy.address, copy.bytes()) }?;
        ready.record(stream).map(|()| Self(Arc::new(Place::Card(architecture, copy, ready))))
    }

    /// Their shape.
    pub fn architecture(&self) -> Architecture {
        match &*self.0 {
            Place::Host(network) => network.architecture,
            Place::Card(architecture, ..) => *architecture,
        }
    }

    /// On the host. It fails if any is NaN.
    pub fn network(&self) -> Result<Cow<'_, Network>, RuntimeError> {
        match &*self.0 {
            Place::Host(network) => Ok(Cow::Borrowed(network)),
            Place::Card(architecture, buffer, _) => Network::from_weights(*architecture, buffer.download()?)
                .map(Cow::Owned)
                .map_err(|error| RuntimeError::Failed(error.to_string())),
        }
    }

    /// Lends them on the card to work on this stream, which must be over on return.
    pub(super) fn on_card(
        &self,
        stream: &Stream,
        work: impl FnOnce(&Buffer) -> Result<(), GpuError>,
    ) -> Result<(), GpuError> {
        match &*self.0 {
            Place::Host(network) => work(&Buffer::of(stream, &network.weights)?),
            Place::Card(_, buffer, ready) => ready.wait().and_then(|()| work(buffer)),
        }
    }

    /// Waits until they can be used without waiting.
    pub(super) fn wait(&self) -> Result<(), GpuError> {
        if let Place::Card(.., ready) = &*self.0 { ready.wait() } else { Ok(()) }
    }
}
