//! The one table of columns. A new column is one entry in it.

use arrow::datatypes::DataType;

use super::{
    Facts,
    builder::{Built, ColumnBuilder},
    cc_index::{label_from_end, listed, private_suffix, reversed_host},
    numbers_and_lists::{Boolean, Float64, Int32, Int64, PairList, TextList, Timestamp},
    text::{Keyed, Text},
    url_spans::{MOST_NAMES, RowSpans, UrlSpans},
};
use crate::{
    robots::{Reason, Verdict},
    url::{Domain, HostType, RefKind, Scope, Url, UrlError, Warning, surt, url_hash},
};

const PLAIN: u8 = 0;
/// Written unless `--columns` says otherwise.
pub(super) const DEFAULT: u8 = 1;
/// Has few distinct values, so Parquet stores it as a dictionary.
pub(super) const REPEATS: u8 = 2;
/// Needs that part of [`Facts`].
pub(super) const NORMALIZED: u8 = 4;
/// The domain, and the scope that is found with it.
pub(super) const DOMAIN: u8 = 8;
/// Named as in Common Crawl's columnar index. These say again what others do, so `all` has none.
pub(super) const CC: u8 = 16;
/// Newer than the first release. `all` leaves it out where a user's field has its name.
pub(super) const ADDED: u8 = 32;
/// Often chosen for logs or pages, and so worth a test in each row that spares a call.
const OFTEN: u8 = 64;
/// Null unless a program made the row. Other rows only count the nulls that it is owed.
const OF_BOTS: u8 = 128;

/// Adds one row to one column.
type Push = fn(&mut Builders, &Facts<'_>, &mut String) -> usize;

/// Expands to straight-line code for each row, with no dispatch between the usual columns.
///
/// An entry ends in its value for one row; or, after `=>`, in how it is filled from the spans.
macro_rules! columns {
    (|$facts:ident, $scratch:ident, $spans:ident, $out:ident| $(
        $column:ident $name:ident: $builder:ty, $traits:expr, $about:literal,
        $($value:expr)? $(=> $fill:expr)?;
    )*) => {
        /// A column that crawlsift can write.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub(crate) enum Column { $($column),* }

        impl Column {
            /// But for the last, which is the engine's own.
            pub const ALL: &[Self] = [$(Self::$column),*].split_last().unwrap().1;

            pub fn name(self) -> &'static str {
                match self { $(Self::$column => stringify!($name)),* }
            }

            pub fn description(self) -> &'static str {
                match self { $(Self::$column => $about),* }
            }

            pub fn data_type(self) -> DataType {
                match self { $(Self::$column => <$builder>::data_type()),* }
            }

            pub(super) const fn has(self, traits: u8) -> bool {
                traits & match self { $(Self::$column => $traits),* } != 0
            }
        }

        /// A builder for each chosen column.
        pub(super) struct Builders {
            has_often: bool,
            /// The rows since the last that a program made.
            owed_nulls: u32,
            /// For the rest of the chosen columns that are not default ones.
            others: Vec<Push>,
            pub spans: UrlSpans,
            $($name: Option<$builder>),*
        }

        impl Builders {
            /// If it `numbers`, so do the builders of the columns that repeat.
            pub fn new(chosen: &[Column], numbers: bool) -> Self {
                let others = chosen.iter().copied().filter(|it| !it.has(DEFAULT | OFTEN | OF_BOTS));
                Self {
                    has_often: chosen.iter().any(|it| it.has(OFTEN)),
                    owed_nulls: 0,
                    others: others.map(Self::push_of).collect(),
                    spans: UrlSpans::new(numbers),
                    $($name: chosen.contains(&Column::$column).then(|| {
                        match numbers && Column::$column.has(REPEATS) {
                            true => <$builder>::numbering(),
                            false => <$builder>::default(),
                        }
                    })),*
                }
            }

            /// Gives the bytes of the row's texts.
            #[inline(always)]
            pub fn push(&mut self, facts: &Facts<'_>, scratch: &mut String) -> usize {
                let mut size = self.spans.push(facts) + self.push_all::<DEFAULT>(facts, scratch);
                if self.has_often {
                    size += self.push_all::<OFTEN>(facts, scratch);
                }
                if facts.bot_kind.is_some() {
                    self.add_owed_nulls();
                    size += self.push_all::<OF_BOTS>(facts, scratch);
                } else {
                    self.owed_nulls += 1;
                }
                for at in 0..self.others.len() {
                    size += (self.others[at])(self, facts, scratch);
                }
                size
            }

            #[inline(never)]
            fn push_all<const TRAIT: u8>(
                &mut self,
                $facts: &Facts<'_>,
                $scratch: &mut String,
            ) -> usize {
                let mut size = 0;
                $($(if const { Column::$column.has(TRAIT) }
                    && let Some(builder) = &mut self.$name
                {
                    size += builder.push($value);
                })?)*
                size
            }

            #[inline(always)]
            fn add_owed_nulls(&mut self) {
                let rows = std::mem::take(&mut self.owed_nulls);
                $(if const { Column::$column.has(OF_BOTS) }
                    && rows > 0
                    && let Some(builder) = &mut self.$name
                {
                    builder.push_nulls(rows);
                })*
            }

            /// A function for each column. One loop over a `match` would work out the address of
            /// every builder for each row, and few of these are chosen at once.
            #[allow(unused_variables)]
            fn push_of(column: Column) -> Push {
                match column {
                    $(Column::$column => |builders, $facts, $scratch| {
                        $(if const { !Column::$column.has(DEFAULT | OFTEN | OF_BOTS) }
                            && let Some(builder) = &mut builders.$name
                        {
                            return builder.push($value);
                        })?
                        0
                    }),*
                }
            }

            pub fn variable_size(&self) -> usize {
                self.spans.variable_size()
                    $(+ self.$name.as_ref().map_or(0, ColumnBuilder::variable_size))*
            }

            /// The rows so far, in each of `columns` that was chosen.
            pub fn finish(&mut self, columns: &[Column]) -> Vec<Built> {
                self.add_owed_nulls();
                let $spans = self.spans.finish();
                let finish = |column: &Column| match column {
                    $(Column::$column => self.$name.as_mut().map(|$out| {
                        $($fill;)?
                        $out.built()
                    })),*
                };
                columns.iter().filter_map(finish).collect()
            }
        }
    };
}

