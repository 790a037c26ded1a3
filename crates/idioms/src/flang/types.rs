//! flang's descriptions of derived types, which are constants with the layouts of [`gangway_abi::flang::type_info`].

use gangway_abi::flang::descriptor::BASE;
pub use gangway_abi::flang::type_info::Genre;
use gangway_abi::flang::type_info::*;
use gangway_ir::{Global, Type, Value, reachable};

use super::descriptor::descriptor_size;

/// In the symbol of a type's description, this stands where the name of its IR type has `T`.
pub const DESCRIPTION: &str = "EXdtX";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct DerivedType(Global);

pub struct Component {
    pub name: String,
    pub genre: Genre,
    pub offset: u64,
    pub rank: u64,
    pub derived: Option<DerivedType>,
    /// The elements of `Data`.
    pub count: u64,
    /// The constant that it starts as.
    pub initial: Option<Global>,
}

/// What the descriptor at this field of a constant points to.
fn target(record: Value, field: Field) -> Option<Global> {
    record.inserted(&[field.position, BASE])?.as_global()
}

fn elements(array: Global) -> Vec<Value> {
    let contents = array.initializer().into_iter();
    contents.flat_map(|all| (0..).map_while(move |index| all.inserted(&[index]))).collect()
}

impl Component {
    /// Of a pointer or an allocatable.
    pub fn descriptor_size(&self) -> u64 {
        descriptor_size(self.rank, self.derived.is_some())
    }
}

impl DerivedType {
    pub fn described_by(symbol: Value) -> Option<DerivedType> {
        symbol.as_global().filter(|it| it.name().contains(DESCRIPTION) && it.initializer().is_some()).map(DerivedType)
    }

    /// That of the elements of a descriptor with these contents.
    pub fn of_descriptor(contents: Value) -> Option<DerivedType> {
        let field = contents.ty().fields().iter().skip(1).position(|field| field.is_pointer())?;
        DerivedType::described_by(contents.inserted(&[field as u32 + 1])?)
    }

    pub fn description(self) -> Value {
        self.0.value()
    }

    pub fn record(self) -> Option<Type> {
        Type::named(&self.0.name().replacen(DESCRIPTION, "T", 1))
    }

    pub fn is_c_ptr(self) -> bool {
        self.0.name().ends_with("__builtin_c_ptr")
    }

    fn number(self, field: u32) -> Option<i64> {
        self.0.initializer()?.inserted(&[field])?.as_int()
    }

    pub fn size(self) -> u64 {
        self.number(SIZE.position).unwrap_or(0) as u64
    }

    pub fn needs_initialisation(self) -> bool {
        self.number(NO_INITIALISATION_NEEDED) != Some(1)
    }

    /// flang's own flags for this and the next are also set for any type that has a polymorphic component.
    pub fn needs_finalisation(self) -> bool {
        self.holds_procedure(FINAL_PROCEDURES)
    }

    pub fn has_defined_assignment(self) -> bool {
        self.holds_procedure(ASSIGNMENTS)
    }

    /// Whether it, or the declared type of something that it owns, has a procedure of these kinds.
    fn holds_procedure(self, kinds: i64) -> bool {
        let owned = |ty: DerivedType| {
            Vec::from_iter(
                ty.components().into_iter().filter(|it| it.genre != Genre::Pointer).filter_map(|it| it.derived),
            )
        };
        reachable(self, owned).into_iter().any(|ty| ty.number(SPECIAL_KINDS).unwrap_or(0) & kinds != 0)
    }

    /// Whether one of its own pointers starts with a target.
    pub fn starts_associated(self) -> bool {
        let has_target = |initial: Value| initial.symbols().iter().any(|it| DerivedType::described_by(*it).is_none());
        let pointers = self.components().into_iter().filter(|it| it.genre == Genre::Pointer);
        let procedures = self.0.initializer().and_then(|contents| target(contents, PROCEDURE_POINTERS));
        pointers.filter_map(|it| it.initial?.initializer()).any(has_target)
            || procedures
                .and_then(Global::initializer)
                .is_some_and(|all| all.symbols().iter().any(|it| it.as_function().is_some()))
    }

    pub fn parent(self) -> Option<DerivedType> {
        (self.number(HAS_PARENT) == Some(1)).then(|| self.components().first()?.derived).flatten()
    }

    /// A parent type is the first.
    pub fn components(self) -> Vec<Component> {
        let read = |record: Value| {
            let number = |field: Field| Some(record.inserted(&[field.position])?.as_int()? as u64);
            let bounds = target(record, BOUNDS).map(elements).unwrap_or_default();
            let extent = |pair: &Value| {
                let [lower, upper] = [0, 1].map(|side| pair.inserted(&[side, 2]).and_then(Value::as_int).unwrap_or(0));
                (upper + 1 - lower).max(0) as u64
            };
            Some(Component {
                name: target(record, NAME)?.value().as_string()?,
                genre: [Genre::Data, Genre::Pointer, Genre::Allocatable].get(number(GENRE)? as usize - 1).copied()?,
                offset: number(OFFSET)?,
                rank: number(RANK)?,
                derived: target(record, DERIVED).and_then(|it| DerivedType::described_by(it.value())),
                count: bounds.iter().map(extent).product(),
                initial: record.inserted(&[INITIALISATION])?.symbols().first().and_then(|symbol| symbol.as_global()),
            })
        };
        let list = self.0.initializer().and_then(|contents| target(contents, COMPONENTS));
        list.map(elements).unwrap_or_default().into_iter().filter_map(read).collect()
    }

    /// The pointers and allocatables that lie within an object, also in its plain components.
    pub fn descriptors(self) -> Vec<Component> {
        let within = |outer: Component| match (outer.genre, outer.derived) {
            (Genre::Data, Some(ty)) if !ty.descriptors().is_empty() => (0..outer.count)
                .flat_map(|index| ty.descriptors().into_iter().map(move |inner| (index, inner)))
                .map(|(index, inner)| Component {
                    name: format!("{}%{}", outer.name, inner.name),
                    offset: outer.offset + index * ty.size() + inner.offset,
                    ..inner
                })
                .collect(),
            (Genre::Data, _) => Vec::new(),
            _ => vec![outer],
        };
        self.components().into_iter().flat_map(within).collect()
    }

    pub fn allocatables(self) -> Vec<Component> {
        self.descriptors().into_iter().filter(|each| each.genre == Genre::Allocatable).collect()
    }
}
