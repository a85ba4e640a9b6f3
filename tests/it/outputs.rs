//! Every output format holds the same rows, however the work was cut up.

use std::{
    fs::File,
    io::{Read, Write},
    process::Stdio,
};

use arrow::{
    array::RecordBatch,
    compute::concat_batches,
    ipc::reader::{FileReader, StreamReader},
    record_batch::RecordBatchReader,
};
use parquet::{arrow::arrow_reader::ParquetRecordBatchReaderBuilder, basic::ColumnOrder};
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::json;

use crate::folder::Folder;

const ROBOTS: &str = "User-agent: *\nDisallow: /a\nAllow: /a1\nCrawl-delay: 1.5\n";
const EVERYTHING: &str =
    "--robots robots.txt --columns all --keep n:int,f:float,b:bool,s --max-rejects 100%";

/// `count` records with runs, gaps and repeats of many lengths, and some that are broken.
fn records(seed: u64, count: u64) -> String {
    let record = |n: u64| {
        // Changes every `run` records.
        let pick = |run: u64, of: u64| {
            xxhash_rust::xxh3::xxh3_64_with_seed(&(n / run).to_le_bytes(), seed + run) % of
        };
        let href = match pick(1, 9) {
            0 => format!("/a{n}?x=1&y=%C3%A9"),
            1 => format!("http://u:p@host{}.example.co.uk:8080/#f", pick(2, 400)),
            2 => "http://[bad".into(),
            3 => " ../../é \\".into(),
            4 => "long".repeat(pick(1, 70) as usize),
            _ => format!("page{}.html", pick(3, 50)),
        };
        let record = json!({
            "url": format!("https://site{}.example/x/", pick(23, 1000)),
            "href": (pick(11, 12) > 0).then_some(href),
            "status": (pick(40, 3) > 0).then(|| 200 + pick(9, 3)),
            "time": (pick(5, 4) > 0).then(|| 1_700_000_000 + n / 7),
            "n": (pick(4, 2) > 0).then_some(n), "f": n as f64 / 4.0,
            "b": (pick(6, 3) > 0).then(|| pick(2, 2) == 0), "s": "=\"a\",\n",
        });
        if pick(1, 97) == 5 {
            "{broken\n".into()
        } else {
            format!("{record}\n")
        }
    };
    (0..count).map(record).collect()
}

fn whole(reader: impl RecordBatchReader) -> RecordBatch {
    let schema = reader.schema();
    concat_batches(&schema, &reader.map(Result::unwrap).collect::<Vec<_>>()).unwrap()
}

fn written(folder: &Folder, name: &str, options: &str) -> RecordBatch {
    folder.run(&format!("run in.jsonl -o {name} {options}"), 0);
    read_whole(folder, name)
}

pub fn read_whole(folder: &Folder, name: &str) -> RecordBatch {
    let file = File::open(folder.0.path().join(name)).unwrap();
    if name.ends_with(".arrow") {
        return whole(FileReader::try_new(file, None).unwrap());
    }
    whole(
        ParquetRecordBatchReaderBuilder::try_new(file)
            .unwrap()
            .build()
            .unwrap(),
    )
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 12,
        max_shrink_iters: 0,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn rows_and_rejects_are_the_same_at_any_chunk_size_and_thread_count(
        seed: u32, count in 0..600u64, chunk_bits in 0..17, threads in 2..6,
    ) {
        let folder = Folder::with(&[
            ("in.jsonl", &records(seed.into(), count)),
            ("robots.txt", ROBOTS),
        ]);
        let plain = written(&folder, "a.arrow", &format!("{EVERYTHING} --threads 1"));
        let options = format!(
            "{EVERYTHING} --threads {threads} --chunk-size {}",
            1 << chunk_bits
        );
        let cut_up = written(&folder, "b.parquet", &options);
        prop_assert_eq!(plain.columns(), cut_up.columns());
        prop_assert_eq!(
            folder.read("a.arrow.rejects.jsonl"),
            folder.read("b.parquet.rejects.jsonl")
        );
    }
}

#[test]
fn every_codec_reads_back() {
    let folder = Folder::with(&[("in.jsonl", &records(1, 300)), ("robots.txt", ROBOTS)]);
    let plain = written(&folder, "a.arrow", EVERYTHING);
    let codecs =
        ["none", "snappy", "gzip", "brotli", "lz4", "zstd:9"].map(|codec| ("b.parquet", codec));
    for (name, codec) in codecs
        .into_iter()
        .chain([("b.arrow", "zstd"), ("b.arrow", "lz4")])
    {
        let read = written(
            &folder,
            name,
            &format!("{EVERYTHING} --compression {codec}"),
        );
        assert_eq!(read.columns(), plain.columns(), "{name} {codec}");
    }
}

