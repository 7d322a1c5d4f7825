//! Modes, history, keys, answers and a hub for relays that attach viewers to a terminal program.
