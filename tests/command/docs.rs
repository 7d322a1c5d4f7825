//! The manual stays in step with the project.

use std::path::{Path, PathBuf};

fn pages() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = std::fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let docs = docs.filter(|path| path.extension().is_some_and(|end| end == "md"));
    docs.chain([root.join("README.md"), root.join("fixtures/README.md")]).collect()
}

/// The fragment that a Markdown heading gets.
fn anchor(heading: &str) -> String {
    let kept = heading.trim().chars().filter(|&c| c.is_alphanumeric() || " -_".contains(c));
    kept.collect::<String>().to_lowercase().replace(' ', "-")
}

#[test]
fn every_link_leads_somewhere() {
    let link = regex::Regex::new(r"\]\(([\w./-]*)(?:#([\w-]+))?\)").unwrap();
    let mut followed = 0;
    for page in pages() {
        for found in link.captures_iter(&std::fs::read_to_string(&page).unwrap()) {
            let target =
                if found[1].is_empty() { page.clone() } else { page.with_file_name(&found[1]) };
            let exists = match found.get(2) {
                None => target.exists(),
                Some(fragment) => std::fs::read_to_string(&target).is_ok_and(|text| {
                    let mut headings = text.lines().filter_map(|line| line.strip_prefix('#'));
                    headings.any(|line| anchor(line.trim_start_matches('#')) == fragment.as_str())
                }),
            };
            assert!(exists, "{}: {} leads nowhere", page.display(), &found[0]);
            followed += 1;
        }
    }
    assert!(followed > 20, "only {followed} links were found");
}
