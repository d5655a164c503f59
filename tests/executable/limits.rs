//! Each place where a value is cut, saturated or narrowed, from both sides of its edge.

use crate::support::{COMPLETE, Folder, Printed, UNKNOWN, UNSATISFIABLE, run};

const LIMIT: i64 = 1 << 60;
const PAST: i64 = LIMIT + 1;
/// Where a lone variable is cut.
const CUT: i64 = LIMIT / 2;
/// The greatest value of the 32-bit kernel.
const NARROW: i64 = 500_000_000;

/// The items may leave out `constraint`. The variable `x` is printed.
fn attempt(flags: &str, items: &str) -> Printed {
    let items = items.split(';').map(str::trim).map(|item| match item.split(' ').next() {
        Some("var") if item.ends_with(": x") => format!("{item} :: output_var;\n"),
        Some("var" | "solve") => format!("{item};\n"),
        _ => format!("constraint {item};\n"),
    });
    let folder = Folder::with(&[("model.fzn", &items.collect::<String>())]);
    run(folder.pharos(&format!("--devices host -s {flags} model.fzn")))
}

#[track_caller]
fn assert_optimum(items: &str, optimum: i64) {
    let printed = attempt("", items).success();
    assert_eq!(printed.solutions(), [format!("x = {optimum};")], "{items}");
    assert_eq!((printed.status(), &*printed.errors), (Some(COMPLETE), ""), "{items}");
    assert!(printed.output.contains(&format!("objectiveBound={optimum}\n")), "{items}");
}

#[track_caller]
fn assert_withheld(printed: &Printed, name: &str) {
    let is_silent = [None, Some(UNKNOWN)].contains(&printed.status())
        && !printed.output.contains("objectiveBound");
    let is_explained = [name, "2^60"].iter().all(|word| printed.errors.contains(word))
        && !printed.errors.contains("no bound");
    assert!(printed.code == Some(0) && is_silent && is_explained, "{printed:#?}");
}

#[test]
fn values_up_to_the_limit_are_solved() {
    assert_optimum(&format!("var 0..{LIMIT}: x; solve maximize x"), LIMIT);
    assert_optimum(&format!("var -{LIMIT}..0: x; solve minimize x"), -LIMIT);
    assert_optimum(&format!("var 0..{PAST}: x; int_le(x,{LIMIT}); solve maximize x"), LIMIT);
    assert_optimum("var int: x; var 0..60: n; int_pow(2,n,x); solve maximize x", LIMIT);
    let factors = format!("var 0..{0}: a; var 0..{0}: b", 1 << 30);
    assert_optimum(&format!("{factors}; var int: x; int_times(a,b,x); solve maximize x"), LIMIT);
    let lookup = format!("var int: x; var 1..3: i; array_int_element(i,[5,{LIMIT},-{LIMIT}],x)");
    assert_optimum(&format!("{lookup}; solve minimize x"), -LIMIT);
}

#[test]
fn values_around_the_width_of_the_narrow_kernel_are_solved() {
    for edge in [NARROW, NARROW + 1, i32::MAX.into()] {
        let pair = format!("var -{edge}..{edge}: x; var -{edge}..{edge}: y");
        assert_optimum(&format!("{pair}; int_lin_le([1,1],[x,y],-1); solve maximize x"), edge - 1);
        assert_optimum(&format!("{pair}; int_times(y,y,x); solve maximize x"), edge.isqrt().pow(2));
    }
}

#[test]
fn a_bound_past_the_limit_withholds_the_optimum() {
    let (most, least) = (i64::MAX, i64::MIN);
    for items in [
        "var 0..2000000000000000000: x; solve maximize x".to_owned(),
        format!("var 0..{PAST}: x; solve maximize x"),
        format!("var -{PAST}..0: x; solve minimize x"),
        format!("var {{0,{PAST}}}: x; solve maximize x"),
        // The reader holds `infinity` as these.
        format!("var 0..{most}: x; solve maximize x"),
        format!("var {least}..0: x; solve minimize x"),
        // A constraint gives the bound, or an alias takes it past the limit.
        format!("var int: x; int_le(x,{PAST}); solve maximize x"),
        format!("var int: x; set_in(x,0..{PAST}); solve maximize x"),
        format!("var int: y; var 0..{LIMIT}: x; int_plus(x,1,y); solve maximize x"),
        // The bound follows from others, within 64 bits or beyond them.
        "var int: x; var 0..61: n; int_pow(2,n,x); solve :: \
         int_search([n],input_order,indomain_max,complete) maximize x"
            .to_owned(),
        "var int: x; var 0..200: n; int_pow(2,n,x); solve maximize n".to_owned(),
        // The value fits, but its sum does not.
        format!(
            "var int: x; var 0..1: b; set_in(x,0..{LIMIT}); int_lin_ne([8,1],[x,b],9); solve maximize x"
        ),
        format!(
            "var int: x; var 0..9: y; set_in(x,0..{LIMIT}); pharos_disjunctive([x,y],[2,2],true); \
             solve maximize x"
        ),
    ] {
        let printed = attempt("", &items);
        assert_withheld(&printed, "`x`");
        assert_eq!(printed.solutions().len(), 1, "{items}");
    }
    let printed = attempt("", &format!("var 0..{PAST}: x; solve maximize x"));
    assert!(printed.errors.contains(&format!("±{CUT}")), "{printed:#?}");
}

