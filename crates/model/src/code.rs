//! Every kind of diagnostic, declared once.

use serde::Deserialize;

/// Ordered from the gravest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    Info,
    Hint,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Info => "info",
            Severity::Hint => "hint",
        }
    }
}

macro_rules! codes {
    ($($variant:ident = $name:literal, $severity:ident;)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
        pub enum Code {
            $(#[serde(rename = $name)] $variant,)*
        }

        impl Code {
            pub const ALL: &[Code] = &[$(Code::$variant,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Code::$variant => $name,)*
                }
            }

            /// The severity that it has unless its context or `tfcond.toml` says otherwise.
            pub fn severity(self) -> Severity {
                match self {
                    $(Code::$variant => Severity::$severity,)*
                }
            }

            /// Markdown, with a bad and a good example that the tests run.
            pub fn explanation(self) -> &'static str {
                match self {
                    $(Code::$variant => include_str!(concat!("../codes/", $name, ".md")),)*
                }
            }
        }
    };
}

codes! {
    ValidationFailed = "validation-failed", Error;
    PreconditionFailed = "precondition-failed", Error;
    PostconditionFailed = "postcondition-failed", Error;
    AssertionFailed = "assertion-failed", Error;
    ExpectedFailureMissing = "expected-failure-missing", Error;
    ConditionError = "condition-error", Error;
    SelfInPrecondition = "self-in-precondition", Error;
    ValidationCycle = "validation-cycle", Error;
    ConditionCanCrash = "condition-can-crash", Warning;
    ImpossiblePath = "impossible-path", Warning;
    ConditionNeverFails = "condition-never-fails", Warning;
    ConditionNeverPasses = "condition-never-passes", Warning;
    IneffectiveTest = "ineffective-test", Warning;
    MistypedChoice = "mistyped-choice", Warning;
    RedundantRule = "redundant-rule", Hint;
    ConditionContradictsMessage = "condition-contradicts-message", Warning;
    PatternTooLoose = "pattern-too-loose", Warning;
    DefaultRefused = "default-refused", Warning;
    WrongUnsetTest = "wrong-unset-test", Warning;
    WrongVariable = "wrong-variable", Warning;
    ImplicationAsAnd = "implication-as-and", Warning;
    ChildRefusesValue = "child-refuses-value", Warning;
    RequiresNewerVersion = "requires-newer-version", Warning;
    OutdatedAssertProvider = "outdated-assert-provider", Warning;
    InvalidValue = "invalid-value", Error;
    InvalidRootOutput = "invalid-root-output", Error;
    UndeclaredInput = "undeclared-input", Error;
    MissingInput = "missing-input", Error;
    DroppedAttribute = "dropped-attribute", Warning;
    SyntaxError = "syntax-error", Error;
    InvalidDeclaration = "invalid-declaration", Error;
    InvalidReference = "invalid-reference", Error;
    ReferenceCycle = "reference-cycle", Error;
    NotConstant = "not-constant", Error;
    EvaluationError = "evaluation-error", Error;
    UnreadableSource = "unreadable-source", Error;
    InvalidSetting = "invalid-setting", Error;
    UnusedSetting = "unused-setting", Warning;
    ModuleNotInstalled = "module-not-installed", Hint;
    VarFileUnused = "var-file-unused", Hint;
    InputsFromAnotherTool = "inputs-from-another-tool", Hint;
    LimitExceeded = "limit-exceeded", Error;
}