#[test]
fn a_file_of_several_row_groups_is_the_same_at_any_thread_count() {
    let urls: String = (0..200_000)
        .map(|n| format!("http://h{}.example/{n}\n", n / 3))
        .collect();
    let folder = Folder::with(&[("in.jsonl", &urls)]);
    let plain = written(&folder, "a.arrow", "--columns url,host");
    let bytes = [1, 3].map(|threads| {
        let read = written(
            &folder,
            "b.parquet",
            &format!("--columns url,host --threads {threads}"),
        );
        assert_eq!(read.columns(), plain.columns());
        std::fs::read(folder.0.path().join("b.parquet")).unwrap()
    });
    assert!(bytes[0] == bytes[1]);
    let file = ParquetRecordBatchReaderBuilder::try_new(bytes::Bytes::from(bytes[0].clone()));
    assert_eq!(file.unwrap().metadata().num_row_groups(), 2);
}

#[test]
fn bloom_filters_are_written_for_the_named_columns_or_refused() {
    let folder = Folder::with(&[("in.jsonl", r#"{"url": "https://a.example/", "n": 1}"#)]);
    let job = "run in.jsonl --columns url,host,page_noai --keep n:int --bloom-filter";
    for output in ["a.parquet", "set/", "table/ --to delta"] {
        folder.run(&format!("{job} URL,n -o {output}"), 0);
    }
    let files = glob::glob(&format!("{}/**/*.parquet", folder.0.path().display())).unwrap();
    let filters = files.map(|path| {
        let file = std::fs::File::open(path.unwrap()).unwrap();
        let file = ParquetRecordBatchReaderBuilder::try_new(file).unwrap();
        let chunks = file.metadata().row_group(0).columns().iter();
        Vec::from_iter(chunks.map(|chunk| chunk.bloom_filter_offset().is_some()))
    });
    assert_eq!(Vec::from_iter(filters), [[true, false, false, true]; 3]);
    for (rest, cause) in [
        ("surt -o b.parquet", "`surt` is not a column of the output"),
        ("page_noai -o b.parquet", "is a boolean"),
        ("url -o b.csv", "only Parquet"),
        ("url -o b/ --to csv", "only Parquet"),
    ] {
        let (_, error) = folder.run(&format!("{job} {rest}"), 2);
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn columns_share_a_page_only_if_their_cells_and_nulls_are_the_same() {
    // `query` and `fragment` have the same bytes, but other nulls or other cells.
    let other_nulls = Folder::with(&[("in.jsonl", "http://e.example/?#\nhttp://e.example/?\n")]);
    let other_cells = Folder::with(&[(
        "in.jsonl",
        "http://e.example/?a#ab\nhttp://e.example/?bc#c\n",
    )]);
    for folder in [other_nulls, other_cells] {
        let [arrow, parquet] = ["a.arrow", "a.parquet"].map(|name| written(&folder, name, ""));
        assert_eq!(arrow.columns(), parquet.columns());
    }
}

#[test]
fn arrow_on_standard_output_is_a_stream() {
    let folder = Folder::with(&[("in.txt", "https://example.com/\n")]);
    let output = folder.command("run in.txt --to arrow").output().unwrap();
    assert_eq!(
        whole(StreamReader::try_new(&output.stdout[..], None).unwrap()).num_rows(),
        1
    );
}

/// Whether arrow-rs gives an error before the end of `stream`.
fn fails_in_its_reader(stream: &[u8]) -> bool {
    let mut reader = StreamReader::try_new(stream, None).unwrap();
    reader.any(|batch| batch.is_err())
}

#[test]
fn the_stream_of_a_failed_run_fails_in_its_reader() {
    let good = "{\"url\":\"https://example.com/\"}\n".repeat(50);
    let folder = Folder::with(&[
        ("late.jsonl", &format!("{good}{{broken\n")),
        ("early.jsonl", "{broken\n"),
    ]);
    for input in ["late.jsonl", "early.jsonl"] {
        let run =
            format!("run {input} --to arrow --chunk-size 100 --max-rejects 0 --rejects r.jsonl");
        let output = folder.command(&run).output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert!(fails_in_its_reader(&output.stdout), "{input}");
    }
}

#[test]
fn the_stream_of_a_killed_run_fails_in_its_reader() {
    let folder = Folder::with(&[]);
    let mut command = folder.command("run - --format urls --to arrow");
    let mut run = command.stdin(Stdio::piped()).spawn().unwrap();
    let (mut input, mut output) = (run.stdin.take().unwrap(), run.stdout.take().unwrap());
    input.write_all(b"https://example.com/\n").unwrap();
    // The input stays open, so the run cannot end by itself.
    let mut stream = Vec::new();
    while StreamReader::try_new(&stream[..], None).is_err() || !stream.ends_with(&[0xff; 4]) {
        let mut byte = [0];
        output.read_exact(&mut byte).unwrap();
        stream.extend(byte);
    }
    run.kill().unwrap();
    run.wait().unwrap();
    output.read_to_end(&mut stream).unwrap();
    assert!(fails_in_its_reader(&stream));
}

#[test]
fn every_column_has_the_sort_order_that_old_readers_know() {
    let folder = Folder::with(&[("in.jsonl", &records(1, 30)), ("robots.txt", ROBOTS)]);
    folder.run(&format!("run in.jsonl -o a.parquet {EVERYTHING}"), 0);
    folder.run(&format!("run in.jsonl -o set/ {EVERYTHING}"), 0);
    let files = glob::glob(&format!("{}/**/*.parquet", folder.0.path().display())).unwrap();
    let files: Vec<_> = files
        .map(|file| File::open(file.unwrap()).unwrap())
        .collect();
    assert_eq!(files.len(), 2);
    for file in files {
        let file = ParquetRecordBatchReaderBuilder::try_new(file).unwrap();
        let orders = file.metadata().file_metadata().column_orders().unwrap();
        assert!(
            orders
                .iter()
                .all(|order| matches!(order, ColumnOrder::TYPE_DEFINED_ORDER(_))),
            "{orders:?}"
        );
    }
}

#[test]
fn text_formats_spell_nulls_lists_times_and_formulas() {
    let record = r#"{"url": "https://e.example/", "href": "=1,\"2\"\\", "time": "2026-03-01 10:00:00+01:00"}"#;
    let folder = Folder::with(&[("in.jsonl", record)]);
    let text = |options: &str| {
        folder
            .run(
                &format!("run in.jsonl --columns href,port,warnings,time {options}"),
                0,
            )
            .0
    };
    insta::assert_snapshot!(
        ["--to jsonl", "--to csv", "--to csv --raw-csv", "--to tsv"]
            .map(text)
            .concat()
    );
}

#[test]
fn a_table_escapes_what_a_terminal_would_obey() {
    let folder = Folder::with(&[("in.jsonl", r#"{"href": "\u001b[2J\u202e\u009b"}"#)]);
    let (table, _) = folder.run("run in.jsonl --to table", 0);
    assert!(
        table.contains("[2J") && !table.contains(['\u{1b}', '\u{202e}', '\u{9b}']),
        "{table}"
    );
}

#[test]
fn empty_input_gives_a_valid_output_with_no_rows() {
    let folder = Folder::with(&[("in.jsonl", "")]);
    for name in ["a.parquet", "a.arrow"] {
        let read = written(&folder, name, "");
        assert_eq!((read.num_rows(), read.num_columns()), (0, 20));
    }
    assert_eq!(
        folder
            .run("run in.jsonl --to csv --columns url,host", 0)
            .0
            .trim(),
        "url,host"
    );
}

#[test]
fn credentials_are_redacted_from_every_column_and_the_rejects() {
    let records = r#"{"url": "https://ann:secret@e.example/", "base": "//ann:secret@b.example/", "href": "a?to=https%3A%2F%2Fann%3Asecret%40t.example", "referrer": "http://ann:secret@r.example/", "s": "ftp://ann:secret@k.example/"}
{"url": "https://e.example/", "href": "https://ann:secret@[bad/"}
{"url": "foo://ann%3Asecret%40opaque.example/"}
{"url": "https://ann:secret@e.example/", broken
"#;
    let folder = Folder::with(&[("in.jsonl", records)]);
    folder.run(
        "run in.jsonl --columns all --keep s --redact-credentials -o out.jsonl",
        0,
    );
    let written = folder.read("out.jsonl") + &folder.read("out.jsonl.rejects.jsonl");
    assert_eq!(written.lines().count(), 4);
    assert!(
        !written.contains("secret") && !written.contains("ann:"),
        "{written}"
    );
}
