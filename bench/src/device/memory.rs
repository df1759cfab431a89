//! Random reads, sums and copies.

use mancala_train::cuda::Buffer;
use serde_json::json;

use super::{
    Sheet,
    data::{scramble, sum_of_words, word},
    rig::{Checked, Result, Rig},
};
use crate::BenchError;

const MIB: usize = 1 << 20;
const LINE_WORDS: usize = 32;
/// Far more lines than a cache holds.
const READS: usize = 1 << 24;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Upload,
    Download,
    Within,
}

impl Direction {
    pub fn name(self) -> &'static str {
        match self {
            Self::Upload => "host to device",
            Self::Download => "device to host",
            Self::Within => "device to device",
        }
    }

    /// A copy within the card both reads and writes its memory.
    pub fn traffic(self, bytes: usize) -> f64 {
        bytes as f64 * if self == Self::Within { 2.0 } else { 1.0 }
    }
}

/// The size of the largest copy within the card, and of the largest sum.
pub fn large(room: usize) -> usize {
    (1 << (room / 2).max(MIB).ilog2()).min(4096 * MIB)
}

pub fn run(rig: &Rig, sheet: &mut Sheet) -> std::result::Result<(), BenchError> {
    let (room, peak) = (rig.room()?, rig.peak_bytes_a_second()?);
    let with_share = |checked: Checked, bytes: f64| {
        let mut fields = checked.fields("gigabytes_per_second", bytes / 1e9);
        fields["share_of_peak"] = json!(bytes / checked.seconds.median / peak);
        fields
    };
    let doublings = (8..).map(|power| MIB << power).take_while(|&bytes| bytes < room);
    for bytes in doublings.chain([room / MIB * MIB]) {
        sheet.add("random reads", json!({ "allocation_mib": bytes / MIB }), || {
            Ok(with_share(read_at_random(rig, bytes / 4)?, (4 * LINE_WORDS * READS) as f64))
        })?;
    }
    let up_to = |largest: usize| (0..6).rev().map(move |step| largest >> (3 * step));
    for whole in up_to(large(room) / 4) {
        for (words, mode) in [(whole, "power of two"), (whole / 4 * 3 + 3, "odd")] {
            sheet.add("sum", json!({ "summed_words": words, "mode": mode }), || {
                Ok(with_share(sum(rig, words)?, 4.0 * words as f64))
            })?;
        }
    }
    for direction in [Direction::Upload, Direction::Download, Direction::Within] {
        let is_within = direction == Direction::Within;
        for bytes in up_to(if is_within { large(room) } else { large(room).min(128 * MIB) }) {
            sheet.add("copies", json!({ "mode": direction.name(), "copied_bytes": bytes }), || {
                let (checked, traffic) = (copy(rig, direction, bytes)?, direction.traffic(bytes));
                Ok(if is_within {
                    with_share(checked, traffic)
                } else {
                    checked.fields("gigabytes_per_second", traffic / 1e9)
                })
            })?;
        }
    }
    Ok(())
}

fn filled(rig: &Rig, words: usize) -> Result<Buffer> {
    let buffer = Buffer::new(&rig.stream, words, 4)?;
    // SAFETY: the buffer holds this many words.
    unsafe { rig.launch("fill_words", rig.threads, &[buffer.address, words as u64]) }?;
    Ok(buffer)
}

fn read_at_random(rig: &Rig, words: usize) -> Result<Checked> {
    let (buffer, lines) = (filled(rig, words)?, words / LINE_WORDS);
    let arguments = [buffer.address, lines as u64, READS as u64, rig.total.address];
    // SAFETY: the buffer holds this many lines.
    let read = || unsafe { rig.launch("read_lines", rig.threads, &arguments) };
    let line = |read| ((u128::from(scramble(read)) * lines as u128) >> 64) as usize;
    let expected =
        (0..READS).map(|read| sum_of_words(line(read) * LINE_WORDS, LINE_WORDS)).fold(0, u32::wrapping_add);
    Ok(Checked { correct: rig.added_by(read)? == expected, seconds: rig.time(read)? })
}

fn sum(rig: &Rig, words: usize) -> Result<Checked> {
    let (buffer, threads) = (filled(rig, words)?, rig.threads.min(words.div_ceil(16)));
    // SAFETY: the buffer holds this many words.
    let sum = || unsafe { rig.launch("sum", threads, &[buffer.address, words as u64, rig.total.address]) };
    Ok(Checked { correct: rig.added_by(sum)? == sum_of_words(0, words), seconds: rig.time(sum)? })
}

pub fn copy(rig: &Rig, direction: Direction, bytes: usize) -> Result<Checked> {
    let (words, stream) = (bytes / 4, &rig.stream);
    let mut pinned = rig.pinned(if direction == Direction::Within { 4 } else { bytes })?;
    let host = pinned.as_mut_slice()?;
    if direction == Direction::Download {
        let source = filled(rig, words)?;
        let seconds = rig.time(|| Ok(stream.memcpy_dtoh(&source.bytes, host)?))?;
        let correct = bytemuck::cast_slice::<u8, u32>(host).iter().copied().eq((0..words).map(word));
        return Ok(Checked { seconds, correct });
    }
    let mut target = Buffer::new(stream, words, 4)?;
    let seconds = if direction == Direction::Upload {
        bytemuck::cast_slice_mut(host).iter_mut().enumerate().for_each(|(at, place)| *place = word(at));
        rig.time(|| Ok(stream.memcpy_htod(host, &mut target.bytes)?))?
    } else {
        let source = filled(rig, words)?;
        rig.time(|| Ok(stream.memcpy_dtod(&source.bytes, &mut target.bytes)?))?
    };
    let arguments = [target.address, words as u64, rig.total.address];
    // SAFETY: the target holds this many words.
    let wrong = rig.added_by(|| unsafe { rig.launch("count_wrong", rig.threads, &arguments) })?;
    Ok(Checked { seconds, correct: wrong == 0 })
}
