//! The law checker: its settings, and the order of its stages.

mod holding;
mod playback;
mod stages;
mod subject;

use std::panic::{AssertUnwindSafe, catch_unwind};

use ttysieve_core::Filter;

use self::stages::{Checker, Stage};
pub use self::subject::Subject;
use crate::shrink::shrink;
use crate::violation::{Breach, Checked};
use crate::{Chunking, Law, Transcript, Violation};

/// Text that a filter of terminal streams has no reason to hold.
const PLAIN_WORDS: &[u8] = b"Plain words, 123.";

/// Checks every [`Law`] on `input`, at every split, and returns what the filter
/// made of it. [`Laws`] has the settings.
///
/// `make` gives a new [`Filter`], or a new closure from a chunk to its output.
/// As with `read`, an empty chunk tells the closure that the stream has ended.
///
/// ```
/// use ttysieve_testkit::check_laws;
///
/// // Turns CR LF into LF, remembering a CR from one chunk to the next.
/// let result = check_laws("one\r\ntwo\r", || {
///     let mut held_cr = false;
///     move |chunk: &[u8]| {
///         let mut out = Vec::new();
///         out.extend((held_cr && chunk.is_empty()).then_some(b'\r'));
///         for &byte in chunk {
///             out.extend((held_cr && byte != b'\n').then_some(b'\r'));
///             held_cr = byte == b'\r';
///             out.extend((!held_cr).then_some(byte));
///         }
///         out
///     }
/// });
/// assert_eq!(result.output(), b"one\ntwo\r");
/// ```
///
/// # Panics
///
/// If a law is broken, with its name and a shrunk input.
#[track_caller]
pub fn check_laws<S: Subject<How>, How>(
    input: impl AsRef<[u8]>,
    make: impl FnMut() -> S,
) -> Transcript<S::Kind> {
    Laws::new().check(input, make)
}

/// The settings of [`check_laws`].
///
/// ```
/// use ttysieve_testkit::{Law, Laws};
///
/// let strip_bold = || |chunk: &[u8]| String::from_utf8_lossy(chunk).replace("\x1b[1m", "");
/// let violation = Laws::new().try_check("a \x1b[1mbold word", strip_bold).unwrap_err();
/// assert_eq!((violation.law(), violation.input()), (Law::AnySplit, &b"\x1b[1m"[..]));
/// ```
#[derive(Clone, Debug)]
pub struct Laws {
    cap: usize,
    is_tap: bool,
    details: bool,
    memory_after_reset: bool,
    exempt: Vec<Law>,
    chunking: Option<Chunking>,
}

impl Default for Laws {
    fn default() -> Self {
        Self::new()
    }
}

impl Laws {
    /// Every law at every split, with a cap of 64 KiB.
    pub fn new() -> Self {
        Self {
            cap: 64 << 10,
            is_tap: false,
            details: false,
            memory_after_reset: false,
            exempt: Vec::new(),
            chunking: None,
        }
    }

    /// Sets the most bytes that may be held. Where the cap is under 1 MiB, the
    /// checker also tries to pass it, by making held sequences ever longer.
    #[must_use]
    pub fn with_cap(mut self, bytes: usize) -> Self {
        self.cap = bytes;
        self
    }

    /// Says that the filter only reports on a stream, and does not forward it.
    /// It may then drop bytes, and hold them with no deadline and no cap.
    #[must_use]
    pub fn with_tap(mut self, is_tap: bool) -> Self {
        self.is_tap = is_tap;
        self
    }

    /// Also compares details, by their `Debug` text: that of each whole piece,
    /// and of each first fragment. Runs have none that a split must keep.
    #[must_use]
    pub fn with_details(mut self, details: bool) -> Self {
        self.details = details;
        self
    }

    /// Says that `reset` keeps what the filter has learned of the stream, such
    /// as its dialect. It must still drop what is held.
    #[must_use]
    pub fn with_memory_after_reset(mut self, memory: bool) -> Self {
        self.memory_after_reset = memory;
        self
    }

