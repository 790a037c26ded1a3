//! Translates CUDA Fortran to plain Fortran with OpenACC, and with calls of the module `gangway_cuda`.
//!
//! flang never sees an attribute of CUDA's. `survey` learns them, and takes them out of the declarations. Each statement of the host
//! that involves device data then becomes calls to the runtime, and markers tell the middle end of kernels and of variables to move.

mod code;
mod declarations;
mod device;
mod directives;
mod expressions;
mod generics;
mod names;
mod scopes;
mod statements;
mod survey;
mod units;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use gangway_diagnostic::{Diagnostic, Location};

use self::code::{Code, all_designators};
use self::directives::Extent;
use self::expressions::Site;
use self::names::Memory;
pub use self::names::{CONSTANT, Exports};
use self::scopes::Scopes;
use self::survey::Position;
use super::source::{Body, Item, Source};
use super::statement::{after, construct_name};

/// The changes to a file, by the positions of its items.
#[derive(Default)]
struct Edits {
    replaced: BTreeMap<usize, Vec<Item>>,
    /// Those whose new lines have none of their literals.
    rewritten: BTreeMap<usize, Vec<String>>,
    before: BTreeMap<usize, Vec<String>>,
    after: BTreeMap<usize, Vec<String>>,
    /// Each `use` statement that a unit needs, with its scope.
    uses: BTreeSet<(usize, String)>,
    errors: Vec<Diagnostic>,
}

fn items(code: &Code, lines: &[String], mut label: Option<u32>, place: &Location) -> Vec<Item> {
    let item = |line: &String| match line.starts_with("!$acc") {
        true => Item { place: place.clone(), body: Body::Directive(line.clone()) },
        false => code.statement(line, label.take(), place),
    };
    lines.iter().filter(|line| !line.is_empty()).map(item).collect()
}

impl Edits {
    fn replace(&mut self, index: usize, item: &Item, code: &Code, lines: &[String]) {
        let label = if let Body::Statement(statement) = &item.body { statement.label } else { None };
        self.replaced.insert(index, items(code, lines, label, &item.place));
    }

    fn rewrite(&mut self, index: usize, lines: Vec<String>) {
        self.rewritten.insert(index, lines);
    }

    fn apply(mut self, old: Vec<Item>) -> Vec<Item> {
        let (none, mut new) = (Code::of(b""), Vec::new());
        for (index, item) in old.into_iter().enumerate() {
            let place = item.place.clone();
            let added = |lines: &mut BTreeMap<usize, Vec<String>>| {
                lines.remove(&index).map(|lines| items(&none, &lines, None, &place))
            };
            new.extend(added(&mut self.before).unwrap_or_default());
            new.extend(added(&mut self.rewritten).or(self.replaced.remove(&index)).unwrap_or_else(|| vec![item]));
            new.extend(added(&mut self.after).unwrap_or_default());
        }
        new
    }
}

impl Source {
    /// Whether it plainly has statements that only CUDA Fortran allows.
    pub fn cuda_statement(&self) -> Option<Location> {
        let is_one = |key: &str| {
            let attributes = key.split_once("::").map(|it| code::list(it.0)).unwrap_or_default();
            key.starts_with("attributes(") && !key.contains('=')
                || key.starts_with("call") && key.contains("<<<")
                || after(key, super::statement::TYPES).is_some()
                    && attributes.iter().skip(1).any(|it| Memory::named(it).is_some())
        };
        self.items
            .iter()
            .find(|item| matches!(&item.body, Body::Statement(it) if is_one(&it.key)))
            .map(|item| item.place.clone())
    }

    /// `modules` are those of CUDA Fortran that it uses, and `implicit` has the names that device code need not declare.
    pub fn translate_cuda(&mut self, modules: HashMap<String, Exports>, implicit: &[String]) {
        let (mut scopes, mut edits) = (Scopes { modules, ..Scopes::default() }, Edits::default());
        directives::join_continued(&mut self.items);
        let positions = survey::survey(&self.items, &mut scopes, &mut edits);
        let on_device = self.translate_statements(&scopes, &positions, &mut edits);
        units::complete(&self.items, &scopes, &positions, &on_device, implicit, &mut edits);
        self.errors.append(&mut edits.errors);
        self.items = edits.apply(std::mem::take(&mut self.items));
    }

    /// Returns whether each item runs on a device.
    fn translate_statements(&self, scopes: &Scopes, positions: &[Position], edits: &mut Edits) -> Vec<bool> {
        let codes = Vec::from_iter(
            self.items.iter().map(|item| Code::of(if let Body::Statement(it) = &item.body { &it.text } else { b"" })),
        );
        let (mut on_device, mut addresses) = (vec![false; codes.len()], Vec::<Vec<String>>::new());
        for (index, (item, code)) in self.items.iter().zip(&codes).enumerate() {
            let Some(scope) = positions[index].scope else { continue };
            on_device[index] |= scopes.is_device_code(scope);
            let words = directives::words(item);
            addresses.extend(directives::device_addresses(&words));
            after(&words, "!$accendhost_data !$ompendtargetdata").inspect(|_| _ = addresses.pop());
            if !on_device[index] && positions[index].is_executable {
                let walk = Walk { source: self, scopes, positions, codes: &codes, index, scope };
                walk.device_construct(&words, edits).inspect(|&end| on_device[index..=end].fill(true));
            }
            if positions[index].is_executable && !code.text.is_empty() {
                let (place, addresses) = (&item.place, &addresses.concat());
                let lines =
                    Site { scopes, scope, place, edits, is_on_device: on_device[index], addresses, hoisted: None }
                        .statement(&code.text);
                if lines.len() != 1 || lines[0].replace(' ', "") != code.text {
                    edits.replace(index, item, code, &lines);
                }
            }
        }
        on_device
    }
}

