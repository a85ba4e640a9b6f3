//! Public test suites and real links.

use std::io::Read;
use std::path::PathBuf;

use serde_json::Value;

use super::*;

fn read(name: &str) -> String {
    let corpus = std::env::var_os("CRAWLSIFT_CORPUS").expect("CRAWLSIFT_CORPUS is not set");
    let bytes = std::fs::read(PathBuf::from(corpus).join(name)).unwrap();
    if !name.ends_with(".gz") {
        return String::from_utf8(bytes).unwrap();
    }
    let mut text = String::new();
    flate2::read::MultiGzDecoder::new(&bytes[..])
        .read_to_string(&mut text)
        .unwrap();
    text
}

fn json_lines(name: &str) -> Vec<Value> {
    read(name)
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

/// The objects of a web-platform file; its strings are comments.
fn web_platform(name: &str) -> Vec<Value> {
    let mut cases: Vec<Value> = serde_json::from_str(&read(name)).unwrap();
    cases.retain(Value::is_object);
    cases
}

#[test]
#[ignore = "needs the corpus"]
fn real_links() {
    let links = json_lines("url/links.jsonl.gz");
    assert_eq!(links.len(), 110_899);
    let (mut resolver, mut out) = (Resolver::new(None), Url::default());
    for link in links {
        resolver.set_page(link["url"].as_str(), link["base"].as_str(), None);
        let found = resolver.resolve(link["href"].as_str().unwrap(), &mut out);
        assert_eq!(
            found.error.is_none().then(|| out.as_str()),
            link["expected"].as_str(),
            "{link}"
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn web_platform_urls() {
    const PARTS: [&str; 9] = [
        "href", "protocol", "username", "password", "hostname", "port", "pathname", "search",
        "hash",
    ];
    let cases = web_platform("url/urltestdata.json");
    assert_eq!(cases.len(), 891);
    let mut different = Vec::new();
    for case in &cases {
        let (url, found) = resolve(case["base"].as_str(), None, case["input"].as_str().unwrap());
        let actual = found.error.is_none().then(|| standard_parts(&url));
        let expected = (case["failure"] != true)
            .then(|| PARTS.map(|part| case[part].as_str().unwrap().to_owned()));
        if actual != expected {
            println!(
                "{} against {}: {url:?}, not {}",
                case["input"], case["base"], case["href"]
            );
            different.push(case["protocol"].as_str().unwrap_or("failure"));
        }
    }
    // docs/urls.md explains these. None is a network URL, and none is one that should have failed.
    let count = |scheme| different.iter().filter(|&&other| other == scheme).count();
    assert_eq!(
        (count("file:"), count("abc:"), different.len()),
        (36, 1, 37)
    );
}

#[test]
#[ignore = "needs the corpus"]
fn web_platform_hosts() {
    let cases = web_platform("url/toascii.json");
    assert_eq!(cases.len(), 87);
    for case in cases {
        let url = Url::parse(&format!("https://{}/x", case["input"].as_str().unwrap())).ok();
        assert_eq!(
            url.as_ref().and_then(Url::host),
            case["output"].as_str(),
            "{case}"
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn public_suffix_tests() {
    let text = read("url/psl-tests.txt");
    let cases: Vec<_> = text
        .lines()
        .filter(|line| !line.starts_with("//"))
        .filter_map(|line| line.split_once(' '))
        .collect();
    assert_eq!(cases.len(), 78);
    let mut domains = Domains::default();
    for (host, expected) in cases.into_iter().filter(|(host, _)| !host.starts_with('.')) {
        let (given, wanted) = (
            url(&format!("http://{host}/")),
            url(&format!("http://{expected}/")),
        );
        let found = domains.of(&given).private_domain(given.host().unwrap());
        assert_eq!(
            found,
            wanted.host().filter(|&host| host != "null"),
            "{host}"
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn keys_of_the_surt_package() {
    let cases = json_lines("url/surt.jsonl");
    assert_eq!(cases.len(), 1_955);
    for case in cases {
        assert_eq!(
            surt_of(&url(case["url"].as_str().unwrap())),
            case["surt"],
            "{case}"
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn keys_of_a_common_crawl_index() {
    let index = read("inputs/commoncrawl.cdxj.gz");
    assert_eq!(index.lines().count(), 1_140);
    for line in index.lines() {
        let capture: Value = serde_json::from_str(&line[line.find(" {").unwrap()..]).unwrap();
        assert_eq!(
            Some(&*surt_of(&url(capture["url"].as_str().unwrap()))),
            line.split(' ').next()
        );
    }
}
