//! The options of every command that writes rows.

use clap::Args;

use super::{
    choice::{Choice, choices},
    codec::{Codec, parse_codec},
};

/// How rows are written.
#[derive(Debug, Clone, Default, Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct OutputOptions {
    /// The output's format [default: by extension; with no -o, table on a terminal, else jsonl]
    #[arg(long, value_name = "FORMAT", value_parser = OutputFormat::parser())]
    pub to: Option<OutputFormat>,

    /// zstd[:LEVEL], snappy, gzip[:LEVEL], brotli[:LEVEL], lz4 or none [default: zstd:1 in Parquet]
    #[arg(long, value_name = "CODEC", value_parser = parse_codec)]
    pub compression: Option<Codec>,

    /// In CSV and TSV, put no ' before text that a spreadsheet would run as a formula
    #[arg(long)]
    pub raw_csv: bool,
}

/// The value of `--to`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum OutputFormat {
    /// Parquet.
    Parquet,
    /// Arrow IPC.
    Arrow,
    /// JSON Lines.
    Jsonl,
    /// Comma-separated values, with a header.
    Csv,
    /// Tab-separated values, with a header.
    Tsv,
    /// One URL on each line.
    Urls,
    /// Aligned columns, for a terminal.
    Table,
    /// A Delta Lake table.
    Delta,
    /// An Excel workbook.
    Xlsx,
}

choices!(OutputFormat {
    Parquet "parquet",
    Arrow "arrow",
    Jsonl "jsonl",
    Csv "csv",
    Tsv "tsv",
    Urls "urls",
    Table "table",
    Delta "delta",
    Xlsx "xlsx",
});
