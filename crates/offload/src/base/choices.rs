//! Looks up the planner's choice for a launch's trip counts, by arithmetic that the host can repeat.

use gangway_facts::choices::Choices;
use gangway_ir::Opcode::LLVMLShr;
use gangway_ir::{Builder, Type, Value};

const BITS: u64 = 4;
const IN_A_WORD: u64 = 64 / BITS;

pub fn look_up(at: &Builder, choices: &Choices, [outer, inner]: [Value; 2]) -> Value {
    if let Some(only) = choices.only() {
        return Value::word(only.into());
    }
    let class = |count| {
        let below = at.intrinsic("usub.sat", &[count, Value::word(1)]);
        let bits = at.sub(Value::word(64), at.intrinsic("ctlz", &[below, Type::int(1).zero()]));
        at.intrinsic("umin", &[bits, Value::word(Choices::CLASSES - 1)])
    };
    let index = at.add(at.mul(class(outer), Value::word(Choices::CLASSES)), class(inner));
    let packed = |run: &[u8]| Value::word(run.iter().rfold(0, |word, &each| word << BITS | u64::from(each)));
    let words =
        (0..).map(|number| Value::word(number * IN_A_WORD)).zip(choices.0.chunks(IN_A_WORD as usize).map(packed));
    let word = words.fold(Value::word(0), |before, (start, word)| at.select(at.less(index, start), before, word));
    let shift = at.mul(at.rem(index, Value::word(IN_A_WORD)), Value::word(BITS));
    at.and(at.binary(LLVMLShr, word, shift), Value::word((1 << BITS) - 1))
}
