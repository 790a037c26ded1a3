//! One paragraph of `-Minfo=accel`.

/// One paragraph under a line number.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    pub function: String,
    pub line: u32,
    pub text: Vec<String>,
}
