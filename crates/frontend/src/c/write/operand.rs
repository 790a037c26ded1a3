//! The markers of one operand. What depends on a type is a constant expression, which clang folds even at `-O0`.

use gangway_directive::marker::{SUBSCRIPT, Type, VALUE, VARIABLE};
use gangway_directive::{ClauseKind, Model, Subscript, Variable};

use crate::c::Dialect;
use crate::c::explain::Check;

/// C's arithmetic types. An enumeration is compatible with its underlying one.
const C_TYPES: [(Type, &[&str]); 5] = [
    (Type::Bool, &["_Bool"]),
    (Type::Signed, &["signed char", "short", "int", "long", "long long", "__int128"]),
    (
        Type::Unsigned,
        &["unsigned char", "unsigned short", "unsigned", "unsigned long", "unsigned long long", "unsigned __int128"],
    ),
    (Type::Real, &["float", "double", "long double"]),
    (Type::Complex, &["_Complex float", "_Complex double", "_Complex long double"]),
];

/// What `__builtin_classify_type` gives for a pointer, and for an array, which decays.
const POINTER_CLASS: u8 = 5;

/// A string literal in plain ASCII, with no trigraph.
pub fn literal(bytes: &[u8]) -> String {
    let escape = |&byte: &u8| match byte {
        b'"' | b'\\' | b'?' => format!("\\{}", byte as char),
        b' '..=b'~' => (byte as char).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", bytes.iter().map(escape).collect::<String>())
}

pub struct Operands {
    pub id: u32,
    pub position: usize,
    pub dialect: Dialect,
    pub model: Model,
    pub has_mappers: bool,
}

impl Operands {
    fn call(&self, marker: &str, arguments: &str) -> String {
        format!("{marker}({}, {}, {arguments}); ", self.id, self.position)
    }

    pub fn value(&self, expression: &str) -> String {
        self.call(VALUE, &self.integer(expression))
    }

    pub fn variable(&self, variable: &Variable, clause: ClauseKind) -> String {
        if let (ClauseKind::Attach | ClauseKind::Detach, [Subscript::Index(index), rest @ ..]) =
            (clause, &variable.subscripts[..])
        {
            // The pointer is the element.
            let base = format!("{}[{index}]", variable.base);
            return self.variable(&Variable { base, subscripts: rest.to_vec(), ..*variable }, clause);
        }
        let is_this = self.dialect == Dialect::Cxx && variable.base == "this";
        let base = format!("({})", variable.base);
        let (mut checks, mut subscripts) = (String::new(), String::new());
        let mut element = base.clone();
        for (index, subscript) in variable.subscripts.iter().enumerate() {
            let indirect = if is_this && index == 0 { "0".into() } else { self.is_pointer(&element) };
            checks += &assertion(&self.is_array_or_pointer(&element), Check::Subscriptable, &variable.base);
            if let Subscript::Range { length: None, .. } = subscript {
                checks += &assertion(&format!("!{indirect}"), Check::KnownLength, &variable.base);
            }
            subscripts += &self.subscript(&element, subscript, &indirect);
            element += "[0]";
        }

        if self.dialect == Dialect::Cxx
            && matches!(clause, ClauseKind::LastPrivate | ClauseKind::Reduction)
            && self.model == Model::OpenMp
        {
            let is_plain = format!("__has_trivial_destructor(__remove_all_extents(__typeof__({element})))");
            checks += &assertion(&is_plain, Check::PlainData, &variable.base);
        }
        let destroying = format!("::__gangway::__destroying<{}>()", self.model == Model::OpenMp);
        let of_element = |function: &str| {
            format!("__decltype(::__gangway::{function}({destroying}, __builtin_addressof({element})))")
        };
        let manager = |class: &str| format!("{class}::__needed ? (void (*)(void *))&{class}::__manage : 0");
        let extra = match (clause, self.dialect) {
            (ClauseKind::Private | ClauseKind::LastPrivate, Dialect::Cxx) => {
                let constructor = of_element("__constructor_of");
                let trivial = format!("__has_trivial_constructor(__remove_all_extents(__typeof__({element})))");
                checks +=
                    &assertion(&format!("{trivial} || {constructor}::__needed"), Check::Constructible, &variable.base);
                manager(&constructor)
            }
            (ClauseKind::FirstPrivate, Dialect::Cxx) => manager(&of_element("__copier_of")),
            _ if clause == ClauseKind::Reduction || self.has_mappers => {
                checks += &format!("__typeof__({element}) *__gangway_witness = 0; ");
                "(void (*)(void *))&__gangway_witness".into()
            }
            _ => "0".into(),
        };
        let (address, pointer) = match self.dialect {
            _ if is_this => ("this".into(), "0".into()),
            Dialect::C => (format!("&{base}"), self.is_pointer(&base)),
            Dialect::Cxx => (format!("__builtin_addressof{base}"), self.is_pointer(&base)),
        };
        let (size, other_type) = match variable.subscripts.is_empty() {
            true => (format!("sizeof{base}"), self.value_type(&base)),
            false => ("0".into(), (Type::Other as u8).to_string()),
        };
        let kind = format!("{pointer} ? {} : {other_type}", Type::Pointer as u8);
        let marker = self.call(VARIABLE, &format!("(const volatile void *){address}, {size}, {kind}, {extra}"));
        format!("{{ {checks}{marker}{subscripts}}} ")
    }

    fn subscript(&self, array: &str, subscript: &Subscript, indirect: &str) -> String {
        let bytes =
            ["", "const ", "volatile ", "const volatile "].map(|cv| format!("{cv}void *: (char *)0, ")).concat();
        let stride = format!("sizeof(_Generic({array}, {bytes}default: {array})[0])");
        let call =
            |lower: &str, length: &str| self.call(SUBSCRIPT, &format!("{lower}, {length}, {stride}, {indirect}"));
        let extent = format!("(long long)({stride} ? sizeof({array}) / {stride} : 0)");
        match subscript {
            Subscript::Triplet { .. } => unreachable!("a C directive has no triplets"),
            // It is three subscripts in one array: to the first element, from each to the next, and over one element.
            Subscript::Strided { lower, length, stride: step } => {
                let (length, step) = (self.integer(length), self.integer(step));
                let across = self.call(SUBSCRIPT, &format!("0, {length}, {step} * {stride}, 0"));
                call(&self.integer(lower), "1") + &across + &self.call(SUBSCRIPT, &format!("0, 1, {stride}, 0"))
            }
            Subscript::Index(index) => call(&self.integer(index), "1"),
            Subscript::Range { lower: None, length: None } => call("0", &extent),
            Subscript::Range { lower, length: Some(length) } => {
                call(&lower.as_ref().map_or("0".into(), |lower| self.integer(lower)), &self.integer(length))
            }
            Subscript::Range { lower: Some(lower), length: None } => {
                let marker = call("__gangway_lower", &format!("{extent} - __gangway_lower"));
                format!("{{ long long __gangway_lower = {}; {marker}}} ", self.integer(lower))
            }
        }
    }

    /// Converts any number, and refuses a pointer.
    fn integer(&self, expression: &str) -> String {
        match self.dialect {
            Dialect::C => format!("(long long)+({expression})"),
            Dialect::Cxx => format!("static_cast<long long>(({expression}))"),
        }
    }

    fn is_pointer(&self, object: &str) -> String {
        match self.dialect {
            // A comma turns an array into a pointer, and leaves a pointer's type as it is.
            Dialect::C => format!(
                "({} & __builtin_types_compatible_p(__typeof__({object}), __typeof__((void)0, {object})))",
                self.is_array_or_pointer(object)
            ),
            Dialect::Cxx => format!("__is_pointer(__typeof__({object}))"),
        }
    }

    fn is_array_or_pointer(&self, object: &str) -> String {
        format!("(__builtin_classify_type({object}) == {POINTER_CLASS})")
    }

    /// The [`Type`] of anything but a pointer.
    fn value_type(&self, object: &str) -> String {
        if self.dialect == Dialect::Cxx {
            return format!("__decltype(::__gangway::__kind_of(__builtin_addressof({object})))::__value");
        }
        let cases =
            C_TYPES.iter().flat_map(|(kind, names)| names.iter().map(|name| format!("{name}: {}, ", *kind as u8)));
        let plain_char = format!("(char)-1 < 0 ? {} : {}", Type::Signed as u8, Type::Unsigned as u8);
        format!("_Generic({object}, {}char: {plain_char}, default: {})", cases.collect::<String>(), Type::Other as u8)
    }
}

fn assertion(condition: &str, check: Check, variable: &str) -> String {
    format!("_Static_assert({condition}, \"{}\"); ", check.message(variable))
}
