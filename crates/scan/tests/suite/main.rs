//! The scanning crate's tests. Their inputs are made up.

mod kernels;
mod tokenizer;
mod utf8;

/// Thins out a long loop under Miri, which is a thousand times slower.
const STRIDE: usize = if cfg!(miri) { 61 } else { 1 };
