//! From the paths that a user names to streams: folders, archives, compression, pipes.
//!
//! `folder` finds the files, and `sniff` tells what each holds. `unpack` takes the layers off an
//! [`Input`], with `compression` and `archive`.

mod archive;
mod compression;
mod file;
mod folder;
mod sniff;
mod unpack;

pub(super) use file::Input;
pub(super) use folder::InputFiles;
pub(crate) use folder::files_in;
pub(super) use sniff::FileFilter;
pub(super) use unpack::BinaryInput;
