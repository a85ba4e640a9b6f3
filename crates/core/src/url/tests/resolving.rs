use encoding_rs::{ISO_2022_JP, SHIFT_JIS, UTF_8, UTF_16LE, WINDOWS_1252};

use super::super::parse::MAX_LENGTH;
use super::*;

const PAGE: &str = "https://example.com/a/b/page.html?q=1#top";

/// The URL or the error, then the kind and the warnings.
fn outcome((url, found): (Url, Resolution)) -> String {
    let result: Option<&str> = found.error.map(UrlError::name);
    let mut words = vec![result.unwrap_or(url.as_str()), found.kind.name()];
    for warning in found.warnings.iter() {
        words.push(warning.name());
    }
    words.join(" ")
}

#[test]
fn links_get_their_url_kind_and_warnings() {
    for (href, expected) in [
        ("", "https://example.com/a/b/page.html?q=1 empty"),
        (
            " \n",
            "https://example.com/a/b/page.html?q=1 empty whitespace",
        ),
        (
            "#a?b c",
            "https://example.com/a/b/page.html?q=1#a?b%20c fragment",
        ),
        ("?it's", "https://example.com/a/b/page.html?it%27s query"),
        ("./../c", "https://example.com/a/c path_relative"),
        (
            "../../../c",
            "https://example.com/c path_relative above_root",
        ),
        ("/x/%2E%2e/%2e", "https://example.com/ root_relative"),
        ("/c:/../d", "https://example.com/d root_relative"),
        (
            "é ^|",
            "https://example.com/a/b/%C3%A9%20%5E| path_relative",
        ),
        (
            "c\\d?e\\f",
            "https://example.com/a/b/c/d?e\\f path_relative backslash",
        ),
        ("?e\\f", "https://example.com/a/b/page.html?e\\f query"),
        (
            "///example.org/c",
            "https://example.org/c protocol_relative",
        ),
        (
            "\\\\example.org",
            "https://example.org/ protocol_relative backslash",
        ),
        ("https:c", "https://example.com/a/b/c path_relative"),
        ("http:example.org", "http://example.org/ absolute downgrade"),
        (
            "HTTPS://Example.ORG:443?",
            "https://example.org/? absolute explicit_port",
        ),
        ("https://example.org:/", "https://example.org/ absolute"),
        (
            "https://a@b:c@example.org",
            "https://a%40b:c@example.org/ absolute credentials",
        ),
        ("https://xn--a.example/", "https://xn--a.example/ absolute"),
        (
            "https://bü\tcher.example/",
            "https://xn--bcher-kva.example/ absolute whitespace",
        ),
        ("https://0x7f.1/", "https://127.0.0.1/ absolute"),
        (
            "https://[0:0::1]:8443",
            "https://[::1]:8443/ absolute explicit_port",
        ),
        ("https://example.0xab/", "invalid_host absolute"),
        ("https://", "invalid_host absolute"),
        (
            "https://example.org:65536/",
            "invalid_port absolute explicit_port",
        ),
        (
            "https://example.org:+1/",
            "invalid_port absolute explicit_port",
        ),
        (
            "MailTo:é@example.org?it's",
            "mailto:%C3%A9@example.org?it's absolute",
        ),
        ("javascript:f('\\') #", "javascript:f('\\')%20# absolute"),
        (
            "git://me@Host:9/a/../../b",
            "git://me@Host:9/b absolute credentials explicit_port above_root",
        ),
        ("file:///c:\\a", "file:///c:/a absolute backslash"),
    ] {
        assert_eq!(
            outcome(resolve(Some(PAGE), None, href)),
            expected,
            "{href:?}"
        );
    }
}

