//! The files that were edited and read.

use std::cmp::Reverse;

use foldhash::HashMap;
use indexmap::IndexMap;

use super::Writer;
use crate::{
    page::Section,
    story::{EDITED, READ, Story, Touch},
    text::line,
};

pub struct Files<'a> {
    root: &'a str,
    /// Relative to the root where they are under it, most recent first.
    edited: Vec<&'a str>,
    read: Vec<&'a str>,
    /// How many files bear each name.
    namesakes: HashMap<&'a str, usize>,
    /// How many of `edited` and of `read` are on the page.
    listed: [usize; 2],
}

fn name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

impl<'a> Files<'a> {
    pub fn new(story: &'a Story, root: Option<&'a str>) -> Files<'a> {
        let root = root.unwrap_or_default().trim_end_matches(['/', '\\']);
        let mut files =
            Files { root, edited: Vec::new(), read: Vec::new(), namesakes: HashMap::default(), listed: [0; 2] };
        // An earlier brief gives as relative what this session gives as absolute.
        let mut touched: IndexMap<&str, Touch> = IndexMap::new();
        for (path, touch) in &story.files {
            let known = touched.entry(files.relative(path)).or_default();
            *known = Touch { last: known.last.max(touch.last), last_edit: known.last_edit.max(touch.last_edit) };
        }
        touched.sort_by_key(|_, touch| Reverse(touch.last));
        for (path, touch) in touched {
            *files.namesakes.entry(name(path)).or_default() += 1;
            if touch.last_edit.is_some() { files.edited.push(path) } else { files.read.push(path) }
        }
        files
    }

    pub fn root(&self) -> &'a str {
        self.root
    }

    pub fn relative<'p>(&self, path: &'p str) -> &'p str {
        let under = path.strip_prefix(self.root).and_then(|rest| rest.strip_prefix(['/', '\\']));
        under.filter(|_| !self.root.is_empty()).unwrap_or(path)
    }

    fn is_unique(&self, path: &str) -> bool {
        self.namesakes.get(name(path)) == Some(&1)
    }

    /// The bare name, where that can mean only one file.
    pub fn short<'p>(&self, path: &'p str) -> &'p str {
        if self.is_unique(path) { name(path) } else { self.relative(path) }
    }

    pub fn unlisted(&self) -> usize {
        self.edited.len() + self.read.len() - self.listed.iter().sum::<usize>()
    }

    /// `path` as it is listed under `folder`. A name that several files bear is never left bare.
    fn under<'p>(&self, folder: &str, path: &'p str) -> Option<&'p str> {
        path.strip_prefix(folder).filter(|rest| !folder.is_empty() && (*rest != name(path) || self.is_unique(path)))
    }
}

/// The folder that saves the most room by being written once.
fn common_folder<'p>(paths: &[&'p str]) -> &'p str {
    let mut savings: IndexMap<&str, usize> = IndexMap::new();
    for path in paths.iter().take(60) {
        for (at, _) in path.match_indices(['/', '\\']) {
            savings.entry(&path[..=at]).and_modify(|saved| *saved += at).or_insert(0);
        }
    }
    savings
        .into_iter()
        .filter(|(_, saved)| *saved > 40)
        .max_by_key(|(_, saved)| *saved)
        .map_or("", |(folder, _)| folder)
}

impl Writer<'_> {
    pub(super) fn edited_files(&mut self, most: usize) {
        self.list_files(0, EDITED, self.files.edited.clone(), most);
    }

    pub(super) fn read_files(&mut self, most: usize) {
        self.list_files(1, READ, self.files.read.clone(), most);
    }

    fn list_files(&mut self, list: usize, label: &str, mut paths: Vec<&str>, most: usize) {
        paths.sort_by_cached_key(|path| self.focus_hits(path) == 0);
        let folder = common_folder(&paths);
        let labels = [format!("{label} in {}", line(folder, 200)), label.to_owned()];
        let (mut lines, mut spent) = ([String::new(), String::new()], 0);
        for (count, path) in paths.iter().enumerate() {
            let (group, shown) = self.files.under(folder, path).map_or((1, *path), |rest| (0, rest));
            let shown = line(shown, 200);
            spent += shown.chars().count() + 2;
            let before =
                if lines[group].is_empty() { format!("{}:", labels[group]) } else { format!("{},", lines[group]) };
            lines[group] = format!("{before} {shown}");
            if spent > most || !self.page.put(Section::Files, 2 * list + group, lines[group].clone()) {
                break;
            }
            self.files.listed[list] = self.files.listed[list].max(count + 1);
        }
    }
}
