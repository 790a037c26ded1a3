//! Puts the objects into archives and shared libraries, and names those to the linker in one of many ways.

use fastrand::Rng;

use super::sources::{FUNCTIONS, PARTS};

pub const LINKERS: [&str; 4] = ["bfd", "gold", "lld", "mold"];

struct Script<'a> {
    rng: Rng,
    linker: &'a str,
    text: String,
    /// The files that have been made.
    made: usize,
    libraries: Vec<String>,
}

/// The commands that make `program`, in a folder beside the objects.
pub fn script(seed: u64, linker: &str) -> String {
    let text = "mkdir lib twin\ncp ../*.o .\n".into();
    let mut script = Script { rng: Rng::with_seed(!seed).fork(), linker, text, made: 0, libraries: Vec::new() };
    let mut objects = Vec::from_iter((0..PARTS).map(|part| format!("part{part}.o")));
    script.rng.shuffle(&mut objects);
    objects.truncate(script.rng.usize(2..PARTS));
    objects.insert(script.rng.usize(..=objects.len()), "plugin.o".into());

    let mut words = Vec::new();
    while !objects.is_empty() {
        let count = script.rng.usize(1..=objects.len().min(3));
        words.push(script.container(&objects.split_off(objects.len() - count)));
    }
    let before_plugin = words.iter().position(|(_, has_plugin)| *has_plugin).unwrap_or(0);
    let mut words = Vec::from_iter(words.into_iter().map(|(word, _)| word));
    words.insert(script.rng.usize(..=before_plugin), "main.o".into());
    if script.one_in(4) {
        words = vec![format!("-Wl,--start-group {} -Wl,--end-group", words.join(" "))];
    }
    let flags = script.flags();
    script.text += "ar rcs libbase.a base?.o\n";
    let line = format!("{flags} {} libbase.a -Wl,-rpath,lib -o program", words.join(" "));
    let line = if script.one_in(6) { format!("@{}", script.file("flags", &line)) } else { line };
    format!("{}$CC -fuse-ld={linker} {line}\n", script.text)
}

impl Script<'_> {
    fn one_in(&mut self, count: u8) -> bool {
        self.rng.u8(..count) == 0
    }

    fn name(&mut self, stem: &str) -> String {
        self.made += 1;
        format!("{stem}{}", self.made)
    }

    fn file(&mut self, stem: &str, contents: &str) -> String {
        let name = self.name(stem);
        self.text += &format!("echo '{contents}' >{name}\n");
        name
    }

    fn flags(&mut self) -> String {
        let (wrapped, other) = (self.rng.usize(..FUNCTIONS), self.rng.usize(..FUNCTIONS));
        let wrap = format!("--wrap{}f{wrapped}", if self.rng.bool() { '=' } else { ' ' });
        let wrap = match self.rng.u8(..3) {
            0 => format!("-Wl,@{}", self.file("words", &wrap)),
            _ => format!("-Wl,{}", wrap.replace(' ', ",")),
        };
        let choices = [
            (4, format!("{wrap} wrap{wrapped}.o")),
            (6, format!("-u f{other}")),
            (5, "-no-pie".into()),
            (5, "-Wl,--gc-sections".into()),
            (5, "-Wl,--as-needed".into()),
            (8, "-s".into()),
            (8, "-rdynamic".into()),
        ];
        Vec::from_iter(choices.into_iter().filter(|(odds, _)| self.one_in(*odds)).map(|(_, flag)| flag)).join(" ")
    }

    /// The words that name these objects, and whether the plugin is among them.
    fn container(&mut self, objects: &[String]) -> (String, bool) {
        let words = match self.rng.u8(..5) {
            0 if self.one_in(3) => self.file("script", &format!("INPUT({})", objects.join(" "))),
            0 => objects.join(" "),
            1 | 2 => self.archive(objects.to_vec()),
            _ => self.library(objects),
        };
        (words, objects.iter().any(|object| object == "plugin.o"))
    }

    fn archive(&mut self, mut members: Vec<String>) -> String {
        let (name, is_thin) = (self.name("archive"), self.one_in(5));
        if let [first, .., last] = &mut members[..]
            && !is_thin
            && self.one_in(3)
        {
            self.text += &format!("cp {last} twin/{first}\n");
            *last = format!("twin/{first}");
        }
        self.text += &format!("ar qcs{} lib/lib{name}.a {}\n", if is_thin { "T" } else { "" }, members.join(" "));
        let words = self.spell(&name, "a");
        if self.one_in(6) { format!("-Wl,--whole-archive {words} -Wl,--no-whole-archive") } else { words }
    }

    fn library(&mut self, objects: &[String]) -> String {
        let name = self.name("shared");
        let mut flags = match self.rng.u8(..6) {
            0 => "-Wl,-Bsymbolic-functions".into(),
            1 => {
                let exported = self.rng.usize(..FUNCTIONS);
                format!(
                    "-Wl,--version-script={}",
                    self.file("exports", &format!("{{ global: plugin*; f{exported}*; local: *; }};"))
                )
            }
            _ => String::new(),
        };
        if let Some(other) = self.libraries.last().cloned().filter(|_| self.one_in(3)) {
            flags += &format!(" -Llib -l{other} -Wl,-rpath,lib");
        }
        // A region of the library needs all its callees now, though the program may supply others.
        if objects.iter().any(|object| object == "plugin.o") {
            self.text += &format!("ar rcs {name}.a base?.o\n");
            flags += &format!(" {name}.a");
        }
        let (linker, objects) = (self.linker, objects.join(" "));
        self.text +=
            &format!("$CC -fuse-ld={linker} -shared {objects} {flags} -Wl,-soname,lib{name}.so -o lib/lib{name}.so\n");
        self.libraries.push(name.clone());
        self.spell(&name, "so")
    }

    fn spell(&mut self, name: &str, suffix: &str) -> String {
        let path = format!("lib/lib{name}.{suffix}");
        match self.rng.u8(..8) {
            0 => format!("-Llib -l{name}"),
            1 => format!("-Wl,-L,lib -Wl,--library={name}"),
            2 => format!("-Llib -l:lib{name}.{suffix}"),
            3 => format!("-Wl,@{}", self.file("words", &path)),
            4 => self.file("script", &format!("GROUP({path})")),
            5 => {
                self.text += &format!("echo 'GROUP ( {path} )' >libvia{name}.so\n");
                format!("-L. -lvia{name}")
            }
            _ => path,
        }
    }
}
