//! The part of the command that the fuzz targets drive. It is no interface for other programs,
//! and may change in any release.

#![forbid(unsafe_code)]

#[doc(hidden)]
pub mod common {
    pub mod saved;
}
