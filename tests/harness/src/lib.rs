//! Drives the irlens binary as an editor or a shell would.
