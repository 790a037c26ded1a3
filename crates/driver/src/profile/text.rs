//! The report for a terminal.

use super::run::Total;
use super::summary::{Place, Summary};
use super::words;

/// The page has the rest.
const MOST_ROWS: usize = 20;

pub fn report(summary: &Summary) -> String {
    let time = |total: Total| if total.time == 0 { "-".to_owned() } else { words::time(total.time) };
    let bytes = |total: Total| if total.count == 0 { "-".to_owned() } else { words::bytes(total.bytes) };
    let within = |place: &Place| if place.file.is_empty() { String::new() } else { format!(" in {}", place.function) };
    let regions = summary.regions.iter().map(|region| {
        let figures = [words::time(region.time), words::number(region.host.count)];
        let parts = [time(region.host), time(region.kernels), time(region.copies), bytes(region.copies)];
        let directive = if region.place.file.is_empty() { String::new() } else { format!(" {}", region.directive) };
        let name = format!("{}{directive}{}, on {}", region.place.name(), within(&region.place), region.target.name());
        [&figures[..], &parts, &[name]].concat()
    });
    let variables = summary.variables.iter().map(|variable| {
        let (up, down, place) = (variable.uploads, variable.downloads, &variable.place);
        let name = format!("{}{}, at {}", variable.name, within(place), place.name());
        let time = words::time(up.time.saturating_add(down.time));
        vec![bytes(up), words::number(up.count), bytes(down), words::number(down.count), time, name]
    });
    let advice = summary.advice.iter().map(|advice| vec![format!("- {}", advice.text)]);

    let mut lines = vec![String::new(), format!("Profile of {}", summary.command)];
    lines.extend(summary.notes.iter().cloned());
    lines.extend(table(&["time", "calls", "host", "kernels", "copies", "moved", "region"], regions));
    lines.extend(table(&["to device", "times", "to host", "times", "time", "variable"], variables));
    lines.extend(table(&["Advice"], advice));
    lines.iter().map(|line| printable(line) + "\n").collect()
}

/// Every column but the last is a figure. With no rows there is no table.
fn table(heading: &[&str], rows: impl ExactSizeIterator<Item = Vec<String>>) -> Vec<String> {
    let count = rows.len();
    if count == 0 {
        return Vec::new();
    }
    let heading = heading.iter().map(|&word| word.to_owned()).collect();
    let rows: Vec<_> = std::iter::once(heading).chain(rows.take(MOST_ROWS)).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
    let line = |row: &Vec<String>| {
        let cell = |(column, cell): (usize, &String)| match column + 1 == row.len() {
            true => cell.clone(),
            false => format!("{cell:>0$}  ", width(column)),
        };
        row.iter().enumerate().map(cell).collect()
    };
    let rest = (count > MOST_ROWS).then(|| format!("and {} more", count - MOST_ROWS));
    std::iter::once(String::new()).chain(rows.iter().map(line)).chain(rest).collect()
}

/// A name must not be able to drive the terminal.
fn printable(line: &str) -> String {
    line.chars()
        .map(|letter| if letter.is_control() { letter.escape_default().to_string() } else { letter.into() })
        .collect()
}
