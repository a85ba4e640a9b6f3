//! A zstd frame from matches that were found elsewhere. The library only codes them.
#![allow(unsafe_code)]

use std::ptr::NonNull;

use zstd_sys::{
    ZSTD_CCtx, ZSTD_CCtx_reset, ZSTD_CCtx_setParameter, ZSTD_ResetDirective, ZSTD_Sequence,
    ZSTD_cParameter::*, ZSTD_compressSequencesAndLiterals, ZSTD_createCCtx, ZSTD_freeCCtx,
    ZSTD_isError,
};

use crate::size::unless_fuzzing;

/// A match's source is less than `1 << WINDOW_BITS` bytes before it, as at zstd's level 1.
pub(super) const WINDOW_BITS: u32 = 19;
/// A little under the format's limit, at which old readers fail.
const BLOCK: usize = unless_fuzzing(127 << 10, 1 << 10);
pub(super) const LONGEST_MATCH: usize = BLOCK / 2;
const SHORTEST_MATCH: usize = 4;
/// So many literals are copied at a fixed width, which needs no call.
const USUAL_LITERALS: usize = 64;

/// The bytes from `start` to `end` are those that lie `offset` before them.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Match {
    pub start: u32,
    pub end: u32,
    pub offset: u32,
}

/// Some text as zstd sees it: blocks of sequences, each of some literal bytes and then a match.
pub(super) struct Sequences<'a> {
    text: &'a [u8],
    /// One with no match ends a block.
    sequences: Vec<ZSTD_Sequence>,
    literals: Vec<u8>,
    /// How much of the text they stand for, and where in it the open block starts.
    covered: usize,
    block: usize,
}

impl<'a> Sequences<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self {
            text,
            sequences: Vec::with_capacity(text.len() / 24),
            literals: Vec::with_capacity(text.len() / 2),
            covered: 0,
            block: 0,
        }
    }

    pub fn covered(&self) -> usize {
        self.covered
    }

    pub fn literals(&self) -> usize {
        self.literals.len()
    }

    /// Adds `matches`, which follow each other and those so far. Each is true, is from
    /// `SHORTEST_MATCH` to [`LONGEST_MATCH`] long, and has its source within the window.
    #[inline(always)]
    pub fn extend(&mut self, mut matches: &[Match]) {
        while let Some(first) = matches.first() {
            let fitting = matches.partition_point(|it| it.end as usize <= self.block + BLOCK);
            match fitting {
                0 => self.end_block(first.start as usize),
                _ => self.add_to_block(&matches[..fitting]),
            }
            matches = &matches[fitting..];
        }
    }

    #[inline(always)]
    fn add_to_block(&mut self, matches: &[Match]) {
        let (text, mut covered, mut held) =
            (self.text, self.covered as u32, self.literals.len() as u32);
        let most = matches
            .last()
            .map_or(0, |last| (last.start - covered) as usize);
        self.literals
            .resize(held as usize + most + USUAL_LITERALS, 0);
        let (literals, first) = (&mut self.literals[..], self.sequences.len());
        self.sequences
            .resize(first + matches.len(), sequence(0, 0, 0));
        for (&Match { start, end, offset }, room) in
            matches.iter().zip(&mut self.sequences[first..])
        {
            debug_assert!((SHORTEST_MATCH..=LONGEST_MATCH).contains(&((end - start) as usize)));
            debug_assert!((1..=start).contains(&offset) && offset < 1 << WINDOW_BITS);
            let (from, to, count) = (covered as usize, held as usize, start - covered);
            match (
                text.get(from..from + USUAL_LITERALS),
                literals.get_mut(to..to + USUAL_LITERALS),
            ) {
                (Some(wide), Some(room)) if count as usize <= USUAL_LITERALS => {
                    room.copy_from_slice(wide)
                }
                _ => copy_apart(&text[from..start as usize], &mut literals[to..]),
            }
            *room = sequence(count, end - start, offset % (1 << WINDOW_BITS));
            (covered, held) = (end, held + count);
        }
        self.literals.truncate(held as usize);
        self.covered = covered as usize;
    }

    /// With as many of the literals before `end` as fit.
    fn end_block(&mut self, end: usize) {
        let rest = &self.text[self.covered..end.min(self.block + BLOCK)];
        self.literals.extend_from_slice(rest);
        self.sequences.push(sequence(rest.len() as u32, 0, 0));
        self.covered += rest.len();
        self.block = self.covered;
    }

    /// The whole text, whose rest is literals. `None` if the library refuses a block, as it may one that grows.
    pub fn into_frame(mut self, coder: &mut Coder) -> Option<Vec<u8>> {
        while self.block < self.text.len() {
            self.end_block(self.text.len());
        }
        // The library reads a whole word at any literal.
        self.literals.reserve(8);
        let room = self.literals.len() + 4 * self.sequences.len() + 1024;
        let mut frame = Vec::<u8>::with_capacity(room);
        // SAFETY: the context is ours alone, and each pointer comes with its true length. The library
        // checks that the sequences add up to the literals and the text. It trusts their offsets to
        // fit its tables, which `add_to_block` ensures, and never follows one.
        let length = unsafe {
            ZSTD_CCtx_reset(
                coder.0.as_ptr(),
                ZSTD_ResetDirective::ZSTD_reset_session_only,
            );
            ZSTD_compressSequencesAndLiterals(
                coder.0.as_ptr(),
                frame.as_mut_ptr().cast(),
                room,
                self.sequences.as_ptr(),
                self.sequences.len(),
                self.literals.as_ptr().cast(),
                self.literals.len(),
                self.literals.capacity(),
                self.text.len(),
            )
        };
        (!is_error(length)).then(|| {
            // SAFETY: it has filled the first `length` bytes of the room.
            unsafe { frame.set_len(length) };
            frame
        })
    }
}

