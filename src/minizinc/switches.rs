//! Rewrites a model so that each of its constraints has a switch: `c` becomes `switch -> c`.
//!
//! The compiler lets every constraint shape the others. It folds some into domains, merges equal
//! variables, simplifies by what it knows to be true, and stops at a contradiction. It can do none of
//! that with one that may be off, so any set of switches means just what those constraints do.
//!
//! A loop's body gets a switch for each round. No line break is added, so the compiler's messages
//! keep their lines.

use std::ops::Range;

use super::tokens::{Token, extent, position};

const AND: &[&str] = &["/\\", "∧"];
const IMPLIES: &[&str] = &["->", "→"];
/// The operators that bind less tightly than `/\`, and those among them that `->` cannot follow.
const LOOSER_THAN_AND: &[&str] = &["\\/", "∨", "xor", "->", "→", "<-", "←", "<->", "↔", "⟷"];
const RIVALS_OF_IMPLIES: &[&str] = &["<-", "←", "<->", "↔", "⟷"];
/// Predicates that hold when their one argument does.
const TRANSPARENT: &[&str] =
    &["redundant_constraint", "implied_constraint", "symmetry_breaking_constraint"];
const QUOTIENTS: &[&str] = &["div", "mod", "/"];
const ASSUME: &str = "assume";

/// The characters of a constraint that are quoted.
const LONGEST_QUOTE: usize = 100;

/// A piece of a model that has a switch, or one for each round of its loops.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Site {
    pub file: String,
    pub line: usize,
    /// Its text on one line, perhaps cut short.
    pub quote: String,
    /// Whether it is the definition of a variable, which must lie in its declared domain.
    pub is_definition: bool,
}

/// How far constraints are divided. A loop's range and a `let`'s parameters lie outside the
/// switches of their body, so if they are undefined, they are false whatever is switched off.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Division {
    /// Where that would fail the whole model, and so be seen, every loop is divided.
    #[default]
    Fine,
    /// A loop or a `let` that may be undefined stays whole.
    Wary,
}

/// What holds around an expression.
#[derive(Clone, Default)]
struct Surroundings<'a> {
    /// The string expression that names it.
    name: Option<&'a str>,
    indices: Vec<&'a str>,
    division: Division,
}

impl Surroundings<'_> {
    /// Whether these tokens may stand outside the switches.
    fn trusts(&self, tokens: &[Token]) -> bool {
        let may_be_undefined = |token: &Token| !token.inner.is_empty() || token.is(QUOTIENTS);
        self.division == Division::Fine || !tokens.iter().any(may_be_undefined)
    }
}

/// An expression that is to get a switch.
type Leaf<'a, 't> = (&'t [Token<'a>], Surroundings<'a>);

/// A file with its switches.
pub struct Rewritten {
    pub text: String,
    /// The files that it includes, as it spells them.
    pub includes: Vec<String>,
}

/// Appends the file's sites to `sites`. Their positions there are the switches' numbers.
pub fn rewrite(
    file: &str,
    text: &str,
    division: Division,
    sites: &mut Vec<Site>,
) -> Option<Rewritten> {
    let tokens = Token::all_in(text)?;
    let line_ends = text.match_indices('\n').map(|(offset, _)| offset).collect();
    let mut editor = Editor { file, text, division, line_ends, sites, edits: Vec::new() };
    let mut includes = Vec::new();
    for item in tokens.split(|token| token.is(&[";"])) {
        match item {
            [first, path] if first.is(&["include"]) => {
                includes.push(path.text.trim_matches('"').replace("\\\\", "\\"));
            }
            [first, rest @ ..] if first.is(&["constraint"]) => editor.constraint(rest),
            [first, ..] if first.is(&["var", "array"]) => _ = editor.definition(item),
            _ => {}
        }
    }
    Some(Rewritten { text: editor.finish(), includes })
}

struct Editor<'a> {
    file: &'a str,
    text: &'a str,
    division: Division,
    line_ends: Vec<usize>,
    sites: &'a mut Vec<Site>,
    /// Bytes and their replacements.
    edits: Vec<(Range<usize>, String)>,
}

