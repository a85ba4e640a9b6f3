//! Finds the best of many patterns that match a text.
//!
//! Patterns are filed in a radix tree by their literal start, so one walk along the text meets
//! only those that can still match. What follows a pattern's first `*` hangs on its node as a tail.
//!
//! With thousands of origins, a look-up's time goes to cache misses. So the tree is one buffer, in
//! which each node lies beside all that the walk needs from it:
//!
//! ```text
//! node    score u64, label length u32, tails u32, children u16, label,
//!         each child's first byte (not repeated in its label), each child's offset u32, tails
//! tail    byte classes needed u64, score u64, offset of its pieces u32; best first
//! pieces  anchored u8, count u32, then for each literal after a `*`:
//!         length u32, place of its least common byte u32, bytes
//! ```
//!
//! A robots.txt is cut far below what would overflow these fields.

use memchr::{memchr, memmem};

use crate::prefetch::CACHE_LINE;

/// A pattern's rank. The highest match wins, and 0 is no match.
pub(super) type Score = u64;

const NODE_HEAD: usize = 18;
const TAIL: usize = 20;
const OFFSET: usize = 4;

/// Empty, or the root and then the other nodes.
#[derive(Debug, Default)]
pub(super) struct Trie(Box<[u8]>);

/// A pattern cut at its first wildcard.
struct Entry<'a> {
    literal: &'a [u8],
    /// Empty, or from the first `*` to the last literal byte.
    tail: &'a [u8],
    anchored: bool,
    score: Score,
}

impl<'a> Entry<'a> {
    fn new(pattern: &'a [u8], score: Score) -> Self {
        let mut text = pattern.strip_suffix(b"$").unwrap_or(pattern);
        let mut anchored = text.len() < pattern.len();
        while let [rest @ .., b'*'] = text {
            (text, anchored) = (rest, false);
        }
        let (literal, tail) = text.split_at(memchr(b'*', text).unwrap_or(text.len()));
        Self {
            literal,
            tail,
            anchored,
            score,
        }
    }

    fn pieces(&self) -> impl Iterator<Item = &'a [u8]> {
        self.tail
            .split(|&b| b == b'*')
            .filter(|piece| !piece.is_empty())
    }
}

fn put_u32(out: &mut Vec<u8>, number: usize) {
    out.extend((number as u32).to_le_bytes());
}

/// Makes the offset at `place` point to what is written next.
fn link(out: &mut [u8], place: usize) {
    let next = out.len() as u32;
    out[place..place + OFFSET].copy_from_slice(&next.to_le_bytes());
}

#[inline]
fn field<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
    let mut field = [0; N];
    field.copy_from_slice(&bytes[at..at + N]);
    field
}

#[inline]
fn u32_at(bytes: &[u8], at: usize) -> usize {
    u32::from_le_bytes(field(bytes, at)) as usize
}

#[inline]
fn u64_at(bytes: &[u8], at: usize) -> u64 {
    u64::from_le_bytes(field(bytes, at))
}

impl Trie {
    /// In a pattern, `*` is any run of bytes and a last `$` is the end of the text.
    pub(super) fn new<'a>(patterns: impl Iterator<Item = (&'a [u8], Score)>) -> Self {
        let mut entries: Vec<_> = patterns.map(|(p, score)| Entry::new(p, score)).collect();
        if entries.is_empty() {
            return Self::default();
        }
        entries.sort_unstable_by(|a, b| a.literal.cmp(b.literal).then(b.score.cmp(&a.score)));
        let guess = |entry: &Entry| entry.literal.len() + entry.tail.len() + 3 * NODE_HEAD;
        let mut out = Vec::with_capacity(entries.iter().map(guess).sum());

        // Nodes to write: their entries, how many bytes of those lie above, and the parent's link.
        let mut pending = Vec::with_capacity(entries.len());
        pending.push((&entries[..], 0, None));
        while let Some((entries, depth, parent)) = pending.pop() {
            let first = &entries[0].literal[depth..];
            let last = &entries[entries.len() - 1].literal[depth..];
            let label = match entries.len() {
                1 => first,
                _ => &first[..first.iter().zip(last).take_while(|(a, b)| a == b).count()],
            };
            let depth = depth + label.len();
            let ending = entries.iter().take_while(|e| e.literal.len() == depth);
            let (here, below) = entries.split_at(ending.count());
            // Whatever ranks below a pattern that asks for nothing more can never win.
            let tails = here.iter().take_while(|e| e.anchored || !e.tail.is_empty());
            let (tails, plain) = here.split_at(tails.count());
            let children = below.chunk_by(|a, b| a.literal[depth] == b.literal[depth]);

            if let Some(place) = parent {
                link(&mut out, place);
            }
            out.extend(plain.first().map_or(0, |entry| entry.score).to_le_bytes());
            put_u32(&mut out, label.len());
            put_u32(&mut out, tails.len());
            out.extend((children.clone().count() as u16).to_le_bytes());
            out.extend_from_slice(label);
            out.extend(children.clone().map(|child| child[0].literal[depth]));
            for child in children {
                pending.push((child, depth + 1, Some(out.len())));
                put_u32(&mut out, 0);
            }
            put_tails(&mut out, tails);
        }
        // So that `find_branch` can read a whole word at any branch.
        out.extend([0; 8]);
        Self(out[..].into())
    }

    /// The highest score among the patterns that match the start of `text`.
    #[inline]
    pub(super) fn best(&self, text: &[u8]) -> Score {
        let mut best = 0;
        // The classes of the first `rest` that needs them. Every later one is a part of it.
        let mut present = None;
        let mut rest = text;
        let mut node = &self.0[..];
        while let Some((head, body)) = node.split_first_chunk::<NODE_HEAD>() {
            let (label, body) = body.split_at(u32_at(head, 8));
            // Labels are short and differ early, so a loop beats a call to `memcmp`.
            if rest.len() < label.len() || label.iter().zip(rest).any(|(a, b)| a != b) {
                break;
            }
            rest = &rest[label.len()..];
            best = best.max(u64_at(head, 0));
            let (tails, children) = (u32_at(head, 12), u16::from_le_bytes(field(head, 16)));
            let (branches, links) = body.split_at(children.into());
            if tails > 0 {
                let tails = &links[branches.len() * OFFSET..][..tails * TAIL];
                let present = *present.get_or_insert_with(|| classes(rest));
                best = self.best_tail(tails, rest, present, best);
            }
            let byte = rest.split_off_first();
            let Some(child) = byte.and_then(|&byte| find_branch(body, branches.len(), byte)) else {
                break;
            };
            node = &self.0[u32_at(links, child * OFFSET)..];
        }
        best
    }

    #[inline]
    fn best_tail(&self, tails: &[u8], rest: &[u8], present: u64, best: Score) -> Score {
        let tails = tails.as_chunks::<TAIL>().0.iter();
        tails
            .filter(|&tail| u64_at(tail, 0) & !present == 0)
            .take_while(|&tail| u64_at(tail, 8) > best)
            .find(|&tail| pieces_match(&self.0[u32_at(tail, 16)..], rest))
            .map_or(best, |tail| u64_at(tail, 8))
    }

    /// Brings the first nodes into the cache. The result means nothing.
    #[inline]
    pub(super) fn prefetch(&self) -> u8 {
        let Some(last) = self.0.len().checked_sub(1) else {
            return 0;
        };
        (0..6).fold(0, |all, line| all ^ self.0[last.min(line * CACHE_LINE)])
    }

    /// Bytes on the heap.
    pub(super) fn size(&self) -> usize {
        self.0.len()
    }
}

