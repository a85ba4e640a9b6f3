//! Finds the repeats in a page of texts, in less time than zstd takes.
//!
//! zstd tries byte after byte, and the processor cannot foresee which will match. In URLs a repeat
//! nearly always starts with a word, so only those places are tried here. Each step is a loop over
//! a few thousand of them, with no branch on what it finds.

use std::{hint::select_unpredictable, mem};

use super::sequences::{LONGEST_MATCH, Match, Sequences, WINDOW_BITS};
use crate::{
    search::{Search, WIDTH},
    size::unless_fuzzing,
};

/// How many places go through the steps together.
const PLACES: usize = unless_fuzzing(2048, 32);
/// How many words are taken from one window.
const WORDS: usize = 8;
/// So little of a text is not worth another window.
const TAIL: u32 = 16;
const TABLE_BITS: u32 = 14;
/// A shorter match saves about as much as its sequence costs.
const SHORTEST: u32 = 6;
/// A match may start so far before the place that finds it.
const BACK: u32 = 24;
/// Whether a page suits this search is asked only after so many bytes.
const TRIED_BYTES: usize = unless_fuzzing(256 << 10, 4 << 10);

/// A place in the page, and an earlier one that may have the same bytes.
#[derive(Clone, Copy, Default)]
struct Guess {
    place: u32,
    offset: u32,
}

/// From `first` on, `page` has texts, each after its length in four bytes. If it has not, fewer
/// matches are found, but no false one. `None` if the page is better left to zstd.
pub(super) fn find(page: &[u8], first: usize) -> Option<Sequences<'_>> {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = crate::search::Avx2::detect() {
        return avx2.enabled_for(
            #[inline(always)]
            || find_with(avx2, page, first),
        );
    }
    None
}

#[inline(always)]
pub(super) fn find_with(search: impl Search, page: &[u8], first: usize) -> Option<Sequences<'_>> {
    // So that no sum of places overflows.
    i32::try_from(page.len()).ok()?;
    let (mut words, mut sequences) = (Words::new(page, first as u32), Sequences::new(page));
    let mut table = vec![0; 1 << TABLE_BITS];
    let table = table.first_chunk_mut()?;
    // `tried` holds only places. Were they adjacent, the compiler would gather them into vectors, slowly.
    let (mut tried, mut likely) = ([Guess::default(); PLACES], [Guess::default(); PLACES]);
    let (mut found, mut kept) = ([Match::default(); PLACES], [Match::default(); PLACES]);
    let mut signs = Signs::default();
    loop {
        let (places, covered) = (words.next(search, &mut tried), sequences.covered() as u32);
        let count = look_up(page, &tried[..places], table, &mut likely);
        let count = measure(search, page, &likely[..count], covered, &mut found);
        found[count].start = u32::MAX;
        let count = untangle(&found[..=count], covered, &mut kept);
        sequences.extend(&kept[..count]);

        signs.add(places, &kept[..count]);
        let seen = page.len().min(words.at as usize);
        let literals = sequences.literals() + seen.saturating_sub(sequences.covered());
        if (seen >= TRIED_BYTES || places == 0) && signs.favour_zstd(seen, literals) {
            return None;
        } else if places == 0 {
            return Some(sequences);
        }
    }
}

/// What tells of a page that zstd's own search would make smaller.
#[derive(Default)]
struct Signs {
    places: usize,
    /// Some of the matches, and those among them that have the offset of one of the two before.
    sampled: usize,
    repeated: usize,
}

impl Signs {
    fn add(&mut self, places: usize, matches: &[Match]) {
        self.places += places;
        for [a, b, c] in matches.array_windows().step_by(8) {
            self.sampled += 1;
            self.repeated += usize::from((c.offset == a.offset) | (c.offset == b.offset));
        }
    }

    /// Of the bytes that were `seen`, so many are `literals`.
    fn favour_zstd(&self, seen: usize, literals: usize) -> bool {
        // It is as fast on these, and finds longer matches.
        let is_repetitive = 12 * literals < seen;
        // It finds repeats inside a word, such as one of Base64.
        let has_long_words = literals > 10 * self.places;
        // It has short codes for recent offsets, which suit texts of one pattern and length.
        let is_regular = 3 * self.repeated > self.sampled;
        is_repetitive || has_long_words || is_regular
    }
}

#[inline(always)]
fn bytes_at<const N: usize>(page: &[u8], at: u32) -> Option<&[u8; N]> {
    page.get(at as usize..at as usize + N)?.first_chunk()
}

/// A bit for each of the bytes from `at` that equals the one `offset` before it.
#[inline(always)]
fn equal_bytes(search: impl Search, page: &[u8], at: u32, offset: u32) -> Option<u64> {
    let (here, before) = (bytes_at(page, at)?, at.checked_sub(offset)?);
    Some(search.mask_of_equal(here, bytes_at(page, before)?))
}

