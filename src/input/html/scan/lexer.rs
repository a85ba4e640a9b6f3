//! Where tags, comments and the text of scripts end, by the tokenizer of the HTML Standard.

use memchr::{memchr, memchr2, memmem};

use crate::{
    input::html::markup::Attribute,
    search::{Search, WIDTH},
};

/// A longer tag or comment may be past the limit on parts, which the library's tokenizer keeps.
const LONGEST_TOKEN: usize = 400_000;

/// `end`, unless the token from `start` is too long for the scan.
#[inline(always)]
pub(super) fn within_limit(start: usize, end: usize) -> Option<usize> {
    (end - start <= LONGEST_TOKEN).then_some(end)
}

#[inline(always)]
pub(super) fn ends_name(byte: u8) -> bool {
    byte.is_ascii_whitespace() | (byte == b'/') | (byte == b'>')
}

pub(super) struct TagEnd {
    /// Just after the `>`.
    pub end: usize,
    pub is_self_closing: bool,
}

/// What a `<` starts, if not a tag; and where that ends.
pub(super) enum Other {
    Text,
    /// Or a doctype, or anything else that is dropped.
    Comment(usize),
    Cdata(usize),
}

#[derive(Clone, Copy)]
pub(super) struct Lexer<'a, S> {
    bytes: &'a [u8],
    search: S,
}

impl<'a, S: Search> Lexer<'a, S> {
    pub fn new(bytes: &'a [u8], search: S) -> Self {
        Self { bytes, search }
    }

