//! Reduction operators on each type: where they start, and how two values combine (OpenACC 3.3, section 2.5.15).

mod elements;

use gangway_directive::Operator::{self, *};
use gangway_directive::marker::Type as Class;
use gangway_ir::AtomicOp::{self, *};
use gangway_ir::Opcode::*;
use gangway_ir::{Builder, Function, IntPredicate, Module, RealPredicate, Type, Value};

pub use self::elements::{Elements, Run};

/// Starts the name of the combiner that finds the place of an extreme.
pub const SEARCH: &str = "__gangway_leader";

const OPERATORS: [Operator; 10] = [Add, Multiply, Max, Min, BitAnd, BitOr, BitXor, And, Or, Equivalent];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reducer {
    /// `None` for a variable that some iterations assign: any thread's new value wins over the old one.
    pub operator: Option<Operator>,
    pub class: Class,
    pub ty: Type,
    pub nans: Nans,
    /// The program's own reduction, as `void (ptr into, ptr other, i32 combines)`. It folds `other` into `into`, or else
    /// initialises `other` for the variable `into`, and leaves that unspecified.
    pub declared: Option<Function>,
}

/// What the loop of a maximum or a minimum of reals does at a NaN. The threads' copies must combine in the same way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Nans {
    Unknown,
    /// As `fmax(most, x)`, which is NaN only if every value is.
    Skipped,
    /// As `x > most ? x : most`, which is NaN if it starts as one.
    Kept,
    /// As `most > x ? most : x`, which takes a NaN among the values, and drops one that it starts as.
    Taken,
}

const NANS: [Nans; 4] = [Nans::Unknown, Nans::Skipped, Nans::Kept, Nans::Taken];

/// The function of three pointers that has this name, which `write` fills in if the module lacks it.
fn helper(module: Module, name: &str, write: impl FnOnce(&Builder, [Value; 3])) -> Function {
    module.function(name).unwrap_or_else(|| {
        let function = module.add_function(name, Type::void().function(&[Type::pointer(); 3]));
        function.make_internal();
        function.add_attribute("alwaysinline");
        let at = Builder::at_end(function.add_block("entry"));
        write(&at, function.parameters().try_into().expect("it has three"));
        at.ret();
        function
    })
}

impl Reducer {
    /// `None` if the operator doesn't apply to the type.
    pub fn new(operator: Operator, class: Class, size: u64) -> Option<Reducer> {
        let bitwise = matches!(operator, BitAnd | BitOr | BitXor);
        let ty = match class {
            Class::Bool | Class::Signed | Class::Unsigned if size <= 16 => Type::int(8 * size as u32),
            Class::Real if !bitwise => Type::real(size),
            Class::Complex if matches!(operator, Add | Multiply) => Type::record(&[Type::real(size / 2); 2]),
            _ => return None,
        };
        Some(Reducer { operator: Some(operator), class, ty, nans: Nans::Unknown, declared: None })
    }

    /// For objects of `size` bytes, which are moved about as words.
    pub fn declared(function: Function, size: u64) -> Reducer {
        let word = 1 << size.trailing_zeros().min(2);
        let ty = Type::int(8 * word as u32).array(size / word);
        Reducer { operator: Some(Declared), class: Class::Other, ty, nans: Nans::Unknown, declared: Some(function) }
    }

    pub fn encode(self) -> Value {
        if let Some(function) = self.declared {
            return function.value();
        }
        let operator = OPERATORS.iter().position(|&each| Some(each) == self.operator).unwrap_or(OPERATORS.len());
        Value::i32((operator as u32) << 10 | (self.nans as u32) << 8 | self.class as u32)
    }

    pub fn decode(code: Value, ty: Type) -> Reducer {
        if let Some(function) = code.as_function() {
            return Reducer::declared(function, ty.size());
        }
        let code = code.as_int().expect("a reducer is a constant") as usize;
        Reducer {
            operator: OPERATORS.get(code >> 10).copied(),
            class: Class::ALL[code & 0xff],
            ty,
            nans: NANS[code >> 8 & 3],
            declared: None,
        }
    }

