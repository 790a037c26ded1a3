//! Finds the OpenMP directives that are about a device, and translates them. The others stay as they are, for flang.

mod steps;
mod tree;
mod visible;

use gangway_diagnostic::Diagnostic;
use gangway_directive::marker::IN_REGION;
use gangway_directive::openmp::{
    Choice, Extent, Guard, Meaning, Node, Step, Written, choices, concerns_device, declaration, translate,
};
use gangway_directive::{Kind, Language, parse};

use self::steps::Writer;
use self::tree::Span;
use self::visible::Visibility;
use super::module_file;
use super::source::{Body, Item, Source, without_comment};

/// The directive that starts `items`, with its continuations joined, and the number of items that it takes.
pub fn directive(items: &[Item]) -> Option<(String, usize)> {
    let mut text = String::new();
    for (index, item) in items.iter().enumerate() {
        let Body::Verbatim(line) = &item.body else { break };
        let (sentinel, rest) = line.split_at_checked("!$omp".len())?;
        let rest = String::from_utf8_lossy(without_comment(sentinel.eq_ignore_ascii_case(b"!$omp").then_some(rest)?));
        let rest = rest.trim_start().strip_prefix('&').unwrap_or(&rest).trim_end();
        text += rest.strip_suffix('&').unwrap_or(rest);
        if !rest.ends_with('&') {
            return Some((text, index + 1));
        }
    }
    None
}

fn written(items: &[Item]) -> Option<(Written, usize)> {
    directive(items).map(|(text, length)| (Written::read(&text, Language::Fortran), length))
}

/// Whether `items` start with a directive that has a translation, or an error, wherever it stands.
pub fn is_for_device(items: &[Item]) -> bool {
    written(items).is_some_and(|(written, _)| concerns_device(&written))
}

/// For each item of a source: what stands in its place, and what comes after that.
struct Edits {
    own: Vec<Vec<Item>>,
    after: Vec<Vec<Item>>,
}

impl Edits {
    fn new(items: &[Item]) -> Edits {
        Edits { own: items.iter().map(|item| vec![item.clone()]).collect(), after: vec![Vec::new(); items.len()] }
    }

    /// `closing` takes the place of the `end` directive. An outer construct is replaced before those inside it.
    fn replace(&mut self, span: &Span, opening: Vec<Item>, closing: Vec<Item>) {
        [&span.start, &span.end].into_iter().for_each(|range| self.own[range.clone()].fill(Vec::new()));
        self.own[span.start.start] = opening;
        self.after[span.end.end - 1].splice(0..0, closing);
    }

    fn apply(self) -> Vec<Item> {
        self.own.into_iter().zip(self.after).flat_map(|(own, after)| [own, after].concat()).collect()
    }
}

pub fn settle(source: &mut Source) {
    loop {
        let (mut nodes, spans) = tree::read(&source.items);
        let (mut edits, items) = (Edits::new(&source.items), &source.items);
        let chosen =
            Vec::from_iter((0..nodes.len()).filter_map(|index| Some((&spans[index], choices(&nodes, index)?))));
        chosen.iter().for_each(|(span, choices)| choose(items, span, choices, &mut edits));
        if chosen.is_empty() {
            let imported = source.imported.iter().map(|each| Written::read(&each.text, Language::Fortran));
            nodes.extend(imported.map(|written| Node { written, parent: None, is_alone: false }));
            let errors = replace(source, &spans, translate(nodes), &mut edits);
            source.errors.extend(errors);
        }
        source.items = edits.apply();
        if chosen.is_empty() {
            return;
        }
    }
}

