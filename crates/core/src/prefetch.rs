//! Bringing memory into a core's cache before it is needed.
//!
//! A look-up that misses the cache waits for memory alone. In a short loop, such waits overlap.

pub(crate) const CACHE_LINE: usize = 64;

/// Reads `bytes`, and makes no use of them.
#[inline]
pub(crate) fn prefetch(bytes: impl Iterator<Item = u8>) {
    std::hint::black_box(bytes.fold(0, |all, byte| all ^ byte));
}
