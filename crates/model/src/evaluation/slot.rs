//! Where an instance keeps what it has computed.

use std::cell::{Cell, OnceCell};
use std::iter;
use std::ops::Index;

/// The place of something that is computed at most once.
pub(super) struct Slot<T> {
    pub(super) value: OnceCell<T>,
    pub(super) is_started: Cell<bool>,
}

impl<T> Slot<T> {
    pub(super) fn is_started(&self) -> bool {
        self.is_started.get()
    }
}

impl<T> Default for Slot<T> {
    fn default() -> Self {
        Slot { value: OnceCell::new(), is_started: Cell::new(false) }
    }
}

/// One place for each declaration of a kind. They take no memory until one is asked for, which in
/// a reused instance is never.
pub(super) struct Places<T> {
    count: usize,
    places: OnceCell<Box<[T]>>,
}

impl<T> Places<T> {
    pub(super) fn new(count: usize) -> Places<T> {
        Places { count, places: OnceCell::new() }
    }

    /// All of them, or none if none has been asked for.
    pub(super) fn touched(&self) -> impl Iterator<Item = &T> {
        self.places.get().into_iter().flatten()
    }
}

impl<T: Default> Index<usize> for Places<T> {
    type Output = T;

    fn index(&self, index: usize) -> &T {
        &self.places.get_or_init(|| iter::repeat_with(T::default).take(self.count).collect())[index]
    }
}