    /// Leaves out a law that the filter does not claim. [`Law::Contract`] always
    /// applies, since the others rest on it.
    #[must_use]
    pub fn without(mut self, law: Law) -> Self {
        self.exempt.extend((law != Law::Contract).then_some(law));
        self
    }

    /// Tries this one chunking, with and without its pauses, and not every
    /// split. That takes about ten passes over the input, which suits a fuzzer
    /// or a property test.
    #[must_use]
    pub fn with_chunking(mut self, chunking: Chunking) -> Self {
        self.chunking = Some(chunking);
        self
    }

    /// [`try_check`](Self::try_check) as an assertion.
    ///
    /// # Panics
    ///
    /// If a law is broken, with its name and a shrunk input.
    #[track_caller]
    pub fn check<S: Subject<How>, How>(
        &self,
        input: impl AsRef<[u8]>,
        make: impl FnMut() -> S,
    ) -> Transcript<S::Kind> {
        match self.try_check(input, make) {
            Ok(transcript) => transcript,
            Err(violation) => panic!("{violation}"),
        }
    }

    /// Checks the laws on `input`, and returns what the filter made of it whole.
    /// Above 2 KiB the splits are sampled, the same way each time.
    ///
    /// # Errors
    ///
    /// The first law that is broken. A panic in the filter breaks
    /// [`Law::Contract`].
    pub fn try_check<S: Subject<How>, How>(
        &self,
        input: impl AsRef<[u8]>,
        mut make: impl FnMut() -> S,
    ) -> Result<Transcript<S::Kind>, Violation> {
        let mut make = || make().into_filter();
        // All else is generic only over the filter, so that it is not compiled for each caller.
        Checker { laws: self, make: &mut make, is_closure: S::IS_CLOSURE }.check(input.as_ref())
    }

    fn claims(&self, law: Law) -> bool {
        let is_of_forwarding = matches!(law, Law::NothingLost | Law::Bounded);
        !(self.exempt.contains(&law) || self.is_tap && is_of_forwarding)
    }
}

impl<F: Filter> Checker<'_, F> {
    fn check(&mut self, input: &[u8]) -> Result<Transcript<F::Kind>, Violation> {
        let (laws, mut whole) = (self.laws, Transcript::default());
        shrinking(input, &mut |input| self.whole(input).map(|all| whole = all.transcript))?;
        let mut stages: Vec<Stage<'_, F>> = vec![Self::any_split, Self::progress];
        if !self.is_closure {
            stages.extend([Self::silences, Self::reuse_after_finish, Self::reuse_after_reset]);
        }
        if laws.chunking.is_none() {
            stages.extend([Self::lost_at_the_end, Self::needless_holds, Self::floods]);
        }
        let stages = stages.into_iter().map(|stage| (stage, input));
        for (stage, input) in stages.chain([(Self::plain_words as _, PLAIN_WORDS)]) {
            shrinking(input, &mut |input| match stage(self, input) {
                Err(Breach(law, _)) if !laws.claims(law) => Ok(()),
                checked => checked,
            })?;
        }
        Ok(whole)
    }
}

/// Runs one stage. If it finds a breach, runs only that stage on smaller inputs.
fn shrinking(input: &[u8], stage: &mut dyn FnMut(&[u8]) -> Checked) -> Result<(), Violation> {
    let mut attempt = |input: &[u8]| {
        catch_unwind(AssertUnwindSafe(|| stage(input))).unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
            Err(Breach(Law::Contract, format!("the filter panicked: {text}")))
        })
    };
    attempt(input).map_err(|breach| {
        let law = breach.0;
        let same_law = |input: &[u8]| attempt(input).err().filter(|other| other.0 == law);
        let (input, breach) = shrink(input, breach, same_law);
        Violation { breach, input }
    })
}
