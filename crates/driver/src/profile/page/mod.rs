//! The HTML page, which needs no other file.
//!
//! All that comes from the run is in one JSON value, and the script puts it into the page only as text.

use std::io::{self, Write};

use serde::Serialize;

use super::run::Run;
use super::sources::Source;
use super::summary::{Place, Summary};
use super::timeline::{self, Timeline};
use super::words;

#[derive(Serialize)]
struct Data<'a> {
    #[serde(flatten)]
    summary: &'a Summary,
    origins: Vec<Label>,
    timeline: Timeline,
    sources: &'a [Source],
}

#[derive(Serialize)]
struct Label {
    name: String,
    kind: &'static str,
    #[serde(flatten)]
    place: Place,
    own_line: u64,
}

pub fn write(out: &mut impl Write, run: &Run, summary: &Summary, sources: &[Source]) -> io::Result<()> {
    let origins = run.origins.iter().map(|(origin, _)| Label {
        name: words::event(origin),
        kind: words::kind(origin.activity),
        place: Place::of(origin),
        own_line: origin.own_line,
    });
    let data = Data { summary, origins: origins.collect(), timeline: timeline::of(run)?, sources };
    write!(
        out,
        include_str!("page.html"),
        style = include_str!("page.css"),
        // With no `<`, nothing in it can end the element.
        data = serde_json::to_string(&data)?.replace('<', "\\u003c"),
        script = concat!(include_str!("report.js"), include_str!("timeline.js")),
    )
}
