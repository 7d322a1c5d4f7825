use std::fmt;

/// Bytes that print as an escaped string, not as a list of numbers.
///
/// ```
/// use ttysieve_testkit::Legible;
///
/// assert_eq!(format!("{:?}", Legible(b"\x1b[6n")), r#""\x1b[6n""#);
/// ```
#[derive(Clone, Copy, Default, Eq, Hash, PartialEq)]
pub struct Legible<B = Vec<u8>>(pub B);

impl<B: AsRef<[u8]>> fmt::Debug for Legible<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{}\"", self.0.as_ref().escape_ascii())
    }
}

impl<B: AsRef<[u8]>> AsRef<[u8]> for Legible<B> {
    fn as_ref(&self) -> &[u8] {
        self.0.as_ref()
    }
}
