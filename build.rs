//! Builds the host device from `kernels/`, joins the same files into one OpenCL source, and
//! translates the layouts that they share with Rust.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

const LAYOUTS: [&str; 5] = ["records.h", "image.h", "launch.h", "learning.h", "specialised.h"];

fn main() {
    println!("cargo::rerun-if-changed=kernels");
    println!("cargo::rerun-if-changed=share");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let layouts = LAYOUTS.map(|name| translate(&read(&Path::new("kernels/layout").join(name))));
    fs::write(out.join("layout.rs"), layouts.concat()).expect("OUT_DIR is writable");
    fs::write(out.join("search.cl"), join(Path::new("kernels/search.cl")))
        .expect("OUT_DIR is writable");
    std::thread::scope(|scope| {
        scope.spawn(|| compile("pharos_search_narrow", "search.c", false, false));
        scope.spawn(|| compile("pharos_search_wide", "search.c", true, false));
        scope.spawn(|| compile("pharos_steps", "steps.c", true, true));
    });
}

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

fn compile(name: &str, file: &str, wide: bool, learning: bool) {
    let checked = env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_some();
    let number = |flag: bool| if flag { "1" } else { "0" };
    let mut build = cc::Build::new();
    build
        .file(Path::new("kernels/host").join(file))
        .out_dir(Path::new(&env::var_os("OUT_DIR").expect("cargo sets OUT_DIR")).join(name))
        .std("c11")
        .extra_warnings(true)
        // Another compiler's new warning should stop the project's tests, not a user's install.
        .warnings_into_errors(checked)
        // Records are structs laid over an array of words.
        .flag_if_supported("-fno-strict-aliasing")
        .define("ENTRY", name)
        .define("WIDE", number(wide))
        .define("LEARNING", number(learning))
        .define("CHECKED", number(checked))
        .define("TEAM_SIZE", "1")
        .define("WITH_GLOBALS", "1")
        .define("LOCAL_STORE", "0")
        .define("PTX", "0");
    if env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|architecture| architecture == "x86_64") {
        build.flag_if_supported("-mpopcnt");
    }
    if checked {
        build.flag_if_supported("-fsanitize=undefined");
        build.flag_if_supported("-fsanitize-undefined-trap-on-error");
    }
    build.compile(name);
}

/// A file with its quoted includes in place, as OpenCL drivers cannot be relied on to find them.
fn join(path: &Path) -> String {
    let name = path.file_name().expect("a source is a file").display();
    let mut joined = format!("#line 1 \"{name}\"\n");
    for (index, line) in read(path).lines().enumerate() {
        match line.strip_prefix("#include \"").and_then(|rest| rest.strip_suffix('"')) {
            Some(included) => {
                joined += &join(&path.with_file_name(included));
                writeln!(joined, "#line {} \"{name}\"", index + 2).unwrap();
            }
            None => writeln!(joined, "{line}").unwrap(),
        }
    }
    joined
}

/// The Rust form of a layout header, with 64-bit words.
fn translate(header: &str) -> String {
    let mut parts = header.split("/*");
    let mut code = parts.next().unwrap_or_default().to_owned();
    code.extend(parts.map(|part| part.split_once("*/").expect("a comment is closed").1));
    let mut rust = String::new();
    for line in code.lines().filter_map(|line| line.strip_prefix("#define ")) {
        let (name, value) = line.split_once(' ').expect("a constant has a value");
        writeln!(rust, "pub const {name}: i64 = {};", value.trim()).unwrap();
    }
    for item in code.split("typedef ").skip(1) {
        let (keyword, rest) = item.split_once(" {").expect("a typedef has a body");
        let (body, rest) = rest.split_once("} ").expect("a body is closed");
        let name = rest.split_once(';').expect("a typedef has a name").0;
        rust += &if keyword == "enum" { enumeration(name, body) } else { structure(name, body) };
    }
    rust
}

/// `KIND_EQUAL_VALUE` becomes `Kind::EqualValue`.
fn enumeration(name: &str, body: &str) -> String {
    let constants = body.split(',').map(str::trim).filter(|constant| !constant.is_empty());
    let capitalised = |word: &str| word[..1].to_owned() + &word[1..].to_lowercase();
    let variants: Vec<String> =
        constants.map(|constant| constant.split('_').skip(1).map(capitalised).collect()).collect();
    format!(
        "#[derive(Clone, Copy, Debug, PartialEq, Eq)]\npub enum {name} {{ {} }}\n\
         impl {name} {{ pub const ALL: [Self; {}] = [Self::{}]; }}\n",
        variants.join(", "),
        variants.len(),
        variants.join(", Self::"),
    )
}

fn structure(name: &str, body: &str) -> String {
    let mut fields = String::new();
    for (kind, field) in body.split(';').filter_map(|field| field.trim().split_once(' ')) {
        let kind = if kind == "word" { "i64" } else { kind };
        match field.strip_suffix(']').and_then(|field| field.split_once('[')) {
            Some((field, length)) => write!(fields, "pub {field}: [{kind}; {length} as usize],"),
            None => write!(fields, "pub {field}: {kind},"),
        }
        .unwrap();
    }
    format!(
        "#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]\n\
         #[repr(C)]\npub struct {name} {{ {fields} }}\n"
    )
}
