//! Gives Rust types distinct WGSL names.

use crate::identifier::{legal, snake_case};
use crate::layout::Name;

/// A name for each type, as short as it can be while no two agree even in snake case.
///
/// Types that clash gain module names until they differ. SceneDB's own types never give way,
/// since its shaders spell them out.
pub(crate) fn resolve(types: &[&Name]) -> Vec<String> {
    let depth = |name: &&Name| (name.path)().matches("::").count();
    let deepest = types.iter().map(depth).max().unwrap_or(0);
    let mut names: Vec<String> = types.iter().map(|name| qualified(name, 0)).collect();
    for modules in 1.. {
        let stems: Vec<String> = names.iter().map(|name| snake_case(name)).collect();
        let clashing: Vec<usize> = (0..types.len())
            .filter(|&index| !(types[index].path)().starts_with("scenedb::"))
            .filter(|&index| stems.iter().filter(|stem| **stem == stems[index]).count() > 1)
            .collect();
        if clashing.is_empty() {
            break;
        }
        for index in clashing {
            // Two versions of one crate, or two blocks of one function, share even a full path.
            names[index] = match modules > deepest {
                true => format!("{}_{index}", names[index]),
                false => qualified(types[index], modules),
            };
        }
    }
    names
}

/// The type's name and generic arguments, each behind its innermost `modules` module names.
fn qualified(name: &Name, modules: usize) -> String {
    let mut words = Vec::new();
    let paths = (name.path)().split(|c| "<>[]();, &".contains(c)).filter(|path| !path.is_empty());
    for (index, path) in paths.enumerate() {
        let mut segments: Vec<&str> = path.split("::").filter(|s| !s.starts_with('{')).collect();
        if let (0, Some(rename), Some(last)) = (index, name.rename, segments.last_mut()) {
            *last = rename;
        }
        words.extend_from_slice(&segments[segments.len().saturating_sub(modules + 1)..]);
    }
    let mut text = legal(&words.join("_"));
    // WGSL's own types and functions all start in lower case, and must not be shadowed.
    if words.len() == 1
        && text.starts_with(|c: char| c.is_ascii_lowercase())
        && !text.ends_with('_')
    {
        text.push('_');
    }
    text
}
