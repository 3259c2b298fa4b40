//! Imports point one way.
//!
//! Two rules are checked:
//!
//! 1. Each top-level module is in a row of a table, and imports only from the rows below its own. The modules of the
//!    bottom row may also import each other.
//! 2. In the host, the children of a module, at any depth, do not import each other in a circle. An import by anything
//!    inside one child of anything inside another counts as an import between the two.
//!
//! A name counts as coming from the module that defines it, however it is re-exported. So `crate::Rooms` is an import
//! from `api`, and `super::Thing` is an import from the sibling that the parent has it from.
//!
//! A child may use what its parent itself defines, and the parent may use the child, as when the methods of one type
//! are spread over several files. The two are one unit to the rest of the crate.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use agent_rooms_tests::*;
use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};

/// Rows from the top down.
type Table = &'static [&'static [&'static str]];

const GUEST: Table = &[&["component"], &["rules"], &["store"], &["model", "bindings"]];
const HOST: Table = &[
    &["cli"],
    &["team", "http"],
    &["runner", "landing"],
    &["mcp", "hooks", "setup"],
    &["sessions"],
    &["checks", "clients", "git"],
    &["tools"],
    &["api", "hosted"],
    &["backend"],
    &["sandbox"],
    &["platform", "error", "options", "env", "minor_failures", "bindings"],
];

/// The segments of a path. Where it names a module, it starts at the crate's root.
type Segments = Vec<String>;

/// The paths in one module's source, as they are written there.
#[derive(Default)]
struct Module {
    paths: Vec<Segments>,
    /// The path behind each name that a `use` brings in.
    aliases: BTreeMap<String, Segments>,
    /// The paths of its `use …::*`.
    globs: Vec<Segments>,
    /// The names of the items that it defines.
    items: BTreeSet<String>,
    children: Vec<syn::ItemMod>,
}

impl Module {
    fn add_use(&mut self, mut path: Segments, tree: &syn::UseTree) {
        let (last, alias) = match tree {
            syn::UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.add_use(path, &step.tree);
            }
            syn::UseTree::Group(group) => return group.items.iter().for_each(|tree| self.add_use(path.clone(), tree)),
            syn::UseTree::Glob(_) => {
                self.globs.push(path.clone());
                return self.paths.push(path);
            }
            syn::UseTree::Name(name) => (&name.ident, None),
            syn::UseTree::Rename(rename) => (&rename.ident, Some(rename.rename.to_string())),
        };
        if last != "self" {
            path.push(last.to_string());
        }
        self.aliases.insert(alias.unwrap_or_else(|| path.last().unwrap().clone()), path.clone());
        self.paths.push(path);
    }

    /// A macro's arguments are not parsed, so any names that are joined by `::` are taken for a path.
    fn add_tokens(&mut self, tokens: TokenStream) {
        let mut path = Segments::new();
        let mut colons = 0;
        for token in tokens {
            if matches!(&token, TokenTree::Punct(mark) if mark.as_char() == ':') {
                colons += 1;
                continue;
            }
            if colons != 2 {
                self.add_inline_path(std::mem::take(&mut path));
            }
            colons = 0;
            match token {
                TokenTree::Ident(name) => path.push(name.to_string()),
                TokenTree::Group(group) => self.add_tokens(group.stream()),
                _ => {}
            }
        }
        self.add_inline_path(path);
    }

    /// A single name is a variable, or something that a `use` has already accounted for.
    fn add_inline_path(&mut self, path: Segments) {
        if path.len() > 1 {
            self.paths.push(path);
        }
    }
}