    #[inline(always)]
    fn window(self, at: usize) -> Option<&'a [u8; WIDTH]> {
        self.bytes.get(at..at + WIDTH)?.first_chunk()
    }

    #[inline(always)]
    pub fn find(self, byte: u8, mut at: usize) -> Option<usize> {
        while let Some(window) = self.window(at) {
            match self.search.mask(window, byte) {
                0 => at += WIDTH,
                found => return Some(at + found.trailing_zeros() as usize),
            }
        }
        Some(at + memchr(byte, self.bytes.get(at..)?)?)
    }

    /// Where the page ends, inside the tag that starts at `open`. Such a tag counts for nothing.
    #[cold]
    pub fn end_inside(self, open: usize) -> Option<usize> {
        within_limit(open, self.bytes.len())
    }

    /// Where the tag at `open` ends, if it does.
    ///
    /// The first `>` ends it, unless that is in a quoted value. It is in none if no `'` comes before
    /// it, and the last `"` follows neither `=` nor white space, as one that opens a value would.
    #[inline(always)]
    pub fn pass_tag(self, open: usize, name_end: usize) -> Option<usize> {
        // The start of the name stands in for a quote that opens nothing.
        let (mut at, mut last_quote) = (open, open + 1);
        while let Some(window) = self.window(at) {
            let stops = self.search.mask_of_any(window, *b">'");
            let up_to_stop = stops ^ stops.wrapping_sub(1);
            let quotes = self.search.mask(window, b'"') & up_to_stop;
            let last_here = (at + WIDTH - 1).wrapping_sub(quotes.leading_zeros() as usize);
            last_quote = std::hint::select_unpredictable(quotes == 0, last_quote, last_here);
            if stops != 0 {
                let stop = stops.trailing_zeros() as usize;
                let before = self.bytes[last_quote - 1];
                if (window[stop] == b'>') & (before != b'=') & (before > b' ') {
                    return Some(at + stop + 1);
                }
                break;
            }
            at += WIDTH;
        }
        self.read_tag(name_end, drop).map(|tag| tag.end)
    }

    /// Gives `each` the attributes from `at` on, and then the end of their tag, if it has one.
    #[inline(always)]
    pub fn read_tag(self, mut at: usize, mut each: impl FnMut(Attribute)) -> Option<TagEnd> {
        let byte = |at: usize| self.bytes.get(at).copied();
        let pass_spaces = |mut at: usize| {
            while byte(at).is_some_and(|it| it.is_ascii_whitespace()) {
                at += 1;
            }
            at
        };
        loop {
            let first = byte(at)?;
            at += 1;
            if ends_name(first) {
                let is_self_closing = first == b'/' && byte(at) == Some(b'>');
                if first == b'>' || is_self_closing {
                    return Some(TagEnd {
                        end: at + usize::from(is_self_closing),
                        is_self_closing,
                    });
                }
                continue;
            }
            let start = at - 1;
            at = self.attribute_name_end(at)?;
            let name = start..at;
            at = pass_spaces(at);
            let mut value = 0..0;
            if byte(at)? == b'=' {
                at = pass_spaces(at + 1);
                if let quote @ (b'"' | b'\'') = byte(at)? {
                    value = at + 1..self.find(quote, at + 1)?;
                    at = value.end + 1;
                } else {
                    let ends = |it: &u8| it.is_ascii_whitespace() || *it == b'>';
                    value = at..at + self.bytes[at..].iter().position(ends)?;
                    at = value.end;
                }
            }
            each(Attribute { name, value });
        }
    }

    /// Looks at eight bytes at a time for one below `?` other than `-`, which mostly is the `=`.
    #[inline(always)]
    fn attribute_name_end(self, mut at: usize) -> Option<usize> {
        const ONES: u64 = u64::from_le_bytes([1; 8]);
        loop {
            if let Some(eight) = self.bytes.get(at..).and_then(|it| it.first_chunk()) {
                let word = u64::from_le_bytes(*eight);
                let at_least = |word: u64, least: u64| (word | (ONES * 0x80)) - ONES * least;
                let found = !at_least(word, 0x3f) & at_least(word ^ (ONES * 0x2d), 1) & !word;
                match found & (ONES * 0x80) {
                    0 => {
                        at += 8;
                        continue;
                    }
                    found => at += found.trailing_zeros() as usize / 8,
                }
            }
            match *self.bytes.get(at)? {
                byte if byte == b'=' || ends_name(byte) => return Some(at),
                _ => at += 1,
            }
        }
    }

    /// What the `<` at `open` starts, given that it is no tag. `None` if that is too long.
    #[inline(never)]
    pub fn other(self, open: usize, allows_cdata: bool) -> Option<Other> {
        let rest = &self.bytes[open..];
        let to_end =
            |length: Option<usize>| within_limit(open, open + length.unwrap_or(rest.len()));
        let mut closers = memchr::memchr_iter(b'>', rest).map(|at| at + 1);
        Some(match rest[1..] {
            [b'!', b'-', b'-', ..] => {
                Other::Comment(to_end(closers.find(|&end| {
                    rest[2..end].ends_with(b"-->") || rest[4..end].ends_with(b"--!>")
                }))?)
            }
            _ if allows_cdata && rest.starts_with(b"<![CDATA[") => {
                Other::Cdata(to_end(memmem::find(rest, b"]]>").map(|at| at + 3))?)
            }
            [b'!' | b'?', ..] | [b'/', _, ..] => Other::Comment(to_end(closers.next())?),
            _ => Other::Text,
        })
    }

    /// Where the text from `at` ends, in an element called `name` that can hold no tags.
    #[inline(always)]
    pub fn text_end(self, mut at: usize, name: &[u8], is_script: bool) -> Option<usize> {
        // One byte of overlap lets each window be searched for pairs of bytes.
        while let Some(window) = self.window(at) {
            let seconds = self.search.mask_of_any(window, *b"/!");
            match self.search.mask(window, b'<') & seconds >> 1 {
                0 => at += WIDTH - 1,
                found => {
                    at += found.trailing_zeros() as usize;
                    if self.bytes[at + 1] == b'!' || self.has_tag(at, b"</", name) {
                        break;
                    }
                    at += 2;
                }
            }
        }
        while let Some(open) = self.find(b'<', at) {
            if self.has_tag(open, b"</", name) {
                return Some(open);
            }
            at = match is_script && self.bytes[open..].starts_with(b"<!--") {
                true => within_limit(open, self.script_comment_end(open + 2))?,
                false => open + 1,
            };
        }
        Some(self.bytes.len())
    }

    /// In a comment in a script, `<script>` makes the next `</script>` mere text. Gives where the
    /// comment ends, or the end tag that cuts it short starts.
    #[inline(never)]
    fn script_comment_end(self, mut at: usize) -> usize {
        let mut is_in_inner = false;
        while let Some(found) = memchr2(b'<', b'>', &self.bytes[at..]) {
            at += found;
            if self.bytes[..=at].ends_with(b"-->") {
                return at;
            } else if self.has_tag(at, b"<", b"script") {
                is_in_inner = true;
            } else if self.has_tag(at, b"</", b"script") && !std::mem::take(&mut is_in_inner) {
                return at;
            }
            at += 1;
        }
        self.bytes.len()
    }

    #[inline(always)]
    fn has_tag(self, at: usize, opener: &[u8], name: &[u8]) -> bool {
        let rest = self.bytes[at..].strip_prefix(opener).unwrap_or_default();
        rest.get(name.len()).is_some_and(|&next| ends_name(next))
            && rest[..name.len()].eq_ignore_ascii_case(name)
    }
}
