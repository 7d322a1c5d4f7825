//! A terminal emulator that is safe on any stream: bytes in, rows and the cursor out.
