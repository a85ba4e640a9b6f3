//! Following a page's tokens, to collect its links, their anchor text, its base and its head.

use std::{borrow::Cow, ops::Range};

use htmlize::Context;

use super::{
    css,
    entities::unescaped,
    head::PageHead,
    links::{Links, PageLink},
    markup::{StartTag, TextKind},
    refresh::refresh_url,
    srcset,
    wanted::{OTHER_TAGS, Wanted, link_tag},
};
use crate::config::LinkKind;

/// Elements whose start ends the one before, and with it an `<a>` that was left open there.
pub(super) const SIBLINGS: [&str; 7] = ["p", "li", "dt", "dd", "td", "th", "tr"];
/// Each row repeats its `tag`, so a made-up name is cut at this many bytes.
const MAX_TAG: usize = 64;

/// An element whose end the collector is to be told of.
#[derive(Clone, Copy)]
pub(super) enum Awaited {
    /// With the position of its link.
    Anchor(u32),
    Template {
        is_shadow_root: bool,
    },
}

pub(super) struct Collector<'w> {
    pub wanted: &'w Wanted,
    links: Links,
    head: Option<PageHead>,
    /// The start tag of the `<style>` whose text comes next.
    style: Option<Range<usize>>,
    /// The link whose text is being collected.
    open: Option<u32>,
    text: String,
    /// The length of `text` when the first of the [`SIBLINGS`] started in the open link.
    text_before_sibling: Option<usize>,
    /// The first `alt` in the open link, which stands in if it has no text.
    alt: String,
    /// How many open `<template>` elements hide what they hold, and how many are shadow roots.
    inert_templates: usize,
    shadow_roots: usize,
}

impl<'w> Collector<'w> {
    pub fn new(wanted: &'w Wanted) -> Self {
        Self {
            wanted,
            links: Links::default(),
            head: wanted.head.clone(),
            style: None,
            open: None,
            text: String::new(),
            text_before_sibling: None,
            alt: String::new(),
            inert_templates: 0,
            shadow_roots: 0,
        }
    }

    /// With room for the links of a usual page of `size` bytes.
    pub fn with_room_for(mut self, size: usize) -> Self {
        self.links = Links::for_page(size);
        self
    }

    pub fn finish(mut self) -> (Links, Option<PageHead>) {
        self.end_anchor(false);
        (self.links, self.head)
    }

    #[inline]
    pub fn is_in_link(&self) -> bool {
        self.open.is_some()
    }

    /// An element starts. One that holds nothing wanted may be left out.
    pub fn start(&mut self, tag: &StartTag<'_>) -> Result<Option<Awaited>, String> {
        let is = |name: &str| tag.is_html && tag.is_named(name);
        if is("template") {
            let is_shadow_root = tag.written("shadowrootmode").is_some();
            *self.templates(is_shadow_root) += 1;
            return Ok(Some(Awaited::Template { is_shadow_root }));
        }
        if self.inert_templates > 0 {
            return Ok(None);
        }
        let mut awaited = None;
        match link_tag(if is("image") { "img" } else { tag.name }) {
            Some(_) if !self.wanted.takes(LinkKind::Default) => {}
            Some(("a", _)) => {
                self.end_anchor(false);
                let index = self.links.len();
                self.add_links(tag, "a", "href")?;
                if self.links.len() > index && tag.can_have_content {
                    self.open = Some(index as u32);
                    awaited = self.open.map(Awaited::Anchor);
                }
            }
            Some((name, holder)) => self.add_links(tag, name, holder)?,
            None if is("base") && self.links.base.is_none() && self.shadow_roots == 0 => {
                self.links.base = tag.value("href").map(|href| self.links.keep(&href));
            }
            None if self.open.is_none() => {}
            None if is("br") => self.text.push(' '),
            None if SIBLINGS.into_iter().any(is) => {
                self.text_before_sibling.get_or_insert(self.text.len());
            }
            None => {}
        }
        if !self.wanted.is_default() {
            if tag.is_html && self.shadow_roots == 0 {
                self.add_to_head(tag);
            }
            self.add_other_links(tag)?;
        }
        Ok(awaited)
    }

    /// An element has ended, `by_own_tag` or by that of an element around it.
    pub fn end(&mut self, element: Awaited, by_own_tag: bool) {
        match element {
            Awaited::Anchor(index) if self.open == Some(index) => self.end_anchor(by_own_tag),
            Awaited::Anchor(_) => {}
            Awaited::Template { is_shadow_root } => *self.templates(is_shadow_root) -= 1,
        }
    }

    fn add_to_head(&mut self, tag: &StartTag<'_>) {
        let Some(head) = &mut self.head else {
            return;
        };
        let text = |name| tag.value(name).unwrap_or_default();
        if tag.is_named("meta") {
            head.add_meta(&text("name"), &text("http-equiv"), &text("content"));
        } else if tag.is_named("link")
            && let Some(href) = tag.value("href")
        {
            head.add_link(&text("rel"), &href);
        } else if tag.is_named("html")
            && let Some(lang) = tag.value("lang").or_else(|| tag.value("xml:lang"))
        {
            head.add_lang(&lang);
        }
    }

