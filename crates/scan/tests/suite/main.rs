//! The scanning crate's tests. Their inputs are made up.

mod kernels;
mod tokenizer;
mod utf8;
