/// Candidates tried before the smallest so far is accepted.
const MOST_TRIES: usize = 4000;
/// Up to this length, removals of every size are tried at every offset.
const THOROUGH_LEN: usize = 12;

/// Removes ever smaller stretches from `input` for as long as `fails` still
/// gives a fault. `fault` is that of `input` itself. Returns what is left, with
/// its fault.
///
/// ```
/// let has_both = |text: &[u8]| (text.contains(&b'x') && text.contains(&b'q')).then_some(());
/// assert_eq!(ttysieve_testkit::shrink(b"the quick brown fox", (), has_both).0, b"qx");
/// ```
pub fn shrink<T: Clone, E>(
    input: &[T],
    mut fault: E,
    mut fails: impl FnMut(&[T]) -> Option<E>,
) -> (Vec<T>, E) {
    let (mut input, mut tries) = (input.to_vec(), 0);
    loop {
        let before = input.len();
        let mut size = before;
        while size > 0 {
            let mut at = 0;
            while at < input.len() && tries < MOST_TRIES {
                let rest = [&input[..at], &input[input.len().min(at + size)..]].concat();
                tries += 1;
                match fails(&rest) {
                    Some(smaller) => (input, fault) = (rest, smaller),
                    None => at += if input.len() <= THOROUGH_LEN { 1 } else { size },
                }
            }
            size = if input.len() <= THOROUGH_LEN { size - 1 } else { size / 2 }.min(input.len());
        }
        if input.len() == before {
            return (input, fault);
        }
    }
}
