//! Every message that the code uses exists in both languages, with the same arguments, and no other does.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use regex::Regex;

fn all_text_under(folder: &Path) -> String {
    let text_of = |path: &Path| if path.is_dir() { all_text_under(path) } else { fs::read_to_string(path).unwrap() };
    fs::read_dir(folder).unwrap().map(|entry| text_of(&entry.unwrap().path()) + "\n").collect()
}

fn project(folder: &str) -> String {
    all_text_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder))
}

/// Each message's arguments. `$n` selects plurals, which one language may need and the other not.
fn defined(language: &str) -> BTreeMap<String, BTreeSet<String>> {
    let message = Regex::new(r"(?m)^([a-z][a-z0-9-]*) =(.*(?:\n .*)*)").unwrap();
    let argument = Regex::new(r"\$(\w\w+)").unwrap();
    let arguments = |text: &str| argument.captures_iter(text).map(|found| found[1].to_owned()).collect();
    message
        .captures_iter(&project(&format!("locales/{language}")))
        .map(|found| (found[1].to_owned(), arguments(&found[2])))
        .collect()
}

#[test]
fn no_message_is_missing_or_unused() {
    let portuguese = defined("pt-BR");
    let source = project("src") + &project("templates");
    assert_eq!(portuguese, defined("en"));
    let used: BTreeSet<_> = Regex::new(r#"(?:msg!|ui\.t)\(\s*"([a-z0-9-]+)""#)
        .unwrap()
        .captures_iter(&source)
        .map(|found| found[1].to_owned())
        .collect();
    let defined: BTreeSet<_> = portuguese.into_keys().collect();
    assert_eq!(used.difference(&defined).collect::<Vec<_>>(), [""; 0], "missing");
    assert_eq!(defined.difference(&used).collect::<Vec<_>>(), [""; 0], "unused");
}
