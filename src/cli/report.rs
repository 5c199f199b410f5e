//! `tercet report`.

#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_: Args, _: super::Output) -> anyhow::Result<()> {
    anyhow::bail!("this command is not built yet")
}
