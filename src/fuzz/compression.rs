//! Members that are inflated ahead against the same members as a stream.

use std::{
    io::{Cursor, Read},
    ops::Range,
    sync::Arc,
};

use flate2::{Compression, Crc, read::GzEncoder};

use crate::{
    input::compression::decompress, offload::Helpers, testing::input::recording::ShortReads,
};

/// Reading ends after this many bytes, since a few can stand for any number.
const MOST_READ: u64 = 1 << 18;

/// Builds a file by the steps in `script`, and reads it in both ways. A step is a kind, a length
/// and bytes: a fuzzer would hardly find a right checksum by itself.
pub fn compressed(mut script: &[u8]) {
    let (mut file, mut sizes, mut damage) = (Vec::new(), Vec::new(), Vec::new());
    while let [kind, length, rest @ ..] = script
        && file.len() < 1 << 14
    {
        let (bytes, number);
        (bytes, script) = rest.split_at(rest.len().min(usize::from(*length)));
        number = usize::from(kind >> 3);
        let text = match kind & 7 {
            1 | 2 => bytes.to_vec(),
            3 | 4 => bytes.repeat(number),
            // A file inside a member looks like the start of the next.
            5 => file.clone(),
            6 => {
                let at = file.len().checked_sub(1 + usize::from(*length) + number);
                if let Some((at, &bits)) = at.zip(bytes.first().or(Some(&1))) {
                    file[at] ^= bits;
                    damage.push((at, bits));
                }
                continue;
            }
            _ => {
                file.extend(bytes);
                continue;
            }
        };
        sizes.push(text.len() as u64);
        match kind & 7 {
            4 => drop(GzEncoder::new(&text[..], Compression::fast()).read_to_end(&mut file)),
            2 => push_member(&mut file, &text, kind >> 3),
            _ => push_member(&mut file, &text, 0),
        }
    }
    let mut streamed = outcome(&file, &sizes, true);
    let helpers = Helpers {
        count: file.len() % 3,
        memory: usize::MAX,
        offer: Arc::new(|work| work()),
    };
    let ahead = Helpers::lend(Some(helpers), || outcome(&file, &sizes, false));
    // libdeflate takes some reserved codes for their neighbours. If the checksum is then right,
    // the bytes must be those of the file before its damage.
    if ahead.is_some() && streamed.is_none() {
        damage.iter().for_each(|&(at, bits)| file[at] ^= bits);
        streamed = outcome(&file, &sizes, true);
    }
    assert_eq!(ahead, streamed);
}

/// A member of one block that is not compressed, with the header's fields that `flags` ask for.
fn push_member(file: &mut Vec<u8>, text: &[u8], flags: u8) {
    let checksum = |bytes: &[u8]| {
        let mut crc = Crc::new();
        crc.update(bytes);
        crc.sum().to_le_bytes()
    };
    let mut header = vec![0x1f, 0x8b, 8, flags, 0, 0, 0, 0, 0, 3];
    for (flag, field) in [(4, &b"\x02\0ab"[..]), (8, b"name\0"), (16, b"note\0")] {
        header.extend(field.iter().filter(|_| flags & flag != 0));
    }
    if flags & 2 != 0 {
        header.extend(&checksum(&header)[..2]);
    }
    let length = text.len() as u16;
    let lengths = [length, !length].map(u16::to_le_bytes).concat();
    let size = u32::from(length).to_le_bytes();
    file.extend([&header[..], &[1], &lengths, text, &checksum(text), &size].concat());
}

/// What `file` holds, and where texts of `sizes` are stored in it.
type Outcome = (Vec<u8>, Vec<Option<Range<u64>>>);

/// `None` if it is refused. Of two layers that are both damaged, either may be named.
fn outcome(file: &[u8], sizes: &[u64], live: bool) -> Option<Outcome> {
    let stored = ShortReads(Cursor::new(file.to_vec()), file.len() as u64);
    let opened = decompress(stored, live).ok()?;
    let mut text = Vec::new();
    let read = opened.stream.take(MOST_READ).read_to_end(&mut text);
    read.ok()?;
    let mut end = 0;
    let place = |size: &u64| {
        end += size;
        let log = (opened.members.as_ref()).filter(|_| *size > 0 && end < MOST_READ);
        log?.stored_range(end - size..end)
    };
    Some((text, sizes.iter().map(place).collect()))
}
