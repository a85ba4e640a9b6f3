//! Compressed pages with their headers.

use std::io::{self, Read, Write};

use bytes::{Buf, Bytes};
use parquet::{
    basic::{Encoding, PageType},
    column::page::{CompressedPage, Page, PageWriter},
    file::{
        reader::{ChunkReader, Length},
        writer::{SerializedPageWriter, TrackedWrite},
    },
};

use super::{
    leaf::Levels,
    runs::{bit_width, write_hybrid},
};
use crate::{
    config::Codec,
    error::{Error, Result},
    numbering::Values,
};

#[derive(Clone)]
pub(super) struct FinishedPage {
    header: Bytes,
    compressed: Bytes,
    pub uncompressed_size: usize,
    pub is_dictionary: bool,
}

/// Keeps what a page starts with, which is at least its header.
struct Start(Vec<u8>);

impl Write for Start {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let room = self.0.capacity() - self.0.len();
        self.0.extend_from_slice(&bytes[..room.min(bytes.len())]);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl FinishedPage {
    /// `count` includes the nulls.
    pub fn of_data(body: &[u8], count: usize, encoding: Encoding, codec: Codec) -> Result<Self> {
        Self::new(body, codec.compress(body), data_page(count, encoding))
    }

    /// The same, for a plain one whose texts start at `first`.
    pub fn of_texts(body: &[u8], first: usize, count: usize, codec: Codec) -> Result<Self> {
        let compressed = codec.compress_texts(body, first);
        Self::new(body, compressed, data_page(count, Encoding::PLAIN))
    }

    /// The `runs` of numbers in a dictionary of so many `distinct` values.
    pub fn of_numbers(
        levels: &Levels,
        runs: impl Iterator<Item = (u32, u32)>,
        distinct: usize,
        codec: Codec,
    ) -> Result<Self> {
        let (mut body, width) = (Vec::new(), bit_width(distinct as u32 - 1));
        levels.write(&mut body);
        body.push(width as u8);
        write_hybrid(runs, width, &mut body);
        Self::of_data(&body, levels.count, Encoding::RLE_DICTIONARY, codec)
    }

    pub fn of_dictionary(values: &Values, codec: Codec) -> Result<Self> {
        let compressed = match values.prefix {
            0 => codec.compress(&values.bytes),
            _ => codec.compress_texts(&values.bytes, 0),
        };
        Self::new(&values.bytes, compressed, |buf| Page::DictionaryPage {
            buf,
            num_values: values.len() as u32,
            encoding: Encoding::PLAIN,
            is_sorted: false,
        })
    }

    fn new(
        body: &[u8],
        compressed: io::Result<Vec<u8>>,
        page: impl FnOnce(Bytes) -> Page,
    ) -> Result<Self> {
        let compressed = Bytes::from(compressed.map_err(Error::internal)?);
        // A header has at most nine numbers, and no statistics.
        let mut out = TrackedWrite::new(Start(Vec::with_capacity(96)));
        let page = CompressedPage::new(page(compressed.clone()), body.len());
        let written = SerializedPageWriter::new(&mut out)
            .write_page(page)
            .map_err(Error::internal)?;
        let Start(mut header) = out.into_inner().map_err(Error::internal)?;
        header.truncate(written.compressed_size - compressed.len());
        Ok(Self {
            header: header.into(),
            compressed,
            uncompressed_size: written.uncompressed_size,
            is_dictionary: written.page_type == PageType::DICTIONARY_PAGE,
        })
    }

    pub fn size(&self) -> usize {
        self.header.len() + self.compressed.len()
    }
}

fn data_page(count: usize, encoding: Encoding) -> impl FnOnce(Bytes) -> Page {
    move |buf| Page::DataPage {
        buf,
        num_values: count as u32,
        encoding,
        def_level_encoding: Encoding::RLE,
        rep_level_encoding: Encoding::RLE,
        statistics: None,
    }
}

/// A column chunk's pages, last first, read as one run of bytes without joining them.
#[derive(Clone)]
pub(super) struct PageList(Vec<Bytes>);

impl PageList {
    pub fn new(pages: &[FinishedPage]) -> Self {
        let parts = pages
            .iter()
            .flat_map(|page| [&page.header, &page.compressed]);
        Self(parts.rev().cloned().collect())
    }
}

impl Read for PageList {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.pop_if(|page| page.is_empty());
        self.0
            .last_mut()
            .map_or(Ok(0), |page| page.reader().read(buffer))
    }
}

impl Length for PageList {
    fn len(&self) -> u64 {
        self.0.iter().map(|page| page.len() as u64).sum()
    }
}

impl ChunkReader for PageList {
    type T = Self;

    fn get_read(&self, start: u64) -> parquet::errors::Result<Self> {
        let mut reader = self.clone();
        io::copy(&mut (&mut reader).take(start), &mut io::sink())?;
        Ok(reader)
    }

    fn get_bytes(&self, start: u64, length: usize) -> parquet::errors::Result<Bytes> {
        let mut bytes = vec![0; length];
        self.get_read(start)?.read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}
