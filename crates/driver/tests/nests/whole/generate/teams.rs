//! Teams whose threads all run the same code, and pass values through their team's arrays between barriers.
//!
//! Each step ends in a barrier, so the serial build gets the same result from one loop over the threads for each step.

use super::Generator;
use super::text::Part;
use super::variables::{LINKS, Vector};

/// What every program of this kind has at the top of its file, or in a module. Its names end in `SEED`.
const ROUTINES: [&str; 2] = [include_str!("teams.c"), include_str!("teams.f90")];
const SCHEDULES: &[&str] =
    &["", "", " schedule(static)", " schedule(static,3)", " schedule(dynamic,2)", " schedule(guided)"];
const COUNTERS: [&str; 2] = ["j", "k"];

struct Team {
    threads: u32,
    /// Each has an element for each thread.
    arrays: [String; 2],
    result: Vector,
}

impl Generator {
    pub fn team_routines(&mut self) {
        let [c, fortran] = ROUTINES.map(|text| text.replace("SEED", &self.seed.to_string()));
        self.text.write(Part::Globals, &c, "");
        self.text.write(Part::Modules, "", &fortran);
        self.text.write(Part::Uses, "", &format!("use omp_lib\nuse teams{}", self.seed));
        let c = "long pooled, least, mine_of[128], mine_alone;\nint team, me;";
        self.text.write(Part::Locals, c, "integer(8) :: pooled, least, mine\ninteger :: team, me");
        // flang finds none in another file's module, for a `parallel` that it compiles.
        let (ty, lesser) =
            self.text.choose(("long", "omp_in < omp_out ? omp_in : omp_out"), ("integer(8)", "min(omp_out, omp_in)"));
        let declaration = format!("lower{} : {ty} : omp_out = {lesser}", self.seed);
        self.text
            .directive_in(Part::Locals, &format!("omp declare reduction({declaration}) initializer(omp_priv = 5000)"));
        self.plain_arrays();
    }

    pub fn teams(&mut self) {
        let (teams, threads) = (self.pick(&[1, 2, 3, 5]), self.pick(&[1, 2, 7, 32, 33, 64, 100, 128]));
        let result = self.integers(LINKS, teams * threads);
        self.define(&result, "");
        let team = Team { threads, arrays: [self.name("s"), self.name("s")], result: result.vector(&result.name) };
        let [one, other] = &team.arrays;
        let (count, limit) = (self.number(threads), self.number(threads + 28));
        let (outer, inner) = match self.rng.u8(..3) {
            0 => (format!(" thread_limit({count})"), String::new()),
            1 => (String::new(), format!(" num_threads({count})")),
            _ => (format!(" thread_limit({limit})"), format!(" num_threads({count})")),
        };
        let declaration = format!("long {one}[{threads}], {other}[{threads}];");
        let is_inside = self.chance(60) && !self.is_fortran();
        if !is_inside {
            let fortran = format!("integer(8), dimension(0:{}) :: {one}, {other}", threads - 1);
            self.text.write(Part::Locals, &declaration, &fortran);
        }
        let arrays = if is_inside { String::new() } else { format!(", {one}, {other}") };
        let (number, whole) = (self.number(teams), team.result.whole(&self.text));
        self.text.in_serial_build(&format!("for (team = 0; team < {teams}; team++)"));
        self.text.open(&format!(
            "omp target teams num_teams({number}){outer} map({whole}) private(team, pooled, least, i{arrays})"
        ));
        self.text.line(if is_inside { &declaration } else { "" }, "");
        self.text.assign("team", "omp_get_team_num()");
        self.text.assign("pooled", "team");
        self.text.start_loop("i", 0, &count, 1);
        self.text.assign(&self.text.item(one, "i"), "i + team");
        self.text.assign(&self.text.item(other, "i"), "3 * i");
        self.text.end_loop();
        for _ in 0..self.pick(&[1, 1, 2, 3]) {
            self.parallel_region(&team, &inner);
        }
        self.text.close("omp target teams");
    }

    fn parallel_region(&mut self, team: &Team, clauses: &str) {
        let operator = self.pick(&["", "", "min", "lower"]).replace("lower", &format!("lower{}", self.seed));
        let reduction = if operator.is_empty() { String::new() } else { format!(" reduction({operator}:least)") };
        let result = team.result.element(&self.text, &format!("team * {} + me", team.threads));
        self.text.assign("least", "900");
        self.text.open(&format!("omp parallel{clauses}{reduction} private(me, mine, i, j, k)"));
        self.in_each_thread(team, |it| {
            it.text.assign("me", "omp_get_thread_num()");
            it.text.assign("mine", &format!("{result} + me"));
        });
        self.team_steps(team, 0);
        self.in_each_thread(team, |it| {
            it.store_small(&result, &format!("{result} + mine + pooled"));
            if !operator.is_empty() {
                it.text.line("least = mine + 5 < least ? mine + 5 : least;", "least = min(least, mine + 5)");
            }
        });
        self.text.close("omp parallel");
        let first = team.result.element(&self.text, &format!("team * {}", team.threads));
        self.store_small(&first, &format!("{first} + least + {}", self.text.item(&team.arrays[0], "0")));
    }

