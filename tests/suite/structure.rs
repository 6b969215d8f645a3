//! The shape of the code: imports that run one way, small folders and short lines.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{ItemMod, ItemUse, Macro, UseTree, Visibility};

use crate::support::program::project_file;

const MOST_FILES: usize = 16;
const MOST_COLUMNS: usize = 120;
const CRATES: [&str; 3] = ["src", "tests/suite", "benches/steel"];

fn files_under(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(files_under(path));
        } else {
            files.push(path);
        }
    }
    files.sort();
    files
}

fn rust_files_under(folder: &str) -> Vec<PathBuf> {
    let mut files = files_under(project_file(folder));
    files.retain(|file| file.extension().is_some_and(|extension| extension == "rs"));
    files
}

#[test]
fn no_folder_has_too_many_files() {
    let files = ["src", "tests/suite", "templates"].map(project_file).map(files_under).concat();
    let mut crowded = files.iter().map(|file| file.parent().unwrap()).counts();
    crowded.retain(|_, count| *count > MOST_FILES);
    assert!(crowded.is_empty(), "more than {MOST_FILES} files: {crowded:#?}");
}

#[test]
fn no_line_is_too_long() {
    let mut long = Vec::new();
    for file in [CRATES.map(rust_files_under).concat(), files_under(project_file("templates"))].concat() {
        for (number, line) in (1..).zip(fs::read_to_string(&file).unwrap().lines()) {
            if line.chars().count() > MOST_COLUMNS {
                long.push(format!("{}:{number}", file.display()));
            }
        }
    }
    assert!(long.is_empty(), "more than {MOST_COLUMNS} columns:\n{}", long.join("\n"));
}

#[test]
fn no_files_import_each_other() {
    for folder in CRATES {
        let mut code = Crate::default();
        for file in rust_files_under(folder) {
            let name = file.strip_prefix(project_file(folder)).unwrap().to_str().unwrap();
            code.add(name, &fs::read_to_string(&file).unwrap());
        }
        let circular = code.circular_imports();
        assert!(circular.is_empty(), "these imports in {folder} are part of a circle:\n{}", circular.join("\n"));
    }
}

#[test]
fn a_circle_is_found_however_its_imports_are_written() {
    let circular_imports = |last: &str| {
        let mut code = Crate::default();
        code.add("a/mod.rs", "mod inner; pub use self::inner::Thing; pub struct Shared;");
        code.add("a/inner.rs", "use super::Shared; use crate::{b::{self as other}};");
        code.add("b.rs", "fn f() { println!(\"{}\", super::c::NAME); }");
        code.add("c.rs", last);
        code.circular_imports()
    };
    for last in ["use crate::a::Thing;", "use crate::a; fn f(_: a::Thing) {}"] {
        assert!(circular_imports(last).contains(&"c -> a::inner".to_owned()), "{last}");
    }
    assert_eq!(circular_imports("#[cfg(test)] mod tests { use crate::a::Thing; }"), [""; 0]);
}

/// A path such as `store::events::get`, in parts.
type Name = Vec<String>;

fn joined(start: &[String], rest: &[String]) -> Name {
    [start, rest].concat()
}

/// A path as it is written, and where.
#[derive(Clone)]
struct Mention {
    file: Name,
    /// The file's module, or one that is written inside the file.
    module: Name,
    path: Name,
}

#[derive(Default)]
struct Crate {
    /// Each by the name of its module.
    files: BTreeSet<Name>,
    mentions: Vec<Mention>,
    /// What each `use` stands for, by its module and the name that it brings in.
    imports: BTreeMap<Name, Mention>,
    /// The imports that are `pub`.
    exports: BTreeSet<Name>,
}

impl Crate {
    fn add(&mut self, file_name: &str, source: &str) {
        let mut file: Name = file_name.trim_end_matches(".rs").split('/').map(String::from).collect();
        file.pop_if(|last| ["mod", "lib", "main"].contains(&last.as_str()));
        self.files.insert(file.clone());
        let tree = syn::parse_file(source).expect(file_name);
        FileReader { code: self, module: file.clone(), file }.visit_file(&tree);
    }

    /// The path from the crate's root. `None` if it starts with no module of this crate.
    fn absolute(&self, Mention { module, path, .. }: &Mention) -> Option<Name> {
        let supers = path.iter().take_while(|part| *part == "super").count();
        match path[0].as_str() {
            "crate" => Some(path[1..].to_vec()),
            "self" => Some(joined(module, &path[1..])),
            "super" => Some(joined(&module[..module.len() - supers], &path[supers..])),
            _ if self.files.contains(&joined(module, &path[..1])) => Some(joined(module, path)),
            _ => None,
        }
    }

