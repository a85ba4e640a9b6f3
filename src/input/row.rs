//! What a decoder hands to the engine.

use std::fmt::Display;

use super::{
    time,
    value::{Unreadable, Value},
};
use crate::role::{Role, role_table};

macro_rules! define_row {
    ($(
        $role:ident $name:ident $names:tt
        $(number($number:ty, $read_number:expr))? $(text($read_text:expr))?;
    )*) => {
        /// One URL as the input gave it, with a field for each role that fills a column. Absent is
        /// `None`, never `""`, except in `href`. `time` is in microseconds since 1970, UTC.
        #[derive(Debug, Default, Clone, Copy)]
        pub(crate) struct Row<'a> {
            /// Where the record starts, from 1. In an input with no lines, the record's number.
            pub line: u64,
            /// The page that holds the link. `--page` stands in for `None` later.
            pub page: Option<&'a str>,
            pub base: Option<&'a str>,
            /// The reference to resolve. `None` gives `missing_url`; `""` is a link to the base.
            pub href: Option<&'a str>,
            /// The page's character set, in which a browser would encode the query.
            pub encoding: Option<&'static encoding_rs::Encoding>,
            $(
                $(pub $name: Option<$number>,)?
                $(#[doc = stringify!($read_text)] pub $name: Option<&'a str>,)?
            )*
            pub earlier: Option<&'a PriorOutputFields<'a>>,
            /// Set in the row that an audit gets for a capture itself.
            pub capture: Option<&'a super::CaptureDetails<'a>>,
            /// A value for each `--keep`, in order. Those past the end are null.
            pub kept: &'a [Value<'a>],
        }

        const TEXT_FIELDS: usize = 2 + [$($(stringify!($read_text),)?)*].len();

        impl<'a> Row<'a> {
            /// Reads `value` into the field of `role`. It does nothing for a reference.
            #[inline(always)]
            pub fn fill(&mut self, role: Role, value: Value<'a>) -> Result<(), Unreadable> {
                match role {
                    $(Role::$role => {
                        $(self.$name = $read_number(value)?;)?
                        $(self.$name = $read_text(value)?;)?
                    })*
                }
                Ok(())
            }

            /// The texts that the row brings to its columns, except its page and kept values.
            #[inline(always)]
            pub fn texts_mut(&mut self) -> [&mut Option<&'a str>; TEXT_FIELDS] {
                [&mut self.base, &mut self.href, $($(first!(&mut self.$name, $read_text),)?)*]
            }

            /// The bytes of those.
            #[inline(always)]
            fn size_of_texts(&self) -> usize {
                let size = |text: &Option<&str>| text.map_or(0, str::len);
                size(&self.base) + size(&self.href) $($(+ first!(size(&self.$name), $read_text))?)*
            }

            /// The field of each role that fills a column, as text.
            #[cfg(any(test, fuzzing))]
            pub fn shown_fields(&self) -> Vec<(Role, Option<String>)> {
                vec![$(
                    $((Role::$role, self.$name.map(|number: $number| number.to_string())),)?
                    $((Role::$role, first!(self.$name, $read_text).map(String::from)),)?
                )*]
            }
        }
    };
}

/// Its first argument. A macro can only repeat code that mentions the part that repeats.
macro_rules! first {
    ($kept:expr, $dropped:expr) => {
        $kept
    };
}

role_table!(define_row);

/// `true`, `yes` or `1`, or their opposites, in any case. `""` and `-` are none.
pub(crate) fn read_bool(value: Value<'_>) -> Result<Option<bool>, Unreadable> {
    let text = match value {
        Value::Int(number @ (0 | 1)) => return Ok(Some(number == 1)),
        _ => value.text()?.unwrap_or_default().trim(),
    };
    let among = |words: [&str; 3]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    match text {
        "" | "-" => Ok(None),
        _ if among(["true", "yes", "1"]) => Ok(Some(true)),
        _ if among(["false", "no", "0"]) => Ok(Some(false)),
        _ => Err(Unreadable),
    }
}

/// A header, which a log may have as a JSON list.
fn read_header(value: Value<'_>) -> Result<Option<&str>, Unreadable> {
    match value {
        Value::Json(list) => Ok(Some(list)),
        _ => value.text(),
    }
}

impl Row<'_> {
    /// The bytes of text that the row brings to its columns, except its page.
    #[inline(always)]
    pub fn text_size(&self) -> usize {
        let kept = self.kept.iter().map(|value| match value {
            Value::Text(text) | Value::Json(text) => text.len(),
            _ => 0,
        });
        kept.sum::<usize>() + self.size_of_texts()
    }
}

/// What an earlier run worked out, and cannot be worked out again from `url`.
#[derive(Debug, Default, Clone, Copy)]
pub(crate) struct PriorOutputFields<'a> {
    pub url: Option<&'a str>,
    pub ref_kind: Option<&'a str>,
    /// Any text that holds the warnings' names.
    pub warnings: Option<&'a str>,
    pub error: Option<&'a str>,
    pub bot: Option<&'a str>,
    pub source: Option<&'a str>,
    pub line: Option<i64>,
}

/// Takes what a chunk holds. Each record ends in exactly one of `used`, `skipped` and `reject`.
pub(crate) trait RecordSink {
    fn row(&mut self, row: &Row<'_>);
    /// As `row`, for one that has the `page`, `base` and `encoding` of the row before it.
    fn row_of_same_page(&mut self, row: &Row<'_>) {
        self.row(row);
    }
    /// A record has made its rows, at least one.
    fn used(&mut self);
    /// A sound record that makes no row.
    fn skipped(&mut self);
    /// `used` or `skipped`, for a record that made `rows` rows.
    fn end_record(&mut self, rows: usize) {
        match rows {
            0 => self.skipped(),
            _ => self.used(),
        }
    }
    /// A record that cannot be read. The sink keeps as much of `text` as it wants.
    fn reject(&mut self, line: u64, reason: &dyn Display, text: &[u8]);
    /// A value for `role` could not be read, and became null.
    fn unreadable(&mut self, role: Role);
    /// For the summary: `field` fills `role`. Once in a chunk is enough.
    fn record_field_use(&mut self, role: Role, field: &str);
    /// Something the user should know. Equal messages are shown once.
    fn warn(&mut self, message: &str);
}
