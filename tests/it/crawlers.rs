//! Who sent a request, whether that is true, and what they were allowed then.

use serde_json::{Value, json};

use crate::{folder::Folder, outputs::read_whole};

const GOOGLEBOT: &str = "Mozilla/5.0 (compatible; Googlebot/2.1)";
const BROWSER: &str = "Mozilla/5.0 (X11; Linux x86_64; rv:122.0) Gecko/20100101 Firefox/122.0";

/// A line of the combined format, and then `rest`.
fn line(client: &str, agent: &str, rest: &str) -> String {
    format!(
        "{client} - - [03/Feb/2025:10:00:00 +0000] \"GET /a HTTP/1.1\" 200 5 \"-\" \"{agent}\"{rest}\n"
    )
}

/// The rows of a run on the file `log`, as CSV with no header; and standard error.
fn run(files: &[(&str, &str)], options: &str) -> (String, String) {
    let arguments = format!("run log --origin https://a.test --to csv {options}");
    let (rows, messages) = Folder::with(files).run(&arguments, 0);
    (Vec::from_iter(rows.lines().skip(1)).join(" "), messages)
}

#[test]
fn a_claim_is_checked_against_the_ranges_of_the_crawler_or_its_operator() {
    let log = [
        ("192.0.2.1", GOOGLEBOT),
        ("2001:db8::1", GOOGLEBOT),
        ("::ffff:198.51.100.7", GOOGLEBOT),
        ("203.0.113.1", GOOGLEBOT),
        ("-", GOOGLEBOT),
        ("192.0.2.1", "AdsBot-Google"),
        ("192.0.2.1", "GPTBot/1.2"),
        ("192.0.2.1", "curl/8"),
        ("192.0.2.1", BROWSER),
    ];
    let log = log.map(|(client, agent)| line(client, agent, "")).concat();
    let json = r#"{"prefixes":[{"ipv4Prefix":"192.0.2.0/28"},{"ipv6Prefix":"2001:db8::/64"}]}"#;
    let files = [
        ("log", &*log),
        ("g.json", json),
        ("g.txt", "198.51.100.0/24"),
    ];
    let options = "--columns bot,bot_kind,bot_operator,bot_verified \
                   --bot-ranges googlebot=g.json --bot-ranges Google=g.txt";
    let google = |verified| format!("Googlebot,search,Google,{verified} ");
    assert_eq!(
        run(&files, options).0,
        ["true", "true", "true", "false", ""].map(google).concat()
            + "AdsBot-Google,search,Google,false GPTBot,ai_training,OpenAI, ,other,, ,,,"
    );
    assert!(
        run(&files, "--bot-ranges Google=g.txt")
            .1
            .contains("add --columns")
    );

    for user in ["--report r.json", "--where bot_verified"] {
        let messages = run(&files, &format!("--bot-ranges Google=g.txt {user}")).1;
        assert!(!messages.contains("--bot-ranges"), "{messages}");
    }

    let refusal = |options| Folder::with(&files).run(&format!("run log {options}"), 2).1;
    assert!(refusal("--bot-ranges Gogglebot=g.txt").contains("did you mean Googlebot?"));
    assert!(refusal("--bot-ranges g.txt").contains("NAME=FILE"));
    assert!(refusal("--bot-ranges Google=absent.txt").contains("absent.txt"));
    assert!(refusal("--bot-ranges Google=g.txt --to csv -o g.txt").contains("g.txt"));
}

