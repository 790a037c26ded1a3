//! How far apart two reals may be: `GANGWAY_COMPARE`.

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tolerance {
    relative: Option<f64>,
    absolute: Option<f64>,
    /// No allowance is made for a region's sensitivity to rounding.
    pub is_strict: bool,
}

impl Tolerance {
    pub const SYNTAX: &str = "a comma list of `rel=NUMBER`, `abs=NUMBER` and `strict`, with no negative number";

    pub fn parse(list: &str) -> Option<Tolerance> {
        let number = |text: &str| text.parse().ok().filter(|number| (0.0..f64::INFINITY).contains(number));
        let mut tolerance = Tolerance::default();
        for word in list.split(',').map(str::trim).filter(|word| !word.is_empty()) {
            match word.split_once('=') {
                Some(("rel", text)) => tolerance.relative = Some(number(text)?),
                Some(("abs", text)) => tolerance.absolute = Some(number(text)?),
                None if word == "strict" => tolerance.is_strict = true,
                _ => return None,
            }
        }
        Some(tolerance)
    }

    /// The relative and the absolute one, for single or double precision.
    pub fn limits(self, is_single: bool) -> (f64, f64) {
        let (relative, absolute) = if is_single { (1e-4, 1e-6) } else { (1e-8, 1e-12) };
        (self.relative.unwrap_or(relative), self.absolute.unwrap_or(absolute))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_setting_replaces_one_default_at_both_precisions() {
        let tolerance = Tolerance::parse("rel=0.5, strict").unwrap();
        assert_eq!((tolerance.limits(true), tolerance.limits(false)), ((0.5, 1e-6), (0.5, 1e-12)));
        assert!(tolerance.is_strict);
    }

    #[test]
    fn nonsense_is_refused() {
        for list in ["rel", "rel=", "abs=-1", "abs=nan", "rel=inf", "ulp=3", "strict=1"] {
            assert_eq!(Tolerance::parse(list), None, "{list}");
        }
    }
}
