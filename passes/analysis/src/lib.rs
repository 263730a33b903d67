//! Control-flow analyses, the verifier and static debug-info checks.
