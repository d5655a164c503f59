mod fuzz;

use super::limits::*;
use super::*;
use crate::int_set::IntSet;

fn program(items: &str) -> Program {
    parse("model.fzn", &format!("{items}\nsolve satisfy;")).unwrap()
}

#[track_caller]
fn assert_refused(text: &str, expected: &str) {
    let message = parse("model.fzn", text).unwrap_err().to_string();
    assert!(message.contains(expected), "`{message}` lacks `{expected}`");
}

#[track_caller]
fn assert_items_refused(items: &str, expected: &str) {
    assert_refused(&format!("var 1..3: x; var bool: b;\n{items}\nsolve satisfy;"), expected);
}

fn debug(value: impl std::fmt::Debug) -> String {
    format!("{value:?}")
}

#[test]
fn reads_every_form_of_domain() {
    let domains = [
        ("int", "{..}"),
        ("bool", "{0..1}"),
        ("-0x1F .. 0o17", "{-31..15}"),
        ("{5,1,2,3,2, 9}", "{1..3, 5, 9}"),
        ("{ 1 , % comment\n 3, }", "{1, 3}"),
        ("{}", "{}"),
        ("6..5", "{}"),
        ("1..2 union 3..0 union 4..4", "{1..2, 4}"),
        ("-infinity..3 union {7,8,9} union 20..infinity", "{..3, 7..9, 20..}"),
        ("-9223372036854775807..-4000000000", "{-9223372036854775807..-4000000000}"),
        ("set of {2,4}", "{2, 4}"),
    ];
    for (text, expected) in domains {
        assert_eq!(program(&format!("var {text}: x;")).variables[0].domain.to_string(), expected);
    }
}

#[test]
fn resolves_names_and_array_items() {
    let program = program(
        "int: two = 2; array [1..2] of int: weights = [ two, -0x10 ];
         array [1..2] of var 1..3: xs;
         constraint int_lin_le(weights, [xs[two], weights[1]], 7) :: domain :: defines_var(xs[1]);",
    );
    let call = &program.constraints[0];
    assert_eq!(&*program.variables[1].name, "xs[2]");
    assert_eq!(
        (call.predicate, call.strength, call.line),
        (Predicate::IntLinLe, Strength::Domain, 3)
    );
    assert_eq!(
        debug(&call.arguments),
        "[Array([Int(2), Int(-16)]), Array([Variable(DeclarationId(1)), Int(2)]), Int(7)]"
    );
}

#[test]
fn the_ending_and_the_arity_decide_the_reification() {
    let forms = [
        ("bool_xor(b,b)", Predicate::BoolNe, Reification::Plain),
        ("bool_xor(b,b,b)", Predicate::BoolNe, Reification::Full),
        ("bool_xor_imp(b,b,b)", Predicate::BoolNe, Reification::Half),
        ("array_bool_or([],b)", Predicate::ArrayBoolOr, Reification::Full),
        ("set_in_reif(1,5..infinity,b)", Predicate::SetIn, Reification::Full),
        ("int_pow_fixed(2,3,8)", Predicate::IntPow, Reification::Plain),
        ("pharos_circuit([1],1)", Predicate::Global, Reification::Plain),
    ];
    for (text, predicate, reification) in forms {
        let call = &program(&format!("var bool: b; constraint {text};")).constraints[0];
        assert_eq!((call.predicate, call.reification), (predicate, reification), "{text}");
    }
}

#[test]
fn a_definition_becomes_an_equality() {
    let program = program(
        "var 1..3: x = 2; var bool: b :: var_is_introduced = true;
         var set of int: s = {1,5}; var set of int: t = s;",
    );
    let names: Vec<_> = program.constraints.iter().map(|call| call.name).collect();
    assert_eq!(names, ["int_eq", "bool_eq", "set_eq", "set_eq"]);
    assert_eq!(program.variables[3].domain, IntSet::from_iter([1, 5]));
    assert!(program.variables[1].derived && !program.variables[0].derived);
}

#[test]
fn an_element_domain_restricts_variables_and_constants() {
    let narrowed = program("var 1..9: x; array [1..2] of var 3..20: xs = [x, 4];");
    assert_eq!(narrowed.variables[0].domain, IntSet::range(3, 9));
    assert!(narrowed.constraints.is_empty());
    for array in ["var 3..20: xs = [2]", "var set of 1..2: xs = [{3}]"] {
        let broken = program(&format!("array [1..1] of {array};"));
        assert_eq!(debug(&broken.constraints[0].arguments), "[Int(0), Int(1)]");
    }
}

#[test]
fn keeps_the_goal_and_its_annotations() {
    let text = r#"float: base = 1.5E0; array [1..2] of float: unused = [-0.0, 1e5];
        set of float: span = 0.5..1.0; int: k = 3; var 1..3: x;
        solve :: seq_search([int_search([x,2],first_fail)]) :: restart(base,"a\";%",[a,b]) maximize k;"#;
    let program = parse("model.fzn", text).unwrap();
    assert_eq!(debug(&program.goal), "Maximize(Int(3))");
    assert_eq!(
        debug(&program.annotations[0]),
        r#"Call("seq_search", [List([Call("int_search", [Value(Array([Variable(DeclarationId(0)), Int(2)])), Call("first_fail", [])])])])"#
    );
    assert_eq!(
        debug(&program.annotations[1]),
        r#"Call("restart", [Value(Float(1.5)), Text, List([Call("a", []), Call("b", [])])])"#
    );
}

