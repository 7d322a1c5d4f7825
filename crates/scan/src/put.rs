//! Writes formatted text to bytes, which `core` cannot do by itself.

use core::fmt;

/// Appends formatted text to a `&mut Vec<u8>`.
#[macro_export]
macro_rules! put {
    ($out:expr, $($format:tt)*) => { $crate::append($out, format_args!($($format)*)) };
}

/// What [`put!`] calls.
pub fn append(out: &mut impl for<'a> Extend<&'a u8>, text: fmt::Arguments<'_>) {
    struct Bytes<'a, T>(&'a mut T);

    impl<T: for<'a> Extend<&'a u8>> fmt::Write for Bytes<'_, T> {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            self.0.extend(text.as_bytes());
            Ok(())
        }
    }
    // Appending cannot fail.
    let _ = fmt::write(&mut Bytes(out), text);
}