impl<'a> Editor<'a> {
    fn constraint(&mut self, tokens: &[Token<'a>]) {
        let (name, expression) = match tokens {
            [mark, name, rest @ ..] if mark.is(&["::"]) => (Some(name.text), rest),
            _ => (None, tokens),
        };
        self.demand_assumptions(expression);
        let around = Surroundings { name, indices: Vec::new(), division: self.division };
        for (leaf, surroundings) in leaves(expression, &around) {
            let Some(span) = extent(leaf) else { continue };
            let switch = self.switch(leaf, &surroundings, false);
            // The `forall` makes an absent Boolean true, as it is in a constraint.
            self.edits.push((span.start..span.start, format!("({switch} -> forall([(")));
            self.edits.push((span.end..span.end, ")]))".into()));
        }
    }

    /// An assumption cannot be switched off, but the constraint that it stands for can.
    fn demand_assumptions(&mut self, tokens: &[Token]) {
        for (token, next) in tokens.iter().zip(tokens.iter().skip(1)) {
            if token.is(&[ASSUME]) && next.opens('(') {
                self.edits.push((token.span.clone(), "forall".into()));
            }
        }
        tokens.iter().for_each(|token| self.demand_assumptions(&token.inner));
    }

    /// `var 0..9: x = e` is a constraint on `e`, and becomes one. `None` for other declarations.
    fn definition(&mut self, item: &[Token<'a>]) -> Option<()> {
        let (colon, equals) = (position(item, &[":"])?, position(item, &["=", "=="])?);
        let (kind, name, value) = (&item[..colon], item.get(colon + 1)?.text, &item[equals + 1..]);
        let has = |tokens: &[Token], words| tokens.iter().any(|token| token.holds_anywhere(words));
        // These have no domain to break, or take their shape or bounds from the value.
        let needs_value = &["int", "bool", "float", "set", "opt", "tuple", "record", "_"];
        let is_function = item.get(colon + 2)?.opens('(');
        if !has(kind, &["var"]) || is_function || has(kind, needs_value) || has(value, &["_"]) {
            return None;
        }
        let end = extent(value)?.end;
        let switch = self.switch(item, &Surroundings::default(), true);
        let flat = if item[0].is(&["array"]) { "array1d" } else { "" };
        let opening = format!("; constraint {switch} -> {flat}({name}) = {flat}(");
        self.edits.extend([(item[equals].span.clone(), opening), (end..end, ")".into())]);
        Some(())
    }

    /// Adds a site, and returns the expression for its switch.
    fn switch(&mut self, tokens: &[Token], around: &Surroundings, is_definition: bool) -> String {
        let number = self.sites.len();
        self.sites.push(Site {
            file: self.file.into(),
            line: 1 + self.line_ends.partition_point(|&end| end < tokens[0].span.start),
            quote: quote(tokens),
            is_definition,
        });
        // A loop over variables has nothing to show, so its rounds share a switch.
        let shown = around.indices.iter().map(|index| {
            let label = index.replace(['\\', '"', '|'], "");
            format!(r#"if is_fixed({index}) then ", {label} = " ++ show({index}) else "" endif, "#)
        });
        let (indices, name) = (shown.collect::<String>(), around.name.unwrap_or("\"\""));
        format!(r#"pharos_switch(concat(["{number}|", {indices}"|", {name}]))"#)
    }

    fn finish(mut self) -> String {
        self.edits.sort_by_key(|(span, _)| (span.start, span.end));
        let (mut text, mut copied) = (String::new(), 0);
        for (span, replacement) in &self.edits {
            text.extend([&self.text[copied..span.start], replacement]);
            copied = span.end;
        }
        text + &self.text[copied..]
    }
}

/// The pieces that get a switch each: the whole, unless it has loops or names inside.
fn leaves<'a, 't>(tokens: &'t [Token<'a>], around: &Surroundings<'a>) -> Vec<Leaf<'a, 't>> {
    let pieces = split(tokens, around).unwrap_or_default();
    let is_finer = |(_, own): &Leaf| own.indices != around.indices || own.name != around.name;
    if pieces.iter().any(is_finer) { pieces } else { vec![(tokens, around.clone())] }
}

/// Pieces that are all in a positive context, and with which the whole is true if they all are.
fn split<'a, 't>(tokens: &'t [Token<'a>], around: &Surroundings<'a>) -> Option<Vec<Leaf<'a, 't>>> {
    // The body of a `let` takes all that follows, so operators there are not the whole's.
    let outer = &tokens[..position(tokens, &["let"]).unwrap_or(tokens.len())];
    let conditional = || Surroundings { division: Division::Wary, ..around.clone() };
    if position(outer, LOOSER_THAN_AND).is_some() {
        let arrow = outer.iter().rposition(|token| token.is(IMPLIES))?;
        let is_outermost = position(outer, RIVALS_OF_IMPLIES).is_none();
        return is_outermost.then(|| leaves(&tokens[arrow + 1..], &conditional()));
    }
    if position(outer, AND).is_some() {
        let count = 1 + outer.iter().filter(|token| token.is(AND)).count();
        let conjuncts = tokens.splitn(count, |token| token.is(AND));
        return Some(conjuncts.flat_map(|conjunct| leaves(conjunct, around)).collect());
    }
    let named = |name: &Token<'a>| Surroundings { name: Some(name.text), ..around.clone() };
    let is_loop = |token: &Token| token.is(&["forall", ASSUME]);
    match tokens {
        [first, locals, _in, body @ ..] if first.is(&["let"]) => {
            // What a `let` demands of variables would have no switch.
            let demands = position(&locals.inner, &["var", "any", "constraint"]).is_some();
            (!demands && around.trusts(&locals.inner)).then(|| leaves(body, around))
        }
        _ if outer.len() < tokens.len() => None,
        [rest @ .., mark, name] if mark.is(&["::"]) && name.opens('"') => {
            Some(leaves(rest, &named(name)))
        }
        [rest @ .., mark, annotation, name]
            if mark.is(&["::"])
                && annotation.is(&["mzn_constraint_name", "mzn_expression_name"]) =>
        {
            Some(leaves(rest, &named(name)))
        }
        [rest @ .., mark, _hint] if mark.is(&["::"]) => split(rest, around),
        [group] if group.opens('(') => Some(leaves(&group.inner, around)),
        [group] if group.is_conditional() => {
            let clauses = group.inner.split(|token| token.is(&["elseif", "else"]));
            let branch =
                |clause: &'t [_]| &clause[position(clause, &["then"]).map_or(0, |at| at + 1)..];
            Some(clauses.flat_map(|clause| leaves(branch(clause), &conditional())).collect())
        }
        [call, argument] if call.is(TRANSPARENT) && argument.opens('(') => {
            Some(leaves(&argument.inner, around))
        }
        [call, generators, body] if is_loop(call) && body.opens('(') => {
            Some(leaves(&body.inner, &within(&generators.inner, around)?))
        }
        [call, argument] if is_loop(call) => match &argument.inner[..] {
            [list] if list.opens('[') => list_items(&list.inner, around),
            _ => None,
        },
        _ => None,
    }
}

/// The body of a comprehension. The items of a plain list are told apart by their positions.
fn list_items<'a, 't>(
    list: &'t [Token<'a>],
    around: &Surroundings<'a>,
) -> Option<Vec<Leaf<'a, 't>>> {
    match position(list, &["|"]) {
        _ if position(list, &[":"]).is_some() => None,
        Some(0) => None,
        Some(bar) => Some(leaves(&list[..bar], &within(&list[bar + 1..], around)?)),
        None => {
            // An empty name, which marks them as pieces of their own.
            let around = Surroundings { name: around.name.or(Some("\"\"")), ..around.clone() };
            let items = list.split(|token| token.is(&[","]));
            Some(items.flat_map(|item| leaves(item, &around)).collect())
        }
    }
}

/// The surroundings inside a loop with generators such as `i, j in S where i < j, k in T`.
/// `None` if it must stay whole.
fn within<'a>(generators: &[Token<'a>], around: &Surroundings<'a>) -> Option<Surroundings<'a>> {
    let mut inside = around.clone();
    for piece in generators.split(|token| token.is(&[","])) {
        // An undefined `where` only skips its round.
        if !around.trusts(&piece[..position(piece, &["where"]).unwrap_or(piece.len())]) {
            return None;
        }
        if let [index, rest @ ..] = piece
            && rest.first().is_none_or(|next| next.is(&["in", "∈"]))
            && !index.is(&["_"])
        {
            inside.indices.retain(|&outer| outer != index.text);
            inside.indices.push(index.text);
        }
    }
    Some(inside)
}

