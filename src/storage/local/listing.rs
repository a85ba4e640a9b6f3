//! The files that a path, a folder or a pattern stands for.

use std::{
    collections::HashMap,
    fs::{self, Metadata},
    io,
    path::{Path, PathBuf},
    time::Duration,
};

use super::{
    file::{cannot_read, input_source, source},
    glob::{self, Entry},
    path::real,
};
use crate::{
    error::{Error, Result},
    storage::{
        name::{WILDCARDS, is_data_file, is_hidden},
        source::Source,
    },
};

/// How often a listing starts again because a file went while it was made, and after what pause.
const MOST_RESTARTS: usize = 20;
const PAUSE: Duration = Duration::from_millis(10);

pub(super) fn expand(name: &str, marker: &str) -> Result<Vec<Source>> {
    until_undisturbed(|| expand_once(name, marker))
}

/// A rotation renames files for a moment, which must not end a job that is only starting.
fn until_undisturbed<T>(mut list: impl FnMut() -> Result<T>) -> Result<T> {
    for _ in 0..MOST_RESTARTS {
        match list() {
            Err(error) if error.is_transient() => std::thread::sleep(PAUSE),
            listed => return listed,
        }
    }
    list()
}

fn expand_once(name: &str, marker: &str) -> Result<Vec<Source>> {
    let mut walk = Walk {
        marker,
        above: Vec::new(),
        files: Vec::new(),
    };
    if fs::symlink_metadata(name).is_ok() || !name.contains(WILDCARDS) {
        walk.add(Entry::new(name))?;
    } else {
        for entry in glob::matches(name)? {
            walk.add_found(entry)?;
        }
        if walk.files.is_empty() {
            return Err(Error::not_found("no file matches this pattern"));
        }
    }
    // `**/*` matches a folder and also what is in it.
    if name.contains("**") || walk.files.iter().any(|(_, is_linked)| *is_linked) {
        drop_repeats(&mut walk.files);
    }
    Ok(walk.files.into_iter().map(|(source, _)| source).collect())
}

struct Walk<'a> {
    marker: &'a str,
    /// The folders on the way down, so that a link to one of them is not followed.
    above: Vec<PathBuf>,
    /// Each with whether a symbolic link led to it.
    files: Vec<(Source, bool)>,
}

impl Walk<'_> {
    /// As [`add`](Self::add), for what the walk has just seen. If that is gone, as in a rotation,
    /// its name is not to blame.
    fn add_found(&mut self, entry: Entry) -> Result<()> {
        let path = entry.path.clone();
        self.add(entry).map_err(|error| {
            let is_own = error.file() == Some(&path.to_string_lossy());
            match is_own && error.is_not_found() && !path.is_symlink() {
                true => Source::changed().in_file(path.display()),
                false => error,
            }
        })
    }

    /// Adds a file, or the files below a folder.
    fn add(&mut self, entry: Entry) -> Result<()> {
        let failed = |error| cannot_read(error).in_file(entry.path.display());
        let metadata = fs::metadata(&entry.path).map_err(failed)?;
        if !metadata.is_dir() {
            self.add_file(entry.path, &metadata, entry.is_linked);
            return Ok(());
        }
        let real = entry.path.canonicalize().map_err(failed)?;
        if self.above.contains(&real) {
            return Ok(());
        }
        let marker = entry.path.join(self.marker);
        if let Ok(metadata) = fs::metadata(&marker) {
            self.add_file(marker, &metadata, entry.is_linked);
        }
        self.above.push(real);
        for (child, name) in entry.children()? {
            if is_data_file(&name) || (!is_hidden(&name) && child.path.is_dir()) {
                self.add_found(child)?;
            }
        }
        self.above.pop();
        Ok(())
    }

    fn add_file(&mut self, path: PathBuf, metadata: &Metadata, is_linked: bool) {
        self.files.push((input_source(path, metadata), is_linked));
    }
}

/// Keeps each file once: under its own name if that is there, and else under its first.
fn drop_repeats(files: &mut Vec<(Source, bool)>) {
    let mut best = HashMap::new();
    for (index, (source, is_linked)) in files.iter().enumerate() {
        let rank = (*is_linked, index);
        let kept = best.entry(source.path().map(real)).or_insert(rank);
        *kept = rank.min(*kept);
    }
    let mut is_kept = vec![false; files.len()];
    best.values().for_each(|&(_, index)| is_kept[index] = true);
    let mut is_kept = is_kept.into_iter();
    files.retain(|_| is_kept.next() == Some(true));
}

/// Every file below `folder`. Links are not followed.
pub(crate) fn list(folder: &Path) -> Result<Vec<Source>> {
    let (mut sources, mut folders) = (Vec::new(), vec![folder.to_owned()]);
    while let Some(folder) = folders.pop() {
        let Some(entries) = if_present(fs::read_dir(folder))? else {
            continue;
        };
        for entry in entries {
            let entry = entry.map_err(Error::reading)?;
            match if_present(entry.metadata())? {
                Some(metadata) if metadata.is_dir() => folders.push(entry.path()),
                Some(metadata) => sources.push(source(entry.path(), &metadata)),
                None => {}
            }
        }
    }
    Ok(sources)
}

pub(super) fn if_present<T>(result: io::Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        result => result.map(Some).map_err(Error::reading),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_goes_during_a_walk_is_a_transient_fault() {
        let folder = tempfile::tempdir().unwrap();
        let gone = || Entry::new(folder.path().join("access.log.1"));
        let mut walk = Walk {
            marker: "marker",
            above: Vec::new(),
            files: Vec::new(),
        };
        assert!(walk.add_found(gone()).unwrap_err().is_transient());
        assert!(!walk.add(gone()).unwrap_err().is_transient());
    }

    #[test]
    fn only_a_disturbed_listing_starts_again_and_not_for_ever() {
        let tries = |error: fn() -> Error, failures: usize| {
            let mut tries = 0;
            let listed = until_undisturbed(|| {
                tries += 1;
                (tries > failures).then_some(()).ok_or_else(error)
            });
            (listed.is_ok(), tries)
        };
        assert_eq!(tries(Source::changed, 2), (true, 3));
        assert_eq!(tries(Source::changed, 99), (false, MOST_RESTARTS + 1));
        assert_eq!(tries(|| Error::not_found("no file"), 2), (false, 1));
    }
}