    fn in_each_thread(&mut self, team: &Team, body: impl FnOnce(&mut Generator)) {
        self.text.in_serial_build(&format!("for (me = 0; me < {}; me++)", team.threads));
        self.text.line("{", "");
        body(self);
        self.text.line("}", "");
    }

    fn store_small(&mut self, target: &str, value: &str) {
        self.text.assign(target, &self.text.modulo(value, "1009"));
    }

    /// Some element, which depends on `index`.
    fn any_element(&mut self, team: &Team, array: &str, index: &str) -> String {
        let subscript = format!("{} * {index} + {}", self.rng.u8(1..4), self.rng.u8(..40));
        self.text.item(array, &self.text.modulo(&subscript, &team.threads.to_string()))
    }

    fn team_steps(&mut self, team: &Team, depth: usize) {
        for _ in 0..self.rng.usize(1..=5 - 2 * depth) {
            match self.rng.u8(..if depth < COUNTERS.len() { 12 } else { 10 }) {
                10 => {
                    let trips = self.rng.u32(..4);
                    let trips = self.number(trips);
                    self.text.start_loop(COUNTERS[depth], 0, &trips, 1);
                    self.team_steps(team, depth + 1);
                    self.text.end_loop();
                }
                11 => {
                    // No step may change `pooled` before every thread has read it.
                    self.text.start_if(&format!("{} == 0", self.text.modulo("team + pooled", "2")));
                    self.text.directive("omp barrier");
                    self.team_steps(team, depth + 1);
                    self.text.end_if();
                    self.text.directive("omp barrier");
                }
                step => self.team_step(team, step),
            }
        }
    }

    fn team_step(&mut self, team: &Team, step: u8) {
        let turn = self.rng.usize(..2);
        let (to, from, seed) = (&team.arrays[turn], &team.arrays[1 - turn], self.seed);
        let (own, count) = (self.text.item(to, "me"), self.number(team.threads));
        let [by_thread, by_iteration, by_team] = ["me", "i", "team"].map(|index| self.any_element(team, from, index));
        let (schedule, waits) = (self.pick(SCHEDULES), self.chance(70));
        let nowait = if waits { "" } else { " nowait" };
        let mut has_waited = false;
        match step {
            0 | 1 => self.in_each_thread(team, |it| it.store_small(&own, &format!("mine + {by_thread}"))),
            2 => self.in_each_thread(team, |it| it.store_small("mine", &format!("3 * mine + pooled + {by_thread}"))),
            3 | 4 => {
                let (reduces, trips) = (step == 4, self.pick(&[0, 5, 150]));
                let (clause, end) = if reduces { (" reduction(+:pooled)", self.number(trips)) } else { ("", count) };
                let clauses = format!("{schedule}{clause}{nowait}");
                self.text.line(&format!("#pragma omp for{clauses}"), &format!("!$omp do{schedule}{clause}"));
                let step = self.pick(&[1, 1, -1]);
                self.text.start_loop("i", 0, &end, step);
                match reduces {
                    true => self.text.assign("pooled", &format!("pooled + {by_iteration}")),
                    false => self.store_small(&self.text.item(to, "i"), &format!("{by_iteration} + pooled + i")),
                }
                self.text.end_loop();
                self.text.line("", &format!("!$omp end do{nowait}"));
                has_waited = waits;
            }
            5 => {
                let construct = self.pick(&["omp single", "omp master", "omp masked"]);
                self.text.open(construct);
                self.store_small("pooled", &format!("pooled + {by_team}"));
                self.text.close(construct);
                has_waited = construct == "omp single";
            }
            6 => self.in_each_thread(team, |it| {
                it.text.open("omp critical");
                it.store_small("pooled", "pooled + mine");
                it.text.close("omp critical");
            }),
            7 => self.in_each_thread(team, |it| {
                it.text.directive("omp atomic");
                it.text.assign("pooled", "pooled + mine");
            }),
            8 => {
                let next = self.text.item(to, &self.text.modulo("me + 1", &count));
                let each = format!("for (me = 0; me < {count}; me++)");
                self.text.in_serial_build(&format!("{each} {own} = mine;\n{each} mine = {next};"));
                self.text.call(&format!("rotate{seed}({to}, {}mine)", self.text.choose("&", "")));
                has_waited = true;
            }
            _ => {
                self.text.call(&format!("mirror{seed}({to}, {from}, {count})"));
                has_waited = true;
            }
        }
        if !has_waited {
            self.text.directive("omp barrier");
        }
    }
}
