//! Runs two versions of a function and compares what a debugger would show.
