//! Changes what a model says, but keeps it well-typed, so that it gets past the reader.

use fastrand::Rng;

use crate::flatzinc::signature::{Parameter, Signature};
use crate::flatzinc::{Argument, Program, Type, parse};
use crate::tests::harness::{list, pick};

/// Powers of two at which a stage changes its ways: a bitmap's width, a word's, and the limits.
const EDGES: &[u32] = &[0, 1, 5, 6, 11, 16, 29, 30, 31, 32, 40, 58, 59, 60, 61, 62, 63];
const LONGEST_ARRAY: usize = 6;
const MOST_CHANGES: usize = 6;

/// Each `@` stands for an array of variables, and each `#` for a number.
const SEARCHES: &[&str] = &[
    "int_search(@,dom_w_deg,indomain_median)",
    "bool_search(@,smallest,indomain_middle,complete)",
    "set_search(@,first_fail,outdomain_median)",
    "int_search([],#,@)",
    "seq_search([seq_search([]),int_search(@,max_regret,indomain_split),@])",
    "warm_start(@,[#,#,#])",
    "warm_start_array([warm_start(@,[#..#,{}]),warm_start(@,@)])",
    "relax_and_reconstruct(@,#)",
    "relax_and_reconstruct(@,#,[#,#])",
    "restart_luby(#)",
    "restart_geometric(1e308,#)",
];

struct Call {
    signature: &'static Signature,
    /// A scalar is a list of one.
    arguments: Vec<Vec<String>>,
    annotation: &'static str,
}

struct Draft<'a> {
    random: &'a mut Rng,
    program: &'a Program,
    declarations: Vec<String>,
    calls: Vec<Call>,
    solve: String,
}

/// `source` has an item on each line.
pub fn distorted(source: &str, random: &mut Rng) -> String {
    let program = &parse("source", source).expect("a generated model");
    let (declarations, solve) = source.trim_end().rsplit_once('\n').unwrap_or(("", source));
    let declarations = declarations.lines().filter(|line| !line.starts_with("constraint"));
    let calls = program.constraints.iter().map(|call| {
        let mut signatures = Signature::named(call.name).iter();
        let signature = signatures.find(|found| found.parameters.len() == call.arguments.len());
        let signature = signature.expect("the call was read");
        let arguments = signature.parameters.iter().zip(&call.arguments);
        let arguments = arguments.map(|(parameter, item)| spell(program, parameter.kind, item));
        Call { signature, arguments: arguments.collect(), annotation: "" }
    });
    let (declarations, calls) = (declarations.map(Into::into).collect(), calls.collect());
    let mut draft = Draft { random, program, declarations, calls, solve: solve.into() };
    // Otherwise most models would be refuted at once, and never get as far as an image.
    if draft.random.bool() {
        draft.calls.retain(|_| draft.random.bool());
    }
    if draft.random.u8(..4) == 0 {
        (0..draft.declarations.len()).for_each(|line| draft.change_domain(line));
    }
    for _ in 0..draft.random.usize(1..=MOST_CHANGES) {
        draft.change();
    }
    draft.text()
}

fn spell(program: &Program, kind: Type, argument: &Argument) -> Vec<String> {
    vec![match argument {
        Argument::Array(items) => {
            return items.iter().flat_map(|item| spell(program, kind, item)).collect();
        }
        Argument::Variable(id) => program.variables[id.0 as usize].name.to_string(),
        Argument::Int(value) if kind == Type::Bool => (*value == 1).to_string(),
        Argument::Int(value) => value.to_string(),
        Argument::Float(value) => format!("{value:?}"),
        Argument::Set(set) if set.is_empty() => "{}".to_owned(),
        Argument::Set(set) => {
            let ranges = set.ranges().iter().map(|(low, high)| format!("{low}..{high}"));
            ranges.collect::<Vec<_>>().join(" union ")
        }
    }]
}

