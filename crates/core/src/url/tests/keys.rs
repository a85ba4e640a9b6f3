//! What is derived from a URL: domains, normal forms, SURT keys, redacted text.

use super::*;

#[test]
fn hosts_come_apart() {
    let long = "a".repeat(60);
    let mut domains = Domains::default();
    // Subdomain, domain, private domain, suffix and last label.
    for (host, expected) in [
        (
            "a.b.example.co.uk",
            "a.b example.co.uk example.co.uk co.uk uk",
        ),
        ("www.me.github.io", "www.me github.io me.github.io io io"),
        ("github.io", "- github.io - io io"),
        (
            "a.b.compute.amazonaws.com",
            "a.b.compute amazonaws.com a.b.compute.amazonaws.com com com",
        ),
        ("www.example.com.", "www example.com example.com com com"),
        (
            "www.city.kobe.jp",
            "www city.kobe.jp city.kobe.jp kobe.jp jp",
        ),
        ("co.uk", "- - - co.uk uk"),
        ("localhost", "- - - localhost localhost"),
        ("a..com", "- - - com com"),
        ("..", "- - - - -"),
        ("192.0.2.7", "- - - - -"),
        (
            &format!("{long}.a.org"),
            &format!("{long} a.org a.org org org"),
        ),
    ] {
        let url = url(&format!("http://{host}/"));
        // The second answer comes from the cache.
        for found in [domains.of(&url), domains.of(&url)] {
            let parts = [
                Domain::subdomain,
                Domain::domain,
                Domain::private_domain,
                Domain::suffix,
                Domain::tld,
            ];
            assert_eq!(
                parts.map(|part| part(found, host).unwrap_or("-")).join(" "),
                expected
            );
        }
    }
    assert_eq!(
        domains.of(&url("android-app://com.example.app")),
        Domain::default()
    );
}

#[test]
fn hosts_that_share_a_cache_slot_keep_their_own_answers() {
    let mut domains = Domains::default();
    for number in (0..3000).chain(0..3000) {
        let host = format!("h{number}.{}", ["com", "co.uk", "example.org"][number % 3]);
        assert_eq!(
            domains.of(&url(&format!("http://{host}"))),
            Domain::find(&host)
        );
    }
}

#[test]
fn scope_goes_by_the_private_domain() {
    let mut domains = Domains::default();
    for (page, link, expected) in [
        (
            "https://example.com",
            "http://example.com:81",
            Some(Scope::SameHost),
        ),
        (
            "https://www.example.com.",
            "https://shop.example.com",
            Some(Scope::SameSite),
        ),
        (
            "https://myexample.com",
            "https://example.com",
            Some(Scope::External),
        ),
        (
            "https://me.github.io",
            "https://you.github.io",
            Some(Scope::External),
        ),
        (
            "https://me.blogspot.com",
            "https://blogspot.com",
            Some(Scope::External),
        ),
        (
            "https://192.0.2.7",
            "https://198.51.2.7",
            Some(Scope::External),
        ),
        ("https://example.com", "mailto:me@example.com", None),
    ] {
        let (link, page) = (url(link), url(page));
        let domain = domains.of(&link);
        assert_eq!(
            domains.scope(&link, domain, &page),
            expected,
            "{link} on {page}"
        );
    }
}

#[test]
fn the_suffix_list_version_is_that_of_the_lock_file() {
    let (name, version) = suffix_list_version().split_once(' ').unwrap();
    let entry = format!("name = \"{name}\"\nversion = \"{version}\"\n");
    assert!(
        include_str!("../../../testdata/workspace.lock").contains(&entry),
        "update `suffix_list_version`"
    );
}

#[test]
fn each_step_does_its_own_work() {
    use Step::*;
    let cases: &[(&[Step], &str, &str)] = &[
        (&[], "http://u:p@h/%7e%2f%zz%?#f", "http://h/~%2F%25zz%25"),
        (&[], "http://h/%%34%31?b=%3d&a", "http://h/%2541?b=%3D&a"),
        (
            &[SortQuery],
            "http://h/?b=2&a=9&&b=1&a",
            "http://h/?a=9&a&b=2&b=1",
        ),
        (
            &[StripTracking],
            "http://h/?UTM_Source=x&id=1&%67clid=2",
            "http://h/?id=1",
        ),
        (&[StripTracking], "http://h/?a&&b", "http://h/?a&&b"),
        (
            &[StripSession],
            "http://h/a;v=1;jsessionid=1?PHPSESSID=2&sid=7",
            "http://h/a;v=1?sid=7",
        ),
        (
            &[StripSession],
            "http://h/(S(lit3py55t21z5v55vlm25s55))/a/..;jsessionid=1/b",
            "http://h/b",
        ),
        (
            &[StripWww],
            "http://www.www.example.com/",
            "http://example.com/",
        ),
        (
            &[StripWww],
            "http://www.github.io/",
            "http://www.github.io/",
        ),
        (&[Https], "http://h:443/", "https://h/"),
        (&[Https], "http://h:81/", "https://h:81/"),
        (&[StripIndex], "http://h/a/Default.aspx?b", "http://h/a/?b"),
        (&[StripIndex], "http://h/index.pdf", "http://h/index.pdf"),
        (&[MergeSlashes], "http://h//a///b?c//d", "http://h/a/b?c//d"),
        (&[StripTrailingSlash], "http://h/a//?b/", "http://h/a?b/"),
        (&[StripTrailingSlash], "http://h//", "http://h/"),
        (
            &[LowercasePath],
            "http://h/%41B%c3%a9?C",
            "http://h/ab%C3%A9?C",
        ),
        (
            &[Aggressive],
            "http://www.example.com//A/index.php/?z&utm_id=1&a",
            "https://example.com/A?a&z",
        ),
        (
            &[Aggressive],
            "mailto:a@www.example.com?z&a#b",
            "mailto:a@www.example.com?z&a",
        ),
    ];
    for (steps, text, expected) in cases {
        assert_eq!(
            Normalizer::new(steps, &[]).normalize(&url(text), &mut String::new()),
            *expected
        );
    }
}

