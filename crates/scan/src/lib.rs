//! The vector kernels, escape tokenizer and UTF-8 decoder inside the ttysieve crates.
