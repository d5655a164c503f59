//! A model as text, for people. Variables are `x1`, `x2` and so on, by their ids.

use std::fmt::{self, Display, Formatter};

use clap::ValueEnum;

use super::constraint::{list, sum};
use super::{Model, Recovery};

impl Display for Model {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let mut aliases = vec![Vec::new(); self.domains.len()];
        for (name, source) in self.names.iter().zip(&self.sources) {
            aliases[source.variable.index()].push(format!("{name} = {source}"));
        }
        for (index, (domain, aliases)) in self.domains.iter().zip(aliases).enumerate().skip(1) {
            let comment = if aliases.is_empty() { "" } else { "  % " };
            writeln!(out, "variable x{index} in {domain}{comment}{}", aliases.join(", "))?;
        }
        for (constraint, origin) in self.constraints.with_origins() {
            let comment = self.place_of(origin).map(|place| format!("  % {place}"));
            writeln!(out, "constraint {constraint}{}", comment.unwrap_or_default())?;
        }
        for Recovery { source, multiplies, terms, constant } in &self.recoveries {
            let factors = || terms.iter().map(|&term| format!("({})", sum(&[term])));
            let rest = if *multiplies { factors().collect() } else { sum(terms).to_string() };
            writeln!(out, "recover {} = {constant} + {rest}", self.names[*source])?;
        }
        for phase in &self.search.phases {
            let (variables, values) = (name(phase.variable_order), name(phase.value_order));
            writeln!(out, "search {variables}, {values}: {}", list(&phase.items))?;
        }
        match self.objective {
            Some(objective) if objective.negated => writeln!(out, "minimize {}", -objective),
            Some(objective) => writeln!(out, "maximize {objective}"),
            None => writeln!(out, "satisfy"),
        }
    }
}

fn name(choice: impl ValueEnum) -> String {
    choice.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}
