//! What a kernel does for each size of launch, where the planner can't know the trip counts of a nest.

/// A nest's iterations: those of its outer loops together, and those of its longest inner loop.
#[derive(Clone, Copy, Debug)]
pub struct Counts {
    pub outer: u64,
    pub inner: u64,
}

/// A number under 16 for each class of outer counts, and within that for each class of inner ones. A count's class is the least
/// power of two that it doesn't exceed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choices(pub Vec<u8>);

impl Choices {
    /// Of each kind. The last has all longer counts too.
    pub const CLASSES: u64 = 22;

    /// A usual member of each pair of classes, in their order.
    pub fn samples() -> impl Iterator<Item = Counts> {
        let members = || (0..Choices::CLASSES).map(|class| (3u64 << class).div_ceil(4));
        members().flat_map(move |outer| members().map(move |inner| Counts { outer, inner }))
    }

    pub fn new(choose: impl FnMut(Counts) -> u8) -> Choices {
        Choices(Choices::samples().map(choose).collect())
    }

    /// The one choice, if all are the same.
    pub fn only(&self) -> Option<u8> {
        self.0.first().copied().filter(|first| self.0.iter().all(|each| each == first))
    }
}

/// The launches that a second version of a kernel takes over.
pub struct Takeover {
    /// How many constructs, from the first, give the outer count.
    pub outer: usize,
    /// The runs of constructs, of which the longest gives the inner count.
    pub inner: Vec<std::ops::Range<usize>>,
    /// Not zero where it does.
    pub choices: Choices,
}
