//! The command from images, the pattern and stdin to files, which needs no desktop.

mod colors;
mod failures;
mod images;
mod keeping;
mod limits;
mod outputs;
mod pictures;
mod placeholder;
mod profiles;
mod support;
mod values;
mod wording;
