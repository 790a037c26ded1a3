//! Decides what each of a file's directives comes to, which depends on those around it and on the file's declarations.

use super::constructs::{self, Site};
use super::declarations::{self, Declared};
use super::words::{Extent, Written};
use super::{Choice, Meaning, Step, directive, selectors, unsupported};
use crate::{Clause, ClauseKind, Kind, Language, Result};

/// A directive in its place.
pub struct Node {
    pub written: Written,
    /// The position of the construct directly around it.
    pub parent: Option<usize>,
    /// It is a construct, and that one holds nothing else.
    pub is_alone: bool,
}

/// What a `parallel` may have, if it is to be one with the loop that is all its body.
const MERGED: [&str; 7] = ["shared", "private", "firstprivate", "num_threads", "if", "proc_bind", "reduction"];
/// These change nothing where a team has one thread, and every task runs at once.
const IDLE: [&str; 9] =
    ["barrier", "master", "taskwait", "taskyield", "taskgroup", "workshare", "workdistribute", "nothing", "assume"];

/// Whether a directive needs a translation, wherever it stands.
pub fn concerns_device(written: &Written) -> bool {
    match written.name[..] {
        ["target" | "interop", ..] | ["declare", "target" | "mapper"] | ["begin", "declare", "target"] => true,
        [.., "declare", "variant"] => declarations::context(written).is_some(),
        [.., "metadirective"] => selectors::concerns_device(written),
        _ => declarations::is_beyond_flang(written) || declarations::with_conversion(written).is_some(),
    }
}

/// What the directive at `index` may become, if it is a metadirective that is ours to choose for.
pub fn choices(nodes: &[Node], index: usize) -> Option<Vec<Choice>> {
    let (own, mut outer) =
        (&nodes[index].written, Vec::from_iter(around(nodes, index).map(|each| &nodes[each].written)));
    let is_in_region = outer.iter().any(|each| each.is_region());
    // Its turn comes when the one around it has been chosen.
    let is_ours = own.is("metadirective") && !own.is("end") && !outer.iter().any(|each| each.is("metadirective"));
    outer.reverse();
    let leaves = Vec::from_iter(outer.into_iter().filter(|each| !each.is("data")).flat_map(|each| each.name.clone()));
    (is_ours && (is_in_region || concerns_device(own))).then(|| selectors::choices(own, &leaves, is_in_region))
}

/// `nodes` are in the order of the text, and have no metadirective that concerns the device.
pub fn translate(mut nodes: Vec<Node>) -> Vec<Result<Meaning>> {
    let changed = Vec::from_iter((0..nodes.len()).filter_map(|index| merge(&mut nodes, index)).flatten());
    let mut file =
        File { nodes: &nodes, declared: Declared::of(&nodes), has_threads: Vec::new(), variants: Vec::new() };
    let mut all = Vec::new();
    for (index, node) in nodes.iter().enumerate() {
        let meaning = match file.meaning(index) {
            Ok(Meaning::Stock) if changed.contains(&index) => {
                Ok(Meaning::Steps(vec![Step::Stock(node.written.clone())]))
            }
            meaning => meaning,
        };
        let starts_threads = |step: &Step| matches!(step, Step::Stock(written) if written.is("parallel"));
        file.has_threads.push(match &meaning {
            Ok(Meaning::Stock) => node.written.is("parallel"),
            Ok(Meaning::Steps(steps)) => steps.iter().any(starts_threads),
            _ => false,
        });
        all.push(meaning);
    }
    all
}

fn around(nodes: &[Node], index: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(nodes[index].parent, |&outer| nodes[outer].parent)
}

/// Makes a `parallel for` of a loop that is all of a region's `parallel`. Returns the positions of the two.
fn merge(nodes: &mut [Node], index: usize) -> Option<[usize; 2]> {
    let outer = nodes[index].parent.filter(|_| nodes[index].is_alone)?;
    let (inner, parallel) = (&nodes[index].written, &nodes[outer].written);
    let is_in_region = around(nodes, index).any(|each| nodes[each].written.is_region());
    let is_shared = matches!(inner.name[..], ["for" | "loop", ..]) && inner.clause("bind") != Some("thread");
    // With `target`, these clauses also say how data gets to the region.
    let is_moved = |clause: &(String, String)| MERGED.contains(&&*clause.0) && !constructs::is_targets(clause);
    let fits = |clause: &(String, String)| match &*clause.0 {
        "default" => matches!(&*clause.1, "shared" | "none"),
        "reduction" | "firstprivate" | "private" => {
            !["reduction", "lastprivate", "linear"].iter().any(|it| inner.has(it))
        }
        _ => is_moved(clause) || constructs::is_targets(clause),
    };
    if !is_in_region
        || !is_shared
        || !matches!(parallel.name[..], ["parallel"] | ["target", "parallel"])
        || !parallel.clauses.iter().all(fits)
    {
        return None;
    }
    let moved = Vec::from_iter(parallel.clauses.iter().filter(|each| is_moved(each)).cloned());
    nodes[outer].written = match parallel.is("target") {
        true => constructs::target_part(parallel),
        false => Written { name: vec!["nothing"], clauses: Vec::new(), ..*parallel },
    };
    let inner = &mut nodes[index].written;
    inner.name.insert(0, "parallel");
    inner.clauses.retain(|clause| clause.0 != "nowait");
    inner.clauses.extend(moved);
    Some([outer, index])
}

