//! What has been worked out from a collection is kept with it.
//!
//! One catalogue may be passed to thousands of instances, and outlive thousands of edits. It is
//! converted, indexed and searched once, and the results are freed when it is.

use std::any::Any;
use std::hash::Hash;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use once_cell::race::OnceBox;

use crate::{Data, Fingerprint, Marks, Value};

/// From this many direct parts on, finding a result is much quicker than computing it.
pub const MANY_PARTS: usize = 32;
/// A value of a smaller size is converted or hashed as quickly as an earlier result is found.
pub(crate) const SMALLEST_KEPT: usize = 8;
/// The oldest result makes way for a new one.
const MOST_KEPT: usize = 8;

type Results = Vec<(Fingerprint, Box<dyn Any + Send + Sync>)>;

/// Boxed, since most collections never have any.
#[derive(Default)]
pub(crate) struct Derived(OnceBox<Kept>);

#[derive(Default)]
struct Kept {
    fingerprint: OnceLock<Fingerprint>,
    results: Mutex<Results>,
}

impl Value {
    /// What `compute` gives, or gave before for this very collection and `question`.
    ///
    /// `question` must hold all that the result depends on besides the collection. The result must
    /// not hold the collection itself, which could then never be freed.
    pub fn derived<T>(&self, question: impl Hash, compute: impl FnOnce() -> T) -> T
    where
        T: Clone + Send + Sync + 'static,
    {
        let derived = match self.data() {
            Data::List(elements) | Data::Set(elements) | Data::Tuple(elements) => {
                elements.derived()
            }
            Data::Map(entries) | Data::Object(entries) => entries.derived(),
            _ => return compute(),
        };
        let key = Fingerprint::of((question, self.marks()));
        if let Some(result) = derived.find(key) {
            return result;
        }
        let result = compute();
        derived.keep(key, result.clone());
        result
    }

    /// The same for a value that is made from this one, or may be this one unchanged.
    pub(crate) fn derived_value<E: Clone + Send + Sync + 'static>(
        &self,
        question: impl Hash,
        compute: impl FnOnce() -> Result<Value, E>,
    ) -> Result<Value, E> {
        let changed = self.derived(question, || match compute() {
            Ok(value) if value.shares_contents_with(self) => Ok(Remade::Same(value.marks())),
            result => result.map(Remade::Changed),
        });
        Ok(match changed? {
            Remade::Same(marks) => self.clone().unmarked().with_marks(marks),
            Remade::Changed(value) => value,
        })
    }
}

#[derive(Clone)]
enum Remade {
    Same(Marks),
    Changed(Value),
}

impl Derived {
    pub(crate) fn fingerprint(&self, compute: impl FnOnce() -> Fingerprint) -> Fingerprint {
        *self.0.get_or_init(Box::default).fingerprint.get_or_init(compute)
    }

    fn find<T: Clone + 'static>(&self, key: Fingerprint) -> Option<T> {
        let results = self.results();
        let mut answers = results.iter().filter(|(known, _)| *known == key);
        answers.find_map(|(_, result)| result.downcast_ref::<T>()).cloned()
    }

    fn keep<T: Send + Sync + 'static>(&self, key: Fingerprint, result: T) {
        let mut results = self.results();
        if results.len() == MOST_KEPT {
            results.remove(0);
        }
        results.push((key, Box::new(result)));
    }

    fn results(&self) -> MutexGuard<'_, Results> {
        self.0.get_or_init(Box::default).results.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
