//! What an answer to a request for robots.txt means.

use super::bodies::BodyId;

/// A robots.txt behind more redirects than this counts as missing.
pub const MAX_REDIRECTS: u32 = 5;

/// What came of asking an origin for its robots.txt.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::robots) enum Outcome {
    Body(BodyId),
    /// 4xx, or too many redirects.
    Unavailable,
    /// 5xx, or no answer.
    Unreachable,
    /// 429, on which the dialects differ.
    Throttled,
    /// A redirect whose target is not at hand.
    Unresolved,
}

impl Outcome {
    /// The outcome of a final answer, or `None` if that is its body.
    pub(super) fn of_status(status: Option<u16>, redirects: u32) -> Option<Self> {
        match status {
            _ if redirects > MAX_REDIRECTS => Some(Self::Unavailable),
            Some(200..300) => None,
            Some(300..400) => Some(Self::Unresolved),
            Some(429) => Some(Self::Throttled),
            Some(400..500) => Some(Self::Unavailable),
            _ => Some(Self::Unreachable),
        }
    }

    /// Whether every URL of the origin is disallowed for want of its file.
    #[inline]
    pub fn closes_site(self, heeds_429: bool) -> bool {
        self == Self::Unreachable || self == Self::Throttled && heeds_429
    }
}