/// Replaces a metadirective by its one choice, or by an `if` that has a copy of the statements for each.
fn choose(items: &[Item], span: &Span, choices: &[Choice], edits: &mut Edits) {
    let (place, body) = (&items[span.start.start].place, &items[span.start.end..span.end.start]);
    let (mut opening, mut closing) = (Writer::new(place), Writer::new(place));
    let end = |choice: &Choice| (choice.written.extent() == Extent::Block).then(|| choice.written.end());
    let [tested @ .., last] = choices else { unreachable!("there is always a default") };
    if !tested.is_empty() {
        opening.code(&format!("block; logical(4), external :: {}", IN_REGION.trim_end_matches('_')));
    }
    for (index, choice) in tested.iter().enumerate() {
        let guard = |guard: &Guard| match guard {
            Guard::InRegion => format!("{}()", IN_REGION.trim_end_matches('_')),
            Guard::Condition(condition) => format!("({condition})"),
        };
        let test = Vec::from_iter(choice.guards.iter().map(guard)).join(" .and. ");
        opening.code(&format!("{} ({test}) then", if index == 0 { "if" } else { "else if" }));
        opening.stock(&choice.written);
        opening.items.extend_from_slice(body);
        end(choice).inspect(|end| opening.stock(end));
    }
    (!tested.is_empty()).then(|| opening.code("else"));
    opening.stock(&last.written);
    end(last).inspect(|end| closing.stock(end));
    (!tested.is_empty()).then(|| closing.code("end if; end block"));
    edits.replace(span, opening.items, closing.items);
}

/// Returns the errors. The meanings after those of the `spans` are of other files' declarations.
fn replace(
    source: &Source,
    spans: &[Span],
    meanings: Vec<Result<Meaning, Diagnostic>>,
    edits: &mut Edits,
) -> Vec<Diagnostic> {
    let (items, visibility, mut errors) = (&source.items, Visibility::new(source, spans), Vec::new());
    // A mapper is written out in front of each directive that may use it, where its type's name can be seen.
    let mappers = Vec::from_iter(meanings.iter().enumerate().filter_map(|(position, meaning)| match meaning {
        Ok(Meaning::Mapper(mapper)) => Some((position, mapper.clone())),
        _ => None,
    }));
    for (span, meaning) in spans.iter().zip(meanings) {
        let place = &items[span.start.start].place;
        if let (Ok(Meaning::Withheld), Some((own, _))) = (&meaning, written(&items[span.start.clone()])) {
            let mut constant = Writer::new(place);
            visibility.is_in_module(span).then(|| constant.code(&module_file::export_openmp(&own, span.start.start)));
            edits.replace(span, constant.items, Vec::new());
            continue;
        }
        let steps = meaning.and_then(|meaning| match meaning {
            Meaning::Declare { copied, linked } => {
                Ok(Some(Vec::from_iter(declaration(&copied, &linked, Language::Fortran)?.map(Step::Ours))))
            }
            Meaning::Steps(mut steps) => {
                for step in &mut steps {
                    if let Step::Combiner(combiner) = step {
                        visibility.narrow(span, combiner)?;
                    }
                }
                Ok(Some(steps))
            }
            Meaning::BeginDeclare | Meaning::EndDeclare => Ok(Some(Vec::new())),
            _ => Ok(None),
        });
        let steps = steps.unwrap_or_else(|error| {
            errors.push(error.at(place.clone()));
            Some(Vec::new())
        });
        let Some(mut steps) = steps else { continue };
        // A loop that has both kinds of construct is OpenACC's.
        let mut neighbours =
            [span.start.start.wrapping_sub(1), span.start.end].into_iter().filter_map(|at| items.get(at));
        if steps.iter().any(|step| matches!(step, Step::Ours(own) if own.kind == Kind::ParallelLoop))
            && neighbours.any(is_openacc_loop)
        {
            steps.clear();
        }
        let end = written(&items[span.end.clone()]).map(|(end, _)| end);
        let [opening, closing] = steps::write(&steps, &visibility.mappers(span, &mappers), end.as_ref(), place);
        edits.replace(span, opening, closing);
    }
    errors
}

fn is_openacc_loop(item: &Item) -> bool {
    matches!(&item.body, Body::Directive(text) if parse(text).is_ok_and(|it| it.kind.includes(Kind::Loop)))
}
