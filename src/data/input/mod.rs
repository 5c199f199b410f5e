//! From the paths that a user names to streams of text: folders, archives, compression, pipes.
//!
//! `folder` finds the files, and `file` opens one. `unpack` takes its layers off, with `compression`
//! and `archive`. `sought` and `foreign` tell by names and first bytes what a file holds.

mod archive;
mod compression;
mod file;
mod folder;
mod foreign;
mod sought;
mod unpack;

pub(super) use file::Input;
pub(super) use folder::InputFiles;
pub(super) use sought::{Sought, has_packed_name};
