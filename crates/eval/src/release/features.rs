//! What changed when: the first release of Terraform, and of OpenTofu, with each feature.

use super::{Dialect, Version};

macro_rules! features {
    ($($feature:ident: $name:literal, $terraform:expr, $opentofu:expr;)*) => {
        /// Something that not every release has.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub enum Feature {
            $(#[doc = $name] $feature),*
        }

        impl Feature {
            pub const ALL: &[Feature] = &[$(Feature::$feature),*];

            /// Fit to begin a sentence.
            pub fn name(self) -> &'static str {
                match self {
                    $(Feature::$feature => $name),*
                }
            }

            /// The first version of `dialect` that has it.
            pub fn since(self, dialect: Dialect) -> Option<Version> {
                match (self, dialect) {
                    $(
                        (Feature::$feature, Dialect::Terraform) => $terraform,
                        (Feature::$feature, Dialect::OpenTofu) => $opentofu,
                    )*
                }
            }
        }
    };
}

const NEVER: Option<Version> = None;

const fn v(major: u32, minor: u32) -> Option<Version> {
    Some(Version(major, minor, 0))
}

// OpenTofu began at 1.6. What only an alpha build accepts counts as in no release.
features! {
    // Blocks and arguments.
    Validation: "A validation block", v(0, 13), v(1, 6);
    ModuleRepetition: "count, for_each or depends_on in a module block", v(0, 13), v(1, 6);
    SensitiveVariable: "A sensitive variable", v(0, 14), v(1, 6);
    Nullable: "The nullable argument", v(1, 1), v(1, 6);
    Moved: "A moved block", v(1, 1), v(1, 6);
    Cloud: "A cloud block", v(1, 1), v(1, 6);
    Conditions: "A precondition or postcondition", v(1, 2), v(1, 6);
    ComputedErrorMessage: "An error message that reads a value", v(1, 2), v(1, 6);
    ReplaceTriggeredBy: "The replace_triggered_by argument", v(1, 2), v(1, 6);
    OptionalAttributes: "optional() in a type", v(1, 3), v(1, 6);
    TerraformData: "The resource type terraform_data", v(1, 4), v(1, 6);
    Check: "A check block", v(1, 5), v(1, 6);
    Import: "An import block", v(1, 5), v(1, 6);
    ImportForEach: "for_each in an import block", v(1, 7), v(1, 7);
    Removed: "A removed block", v(1, 7), v(1, 7);
    RemovedLifecycle: "A lifecycle block in a removed block", v(1, 7), v(1, 10);
    RemovedProvisioner: "A provisioner in a removed block", v(1, 9), v(1, 10);
    RemovedConnection: "A connection block in a removed block", v(1, 9), NEVER;
    CrossVariableValidation: "A validation that reads more than its own variable", v(1, 9), v(1, 9);
    EphemeralValue: "An ephemeral variable or output", v(1, 10), v(1, 11);
    EphemeralResource: "An ephemeral block", v(1, 10), v(1, 11);
    Applying: "terraform.applying", v(1, 10), v(1, 11);
    ImportIdentity: "identity in an import block", v(1, 12), v(1, 12);
    Action: "An action or action_trigger block", v(1, 14), NEVER;
    Const: "The const argument", v(1, 15), v(1, 12);
    Deprecated: "The deprecated argument", v(1, 15), v(1, 10);
    IgnoreNestedDeprecations: "The ignore_nested_deprecations argument", v(1, 15), NEVER;
    OutputType: "The type argument of an output", v(1, 15), NEVER;
    VariablesInModuleSource: "A module source or version that reads a value", v(1, 15), v(1, 8);
    LifecycleDestroy: "destroy in a resource's lifecycle block", v(1, 16), v(1, 12);
    ImportInChildModule: "An import block in a child module", v(1, 16), NEVER;
    ActionOnFailure: "on_failure in an action_trigger block", v(1, 16), NEVER;
    TerraformDataStore: "The store block of terraform_data", v(1, 16), NEVER;
    StateStore: "A state_store block", NEVER, NEVER;
    Encryption: "An encryption block", NEVER, v(1, 7);
    VariablesInBackend: "A backend block that reads a value", NEVER, v(1, 8);
    TofuObject: "tofu.workspace or tofu.applying", NEVER, v(1, 9);
    ProviderForEach: "for_each in a provider block", NEVER, v(1, 9);
    Enabled: "enabled in a lifecycle block", NEVER, v(1, 11);
    ComputedPreventDestroy: "A prevent_destroy that reads a value", NEVER, v(1, 12);
    Language: "A language block", NEVER, v(1, 12);

    // Test files.
    TestMocks: "A mock_provider or override block", v(1, 7), v(1, 8);
    TestMockSource: "source in a mock_provider block", v(1, 7), NEVER;
    TestOverrideInMock: "An override block in a mock_provider block", v(1, 7), v(1, 9);
    TestOverrideOfInstance: "An override of one resource instance", v(1, 7), v(1, 13);
    TestOverrideOfModuleInstance: "An override of one module instance", v(1, 7), NEVER;
    TestRunsInAssertions: "An assertion that reads an earlier run", v(1, 6), NEVER;
    TestSurvivesMissingFailure: "Going on after an apply that lacks its expected failure", v(1, 12), NEVER;
    TestRefusesUnreached: "Refusing a test's reference to what the plan did not reach", v(1, 14), NEVER;
    TestEphemeralDefaults: "The default of an ephemeral variable in a run that applies", v(1, 16), v(1, 11);
    TestOverrideDuring: "The override_during argument", v(1, 11), NEVER;
    TestStateKey: "The state_key argument", v(1, 11), NEVER;
    TestParallel: "A test block or the parallel argument", v(1, 12), NEVER;
    TestVariableBlocks: "A variable block in a test file", v(1, 13), NEVER;
    TestFileVariableReferences: "A test file's top-level variable that reads a run or its neighbour", v(1, 13), NEVER;
    TestMockFunctions: "A function call in a mock or override", v(1, 15), NEVER;
    TestMockForEach: "for_each in a mock_provider block", NEVER, v(1, 11);
    TestRefusesMockOfArgument: "Refusing a mock value for an argument", NEVER, v(1, 9);

    // Functions.
    Sum: "The function sum", v(0, 13), v(1, 6);
    AllTrue: "The function alltrue or anytrue", v(0, 14), v(1, 6);
    TextEncoding: "The function textencodebase64 or textdecodebase64", v(0, 14), v(1, 6);
    One: "The function one", v(0, 15), v(1, 6);
    NoListOrMap: "The removal of the functions list and map", v(0, 15), v(1, 6);
    StartsWith: "The function startswith or endswith", v(1, 3), v(1, 6);
    TimeCmp: "The function timecmp", v(1, 3), v(1, 6);
    StrContains: "The function strcontains", v(1, 5), v(1, 6);
    PlanTimestamp: "The function plantimestamp", v(1, 5), v(1, 6);
    IsSensitive: "The function issensitive", v(1, 8), v(1, 7);
    TemplateString: "The function templatestring", v(1, 9), v(1, 7);
    EphemeralAsNull: "The function ephemeralasnull", v(1, 10), v(1, 11);
    Convert: "The function convert", v(1, 15), v(1, 13);
    CidrContains: "The function cidrcontains", NEVER, v(1, 7);
    Base64Gunzip: "The function base64gunzip", NEVER, v(1, 7);
    UrlDecode: "The function urldecode", NEVER, v(1, 7);
    Assumptions: "A function whose name starts with assume", NEVER, v(1, 13);
    BuiltInProviderFunctions: "A function of the provider terraform", v(1, 8), v(1, 10);
    ProviderFunctions: "A function name with ::", v(1, 8), v(1, 7);

    // Evaluation.
    NonsensitiveOfPlain: "nonsensitive of a value that is not sensitive", v(1, 7), v(1, 7);
    NegativeElement: "A negative index in element", v(1, 10), v(1, 10);
    NegativeTupleElement: "A negative index into a tuple in element", v(1, 12), v(1, 10);
    FormatNull: "A known result of format or formatlist for a bare null", v(1, 12), v(1, 10);
    ShortCircuit: "A guard by || or &&", v(1, 12), v(1, 10);
    ContainsNull: "Looking for null with contains", v(1, 16), v(1, 13);
    MergeNulls: "merge of nothing but null objects", v(1, 16), v(1, 13);
    NestedTemplates: "A template that renders another", NEVER, v(1, 7);
    TemplateStringOfExpression: "templatestring of more than a reference", NEVER, v(1, 7);
    PlainNullComparison: "A plain result of == null, whatever is sensitive inside", NEVER, v(1, 12);
    YamlMergeSequence: "A sequence after << in yamldecode", NEVER, v(1, 12);
    WideSubnets: "More than 32 bits in cidrsubnets", NEVER, v(1, 13);
}
