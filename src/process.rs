//! Starting, watching and ending a child process.
