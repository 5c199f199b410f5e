//! `tercet play`.

use anyhow::Result;
use serde_json::json;

use crate::lab::player::{PLAYER_HELP, Spec};
use crate::web::{PlayerList, Server};

#[derive(clap::Args)]
#[command(after_help = PLAYER_HELP)]
pub(super) struct Args {
    /// Players to offer beside default, heuristic, material and random
    #[arg(value_name = "PLAYER")]
    players: Vec<Spec>,
    /// The port on 127.0.0.1; 0 picks a free one
    #[arg(long, value_name = "N", default_value_t = 8064)]
    port: u16,
}

pub(super) fn run(args: Args, output: super::Output) -> Result<()> {
    let server = Server::bind(args.port, PlayerList::load(&args.players)?)?;
    let url = server.url();
    output.print(&json!({ "url": url }), || format!("Open {url} in a browser. Ctrl-C stops the server."))?;
    server.run()
}
