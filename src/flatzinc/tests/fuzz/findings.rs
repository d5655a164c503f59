//! Short texts that once panicked, or took endless time or memory, cut down to the cause.

use super::{Fate, fate, parse};
use crate::lower::{lower, lower_within};
use crate::options::Options;
use crate::tests::harness::list;

fn fate_of(constraints: &str) -> Fate {
    let calls = constraints.split(' ').map(|call| format!("constraint {call};"));
    let text = format!(
        "var int: x; var int: y; var int: z; var 1..2: i; var -65..-1: q; var 2..infinity: p;
         var -2147483650..1: n; {} solve satisfy;",
        calls.collect::<String>()
    );
    fate(&text, &Options { devices: "host".into(), ..Options::default() })
}

#[test]
fn cycles_over_wide_domains_are_refuted() {
    for constraints in [
        "int_lt(x,y) int_lt(y,x)",
        "int_lin_le([2,-3],[x,y],-1) int_lin_le([3,-2],[y,z],0) int_le(z,x)",
        "int_lin_le([3,-3,1],[x,y,i],3) int_lin_le([-3,3],[x,y],-1)",
        "int_lin_eq([1073741823,-4294967296],[p,x],-2) int_le(p,400000000)",
        "int_max(x,y,z) int_lt(x,z) int_lt(y,z)",
        "array_var_int_element(i,[x,y],z) int_lt(x,z) int_lt(y,z)",
        "int_times(i,p,z) int_lt(z,p)",
        "pharos_disjunctive([3,x,x],[p,2,x],true) array_int_maximum(p,[0,x])",
    ] {
        assert_eq!(fate_of(constraints), Fate::Refuted, "{constraints}");
    }
}

#[test]
fn creeping_bounds_leap_to_where_the_solutions_are() {
    for constraints in [
        "int_div(n,n,n)",
        "int_div(x,y,q) array_int_minimum(x,[y,q])",
        "int_lin_eq([100000007,-99999989],[p,x],-2)",
        "int_lin_eq([-2147483650,900000000],[n,x],0)",
    ] {
        assert_eq!(fate_of(constraints), Fate::Built, "{constraints}");
    }
}

#[test]
fn an_index_stays_within_its_array_when_its_alias_passes_the_limit() {
    let constraints = "pharos_element_2d_int(x,0,1152921504606846976,0,1,[5,9,6],y)";
    assert_eq!(fate_of(constraints), Fate::TooLarge);
}

#[test]
fn a_call_cannot_expand_without_limit() {
    let program = |items: &str| parse("fuzz", &format!("{items} solve satisfy;")).unwrap();
    let choice = program(&format!(
        "var set of 1..100000: s; var int: i; constraint array_var_set_element(i,[{}],s);",
        list(["s"; 10_000])
    ));
    assert!(lower(&choice).unwrap_err().to_string().contains("too large"));
    for items in [
        "var set of 1..1000: s; var set of 1..1000: t; constraint set_lt(s,t);",
        "array [1..2000] of var int: xs; constraint pharos_all_different(xs,{});",
        &format!("var int: x; constraint set_in(x,{{{}}});", list((0..2000).map(|half| 2 * half))),
    ] {
        assert!(lower(&program(items)).is_ok());
        assert!(lower_within(&program(items), 1000).unwrap_err().to_string().contains("too large"));
    }
}
