//! Builds the host device from `kernels/`, joins the same files into OpenCL sources, and
//! generates the Rust bindings to both.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use bindgen::callbacks::{DeriveInfo, EnumVariantValue, IntKind, ParseCallbacks, TypeKind};

fn main() {
    println!("cargo::rerun-if-changed=kernels");
    println!("cargo::rerun-if-changed=share");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    bind(&out.join("layout.rs"), &out.join("entries.rs"));
    for kernel in ["search.cl", "walk.cl"] {
        fs::write(out.join(kernel), join(&Path::new("kernels").join(kernel)))
            .expect("OUT_DIR is writable");
    }
    std::thread::scope(|scope| {
        scope.spawn(|| compile("pharos_search_narrow", "search.c", false, false));
        scope.spawn(|| compile("pharos_search_wide", "search.c", true, false));
        scope.spawn(|| compile("pharos_walk", "walk.c", true, false));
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

/// Writes the layouts, which are safe to use anywhere, apart from the host's entries.
fn bind(layouts: &Path, entries: &Path) {
    let builder = || {
        bindgen::builder()
            .header("kernels/host/bindings.h")
            .allowlist_recursively(false)
            .derive_copy(false)
            .derive_debug(false)
            .layout_tests(false)
            .raw_line("type word = i64;")
            .parse_callbacks(Box::new(Naming))
    };
    let plain_data = builder().allowlist_file(".*layout.[a-z]*[.]h").rustified_enum(".*");
    let calls = builder().allowlist_file(".*(search|steps)[.]h");
    for (builder, path) in [(plain_data, layouts), (calls, entries)] {
        let bindings = builder.generate().expect("libclang reads the headers");
        bindings.write_to_file(path).expect("OUT_DIR is writable");
    }
}

#[derive(Debug)]
struct Naming;

impl ParseCallbacks for Naming {
    fn int_macro(&self, _: &str, _: i64) -> Option<IntKind> {
        Some(IntKind::I64)
    }

    /// `KIND_EQUAL_VALUE` becomes `Kind::EqualValue`.
    fn enum_variant_name(
        &self,
        _: Option<&str>,
        name: &str,
        _: EnumVariantValue,
    ) -> Option<String> {
        let capitalised = |word: &str| word[..1].to_owned() + &word[1..].to_lowercase();
        Some(name.split('_').skip(1).map(capitalised).collect())
    }

    fn add_derives(&self, item: &DeriveInfo) -> Vec<String> {
        let traits = match (item.kind, item.name) {
            (TypeKind::Enum, _) => "Copy Debug strum::VariantArray",
            (_, "StepperMemory") => "",
            _ => "Clone Copy Debug Default PartialEq Eq bytemuck::Pod bytemuck::Zeroable",
        };
        let travels = if item.name == "Step" { "serde::Serialize serde::Deserialize" } else { "" };
        traits.split_whitespace().chain(travels.split_whitespace()).map(str::to_owned).collect()
    }
}
