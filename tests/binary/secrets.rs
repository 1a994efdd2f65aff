//! A planted secret shows in no output.