/// The places to try: where each text starts, and each of its words after what it shares with the
/// text before.
#[derive(Clone, Copy)]
struct Words<'a> {
    page: &'a [u8],
    /// The start of the current text, and where it ends.
    text: &'a [u8; WIDTH],
    end: u32,
    /// Its next word starts after this byte.
    at: u32,
}

impl<'a> Words<'a> {
    fn new(page: &'a [u8], first: u32) -> Self {
        Self {
            page,
            text: &[0; WIDTH],
            end: first,
            at: first,
        }
    }

    /// Gives how many of `guesses` have got a place: never all, and 0 at the end.
    #[inline(always)]
    fn next(&mut self, search: impl Search, guesses: &mut [Guess; PLACES]) -> usize {
        const LENGTH: usize = size_of::<u32>();
        let Self {
            page,
            mut text,
            mut end,
            mut at,
        } = *self;
        let mut count = 0;
        while count < PLACES - WORDS - 1 {
            if at + TAIL >= end {
                let Some((length, next)) = bytes_at::<{ LENGTH + WIDTH }>(page, end)
                    .and_then(|bytes| bytes.first_chunk().zip(bytes.last_chunk()))
                else {
                    break;
                };
                let start = end + LENGTH as u32;
                at = start + search.mask_of_equal(next, text).trailing_ones() - 1;
                (text, end) = (next, start + (u32::from_le_bytes(*length) & u32::MAX >> 1));
                (guesses[count].place, count) = (start, count + 1);
            }
            let Some(window) = bytes_at(page, at) else {
                break;
            };
            let (letters, left) = (search.mask_of_words(window), end.saturating_sub(at));
            let mut starts = letters & !(letters << 1 | 1) & !(u64::MAX << left.min(63));
            let found = (starts.count_ones() as usize).min(WORDS);
            for guess in &mut guesses[count..count + WORDS] {
                guess.place = at + starts.trailing_zeros();
                starts &= starts.wrapping_sub(1);
            }
            count += found;
            at += (starts | 1 << 63).trailing_zeros() - 1;
        }
        (self.text, self.end, self.at) = (text, end, at);
        count
    }
}

/// Keeps each of `guesses` whose eight bytes seem to have come before, within the window. Gives
/// their count.
///
/// The table has each place plus other bits of its hash, which cancel if the hashes are equal.
#[inline(always)]
fn look_up(
    page: &[u8],
    guesses: &[Guess],
    table: &mut [u32; 1 << TABLE_BITS],
    likely: &mut [Guess; PLACES],
) -> usize {
    let mut count = 0;
    for &Guess { place, .. } in guesses {
        let Some(&bytes) = bytes_at(page, place) else {
            break;
        };
        let hash = u64::from_le_bytes(bytes).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let entry = place.wrapping_add(((hash >> 32) as u32) << (WINDOW_BITS + 1));
        let slot = &mut table[(hash >> (u64::BITS - TABLE_BITS)) as usize];
        let offset = entry.wrapping_sub(mem::replace(slot, entry));
        likely[count % PLACES] = Guess { place, offset };
        count += usize::from(offset.wrapping_sub(1) < (1 << WINDOW_BITS) - 1);
    }
    count
}

/// Compares the bytes at each guess, and keeps the matches that reach well past those before.
#[inline(always)]
fn measure(
    search: impl Search,
    page: &[u8],
    guesses: &[Guess],
    mut covered: u32,
    matches: &mut [Match; PLACES],
) -> usize {
    let mut count = 0;
    for &Guess { place, offset } in guesses {
        let Some(equal) = equal_bytes(search, page, place.wrapping_sub(BACK), offset) else {
            continue;
        };
        let start = place - (equal << (u64::BITS - BACK)).leading_ones();
        let length = (equal >> BACK).trailing_ones();
        let mut end = place + length;
        if length == u64::BITS - BACK && end + u64::BITS > covered {
            while (end - start) as usize + WIDTH <= LONGEST_MATCH
                && let Some(equal) = equal_bytes(search, page, end, offset)
            {
                end += equal.trailing_ones();
                if equal != u64::MAX {
                    break;
                }
            }
        }
        let is_kept = end >= start.max(covered) + SHORTEST;
        matches[count % PLACES] = Match { start, end, offset };
        count += usize::from(is_kept);
        covered = select_unpredictable(is_kept, end, covered);
    }
    count
}

/// Starts each match no sooner than the one before ends, and drops one that the next nearly
/// covers. Of the last, only the start is read. Gives how many are `kept`.
#[inline(always)]
fn untangle(matches: &[Match], mut covered: u32, kept: &mut [Match; PLACES]) -> usize {
    let mut count = 0;
    for [this, next] in matches.array_windows() {
        let start = this.start.max(covered);
        let is_kept = next.start > start + SHORTEST / 2;
        kept[count % PLACES] = Match { start, ..*this };
        count += usize::from(is_kept);
        covered = select_unpredictable(is_kept, this.end, covered);
    }
    count
}
