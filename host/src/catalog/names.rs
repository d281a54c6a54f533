//! Decides the published names. A name that two claim goes to neither, so that a new file can never take over a
//! name that the user has approved.

use std::collections::{BTreeMap, HashSet};

use indexmap::IndexMap;

use super::Served;
use crate::tool::{hashed_name, legal_name};

/// In the order of the published names.
pub fn publish<T>(
    items: Vec<Served<T>>,
    name_of: impl Fn(&T) -> &String,
    problems: &mut Vec<String>,
) -> IndexMap<String, Served<T>> {
    let claims: Vec<_> =
        items.iter().map(|served| (&**served.component.name(), name_of(&served.item).as_str())).collect();
    let names = resolve(&claims);
    let mut renamed = BTreeMap::<&str, Vec<String>>::new();
    for ((_, wanted), name) in claims.iter().zip(&names).filter(|((_, wanted), name)| wanted != name) {
        renamed.entry(wanted).or_default().push(format!("`{name}`"));
    }
    let explain = |(wanted, names): (&str, Vec<String>)| {
        format!("the name `{wanted}` is claimed more than once, so it is published as {}", names.join(" and "))
    };
    problems.extend(renamed.into_iter().map(explain));
    let mut published: IndexMap<_, _> = names.into_iter().zip(items).collect();
    published.sort_unstable_keys();
    published
}

/// Each claim is a component and the name that it wants.
fn resolve(claims: &[(&str, &str)]) -> Vec<String> {
    let mut names: Vec<String> = claims.iter().map(|(_, name)| (*name).to_owned()).collect();
    let mut attempts = vec![0; claims.len()];
    let mut withdrawn = HashSet::<String>::new();
    loop {
        let mut seen = HashSet::new();
        let contested: Vec<_> = names.iter().filter(|name| !seen.insert(*name)).cloned().collect();
        withdrawn.extend(contested);
        let mut is_settled = true;
        for ((name, attempt), (component, wanted)) in names.iter_mut().zip(&mut attempts).zip(claims) {
            if withdrawn.contains(name) {
                (*attempt, is_settled) = (*attempt + 1, false);
                let prefixed = format!("{component}_{wanted}");
                *name = match attempt {
                    1 => legal_name(&prefixed),
                    _ => hashed_name(&prefixed, &format!("{component}/{wanted}/{attempt}")),
                };
            }
        }
        if is_settled {
            return names;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shared_name_is_withdrawn() {
        assert_eq!(resolve(&[("a", "x"), ("b", "x"), ("b", "y")]), ["a_x", "b_x", "y"]);
    }

    #[test]
    fn a_prefixed_name_cannot_take_over_another_tool() {
        let names = resolve(&[("a", "x"), ("b", "x"), ("c", "a_x")]);
        assert!(names[0].starts_with("a_x_"));
        assert_eq!(names[1..], ["b_x", "c_a_x"]);
    }
}
