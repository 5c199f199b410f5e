//! The one rule for outputs, through every command that writes a file.

use super::*;

/// Each takes the output's name last. With it come a fitting extension, and one of its inputs.
const COMMANDS: [(&str, &str, &str); 9] = [
    ("annotate book.pgn material --depth 1 -o", "pgn", "book.pgn"),
    ("prepare in.pgn own -o", "store", "own/1.store"),
    ("export own/1.store -o", "pgn", "own/1.store"),
    ("report run -o", "html", "run/config.toml"),
    ("sample quick --games in.pgn --set data.validation_fraction=0 -n 2 -o", "csv", "in.pgn"),
    ("match run/best.safetensors random --games 2 --max-moves 1 --pgn", "pgn", "run/best.safetensors"),
    ("compare random random --games 2 --max-moves 1 --openings book.pgn --pgn", "pgn", "book.pgn"),
    ("selfplay material --depth 1 --games 1 --max-moves 1 --from-games own -o", "store", "own/1.store"),
    ("spsa material --parameters input.txt --games 2 --depth 1 --max-moves 1 -o", "json", "input.txt"),
];

fn lab() -> Lab {
    let lab = Lab::new();
    lab.fetch("pgn-forms/clean.pgn", "in.pgn");
    lab.fetch("run-v1", "run");
    lab.write("book.pgn", "[Event \"?\"]\n\n1. e4 *\n");
    lab.write("input.txt", "Hash, int, 4, 1, 9, 2, 0.02\n");
    lab.json("prepare in.pgn -o own/1.store");
    lab
}

#[test]
fn a_file_is_replaced_only_when_asked_and_an_input_never() {
    let lab = lab();
    for (number, (command, extension, input)) in COMMANDS.into_iter().enumerate() {
        let name = format!("{number}.{extension}");
        let before = fs::read(lab.path(input)).unwrap();
        lab.write(&name, "mine");
        lab.assert_fails(&format!("{command} {name}"), "--overwrite");
        assert_eq!(lab.read(&name), "mine");
        for _ in 0..2 {
            lab.text(&format!("{command} {name} --overwrite"));
            assert!(!fs::read(lab.path(&name)).unwrap().starts_with(b"mine"), "{command}");
        }
        lab.assert_fails(&format!("{command} ./{input} --overwrite"), "is an input");
        assert_eq!(fs::read(lab.path(input)).unwrap(), before);
        for other in ["fig.svg", "net.ONNX", "x.pgn.gz"] {
            lab.assert_fails(&format!("{command} {other}"), "would not be a .");
        }
    }
}

#[cfg(unix)]
#[test]
fn a_job_that_cannot_run_replaces_nothing() {
    let lab = lab();
    for (command, extension, _) in COMMANDS.into_iter().skip(5) {
        let name = format!("kept.{extension}");
        lab.write(&name, "mine");
        let faulty = match extension {
            "pgn" => command.replace(" random ", " missing "),
            "store" => command.replace("material", "'uci:sh mock.sh illegal'"),
            _ => command.replace("material", "missing"),
        };
        let cause = if extension == "store" { "nothing was replaced" } else { "`missing`: no such file" };
        lab.assert_fails(&format!("{faulty} {name} --overwrite"), cause);
        assert_eq!(lab.read(&name), "mine");
    }
}

#[test]
fn a_strangers_file_beside_an_output_is_kept() {
    let lab = lab();
    for (command, extension, _) in &COMMANDS[5..8] {
        let name = format!("kept.{extension}");
        lab.write(&name, "mine");
        lab.write(&format!("{name}.resume"), "mine too\n");
        lab.assert_fails(&format!("{command} {name} --overwrite"), &format!("{name}.resume"));
        assert_eq!([lab.read(&name), lab.read(&format!("{name}.resume"))], ["mine", "mine too\n"]);
    }
}

#[test]
fn a_runs_own_page_is_rewritten_and_a_strangers_is_not() {
    let lab = lab();
    for line in
        ["report run", "report run", "report run -o ./run/report.html", "report run run", "report run run"]
    {
        lab.json(line);
    }
    lab.write("report.html", "mine");
    lab.assert_fails("report run run", "--overwrite");
}

#[test]
fn a_dash_is_standard_output_or_is_refused() {
    let lab = lab();
    for (command, extension, _) in COMMANDS {
        lab.assert_fails(&format!("{command} - --json"), "standard output");
        let output = lab.command(&format!("{command} -")).output().unwrap();
        let text = String::from_utf8(output.stdout).unwrap();
        let error = String::from_utf8(output.stderr).unwrap();
        let is_alone = match extension {
            "pgn" => text.starts_with("[Event ") && text.trim_end().ends_with(['0', '1', '2', '*']),
            "html" => text.trim_end().ends_with("</html>"),
            "csv" => text.lines().count() == 3,
            _ => text.is_empty() && (error.contains("a file's name") || error.contains("a regular file")),
        };
        assert!(is_alone, "{command}: {text}{error}");
        assert_eq!(output.status.success(), !text.is_empty(), "{command}: {error}");
    }
    for command in ["train quick", "sweep quick", "demo"] {
        lab.assert_fails(&format!("{command} -o -"), "standard output");
    }
    assert!(!lab.path("-").exists());
}

#[cfg(unix)]
#[test]
fn links_and_pipes_are_written_through() {
    use std::os::unix::fs::{FileTypeExt, symlink};
    let lab = lab();
    for (number, (command, extension, _)) in COMMANDS.into_iter().enumerate() {
        let link = format!("link{number}.{extension}");
        let target = format!("target{number}");
        symlink(&target, lab.path(&link)).unwrap();
        for flag in ["", "--overwrite"] {
            lab.text(&format!("{command} {link} {flag}"));
            assert!(
                lab.path(&link).is_symlink() && lab.path(&target).metadata().unwrap().len() > 0,
                "{command}"
            );
        }
    }
    let pipe = lab.path("pipe");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    for (command, ..) in &COMMANDS[..7] {
        let pipe = pipe.clone();
        let reader = std::thread::spawn(|| fs::read(pipe).unwrap());
        lab.text(&format!("{command} pipe"));
        assert!(!reader.join().unwrap().is_empty(), "{command}");
    }
    assert!(pipe.metadata().unwrap().file_type().is_fifo());
}

#[cfg(unix)]
#[test]
fn an_endless_line_is_refused() {
    let lab = Lab::new();
    for (line, cause) in [
        ("annotate /dev/zero material -o out.pgn", "too long"),
        ("eval material --fens /dev/zero", "the limit of"),
        ("eval material --epd /dev/zero", "the limit of"),
        ("match random random --openings /dev/zero", "the limit of"),
        ("prepare /dev/zero -o out.store", "the limit of"),
    ] {
        lab.assert_fails(line, cause);
    }
}
