//! What is remembered from row to row never changes a row.

use serde_json::{Value, json};

use crate::folder::Folder;

const PAGES: [Option<&str>; 5] = [
    Some("https://a.example.com/"),
    Some("https://b.example.com/"),
    Some("https://other.test/"),
    Some("no page"),
    None,
];

const LINKS: [&str; 12] = [
    "/p?q#f",
    "https://a.example.com/p",
    "http://a.example.com/p",
    "https://a.example.com:8443/p",
    "https://u:p@a.example.com/p?",
    "https://a.example.com./p#",
    "https://b.example.com/p",
    "https://192.0.2.1/p",
    "git://a.example.com/p",
    "git:/.//a.example.com/p",
    "mailto:me@a.example.com",
    "http://[",
];

fn rows(records: &str) -> Vec<Value> {
    let folder = Folder::with(&[
        ("links.jsonl", records),
        ("lone.txt", "User-agent: *\nDisallow: /p\n"),
        ("b.txt", "User-agent: *\n\nAllow: /p\n"),
    ]);
    let arguments = "run links.jsonl -o - --to jsonl --robots lone.txt \
        --robots https://b.example.com=b.txt --columns default,robots_reason,private_domain";
    let (rows, _) = folder.run(arguments, 0);
    rows.lines().map(|row| row.parse().unwrap()).collect()
}

fn all_records() -> Vec<String> {
    let of_page = |page| LINKS.map(|href| format!("{}\n", json!({"url": page, "href": href})));
    PAGES.into_iter().flat_map(of_page).collect()
}

#[test]
fn a_row_is_the_same_after_any_other() {
    let records = all_records();
    let alone: Vec<_> = records.iter().flat_map(|record| rows(record)).collect();
    let pairs = (0..records.len()).flat_map(|a| (0..records.len()).flat_map(move |b| [a, b]));
    let found = rows(&String::from_iter(pairs.clone().map(|at| &*records[at])));
    assert_eq!(found.len(), pairs.clone().count());
    for (row, at) in found.iter().zip(pairs) {
        assert_eq!(*row, alone[at]);
    }
}

#[test]
fn the_parts_of_a_url_are_those_that_the_library_gives() {
    let rows = rows(&all_records().concat());
    assert_eq!(rows.len(), PAGES.len() * LINKS.len());
    for row in rows {
        let url = row["url"]
            .as_str()
            .map(|url| crawlsift::Url::parse(url).unwrap());
        let parts = url.as_ref().map(|url| {
            [
                Some(url.scheme()),
                url.host(),
                Some(url.path()),
                url.query(),
                url.fragment(),
            ]
        });
        let found = ["scheme", "host", "path", "query", "fragment"].map(|name| row[name].as_str());
        assert_eq!(found, parts.unwrap_or_default());
        assert_eq!(row["domain"], row["private_domain"]);
    }
}
