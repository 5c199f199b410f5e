//! `tercet export`.

#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_: Args, _: super::Output) -> anyhow::Result<()> {
    anyhow::bail!("not built yet")
}
