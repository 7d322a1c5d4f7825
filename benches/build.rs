//! Builds simdjson in as a peer, if `SIMDJSON_PREFIX` names where it is installed.

const SHIM: &str = "src/peers/simdjson.cpp";

fn main() {
    println!("cargo::rustc-check-cfg=cfg(simdjson)");
    println!("cargo::rerun-if-env-changed=SIMDJSON_PREFIX");
    println!("cargo::rerun-if-changed={SHIM}");
    let Ok(prefix) = std::env::var("SIMDJSON_PREFIX") else { return };
    let header = std::path::Path::new(&prefix).join("include/simdjson.h");
    if !(header.is_absolute() && header.is_file()) {
        return println!(
            "cargo::error=SIMDJSON_PREFIX must be an absolute path that holds include/simdjson.h, \
             and {prefix:?} is not"
        );
    }
    let mut shim = cc::Build::new();
    shim.cpp(true).std("c++17").define("NDEBUG", None).include(format!("{prefix}/include"));
    shim.file(SHIM).compile("simdjson_lines");
    println!("cargo::rustc-link-search={prefix}/lib");
    println!("cargo::rustc-link-lib=simdjson");
    println!("cargo::rustc-link-arg=-Wl,-rpath,{prefix}/lib");
    println!("cargo::rustc-cfg=simdjson");
}
