//! What editors draw from: the live diff file, the pictures, lookups in a preview, files on disk.

mod formulas;
mod live;
mod lookup;
mod on_disk;
mod pictures;

const SUM: &str = include_str!("../../editors/files/sum.ll");
const URI: &str = "file:///sum.ll";
