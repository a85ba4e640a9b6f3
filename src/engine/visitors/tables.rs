//! The crawlers that a job knows, and their addresses.

use std::{collections::BTreeMap, net::IpAddr, sync::Arc};

use super::files;
use crate::{
    address::{AddressRange, AddressSet},
    config::VisitorOptions,
    error::{Error, Result},
    robots::{Crawler, Crawlers},
    storage::{Source, Storage, public_name},
    text::{nearest, printable},
};

pub(crate) struct VisitorTables {
    pub crawlers: Arc<Crawlers>,
    /// The addresses given under each name.
    sets: Vec<AddressSet>,
    /// By crawler, the places in `sets` of its own addresses and its operator's.
    sets_of: Vec<[Option<usize>; 2]>,
    /// All that were read.
    pub files: Vec<Source>,
}

impl Default for VisitorTables {
    fn default() -> Self {
        Self {
            crawlers: Arc::clone(Crawlers::known()),
            sets: Vec::new(),
            sets_of: Vec::new(),
            files: Vec::new(),
        }
    }
}

impl VisitorTables {
    /// `crawlers` is the table of rules that were loaded earlier, if there are any.
    pub fn load(
        options: &VisitorOptions,
        crawlers: Option<&Arc<Crawlers>>,
        storage: &Storage,
    ) -> Result<Self> {
        let (loaded, mut files) = load_crawlers(&options.crawlers, storage)?;
        let crawlers = crawlers.map_or(loaded, Arc::clone);
        let mut by_name = BTreeMap::<_, Vec<AddressRange>>::new();
        for (name, file) in options
            .bot_ranges
            .iter()
            .filter_map(|it| it.split_once('='))
        {
            check_name(name.trim(), &crawlers)?;
            let ranges = by_name.entry(name.trim().to_lowercase()).or_default();
            ranges.extend(read_all(file, storage, &mut files, files::ranges)?);
        }
        let place = |name: &String| by_name.keys().position(|it| *it == name.to_lowercase());
        let sets_of = |it: &Crawler| [place(&it.token), it.operator.as_ref().and_then(place)];
        Ok(Self {
            sets_of: crawlers.entries().iter().map(sets_of).collect(),
            sets: by_name.into_values().map(AddressSet::from_iter).collect(),
            crawlers,
            files,
        })
    }

    /// Whether the address that `client` gives is one of `crawler`'s. `None` if either is unknown.
    #[inline(never)]
    pub fn verify(&self, crawler: &Crawler, client: impl Fn() -> Option<IpAddr>) -> Option<bool> {
        let places = self.sets_of.get(crawler.index)?;
        let address = places[0].or(places[1]).and_then(|_| client())?;
        let mut sets = places.iter().flatten().map(|&place| &self.sets[place]);
        Some(sets.any(|set| set.contains(address)))
    }
}

/// The built-in table with the entries of the files `names`, and the files that those stand for.
pub(crate) fn load_crawlers(
    names: &[String],
    storage: &Storage,
) -> Result<(Arc<Crawlers>, Vec<Source>)> {
    let (mut more, mut files) = (Vec::new(), Vec::new());
    for name in names {
        more.extend(read_all(name, storage, &mut files, files::crawlers)?);
    }
    let crawlers = match more.is_empty() {
        true => Arc::clone(Crawlers::known()),
        false => Crawlers::known().with(more).into(),
    };
    Ok((crawlers, files))
}

/// Parses each file that `name` stands for, and adds it to `read`.
fn read_all<T>(
    name: &str,
    storage: &Storage,
    read: &mut Vec<Source>,
    parse: fn(&str) -> Result<Vec<T>>,
) -> Result<Vec<T>> {
    let mut all = Vec::new();
    let found = storage.expand(name, "");
    for file in found.map_err(|error| error.in_input(&public_name(name)))? {
        let text = storage.open(&file).and_then(files::read_text);
        let entries = text.and_then(|text| parse(&text));
        all.extend(entries.map_err(|error| error.in_input(&file.name))?);
        read.push(file);
    }
    match all.is_empty() {
        true => Err(Error::input("there is no file to read").in_input(&public_name(name))),
        false => Ok(all),
    }
}

fn check_name(name: &str, crawlers: &Crawlers) -> Result<()> {
    let entries = crawlers.entries().iter();
    let known = entries.flat_map(|it| std::iter::once(&it.token).chain(&it.operator));
    let known: BTreeMap<_, _> = known.map(|name| (name.to_lowercase(), name)).collect();
    if known.contains_key(&name.to_lowercase()) {
        return Ok(());
    }
    let guess = nearest(&name.to_lowercase(), known.keys().map(String::as_str));
    let guess = guess.map(|guess| format!("did you mean {}? ", known[guess]));
    let name = printable(name);
    Err(Error::options(format!(
        "--bot-ranges: {name} is no known crawler or operator"
    ))
    .hint(format!(
        "{}NAME is a value of `bot` or `bot_operator`; --crawlers adds your own",
        guess.unwrap_or_default()
    )))
}
