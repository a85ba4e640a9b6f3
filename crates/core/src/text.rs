//! Small pieces of text handling that many parts share.

use std::borrow::Cow;

use percent_encoding::percent_encode_byte;

/// What some programs put at the start of a UTF-8 file.
pub const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

pub fn without_byte_order_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes)
}

/// Appends `bytes`, with `%hh` for each that is not part of a UTF-8 character.
#[inline]
pub fn push_utf8(bytes: &[u8], out: &mut String) {
    if let Ok(text) = str::from_utf8(bytes) {
        return out.push_str(text);
    }
    for piece in bytes.utf8_chunks() {
        out.push_str(piece.valid());
        out.extend(piece.invalid().iter().copied().map(percent_encode_byte));
    }
}

/// `bytes` as [`push_utf8`] writes them.
#[inline]
pub fn as_utf8(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes)
        .map(Cow::Borrowed)
        .unwrap_or_else(|_| {
            let mut text = String::new();
            push_utf8(bytes, &mut text);
            text.into()
        })
}

/// For texts that are mostly so short that a call to `memcmp` costs more than comparing them.
#[inline(always)]
pub fn same_bytes(a: &[u8], b: &[u8]) -> bool {
    #[inline(always)]
    fn same_ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        (a.first_chunk::<N>() == b.first_chunk()) & (a.last_chunk::<N>() == b.last_chunk())
    }
    a.len() == b.len()
        && match a.len() {
            0 => true,
            1..4 => [0, a.len() / 2, a.len() - 1].map(|at| a[at] ^ b[at]) == [0; 3],
            4..8 => same_ends::<4>(a, b),
            8..=16 => same_ends::<8>(a, b),
            17..=32 => same_ends::<16>(a, b),
            _ => a == b,
        }
}

/// One of `2^bits` places for `text`, in a cache whose entries are checked. It costs the same at any
/// length, since it looks at only three words of the text.
#[inline(always)]
pub fn rough_hash(text: &[u8], bits: u32) -> usize {
    let end_of = |text: &[u8]| text.last_chunk().map_or(0, |it| u64::from_le_bytes(*it));
    let mixed = match text {
        [_, _, _, _, _, _, _, _, ..] => {
            let (middle, late) = (text.len() / 2 + 4, text.len() - text.len() / 4);
            end_of(text) ^ end_of(&text[..middle]).rotate_left(21) ^ end_of(&text[..late]) << 3
        }
        &[first, .., last] => u64::from(first) << 8 | u64::from(last) << 16,
        _ => 0,
    };
    let mixed = mixed ^ mixed >> 32 ^ text.len() as u64;
    (mixed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - bits)) as usize
}

/// `1234567` as `1,234,567`.
pub fn thousands(number: u64) -> String {
    let digits = number.to_string();
    let mut grouped = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            grouped.push(',');
        }
        grouped.push(digit);
    }
    grouped
}

/// `1 row`, `2,000 rows`.
pub fn counted(number: u64, noun: &str) -> String {
    let ending = if number == 1 { "" } else { "s" };
    format!("{} {noun}{ending}", thousands(number))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_difference_in_any_byte_is_seen() {
        for length in 0..40 {
            let value = vec![b'a'; length];
            assert!(same_bytes(&value, &value) && !same_bytes(&value, &vec![b'a'; length + 1]));
            for at in 0..length {
                let mut other = value.clone();
                other[at] = b'b';
                assert!(!same_bytes(&value, &other));
            }
        }
    }
}