#[test]
fn formats_every_kind_of_output() {
    let program = program(
        "var int: x :: output_var; var bool: b :: output_var; var int: hidden;
         var set of 1..9: s :: output_var;
         array [1..4] of var int: grid :: output_array([0..1,-1..0]) = [x,2,hidden,4];
         array [1..0] of var int: none :: output_array([1..0,1..2]) = [];
         array [1..2] of var bool: flags :: output_array([1..2]) = [b,false];
         array [1..3] of var set of int: sets :: output_array([1..3]) = [{},{4},2..5];",
    );
    let set = Value::Set(IntSet::from_iter([1, 2, 7]));
    let assignment = Assignment(vec![Value::Int(-3), Value::Int(1), Value::Int(9), set]);
    let expected = [
        "x = -3;",
        "b = true;",
        "s = {1,2,7};",
        "grid = array2d(0..1, -1..0, [-3, 2, 9, 4]);",
        "none = array2d(1..0, 1..2, []);",
        "flags = array1d(1..2, [true, false]);",
        "sets = array1d(1..3, [{}, {4}, 2..5]);\n",
    ];
    assert_eq!(program.format_solution(&assignment), expected.join("\n"));
}

#[test]
fn errors_give_the_place_and_the_word() {
    assert_items_refused("constraint int_le(x, y);", "model.fzn:2:22: `y` is not declared");
    assert_items_refused("constraint array_bool_xor([b,c]);", "2:30: `c` is not declared");
    assert_items_refused("constriant int_le(x,2);", "2:1: syntax error at `constriant`");
    assert_items_refused("constraint int_le(x,2)", "3:1: expected `;` before `solve`");
    assert_items_refused("constraint int_le(x,2;", "2:22: syntax error at `;`");
    assert_items_refused("var 1..3 y;", "2:10: syntax error at `y`");
    assert_items_refused("var 1..3: y :: note(\"é\") :: ?;", "2:29: syntax error at `?`");
}

#[test]
fn a_batch_may_end_anywhere_in_an_item() {
    let items = "var 1..3: x :: note(\"a;b\"); % c; var 1..3: x;\nconstraint int_le(x,2);\n";
    let expected = debug(program(items));
    for padding in syntax::BATCH_BYTES - items.len() - 20..syntax::BATCH_BYTES {
        let items = format!("int: k = 1;{}{items}", " ".repeat(padding));
        assert_eq!(debug(program(&items)), expected);
        assert_refused(&format!("{items}constraint int_le(x;"), "3:20: syntax error at `;`");
    }
}

#[test]
fn refuses_ill_formed_calls() {
    let calls = [
        ("acme(x)", "unknown predicate `acme`"),
        ("bool_xor(b)", "`bool_xor` takes 2 or 3 arguments, not 1"),
        ("int_le(b,x)", "argument 1 of `int_le` must be var int, not `b`"),
        ("int_le(x,[x])", "argument 2 of `int_le` must be var int"),
        ("int_le_reif(x,x,1)", "argument 3 of `int_le_reif` must be var bool"),
        ("int_lin_le([x],[x],1)", "argument 1 of `int_lin_le` must be array of int"),
        ("pharos_among([x],x,1)", "must be set of int"),
        ("int_lin_le([1],[x,x],1)", "arrays of equal length"),
        ("pharos_diffn([x],[x],[],[x],true)", "arrays of equal length"),
        ("array_int_maximum(x,[])", "not empty"),
        ("pharos_table_int([x,x],[1,2,3])", "whole rows"),
        ("pharos_table_int([],[])", "at least one column"),
        ("pharos_element_2d_int(x,x,1,1,2,[1,2,3],x)", "whole rows"),
        ("pharos_element_2d_int(x,x,1,1,0,[],x)", "at least one column"),
        ("array_bool_xor([b,x])", "`x` differs in type"),
        ("array_bool_xor([[b]])", "cannot be nested"),
        ("int_le(x[1],2)", "`x` is not an array"),
        ("int_le(x,9223372036854775808)", "does not fit in 64 bits"),
    ];
    for (call, expected) in calls {
        assert_items_refused(&format!("constraint {call};"), expected);
    }
}

#[test]
fn refuses_ill_formed_declarations() {
    let declarations = [
        ("var int: x;", "`x` is declared twice"),
        ("var int: true;", "`true` is a reserved word"),
        ("int: k = x;", "`k` must be int, not `x`"),
        ("array [0..1] of int: a = [1,2];", "indexed from 1"),
        ("array [1..3] of int: a = [1,2];", "does not fit its 2 items"),
        ("array [1..1] of int: a = [1]; int: k = a[2];", "no item 2"),
        ("array [1..2] of var int: a :: output_array([1..3]) = [x,x];", "does not fit its shape"),
        ("array [1..2] of var int: a :: output_array(1) = [x,x];", "needs a list of ranges"),
        ("array [1..2] of var int: a :: output_var = [x,x];", "does not fit its shape"),
        ("var set of int: s;", "`s` needs a finite universe"),
        ("solve minimize 1..2;", "is not a number"),
        ("solve satisfy;", "nothing may follow"),
    ];
    for (declaration, expected) in declarations {
        assert_items_refused(declaration, expected);
    }
}

