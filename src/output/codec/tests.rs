use proptest::{collection::vec, prelude::*};

use super::{Coder, LARGE_PAGE, matches};
use crate::{config::Codec, search::Portable};

/// Letters that have no repeats but by chance, and many slashes.
fn noise(seed: usize, length: usize) -> Vec<u8> {
    let hash = |at: usize| xxhash_rust::xxh3::xxh3_64_with_seed(&at.to_le_bytes(), seed as u64);
    let letter = |at| b"///abcdefghijklm"[hash(at) as usize % 16];
    (0..length).map(letter).collect()
}

fn page_of(texts: impl IntoIterator<Item = Vec<u8>>) -> Vec<u8> {
    let plain = |text: Vec<u8>| [&(text.len() as u32).to_le_bytes()[..], &text].concat();
    texts.into_iter().flat_map(plain).collect()
}

fn url(row: usize) -> Vec<u8> {
    let word = |seed: usize| String::from_utf8(noise(seed, 4 + seed % 9)).unwrap();
    let (host, folder, name) = (word(row / 40), word(row * row % 300), word(row));
    format!("https://www.{host}.example/{folder}/été-{name}.html").into()
}

/// Checks that the library reads back what our matches give, and that the portable search finds the
/// same. Gives the size of that frame, unless the page was left to the library.
fn checked(page: &[u8], first: usize) -> Option<usize> {
    let mut coder = Coder::new().unwrap();
    let frame = matches::find_with(Portable, page, first)?.into_frame(&mut coder)?;
    assert!(zstd::decode_all(&frame[..]).unwrap() == page);
    if let Some(fast) = matches::find(page, first) {
        assert!(fast.into_frame(&mut coder).unwrap() == frame);
    }
    Some(frame.len())
}

/// Checks that `page` reads back, and takes at most a twentieth more room than by the library.
fn shrinks_as_by_the_library(page: &[u8]) -> bool {
    let ours = Codec::Zstd(1).compress_texts(page, 0).unwrap();
    assert!(page.len() >= LARGE_PAGE && zstd::decode_all(&ours[..]).unwrap() == page);
    ours.len() <= Codec::Zstd(1).compress(page).unwrap().len() * 21 / 20
}

#[test]
fn urls_shrink_about_as_much_as_by_the_library() {
    // Places that are 1 MiB apart can pass for each other in the table.
    let page = page_of((0..24_000).map(url));
    assert!(page.len() > 1 << 20 && checked(&page, 0).is_some());
    assert!(shrinks_as_by_the_library(&page));
}

#[test]
fn so_do_other_scripts_and_texts_of_one_pattern() {
    let title = |first: char, row: usize| {
        let letters = [row, row * row % 300, row % 50]
            .map(|seed| noise(seed, 7))
            .concat();
        let letter = |&it: &u8| char::from_u32(first as u32 + u32::from(it % 16)).unwrap();
        String::from_iter(letters.iter().map(letter))
    };
    let escaped = |title: String| {
        percent_encoding::utf8_percent_encode(&title, percent_encoding::CONTROLS).to_string()
    };
    let kinds: [&dyn Fn(usize) -> String; 4] = [
        &|row| title('а', row),
        &|row| title('あ', row),
        &|row| escaped(title('а', row)),
        &|row| format!("/p/{}?a={}&s=up&c=de", row * row % 99_991, row % 97),
    ];
    for (kind, text) in kinds.iter().enumerate() {
        let page = page_of((0..6000).map(|row| text(row).into()));
        assert!(shrinks_as_by_the_library(&page), "{kind}");
    }
}

#[test]
fn matches_and_literals_may_be_longer_than_a_block() {
    let (long, run) = (noise(1, 200_000), b"a/".repeat(70_000));
    let page = page_of([url(1), long.clone(), long, url(1), run, url(2), url(2)]);
    assert!(checked(&page, 0).unwrap() < 120_000);
}

#[test]
fn no_match_reaches_past_the_window() {
    let size = |gap: usize| {
        let page = page_of([
            noise(1, 50_000),
            b"a/".repeat(gap)[..gap].into(),
            noise(1, 50_000),
        ]);
        checked(&page, 0).unwrap()
    };
    let edge = (1 << 19) - 50_008;
    assert!(size(edge - 1) + 20_000 < size(edge));
}

#[test]
fn the_library_gets_what_is_very_repetitive_or_has_few_words() {
    let repetitive = page_of((0..8000).map(|row| url(row % 200)));
    let token = |row: usize| [noise(row, 10), noise(row % 9, 90)].concat();
    let unbroken = |row| token(row).iter().map(|it| it | 0x40).collect();
    for page in [repetitive, page_of((0..2000).map(unbroken))] {
        assert!(checked(&page, 0).is_none() && shrinks_as_by_the_library(&page));
    }
}

proptest! {
    #![proptest_config(crate::testing::seeded(100))]

    #[test]
    fn any_page_reads_back(
        levels in vec(any::<u8>(), 0..40),
        texts in vec(vec((0..12_usize, 0..90_usize), 0..5), 1..300),
        is_misread in any::<bool>(),
    ) {
        let text = |parts: &Vec<_>| parts.iter().flat_map(|&(seed, length)| noise(seed, length)).collect();
        // The noise keeps it from being left to the library.
        let page = [levels.clone(), page_of(texts.iter().map(text).chain([noise(99, 9000)]))].concat();
        prop_assert!(checked(&page, levels.len() + usize::from(is_misread)).is_some());
    }
}
