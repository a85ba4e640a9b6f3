use std::ops::Range;

use super::*;
use crate::offload::Helpers;

fn compressed(text: &[u8]) -> [Vec<u8>; 4] {
    let encoders: [Box<dyn Read>; 4] = [
        Box::new(flate2::read::GzEncoder::new(text, Default::default())),
        Box::new(zstd::stream::read::Encoder::new(text, 1).unwrap()),
        Box::new(bzip2::read::BzEncoder::new(
            text,
            bzip2::Compression::fast(),
        )),
        Box::new(liblzma::read::XzEncoder::new(text, 0)),
    ];
    encoders.map(|mut encoder| {
        let mut bytes = Vec::new();
        encoder.read_to_end(&mut bytes).unwrap();
        bytes
    })
}

fn read(parts: &[&[u8]]) -> Result<Vec<u8>, String> {
    let opened = decompress(Cursor::new(parts.concat()), false);
    let mut stream = opened.map_err(|error| error.to_string())?.stream;
    let mut text = Vec::new();
    let read = stream.read_to_end(&mut text);
    read.map(|_| text).map_err(|error| error.to_string())
}

#[test]
fn padding_is_skipped_and_other_endings_are_told_apart() {
    let text = b"https://example.com/\n".repeat(20_000);
    for (member, empty) in compressed(&text).iter().zip(compressed(b"")) {
        assert_eq!(read(&[&empty]), Ok(Vec::new()));
        assert_eq!(read(&[member, b"\n"]), Ok(text.clone()));
        let joined = read(&[member, &empty, member, b"\0\0\0\0\r\n", member]);
        assert_eq!(joined, Ok(text.repeat(3)));
        let appended = read(&[member, b"\n<html>"]).unwrap_err();
        assert!(appended.contains("followed by bytes"), "{appended}");
        for length in [1, 12, member.len() - 1] {
            let cut = read(&[member, &member[..length]]).unwrap_err();
            assert!(cut.contains("truncated"), "{cut}");
        }
    }
}

#[test]
fn two_layers_come_off_and_no_more() {
    for once in compressed(b"<urlset/>") {
        for twice in compressed(&once) {
            assert_eq!(read(&[&twice]).unwrap(), b"<urlset/>");
            assert_eq!(read(&[&compressed(&twice)[0]]).unwrap(), once);
        }
    }
}

#[test]
fn the_log_finds_the_members_that_hold_a_record_alone() {
    for (a, b) in compressed(b"first record\r\n")
        .iter()
        .zip(compressed(b"second record"))
    {
        let stored = [a, &b"\0\0"[..], &b, &b].concat();
        let mut opened = decompress(Cursor::new(stored), false).unwrap();
        std::io::copy(&mut opened.stream, &mut std::io::sink()).unwrap();
        let (log, a, b) = (opened.members.unwrap(), a.len() as u64, b.len() as u64);
        assert_eq!(log.stored_range(0..3), None);
        assert_eq!(log.stored_range(0..12), Some(0..a));
        assert_eq!(log.stored_range(14..40), Some(a + 2..a + 2 + 2 * b));
        assert_eq!(log.stored_range(36..40), None);
    }
}

fn dictionary_frame(content: &[u8]) -> Vec<u8> {
    let length = u32::try_from(content.len()).unwrap().to_le_bytes();
    [b"\x5d\x2a\x4d\x18", &length[..], content].concat()
}

