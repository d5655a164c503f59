use super::*;
use crate::flatzinc::parse;
use crate::int_set::IntSet;

const MAX: i64 = i64::MAX;
const MIN: i64 = i64::MIN;

fn is_satisfied(call: &str) -> bool {
    let program = parse("test", &format!("constraint {call}; solve satisfy;")).unwrap();
    check(&program, &Assignment(Vec::new())).is_ok()
}

/// Each line is a call on constants, after `+` if it holds and `-` if it does not.
#[track_caller]
pub fn assert_verdicts(lines: &str) {
    for line in lines.lines() {
        let (verdict, call) = line.trim().split_at(1);
        assert_eq!(is_satisfied(call), verdict == "+", "{call}");
    }
}

#[test]
fn division_rounds_towards_zero() {
    assert_verdicts(&format!(
        "+ int_div(-7,2,-3)
         - int_div(-7,2,-4)
         - int_div(0,0,0)
         - int_div({MIN},-1,{MIN})
         + int_mod(-7,2,-1)
         + int_mod(7,-2,1)
         - int_mod(3,0,3)"
    ));
}

#[test]
fn powers_follow_flatzinc() {
    assert_verdicts(&format!(
        "+ int_pow(0,0,1)
         - int_pow(0,-1,0)
         + int_pow(2,-1,0)
         + int_pow(-1,-3,-1)
         + int_pow(-1,{MIN},1)
         + int_pow(0,{MAX},0)
         + int_pow(-2,63,{MIN})
         - int_pow(2,128,0)
         - int_pow(2,4294967296,1)"
    ));
}

#[test]
fn arithmetic_never_wraps() {
    assert_verdicts(&format!(
        "- int_plus({MAX},1,{MIN})
         - int_times(4294967296,4294967296,0)
         - int_abs({MIN},{MIN})
         - int_lin_eq([{MIN},{MIN},{MIN},{MIN}],[{MIN},{MIN},{MIN},{MIN}],0)
         - int_lin_le([{MIN},{MIN}],[{MIN},{MIN}],0)
         + int_lin_le([{MIN},{MIN},{MIN}],[{MAX},{MAX},{MAX}],0)
         + int_lin_eq([{MAX},{MAX},{MAX},-{MAX},-{MAX},-{MAX}],[{MAX},{MAX},{MAX},{MAX},{MAX},{MAX}],0)"
    ));
}

#[test]
fn booleans_and_reification() {
    assert_verdicts(
        "+ array_bool_and([],true)
         + array_bool_or([],false)
         - array_bool_xor([])
         + array_bool_xor([true,true,true])
         - bool_clause([],[])
         + bool_clause([false],[false])
         + bool_xor(true,true,false)
         + bool_lt(false,true)
         + bool_lin_eq([2,-5],[true,true],-3)
         - int_le_reif(1,2,false)
         + int_le_imp(1,2,false)
         - int_le_imp(2,1,true)
         + bool_and_imp(true,true,false)",
    );
}

#[test]
fn an_index_out_of_range_fails() {
    assert_verdicts(&format!(
        "+ array_int_element(2,[5,6],6)
         - array_int_element(0,[5,6],5)
         - array_int_element(3,[5,6],6)
         + array_set_element(1,[{{1,2}}],1..2)
         + pharos_element_2d_int(1,-1,0,-1,2,[1,2,3,4],3)
         - pharos_element_2d_int(0,1,0,-1,2,[1,2,3,4],3)
         - pharos_element_2d_int(1,-2,0,-1,2,[1,2,3,4],2)
         - pharos_element_2d_int(-1,0,0,-1,2,[1,2,3,4],1)
         - pharos_element_2d_int({MAX},0,{MIN},0,{MAX},[],1)"
    ));
}

#[test]
fn counts_and_tables() {
    assert_verdicts(
        "+ pharos_all_different([],{})
         - pharos_all_different([1,2,1],{2})
         + pharos_all_different([0,2,0],{0})
         + pharos_count([1,2,1],1,2)
         - pharos_count([],1,1)
         + pharos_among([1,5,9],4..infinity,2)
         + pharos_table_int([3,4],[1,2,3,4])
         - pharos_table_int([2,3],[1,2,3,4])
         - pharos_table_bool([true],[])
         + array_int_maximum(3,[1,3])
         - array_int_minimum(0,[1,3])",
    );
}

#[test]
fn set_constraints_agree_with_lists_of_elements() {
    let elements = |mask: u8| (0..4).filter(|bit| mask >> bit & 1 == 1).collect::<Vec<u8>>();
    let text = |mask: u8| format!("{:?}", elements(mask)).replace('[', "{").replace(']', "}");
    for (left, right) in (0..16).flat_map(|left| (0..16).map(move |right| (left, right))) {
        let pair = format!("{},{}", text(left), text(right));
        assert_eq!(is_satisfied(&format!("set_lt({pair})")), elements(left) < elements(right));
        assert_eq!(is_satisfied(&format!("set_subset({pair})")), left & !right == 0);
        assert_eq!(is_satisfied(&format!("set_superset({pair})")), right & !left == 0);
        let results = [
            ("union", left | right),
            ("intersect", left & right),
            ("diff", left & !right),
            ("symdiff", left ^ right),
        ];
        for ((name, expected), result) in
            results.iter().flat_map(|row| (0..16).map(move |result| (row, result)))
        {
            let call = format!("set_{name}({pair},{})", text(result));
            assert_eq!(is_satisfied(&call), result == *expected, "{call}");
        }
    }
}

#[test]
fn wide_sets_are_not_walked() {
    assert_verdicts(
        "+ set_lt(0..4000000000000,0..infinity)
         - set_le(0..4000000000000 union {5000000000000},0..infinity)
         + set_card(1..4000000000000,4000000000000)
         + set_diff(-infinity..infinity,1..infinity,-infinity..0)
         + set_subset({1},-infinity..infinity)",
    );
}

#[test]
fn a_violation_names_its_cause() {
    let text = "var {1,3}: x; var set of 1..2: s;\nconstraint set_in(x,s);\nsolve minimize x;";
    let program = parse("test", text).unwrap();
    let assignment = |x, high| Assignment(vec![Value::Int(x), Value::Set(IntSet::range(1, high))]);
    let message = |assignment| check(&program, &assignment).unwrap_err().to_string();
    assert_eq!(check(&program, &assignment(1, 2)), Ok(()));
    assert_eq!(objective(&program, &assignment(3, 2)), Some(3));
    assert_eq!(message(assignment(3, 2)), "the constraint `set_in` on line 2 does not hold");
    assert_eq!(message(assignment(2, 2)), "`x` = 2 is outside its declared domain");
    assert_eq!(message(assignment(3, 3)), "`s` = {1..3} is outside its declared domain");
    assert_eq!(
        message(Assignment(vec![Value::Int(1); 2])),
        "`s` = 1 is outside its declared domain"
    );
    assert_eq!(message(Assignment(Vec::new())), "there are 0 values for 2 variables");
}