#[test]
fn a_declared_float_domain_becomes_a_call() {
    let program = program(
        "var float: f; var {0.5, 2.0}: g; array [1..2] of var 0.0..infinity: fs = [f, 0.5];",
    );
    let calls =
        program.constraints.iter().map(|call| format!("{} {:?}", call.name, &call.arguments[1..]));
    assert_eq!(
        Vec::from_iter(calls),
        [
            "float_dom [Array([Float(0.5), Float(0.5), Float(2.0), Float(2.0)])]",
            "float_in [Float(0.0), Float(inf)]",
            "float_in [Float(0.0), Float(inf)]",
        ]
    );
    assert_items_refused("constraint int_le(x,1.5);", "must be var int, not `1.5`");
    assert_items_refused("var set of float: s;", "sets of floats");
}

#[test]
fn names_the_cause_when_the_text_is_not_flatzinc() {
    let texts = [
        ("", "empty"),
        ("\u{feff} % nothing\n", "empty"),
        ("var 1..3: x;\n", "truncated"),
        ("n = 8;\n", ".dzn"),
        ("{\n \"variables\": {} }", "JSON"),
        ("include \"globals.mzn\";\nsolve satisfy;", "looks like MiniZinc"),
        ("int: n;\nsolve satisfy;", "MiniZinc"),
        ("int: n = 8; var 1..n: x; solve satisfy;", "looks like MiniZinc"),
        ("var 1..3: x; constraint x = 2; solve satisfy;", "looks like MiniZinc"),
        ("var 1..3: x; constraint x != 2; solve satisfy;", "looks like MiniZinc"),
    ];
    for (text, expected) in texts {
        assert_refused(text, expected);
    }
}

#[test]
fn a_file_cut_anywhere_is_called_truncated() {
    let text = "predicate p(var int: x); array [1..2] of var {1,3}: xs :: note(\"a;b\",-1.5e+3);\n\
                constraint set_in(xs[1],-0x1..2 union {4});\nsolve :: a([b]) minimize xs[2];";
    assert!(parse("model.fzn", text).is_ok());
    for length in 1..text.len() {
        assert_refused(&text[..length], "truncated");
    }
}

#[test]
fn the_way_a_file_was_saved_makes_no_difference() {
    let folder = tempfile::tempdir().unwrap();
    let read_back = |bytes: &[u8]| {
        let path = folder.path().join("model.fzn");
        std::fs::write(&path, bytes).unwrap();
        debug(read(&path).unwrap())
    };
    assert_eq!(
        read_back(b"\xef\xbb\xbfvar\t1..3:\tx; % \xc3\xa9 \xe9\xff\r\nconstraint int_le(x,2);\r\nsolve satisfy;"),
        read_back(b"var 1..3: x;\nconstraint int_le(x,2);\nsolve satisfy;\n"),
    );
    assert!(read(folder.path()).unwrap_err().to_string().contains("is a folder"));
    assert!(
        read(&folder.path().join("absent.fzn")).unwrap_err().to_string().contains("absent.fzn")
    );
}

#[test]
fn nesting_is_limited() {
    let nested = |depth: usize| format!("{}1{}", "f(".repeat(depth), ")".repeat(depth));
    let deepest = parse("model.fzn", &format!("solve :: {} satisfy;", nested(MAX_NESTING)));
    assert_eq!(deepest.unwrap().annotations.len(), 1);
    for depth in [MAX_NESTING + 1, 1_000_000] {
        assert_refused(&format!("solve :: {} satisfy;", nested(depth)), "nested deeper");
        assert_items_refused(&format!("var int: y :: {};", nested(depth)), "nested deeper");
    }
    assert_items_refused(&format!("constraint int_le({}", "[".repeat(1_000_000)), "nested deeper");
}

#[test]
fn sizes_are_limited() {
    let odd_values: Vec<_> = (0..100).map(|half| (2 * half + 1).to_string()).collect();
    let declarations = [
        format!("array [1..{MAX_VARIABLES}] of var int: a;"),
        format!("array [1..{}] of int: a = [];", MAX_ARRAY_LENGTH + 1),
        format!("var set of 0..{MAX_SET_UNIVERSE}: s;"),
        format!("array [1..100] of var set of 1..{MAX_SET_UNIVERSE}: a;"),
        format!("array [1..1] of set of int: a :: output_array([1..1]) = [0..{MAX_SET_UNIVERSE}];"),
        format!("array [1..{}] of var {{{}}}: a;", MAX_COPIED_RANGES / 99, odd_values.join(",")),
    ];
    for declaration in declarations {
        assert_items_refused(&declaration, "past the limit");
    }
}