    /// A `bool` holds 0 or 1, so its arithmetic is logic.
    pub fn effective_operator(self) -> Option<Operator> {
        self.operator.map(|operator| match (self.class, operator) {
            (Class::Bool, Add | Max | BitOr) => Or,
            (Class::Bool, Multiply | Min | BitAnd) => And,
            _ => operator,
        })
    }

    /// The one atomic operation that combines two values, if there is one.
    pub fn atomic_operation(self) -> Option<AtomicOp> {
        let is_native = if self.class == Class::Real { [4, 8].contains(&self.ty.size()) } else { self.ty.size() <= 8 };
        let operation = match (self.effective_operator()?, self.class) {
            (_, Class::Complex) => return None,
            (Add, Class::Real) => LLVMAtomicRMWBinOpFAdd,
            (Max, Class::Real) if self.nans == Nans::Taken => LLVMAtomicRMWBinOpFMaximum,
            (Min, Class::Real) if self.nans == Nans::Taken => LLVMAtomicRMWBinOpFMinimum,
            (Max, Class::Real) => LLVMAtomicRMWBinOpFMax,
            (Min, Class::Real) => LLVMAtomicRMWBinOpFMin,
            (Add, _) => LLVMAtomicRMWBinOpAdd,
            (Max, Class::Signed) => LLVMAtomicRMWBinOpMax,
            (Min, Class::Signed) => LLVMAtomicRMWBinOpMin,
            (Max, _) => LLVMAtomicRMWBinOpUMax,
            (Min, _) => LLVMAtomicRMWBinOpUMin,
            (BitAnd, _) | (And, Class::Bool) => LLVMAtomicRMWBinOpAnd,
            (BitOr, _) | (Or, Class::Bool) => LLVMAtomicRMWBinOpOr,
            (BitXor, _) => LLVMAtomicRMWBinOpXor,
            _ => return None,
        };
        is_native.then_some(operation)
    }

    /// The value that a private copy of the variable at `target` starts with.
    pub fn identity(self, at: &Builder, target: Value) -> Value {
        let ty = self.ty;
        let Some(operator) = self.effective_operator() else { return at.load(ty, target) };
        if let Some(function) = self.declared {
            return self.apply(at, function, [at.load(ty, target), ty.zero()], false);
        }
        let half_range = || at.binary(LLVMLShr, ty.constant(-1), ty.constant(1));
        match (operator, self.class) {
            (Multiply, Class::Complex) => Value::record(&[ty.field(0).0.constant(1), ty.field(0).0.zero()]),
            (Multiply | And | Equivalent, _) => ty.constant(1),
            _ if self.nans == Nans::Skipped => ty.real_constant(f64::NAN),
            (Max, Class::Real) => ty.real_constant(f64::NEG_INFINITY),
            (Min, Class::Real) => ty.real_constant(f64::INFINITY),
            (Max, Class::Signed) => at.sub(ty.constant(-1), half_range()),
            (Min, Class::Signed) => half_range(),
            (Min | BitAnd, _) => ty.constant(-1),
            _ => ty.zero(),
        }
    }

    /// Whether [`Reducer::identity`] needs the variable's value.
    pub fn reads_original(self) -> bool {
        self.operator.is_none() || self.declared.is_some()
    }

    /// Calls the program's own reduction on copies of two values, and gives the one that it has set.
    fn apply(self, at: &Builder, function: Function, values: [Value; 2], combines: bool) -> Value {
        let [into, other] = values.map(|value| {
            let local = at.block().function().local(self.ty, "").aligned(16);
            at.store(value, local);
            local
        });
        // Under a name of ours every thread makes the call, where one of the program's would be left to the first.
        let own = helper(
            at.module(),
            &format!("__gangway_declared.{}.{combines}", function.name()),
            |at, [into, other, _]| {
                at.call(function, &[into, other, Value::i32(combines.into())]);
            },
        );
        at.call(own, &[into, other, Value::null()]);
        at.load(self.ty, if combines { into } else { other })
    }

