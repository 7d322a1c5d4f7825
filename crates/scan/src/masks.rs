//! Arithmetic on the masks that a kernel makes, in which bit `n` speaks of byte `n`.

/// The positions of the set bits of `mask`, lowest first.
#[inline(always)]
pub fn bits(mut mask: u64) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let bit = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        bit
    })
}

/// The bits below the lowest of `mask`, or all if it has none.
#[inline(always)]
pub fn below_lowest(mask: u64) -> u64 {
    mask.wrapping_sub(1) & !mask
}

/// For each of `starts`, the first byte from there on that is not in `body`. This is how every
/// search finds where control sequences end, with no loop for each.
///
/// Adding a bit to a run of ones sends a carry along the run, which stops just after it:
///
/// ```text
/// bytes    a ESC [ 3 1 m 4 2 b
/// starts   0  0  0 1 0 0 0 0 0
/// body     0  0  0 1 1 0 1 1 0
/// sum      0  0  0 0 0 1 1 1 0    the carry runs from left to right
/// ends     0  0  0 0 0 1 0 0 0    the sum, less the body
/// ```
///
/// `runs_on` says whether a run came in from the block before, and is set if one leaves this
/// block. No start may lie inside another's run.
#[inline(always)]
pub fn run_ends(starts: u64, body: u64, runs_on: &mut bool) -> u64 {
    let sum;
    (sum, *runs_on) = body.overflowing_add(starts | u64::from(*runs_on));
    sum & !body
}
