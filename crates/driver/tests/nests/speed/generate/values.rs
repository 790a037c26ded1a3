//! Expressions whose values are integers that every wide type holds exactly.

use super::Draft;

pub type Type = &'static str;

pub const WIDE: [Type; 4] = ["int", "long", "float", "double"];
pub const ALL: [Type; 8] = ["int", "long", "float", "double", "unsigned", "short", "signed char", "unsigned char"];
/// The greatest magnitude in an array as the kernel starts.
pub const LARGEST_INPUT: u64 = 8;
/// No product exceeds this, so a sum of a few, over the longest inner loop, still fits a `float`.
const LARGEST_PRODUCT: u64 = 100;

pub fn is_real(ty: Type) -> bool {
    matches!(ty, "float" | "double")
}

#[derive(Clone)]
pub struct Value {
    pub text: String,
    is_real: bool,
    /// On its magnitude.
    bound: u64,
}

/// A variable that the whole nest reduces.
pub struct Reduction {
    pub ty: Type,
    pub name: String,
    pub operator: &'static str,
}

impl Value {
    pub fn new(text: &str, ty: Type, bound: u64) -> Value {
        // Unsigned arithmetic would make a negative number huge, and then inexact as a real.
        let text = if ty == "unsigned" { format!("(int){text}") } else { text.into() };
        Value { text, is_real: is_real(ty), bound }
    }

    /// One that is too large to multiply.
    pub fn large(text: &str, ty: Type) -> Value {
        Value::new(text, ty, LARGEST_PRODUCT + 1)
    }

    /// Fit to store in `ty`. A real that is out of an integer type's range has no defined conversion.
    pub fn to(&self, ty: Type) -> String {
        if self.is_real && !is_real(ty) { format!("(int){}", self.text) } else { self.text.clone() }
    }

    pub fn modulo(&self, divisor: u64) -> Value {
        Value::new(&format!("({} % {divisor})", self.to("int")), "int", divisor - 1)
    }
}

impl Reduction {
    pub fn update(&self, value: &Value) -> String {
        let (Reduction { ty, name, operator }, value) = (self, value.to(self.ty));
        match *operator {
            "max" | "min" if is_real(ty) => {
                format!("{name} = f{operator}{}({name}, {value});", if *ty == "float" { "f" } else { "" })
            }
            "max" | "min" => format!("{name} = {operator}({name}, {value});"),
            _ => format!("{name} {operator}= {value};"),
        }
    }
}

impl Draft {
    pub fn element_type(&mut self) -> Type {
        if self.chance(75) { self.usual } else { self.pick(&ALL) }
    }

    pub fn reduction(&mut self, stem: &str) -> Reduction {
        let ty = if self.chance(60) { self.usual } else { self.pick(&WIDE) };
        let operators = ["+", "+", "+", "+", "max", "min", "^", "|"];
        let operator = self.pick(&operators[..if is_real(ty) { 6 } else { 8 }]);
        Reduction { ty, name: self.name(stem), operator }
    }

    /// What one of these loops' counters gives.
    pub fn counter(&mut self, loops: &[usize]) -> Value {
        let (number, divisor) = (self.pick(loops), self.pick(&[2, 3, 7, 11]));
        Value::new(&format!("(int)(i{number} % {divisor})"), "int", divisor - 1)
    }

    /// A random tree that has each operand once.
    pub fn combine(&mut self, mut operands: Vec<Value>) -> Value {
        if self.chance(25) {
            let constant = self.rng.u64(2..6);
            operands.push(Value::new(&constant.to_string(), "int", constant));
        }
        while operands.len() > 1 {
            self.rng.shuffle(&mut operands);
            let (left, right) = (operands.pop().unwrap(), operands.pop().unwrap());
            operands.push(self.join(left, right));
        }
        operands.pop().expect("there is an operand")
    }

    fn join(&mut self, left: Value, right: Value) -> Value {
        let (is_real, sum, product) =
            (left.is_real || right.is_real, left.bound + right.bound, left.bound * right.bound);
        let (left, right) = (&left.text, &right.text);
        let (text, bound) = match self.rng.u8(..12) {
            0..4 if product <= LARGEST_PRODUCT => (format!("({left} * {right})"), product),
            4 if !is_real => (format!("({left} ^ {right})"), 2 * sum),
            5 if !is_real => (format!("max({left}, {right})"), sum),
            5 => (format!("fmin({left}, {right})"), sum),
            6 if is_real => (format!("fabs({left} - {right})"), sum),
            7..10 => (format!("({left} - {right})"), sum),
            _ => (format!("({left} + {right})"), sum),
        };
        Value { text, is_real, bound }
    }

    /// It may depend on these loops' counters, on what they index, or on neither.
    pub fn condition(&mut self, loops: &[usize]) -> String {
        let number = self.pick(loops);
        match self.rng.u8(..4) {
            0 => format!("n{number} % 3 != 1"),
            1 => format!("{} > 0", self.load(&[number]).text),
            2 => format!("{} != {}", self.counter(loops).text, self.counter(loops).text),
            _ => format!("{} != 1", self.counter(loops).text),
        }
    }
}