    /// For a declared reduction, `void (ptr original, ptr copy, ptr)`: gives the copy its first value.
    pub fn starter(self, module: Module) -> Option<Function> {
        let name = format!("__gangway_start.{}", self.declared?.name());
        Some(helper(module, &name, |at, [original, copy, _]| _ = at.store(self.identity(at, original), copy)))
    }

    /// `void (ptr into, ptr other, ptr target)`: folds `other` into `into`. `target` is the variable being reduced,
    /// still with its old value.
    pub fn function(self, module: Module) -> Function {
        let name = match self.declared {
            Some(function) => format!("__gangway_combine.{}", function.name()),
            None => format!("__gangway_combine.{:?}.{:?}.{:?}.{:?}", self.operator, self.class, self.ty, self.nans),
        };
        helper(module, &name, |at, [into, other, target]| {
            if self.class == Class::Complex {
                self.combine_complex(at, into, other);
            } else {
                at.store(self.combine(at, at.load(self.ty, into), at.load(self.ty, other), target), into);
            }
        })
    }

    pub fn combine(self, at: &Builder, left: Value, right: Value, target: Value) -> Value {
        let Some(operator) = self.effective_operator() else {
            let old = at.bits(at.load(self.ty, target));
            return at.select(at.freeze(at.compare(IntPredicate::LLVMIntEQ, at.bits(right), old)), left, right);
        };
        let real = self.class == Class::Real;
        let by_class = |real, signed, unsigned| match self.class {
            Class::Real => real,
            Class::Signed => signed,
            _ => unsigned,
        };
        let truth = |value: Value| match real {
            true => at.compare_reals(RealPredicate::LLVMRealUNE, value, self.ty.zero()),
            false => at.compare(IntPredicate::LLVMIntNE, value, self.ty.zero()),
        };
        let logical =
            |opcode| at.select(at.binary(opcode, truth(left), truth(right)), self.ty.constant(1), self.ty.zero());
        match operator {
            Add => at.binary(if real { LLVMFAdd } else { LLVMAdd }, left, right),
            Multiply => at.binary(if real { LLVMFMul } else { LLVMMul }, left, right),
            Max if self.nans >= Nans::Kept => at.intrinsic("maximum", &[left, right]),
            Min if self.nans >= Nans::Kept => at.intrinsic("minimum", &[left, right]),
            Max => at.intrinsic(by_class("maxnum", "smax", "umax"), &[left, right]),
            Min => at.intrinsic(by_class("minnum", "smin", "umin"), &[left, right]),
            BitAnd => at.and(left, right),
            BitOr => at.or(left, right),
            BitXor => at.binary(LLVMXor, left, right),
            And => logical(LLVMAnd),
            Or => logical(LLVMOr),
            Equivalent => at.sub(self.ty.constant(1), logical(LLVMXor)),
            Declared => self.apply(at, self.declared.expect("the operator has its function"), [left, right], true),
        }
    }

    /// Readies the variable's old value, in the local `old`, to be combined with the one in `total`.
    pub fn drop_old_nan(self, at: &Builder, old: Value, total: Value) {
        if self.nans == Nans::Taken {
            let [value, total] = [old, total].map(|address| at.load(self.ty, address));
            let has_run = at.compare_reals(RealPredicate::LLVMRealUNE, total, self.identity(at, old));
            let is_nan = at.compare_reals(RealPredicate::LLVMRealUNO, value, value);
            at.store(at.select(at.and(has_run, is_nan), total, value), old);
        }
    }

    fn combine_complex(self, at: &Builder, into: Value, other: Value) {
        let (part, offset) = self.ty.field(1);
        let imaginary = |address| at.offset(address, Value::word(offset));
        let [a, b, c, d] = [into, imaginary(into), other, imaginary(other)].map(|address| at.load(part, address));
        let times = |left, right| at.binary(LLVMFMul, left, right);
        let (re, im) = match self.operator {
            Some(Add) => (at.binary(LLVMFAdd, a, c), at.binary(LLVMFAdd, b, d)),
            _ => (at.binary(LLVMFSub, times(a, c), times(b, d)), at.binary(LLVMFAdd, times(a, d), times(b, c))),
        };
        at.store(re, into);
        at.store(im, imaginary(into));
    }
}
