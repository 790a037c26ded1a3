//! Finds the sources that the page shows. A program knows only the names under which they were compiled.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::run::Run;
use super::summary::Summary;

/// For all files together. Those of the costliest regions come first.
const MOST_BYTES: u64 = 4 << 20;

#[derive(Serialize)]
pub struct Source {
    file: String,
    text: String,
    /// Why there is no text, or why it may mislead.
    note: &'static str,
}

pub fn find(run: &Run, summary: &Summary, given: &[PathBuf]) -> Vec<Source> {
    let mut programs: Vec<_> = run.processes.iter().map(|it| Path::new(&it.journal.process.executable)).collect();
    programs.dedup();
    let folders = given.iter().map(PathBuf::as_path).chain([Path::new("")]);
    let folders: Vec<_> = folders.chain(programs.iter().filter_map(|program| program.parent())).collect();
    let built = programs.iter().filter_map(|program| program.metadata().ok()?.modified().ok()).max();

    let (mut sources, mut room) = (Vec::<Source>::new(), MOST_BYTES);
    for file in summary.regions.iter().map(|region| &region.place.file).filter(|file| !file.is_empty()) {
        if sources.iter().any(|source| source.file == *file) {
            continue;
        }
        let by_name = given.iter().filter_map(|folder| Some(folder.join(Path::new(file).file_name()?)));
        let mut paths = folders.iter().map(|folder| folder.join(file)).chain(by_name);
        let found = paths.find_map(|path| path.metadata().ok().filter(|it| it.is_file()).map(|facts| (path, facts)));
        let (bytes, note) = match found {
            None => (Vec::new(), "This file was not found. Name its folder with --source."),
            Some((_, facts)) if facts.len() > room => (Vec::new(), "The page has no room for this file."),
            Some((path, facts)) => match fs::read(path) {
                Err(_) => (Vec::new(), "This file could not be read."),
                Ok(bytes) if built.is_some() && facts.modified().ok() > built => {
                    (bytes, "This file is newer than the program, so its lines may have moved.")
                }
                Ok(bytes) => (bytes, ""),
            },
        };
        room = room.saturating_sub(bytes.len() as u64);
        sources.push(Source { file: file.clone(), text: String::from_utf8_lossy(&bytes).into_owned(), note });
    }
    sources
}
