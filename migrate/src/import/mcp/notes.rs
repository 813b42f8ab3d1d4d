//! What an import changed, told briefly.

use std::collections::BTreeSet;

#[derive(Default)]
pub(super) struct Notes {
    /// Each is about one place.
    pub(super) particular: Vec<String>,
    /// How many objects listed their properties and said nothing of others.
    pub(super) closed: usize,
    /// Keys that restrict no value, and that a design has no place for.
    pub(super) dropped: BTreeSet<String>,
    pub(super) echoing_titles: usize,
}

impl Notes {
    pub(super) fn lines(&self) -> Vec<String> {
        let mut lines = self.particular.clone();
        lines.dedup();
        if self.closed > 0 {
            lines.push(format!(
                "objects that listed their properties and said nothing of others are now closed, and refuse \
                 unknown keys ({} in all); `open: true` undoes that",
                self.closed
            ));
        }
        if !self.dropped.is_empty() {
            let keys: Vec<_> = self.dropped.iter().map(|key| format!("`{key}`")).collect();
            lines.push(format!(
                "left out, as they restrict no value and a design has no place for them: {}",
                keys.join(", ")
            ));
        }
        if self.echoing_titles > 0 {
            lines.push(format!(
                "titles that only repeat a name were left out ({} in all)",
                self.echoing_titles
            ));
        }
        lines
    }
}