#[test]
fn a_zstd_dictionary_is_used_plain_or_compressed() {
    let dictionary = include_bytes!("../../../tests/fixtures/compression/warc.dictionary");
    let text = b"WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: https://example.com/";
    let mut compressor = zstd::bulk::Compressor::with_dictionary(3, dictionary).unwrap();
    let frame = compressor.compress(text).unwrap();
    for content in [dictionary, &compressed(dictionary)[1][..]] {
        let start = dictionary_frame(content);
        assert_eq!(read(&[&start, &frame, &frame]), Ok(text.repeat(2)));
        assert_eq!(read(&[&start, &frame, &start, &frame]), Ok(text.repeat(2)));
        assert!(read(&[&start[..40]]).unwrap_err().contains("truncated"));
    }
    let other = dictionary_frame(b"a note");
    assert_eq!(read(&[&other, &compressed(text)[1]]).unwrap(), text);

    let too_large = zstd::encode_all(std::io::repeat(0).take(33 << 20), 1).unwrap();
    for (start, cause) in [
        (Vec::new(), "needs a dictionary"),
        (dictionary_frame(&dictionary[..20]), "dictionary is damaged"),
        (dictionary_frame(&too_large), "over 32 MiB"),
        (
            [b"\x5d\x2a\x4d\x18\xff\xff\xff\xff", &dictionary[..]].concat(),
            "over 32 MiB",
        ),
    ] {
        let refusal = read(&[&start, &frame]).unwrap_err();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

/// All that `stored` gives, where its members are, and how it ends.
fn outcome(stored: &[u8], live: bool) -> (Vec<u8>, Vec<Option<Range<u64>>>, Option<String>) {
    let mut opened = decompress(Cursor::new(stored.to_vec()), live).unwrap();
    let mut text = Vec::new();
    // Reads of one size lose the same bytes before an error.
    let error = loop {
        let mut buffer = [0; RECORD];
        match opened.stream.read(&mut buffer) {
            Ok(0) => break None,
            Ok(read) => text.extend_from_slice(&buffer[..read]),
            Err(error) => break Some(error.to_string()),
        }
    };
    let (log, size) = (opened.members.unwrap(), RECORD as u64);
    let records = (0..text.len() as u64 / size).map(|at| at * size..(at + 1) * size);
    let places = records.map(|record| log.stored_range(record)).collect();
    (text, places, error)
}

const RECORD: usize = 30_000;

#[test]
fn reading_ahead_changes_neither_bytes_nor_places_nor_errors() {
    let member = |text: &[u8], level| {
        let (mut bytes, level) = (Vec::new(), flate2::Compression::new(level));
        let mut encoder = flate2::read::GzEncoder::new(text, level);
        encoder.read_to_end(&mut bytes).map(|_| bytes).unwrap()
    };
    let record = |number: usize| member(&[number as u8; RECORD], 0);
    let records = |count: usize| (0..count).flat_map(record).collect::<Vec<_>>();
    // Stored as it is, a gzip file inside a member looks like the start of the next.
    let nested = member(&records(6)[..6 * RECORD], 0);
    let too_long = member(&vec![1; 80 * RECORD], 0);
    let too_large = member(&vec![2; 150 * RECORD], 1);
    let (some, empty) = (records(7), member(b"", 1));
    let parts: [&[u8]; _] = [
        &some, &nested, &some, b"\0\r\n", &empty, &too_large, &some, &too_long, &some,
    ];
    let sound = parts.concat();
    let (text, _, error) = outcome(&sound, false);
    assert_eq!((text.len(), error), (264 * RECORD, None));

    let short = parts[..5].concat();
    let mut files = vec![sound, [&short, &b"x"[..]].concat()];
    // In the header, the data, the checksum and the size of a member.
    let length = record(0).len();
    for at in [0, 1, 2, 3, 10, 11, 500, length - 5, length - 1].map(|at| 5 * length + at) {
        let mut damaged = short.clone();
        damaged[at] ^= 2;
        files.extend([damaged, short[..at].to_vec()]);
    }
    for file in files {
        let streamed = outcome(&file, true);
        for helpers in [None, Helpers::eager()] {
            assert!(Helpers::lend(helpers, || outcome(&file, false)) == streamed);
        }
    }
}

#[test]
fn a_reserved_code_gives_the_bytes_of_the_checksum_or_a_refusal() {
    // A block of fixed codes: `a`, the length `code` at distance 1, and the end. Each is high bit first.
    let member = |code: u8, text: &[u8]| {
        let bits = format!("110{:08b}{code:08b}{:012b}0", 0x30 + b'a', 0);
        let byte = |bits: &[u8]| bits.iter().rfold(0, |byte, bit| byte << 1 | (bit - b'0'));
        let sound = &compressed(text)[0];
        let block = Vec::from_iter(bits.as_bytes().chunks(8).map(byte));
        [&sound[..10], &block, &sound[sound.len() - 8..]].concat()
    };
    let (text, [longest, reserved]) = ([b'a'; 259], [0xc5, 0xc7]);
    let first = member(longest, &text);
    assert_eq!(read(&[&first]).unwrap(), text);
    // The first member is read as a stream, and the second by libdeflate.
    let damaged = member(reserved, &text);
    assert!(read(&[&damaged]).unwrap_err().contains("corrupt"));
    assert_eq!(read(&[&first, &damaged]).unwrap(), text.repeat(2));
    let wrong = read(&[&first, &member(reserved, &[b'b'; 259])]);
    assert!(wrong.unwrap_err().contains("corrupt"));
}