#[test]
fn parameters_are_dropped_by_pattern() {
    let normalizer = Normalizer::new(&[], &["ref**", "f[*]", "p?", "é"].map(String::from));
    let url = url("http://h/?ref=1&referrer=2&pref=3&f[a]=4&f%5B0%5D=5&f=6&p1&p&é=7");
    assert_eq!(
        normalizer.normalize(&url, &mut String::new()),
        "http://h/?pref=3&f=6&p"
    );
}

#[test]
fn equal_normalizers_are_described_alike() {
    let describe = |steps: &[Step], names: &[&str]| {
        Normalizer::new(
            steps,
            &names
                .iter()
                .map(|name| name.to_string())
                .collect::<Vec<_>>(),
        )
        .describe()
    };
    assert_eq!(describe(&[], &[]), "default");
    assert_eq!(
        describe(
            &[Step::Https, Step::SortQuery, Step::Https],
            &["b", "a", "b"]
        ),
        r#"default,sort-query,https,drop-param="a",drop-param="b""#
    );
    let singles = &Step::ALL[..8];
    assert_eq!(describe(&[Step::Aggressive], &[]), describe(singles, &[]));
}

/// The expected keys are those of the Python package `surt` 0.3.1.
#[test]
fn surt_keeps_the_quirks_of_its_model() {
    for (text, expected) in [
        (
            "https://u:p@WWW2.Example.com:8443/A//b/?b=2&A=1&a#c",
            "com,example:8443)/a/b?a&a=1&b=2",
        ),
        (
            "http://192.0.2.7:0/%2541%20%23%25%c3%a9",
            "7,2,0,192)/a%20%23%25%c3%a9",
        ),
        ("http://[::1]/%252e%252e/a", "::1)/../a"),
        (
            "http://h/(S(lit3py55t21z5v55vlm25s55))/a/b.aspx",
            "h)/a/b.aspx",
        ),
        (
            "http://h/(lit3py55t21z5v55vlm25s55)/b.html",
            "h)/(lit3py55t21z5v55vlm25s55)/b.html",
        ),
        (
            "http://h/?b&mysid=0123456789abcdef0123456789abcdef&a",
            "h)/?b&mya",
        ),
        ("http://h/?a&CFID=1&CFTOKEN=2", "h)/?&a"),
        ("ftp://h./", "h)/"),
        ("mailto:Me@example.com", "mailto:me@example.com"),
        ("mailto:?b&a", "mailto:/?a&b"),
        ("dns:www.example.com", "dns:www.example.com"),
        ("file:///A/", "file:/a"),
    ] {
        assert_eq!(surt_of(&url(text)), expected);
    }
}

#[test]
fn credentials_are_removed_from_any_text() {
    for (text, expected) in [
        ("http://u:p@h/a@b", "http://h/a@b"),
        (" HT\tTP:\n\\/u:p w\"@x@h", " HT\tTP:\n\\/h"),
        ("https:u:p@h", "https:h"),
        ("//u@h", "//h"),
        ("//a\\u:p@h/", "//h/"),
        ("\\/a\\u:p w@h/", "\\/h/"),
        ("git+ssh://u:p@[bad", "git+ssh://[bad"),
        ("http://u:pa/s#s@x@h/", "http://h/"),
        ("/go?to=https://u:p@h/&or=//u@i", "/go?to=https://h/&or=//i"),
        ("http://h/?to=https://u:p@i", "http://h/?to=https://i"),
        (
            r#"{"url":"https:\/\/u:p@h","href":"ftp://é:p w@i","#,
            r#"{"url":"https:\/\/h","href":"ftp://i","#,
        ),
        ("1\thttp:u:p@h", "1\thttp:h"),
        ("git\nhttp://u:p@a\\@h", "git\nhttp://h"),
        (
            "/é?to=https%3A%2F%2Fé%3Ap%40h%2F&a=%40",
            "/é?to=https%3A%2F%2Fh%2F&a=%40",
        ),
        (
            "http://u:p@h/?to=ftp%3a%2f%2fu:p@i",
            "http://h/?to=ftp%3a%2f%2fi",
        ),
        (
            "?to=http%253A%252F%252Fu%253Ap%2540h",
            "?to=http%253A%252F%252Fh",
        ),
        (
            r#"{"url":"https:\u002f\/u:p\u0040h"#,
            r#"{"url":"https:\u002f\/h"#,
        ),
    ] {
        assert_eq!(redact(text), expected);
    }
    for text in [
        "mailto:me@example.com",
        "https://example.com/@me",
        "https://example.com/%40me?to=https%3A%2F%2Fexample.com&by=me%40example.com%4",
        "https://example.com:81/a//b@2x.png?c=d@e",
        r#"{"url":"http://h","by":"me@example.com"}"#,
    ] {
        assert_eq!(redact(text), text);
    }
}
