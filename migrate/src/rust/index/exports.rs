//! How code outside an item's module names it.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};

use super::{Index, OWN_CRATE, is_visible};

impl Index {
    /// The shortest way to an item: its own module may be private, with a `pub use` elsewhere.
    pub(crate) fn public_path(&self, path: &str) -> String {
        let export = self.exports.get(path);
        export.map_or(path, String::as_str).to_owned()
    }

    /// Whether generated code, in a module of its own, can name an item.
    pub(crate) fn is_visible(&self, path: &str) -> bool {
        // The user may have given only some files, without those that make the rest reachable.
        let is_open = |item: &super::Item| {
            item.module == OWN_CRATE || item.parts().is_some_and(|(.., own)| is_visible(own))
        };
        self.exports.contains_key(path)
            || !self.is_dependency() && self.item(path).is_some_and(is_open)
    }

    /// Walks the public names from each entrance, the shallowest first.
    pub(super) fn shortest_paths(&self) -> HashMap<String, String> {
        let mut names = HashMap::<&str, Vec<(&str, String)>>::new();
        for (path, item) in &self.items {
            if item.parts().is_some_and(|(.., own)| is_visible(own)) {
                let name = path.rsplit("::").next().unwrap_or(path);
                names
                    .entry(&item.module)
                    .or_default()
                    .push((name, path.clone()));
            }
        }
        for ((module, name), imports) in &self.imports {
            let public = imports
                .iter()
                .filter(|import| import.is_public && name != "_");
            let targets = public.map(|import| (&**name, self.absolute(module, &import.target)));
            names.entry(module).or_default().extend(targets);
        }

        // A name that a module has itself hides the same name from a glob, so globs come later.
        let visit = |globs: usize, public: String, module: String| {
            Reverse((public.matches("::").count(), globs, public, module))
        };
        let entrances = self.entrances.iter();
        let mut pending: BinaryHeap<_> = entrances
            .map(|module| visit(0, module.clone(), module.clone()))
            .collect();
        let (mut paths, mut visited, mut taken) = (HashMap::new(), HashSet::new(), HashSet::new());
        while let Some(Reverse((_, globs, public, module))) = pending.pop() {
            let names = names
                .get(&*module)
                .filter(|_| visited.insert(module.clone()));
            for (name, target) in names.into_iter().flatten() {
                let path = format!("{public}::{name}");
                if *name == "*" {
                    pending.push(visit(globs + 1, public.clone(), target.clone()));
                } else if self.modules.contains(target) && taken.insert(path.clone()) {
                    pending.push(visit(0, path, target.clone()));
                } else if self.items.contains_key(target) && taken.insert(path.clone()) {
                    paths.entry(target.clone()).or_insert(path);
                }
            }
        }
        paths
    }
}