/// Fills a column with the names of one of the spans' enums.
macro_rules! names {
    ($spans:ident.$field:ident: $type:ty, $out:ident) => {{
        const { assert!(<$type>::ALL.len() < MOST_NAMES) };
        let names = <$type>::ALL.iter().map(|value| value.name());
        $spans.names($out, names, |row| Some(row.$field? as usize))
    }};
}

columns! { |f, scratch, spans, out|
    PageUrl page_url: Text, DEFAULT | REPEATS,
        "The page that holds the link, serialised; as written if it is invalid.",
        f.page_url;
    Href href: Text, DEFAULT,
        "The reference, exactly as read.",
        f.row.href;
    Url url: Text, DEFAULT,
        "The URL that a browser would request, with its fragment.",
        => spans.fill::<128>(out, |row| row.url);
    Normalized normalized: Text, DEFAULT | NORMALIZED,
        "The key for joins and de-duplication.",
        => spans.fill::<128>(out, |row| row.normalized);
    Scheme scheme: Text, DEFAULT | REPEATS,
        "The scheme, in lower case.",
        => spans.parts::<8>(out, RowSpans::scheme);
    Host host: Text, DEFAULT | REPEATS,
        "The host, in lower-case ASCII; IPv6 in brackets.",
        => spans.parts::<32>(out, RowSpans::host);
    Port port: Int32, DEFAULT | REPEATS,
        "The port, unless it is the scheme's default.",
        f.url.and_then(Url::port).map(i32::from);
    Domain domain: Text, DEFAULT | REPEATS | DOMAIN,
        "The registrable domain by the ICANN suffixes; null for an IP address.",
        => spans.parts::<32>(out, RowSpans::domain);
    Path path: Text, DEFAULT,
        "The path, as in `url`.",
        => spans.parts::<128>(out, RowSpans::path);
    Query query: Text, DEFAULT,
        "The query without `?`; empty for a bare `?`.",
        => spans.parts::<128>(out, RowSpans::query);
    Fragment fragment: Text, DEFAULT,
        "The fragment without `#`.",
        => spans.parts::<32>(out, RowSpans::fragment);
    RefKind ref_kind: Text, DEFAULT | REPEATS,
        "How the reference is written.",
        => names!(spans.kind: RefKind, out);
    Scope scope: Text, DEFAULT | REPEATS | DOMAIN,
        "Whether the link stays on its page's host or site.",
        => names!(spans.scope: Scope, out);
    Warnings warnings: TextList, DEFAULT | REPEATS,
        "What is suspect about the link; empty when all is well.",
        Some(f.warnings.iter().map(Warning::name));
    Robots robots: Text, DEFAULT | REPEATS,
        "The robots.txt verdict for the first agent.",
        => names!(spans.verdict: Verdict, out);
    RobotsLine robots_line: Int32, DEFAULT | REPEATS,
        "The line of the deciding rule.",
        => spans.numbers(out, |row| row.robots_line);
    Time time: Timestamp, DEFAULT,
        "When the record was made.",
        f.row.time;
    Status status: Int32, DEFAULT | REPEATS,
        "The status of `url`.",
        f.row.status;
    PageStatus page_status: Int32, DEFAULT | REPEATS,
        "The status of the page.",
        f.row.page_status;
    Error error: Text, DEFAULT | REPEATS,
        "Why `url` is null.",
        => names!(spans.error: UrlError, out);
    BaseUrl base_url: Text, REPEATS,
        "The base that the link was resolved against.",
        f.base.map(Url::as_str);
    BaseDirectory base_directory: Text, REPEATS,
        "The base, up to the last `/` of its path.",
        f.base.and_then(Url::base_directory);
    Username username: Text, REPEATS,
        "The user name in `url`.",
        f.url.and_then(Url::username);
    Password password: Text, REPEATS,
        "The password in `url`.",
        f.url.and_then(Url::password);
    Subdomain subdomain: Text, REPEATS | DOMAIN,
        "The labels left of `domain`.",
        f.host().and_then(|host| f.domain.subdomain(host));
    Suffix suffix: Text, REPEATS | DOMAIN,
        "The host's ICANN suffix, such as `co.uk`.",
        f.host().and_then(|host| f.domain.suffix(host));
    Tld tld: Text, REPEATS | DOMAIN,
        "The host's last label.",
        f.host().and_then(|host| f.domain.tld(host));
    PrivateDomain private_domain: Text, REPEATS | DOMAIN,
        "The registrable domain by the whole suffix list, such as `me.github.io`.",
        f.host().and_then(|host| f.domain.private_domain(host));
    HostUnicode host_unicode: Text, REPEATS,
        "The host, for display.",
        f.url.and_then(Url::host_unicode);
    HostType host_type: Text, REPEATS,
        "What kind of host it is.",
        f.url.and_then(Url::host_type).map(HostType::name);
    Directory directory: Text, PLAIN,
        "The path up to its last `/`.",
        f.url.and_then(Url::directory);
    File file: Text, PLAIN,
        "The path after its last `/`.",
        f.url.and_then(Url::file);
    Extension extension: Text, REPEATS,
        "The extension of `file`, without the dot.",
        f.url.and_then(Url::extension);
    Depth depth: Int32, REPEATS,
        "How many segments of the path are not empty.",
        f.url.and_then(Url::depth);
    PathDecoded path_decoded: Text, PLAIN,
        "The path, decoded for display.",
        f.url.map(Url::path_decoded);
    Params params: PairList, PLAIN,
        "The query's names and values, decoded and in order.",
        f.url.map(Url::params);
    Surt surt: Text, PLAIN,
        "The key of `url` in Common Crawl's and pywb's indexes.",
        f.url.map(|url| written(scratch, |out| surt(url, out)));
    UrlHash url_hash: Int64, NORMALIZED,
        "XXH3-64 of `normalized` with seed 0, as a signed number.",
        f.normalized.map(url_hash);
    RobotsRule robots_rule: Text, REPEATS,
        "The deciding rule.",
        f.judgement.and_then(|judged| judged.rule());
    RobotsReason robots_reason: Text, REPEATS,
        "What the verdict rests on.",
        f.judgement.and_then(|judged| judged.reason).map(Reason::name);
    CrawlDelay crawl_delay: Float64, REPEATS,
        "The Crawl-delay for the first agent, in seconds.",
        f.judgement.and_then(|judged| judged.crawl_delay);
    DisallowedFor disallowed_for: TextList, REPEATS,
        "Each `--agent` that may not fetch `url`.",
        f.disallowed_for;
    Anchor anchor: Text, OFTEN,
        "The link's text.",
        f.row.anchor;
    Rel rel: Text, REPEATS | OFTEN,
        "The link's `rel`.",
        f.row.rel;
    Tag tag: Text, REPEATS | OFTEN,
        "The HTML element that holds the link.",
        f.row.tag;
    Mime mime: Text, REPEATS,
        "The media type of `url`.",
        f.row.mime;
    PageMime page_mime: Text, REPEATS,
        "The media type of the page.",
        f.row.page_mime;
    Method method: Text, REPEATS | OFTEN,
        "The request's method.",
        f.row.method;
    Bytes bytes: Int64, OFTEN,
        "The size of the response.",
        f.row.bytes;
    Client client: Text, REPEATS | OFTEN,
        "The address that the request came from.",
        f.row.client;
    UserAgent user_agent: Text, REPEATS | OFTEN,
        "The request's User-Agent.",
        f.row.user_agent.map(|header| Keyed(header, f.user_agent_key));
    Referrer referrer: Text, REPEATS | OFTEN,
        "The request's Referer.",
        f.row.referrer;
    Bot bot: Text, REPEATS | OF_BOTS,
        "The known crawler that `user_agent` claims to be.",
        f.bot.map(|crawler| Keyed(&crawler.token, Some(crawler.index as u32)));
    Source source: Text, REPEATS,
        "The input that the record came from.",
        Some(f.source);
    Line line: Int64, PLAIN,
        "The line where the record starts, or its number where there are no lines.",
        Some(f.line);
    PageTitle page_title: Text, ADDED | REPEATS,
        "The page's title.",
        f.row.page_title;
    PageLang page_lang: Text, ADDED | REPEATS,
        "The language that the page declares.",
        f.row.page_lang;
    PageCanonical page_canonical: Text, ADDED | REPEATS,
        "The page's canonical URL, resolved.",
        f.row.page_canonical;
    PageNoindex page_noindex: Boolean, ADDED,
        "Whether meta robots or X-Robots-Tag says `noindex`.",
        f.row.page_noindex;
    PageNofollow page_nofollow: Boolean, ADDED,
        "Whether meta robots or X-Robots-Tag says `nofollow`.",
        f.row.page_nofollow;
    PageNoai page_noai: Boolean, ADDED,
        "Whether one of those says `noai`, or `tdm-reservation` is 1.",
        f.row.page_noai;
    Hreflang hreflang: Text, ADDED | REPEATS,
        "The link's `hreflang`.",
        f.row.hreflang;
    WarcOffset warc_offset: Int64, ADDED,
        "Where the record starts in its WARC as stored.",
        f.row.warc_offset;
    WarcLength warc_length: Int64, ADDED,
        "How many stored bytes the record takes.",
        f.row.warc_length;
    PageHost page_host: Text, ADDED | REPEATS,
        "The `host` of `page_url`.",
        f.page.and_then(Url::host);
    PageDomain page_domain: Text, ADDED | REPEATS,
        "The `domain` of `page_url`.",
        f.page.and_then(Url::host).and_then(|host| f.page_domain.domain(host));
    BotKind bot_kind: Text, ADDED | REPEATS | OF_BOTS,
        "What `bot` crawls for; `other` for any other client that is plainly a program.",
        f.bot_kind.map(|kind| Keyed(kind.name(), Some(kind as u32)));
    BotOperator bot_operator: Text, ADDED | REPEATS | OF_BOTS,
        "Who runs `bot`.",
        f.bot.and_then(|it| Some(Keyed(it.operator.as_ref()?, Some(it.index as u32))));
    BotVerified bot_verified: Boolean, ADDED | OF_BOTS,
        "Whether `client` is in the `--bot-ranges` of `bot`; null if it has none.",
        f.bot_verified;
    ContentSignal content_signal: Text, ADDED | REPEATS,
        "What the first agent's group says in Content-Signal or Content-Usage.",
        f.judgement.zip(f.url).and_then(|(judged, url)| judged.content_signal(url, scratch));
    UrlSurtkey url_surtkey: Text, CC,
        "As `surt`.",
        f.url.map(|url| written(scratch, |out| surt(url, out)));
    UrlHostName url_host_name: Text, CC | REPEATS,
        "As `host`.",
        f.host();
    UrlHostTld url_host_tld: Text, CC | REPEATS,
        "The last label of the host; null for an IP address.",
        label_from_end(f, 0);
    UrlHost2ndLastPart url_host_2nd_last_part: Text, CC | REPEATS,
        "The 2nd label from the end of the host.",
        label_from_end(f, 1);
    UrlHost3rdLastPart url_host_3rd_last_part: Text, CC | REPEATS,
        "The 3rd label from the end of the host.",
        label_from_end(f, 2);
    UrlHost4thLastPart url_host_4th_last_part: Text, CC | REPEATS,
        "The 4th label from the end of the host.",
        label_from_end(f, 3);
    UrlHost5thLastPart url_host_5th_last_part: Text, CC | REPEATS,
        "The 5th label from the end of the host.",
        label_from_end(f, 4);
    UrlHostRegistrySuffix url_host_registry_suffix: Text, CC | REPEATS | DOMAIN,
        "As `suffix`, but null if the suffix list does not have it.",
        listed(f, Domain::suffix);
    UrlHostRegisteredDomain url_host_registered_domain: Text, CC | REPEATS | DOMAIN,
        "As `domain`, but null if the suffix list does not have its suffix.",
        listed(f, Domain::domain);
    UrlHostPrivateSuffix url_host_private_suffix: Text, CC | REPEATS | DOMAIN,
        "The suffix by the whole list, such as `github.io`.",
        private_suffix(f);
    UrlHostPrivateDomain url_host_private_domain: Text, CC | REPEATS | DOMAIN,
        "As `private_domain`, but null if the suffix list does not have its suffix.",
        listed(f, Domain::private_domain);
    UrlHostNameReversed url_host_name_reversed: Text, CC | REPEATS,
        "The labels of the host, last first; null for an IP address.",
        reversed_host(f, scratch);
    UrlProtocol url_protocol: Text, CC | REPEATS,
        "As `scheme`.",
        f.url.map(Url::scheme);
    UrlPort url_port: Int32, CC | REPEATS,
        "As `port`.",
        f.url.and_then(Url::port).map(i32::from);
    UrlPath url_path: Text, CC,
        "As `path`.",
        f.url.map(Url::path);
    UrlQuery url_query: Text, CC,
        "As `query`.",
        f.url.and_then(Url::query);
    FetchTime fetch_time: Timestamp, CC,
        "As `time`.",
        f.row.time;
    FetchStatus fetch_status: Int32, CC | REPEATS,
        "As `status`.",
        f.row.status;
    ContentMimeType content_mime_type: Text, CC | REPEATS,
        "As `mime`.",
        f.row.mime;
    Ordinal _ordinal: Int64, PLAIN,
        "How many rows the chunk made before this one, filtered or not.",
        Some(f.ordinal.cast_signed());
}

fn written(scratch: &mut String, write: impl FnOnce(&mut String)) -> &str {
    scratch.clear();
    write(scratch);
    scratch
}