/// Or the compiler would merge both copies into one call.
#[inline(never)]
#[cold]
fn copy_apart(bytes: &[u8], room: &mut [u8]) {
    room[..bytes.len()].copy_from_slice(bytes);
}

#[inline(always)]
fn sequence(literals: u32, length: u32, offset: u32) -> ZSTD_Sequence {
    ZSTD_Sequence {
        offset,
        litLength: literals,
        matchLength: length,
        rep: 0,
    }
}

fn is_error(result: usize) -> bool {
    // SAFETY: it only compares a number.
    unsafe { ZSTD_isError(result) != 0 }
}

/// A context of the library that takes [`Sequences`].
pub(super) struct Coder(NonNull<ZSTD_CCtx>);

impl Coder {
    pub fn new() -> Option<Self> {
        // SAFETY: it takes nothing, and gives null or a context that we then own.
        let coder = Self(NonNull::new(unsafe { ZSTD_createCCtx() })?);
        let parameters = [
            (ZSTD_c_compressionLevel, 1),
            (ZSTD_c_windowLog, WINDOW_BITS as i32),
            // Its own table is cleared for each frame, and never used.
            (ZSTD_c_hashLog, 6),
            (ZSTD_c_minMatch, SHORTEST_MATCH as i32),
            // `ZSTD_c_blockDelimiters`: explicit.
            (ZSTD_c_experimentalParam11, 1),
        ];
        let is_set = |(name, value)| {
            // SAFETY: the context is ours alone, and the library checks the value.
            !is_error(unsafe { ZSTD_CCtx_setParameter(coder.0.as_ptr(), name, value) })
        };
        parameters.into_iter().all(is_set).then_some(coder)
    }
}

impl Drop for Coder {
    fn drop(&mut self) {
        // SAFETY: it came from `ZSTD_createCCtx`, and is not used again.
        unsafe { ZSTD_freeCCtx(self.0.as_ptr()) };
    }
}