impl Draft<'_> {
    fn change(&mut self) {
        match self.random.u8(..10) {
            0 | 1 if !self.declarations.is_empty() => {
                let line = self.random.usize(..self.declarations.len());
                self.change_domain(line);
            }
            2 => self.change_goal(),
            3..=7 if !self.calls.is_empty() => {
                let mut call = self.calls.remove(self.random.usize(..self.calls.len()));
                self.change_call(&mut call);
                self.calls.push(call);
            }
            _ => self.add_call(),
        }
    }

    fn change_domain(&mut self, line: usize) {
        let declaration = self.declarations[line].clone();
        let Some((old, rest)) =
            declaration.strip_prefix("var ").and_then(|rest| rest.split_once(':'))
        else {
            return;
        };
        let domain = match old {
            "bool" => return,
            _ if old.starts_with("set") => format!("set of {}", self.narrow_set()),
            _ if self.random.u8(..3) == 0 => "int".to_owned(),
            _ => self.set(),
        };
        self.declarations[line] = format!("var {domain}:{rest}");
    }

    fn change_goal(&mut self) {
        let mut search = String::new();
        for character in pick(self.random, SEARCHES).chars() {
            match character {
                '#' => search += &self.integer().to_string(),
                '@' => {
                    let kind = pick(self.random, &[Type::Int, Type::Int, Type::Bool, Type::Set]);
                    let length = self.random.usize(..=LONGEST_ARRAY);
                    let parameter = Parameter { kind, array: true, constant: false };
                    search += &format!("[{}]", list((0..length).map(|_| self.item(parameter))));
                }
                _ => search.push(character),
            }
        }
        let objective = self.item(Parameter { kind: Type::Int, array: false, constant: false });
        let goal = match pick(self.random, &["satisfy", "minimize", "maximize"]) {
            "satisfy" => "satisfy".to_owned(),
            direction => format!("{direction} {objective}"),
        };
        self.solve = format!("solve :: {search} {goal};");
    }

    fn change_call(&mut self, call: &mut Call) {
        let parameters = &call.signature.parameters;
        let here = self.random.usize(..parameters.len());
        match self.random.u8(..8) {
            0 => {
                let alike =
                    (0..parameters.len()).filter(|&there| parameters[there] == parameters[here]);
                call.arguments.swap(here, pick(self.random, &alike.collect::<Vec<_>>()));
            }
            1 => {
                let arrays = parameters.iter().zip(&mut call.arguments);
                arrays
                    .filter(|(parameter, _)| parameter.array)
                    .for_each(|(_, items)| items.clear());
            }
            2 => {
                let alike = Signature::all().iter().filter(|other| other.parameters == *parameters);
                call.signature = pick(self.random, &alike.collect::<Vec<_>>());
            }
            3 => call.annotation = pick(self.random, &[" :: domain", " :: bounds"]),
            _ => {
                if let Some(item) = self.random.choice(&mut call.arguments[here]) {
                    *item = self.item(parameters[here]);
                }
            }
        }
    }

    fn add_call(&mut self) {
        let signature = self.random.choice(Signature::all()).expect("there are predicates");
        let length = self.random.usize(..=LONGEST_ARRAY);
        let arguments = signature.parameters.iter().map(|&parameter| {
            (0..if parameter.array { length } else { 1 }).map(|_| self.item(parameter)).collect()
        });
        let arguments = arguments.collect();
        let annotation = pick(self.random, &["", "", " :: domain"]);
        self.calls.push(Call { signature, arguments, annotation });
    }

    fn item(&mut self, parameter: Parameter) -> String {
        let variables = self.program.variables.iter().filter(|known| known.kind == parameter.kind);
        match (self.random.choice(variables.collect::<Vec<_>>()), parameter.kind) {
            (Some(variable), _) if !parameter.constant && self.random.u8(..4) > 0 => {
                variable.name.to_string()
            }
            (_, Type::Bool) => self.random.bool().to_string(),
            (_, Type::Int) => self.integer().to_string(),
            (_, Type::Float) => format!(
                "{:?}",
                self.integer() as f64 / pick(self.random, &[1.0, 3.0, 1e-290, 1e300])
            ),
            (_, Type::Set) => self.set(),
        }
    }

    fn integer(&mut self) -> i64 {
        let edge = if self.random.bool() { 1_i128 << pick(self.random, EDGES) } else { 0 };
        let value = pick(self.random, &[edge, edge, -edge]) + self.random.i128(-2..=2);
        value.clamp(i64::MIN.into(), i64::MAX.into()) as i64
    }

    fn set(&mut self) -> String {
        let (first, second) = (self.integer(), self.integer());
        let (low, high) = (first.min(second), first.max(second));
        match self.random.u8(..8) {
            0 => self.narrow_set(),
            1 => format!("-infinity..{high}"),
            2 => format!("{low}..infinity"),
            3 => format!("-infinity..{low} union {high}..infinity"),
            4 => format!("{}..{high}", high.saturating_neg().min(0)),
            _ => format!("{low}..{high}"),
        }
    }

    /// Few enough values for a set variable's universe.
    fn narrow_set(&mut self) -> String {
        let start = self.integer();
        match self.random.u8(..8) {
            0 => "{}".to_owned(),
            1..4 => format!("{start}..{}", start.saturating_add(self.random.i64(-1..40))),
            _ => format!("{{{start},{},{}}}", self.integer(), self.integer()),
        }
    }

    fn text(self) -> String {
        let calls = self.calls.iter().map(|Call { signature, arguments, annotation }| {
            let arguments = signature.parameters.iter().zip(arguments).map(|(parameter, items)| {
                if parameter.array { format!("[{}]", list(items)) } else { list(items) }
            });
            format!("constraint {}({}){annotation};", signature.name, list(arguments))
        });
        let lines = self.declarations.into_iter().chain(calls).chain([self.solve]);
        lines.collect::<Vec<_>>().join("\n")
    }
}
