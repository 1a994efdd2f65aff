//! A function as data.

use std::fmt;

use itertools::Itertools;
use tfcond_syntax::FunctionCall;
use tfcond_value::{Type, Value};

use super::{Arguments, CallError, CallResult};
use crate::evaluator::Evaluator;
use crate::{Error, Feature, Release};

/// Declares a family's `functions()`.
///
/// ```text
/// declare! {
///     /// One line of help.
///     name(first: string, rest: list(any) [VARIADIC UNKNOWN]) -> number = body, may_be_null();
/// }
/// ```
///
/// In brackets is what the parameter [`Accepts`]. The body is a `fn(&Arguments) -> CallResult`, or
/// after `=>` a function of the unevaluated call. What follows it are methods of [`Function`].
#[macro_export]
macro_rules! declare {
    ($(
        $(#[doc = $help:literal])+
        $name:ident($(
            $parameter:ident: $ty:ident $(($($element:tt)*))? $([$($accepts:ident)*])?
        ),*) -> $returns:ident $(($($returned_element:tt)*))?
        $(= $body:expr)? $(=> $lazy_body:expr)?
        $(, $option:ident($($setting:expr),*))*;
    )*) => {
        pub(super) fn functions() -> Vec<$crate::Function> {
            vec![$(
                $crate::declare!(@constructor $(eager $body)? $(lazy $lazy_body)?)(
                    stringify!($name),
                    concat!($($help),+),
                    vec![$($crate::Parameter {
                        name: stringify!($parameter),
                        ty: $crate::declare!(@type $ty $(($($element)*))?),
                        accepts: $crate::Accepts::empty() $($(| $crate::Accepts::$accepts)*)?,
                    }),*],
                    $crate::declare!(@type $returns $(($($returned_element)*))?),
                    $($body)? $($lazy_body)?
                )$(.$option($($setting),*))*
            ),*]
        }
    };
    (@constructor eager $body:expr) => { $crate::Function::eager };
    (@constructor lazy $body:expr) => { $crate::Function::lazy };
    (@type any) => { tfcond_value::Type::Dynamic };
    (@type bool) => { tfcond_value::Type::Bool };
    (@type number) => { tfcond_value::Type::Number };
    (@type string) => { tfcond_value::Type::String };
    (@type $collection:ident($($element:tt)*)) => {
        tfcond_value::Type::$collection($crate::declare!(@type $($element)*))
    };
}

pub struct Function {
    /// Without any `provider::` prefix.
    pub name: &'static str,
    pub help: &'static str,
    pub parameters: Vec<Parameter>,
    pub returns: Type,
    /// Set unless every release has the function.
    pub feature: Option<Feature>,
    /// The source of its provider, such as `hashicorp/assert`; `None` if it is built in.
    pub provider: Option<&'static str>,
    pub reads_files: bool,
    pub(super) body: Implementation,
    pub(super) result_type: Option<ResultType>,
    pub(super) may_be_null: bool,
}

#[derive(Debug)]
pub struct Parameter {
    pub name: &'static str,
    /// The argument is converted to this first.
    pub ty: Type,
    pub accepts: Accepts,
}

bitflags::bitflags! {
    /// What a parameter takes besides one known, non-null, unmarked value. Unknowns and nulls
    /// inside a collection always reach the body.
    #[derive(Debug, Clone, Copy, PartialEq, Eq)]
    pub struct Accepts: u8 {
        /// Otherwise null is an error.
        const NULL = 1;
        /// Otherwise an unknown makes the result unknown.
        const UNKNOWN = 1 << 1;
        /// Otherwise an untyped unknown, or a bare `null`, makes the result an untyped unknown.
        const UNTYPED = 1 << 2;
        /// Otherwise all the marks in the argument move to the result.
        const MARKED = 1 << 3;
        /// Any number of arguments, or none.
        const VARIADIC = 1 << 4;
        /// One argument, or none.
        const OPTIONAL = 1 << 5;
        /// The body looks for a value in it, and pays only for the parts that it has to look at.
        const SEARCHED = 1 << 6;
        /// Every value reaches the body as it is.
        const ANYTHING = Self::NULL.bits()
            | Self::UNKNOWN.bits()
            | Self::UNTYPED.bits()
            | Self::MARKED.bits();
    }
}

pub(super) enum Implementation {
    Eager(EagerBody),
    Lazy(LazyBody),
}

type EagerBody = fn(&Arguments<'_>) -> CallResult;
type LazyBody = for<'e> fn(&mut Evaluator<'e, '_>, &'e FunctionCall) -> Result<Value, Error>;
type ResultType = fn(&Arguments<'_>) -> Result<Type, CallError>;

impl Function {
    /// The body of a function that the [`Host`](crate::Host) computes.
    pub const BY_HOST: EagerBody = |it| it.scope.host().call(it.call.function_name(), it.values);

    pub fn eager(
        name: &'static str,
        help: &'static str,
        parameters: Vec<Parameter>,
        returns: Type,
        body: EagerBody,
    ) -> Function {
        Function::new(name, help, parameters, returns, Implementation::Eager(body))
    }

    pub(super) fn lazy(
        name: &'static str,
        help: &'static str,
        parameters: Vec<Parameter>,
        returns: Type,
        body: LazyBody,
    ) -> Function {
        Function::new(name, help, parameters, returns, Implementation::Lazy(body))
    }

    fn new(
        name: &'static str,
        help: &'static str,
        parameters: Vec<Parameter>,
        returns: Type,
        body: Implementation,
    ) -> Function {
        Function {
            name,
            help: help.trim(),
            parameters,
            returns,
            feature: None,
            provider: None,
            reads_files: false,
            body,
            result_type: None,
            may_be_null: false,
        }
    }

    pub(super) fn needs(self, feature: Feature) -> Function {
        Function { feature: Some(feature), ..self }
    }

    pub(super) fn reads_files(self) -> Function {
        Function { reads_files: true, ..self }
    }

    /// Terraform assumes nothing about the unknown result of a provider's function.
    pub(super) fn provided_by(self, source: &'static str) -> Function {
        Function { provider: Some(source), may_be_null: true, ..self }
    }

    /// Finds the type of the result, or an error, when an unknown keeps the body from running.
    pub(super) fn typed_by(self, result_type: ResultType) -> Function {
        Function { result_type: Some(result_type), ..self }
    }

    /// An unknown result is not known to be non-null.
    pub fn may_be_null(self) -> Function {
        Function { may_be_null: true, ..self }
    }

    pub fn is_in(&self, release: Release) -> bool {
        self.feature.is_none_or(|feature| release.has(feature))
    }

    /// The least and the greatest number of arguments.
    pub fn arity(&self) -> (usize, usize) {
        let count = self.parameters.len();
        let counted = |what| self.parameters.iter().filter(|it| it.accepts.contains(what)).count();
        match counted(Accepts::VARIADIC) {
            0 => (count - counted(Accepts::OPTIONAL), count),
            _ => (count - 1, usize::MAX),
        }
    }

    /// The parameter that takes the argument at `index`.
    pub fn parameter(&self, index: usize) -> Option<&Parameter> {
        let variadic = self.parameters.last().filter(|it| it.accepts.contains(Accepts::VARIADIC));
        self.parameters.get(index).or(variadic)
    }

    /// Such as `max(numbers: number...) -> number`.
    pub fn signature(&self) -> String {
        format!("{}({}) -> {}", self.name, self.parameters.iter().format(", "), self.returns)
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.signature())
    }
}

impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let optional = if self.accepts.contains(Accepts::OPTIONAL) { "?" } else { "" };
        let variadic = if self.accepts.contains(Accepts::VARIADIC) { "..." } else { "" };
        write!(f, "{}{optional}: {}{variadic}", self.name, self.ty)
    }
}
