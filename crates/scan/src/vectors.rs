//! Chooses a kernel at run time, and runs work on it.

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
use crate::kernel::avx2::Avx2;
#[cfg(feature = "force")]
use crate::kernel::words;
use crate::kernel::{Baseline, Kernel};

/// Work that is written once and compiled for each kernel.
///
/// `run`, and whatever it passes the kernel to, must be `#[inline(always)]`.
/// Otherwise it is built without the kernel's instructions, and is slow.
///
/// ```
/// use ttysieve_scan::{Kernel, Lanes, Task, Vectors};
///
/// struct Digits([u8; 64]);
///
/// impl Task for Digits {
///     type Output = u64;
///
///     #[inline(always)]
///     fn run(self, kernel: impl Kernel) -> u64 {
///         kernel.load(&self.0).within(b'0', b'9').mask()
///     }
/// }
///
/// let mut block = [b' '; 64];
/// block[..4].copy_from_slice(b"a1b2");
/// assert_eq!(Vectors::detect().run(Digits(block)), 0b1010);
/// ```
pub trait Task {
    /// What the work gives.
    type Output;

    /// Does the work.
    fn run(self, kernel: impl Kernel) -> Self::Output;
}

/// A kernel that this processor has.
#[derive(Clone, Copy, Debug)]
pub struct Vectors(Choice);

#[derive(Clone, Copy, Debug)]
enum Choice {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    Avx2(Avx2),
    Baseline,
    /// Never the best where there is another, so only tests compile tasks for it.
    #[cfg(feature = "force")]
    Words,
}

impl Default for Vectors {
    fn default() -> Self {
        Self::detect()
    }
}

impl Vectors {
    /// The best kernel. With the `force` feature, the variable `TTYSIEVE_KERNEL`
    /// may name another.
    ///
    /// # Panics
    ///
    /// If it names a kernel that this processor lacks.
    pub fn detect() -> Self {
        #[cfg(feature = "force")]
        if let Some(forced) = *FORCED {
            return forced;
        }
        Self::all().next().unwrap_or(Self(Choice::Baseline))
    }

    /// Every kernel that this processor has, the best first.
    pub fn all() -> impl Iterator<Item = Self> {
        [
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Avx2::detect().map(Choice::Avx2),
            Some(Choice::Baseline),
            #[cfg(feature = "force")]
            Some(Choice::Words),
        ]
        .into_iter()
        .flatten()
        .map(Self)
    }

    /// The kernel's name.
    pub fn name(self) -> &'static str {
        match self.0 {
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Choice::Avx2(_) => Avx2::NAME,
            Choice::Baseline => Baseline::NAME,
            #[cfg(feature = "force")]
            Choice::Words => words::Baseline::NAME,
        }
    }

    /// Runs `task` on the kernel.
    #[inline(always)]
    pub fn run<T: Task>(self, task: T) -> T::Output {
        match self.0 {
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Choice::Avx2(kernel) => kernel.run(task),
            Choice::Baseline => run_apart(Baseline, task),
            #[cfg(feature = "force")]
            Choice::Words => run_apart(words::Baseline, task),
        }
    }
}

/// Keeps each kernel's copy of a task out of the caller.
#[inline(never)]
fn run_apart<T: Task>(kernel: impl Kernel, task: T) -> T::Output {
    task.run(kernel)
}

#[cfg(feature = "force")]
static FORCED: std::sync::LazyLock<Option<Vectors>> = std::sync::LazyLock::new(|| {
    let name = std::env::var("TTYSIEVE_KERNEL").ok()?;
    let found = Vectors::all().find(|vectors| vectors.name() == name);
    Some(found.unwrap_or_else(|| panic!("TTYSIEVE_KERNEL: this processor has no kernel {name:?}")))
});