/// An executable item of the host's, and what follows it.
struct Walk<'a> {
    source: &'a Source,
    scopes: &'a Scopes,
    positions: &'a [Position],
    codes: &'a [Code],
    index: usize,
    scope: usize,
}

impl Walk<'_> {
    /// The last item of the statement or construct that comes first from here on.
    fn end_of_next(&self) -> usize {
        let depth = self.index.checked_sub(1).map_or(0, |before| self.positions[before].depth);
        let is_end = |at: &usize| !self.codes[*at].text.is_empty() && self.positions[*at].depth <= depth;
        (self.index..self.codes.len()).find(is_end).unwrap_or(self.index)
    }

    /// The variables that lead to device or managed data from here to `end`. One that is such data itself has its rank.
    fn device_data(&self, end: usize) -> Vec<(String, Option<usize>)> {
        let mut found = Vec::new();
        for at in self.index..=end {
            let text = &self.codes[at].text;
            // What is assigned to would look like a keyword.
            for each in all_designators(&text.replace('=', "==")) {
                let data = code::Designator::whole(&each)
                    .and_then(|it| Some((it.root().to_owned(), self.scopes.data(self.positions[at].scope?, &it)?)));
                let root = data
                    .filter(|it| it.1.variable.memory == Memory::Device || it.1.variable.memory == Memory::Managed)
                    .map(|it| it.0);
                let rank =
                    |root: &str| self.scopes.variable(self.scope, root).filter(|it| it.memory != Memory::Host)?.rank;
                found.extend(root.map(|root| (root.clone(), rank(&root))));
            }
        }
        found.sort();
        found.dedup();
        found
    }

    /// Has a scalar that is on the device used there, which a directive would otherwise copy for each gang.
    fn present_scalars(&self, words: &str, end: usize) -> String {
        let is_named = |name: &str| words.split(|it: char| !it.is_alphanumeric() && it != '_').any(|word| word == name);
        let scalars = self.device_data(end).into_iter().filter(|(name, rank)| *rank == Some(0) && !is_named(name));
        scalars.map(|(name, _)| format!(" present({name})")).collect()
    }

    /// If code for a device starts here, gives it what it needs, and returns its last item.
    fn device_construct(&self, words: &str, edits: &mut Edits) -> Option<usize> {
        let (item, models, text) =
            (&self.source.items[self.index], self.source.models, construct_name(&self.codes[self.index].text).1);
        if words.starts_with("!$cuf") && models.cuda {
            return self
                .kernel_loop(words, edits)
                .map_err(|message| edits.errors.push(Diagnostic::error(message).at(item.place.clone())))
                .ok();
        } else if text.starts_with("doconcurrent(") && models.concurrent {
            return Some(self.end_of_next());
        } else if after(text, "where( forall(").is_some()
            && super::statement::classify(text, true) != super::statement::Class::Assignment
        {
            let end = self.end_of_next();
            let is_devices =
                |name: &String| self.scopes.variable(self.scope, name).is_none_or(|it| it.memory != Memory::Managed);
            self.device_data(end).iter().find(|it| is_devices(&it.0))?;
            edits
                .before
                .entry(self.index)
                .or_default()
                .extend(["call gangway_cuda_wait()".into(), "!$acc kernels".into()]);
            edits.after.entry(end).or_default().push("!$acc end kernels".into());
            return Some(end);
        }
        let end = match directives::compute_construct(words, models.openmp)? {
            Extent::Loop => self.end_of_next(),
            Extent::Until(last) => (self.index..self.codes.len())
                .find(|&at| directives::words(&self.source.items[at]).starts_with(&last))?,
        };
        if let (Body::Directive(text), present) = (&item.body, self.present_scalars(words, end)) {
            edits.replaced.insert(
                self.index,
                vec![Item { place: item.place.clone(), body: Body::Directive(format!("{text}{present}")) }],
            );
        }
        Some(end)
    }

    fn kernel_loop(&self, words: &str, edits: &mut Edits) -> Result<usize, String> {
        let ((directive, queue), end) = (directives::kernel_loop(words, self.scopes, self.scope)?, self.end_of_next());
        let first = self.codes[self.index..=end].iter().find(|code| !code.text.is_empty());
        if !first.is_some_and(|code| construct_name(&code.text).1.starts_with("do")) {
            return Err("`!$cuf kernel do` must stand just before a `do` loop".into());
        }
        edits.rewrite(self.index, vec![format!("{directive} async({queue}){}", self.present_scalars(words, end))]);
        let leaves_result = |at: usize| {
            directives::leaves_result(&self.codes[at].text, self.scopes, self.positions[at].scope.unwrap_or(self.scope))
        };
        if directive.contains("reduction(") || (self.index..=end).any(leaves_result) {
            edits.after.entry(end).or_default().push(format!("!$acc wait({queue})"));
        }
        Ok(end)
    }
}
