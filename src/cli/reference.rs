//! Writes the manual's page of commands and flags from their definitions, and fails while that page is stale.

use std::fmt::Write;
use std::fs;

use clap::{Arg, Command, CommandFactory};

use super::Cli;

const PAGE: &str = "docs/reference/commands.md";
const INTRODUCTION: &str = "\
# Commands and flags

<!-- `cargo test --lib cli::reference` writes this page from src/cli. -->

Every command also takes `--help`, and `--json`, with which it prints [one JSON object](json.md) and nothing else on
standard output. A command that fails exits with a status other than 0, and a message that names the cause.

A PLAYER is [anything that can play](matches.md#players), and a CONFIG is [a set of training settings](config.md).
";

fn page() -> String {
    let mut cli = Cli::command();
    cli.build();
    let commands = || cli.get_subcommands().filter(|command| command.get_name() != "help");
    let mut page = format!("{INTRODUCTION}\n| command | what it does |\n|---|---|\n");
    for command in commands() {
        let name = command.get_name();
        writeln!(page, "| [`{name}`](#tercet-{name}) | {} |", command.get_about().unwrap()).unwrap();
    }
    commands().for_each(|command| page += &section(command));
    page
}

fn section(command: &Command) -> String {
    let usage = command.clone().render_usage().to_string().replace("Usage: ", "");
    let mut section =
        format!("\n## tercet {}\n\n    {usage}\n\n| argument | meaning |\n|---|---|\n", command.get_name());
    for argument in command.get_arguments() {
        if !argument.is_hide_set() && !["help", "json"].contains(&argument.get_id().as_str()) {
            let short = argument.get_short().map(|short| format!("`-{short}`, ")).unwrap_or_default();
            writeln!(section, "| {short}`{argument}` | {} |", meaning(argument).replace('|', "\\|")).unwrap();
        }
    }
    section
}

fn meaning(argument: &Arg) -> String {
    let mut text = argument.get_help().expect("every argument has a line of help").to_string();
    if argument.get_action().takes_values() {
        let values: Vec<_> =
            argument.get_possible_values().iter().map(|value| value.get_name().to_owned()).collect();
        if !values.is_empty() {
            text += &format!(" [one of: {}]", values.join(", "));
        }
        if let [default] = argument.get_default_values() {
            text += &format!(" [default: {}]", default.to_string_lossy());
        }
    }
    text
}

#[test]
fn the_page_of_commands_is_up_to_date() {
    let page = page();
    if fs::read_to_string(PAGE).ok().as_ref() != Some(&page) {
        fs::write(PAGE, page).unwrap();
        panic!("{PAGE} was stale, and has been written anew: commit it");
    }
}
