//! `SHA256SUMS`, with which `sha256sum --check` tells whether a download is whole.

use std::fs;
use std::path::Path;

use super::tree::names_in;
use crate::Result;
use crate::shell::{Run, command};

const NAME: &str = "SHA256SUMS";

/// For every other file in the folder.
pub fn write(folder: &Path) -> Result {
    let mut packages = names_in(folder)?;
    packages.retain(|name| name != NAME && folder.join(name).is_file());
    if packages.is_empty() {
        return Ok(());
    }
    let sums = command("sha256sum", "--").args(&packages).current_dir(folder).printed();
    if sums.lines().count() != packages.len() {
        return Err(format!("sha256sum cannot read all of {}", folder.display()).into());
    }
    Ok(fs::write(folder.join(NAME), sums)?)
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;
    use crate::dist::tree::Tree;

    #[test]
    fn every_package_is_listed_by_its_name_alone_and_the_list_is_not() {
        let folder = Tree::staging("checksums-test").unwrap();
        for (name, contents) in [("b.rpm", "abc"), ("a.deb", ""), (NAME, "an earlier list")] {
            folder.write(name, contents).unwrap();
        }
        write(&folder.0).unwrap();
        assert_eq!(
            fs::read_to_string(folder.0.join(NAME)).unwrap(),
            "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855  a.deb\n\
             ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad  b.rpm\n"
        );
    }
}
