//! What CUDA Fortran needs to know of directives, and its own: `!$cuf kernel do`.

use super::code::{Designator, chevrons, keyword, list};
use super::names::Memory;
use super::scopes::Scopes;
use crate::fortran::source::{Body, Item, without_comment};
use crate::fortran::statement::{after, group};

/// In lower case and with no blanks. It is empty for a statement.
pub fn words(item: &Item) -> String {
    let text = match &item.body {
        Body::Directive(text) => text.as_bytes(),
        Body::Verbatim(line) => line,
        _ => return String::new(),
    };
    let code = String::from_utf8_lossy(without_comment(text.get(1..).unwrap_or_default())).to_ascii_lowercase();
    format!("!{}", code.replace(char::is_whitespace, ""))
}

pub fn is_executable(words: &str) -> bool {
    let rest = after(words, "!$acc !$omp !$cuf");
    rest.is_some_and(|rest| {
        after(rest, "declare routine threadprivate requires & allocate assumes groupprivate").is_none()
    })
}

/// How far a construct reaches whose code runs on a device.
pub enum Extent {
    Loop,
    /// Up to the directive that starts so.
    Until(String),
}

pub fn compute_construct(words: &str, has_openmp: bool) -> Option<Extent> {
    if let Some(rest) = words.strip_prefix("!$acc") {
        let kind = ["parallel", "kernels", "serial"].into_iter().find(|kind| rest.starts_with(kind))?;
        return Some(if rest[kind.len()..].starts_with("loop") {
            Extent::Loop
        } else {
            Extent::Until(format!("!$accend{kind}"))
        });
    }
    let rest = words
        .strip_prefix("!$omptarget")
        .filter(|rest| has_openmp && after(rest, "data enter exit update").is_none())?;
    let rest = after(rest, "teams").unwrap_or(rest);
    let is_loop = after(after(rest, "parallel").unwrap_or(rest), "distribute loop do simd").is_some();
    Some(if is_loop { Extent::Loop } else { Extent::Until("!$ompendtarget".into()) })
}

/// The variables that stand for their device copies in the construct that this starts.
pub fn device_addresses(words: &str) -> Option<Vec<String>> {
    after(words, "!$acchost_data !$omptargetdata")?;
    let clauses = ["use_device(", "use_device_addr(", "use_device_ptr("]
        .into_iter()
        .flat_map(|clause| words.match_indices(clause));
    let lists = clauses.filter_map(|(at, clause)| group(&words[at + clause.len() - 1..]));
    Some(lists.flat_map(|it| list(it.0)).filter_map(Designator::whole).map(|it| it.title()).collect())
}

/// The OpenACC directive for a loop, and the argument of its `async` clause. An error is a message.
pub fn kernel_loop(words: &str, scopes: &Scopes, scope: usize) -> Result<(String, String), String> {
    let malformed = || "expected `!$cuf kernel do[(n)] [<<<grid, block>>>]`".to_owned();
    let rest = words.strip_prefix("!$cufkerneldo").ok_or_else(malformed)?;
    let (depth, rest) = group(rest).unwrap_or(("1", rest));
    let [before, given, mut rest] = chevrons(rest).unwrap_or(["", "", rest]);
    let mut directive = format!("!$acc parallel loop gang vector collapse({depth})");
    let given = Vec::from_iter(list(given).into_iter().map(keyword));
    let is_number = |text: &&str| {
        let is_triple = Designator::whole(text)
            .and_then(|it| scopes.data(scope, &it))
            .is_some_and(|it| it.variable.category == "type");
        depth == "1" && *text != "*" && !is_triple && !text.starts_with("dim3(")
    };
    for (clause, size) in ["num_gangs", "vector_length"].into_iter().zip(&given).filter(|(_, size)| size.0.is_none()) {
        let size = group(size.1).filter(|it| it.1.is_empty()).map_or(size.1, |it| it.0);
        directive.extend(Some(size).filter(is_number).map(|size| format!(" {clause}({size})")));
    }
    while let Some((inside, next)) = after(rest.trim_start_matches(','), "reduction reduce").and_then(group) {
        directive += &format!(" reduction({inside})");
        rest = next;
    }
    let stream = given.iter().enumerate().find(|(at, it)| it.0 == Some("stream") || *at == 3).map(|(_, it)| it.1);
    let queue = stream.map_or("gangway_cuda_queue(0_8,0_4)".into(), |it| format!("gangway_cuda_queue(0_8+({it}),1_4)"));
    if before.is_empty() && rest.is_empty() { Ok((directive, queue)) } else { Err(malformed()) }
}

/// Whether a statement of such a loop may leave a result in the host's own memory, for which the host must then wait.
pub fn leaves_result(text: &str, scopes: &Scopes, scope: usize) -> bool {
    let text = text.strip_prefix("if").and_then(group).map_or(text, |it| it.1);
    let is_hosts = |it: &Designator| {
        scopes.data(scope, it).is_none_or(|it| !matches!(it.variable.memory, Memory::Device | Memory::Managed))
    };
    match Designator::read(text).and_then(|(target, rest)| Some((target, rest.strip_prefix('=')?))) {
        _ if text.starts_with("call") => true,
        Some((target, value)) if is_hosts(&target) && list(value).len() == 1 => {
            !target.is_bare() || super::code::all_designators(value).iter().any(|each| each == target.root())
        }
        _ => false,
    }
}

/// Makes one item of each `!$cuf` directive that has several lines.
pub fn join_continued(items: &mut Vec<Item>) {
    items.dedup_by(|next, first| {
        let (start, rest) = (words(first), words(next));
        let both = start.strip_suffix('&').filter(|_| start.starts_with("!$cuf")).zip(rest.strip_prefix("!$cuf"));
        both.inspect(|(start, rest)| {
            first.body = Body::Verbatim(format!("{start}{}", rest.trim_start_matches('&')).into())
        })
        .is_some()
    });
}
