//! Compression of Parquet pages and of text.

#[cfg_attr(not(target_arch = "x86_64"), allow(dead_code, unused_variables))]
mod matches;
mod sequences;
#[cfg(test)]
mod tests;

use std::{
    cell::RefCell,
    io::{self, Write},
};

use zstd::zstd_safe::CParameter;

use crate::{config::Codec, size::unless_fuzzing};
use sequences::Coder;

/// For less, our own search for matches is no faster than zstd's.
const LARGE_PAGE: usize = unless_fuzzing(128 << 10, 128);

thread_local! {
    /// A context is costly to make, so each thread keeps one.
    static ZSTD: RefCell<zstd::bulk::Compressor<'static>> = RefCell::default();
    static CODER: RefCell<Option<Coder>> = RefCell::new(Coder::new());
}

impl Codec {
    /// As [`compress`](Self::compress), for a page that has texts from `first` on, each after its length.
    pub(crate) fn compress_texts(self, page: &[u8], first: usize) -> io::Result<Vec<u8>> {
        let suits = self == Self::Zstd(1) && page.len() >= LARGE_PAGE;
        let frame = suits.then(|| {
            let sequences = matches::find(page, first)?;
            CODER.with_borrow_mut(|coder| sequences.into_frame(coder.as_mut()?))
        });
        frame.flatten().map_or_else(|| self.compress(page), Ok)
    }

    /// `bytes` as one whole frame, member or block.
    pub(crate) fn compress(self, bytes: &[u8]) -> io::Result<Vec<u8>> {
        match self {
            Self::None => Ok(bytes.to_vec()),
            Self::Zstd(level) => ZSTD.with_borrow_mut(|zstd| {
                zstd.set_compression_level(level.cast_signed())?;
                // A table that fits the first-level cache makes level 1 a tenth faster on URLs,
                // and 2% larger. Zero leaves a parameter to the level.
                let (table_bits, shortest_match) = if level == 1 { (13, 7) } else { (0, 0) };
                zstd.set_parameter(CParameter::HashLog(table_bits))?;
                zstd.set_parameter(CParameter::MinMatch(shortest_match))?;
                zstd.compress(bytes)
            }),
            Self::Gzip(level) => {
                let mut gzip =
                    flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::new(level));
                gzip.write_all(bytes)?;
                gzip.finish()
            }
            Self::Brotli(level) => {
                let mut brotli = brotli::CompressorWriter::new(Vec::new(), 4096, level, 22);
                brotli.write_all(bytes)?;
                Ok(brotli.into_inner())
            }
            Self::Snappy => snap::raw::Encoder::new()
                .compress_vec(bytes)
                .map_err(io::Error::other),
            Self::Lz4 => Ok(lz4_flex::block::compress(bytes)),
        }
    }
}
