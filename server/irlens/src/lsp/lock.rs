//! Locking that outlives a panic.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// What the locks guard is valid after every statement, so a panic elsewhere does not spoil it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
