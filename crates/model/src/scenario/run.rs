//! One run of a test file, as plain data.
