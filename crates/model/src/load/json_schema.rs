//! Which names are blocks in the JSON syntax, and how their strings are read.

use tfcond_syntax::json::{self, Strings};

use crate::Role;
use crate::module::language::CONFIGURATION;
use crate::module::test_language::{MOCK_FILE, TEST_FILE};

pub(crate) fn of(role: Role) -> &'static dyn json::BodyGrammar {
    match role {
        Role::Configuration => &CONFIGURATION,
        Role::Test => &TestOrMockFile,
        Role::Variables | Role::Wrapper | Role::Data => &Strings::Literal,
    }
}

/// Both are loaded in the same role, and they agree on the blocks that they share.
struct TestOrMockFile;

impl json::BodyGrammar for TestOrMockFile {
    fn block(&self, name: &str) -> Option<(usize, &dyn json::BodyGrammar)> {
        MOCK_FILE.block(name).or_else(|| TEST_FILE.block(name))
    }

    fn strings(&self, name: &str) -> Strings {
        TEST_FILE.strings(name)
    }
}
