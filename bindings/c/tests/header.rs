//! The header is what the source generates.

use std::path::Path;

#[test]
fn the_header_is_current() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut header = Vec::new();
    let version = format!(
        "\n// The version of this header. `ttysieve_version` gives the library's.\n\
         #define TTYSIEVE_VERSION \"{}\"\n#define TTYSIEVE_VERSION_MAJOR {}\n\
         #define TTYSIEVE_VERSION_MINOR {}\n#define TTYSIEVE_VERSION_PATCH {}",
        env!("CARGO_PKG_VERSION"),
        env!("CARGO_PKG_VERSION_MAJOR"),
        env!("CARGO_PKG_VERSION_MINOR"),
        env!("CARGO_PKG_VERSION_PATCH"),
    );
    cbindgen::Builder::new()
        .with_config(cbindgen::Config::from_file(root.join("cbindgen.toml")).unwrap())
        .with_after_include(version)
        .with_src(root.join("../shared/src/batch.rs"))
        .with_src(root.join("../shared/src/cells.rs"))
        .with_src(root.join("../shared/src/screen.rs"))
        .with_src(root.join("src/lib.rs"))
        .generate()
        .unwrap()
        .write(&mut header);
    let path = root.join("include/ttysieve.h");
    if std::env::var_os("TTYSIEVE_UPDATE").is_some() {
        std::fs::write(&path, &header).unwrap();
    }
    let is_current = std::fs::read(path).unwrap() == header;
    assert!(is_current, "ttysieve.h is stale: run this test with TTYSIEVE_UPDATE=1");
}
