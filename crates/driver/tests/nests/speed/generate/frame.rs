//! The program around a nest. For each launch it fills the arrays, calls the kernel, and prints a digest of each array
//! that the kernel writes.

use super::arrays::{Array, Place};
use super::{Draft, Launch, block};

const PRELUDE: &str = include_str!("prelude.h");

impl Draft {
    pub fn frame(&mut self, nest: &[String], launches: &[Launch]) -> String {
        let sizes: Vec<String> = (0..=self.depth).map(|number| format!("n{number}")).collect();
        let extents: Vec<String> = self.loops.iter().filter_map(|each| each.declaration()).collect();
        let values =
            |launch: &Launch| Vec::from_iter(launch.trips.iter().chain([&launch.inner_trips]).map(u64::to_string));
        let declared: Vec<String> = sizes.iter().map(|size| format!("int {size}")).collect();

        let (mut parameters, mut arguments, mut kernel) = (Vec::new(), Vec::new(), Vec::new());
        if let [only] = launches {
            kernel.extend(sizes.iter().zip(values(only)).map(|(size, value)| format!("const int {size} = {value};")));
        } else {
            (parameters, arguments) = (declared.clone(), sizes);
        }
        let is_restricted = self.chance(50);
        parameters.extend((0..self.arrays.len()).map(|array| self.parameter(array, is_restricted)));
        arguments.extend(self.arrays.iter().map(|each| each.name.clone()));
        kernel.extend(extents.iter().cloned());
        kernel.extend(self.holders.iter().cloned());
        kernel.extend(self.privates.iter().map(|(ty, name)| format!("{ty} {name};")));
        kernel.extend(self.reductions.iter().map(|each| format!("{} {} = 3;", each.ty, each.name)));
        kernel.extend_from_slice(nest);
        kernel.extend(self.reductions.iter().map(|each| format!("report(\"{0}\", (long){0});", each.name)));

        let mut launch = extents;
        launch.extend(self.arrays.iter().flat_map(|array| self.set_up(array)));
        launch.push(format!("kernel({});", arguments.join(", ")));
        let owners = || self.arrays.iter().filter(|each| each.alias.is_none());
        launch.extend(
            owners().map(|Array { name, .. }| format!("#pragma acc exit data copyout({name}_memory[0:{name}_bytes])")),
        );
        launch.extend(self.comparison());
        launch.extend(owners().flat_map(digest));

        let call = |each: &Launch| format!("launch({}, {});", values(each).join(", "), u8::from(each.is_skewed));
        let functions = [
            self.arrays.iter().filter(|each| each.is_record() && each.alias.is_none()).map(record).collect(),
            block(&format!("static void kernel({})", parameters.join(", ")), kernel),
            block(
                &format!("static void launch({}, int skewed)", declared.join(", ")),
                [vec!["begin();".into()], launch].concat(),
            ),
            block("int main(void)", launches.iter().map(call).chain(["puts(\"ok\");".into()]).collect()),
        ];
        let functions =
            functions.iter().filter(|lines| !lines.is_empty()).map(|lines| format!("\n{}\n", lines.join("\n")));
        [PRELUDE.to_owned()].into_iter().chain(functions).collect()
    }

    fn parameter(&self, number: usize, is_restricted: bool) -> String {
        let array = &self.arrays[number];
        let is_aliased =
            array.alias.is_some() || self.arrays.iter().any(|each| each.alias.is_some_and(|(of, _)| of == number));
        let constant = if array.is_written { "" } else { "const " };
        let restrict = if is_restricted && !is_aliased { "restrict " } else { "" };
        format!("{constant}{} *{restrict}{}", array.element(), array.name)
    }

    fn set_up(&self, array: &Array) -> Vec<String> {
        let (Array { name, length, before, .. }, element) = (array, array.element());
        if let Some((other, shift)) = array.alias {
            return vec![format!("{element} *{name} = {} + {shift};", self.arrays[other].name)];
        }
        let fill = |place: Place| {
            format!("{} = input(){};", place.text, if place.ty.starts_with("unsigned") { " + 4" } else { "" })
        };
        let mut lines = vec![format!("ALLOCATE({element}, {name}, {length}, {before});")];
        lines.extend(block(&each_element(array), array.places("at").into_iter().map(fill).collect()));
        lines.push(format!("#pragma acc enter data copyin({name}_memory[0:{name}_bytes])"));
        lines
    }

    fn comparison(&self) -> Vec<String> {
        if self.comparisons.is_empty() {
            return Vec::new();
        }
        let nest =
            self.loops[..self.depth].iter().rfold(self.comparisons.clone(), |inside, own| block(&own.header(), inside));
        [vec!["long far = 0;".into()], nest, vec!["report(\"far\", far);".into()]].concat()
    }
}

fn each_element(Array { length, before, .. }: &Array) -> String {
    format!("for (long at = {}; at < {length} - {before}; at++)", -(*before as i64))
}

fn record(array: &Array) -> String {
    let members: String = array.members.iter().enumerate().map(|(number, ty)| format!(" {ty} m{number};")).collect();
    format!("{} {{{members} }}{};", array.element(), if array.is_packed { " __attribute__((packed))" } else { "" })
}

fn digest(array: &Array) -> Vec<String> {
    let mut lines = Vec::new();
    if array.is_written {
        let members = array.places("at").into_iter().map(|place| format!("absorb({});", place.text));
        lines.extend(block(&each_element(array), members.collect()));
        lines.push(format!("report(\"{}\", take_digest());", array.name));
    }
    lines.push(format!("free({}_memory);", array.name));
    lines
}
