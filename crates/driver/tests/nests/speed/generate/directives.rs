//! The nest around a body, with its directives.

use fastrand::Rng;

use super::values::Reduction;
use super::{Draft, Theme, block};

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Collapsed,
    Tiled,
    /// `gang` on the outermost loop and `vector` on the innermost.
    Levels,
    /// A bare `loop` on each.
    Each,
    Outermost,
    /// `kernels`, with no word on independence.
    Automatic,
}

impl Style {
    pub fn choose(theme: Theme, rng: &mut Rng) -> Style {
        use Style::*;
        if theme == Theme::Reuse && rng.u8(..4) == 0 {
            return Levels;
        } else if theme == Theme::MiddleSerial {
            return rng.choice([Levels, Levels, Each, Automatic]).unwrap();
        }
        rng.choice([
            Collapsed, Collapsed, Collapsed, Tiled, Levels, Levels, Levels, Each, Outermost, Automatic, Automatic,
        ])
        .unwrap()
    }
}

fn clauses(reductions: &[Reduction]) -> String {
    reductions.iter().map(|each| format!(" reduction({}:{})", each.operator, each.name)).collect()
}

impl Draft {
    pub fn nest(&mut self, body: Vec<String>) -> Vec<String> {
        let is_kernels = self.style == Style::Automatic || self.chance(20);
        let mut directives: Vec<Option<String>> = (0..self.depth).map(|number| self.loop_clauses(number)).collect();
        for directive in directives.iter_mut().flatten() {
            *directive += if is_kernels { " independent" } else { "" };
            *directive += &clauses(&self.reductions);
        }
        if let Some(innermost) = directives.iter_mut().flatten().next_back() {
            innermost.extend(self.privates.iter().map(|(_, name)| format!(" private({name})")));
        }

        let mut construct = format!("#pragma acc {}", if is_kernels { "kernels" } else { "parallel" });
        match directives[0].take_if(|_| self.chance(75)) {
            Some(own) => construct += &format!(" loop{own}"),
            None if is_kernels => {}
            None => construct += &clauses(&self.reductions),
        }
        construct += &self.launch_clauses();
        let sections =
            self.arrays.iter().map(|each| format!("{}[{}:{}]", each.name, -(each.before as i64), each.length));
        construct += &format!(" present({})", Vec::from_iter(sections).join(", "));

        let in_order = self.chance(50).then(|| "#pragma acc loop seq".to_owned());
        let nest =
            self.loops.iter().zip(directives).enumerate().rev().fold(body, |inside, (number, (own, directive))| {
                let directive = directive.map(|clauses| format!("#pragma acc loop{clauses}"));
                let lines = directive.into_iter().chain(block(&own.header(), inside)).collect();
                match self.theme == Theme::MiddleSerial && number == self.depth - 1 {
                    true => {
                        in_order.clone().into_iter().chain(block(&self.loops[self.depth].header(), lines)).collect()
                    }
                    false => lines,
                }
            });
        [vec![construct], nest].concat()
    }

    /// `None` for a loop with no directive.
    fn loop_clauses(&mut self, number: usize) -> Option<String> {
        let (depth, is_last) = (self.depth, number == self.depth - 1);
        // The body's own loop may want the lanes.
        let levels = if self.has_inner_loop { &["", "", " gang"][..] } else { &["", "", "", " gang vector"] };
        Some(match self.style {
            Style::Levels if depth == 1 => self.pick(levels).into(),
            Style::Levels if number == 0 => " gang".into(),
            Style::Levels if is_last => " vector".into(),
            Style::Levels => self.pick(&["", " worker"]).into(),
            Style::Each => String::new(),
            Style::Automatic => return None,
            _ if number > 0 => return None,
            Style::Collapsed if depth > 1 => format!("{} collapse({depth})", self.pick(levels)),
            Style::Tiled => {
                let sizes: Vec<&str> = (0..depth).map(|_| self.pick(&["*", "4", "7", "16", "32"])).collect();
                format!(" tile({})", sizes.join(", "))
            }
            Style::Collapsed | Style::Outermost => String::new(),
        })
    }

    fn launch_clauses(&mut self) -> String {
        let mut text = String::new();
        let choices = [
            ("num_gangs", 20, &[1, 2, 5, 61][..]),
            ("num_workers", 12, &[2, 3, 4]),
            ("vector_length", 30, &[32, 48, 64, 96, 256]),
        ];
        for (clause, percent, sizes) in choices {
            if self.risk(percent) {
                text += &format!(" {clause}({})", self.pick(sizes));
            }
        }
        text
    }

    pub fn wants_inner_lanes(&self) -> bool {
        matches!(self.theme, Theme::RowReduction | Theme::Convolution)
            || self.theme == Theme::AllPairs && self.style == Style::Levels
    }

    /// For a loop of the body.
    pub fn inner_directive(&mut self, reductions: &[Reduction], is_ordered: bool) -> Option<String> {
        let wants_lanes = self.wants_inner_lanes();
        let has_lanes = self.depth == 1 && self.style != Style::Tiled;
        let level = match self.rng.u8(..if wants_lanes { 10 } else { 4 }) {
            0 => return None,
            1 | 2 if !wants_lanes => return self.chance(60).then(|| "#pragma acc loop seq".into()),
            _ if is_ordered => return None,
            6.. if has_lanes => " vector",
            _ => "",
        };
        Some(format!("#pragma acc loop{level}{}", clauses(reductions)))
    }
}
