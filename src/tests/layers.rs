//! Modules that share a parent import each other in one direction only. Tests are exempt.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use syn::visit::{self, Visit};
use syn::{Attribute, ItemMod, ItemUse, UseTree};

/// Its names, from the crate's root.
type Module = Vec<String>;

#[derive(Default)]
struct Imports {
    current: Module,
    modules: BTreeSet<Module>,
    /// Who names what, which may be an item rather than a module.
    paths: BTreeSet<(Module, Module)>,
}

fn is_for_tests(attributes: &[Attribute]) -> bool {
    let condition = |attribute: &Attribute| attribute.parse_args::<syn::Ident>().ok();
    attributes.iter().filter_map(condition).any(|condition| condition == "test")
}

impl Imports {
    fn read(&mut self, source: &dyn Fn(&Module) -> String) {
        self.modules.insert(self.current.clone());
        let file = syn::parse_file(&source(&self.current)).unwrap();
        self.visit_file(&file);
        for item in &file.items {
            if let syn::Item::Mod(child) = item
                && child.content.is_none()
                && !is_for_tests(&child.attrs)
            {
                self.current.push(child.ident.to_string());
                self.read(source);
                self.current.pop();
            }
        }
    }

    fn note(&mut self, names: &[String]) {
        let mut path = self.current.clone();
        for name in names {
            match name.as_str() {
                "crate" => path.clear(),
                "super" => _ = path.pop(),
                "self" => {}
                _ => path.push(name.clone()),
            }
        }
        self.paths.insert((self.current.clone(), path));
    }

    fn note_tree(&mut self, prefix: &[String], tree: &UseTree) {
        let longer = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
        match tree {
            UseTree::Path(path) => self.note_tree(&longer(&path.ident), &path.tree),
            UseTree::Name(name) => self.note(&longer(&name.ident)),
            UseTree::Rename(name) => self.note(&longer(&name.ident)),
            UseTree::Glob(_) => self.note(prefix),
            UseTree::Group(group) => {
                group.items.iter().for_each(|each| self.note_tree(prefix, each))
            }
        }
    }

    /// The modules on or between cycles, each with the siblings that it imports.
    fn cycles(&self) -> BTreeMap<String, BTreeSet<String>> {
        let mut edges = BTreeMap::<_, BTreeSet<_>>::new();
        for (from, to) in &self.paths {
            if let Some(fork) = from.iter().zip(to).position(|(left, right)| left != right)
                && self.modules.contains(&to[..=fork])
            {
                edges.entry(from[..=fork].join("::")).or_default().insert(to[..=fork].join("::"));
            }
        }
        loop {
            let before = edges.clone();
            edges
                .values_mut()
                .for_each(|imported| imported.retain(|each| before.contains_key(each)));
            edges.retain(|name, imported| {
                !imported.is_empty() && before.values().any(|others| others.contains(name))
            });
            if edges == before {
                return edges;
            }
        }
    }
}

impl Visit<'_> for Imports {
    fn visit_item_use(&mut self, item: &ItemUse) {
        if !is_for_tests(&item.attrs) {
            self.note_tree(&[], &item.tree);
        }
    }

    fn visit_item_mod(&mut self, _: &ItemMod) {}

    fn visit_path(&mut self, path: &syn::Path) {
        self.note(&Vec::from_iter(path.segments.iter().map(|segment| segment.ident.to_string())));
        visit::visit_path(self, path);
    }
}

fn cycles_in(source: &dyn Fn(&Module) -> String) -> BTreeMap<String, BTreeSet<String>> {
    let mut imports = Imports::default();
    imports.read(source);
    imports.cycles()
}

#[test]
fn no_modules_import_each_other_in_a_circle() {
    let cycles = cycles_in(&|module| {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(module.join("/"));
        let files = [path.join("lib.rs"), path.join("mod.rs"), path.with_extension("rs")];
        files.iter().find_map(|file| std::fs::read_to_string(file).ok()).unwrap()
    });
    assert!(cycles.is_empty(), "{cycles:#?}");
}

#[test]
fn a_circle_is_found_however_it_is_spelt() {
    let cycles = cycles_in(&|module| {
        let text = match module.join("::").as_str() {
            "" => "mod a; mod b; mod c; mod d;",
            "a" => "mod inner;",
            "a::inner" => "use crate::{b::Item, d};",
            "b" => "fn call() { super::c::function() }",
            "c" => "use crate::a::*;",
            _ => "#[cfg(test)] use crate::a;",
        };
        text.to_owned()
    });
    assert_eq!(Vec::from_iter(cycles.keys()), ["a", "b", "c"]);
}
