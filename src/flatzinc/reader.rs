//! Builds a [`Program`] item by item, so that no syntax tree outlives its batch of items.

use super::fault::{Result, newlines, refuse};
use super::scope::Scope;
use super::signature::{Parameter, Signature};
use super::syntax::{self, Pair, Pairs, Rule, optional, required};
use super::{Argument, Call, Directives, Goal, Program, Strength, Type};

pub struct Reader<'a> {
    /// The text from the end of the last item that was accepted.
    pub rest: &'a str,
    /// The line on which the current item starts.
    pub line: u32,
    pub scope: Scope<'a>,
    pub program: Program,
    /// The variables so far, as [`MAX_VARIABLES`](super::limits::MAX_VARIABLES) counts them.
    pub variable_count: u64,
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str) -> Self {
        let program = Program {
            variables: Vec::new(),
            constraints: Vec::new(),
            outputs: Vec::new(),
            goal: Goal::Satisfy,
            annotations: Vec::new(),
            directives: Directives::default(),
        };
        Self { rest: text, line: 1, scope: Scope::for_text(text), program, variable_count: 0 }
    }

    pub fn read_items(&mut self) -> Result<'a, ()> {
        let mut previous = None;
        loop {
            let (batch, mut end) = (self.rest, 0);
            for item in syntax::first_items(batch)? {
                let (rule, span) = (item.as_rule(), item.as_span());
                let text = span.as_str();
                self.count_lines(&batch[end..span.start()]);
                match (previous, rule) {
                    (Some(Rule::solve), Rule::EOI) => return Ok(()),
                    (Some(Rule::solve), _) => refuse!(text, "nothing may follow the solve item"),
                    (None, Rule::EOI) => refuse!(text, "the file is empty"),
                    (_, Rule::EOI) => {
                        refuse!(text, "there is no solve item: the file may be truncated")
                    }
                    (_, Rule::constraint) => self.constraint(item.into_inner())?,
                    (_, Rule::declaration) => self.declaration(item.into_inner())?,
                    (_, Rule::solve) => self.solve(item.into_inner())?,
                    _ => {}
                }
                self.count_lines(text);
                (previous, end) = (Some(rule), span.end());
                self.rest = &batch[end..];
            }
        }
    }

    fn count_lines(&mut self, passed: &str) {
        self.line = self.line.saturating_add(newlines(passed).try_into().unwrap_or(u32::MAX));
    }

    fn constraint(&mut self, mut parts: Pairs<'a>) -> Result<'a, ()> {
        let name = required(&mut parts).as_str();
        let expressions = required(&mut parts).into_inner();

        let mut strength = Strength::Default;
        while let Some(annotation) = next_annotation(&mut parts)? {
            match annotation.as_str() {
                "domain" | "domain_propagation" => strength = Strength::Domain,
                "bounds" | "bounds_propagation" => strength = Strength::Bounds,
                _ => self.note_source(annotation),
            }
        }
        if name.starts_with("fzn_") {
            return self.directive(name, expressions);
        }
        let signature = signature(name, expressions.len())?;
        let arguments = self.arguments(name, &signature.parameters, expressions)?;
        if let Some(need) = signature.unmet_shape(&arguments) {
            refuse!(name, "`{name}` needs {need}");
        }
        self.post(signature, arguments.into(), strength);
        Ok(())
    }

    /// Takes as many expressions as there are parameters.
    pub fn arguments(
        &mut self,
        name: &'a str,
        parameters: &[Parameter],
        expressions: Pairs<'a>,
    ) -> Result<'a, Vec<Argument>> {
        let mut arguments = Vec::with_capacity(expressions.len());
        for (expression, parameter) in expressions.zip(parameters) {
            let text = expression.as_str();
            let typed = self.scope.value(expression)?;
            if !typed.fits(*parameter) {
                let number = arguments.len() + 1;
                refuse!(
                    text,
                    "argument {number} of `{name}` must be {parameter}, not `{text:.40}`"
                );
            }
            arguments.push(typed.argument);
        }
        Ok(arguments)
    }

    pub fn post(
        &mut self,
        signature: &'static Signature,
        arguments: Box<[Argument]>,
        strength: Strength,
    ) {
        self.program.constraints.push(Call {
            predicate: signature.predicate,
            reification: signature.reification,
            name: &signature.name,
            arguments,
            strength,
            line: self.line,
        });
    }

    fn solve(&mut self, mut parts: Pairs<'a>) -> Result<'a, ()> {
        while let Some(annotation) = next_annotation(&mut parts)? {
            self.program.annotations.push(self.scope.annotation(annotation)?);
        }
        let goal = required(&mut parts);
        let direction = match goal.as_rule() {
            Rule::minimize => Goal::Minimize,
            Rule::maximize => Goal::Maximize,
            _ => return Ok(()),
        };
        let expression = required(&mut goal.into_inner());
        let text = expression.as_str();
        let objective = self.scope.value(expression)?;
        if objective.is_array() || objective.kind == Some(Type::Set) {
            refuse!(text, "the objective `{text:.40}` is not a number");
        }
        self.program.goal = direction(objective.argument);
        Ok(())
    }
}

pub fn next_annotation<'a>(parts: &mut Pairs<'a>) -> Result<'a, Option<Pair<'a>>> {
    let annotation = optional(parts, Rule::call);
    annotation.iter().try_for_each(syntax::check_nesting)?;
    Ok(annotation)
}

fn signature(name: &str, arity: usize) -> Result<'_, &'static Signature> {
    let candidates = Signature::named(name);
    if let Some(signature) = candidates.iter().find(|found| found.parameters.len() == arity) {
        return Ok(signature);
    }
    if !candidates.is_empty() {
        let arities: Vec<_> =
            candidates.iter().map(|found| found.parameters.len().to_string()).collect();
        refuse!(name, "`{name}` takes {} arguments, not {arity}", arities.join(" or "));
    }
    refuse!(name, "unknown predicate `{name}`: was the model compiled for another solver?");
}