#[test]
fn a_bound_past_the_limit_withholds_unsatisfiability() {
    let items = "var 0..2000000000000000000: x; var bool: b; var bool: c;
        int_le_reif(1000000000000000000,x,b); int_le_reif(900000000000000000,x,c);
        bool_clause([b,c],[]); solve satisfy";
    let printed = attempt("", items);
    assert_withheld(&printed, "`x`");
    assert_eq!(printed.status(), Some(UNKNOWN));
}

#[test]
fn a_bound_past_the_limit_withholds_the_end_of_a_list_or_a_count() {
    for flag in ["-a", "--count"] {
        let printed = attempt(flag, &format!("var {{1,2,{PAST}}}: x; solve satisfy"));
        assert_withheld(&printed, "`x`");
        assert_eq!(printed.statistic("solutions"), 2.0);
    }
}

#[test]
fn a_product_past_the_limit_gives_solutions() {
    let items = "var 0..2000000000: a; var 0..2000000000: b; var 0..4000000000000000000: x;
        int_times(a,b,x); solve maximize x";
    for flags in ["-n 1", "-n 1 -f", "-n 1 -p 2"] {
        let printed = attempt(flags, items);
        assert_withheld(&printed, "`x`");
        assert_eq!(printed.solutions().len(), 1);
    }
}

#[test]
fn a_cut_that_hides_nothing_leaves_the_claim() {
    let wide = |name: &str| format!("var 0..{PAST}: {name}");
    let (x, y) = (wide("x"), wide("y"));
    assert_optimum(&format!("{x}; solve minimize x"), 0);
    assert_optimum(&format!("var 0..9: x; {y}; int_ne(x,9); int_lt(x,y); solve maximize x"), 8);
    let factors = "var 2..2000000000: a; var 3..2000000000: b; int_ne(a,b)";
    assert_optimum(&format!("{factors}; {x}; int_times(a,b,x); solve minimize x"), 6);
    let sum = "var 0..5: a; int_lin_eq([1,-2,-1],[x,y,a],0); int_lin_le([-1,-1],[y,a],-9)";
    assert_optimum(&format!("{x}; {y}; {sum}; solve minimize x"), 13);
    let cases = "var bool: b; var bool: c; int_le_imp(x,5,b); int_le_imp(x,7,c); bool_not(b,c)";
    assert_optimum(&format!("{x}; {cases}; solve maximize x"), 7);

    // Narrow variables bound the product, through the objective or through a choice.
    let product = format!("var 0..2000000000: a; var 0..2000000000: b; {y}; int_times(a,b,y)");
    let total = "var 0..4000000000: x; int_plus(a,b,x); int_le(100,y)";
    assert_optimum(&format!("{product}; {total}; solve minimize x"), 20);
    let choice = "var bool: p; var bool: q; int_le_imp(a,1,p); int_le_imp(b,1,q); bool_not(p,q)";
    let search = "int_search([y],input_order,indomain_reverse_split,complete)";
    let items = format!("{x}; {product}; {choice}; int_eq(x,y); solve :: {search} maximize x");
    assert_optimum(&items, 2_000_000_000);

    // Only differences matter.
    let printed = attempt("", &format!("{x}; {y}; int_lt(x,y); int_lt(y,x); solve satisfy"));
    assert_eq!((printed.status(), &*printed.errors), (Some(UNSATISFIABLE), ""));
    let chain = format!("{y}; {}; int_lt(x,y); int_lt(y,z); int_ne(x,9)", wide("z"));
    assert_optimum(&format!("var 0..9: x; {chain}; solve maximize x"), 8);

    let holes = "var 1..2: a; var 1..2: b; var 1..2: c; pharos_all_different([a,b,c],{})";
    let printed = attempt("", &format!("{x}; {holes}; int_lt(a,x); solve satisfy"));
    assert_eq!((printed.status(), &*printed.errors), (Some(UNSATISFIABLE), ""));
    let printed = attempt("-a", &format!("var 1..3: x; {y}; int_lt(x,y); solve satisfy"));
    assert_eq!((printed.status(), printed.solutions().len()), (Some(COMPLETE), 3));
}

#[test]
fn a_missing_bound_keeps_its_claim_and_its_warning() {
    for domain in ["int", "0..infinity"] {
        // No ray is sought through a remainder.
        let items = format!("var {domain}: x; int_mod(x,2,1); solve maximize x");
        let printed = attempt("", &items).success();
        assert_eq!(printed.status(), Some(COMPLETE));
        assert!(printed.errors.contains("a variable has no bound"), "{printed:#?}");
    }
}

#[test]
fn constants_past_the_limit_are_refused() {
    for items in [
        "var 0..9223372036854775808: x".to_owned(),
        format!("var {PAST}..{PAST}: x"),
        format!("var int: x; int_eq(x,{PAST})"),
        format!("var int: x; int_max(x,1,{PAST})"),
        format!("var int: x; var 1..2: i; array_int_element(i,[1,{PAST}],x)"),
        format!("var int: x; pharos_table_int([x],[1,{PAST}])"),
        format!("var int: x; set_card(0..{LIMIT},x)"),
        "var int: x; int_pow(2,61,x)".to_owned(),
        "var int: x; int_pow(-2,65,x)".to_owned(),
        format!("var 0..{LIMIT}: x; var 0..9: y; int_lin_ne([4,1],[x,y],9)"),
    ] {
        let cause = if items.contains("9223372036854775808") { "64 bits" } else { "too large" };
        attempt("", &format!("{items}; solve satisfy")).assert_refused(cause);
    }
}
