//! Joins the rows that a terminal wrapped.
