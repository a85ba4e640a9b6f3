//! The fast way through a page: from one `<` to the next, reading only the tags that can matter.
//!
//! It gives the collector what the library's tokenizer would, and leaves to that tokenizer the
//! pages that are near a limit or have one of a few rare constructs.

mod lexer;
mod names;
mod tree;

use std::ops::Range;

use lexer::{Lexer, Other};
use names::Name;
use tree::Tree;

use super::{
    collector::Collector,
    markup::{Attribute, StartTag, TextKind},
};
use crate::{
    config::LinkKind,
    search::{Portable, Search},
};

/// `collector`, once it has been over `page`. `None` if the page is left to the library.
pub(super) fn collect<'w>(page: &str, collector: Collector<'w>) -> Option<Collector<'w>> {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = crate::search::Avx2::detect() {
        return avx2.enabled_for(
            #[inline(always)]
            || collect_by(avx2, page, collector),
        );
    }
    collect_by(Portable, page, collector)
}

#[inline(always)]
pub(super) fn collect_by<'w>(
    search: impl Search,
    page: &str,
    collector: Collector<'w>,
) -> Option<Collector<'w>> {
    let wanted = collector.wanted;
    let only_if = |is_wanted: bool, traits| if is_wanted { traits } else { 0 };
    let mut scan = Scan {
        page,
        lexer: Lexer::new(page.as_bytes(), search),
        tree: Tree::new(page.len()),
        watched: names::LINKS
            | only_if(!wanted.is_default(), names::OTHER_LINKS)
            | only_if(wanted.looks_at_every_element(), names::ANY),
        read_under: only_if(wanted.head.is_some(), names::TITLE)
            | only_if(wanted.takes(LinkKind::Css), names::STYLE),
        attributes: Vec::new(),
        collector,
    };
    scan.run()?;
    Some(scan.collector)
}

/// Its methods give `None` to leave the page to the library.
struct Scan<'a, 'w, S> {
    page: &'a str,
    lexer: Lexer<'a, S>,
    tree: Tree<'a>,
    /// The traits of the elements that the collector is shown, and of those whose text it is.
    watched: names::Traits,
    read_under: names::Traits,
    /// Those of the last tag that was read in full.
    attributes: Vec<Attribute>,
    collector: Collector<'w>,
}

impl<'a, S: Search> Scan<'a, '_, S> {
    #[inline(always)]
    fn run(&mut self) -> Option<()> {
        let bytes = self.page.as_bytes();
        let (mut at, mut text_start) = (0, 0);
        while let Some(open) = self.lexer.find(b'<', at) {
            let is_end_tag = bytes.get(open + 1) == Some(&b'/');
            let name_start = open + 1 + usize::from(is_end_tag);
            if bytes.get(name_start).is_some_and(u8::is_ascii_alphabetic) {
                self.text(text_start..open, TextKind::Ordinary)?;
                let name = Name::at(bytes, name_start);
                at = match is_end_tag {
                    true => self.end_tag(open, name)?,
                    false => self.start_tag(open, name)?,
                };
            } else {
                at = match self.lexer.other(open, !self.tree.is_in_html())? {
                    Other::Text => {
                        at = open + 1;
                        continue;
                    }
                    Other::Cdata(_) if self.reads_text() => return None,
                    Other::Comment(end) | Other::Cdata(end) => end,
                };
                self.text(text_start..open, TextKind::Ordinary)?;
            }
            text_start = at;
        }
        self.text(text_start..bytes.len(), TextKind::Ordinary)
    }

    /// Gives where the tag ends.
    #[inline(always)]
    fn end_tag(&mut self, open: usize, name: Name<'a>) -> Option<usize> {
        let name_end = open + 2 + name.len();
        let Some(tag) = self.lexer.pass_tag(open, name_end) else {
            return self.lexer.end_inside(open);
        };
        self.tree.close(name, &mut self.collector)?;
        lexer::within_limit(open, tag)
    }

    /// Gives where the tag ends; or the element's text, if that can hold no tags.
    #[inline(always)]
    fn start_tag(&mut self, open: usize, name: Name<'a>) -> Option<usize> {
        let (traits, name_end) = (name.traits(), open + 1 + name.len());
        let in_link = names::BREAKS_TEXT * names::Traits::from(self.collector.is_in_link());
        let is_watched = traits & (self.watched | in_link) != 0;
        let needs_care = traits & (names::FOREIGN | names::HOLDS_TEXT) != 0;
        if !is_watched && !needs_care && self.tree.is_in_html() {
            let Some(end) = self.lexer.pass_tag(open, name_end) else {
                return self.lexer.end_inside(open);
            };
            if traits & names::VOID == 0 {
                self.tree.open(name, 0, None)?;
            }
            return lexer::within_limit(open, end);
        }

        self.attributes.clear();
        let Some(found) = (self.lexer).read_tag(name_end, |it| self.attributes.push(it)) else {
            return self.lexer.end_inside(open);
        };
        let end = lexer::within_limit(open, found.end)?;
        let mut tag = StartTag {
            page: self.page,
            span: open..end,
            name: self.page.get(open + 1..name_end)?,
            attributes: &self.attributes,
            is_html: true,
            can_have_content: true,
        };
        let holds_text = self.tree.is_in_html() && traits & names::HOLDS_TEXT != 0;
        self.tree.enter(&tag, traits, found.is_self_closing)?;
        tag.is_html = self.tree.is_in_html();
        tag.can_have_content = match tag.is_html {
            true => traits & names::VOID == 0,
            false => !found.is_self_closing,
        };
        let awaited = match is_watched {
            true => self.collector.start(&tag).ok()?,
            false => None,
        };
        if tag.can_have_content {
            self.tree.open(name, traits & self.read_under, awaited)?;
        }
        if !holds_text {
            return Some(end);
        }
        // After `=>`, the library may or may not take what follows for text.
        let inside = self.page.as_bytes()[open..end - 1].trim_ascii_end();
        if traits & names::ENDLESS != 0 || inside.ends_with(b"=") {
            return None;
        }
        let text_end = self
            .lexer
            .text_end(end, name.text(), traits & names::SCRIPT != 0)?;
        let kind = match traits & names::ESCAPABLE {
            0 => TextKind::Hidden,
            _ => TextKind::Escapable,
        };
        self.text(end..text_end, kind).map(|()| text_end)
    }

    #[inline(always)]
    fn reads_text(&self) -> bool {
        self.collector.is_in_link() | (self.tree.marks() != 0)
    }

    #[inline(always)]
    fn text(&mut self, range: Range<usize>, kind: TextKind) -> Option<()> {
        if self.reads_text() & !range.is_empty() {
            let raw = self.page.get(range)?;
            self.collector.anchor_text(raw, kind);
            if self.tree.marks() & names::TITLE != 0 {
                self.collector.title_text(raw, kind);
            }
            if self.tree.marks() & names::STYLE != 0 {
                self.collector.style_text(raw, kind).ok()?;
            }
        }
        Some(())
    }
}