impl Visit<'_> for Module {
    fn visit_item(&mut self, item: &syn::Item) {
        let name = match item {
            syn::Item::Mod(child) => return self.children.push(child.clone()),
            syn::Item::Use(import) => return self.add_use(Segments::new(), &import.tree),
            syn::Item::Const(item) => Some(&item.ident),
            syn::Item::Enum(item) => Some(&item.ident),
            syn::Item::Fn(item) => Some(&item.sig.ident),
            syn::Item::Static(item) => Some(&item.ident),
            syn::Item::Struct(item) => Some(&item.ident),
            syn::Item::Trait(item) => Some(&item.ident),
            syn::Item::Type(item) => Some(&item.ident),
            _ => None,
        };
        self.items.extend(name.map(ToString::to_string));
        visit::visit_item(self, item);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.add_inline_path(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.add_tokens(call.tokens.clone());
        visit::visit_macro(self, call);
    }

    /// `pub(in crate::a)` imports nothing.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}

#[derive(Default)]
struct Crate {
    modules: BTreeMap<Segments, Module>,
}

impl Crate {
    fn read(src: &Path) -> Self {
        let mut this = Self::default();
        this.add_module(Segments::new(), &parse(&src.join("lib.rs")), src);
        this
    }

    /// `dir` holds the files of the module's children.
    fn add_module(&mut self, path: Segments, items: &[syn::Item], dir: &Path) {
        let mut module = Module::default();
        items.iter().for_each(|item| module.visit_item(item));
        for child in std::mem::take(&mut module.children) {
            let name = child.ident.to_string();
            let child_dir = dir.join(&name);
            let items = match child.content {
                Some((_, items)) => items,
                None if child_dir.join("mod.rs").exists() => parse(&child_dir.join("mod.rs")),
                None => parse(&child_dir.with_extension("rs")),
            };
            self.add_module(child_of(&path, &name), &items, &child_dir);
        }
        self.modules.insert(path, module);
    }

    /// The module that defines what `path` names when it is written in `from`. `None` if another crate does.
    fn resolve(&self, from: &Segments, path: &[String]) -> Option<Segments> {
        let mut current = from.clone();
        for (index, name) in path.iter().enumerate() {
            match name.as_str() {
                "crate" => current.clear(),
                "super" => _ = current.pop(),
                "self" => {}
                _ if self.modules.contains_key(&child_of(&current, name)) => current.push(name.clone()),
                _ => {
                    let module = &self.modules[&current];
                    if let Some(target) = module.aliases.get(name)
                        && target[0] != *name
                    {
                        return self.resolve(&current, &[target.as_slice(), &path[index + 1..]].concat());
                    }
                    if index == 0 {
                        return None;
                    }
                    if module.items.contains(name) {
                        return Some(current);
                    }
                    return Some(self.glob_source(&current, name).unwrap_or(current));
                }
            }
        }
        Some(current)
    }

    /// The module that defines `name`, if `from` has it through a `use …::*`.
    fn glob_source(&self, from: &Segments, name: &str) -> Option<Segments> {
        let mut sources = self.modules[from].globs.iter().filter_map(|glob| self.resolve(from, glob));
        sources.find(|source| self.modules[source].items.contains(name))
    }

    /// Each module, paired with each module that it imports from.
    fn imports(&self) -> BTreeSet<(Segments, Segments)> {
        let mut imports = BTreeSet::new();
        for (from, module) in &self.modules {
            imports.extend(module.paths.iter().filter_map(|path| Some((from.clone(), self.resolve(from, path)?))));
        }
        imports
    }

    /// Describes each breach of the first rule.
    fn breaches_of(&self, table: Table) -> Vec<String> {
        let row_of = |name: &String| {
            let row = table.iter().position(|row| row.contains(&name.as_str()));
            row.unwrap_or_else(|| panic!("the module {name} is in no row of the table"))
        };
        for top_level in self.modules.keys().filter_map(|path| path.first()) {
            row_of(top_level);
        }
        let mut breaches = Vec::new();
        for (from, to) in self.imports() {
            let (Some(importer), Some(imported)) = (from.first(), to.first()) else { continue };
            let is_bottom_row = row_of(imported) == table.len() - 1;
            if importer != imported && row_of(imported) <= row_of(importer) && !is_bottom_row {
                breaches.push(describe(&from, &to));
            }
        }
        breaches
    }

    /// Describes each import that is part of a circle among siblings.
    fn imports_in_cycles(&self) -> Vec<String> {
        let imports = self.imports();
        let edges = BTreeSet::from_iter(imports.iter().filter_map(|(from, to)| siblings(from, to)));
        let mut in_cycles = Vec::new();
        for (from, to) in &imports {
            if let Some((importer, imported)) = siblings(from, to)
                && is_reachable(&edges, imported, importer)
            {
                in_cycles.push(describe(from, to));
            }
        }
        in_cycles
    }
}

fn parse(file: &Path) -> Vec<syn::Item> {
    let text = fs::read_to_string(file).unwrap_or_else(|error| panic!("{file:?}: {error}"));
    syn::parse_file(&text).unwrap_or_else(|error| panic!("{file:?}: {error}")).items
}

fn child_of(parent: &[String], name: &str) -> Segments {
    [parent, &[name.to_owned()]].concat()
}

fn describe(from: &[String], to: &[String]) -> String {
    format!("{} imports {}", from.join("::"), to.join("::"))
}

/// The two children of one module that hold `from` and `to`. `None` if one of these is inside the other.
fn siblings<'a>(from: &'a [String], to: &'a [String]) -> Option<(&'a [String], &'a [String])> {
    let depth = from.iter().zip(to).position(|(ours, theirs)| ours != theirs)?;
    Some((&from[..=depth], &to[..=depth]))
}