    /// Like [`Self::absolute`], but the path may also start with a name that its module imports.
    fn resolve(&self, mention: &Mention) -> Option<Name> {
        if let Some(path) = self.absolute(mention) {
            return Some(path);
        }
        let import = self.imports.get(&joined(&mention.module, &mention.path[..1]))?;
        Some(joined(&self.absolute(import)?, &mention.path[1..]))
    }

    /// The file that defines it, past any `pub use`.
    fn file_of(&self, path: &[String]) -> Option<Name> {
        for length in (0..=path.len()).rev() {
            let (start, rest) = path.split_at(length);
            if self.files.contains(start) {
                return Some(start.to_vec());
            }
            if self.exports.contains(start) {
                let original = joined(&self.resolve(&self.imports[start])?, rest);
                // A macro is exported under its own name.
                if original != path {
                    return self.file_of(&original);
                }
            }
        }
        None
    }

    fn circular_imports(&self) -> Vec<String> {
        let mut edges = BTreeSet::new();
        for mention in &self.mentions {
            let Some(imported) = self.resolve(mention).and_then(|path| self.file_of(&path)) else { continue };
            // A file may use what the `mod.rs` above it defines.
            if !mention.file.starts_with(&imported) {
                edges.insert((mention.file.clone(), imported));
            }
        }
        let graph = edges.iter().map(|(from, to)| (from, to)).into_group_map();
        let leads_to = |start: &Name, goal: &Name| {
            let mut seen = BTreeSet::new();
            let mut unvisited = vec![start];
            while let Some(file) = unvisited.pop() {
                unvisited.extend(graph.get(file).into_iter().flatten().filter(|next| seen.insert(**next)));
            }
            seen.contains(goal)
        };
        let circular = edges.iter().filter(|(from, to)| leads_to(to, from));
        circular.map(|(from, to)| format!("{} -> {}", from.join("::"), to.join("::"))).collect()
    }
}

struct FileReader<'a> {
    code: &'a mut Crate,
    file: Name,
    module: Name,
}

impl FileReader<'_> {
    fn mention(&self, path: Name) -> Mention {
        Mention { file: self.file.clone(), module: self.module.clone(), path }
    }

    /// A single word is a local name, or one whose `use` has been counted.
    fn read_path(&mut self, path: Name) {
        if path.len() > 1 {
            self.code.mentions.push(self.mention(path));
        }
    }

    fn read_use(&mut self, tree: &UseTree, mut path: Name, is_public: bool) {
        let alias = match tree {
            UseTree::Path(start) => {
                path.push(start.ident.to_string());
                return self.read_use(&start.tree, path, is_public);
            }
            UseTree::Group(group) => {
                for item in &group.items {
                    self.read_use(item, path.clone(), is_public);
                }
                return;
            }
            UseTree::Glob(_) => return self.code.mentions.push(self.mention(path)),
            UseTree::Name(name) => {
                path.push(name.ident.to_string());
                None
            }
            UseTree::Rename(rename) => {
                path.push(rename.ident.to_string());
                Some(rename.rename.to_string())
            }
        };
        path.pop_if(|last| last == "self");
        let name = joined(&self.module, &[alias.unwrap_or_else(|| path[path.len() - 1].clone())]);
        if is_public {
            self.code.exports.insert(name.clone());
        }
        self.code.imports.insert(name, self.mention(path.clone()));
        self.code.mentions.push(self.mention(path));
    }

    /// A macro's arguments have no syntax yet, so any words that are joined by `::` count as a path.
    fn read_tokens(&mut self, tokens: TokenStream) {
        let mut path = Name::new();
        let mut colons = 0;
        for token in tokens {
            match token {
                TokenTree::Punct(mark) if mark.as_char() == ':' => {
                    colons += 1;
                    continue;
                }
                TokenTree::Ident(word) if colons == 2 => path.push(word.to_string()),
                TokenTree::Ident(word) => self.read_path(std::mem::replace(&mut path, vec![word.to_string()])),
                TokenTree::Group(group) => self.read_tokens(group.stream()),
                _ => self.read_path(std::mem::take(&mut path)),
            }
            colons = 0;
        }
        self.read_path(path);
    }
}

impl Visit<'_> for FileReader<'_> {
    fn visit_item_mod(&mut self, module: &ItemMod) {
        if module.ident != "tests" {
            self.module.push(module.ident.to_string());
            visit::visit_item_mod(self, module);
            self.module.pop();
        }
    }

    fn visit_item_use(&mut self, item: &ItemUse) {
        self.read_use(&item.tree, Name::new(), !matches!(item.vis, Visibility::Inherited));
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.read_path(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &Macro) {
        self.read_tokens(call.tokens.clone());
        visit::visit_macro(self, call);
    }

    /// The path in `pub(in ...)` is no import.
    fn visit_visibility(&mut self, _: &Visibility) {}
}
