//! Where screens come from: snapshot JSON, raw output and tmux.
