/// Candidates tried before the smallest so far is accepted.
const MOST_TRIES: usize = 4000;
/// Up to this length, removals of every size are tried at every offset.
const THOROUGH_LEN: usize = 24;

/// Removes ever smaller stretches from `input` for as long as `fails` still
/// gives a fault, and returns what is left with its fault.
pub(crate) fn shrink<T>(
    input: &[u8],
    mut fault: T,
    mut fails: impl FnMut(&[u8]) -> Option<T>,
) -> (Vec<u8>, T) {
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
            size = if size <= THOROUGH_LEN { size - 1 } else { size / 2 }.min(input.len());
        }
        if input.len() == before {
            return (input, fault);
        }
    }
}
