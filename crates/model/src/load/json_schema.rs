//! Which names are blocks in the JSON syntax, and how their strings are read.

use tfcond_syntax::json::{self, Strings};

use crate::Role;
use crate::module::language::CONFIGURATION;
use crate::module::test_language::{MOCK_FILE, TEST_FILE};

pub(crate) fn of(role: Role) -> &'static dyn json::BodyGrammar {
    match role {
        Role::Configuration => &CONFIGURATION,
        Role::Wrapper => &WrapperBody { depth: 0 },
        Role::Test => &TestOrMockFile,
        Role::Variables | Role::Data => &Strings::Literal,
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

/// A body in `terragrunt.hcl.json`, inside this many blocks.
struct WrapperBody {
    depth: usize,
}

impl json::BodyGrammar for WrapperBody {
    fn block(&self, name: &str) -> Option<(usize, &dyn json::BodyGrammar)> {
        match (self.depth, name) {
            (0, "catalog" | "engine" | "errors" | "locals") => Some((0, &Strings::Template)),
            (0, "dependencies" | "exclude" | "remote_state" | "terraform") => {
                Some((0, &WrapperBody { depth: 1 }))
            }
            (0, "include") => Some((1, &IncludeBody)),
            (0, "dependency" | "feature" | "generate") | (1, "extra_arguments") => {
                Some((1, &Strings::Template))
            }
            _ => None,
        }
    }

    fn strings(&self, _: &str) -> Strings {
        Strings::Template
    }
}

struct IncludeBody;

impl json::BodyGrammar for IncludeBody {
    fn block(&self, _: &str) -> Option<(usize, &dyn json::BodyGrammar)> {
        None
    }

    fn strings(&self, _: &str) -> Strings {
        Strings::Template
    }

    fn telltale(&self) -> Option<&str> {
        Some("path")
    }
}