    /// The links of the kinds that `--links` adds.
    fn add_other_links(&mut self, tag: &StartTag<'_>) -> Result<(), String> {
        let value = |kind, name| self.wanted.takes(kind).then(|| tag.value(name))?;
        let mut add = |url: &str| {
            let name = tag.name[..tag.name.floor_char_boundary(MAX_TAG)].to_ascii_lowercase();
            let href = self.links.keep(url);
            self.links.push(PageLink::new(tag.span.clone(), name, href))
        };
        for (_, holder, kind) in OTHER_TAGS.into_iter().filter(|it| tag.is_named(it.0)) {
            value(kind, holder).map_or(Ok(()), |url| add(&url))?;
        }
        if tag.is_named("meta")
            && let Some(pragma) = value(LinkKind::Redirects, "http-equiv")
            && pragma.eq_ignore_ascii_case("refresh")
            && let Some(content) = value(LinkKind::Redirects, "content")
        {
            refresh_url(&content).map_or(Ok(()), &mut add)?;
        }
        if let Some(url) = value(LinkKind::Lazy, "data-src").filter(|url| !url.is_empty()) {
            add(&url)?;
        }
        if let Some(candidates) = value(LinkKind::Lazy, "data-srcset") {
            srcset::urls(&candidates).try_for_each(&mut add)?;
        }
        if let Some(style) = value(LinkKind::Css, "style") {
            css::urls(&style).iter().try_for_each(|url| add(url))?;
        }
        self.style = tag.is_named("style").then(|| tag.span.clone());
        Ok(())
    }

    fn templates(&mut self, are_shadow_roots: bool) -> &mut usize {
        if are_shadow_roots {
            &mut self.shadow_roots
        } else {
            &mut self.inert_templates
        }
    }

    #[inline(always)]
    fn add_links(
        &mut self,
        tag: &StartTag<'_>,
        name: &'static str,
        holder: &str,
    ) -> Result<(), String> {
        let link = |href| PageLink::new(tag.span.clone(), name, href);
        let in_svg = || (!tag.is_html).then(|| tag.value("xlink:href"))?;
        if let Some(href) = tag.value(holder).or_else(in_svg) {
            let mut link = link(self.links.keep(&href));
            let mut words = |name| (tag.value(name)).map_or(0..0, |it| self.links.keep_words(&it));
            link.rel = words("rel");
            if self.wanted.hreflang {
                link.hreflang = words("hreflang");
            }
            if name == "area" {
                link.anchor = words("alt");
            }
            self.links.push(link)?;
        }
        if matches!(name, "img" | "source")
            && let Some(candidates) = tag.value("srcset")
        {
            for url in srcset::urls(&candidates) {
                let href = self.links.keep(url);
                self.links.push(link(href))?;
            }
        }
        let in_link = self.open.is_some() && self.text_before_sibling.is_none();
        if name == "img" && in_link && self.alt.is_empty() {
            self.alt.push_str(&tag.value("alt").unwrap_or_default());
        }
        Ok(())
    }

    /// A whole text node under a `<title>`.
    pub fn title_text(&mut self, raw: &str, kind: TextKind) {
        // The text of an SVG's `<title>` is of another kind.
        if kind == TextKind::Escapable
            && self.inert_templates + self.shadow_roots == 0
            && let Some(head) = &mut self.head
        {
            head.add_title(&said(raw, kind));
        }
    }

    /// A whole text node under a `<style>`.
    pub fn style_text(&mut self, raw: &str, kind: TextKind) -> Result<(), String> {
        if let Some(span) = self.style.clone().filter(|_| self.inert_templates == 0) {
            for url in css::urls(&said(raw, kind)) {
                let href = self.links.keep(&url);
                self.links
                    .push(PageLink::new(span.clone(), "style", href))?;
            }
        }
        Ok(())
    }

    /// A whole text node under an `<a>`.
    pub fn anchor_text(&mut self, raw: &str, kind: TextKind) {
        if self.open.is_some() && self.inert_templates == 0 && kind != TextKind::Hidden {
            self.text.push_str(&said(raw, kind));
        }
    }

    fn end_anchor(&mut self, by_own_tag: bool) {
        let Some(index) = self.open.take() else {
            return;
        };
        let cut = self.text_before_sibling.take().filter(|_| !by_own_tag);
        let text = &self.text[..cut.unwrap_or(self.text.len())];
        let mut anchor = self.links.keep_words(text);
        if anchor.is_empty() {
            anchor = self.links.keep_words(&self.alt);
        }
        self.links.found[index as usize].anchor = anchor;
        self.text.clear();
        self.alt.clear();
    }
}

#[inline]
fn said(raw: &str, kind: TextKind) -> Cow<'_, str> {
    match kind {
        TextKind::Ordinary | TextKind::Escapable => unescaped(raw, Context::General),
        TextKind::Literal | TextKind::Hidden => raw.into(),
    }
}