#[test]
fn a_backslash_is_no_slash_in_an_unknown_scheme() {
    for (href, expected) in [
        (r"\c", r"app://h/a/\c path_relative"),
        (r"\/u:p@i/c", r"app://h/a/\/u:p@i/c path_relative"),
        (r"/\i/c?\", r"app://h/\i/c?\ root_relative"),
    ] {
        assert_eq!(outcome(resolve(Some("app://h/a/b"), None, href)), expected);
    }
}

#[test]
fn one_right_to_left_label_holds_every_label_to_the_bidi_rule() {
    assert!(Url::parse("http://a2.\u{5d0}/").is_ok());
    assert_eq!(Url::parse("http://2a.\u{5d0}/"), Err(UrlError::InvalidHost));
}

#[test]
fn a_bad_page_or_base_is_a_warning() {
    for (page, base, expected) in [
        (PAGE, "../", "https://example.com/a/c path_relative"),
        (
            PAGE,
            "//[",
            "https://example.com/a/b/c path_relative invalid_base",
        ),
        (
            PAGE,
            "data:/,",
            "https://example.com/a/b/c path_relative invalid_base",
        ),
        (
            PAGE,
            "http://example.org",
            "http://example.org/c path_relative downgrade",
        ),
        (PAGE, "about:blank", "relative_without_base path_relative"),
        (
            "nonsense",
            "",
            "relative_without_base path_relative invalid_page",
        ),
        (
            "nonsense",
            "http://example.org",
            "http://example.org/c path_relative invalid_page",
        ),
        (
            "http://u@example.org",
            "",
            "http://u@example.org/c path_relative credentials",
        ),
        ("file:///site/a.html", "", "file:///site/c path_relative"),
    ] {
        assert_eq!(
            outcome(resolve(Some(page), Some(base), "c")),
            expected,
            "{page} {base}"
        );
    }
}

#[test]
fn a_page_leaves_nothing_to_the_next() {
    let mut resolver = Resolver::new(None);
    assert!(!resolver.set_page(None, Some(""), Some(UTF_8)));
    assert!(resolver.set_page(Some("HTTP://example.com"), Some("/a/"), None));
    assert!(!resolver.set_page(Some("HTTP://example.com"), Some("/a/"), None));
    assert_eq!(resolver.page_url(), Some("http://example.com/"));
    assert!(resolver.set_page(Some("no good"), None, None));
    assert_eq!(
        (resolver.page_url(), resolver.page(), resolver.base()),
        (Some("no good"), None, None)
    );
    assert!(resolver.set_page(None, None, None));
    assert_eq!(resolver.page_url(), None);
    assert!(
        resolver
            .resolve(PAGE, &mut Url::default())
            .warnings
            .is_empty()
    );
}

#[test]
fn host_names_are_told_from_file_names() {
    let warns = |href| {
        resolve(Some("http://intranet/"), None, href)
            .1
            .warnings
            .iter()
            .any(|warning| warning == Warning::MissingScheme)
    };
    #[rustfmt::skip]
    let hosts = [
        "example.com", " Example.COM/a", "intranet/a", "example.co.uk?a", "www.example.pl", "example.pl/a",
        "example.com.pl", "bücher.de", "192.0.2.7/a", "192.0.2.7:81/a",
    ];
    #[rustfmt::skip]
    let files = [
        "guess.html", "GUESS.HTML", "readme.md", "index.pl", "index.pl/a", "setup.py", "login.do?a", "all.zip",
        "about.html.fr", "v1.2/a", "./example.com", "a/example.com", "me@example.com", "www.example.com.png",
        "..", ".com", "libc.so",
    ];
    assert_eq!(hosts.into_iter().find(|href| !warns(*href)), None);
    assert_eq!(files.into_iter().find(|href| warns(*href)), None);
}

#[test]
fn a_scheme_is_assumed_only_before_a_host() {
    let mut resolver = Resolver::new(Some("https"));
    let mut out = Url::default();
    for (text, expected) in [
        ("example.com/a", "https://example.com/a absolute"),
        (
            " example.com:81",
            "https://example.com:81/ absolute explicit_port whitespace",
        ),
        (
            "localhost:81/a",
            "https://localhost:81/a absolute explicit_port",
        ),
        ("//example.com", "https://example.com/ absolute"),
        ("http://example.com", "http://example.com/ absolute"),
        ("tel:81", "tel:81 absolute"),
        ("/a", "relative_without_base root_relative"),
        ("../a", "relative_without_base path_relative"),
        ("me@example.com", "relative_without_base path_relative"),
    ] {
        let found = resolver.resolve(text, &mut out);
        assert_eq!(outcome((out.clone(), found)), expected);
    }
    resolver.set_page(Some("example.com/a/"), None, None);
    resolver.resolve("example.org", &mut out);
    assert_eq!(out.as_str(), "https://example.com/a/example.org");
}

#[test]
fn only_the_query_is_in_the_charset_of_the_page() {
    let long = (
        "?".to_owned() + &"é".repeat(300),
        "?".to_owned() + &"%E9".repeat(300),
    );
    for (encoding, href, expected) in [
        (WINDOWS_1252, "é?é=日#é", "%C3%A9?%E9=%26%2326085%3B#%C3%A9"),
        (WINDOWS_1252, &long.0, &long.1),
        (SHIFT_JIS, "?日本", "?%93%FA%96{"),
        (ISO_2022_JP, "?日", "?%1B$BF|%1B(B"),
        (UTF_16LE, "?é", "?%C3%A9"),
    ] {
        let (mut resolver, mut out) = (Resolver::new(None), Url::default());
        resolver.set_page(Some("http://example.com/"), None, Some(encoding));
        resolver.resolve(href, &mut out);
        assert_eq!(out.as_str(), format!("http://example.com/{expected}"));
    }
}

#[test]
fn the_length_limit_holds_before_and_after_resolving() {
    let error = |href: String| resolve(Some("http://a.example/"), None, &href).1.error;
    let room = MAX_LENGTH - "http://a.example/".len();
    assert_eq!(error("a".repeat(room)), None);
    assert_eq!(error("a".repeat(room + 1)), Some(UrlError::TooLong));
    assert_eq!(error("é".repeat(room / 4)), Some(UrlError::TooLong));
    assert_eq!(error(" ".repeat(MAX_LENGTH + 1)), Some(UrlError::TooLong));
}

#[test]
fn paths_come_apart() {
    for (text, expected) in [
        ("http://h/", (Some("/"), None, None, Some(0))),
        (
            "http://h/a//b/?c/d.e",
            (Some("/a//b/"), None, None, Some(2)),
        ),
        (
            "http://h/a.b/c.tar.gz;v=1.2",
            (Some("/a.b/"), Some("c.tar.gz;v=1.2"), Some("gz"), Some(2)),
        ),
        (
            "http://h/.htaccess",
            (Some("/"), Some(".htaccess"), None, Some(1)),
        ),
        ("mailto:a/b@example.com", (None, None, None, None)),
    ] {
        let url = url(text);
        assert_eq!(
            (url.directory(), url.file(), url.extension(), url.depth()),
            expected
        );
    }
}

#[test]
fn names_follow_the_order_of_the_values() {
    for (index, &warning) in Warning::ALL.iter().enumerate() {
        assert_eq!(
            Warnings::from_bits(1 << index).iter().collect::<Vec<_>>(),
            [warning]
        );
        assert_eq!(Warning::from_name(warning.name()), Some(warning));
    }
    assert!(
        UrlError::ALL
            .iter()
            .enumerate()
            .all(|(index, &value)| value as usize == index)
    );
    assert!(
        RefKind::ALL
            .iter()
            .enumerate()
            .all(|(index, &value)| value as usize == index)
    );
}
