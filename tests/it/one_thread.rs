//! With one thread and local files, a job has no workers. It must end just as it would with them.

use std::fs;

use serde_json::{Value, json};

use crate::folder::Folder;

/// One record whose rows are handed on in several batches, between two small ones.
fn swelling() -> String {
    let page = |links: usize| {
        let links = Vec::from_iter((0..links).map(|number| format!("?{number}")));
        let url = format!("https://a.test/{}", "x".repeat(2000));
        format!("{}\n", json!({"url": url, "links": links}))
    };
    [2, 4000, 3].map(page).concat()
}

fn summary(folder: &Folder) -> Value {
    let mut summary: Value = serde_json::from_str(&folder.read("summary.json")).unwrap();
    (summary["seconds"], summary["bytes_read"]) = (Value::Null, Value::Null);
    summary
}

#[test]
fn the_output_and_the_account_are_those_of_several_threads() {
    let folder = Folder::with(&[("a.jsonl", &swelling()), ("c.txt", "https://c.test/\n")]);
    fs::write(folder.0.path().join("b.gz"), b"\x1f\x8b\x08\0cut short").unwrap();
    let job = "run a.jsonl b.gz c.txt --skip-bad-files -o out.parquet --summary summary.json";
    let [one, several] = [1, 3].map(|threads| {
        let status = folder
            .command(&format!("{job} --threads {threads}"))
            .output();
        let bytes = fs::read(folder.0.path().join("out.parquet")).unwrap();
        (status.unwrap().status, summary(&folder), bytes)
    });
    assert_eq!(one.1["rows_written"], 4006);
    assert_eq!(one.1, several.1);
    assert!(one == several);
}

#[cfg(target_os = "linux")]
#[test]
fn a_write_that_fails_in_the_middle_of_a_record_is_not_blamed_on_the_input() {
    let folder = Folder::with(&[("in.jsonl", &swelling())]);
    let job = "run in.jsonl --skip-bad-files --to urls -o /dev/full";
    let [one, several] = [1, 3].map(|threads| folder.run(&format!("{job} --threads {threads}"), 2));
    assert!(
        one.1.contains("/dev/full") && !one.1.contains("in.jsonl"),
        "{}",
        one.1
    );
    assert_eq!(one, several);
}
