//! The module index, the SSA form of a function, and its printer.