/// The place of `byte` among the first `count` of `branches`, compared eight at a time. The
/// slice goes on for at least seven more.
#[inline(always)]
fn find_branch(branches: &[u8], count: usize, byte: u8) -> Option<usize> {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let mut at = 0;
    while at < count {
        let differences = u64_at(branches, at) ^ (ONES * u64::from(byte));
        // A borrow can only mark bytes after the first zero.
        let zeros = differences.wrapping_sub(ONES) & !differences & (ONES * 0x80);
        if zeros != 0 {
            return Some(at + zeros.trailing_zeros() as usize / 8).filter(|&place| place < count);
        }
        at += 8;
    }
    None
}

fn put_tails(out: &mut Vec<u8>, tails: &[Entry]) {
    let table = out.len();
    for entry in tails {
        let needs = entry.pieces().fold(0, |all, piece| all | classes(piece));
        out.extend(needs.to_le_bytes());
        out.extend(entry.score.to_le_bytes());
        put_u32(out, 0);
    }
    for (index, entry) in tails.iter().enumerate() {
        link(out, table + (index + 1) * TAIL - OFFSET);
        out.push(u8::from(entry.anchored));
        put_u32(out, entry.pieces().count());
        for piece in entry.pieces() {
            let rare = (0..piece.len()).max_by_key(|&at| CLASS[usize::from(piece[at])]);
            put_u32(out, piece.len());
            put_u32(out, rare.unwrap_or(0));
            out.extend_from_slice(piece);
        }
    }
}

/// Takes the first place of each piece. That is never worse than a later one, so there is no
/// going back.
fn pieces_match(pieces: &[u8], mut rest: &[u8]) -> bool {
    let (anchored, count) = (pieces[0] == 1, u32_at(pieces, 1));
    let mut pieces = &pieces[5..];
    for remaining in (0..count).rev() {
        let (needle, next) = pieces[8..].split_at(u32_at(pieces, 0));
        if anchored && remaining == 0 {
            return rest.ends_with(needle);
        }
        match find(rest, needle, u32_at(pieces, 4)) {
            Some(at) => (rest, pieces) = (&rest[at + needle.len()..], next),
            None => return false,
        }
    }
    !anchored || rest.is_empty()
}

/// In a short text, looking for the needle's rarest byte is done before `memmem` has set up.
/// After a few false starts `memmem` takes over, which keeps the time linear.
fn find(text: &[u8], needle: &[u8], rare: usize) -> Option<usize> {
    const FALSE_STARTS: usize = 8;
    let starts = (text.len() + 1).checked_sub(needle.len())?;
    let mut at = 0;
    for _ in 0..FALSE_STARTS {
        at += memchr(needle[rare], &text[at + rare..starts + rare])?;
        if needle.iter().zip(&text[at..]).all(|(a, b)| a == b) {
            return Some(at);
        }
        at += 1;
    }
    memmem::find(&text[at..], needle).map(|found| at + found)
}

/// One bit for each byte, higher for those that are less common in URLs. The rarest share bits.
static CLASS: [u64; 256] = {
    const COMMON_FIRST: &[u8] = b"/eatirsno-lcdmuphg0.12bfwkyv_=3%54987x6zjq?&+,:;";
    let mut class = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        class[byte] = 1 << (COMMON_FIRST.len() + byte % (64 - COMMON_FIRST.len()));
        byte += 1;
    }
    let mut rank = 0;
    while rank < COMMON_FIRST.len() {
        class[COMMON_FIRST[rank] as usize] = 1 << rank;
        rank += 1;
    }
    class
};

#[inline]
fn classes(text: &[u8]) -> u64 {
    text.iter().fold(0, |all, &b| all | CLASS[usize::from(b)])
}