fn is_reachable(edges: &BTreeSet<(&[String], &[String])>, start: &[String], goal: &[String]) -> bool {
    let mut seen = BTreeSet::from([start]);
    let mut to_visit = vec![start];
    while let Some(module) = to_visit.pop() {
        for &(from, to) in edges {
            if from == module && seen.insert(to) {
                to_visit.push(to);
            }
        }
    }
    seen.contains(goal)
}

fn host() -> Crate {
    Crate::read(&repository().join("host/src"))
}

fn guest() -> Crate {
    Crate::read(&repository().join("guest/src"))
}

#[track_caller]
fn assert_none(faults: &[String]) {
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

/// Checks that nothing in the module `within` imports from a module outside it for which `is_banned` holds.
#[track_caller]
fn assert_imports_none(of: &Crate, within: &str, is_banned: impl Fn(&str) -> bool) {
    let within = Vec::from_iter(within.split("::").map(String::from));
    assert!(of.modules.contains_key(&within), "there is no module {within:?}");
    let leaving = of.imports().into_iter().filter(|(from, to)| from.starts_with(&within) && !to.starts_with(&within));
    let banned = leaving.filter(|(_, to)| is_banned(&to.join("::")));
    assert_none(&Vec::from_iter(banned.map(|(from, to)| describe(&from, &to))));
}

#[test]
fn a_module_imports_only_from_the_rows_below_its_own() {
    assert_none(&guest().breaches_of(GUEST));
    assert_none(&host().breaches_of(HOST));
}

#[test]
fn no_modules_of_the_host_import_each_other() {
    assert_none(&host().imports_in_cycles());
}

#[test]
fn clients_and_git_know_nothing_of_rooms() {
    let host = host();
    for module in ["clients", "git"] {
        assert_imports_none(&host, module, |to| ["tools", "api", "backend"].iter().any(|layer| to.starts_with(layer)));
    }
}

#[test]
fn rules_know_no_store_and_the_log_knows_nothing_of_rooms() {
    let guest = guest();
    assert_imports_none(&guest, "rules", |to| to.starts_with("store::files"));
    assert_imports_none(&guest, "store::files::log", |to| !to.starts_with("model"));
}

fn made_up(source: &str) -> Crate {
    let dir = tempfile::tempdir().unwrap();
    fs::write(dir.path().join("lib.rs"), source).unwrap();
    Crate::read(dir.path())
}

#[test]
fn the_check_finds_an_upward_import_however_it_is_written() {
    const TABLE: Table = &[&["high"], &["middle", "beside"], &["low"]];
    let with_middle = |body: &str| {
        made_up(&format!(
            "pub use high::Thing;
             mod high {{ pub struct Thing; }}
             mod middle {{ {body} }}
             mod beside {{}}
             mod low {{ pub struct Fine; }}"
        ))
    };
    for body in [
        "use crate::high::Thing;",
        "use super::high::*;",
        "use crate::{low::Fine, high::{self as renamed}};",
        "use crate::Thing;",
        "fn f() -> Vec<crate::Thing> {}",
        "fn f() { use crate::high; }",
        r#"fn f() { println!("{}", [super::high::Thing::name()]); }"#,
    ] {
        assert_eq!(with_middle(body).breaches_of(TABLE), ["middle imports high"], "{body}");
    }
    assert_eq!(with_middle("use crate::beside;").breaches_of(TABLE), ["middle imports beside"]);
    assert_none(&with_middle("/// See [`crate::Thing`].\n use crate::low::Fine;").breaches_of(TABLE));
}

#[test]
fn the_check_finds_a_cycle_at_any_depth() {
    let with_c = |body: &str| {
        made_up(&format!(
            "mod outer {{
                 pub use a::A;
                 pub struct Shared;
                 mod a {{ pub struct A; use super::b::inner; }}
                 mod b {{ pub mod inner {{ fn f() {{ crate::outer::c::g() }} }} }}
                 mod c {{ {body} }}
             }}"
        ))
    };
    let cycle = ["outer::a imports outer::b::inner", "outer::b::inner imports outer::c", "outer::c imports outer::a"];
    assert_eq!(with_c("use super::A;").imports_in_cycles(), cycle);
    assert_none(&with_c("use super::Shared;").imports_in_cycles());
}
