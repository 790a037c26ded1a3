//! Which gangs share a loop, and which of them this is (OpenACC 3.3, section 2.9.2).

use gangway_directive::{ClauseKind, Label, Model};
use gangway_facts::kernel::Dealing;
use gangway_ir::{Builder, IntPredicate, Value};

use super::Space;
use crate::base::primitive::{GANG, GANGS, Group, read};

#[derive(Clone, Copy)]
pub struct Gangs {
    pub index: Value,
    pub count: Value,
}

impl Gangs {
    pub fn all(at: &Builder) -> Gangs {
        Gangs { index: read(at, GANG), count: read(at, GANGS) }
    }
}

/// `widths` are the gangs in the first two dimensions, if the launch has several. Gangs are numbered with the first
/// dimension fastest.
pub fn sharing(at: &Builder, space: &Space, widths: Option<[Value; 2]>) -> Gangs {
    let Gangs { index: gang, count: all } = Gangs::all(at);
    match (widths, space.spread.dealing.dimension) {
        _ if !space.spread.levels.gang => Gangs { index: Value::word(0), count: Value::word(1) },
        (None, _) => Gangs { index: gang, count: all },
        (Some([first, _]), 1) => Gangs { index: at.rem(gang, first), count: first },
        (Some([first, second]), 2) => Gangs { index: at.rem(at.div(gang, first), second), count: second },
        (Some([first, second]), _) => {
            let plane = at.mul(first, second);
            Gangs { index: at.div(gang, plane), count: at.div(all, plane) }
        }
    }
}

/// The iterations in each chunk of a `gang(static:)` loop. For a star, that depends on nothing in which two loops of a
/// kernel can differ but their trip counts.
pub fn chunk(at: &Builder, space: &Space, gangs: Gangs, total: Value, has_threads: bool) -> Option<Value> {
    let (Dealing { is_static: true, .. }, one) = (space.spread.dealing, Value::word(1)) else { return None };
    let size = match space.members[0].labelled(ClauseKind::Gang, Some(Label::Static))? {
        Some(size) => at.select(at.compare(IntPredicate::LLVMIntSGT, size, one), size, one),
        None if has_threads => {
            let block = at.div(at.add(total, at.sub(gangs.count, one)), gangs.count);
            // OpenMP allows a team only one chunk.
            let is_openmp = space.members[0].directive.model == Model::OpenMp;
            if is_openmp { block } else { at.intrinsic("umin", &[Group::Gang.size(at), block]) }
        }
        // One block for each gang.
        None => return None,
    };
    Some(at.max(at.intrinsic("umin", &[size, total]), one))
}