/// The text without comments or line breaks.
fn quote(tokens: &[Token]) -> String {
    fn write(tokens: &[Token], text: &mut String) {
        for (index, token) in tokens.iter().enumerate() {
            if index > 0 && tokens[index - 1].span.end < token.span.start {
                text.push(' ');
            }
            let (opening, closing) = match token.inner[..] {
                [] => (token.text, ""),
                _ if token.is_conditional() => ("if ", " endif"),
                _ => (&token.text[..1], &token.text[token.text.len() - 1..]),
            };
            text.push_str(opening);
            write(&token.inner, text);
            text.push_str(closing);
        }
    }
    let mut text = String::new();
    write(tokens, &mut text);
    if let Some((cut, _)) = text.char_indices().nth(LONGEST_QUOTE) {
        text.replace_range(cut.., " ...");
    }
    text.replace(char::is_control, " ")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The quote of each piece, after its name and indices.
    fn pieces(expression: &str) -> Vec<String> {
        let tokens = Token::all_in(expression).unwrap();
        let describe = |(leaf, around): Leaf| {
            format!("{}{:?} {}", around.name.unwrap_or(""), around.indices, quote(leaf))
        };
        let leaves = leaves(&tokens, &Surroundings::default());
        leaves.into_iter().map(describe).map(|text| text.replace('"', "")).collect()
    }

    #[test]
    fn loops_and_names_divide_a_constraint() {
        for (expression, wanted) in [
            ("forall (i, j in S where i < j, k = i) (p(i) /\\ q)", &["[i, j] p(i) /\\ q"][..]),
            ("forall([forall (j in T) (p) | i in S])", &["[i, j] p"]),
            ("a /\\ forall (i in S) (p) :: \"rest\"", &["[] a", "rest[i] p"]),
            ("(a) :: \"one \\(f(\")\"))\" /\\ (b)", &["one \\(f()))[] (a)", "[] (b)"]),
            ("a \\/ b -> forall (i in S) (p)", &["[i] p"]),
            ("if a then forall (i in S) (p) else q endif", &["[i] p", "[] q"]),
            ("let { int: n = 1 } in a /\\ forall (i in S) (p)", &["[] a", "[i] p"]),
            ("assume([a, b > 1])", &["[] a", "[] b > 1"]),
        ] {
            assert_eq!(pieces(expression), wanted, "{expression}");
        }
    }

    #[test]
    fn a_loop_that_the_whole_does_not_demand_stays_inside_it() {
        for expression in [
            "a /\\ b",
            "not forall (i in S) (p)",
            "forall (i in S) (p) -> a",
            "a \\/ b /\\ forall (i in S) (p)",
            "a <-> b -> forall (i in S) (p)",
            "a = forall (i in S) (p)",
            "not let {int: n = 1} in a /\\ forall (i in S) (p)",
            "let {var 1..2: y = x} in forall (i in S) (p)",
            "a -> forall (i in 1..d[3]) (p)",
        ] {
            assert_eq!(pieces(expression), [format!("[] {expression}")]);
        }
    }

    #[test]
    fn comments_and_strings_hide_what_they_hold() {
        let text =
            "% constraint a;\nstring: s = \"; constraint (\";\n/* ) */ constraint x % y;\n > 1";
        let mut sites = Vec::new();
        let rewritten = rewrite("a.mzn", text, Division::Fine, &mut sites).unwrap().text;
        let site =
            Site { file: "a.mzn".into(), line: 3, quote: "x > 1".into(), is_definition: false };
        assert_eq!(sites, [site]);
        assert_eq!(rewritten.lines().count(), text.lines().count());
    }
}
