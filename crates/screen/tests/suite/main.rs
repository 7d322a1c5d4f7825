//! The emulator's tests. Their streams are made up; the command's tests replay recordings.

mod painting;
mod properties;
