//! What modules use that not every release has.

use itertools::Itertools;
use tfcond_eval::{Feature, Release, find_function, references};
use tfcond_syntax::{Expr, ExprKind, TextRange};

use crate::resolver::CallTree;
use crate::{Code, Location, Module, ModuleCall, Rule, Symbol, Target, range_through};

impl CallTree {
    pub(super) fn needs(&self) -> impl Iterator<Item = Feature> {
        self.modules.iter().flat_map(|module| module.needs())
    }

    pub(super) fn needs_beyond(&self, release: Release) -> Vec<Feature> {
        let mut lacking = Vec::new();
        for module in &self.modules {
            lacking.extend(module.needs().filter(|feature| !release.has(*feature)));
            // Unlike OpenTofu, Terraform wants the variables in a source to be `const`.
            if module.calls.values().any(ModuleCall::is_computed)
                && module.problems.iter().any(|it| it.code == Code::NotConstant)
            {
                lacking.push(Feature::VariablesInModuleSource);
            }
        }
        lacking
    }
}

impl Module {
    /// What it uses that not every release has.
    pub fn needs(&self) -> impl Iterator<Item = Feature> {
        let find = || {
            let features = self.all_features().map(|(feature, _)| feature);
            // For all but one function the name tells, so that no block has to be gone through.
            let names = self.files.iter().flat_map(|file| file.called_functions().sorted());
            let by_name =
                names.filter_map(need_by_name).filter(|it| *it != Feature::TemplateString);
            let by_call = of_functions(self, |it| it == Feature::TemplateString);
            features.chain(by_name).chain(by_call.into_iter().map(|(it, _)| it)).unique().collect()
        };
        self.needs.get_or_init(find).iter().copied()
    }

    /// The same, without what only its rules use.
    pub fn needs_outside_rules(&self) -> impl Iterator<Item = Feature> {
        let is_in_rule = |(feature, location): &(Feature, Location)| {
            matches!(feature, Feature::Validation | Feature::Conditions | Feature::Check)
                || self.rules.iter().any(|rule| rule.block.location().contains(location))
        };
        let uses = self.features.iter().cloned().chain(of_functions(self, |_| true));
        uses.filter(move |it| !is_in_rule(it)).map(|(feature, _)| feature)
    }

    /// What makes a release that lacks it refuse the module.
    pub(super) fn all_features(&self) -> impl Iterator<Item = (Feature, Location)> {
        let of_rules = self.rules.iter().flat_map(|rule| {
            let needs = rule.needs.get_or_init(|| self.needs_of_validation(rule)).iter();
            needs.map(|&(feature, range)| (feature, rule.block.site.locate(range)))
        });
        self.features.iter().cloned().chain(of_rules)
    }

    /// Empty for a rule of another kind.
    pub fn needs_of_validation(&self, rule: &Rule) -> Vec<(Feature, TextRange)> {
        let Symbol::Variable(index) = rule.owner else { return Vec::new() };
        let own = Target::Variable(&self.variables[index].name);
        let mut needs = Vec::new();
        let mut reads = rule.references();
        if let Some(other) =
            reads.find(|it| Target::parse(it.root, it.steps).is_ok_and(|(it, _)| it != own))
        {
            needs.push((Feature::CrossVariableValidation, range_through(other.expr, 1)));
        }
        if let Some(message) = rule.message().filter(|it| !references(it).is_empty()) {
            needs.push((Feature::ComputedErrorMessage, message.range));
        }
        needs
    }
}

/// What the function calls of `module` need. One that is never evaluated is no error, so these are
/// not among its `features`. Only the blocks in which some name has a wanted need are searched.
fn of_functions(module: &Module, is_wanted: fn(Feature) -> bool) -> Vec<(Feature, Location)> {
    let has_need = |name: &str| need_by_name(name).is_some_and(is_wanted);
    let blocks = module.files.iter().flat_map(|file| file.blocks_calling(has_need));
    let mut needs = Vec::new();
    for attribute in blocks.flat_map(|block| block.all_attributes()) {
        let features = attribute.value.descendants().into_iter().filter_map(need_of);
        needs.extend(features.map(|feature| (feature, attribute.value_location())));
    }
    needs
}

fn need_by_name(function: &str) -> Option<Feature> {
    if function.starts_with("provider::") {
        return Some(Feature::ProviderFunctions);
    }
    find_function(function)?.feature
}

fn need_of(expr: &Expr) -> Option<Feature> {
    let ExprKind::Call(call) = &expr.kind else { return None };
    match need_by_name(&call.name.text)? {
        Feature::TemplateString if !call.arguments.first().is_none_or(Expr::is_reference) => {
            Some(Feature::TemplateStringOfExpression)
        }
        feature => Some(feature),
    }
}
