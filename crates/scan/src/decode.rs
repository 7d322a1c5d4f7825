//! Says what a program's output does to a terminal.
//!
//! [`Op`] is the one place where a control or a sequence gets its meaning. `Decoder`, behind the
//! feature `decoder`, runs a whole stream through it.

mod charsets;
mod op;
mod pen;
#[cfg(feature = "decoder")]
mod stream;

pub use charsets::{Charsets, line_drawing};
pub use op::{Extent, ModeAction, Numbers, Op};
pub use pen::{Color, Layer, Pen, PenChange};
#[cfg(feature = "decoder")]
pub use stream::{Characters, Decoder, Handler, MAX_SEQUENCE_LEN};