#[test]
fn the_client_behind_a_proxy_is_found_in_every_kind_of_log() {
    let forged = "198.51.100.7, 192.0.2.1, 10.0.0.2";
    let nginx = json!({"remote_addr": "10.0.0.1", "request": "GET /a HTTP/1.1", "status": 200,
        "http_x_forwarded_for": forged});
    let caddy = json!({"request": {"remote_ip": "10.0.0.1", "host": "a.test", "uri": "/a",
        "headers": {"X-Forwarded-For": ["198.51.100.7", "192.0.2.1"]}}, "resp_headers": {}, "status": 200});
    for (log, options) in [
        (line("10.0.0.1", BROWSER, &format!(" \"{forged}\"")), ""),
        (
            line("10.0.0.1", r#"x\" \"198.51.100.7"#, " \"192.0.2.1:80\" 0.1"),
            "--keep extra2",
        ),
        (line("192.0.2.1", BROWSER, " \"198.51.100.7\""), ""),
        (
            line("10.0.0.1", BROWSER, " \"198.51.100.7\" 192.0.2.1"),
            "--field forwarded=extra2",
        ),
        (line(forged, BROWSER, ""), ""),
        (nginx.to_string(), ""),
        (caddy.to_string(), ""),
        (
            json!({"ip": forged, "path": "/a", "code": 200, "vhost": "a.test"}).to_string(),
            "",
        ),
        (
            format!("url,client,X-Forwarded-For\nhttps://a.test/a,10.0.0.1,\"{forged}\""),
            "",
        ),
        (
            format!(
                "#Fields: c-ip cs-uri-stem X-Forwarded-For\n10.0.0.1 /a {}",
                forged.replace(' ', "+")
            ),
            "",
        ),
        (
            format!(
                r#"[2025-02-03T10:00:00.000Z] "GET /a HTTP/2" 200 - 0 5 1 - "{forged}" "x" "1" "a.test" "-""#
            ),
            "",
        ),
    ] {
        let options = format!("--columns client --trusted-proxy 10.0.0.0/8,fd00::/8 {options}");
        let (rows, messages) = run(&[("log", &log)], &options);
        assert_eq!(rows.trim_end_matches(",0.1"), "192.0.2.1", "{log}");
        assert!(!messages.contains("--trusted-proxy"), "{messages}");
    }
}

#[test]
fn clients_that_are_all_private_get_a_hint() {
    let private = line("10.0.0.1", BROWSER, " \"192.0.2.1\"") + &line("::1", BROWSER, "");
    let messages = |log: &str, options| run(&[("log", log)], options).1;
    assert!(messages(&private, "--columns client").contains("give its range to --trusted-proxy"));
    assert!(messages(&private, "--columns client --trusted-proxy 10.9.0.0/16").contains("still"));
    assert!(!messages(&private, "--columns url").contains("proxy"));
    let mixed = private + &line("192.0.2.1", BROWSER, "");
    assert!(!messages(&mixed, "--columns client").contains("proxy"));
}

#[test]
fn auto_judges_the_users_crawlers_and_those_the_rules_name_and_counts_the_rest() {
    let agents = ["AcmeBot-Images/1", "Zorblax/2", "curl/8", "Wget/1", BROWSER];
    let log = agents.map(|agent| line("192.0.2.1", agent, "")).concat();
    let folder = Folder::with(&[
        ("log", &log),
        (
            "robots.txt",
            "User-agent: zorblax\nUser-agent: Acme\nDisallow: /",
        ),
        ("own.csv", "AcmeBot,Acme,ai_search,falls-back-on=Acme"),
    ]);
    let (rows, messages) = folder.run(
        "run log --origin https://a.test --robots robots.txt --agent auto --crawlers own.csv \
         --columns bot,bot_kind,robots --to csv --summary summary.json",
        0,
    );
    assert_eq!(
        Vec::from_iter(rows.lines().skip(1)).join(" "),
        "AcmeBot,ai_search,disallowed ,other,disallowed ,other, ,other, ,,"
    );
    let summary: Value = serde_json::from_str(&folder.read("summary.json")).unwrap();
    assert_eq!(summary["bots_unjudged"], 2);
    assert!(messages.contains("2 requests"), "{messages}");
}

#[test]
fn row_time_verdicts_are_those_of_a_run_for_each_capture() {
    let bodies = [
        "User-agent: *\nDisallow: /a",
        "User-agent: GPTBot\nUser-agent: Zorblax\nContent-Signal: ai-train=no\nDisallow: /b",
        "User-agent: *\nDisallow: /",
    ];
    let capture = |(year, body): (i32, &str)| {
        let time = format!("{year}-01-01T00:00:00Z");
        json!({"origin": "https://a.test", "status": 200, "time": time, "body": body}).to_string()
            + "\n"
    };
    let captures = Vec::from_iter((2023..).zip(bodies).map(capture));
    let rows_in = |year: i32| {
        let row = |(path, agent)| format!("https://a.test/{path},{year}-01-01T00:00:00Z,{agent}\n");
        let agents = ["GPTBot", "Zorblax/1", "bingbot"];
        String::from_iter(
            agents
                .into_iter()
                .flat_map(|it| [("a", it), ("b", it)])
                .map(row),
        )
    };
    let judge = |rows: &str, rules: &str, options: &str| {
        let files = [
            ("log", &*format!("url,time,user_agent\n{rows}")),
            ("rules.jsonl", rules),
        ];
        let columns = "--columns robots,robots_line,disallowed_for,content_signal";
        run(&files, &format!("--robots rules.jsonl {columns} {options}")).0
    };
    let all = [&*captures[2], &captures[0], &captures[1]].concat();
    for agents in [
        "--agent auto",
        "--agent GPTBot --agent bingbot --agent auto",
    ] {
        let order = [2, 0, 1, 0];
        let apart = order.map(|at| judge(&rows_in(2023 + at as i32), &captures[at], agents));
        let rows = order.map(|at| rows_in(2023 + at as i32)).concat();
        let together = judge(&rows, &all, &format!("{agents} --robots-at row-time"));
        assert_eq!(together, apart.join(" "));
        assert!(together.contains("ai-train=no"));
        assert_ne!(together, judge(&rows, &all, agents));
    }
    let early = judge(&rows_in(2022), &all, "--robots-at row-time");
    assert_eq!(early.matches("unknown").count(), 6);
}

#[test]
fn agents_says_how_much_each_crawler_may_fetch() {
    let robots = "User-agent: *\nDisallow: /cart\n\nUser-agent: gptbot\nUser-agent: Zorblax/1.0\n\
                  User-agent: Google-Extended\nDisallow: /\n\nUser-agent: Googlebot\nAllow: /";
    let snapshot = [(404, "gone"), (503, "down")]
        .map(|(status, host)| json!({"origin": format!("https://{host}.test"), "status": status}));
    let snapshot = format!("{}\n{}", snapshot[0], snapshot[1]);
    let folder = Folder::with(&[
        ("robots.txt", robots),
        ("snapshot.jsonl", &snapshot),
        (
            "busy.jsonl",
            r#"{"origin": "https://a.test", "status": 429}"#,
        ),
    ]);
    let agents = |arguments: &str| -> Vec<Value> {
        let lines = folder
            .run(&format!("robots agents --json {arguments}"), 0)
            .0;
        Vec::from_iter(lines.lines().map(|it| serde_json::from_str(it).unwrap()))
    };
    let of = |all: &[Value], agent: &str| {
        let found = all.iter().filter(|it| it["agent"] == agent);
        Value::from_iter(
            found.flat_map(|it| ["kind", "access", "group", "line"].map(|key| it[key].clone())),
        )
    };
    let all = agents("robots.txt");
    assert_eq!(
        of(&all, "GPTBot"),
        json!(["ai_training", "blocked", "gptbot", 4])
    );
    assert_eq!(of(&all, "Google-Extended")[1], "blocked");
    assert_eq!(
        of(&all, "ClaudeBot"),
        json!(["ai_training", "partly", "*", 1])
    );
    assert_eq!(
        of(&all, "Applebot"),
        json!(["search", "open", "Googlebot", 9])
    );
    assert_eq!(
        of(&all, "AdsBot-Google"),
        json!(["search", "open", null, null])
    );
    assert_eq!(
        of(&all, "Zorblax"),
        json!(["other", "blocked", "Zorblax/1.0", 5])
    );

    let is_ai = |it: &&Value| it["kind"].as_str().unwrap().starts_with("ai_");
    assert!(
        agents("robots.txt --kind ai")
            .iter()
            .eq(all.iter().filter(is_ai))
    );
    assert_eq!(
        of(&agents("snapshot.jsonl --kind archive"), "CCBot"),
        json!([
            "archive", "open", null, null, "archive", "blocked", null, null
        ])
    );
    // Only Google's dialects take a 429 for a ban, as in `run --agent auto`.
    let busy = agents("busy.jsonl");
    assert_eq!(of(&busy, "Googlebot")[1], "blocked");
    assert_eq!(of(&busy, "UptimeRobot")[1], "open");
    let busy = agents("busy.jsonl --dialect google");
    assert_eq!(of(&busy, "UptimeRobot")[1], "blocked");
    let (text, count) = folder.run("robots agents robots.txt --kind other", 0);
    assert_eq!(
        text,
        format!(
            "blocked  {:30}other         line 5: Zorblax/1.0\n",
            "Zorblax"
        )
    );
    assert_eq!(count, "0 open, 0 partly, 1 blocked\n");
}

#[test]
fn sitemaps_are_listed_once_each() {
    let robots = "\u{feff}sitemap: https://a.test/1.xml # main\r\nUser-agent: *\r\nSitemap: /2.xml\r\n\
                  Sitemap: https://a.test/1.xml\r\nSitemap:";
    let folder = Folder::with(&[("robots.txt", robots), ("none.txt", "")]);
    let sitemaps = |source| folder.run(&format!("robots sitemaps {source}"), 0);
    assert_eq!(sitemaps("robots.txt").0, "https://a.test/1.xml\n/2.xml\n");
    assert_eq!(
        sitemaps("https://b.test=robots.txt").0,
        "https://a.test/1.xml\nhttps://b.test/2.xml\n"
    );
    assert!(sitemaps("none.txt").1.contains("no Sitemap line"));
}

#[test]
fn the_bot_columns_stay_with_their_rows_among_peoples_requests() {
    let agents = [
        BROWSER, BROWSER, GOOGLEBOT, "curl/8", BROWSER, GOOGLEBOT, BROWSER,
    ];
    let log = agents.map(|agent| line("192.0.2.1", agent, "")).concat();
    let folder = Folder::with(&[("log", &log.repeat(3)), ("g.txt", "192.0.2.0/24")]);
    let job = "run log --origin https://a.test --bot-ranges Google=g.txt --chunk-size 700 \
               --columns bot,bot_kind,bot_operator,bot_verified";
    let google = "Googlebot,search,Google,true";
    let expected = [",,,", ",,,", google, ",other,,", ",,,", google, ",,,"].repeat(3);
    let (rows, _) = folder.run(&format!("{job} --to csv"), 0);
    assert_eq!(Vec::from_iter(rows.lines().skip(1)), expected);
    let [parquet, arrow] = ["out.parquet", "out.arrow"].map(|name| {
        folder.run(&format!("{job} -o {name}"), 0);
        read_whole(&folder, name)
    });
    assert_eq!(parquet.columns(), arrow.columns());
}
