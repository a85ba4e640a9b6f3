//! The parts of a host, as Common Crawl's columnar index has them.

use super::Facts;
use crate::url::{Domain, HostType};

/// The labels of the host, last first, unless it is an IP address.
fn labels<'a>(facts: &Facts<'a>) -> Option<impl Iterator<Item = &'a str>> {
    let is_name = matches!(facts.url?.host_type()?, HostType::Domain | HostType::Opaque);
    let name = facts.host().filter(|_| is_name)?;
    Some(name.trim_end_matches('.').rsplit('.'))
}

pub(super) fn label_from_end<'a>(facts: &Facts<'a>, skipped: usize) -> Option<&'a str> {
    let label = labels(facts)?.nth(skipped);
    label.filter(|label| !label.is_empty())
}

/// `com.example.www`.
pub(super) fn reversed_host<'s>(facts: &Facts<'_>, scratch: &'s mut String) -> Option<&'s str> {
    scratch.clear();
    scratch.extend(labels(facts)?.flat_map(|label| [".", label]));
    scratch.get(1..).filter(|name| !name.is_empty())
}

pub(super) fn private_suffix<'a>(facts: &Facts<'a>) -> Option<&'a str> {
    facts.domain.listed_suffix(facts.host()?)
}

/// The index does not take an unknown last label for a suffix, as the list's own rules do.
pub(super) fn listed<'a>(
    facts: &Facts<'a>,
    part: fn(Domain, &str) -> Option<&str>,
) -> Option<&'a str> {
    private_suffix(facts).and(part(facts.domain, facts.host()?))
}
