//! Writing local files, so that each appears whole or not at all.

use std::{
    fs::{self, File, Metadata},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use tempfile::TempPath;

use super::{descriptor::open_descriptor, path::folder_of, temporary, write_back::WriteBack};
use crate::{
    error::{Error, Result},
    storage::destination::Destination,
};

pub(super) fn create(path: &Path) -> Result<Box<dyn Destination>> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(Metadata::is_dir) {
        return Err(Error::output("this is a folder")
            .hint("name a file; or end the name with / to write a dataset"));
    }
    // A descriptor, a pipe or a device is written in place: a rename would replace it.
    let is_special = existing.as_ref().is_some_and(|found| !found.is_file());
    let open_special = || is_special.then(|| File::options().append(true).open(path));
    if let Some(opened) = open_descriptor(path).or_else(open_special) {
        let file = opened.map_err(Error::writing)?;
        return Ok(Box::new(OutputFile {
            file: BufWriter::new(file),
            path: path.into(),
            staged: None,
            write_back: WriteBack::default(),
        }));
    }
    // Through a symbolic link, its target is replaced.
    let path = path.canonicalize().unwrap_or_else(|_| path.into());
    let staged = temporary::create(&path).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => {
            Error::output("its folder does not exist").hint("create the folder first")
        }
        _ => Error::writing(error),
    })?;
    let (file, staged) = staged.into_parts();
    if let Some(existing) = existing {
        file.set_permissions(existing.permissions())
            .map_err(Error::writing)?;
    }
    Ok(Box::new(OutputFile {
        // The kernel caches a large write in large pages, and spends a third less on it.
        file: BufWriter::with_capacity(512 << 10, file),
        path,
        staged: Some(staged),
        write_back: WriteBack::default(),
    }))
}

/// Makes a folder and those above it, so that they outlast a loss of power.
pub(crate) fn make_folder(folder: &Path) -> io::Result<()> {
    if !folder.is_dir() {
        make_folder(folder_of(folder))?;
        fs::create_dir_all(folder)?;
        sync_folder(folder_of(folder));
    }
    Ok(())
}

/// Not every file system can sync a folder, and its files are whole either way.
pub(crate) fn sync_folder(folder: &Path) {
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
}

struct OutputFile {
    file: BufWriter<File>,
    path: PathBuf,
    /// Where the bytes are until the commit.
    staged: Option<TempPath>,
    write_back: WriteBack,
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.staged.is_some() {
            self.write_back.add(bytes.len(), self.file.get_ref())?;
        }
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Destination for OutputFile {
    fn commit(mut self: Box<Self>) -> Result<()> {
        let failed = |error| Error::writing(error).in_file(self.path.display());
        self.file.flush().map_err(failed)?;
        let Some(staged) = self.staged.take() else {
            return Ok(());
        };
        self.write_back.finish().map_err(failed)?;
        self.file.get_ref().sync_all().map_err(failed)?;
        staged
            .persist(&self.path)
            .map_err(|error| failed(error.error))?;
        sync_folder(folder_of(&self.path));
        Ok(())
    }
}
