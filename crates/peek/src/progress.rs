//! Tells a run that is working from one that is only alive.
