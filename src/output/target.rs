//! The format and compression of one output, from its name and the options.

use std::io::IsTerminal;

use crate::{
    config::{Codec, OutputFormat, OutputOptions},
    error::{Error, Result},
};

/// How one output is written.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Target {
    pub format: OutputFormat,
    pub codec: Codec,
    /// The table starts with [`LOG_COLUMNS`](super::LOG_COLUMNS), which it shows only for a log.
    pub adapts_to_logs: bool,
    pub(super) guards_formulas: bool,
    pub(super) is_standard_output: bool,
}

impl Target {
    /// `name` is that of `-o`; `-` is standard output.
    pub fn new(name: &str, options: &OutputOptions) -> Result<Self> {
        let is_standard_output = name == "-";
        let on_terminal = is_standard_output && std::io::stdout().is_terminal();
        let lower = name.to_ascii_lowercase();
        let (stem, packing) = match lower.rsplit_once('.') {
            Some((stem, "gz")) => (stem, Some(Codec::Gzip(6))),
            Some((stem, "zst")) => (stem, Some(Codec::Zstd(3))),
            _ => (lower.as_str(), None),
        };
        let format = match options.to {
            Some(OutputFormat::Delta) => {
                return Err(Error::options("only `crawlsift run` writes a Delta table"));
            }
            Some(format) => format,
            None if on_terminal => OutputFormat::Table,
            None if is_standard_output || name.starts_with("/dev/") => OutputFormat::Jsonl,
            None if name.ends_with('/') => OutputFormat::Parquet,
            None => by_extension(stem).ok_or_else(|| {
                Error::options("the extension does not tell the format")
                    .in_file(name)
                    .hint(
                        "end the name in .parquet, .arrow, .jsonl, .csv, .tsv, .xlsx or .txt, \
                         or give --to; end it in / for a dataset",
                    )
            })?,
        };
        // A dataset's parts are named here, so their ending follows --compression.
        let packing = match options.compression {
            Some(codec @ (Codec::Gzip(_) | Codec::Zstd(_)))
                if name.ends_with('/') && is_text(format) =>
            {
                Some(codec)
            }
            _ => packing,
        };
        let codec =
            codec_for(format, options.compression, packing).map_err(|error| error.in_file(name))?;
        let binary = [
            OutputFormat::Parquet,
            OutputFormat::Arrow,
            OutputFormat::Xlsx,
        ];
        if on_terminal && (binary.contains(&format) || codec != Codec::None) {
            return Err(
                Error::options("this output is binary, and would garble the terminal")
                    .hint("name a file with -o"),
            );
        }
        Ok(Self {
            format,
            codec,
            adapts_to_logs: false,
            guards_formulas: !options.raw_csv,
            is_standard_output,
        })
    }

    /// Whether the output `name` is read as it is written, and may be cut into chunks by the
    /// clock. A regular file must have the same bytes at any speed of input.
    pub fn can_be_live(&self, name: &str) -> bool {
        use OutputFormat::{Arrow, Table};
        let path = if self.is_standard_output {
            "/dev/stdout"
        } else {
            name
        };
        let is_pipe = std::fs::metadata(path).is_ok_and(|found| !found.is_file());
        let shows_chunks = matches!(self.format, Arrow | Table) || self.codec != Codec::None;
        !self.is_read_whole() && (is_pipe || (path.starts_with("/dev/") && !shows_chunks))
    }

    /// For a file whose name is not the user's, such as `jsonl.gz`.
    pub fn extension(&self) -> String {
        let found = EXTENSIONS.iter().find(|(format, _)| *format == self.format);
        let packing = match self.codec {
            Codec::Gzip(_) if is_text(self.format) => ".gz",
            Codec::Zstd(_) if is_text(self.format) => ".zst",
            _ => "",
        };
        format!("{}{packing}", found.map_or("", |(_, names)| names[0]))
    }

    /// Whether [`extension`](Self::extension) can be `text`.
    pub fn is_extension(text: &str) -> bool {
        let packed = text.strip_suffix(".gz").or(text.strip_suffix(".zst"));
        let is_it = |(format, names): &(OutputFormat, &[&str])| {
            names[0] == packed.filter(|_| is_text(*format)).unwrap_or(text)
        };
        EXTENSIONS.iter().any(is_it)
    }

    /// Whether its writer takes text that was numbered as its rows were made.
    pub fn takes_numbered(&self) -> bool {
        self.format == OutputFormat::Parquet
    }

    /// Whether none of the output can be read before its end.
    pub fn is_read_whole(&self) -> bool {
        matches!(self.format, OutputFormat::Parquet | OutputFormat::Xlsx)
    }
}

/// The usual one is first.
const EXTENSIONS: [(OutputFormat, &[&str]); 7] = [
    (OutputFormat::Parquet, &["parquet", "pq"]),
    (OutputFormat::Arrow, &["arrow", "feather", "ipc"]),
    (OutputFormat::Jsonl, &["jsonl", "ndjson", "jl", "json"]),
    (OutputFormat::Csv, &["csv"]),
    (OutputFormat::Tsv, &["tsv", "tab"]),
    (OutputFormat::Xlsx, &["xlsx"]),
    (OutputFormat::Urls, &["txt", "urls"]),
];

fn by_extension(name: &str) -> Option<OutputFormat> {
    let (_, extension) = name.rsplit_once('.')?;
    let found = EXTENSIONS
        .iter()
        .find(|(_, names)| names.contains(&extension));
    found.map(|(format, _)| *format)
}

fn is_text(format: OutputFormat) -> bool {
    use OutputFormat::{Csv, Jsonl, Tsv, Urls};
    matches!(format, Jsonl | Csv | Tsv | Urls)
}

/// `asked` is `--compression`; `packing` is what an ending of `.gz` or `.zst` asks for.
fn codec_for(format: OutputFormat, asked: Option<Codec>, packing: Option<Codec>) -> Result<Codec> {
    use OutputFormat::{Arrow, Parquet, Table, Xlsx};
    let refuse = |cause: &str| Err(Error::options(cause));
    match (format, asked, packing) {
        (Parquet | Arrow | Table | Xlsx, _, Some(_)) => {
            refuse("only text formats can end in .gz or .zst; use --compression")
        }
        (Parquet, _, _) => Ok(asked.unwrap_or_default()),
        (_, None, _) => Ok(packing.unwrap_or(Codec::None)),
        (_, Some(Codec::None), None) => Ok(Codec::None),
        (Arrow, Some(codec @ (Codec::Zstd(_) | Codec::Lz4)), _) => Ok(codec),
        (Xlsx, _, _) => refuse("a workbook is always compressed; leave out --compression"),
        (Arrow, _, _) => refuse("Arrow can be compressed only with zstd or lz4"),
        (_, Some(codec @ Codec::Gzip(_)), Some(Codec::Gzip(_))) => Ok(codec),
        (_, Some(codec @ Codec::Zstd(_)), Some(Codec::Zstd(_))) => Ok(codec),
        _ => refuse(
            "text is compressed by ending its name in .gz or .zst, and --compression must agree; \
             a dataset of text takes gzip or zstd",
        ),
    }
}