struct File<'a> {
    nodes: &'a [Node],
    declared: Declared,
    /// For each directive so far: whether the stock compiler starts threads for it.
    has_threads: Vec<bool>,
    /// For each run of variants that has not ended: whether it is ours.
    variants: Vec<bool>,
}

impl File<'_> {
    fn meaning(&mut self, index: usize) -> Result<Meaning> {
        let (nodes, own) = (self.nodes, &self.nodes[index].written);
        let region = around(nodes, index).find(|&outer| nodes[outer].written.is_region());
        let children = || (index + 1..nodes.len()).filter(|&inner| nodes[inner].parent == Some(index));
        let child =
            |leaf| children().map(|inner| &nodes[inner].written).find(|inner| inner.name.first() == Some(&leaf));
        let site = || Site { own, teams: child("teams"), scan: child("scan"), declared: &self.declared };
        let nothing = Ok(Meaning::Steps(Vec::new()));
        let is_among_threads = around(nodes, index).any(|outer| self.has_threads[outer] && Some(outer) >= region);
        match own.name[..] {
            ["end", "declare", "target"] => Ok(Meaning::EndDeclare),
            ["begin", "declare", "target"] => Ok(Meaning::BeginDeclare),
            ["declare", "target"] => declarations::declare(own),
            ["declare", "mapper"] => declarations::mapper(own).map(Meaning::Mapper),
            _ if declarations::is_beyond_flang(own) => Ok(Meaning::Withheld),
            _ if let Some(converted) = declarations::with_conversion(own) => {
                Ok(Meaning::Steps(vec![Step::Stock(converted)]))
            }
            ["declare", "variant"] => declarations::variant(own),
            ["begin", "declare", "variant"] => {
                self.variants.push(concerns_device(own));
                Ok(declarations::context(own).map_or(Meaning::Stock, Meaning::BeginVariants))
            }
            ["end", "declare", "variant"] if self.variants.pop() == Some(true) => nothing,
            ["interop"] => Err(unsupported("`interop`", "interop", "get a queue's stream from `acc_get_cuda_stream`")),
            ["target", ..] if region.is_some() => {
                Err(unsupported("`target` inside `target`", "target", "end the outer region first"))
            }
            ["target", ..] => site().target().map(Meaning::Steps),
            _ if region.is_none() => Ok(Meaning::Stock),
            ["atomic"] => Ok(constructs::atomic(own, &self.declared)),
            ["allocate"] if !own.has("align") => nothing,
            ["nothing" | "assume"] => nothing,
            // The stock compilers would give each thread a scan of its own, so one thread runs ours.
            ["for", ..] if is_among_threads && child("scan").is_some() => {
                let clauses = own.clauses.iter().filter(|clause| clause.0 == "nowait").cloned().collect();
                let single = Step::Stock(Written { name: vec!["single"], clauses, ..*own });
                Ok(Meaning::Steps([vec![single], site().inner()?].concat()))
            }
            ["scan"]
                if is_among_threads && nodes[index].parent.is_some_and(|it| nodes[it].written.name[0] != "for") =>
            {
                Ok(Meaning::Stock)
            }
            ["scan"] => Ok(Meaning::Steps(vec![Step::Ours(directive(Kind::Scan, Vec::new(), own.language))])),
            ["for", ..] if is_among_threads => Ok(Meaning::Steps(vec![Step::Stock(constructs::interleaved(own))])),
            ["loop"] if is_among_threads => {
                let is_directly_inside =
                    nodes[index].parent.is_some_and(|outer| nodes[outer].written.name.last() == Some(&"parallel"));
                let is_shared = own.clause("bind").map_or(is_directly_inside, |bind| bind == "parallel");
                Ok(Meaning::Steps(vec![Step::Stock(constructs::bound_loop(own, is_shared))]))
            }
            [.., "taskloop", "simd"] if is_among_threads && !own.has("linear") => {
                Ok(Meaning::Steps(vec![Step::Stock(constructs::without_simd(own))]))
            }
            // flang can't compile it, and it is only a hint.
            ["unroll"] if own.language == Language::Fortran => nothing,
            _ if is_among_threads => Ok(Meaning::Stock),
            [leaf] if IDLE.contains(&leaf) => nothing,
            ["single"] if own.clauses.iter().all(|clause| clause.0 == "nowait") => nothing,
            // Array syntax is shared out without being asked.
            ["parallel", "workshare"] if own.clauses.iter().all(|clause| clause.0 == "shared") => nothing,
            ["unroll"] if self.is_under_our_loop(index) => Ok(Meaning::Steps(constructs::unrolled(own))),
            _ if own.is("teams") || own.is("task") || own.is("parallel") || constructs::is_loop(own) => {
                site().inner().map(Meaning::Steps)
            }
            _ => Ok(Meaning::Stock),
        }
    }

    /// Whether a loop directive applies to the loops that this one makes.
    fn is_under_our_loop(&self, index: usize) -> bool {
        let Node { parent, is_alone, .. } = self.nodes[index];
        is_alone && parent.is_some_and(|outer| self.nodes[outer].written.extent() == Extent::Loop && outer + 1 == index)
    }
}

pub fn bare(kinds: &[ClauseKind]) -> Vec<Clause> {
    kinds.iter().copied().map(Clause::bare).collect()
}
