//! The files of a group of links.

use std::fmt::Write;

use fastrand::Rng;

/// Each function may call those after it.
pub const FUNCTIONS: usize = 5;
/// The files that define some of them. There is also one for each function alone, and one for its wrapper.
pub const PARTS: usize = 8;

pub struct Sources {
    /// Some callees have no IR, or use variables that a library may hide, so only the cores can run the regions.
    is_for_cores: bool,
    /// Each with its name and the command that compiles it.
    files: Vec<(String, String, String)>,
}

struct Writer<'a> {
    rng: &'a mut Rng,
    has_variables: bool,
    definitions: u32,
    text: String,
}

impl Writer<'_> {
    /// A file never calls its own strong definition, as the compiler may or may not inline that.
    fn file(&mut self, name: &str, defined: &[(usize, bool)], region: Option<&str>) -> String {
        self.text = String::from("#include <stdio.h>\n");
        (0..FUNCTIONS).for_each(|number| _ = writeln!(self.text, "long f{number}(long);"));
        let _ = writeln!(self.text, "static long own = 1;");
        let _ = writeln!(
            self.text,
            "__attribute__((constructor)) static void start(void) {{ own = 2, puts(\"{name}\"); }}"
        );
        let callable = Vec::from_iter((0..FUNCTIONS).filter(|&number| !defined.contains(&(number, false))));
        for &(number, is_weak) in defined {
            let callee = self.rng.choice(&callable).filter(|&&callee| callee > number);
            let hidden = if self.rng.u8(..8) == 0 { "__attribute__((visibility(\"hidden\"))) " } else { "" };
            let weak = if is_weak { "__attribute__((weak)) " } else { "" };
            self.define(
                &format!("{weak}{hidden}long f{number}"),
                &callee.map_or("x".into(), |callee| format!("f{callee}(x)")),
            );
        }
        if let Some(head) = region {
            let chosen = self.rng.choose_multiple(callable, 3);
            let calls = Vec::from_iter(chosen.iter().map(|&number| self.call(number)));
            let _ = writeln!(self.text, "{head} {{\n  long a[4];");
            for (number, call) in chosen.into_iter().zip(calls) {
                let _ = writeln!(
                    self.text,
                    "#pragma acc parallel loop copyout(a)\n  for (int i = 0; i < 4; i++) a[i] = {call};"
                );
                let host = if self.rng.bool() { format!("f{number}(3)") } else { "0L".into() };
                let _ = writeln!(self.text, "  printf(\"{name}: f{number} %ld %ld\\n\", a[3], {host});");
            }
            self.text += if name == "main" { "  void plugin(void);\n  plugin();\n}\n" } else { "}\n" };
        }
        std::mem::take(&mut self.text)
    }

    /// A region's call of a function. Some go through a helper, in which optimising removes the call of another.
    fn call(&mut self, number: usize) -> String {
        if (self.definitions as usize + number).is_multiple_of(2) {
            return format!("f{number}(i)");
        }
        let other = (number + 1) % FUNCTIONS;
        let _ = writeln!(
            self.text,
            "static long via{number}(long x, int not) {{ return not ? f{other}(x) : f{number}(x); }}"
        );
        format!("via{number}(i, 0)")
    }

    fn define(&mut self, head: &str, inner: &str) {
        self.definitions += 1;
        let factor = if self.has_variables && self.rng.bool() { "own * " } else { "" };
        let _ = writeln!(self.text, "{head}(long x) {{ return {factor}100 * {inner} + {}; }}", self.definitions);
    }
}

impl Sources {
    pub fn new(group: u64) -> Sources {
        let (rng, is_for_cores) = (&mut Rng::with_seed(group).fork(), group % 3 == 2);
        let mut writer =
            Writer { rng: &mut rng.fork(), has_variables: is_for_cores, definitions: 0, text: String::new() };
        let mut choose = |most: usize, weak_share: u8| {
            let count = rng.usize(most.min(2) - 1..=most);
            let numbers = rng.choose_multiple(0..FUNCTIONS, count);
            Vec::from_iter(numbers.into_iter().map(|number| (number, rng.u8(..4) < weak_share)))
        };
        let mut files = vec![
            ("main".to_owned(), writer.file("main", &choose(1, 4), Some("int main(void)"))),
            ("plugin".to_owned(), writer.file("plugin", &choose(1, 4), Some("void plugin(void)"))),
        ];
        files.extend(
            (0..PARTS)
                .map(|part| format!("part{part}"))
                .map(|name| (name.clone(), writer.file(&name, &choose(2, 3), None))),
        );
        for number in 0..FUNCTIONS {
            files.push((format!("base{number}"), writer.file(&format!("base{number}"), &[(number, false)], None)));
            writer.text = format!("long __real_f{number}(long);\nstatic long own = 1;\n");
            writer.define(&format!("long __wrap_f{number}"), &format!("__real_f{number}(x)"));
            files.push((format!("wrap{number}"), std::mem::take(&mut writer.text)));
        }
        let with_command = |(name, text): (String, String)| {
            let is_plain = is_for_cores && !text.contains("#pragma") && rng.u8(..3) == 0;
            (name, text, format!("{} -O{}", if is_plain { "$PLAIN" } else { "$CC" }, 2 * rng.u8(..2)))
        };
        Sources { is_for_cores, files: files.into_iter().map(with_command).collect() }
    }

    pub fn targets(&self) -> &'static [&'static str] {
        if self.is_for_cores { &["multicore"] } else { &["multicore", "check"] }
    }

    /// It leaves an object for each file.
    pub fn script(&self) -> String {
        let file = |(name, text, command): &(String, String, String)| {
            format!("cat >{name}.c <<'END'\n{text}END\n{command} -fPIC -ffunction-sections -c {name}.c\n")
        };
        self.files.iter().map(file).collect()
    }
}
