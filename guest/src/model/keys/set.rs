//! Many keys, arranged so that another key is compared only with those that it might overlap.

use std::collections::BTreeMap;
use std::ops::Bound;

use super::Key;
use super::path::Path;

/// Two paths can overlap only if the [fixed start](Path::fixed_start) of one begins with that of the other. So the
/// paths of the keys are filed under their fixed starts, each with the position of its key.
pub struct KeySet(BTreeMap<String, Vec<(usize, Path)>>);

impl KeySet {
    pub fn of<'t>(texts: impl IntoIterator<Item = &'t str>) -> Self {
        let mut by_start = BTreeMap::<_, Vec<_>>::new();
        for (position, text) in texts.into_iter().enumerate() {
            for path in Key::of(text).0 {
                by_start.entry(path.fixed_start()).or_default().push((position, path));
            }
        }
        Self(by_start)
    }

    /// The position of the first of the keys that overlaps `key`.
    pub fn first_overlapping(&self, key: &Key) -> Option<usize> {
        key.0.iter().filter_map(|path| self.first_overlapping_path(path)).min()
    }

    fn first_overlapping_path(&self, path: &Path) -> Option<usize> {
        let start = path.fixed_start();
        // Each step of a start follows a slash, so the text before a slash is the start of a directory above.
        let above = start.match_indices('/').filter_map(|(slash, _)| self.0.get(&start[..slash]));
        let inside = format!("{start}/");
        let after = self.0.range::<str, _>((Bound::Included(&*inside), Bound::Unbounded));
        let below = after.take_while(|(other, _)| other.starts_with(&inside)).map(|(_, group)| group);

        let groups = above.chain(self.0.get(&start)).chain(below);
        let firsts = groups.filter_map(|group| group.iter().find(|(_, other)| other.overlaps(path)));
        firsts.map(|(position, _)| *position).min()
    }
}
