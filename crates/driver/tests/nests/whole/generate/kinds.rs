//! The kinds of program, and which of them a seed gets.

use super::{FIRST_OF_TEAMS, Generator, Language};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// Nests over grids, with every schedule, routines, reductions and private arrays.
    Grids,
    /// Arrays at the ends of chains of pointers, also through arrays of records.
    Chains,
    /// Allocatable and pointer components that no clause need name.
    Components,
    /// OpenMP's `map` and `update` of a whole derived type.
    DeepMap,
    PrivateCopies,
    Sections,
    /// Rows in C, which are columns in Fortran.
    Rows,
    /// Members of a record that are mapped without it.
    Members,
    FlexibleArray,
    /// Arrays that lie end to end.
    Touching,
    Associate,
    Equivalence,
    CommonBlock,
    HostData,
    /// Loop counters in data clauses.
    Counters,
    /// Atomic updates of a scalar.
    AtomicCount,
    /// Reductions over NaNs and infinities.
    Extremes,
    EmptyLoops,
    /// OpenMP's parallel regions in teams, with barriers and worksharing.
    Teams,
}

use Kind::*;

const EVERYWHERE: &[Kind] =
    &[Chains, PrivateCopies, Sections, Rows, Members, Touching, HostData, Counters, AtomicCount, Extremes, EmptyLoops];
const IN_C: &[Kind] = &[FlexibleArray];
const IN_FORTRAN: &[Kind] = &[Components, DeepMap, Associate, Equivalence, CommonBlock];
/// Grids have many more shapes than any other kind, so they get this many turns in each round.
const TURNS_OF_GRIDS: usize = 4;

impl Generator {
    /// A language's seeds take its kinds in shuffled rounds, so that a short range has them all. Most programs have just
    /// one kind, so that a failure says which is at fault.
    pub fn choose_kinds(&mut self) -> Vec<Kind> {
        if self.seed >= FIRST_OF_TEAMS {
            return vec![Teams];
        }
        let others = [EVERYWHERE, if self.is_fortran() { IN_FORTRAN } else { IN_C }].concat();
        let mut round = [&others[..], &[Grids; TURNS_OF_GRIDS]].concat();
        let turn = self.seed as usize / Language::ALL.len();
        fastrand::Rng::with_seed((turn / round.len()) as u64).shuffle(&mut round);
        let (first, second) = (round[turn % round.len()], self.pick(&others));
        if first != Grids && first != second && self.chance(25) { vec![first, second] } else { vec![first] }
    }

    /// Declares and fills the variables that a kind works on.
    pub fn lay_out(&mut self, kind: Kind) {
        match kind {
            Grids => self.grids(),
            Chains | Components | DeepMap | Members => self.records(kind),
            Sections => self.sections(),
            Rows => self.rows_of_table(),
            FlexibleArray => self.flexible_array(),
            Touching => self.touching_arrays(),
            Associate => self.selectors(),
            Equivalence => self.equivalences(),
            CommonBlock => self.common_block(),
            Teams => self.team_routines(),
            HostData | PrivateCopies | Counters | AtomicCount | Extremes | EmptyLoops => self.plain_arrays(),
        }
    }

    /// Writes one piece of work for the device, which may use the variables of any of the program's kinds.
    pub fn act(&mut self, kind: Kind) {
        match kind {
            Grids => self.grid_kernel(),
            PrivateCopies => self.private_copy(),
            Touching => self.at_the_boundary(),
            Associate => self.associate(),
            HostData => self.host_data(),
            Counters => self.counters_in_clause(),
            AtomicCount => self.atomic_count(),
            Extremes => self.reduce_extremes(),
            EmptyLoops => self.empty_loop(),
            Teams => self.teams(),
            _ => self.kernel(),
        }
    }
}
