//! The verdicts of a run: for an agent whose name is no product token, and for many origins.

use std::fs;

use serde_json::{Map, Value, json};

use crate::folder::Folder;

/// With any of these columns, no URL waits for its verdict.
const JUDGED_AT_ONCE: [&str; 5] = [
    "robots_rule",
    "robots_reason",
    "crawl_delay",
    "disallowed_for",
    "content_signal",
];

fn folder() -> Folder {
    Folder::with(&[
        ("robots.txt", "User-agent: AI2Bot\nDisallow: /\n"),
        ("in.txt", "https://example.com/a\n"),
    ])
}

#[test]
fn a_ban_by_full_name_holds_unless_googles_parser_is_chosen() {
    let folder = folder();
    for (dialect, verdict, status) in [("", "disallowed", 1), ("--dialect google", "allowed", 0)] {
        let options = format!("--robots robots.txt --agent AI2Bot {dialect}");
        for command in ["run in.txt", "explain https://example.com/a --json"] {
            let (row, _) = folder.run(&format!("{command} {options}"), 0);
            let row: Value = serde_json::from_str(&row).unwrap();
            assert_eq!(row["robots"], verdict, "{command} {dialect}");
        }
        let (_, stderr) = folder.run(&format!("robots check /a {options}"), status);
        assert_eq!(stderr.contains("no group can name"), !dialect.is_empty());
    }
}

#[test]
fn a_dataset_that_was_judged_by_the_cut_name_is_not_resumed() {
    let folder = folder();
    let run = "run in.txt --robots robots.txt --agent AI2Bot -o set/ --resume";
    folder.run(run, 0);
    folder.run(run, 0);
    let (_, stderr) = folder.run(&format!("{run} --dialect google"), 2);
    assert!(stderr.contains("--dialect has changed"), "{stderr}");

    // The first release wrote the same plan without this key.
    let set = folder.0.path().join("set");
    for file in glob::glob(&format!("{}/**/*.json", set.display())).unwrap() {
        let file = file.unwrap();
        let mut record: Value = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
        if let Some(Value::Object(options)) = record.get_mut("options") {
            options.shift_remove("full_agent_names").unwrap();
            fs::write(&file, record.to_string()).unwrap();
        }
    }
    let (_, stderr) = folder.run(run, 2);
    assert!(stderr.contains("name its --agent in full"), "{stderr}");
}

#[test]
fn verdicts_that_wait_for_others_are_those_of_rows_judged_at_once() {
    let file = |site: usize| {
        let body = format!(
            "User-agent: *\n{}Disallow: /{}\n",
            "\n".repeat(site),
            site % 3
        );
        let (origin, status) = (
            format!("https://s{site}.test"),
            [200, 200, 404, 503][site % 4],
        );
        format!(
            "{}\n",
            json!({"origin": origin, "status": status, "body": body})
        )
    };
    let link = |row: usize| {
        let href = match row % 7 {
            0 => "mailto:a@b.test".into(),
            1 => "http://[bad".into(),
            2 | 3 => format!("//s{}.test/{}", row / 5 % 50, row % 3),
            _ => format!("/{}?{row}", row % 3),
        };
        let page = format!("https://s{}.test/", row / 700);
        format!("{}\n", json!({"url": page, "href": href}))
    };
    let folder = Folder::with(&[
        ("robots.jsonl", &String::from_iter((0..40).map(file))),
        ("in.jsonl", &String::from_iter((0..3000).map(link))),
    ]);
    let run = |columns: &str, options: &str| {
        let job = "run in.jsonl --robots robots.jsonl --summary summary.json";
        let (rows, _) = folder.run(&format!("{job} --columns {columns} {options}"), 0);
        let rows = rows.lines().map(|row| {
            let mut row: Map<String, Value> = serde_json::from_str(row).unwrap();
            row.retain(|name, _| !JUDGED_AT_ONCE.contains(&name.as_str()));
            row
        });
        let summary: Value = serde_json::from_str(&folder.read("summary.json")).unwrap();
        (Vec::from_iter(rows), summary["verdicts"].clone())
    };
    for options in ["", "--only external", "--chunk-size 999"] {
        let at_once = run("all", options);
        for verdict in ["allowed", "disallowed", "unknown"] {
            assert!(at_once.1[verdict].as_u64().unwrap() > 50, "{}", at_once.1);
        }
        let others = Vec::from_iter(at_once.0[0].keys().cloned()).join(",");
        assert!(run(&others, options) == at_once, "{options}");
    }
}
