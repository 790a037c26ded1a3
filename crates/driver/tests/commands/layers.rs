//! Imports point one way: no crate has a cycle among its top-level modules, and the layers keep their order.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use syn::visit::{self, Visit};

/// From the bottom up. A module may use those of its own layer and of the layers before it.
#[rustfmt::skip]
const LAYERS: [(&str, &[&str]); 2] = [
    ("offload", &[
        "base", "host indirect across", "canonical", "tree", "restructure", "gangway_plan", "lower",
        "program remark table", "passes", "unit compare",
    ]),
    ("runtime", &[
        "background clock descriptor error flush host loaded piece records settings",
        "event heap profile queue table timer",
        "context describe device device_type select tools",
        "compute data openmp task",
        "api",
    ]),
];

/// The paths that some code names, apart from its tests.
#[derive(Default)]
struct Paths(Vec<Vec<String>>);

impl Paths {
    fn add_tree(&mut self, mut path: Vec<String>, tree: &syn::UseTree) {
        match tree {
            syn::UseTree::Path(step) => self.add_tree([path, vec![step.ident.to_string()]].concat(), &step.tree),
            syn::UseTree::Group(group) => group.items.iter().for_each(|item| self.add_tree(path.clone(), item)),
            syn::UseTree::Name(syn::UseName { ident }) | syn::UseTree::Rename(syn::UseRename { ident, .. }) => {
                path.push(ident.to_string());
                self.0.push(path);
            }
            syn::UseTree::Glob(_) => self.0.push([path, vec!["*".into()]].concat()),
        }
    }

    fn of(file: &Path) -> Vec<Vec<String>> {
        let mut paths = Paths::default();
        paths.visit_file(&syn::parse_file(&fs::read_to_string(file).unwrap()).unwrap());
        paths.0
    }
}

impl Visit<'_> for Paths {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_tree(Vec::new(), &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.0.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        if item.ident != "tests" {
            visit::visit_item_mod(self, item);
        }
    }
}

fn sources(path: PathBuf) -> Vec<PathBuf> {
    let name = path.file_name().unwrap().to_str().unwrap();
    match fs::read_dir(&path) {
        _ if ["bin", "mock.rs", "testing.rs"].contains(&name) || name.ends_with("tests.rs") => Vec::new(),
        Ok(entries) => entries.flat_map(|entry| sources(entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(name.ends_with(".rs").then_some(path)),
    }
}

/// For each top-level module, the others that it uses, and the other crates. A name that `lib.rs` takes from a module counts
/// as that module's.
fn imports(source: &Path) -> BTreeMap<String, BTreeSet<String>> {
    let files = Vec::from_iter(sources(source.into()).into_iter().filter(|file| !file.ends_with("lib.rs")));
    let steps = |file: &Path| {
        let path = file.strip_prefix(source).unwrap().with_extension("");
        Vec::from_iter(path.iter().map(|step| step.to_str().unwrap().to_owned()).filter(|step| step != "mod"))
    };
    let mut imports = BTreeMap::from_iter(files.iter().map(|file| (steps(file).remove(0), BTreeSet::new())));
    let mut homes = BTreeMap::from_iter(imports.keys().map(|name| (name.clone(), name.clone())));
    for path in Paths::of(&source.join("lib.rs")) {
        let path = path.strip_prefix(&["crate".to_owned()]).unwrap_or(&path);
        if let [module, .., name] = path
            && imports.contains_key(module)
        {
            let file = fs::read_to_string(source.join(module).with_extension("rs")).unwrap_or_default();
            let declared =
                file.lines().filter_map(|line| line.strip_prefix("pub ")?.split([' ', '(', '<', ':']).nth(1));
            let names = if name == "*" { Vec::from_iter(declared) } else { vec![name.as_str()] };
            names.into_iter().for_each(|name| _ = homes.entry(name.into()).or_insert(module.clone()));
        }
    }
    for (file, own) in files.iter().map(|file| (file, steps(file))) {
        for path in Paths::of(file) {
            let ups = path.iter().take_while(|step| *step == "super").count();
            let used = match path[0].as_str() {
                "crate" => path.get(1).and_then(|name| homes.get(name)),
                "super" if ups == own.len() => path.get(ups).and_then(|name| homes.get(name)),
                name => name.starts_with("gangway_").then_some(&path[0]),
            };
            imports.get_mut(&own[0]).unwrap().extend(used.filter(|&used| *used != own[0]).cloned());
        }
    }
    imports
}

fn crates() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

#[test]
fn no_crate_has_a_cycle_among_its_modules() {
    for folder in fs::read_dir(crates()).unwrap().map(|entry| entry.unwrap().path()) {
        let mut left = imports(&folder.join("src"));
        while let Some(free) = left.keys().find(|name| left[*name].iter().all(|used| !left.contains_key(used))) {
            left.remove(&free.clone());
        }
        assert!(left.is_empty(), "these modules of {} are in a cycle, or use one: {left:#?}", folder.display());
    }
}

#[test]
fn each_module_uses_only_its_own_layer_and_those_below() {
    for (name, layers) in LAYERS {
        let layer = |module: &str| layers.iter().position(|layer| layer.split(' ').any(|each| each == module));
        let imports = imports(&crates().join(name).join("src"));
        assert!(imports.values().any(|used| used.iter().any(|it| imports.contains_key(it))), "no import was found");
        for (module, used) in imports {
            assert!(layer(&module).is_some(), "`{module}` of {name} is in no layer");
            let above = Vec::from_iter(used.iter().filter(|used| layer(used) > layer(&module)));
            assert!(above.is_empty(), "`{module}` of {name} uses {above:?}, from a layer above it");
        }
    }
}
