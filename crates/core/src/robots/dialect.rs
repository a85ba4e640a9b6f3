//! The readings of robots.txt that crawlsift can follow.

use std::{fmt, str::FromStr};

use crate::error::{Error, Result};

/// Whose reading of robots.txt to follow. Dialects differ mostly in percent-encoding.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dialect {
    /// Google's open-source parser
    #[default]
    Google,
    /// The Robots Exclusion Protocol standard
    Rfc9309,
    /// Google's robots.txt tester as observed in 2015
    Google2015,
}

impl Dialect {
    /// Every dialect; `dialect as usize` is its index.
    #[doc(hidden)]
    pub const ALL: &[Self] = &[Self::Google, Self::Rfc9309, Self::Google2015];

    /// The name that `--dialect` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Google => "google",
            Self::Rfc9309 => "rfc9309",
            Self::Google2015 => "google-2015",
        }
    }

    /// The dialect that has this [`name`](Self::name).
    #[doc(hidden)]
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|d| d.name() == name)
    }

    /// Whether it follows Google in accepting misspelled keys, cutting long lines, and reading
    /// `index.htm` as its folder.
    #[doc(hidden)]
    pub fn is_google(self) -> bool {
        self != Self::Rfc9309
    }

    /// Whether a 429 in answer to a request for robots.txt closes the site, as a 5xx does.
    #[doc(hidden)]
    pub fn heeds_429(self) -> bool {
        self.is_google()
    }
}

impl FromStr for Dialect {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::from_name(name).ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|d| d.name()).collect();
            Error::options(format!("unknown dialect {name:?}"))
                .hint(format!("use one of {}", names.join(", ")))
        })
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
