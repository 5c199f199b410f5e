//! An outside program that is spoken to in lines, and that never outlives Tercet.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use process_wrap::std::{ChildWrapper, CommandWrap};

use super::limit::Deadline;

const MAX_LINE_BYTES: u64 = 1 << 16;
const QUEUED_LINES: usize = 256;
const POLL: Duration = Duration::from_millis(20);
/// How long a program gets to end by itself.
const GRACE: Duration = Duration::from_millis(300);

/// Whether to give up waiting.
pub(super) type Cancel<'a> = &'a dyn Fn() -> bool;

/// Why no line came.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum ReceiveError {
    Ended,
    TimedOut,
    Cancelled,
}

/// A running program. Dropping it ends the program and all that it started.
pub(super) struct Process {
    group: Group,
    #[cfg(unix)]
    _watchdog: Group,
    input: Sender<String>,
    output: Receiver<String>,
    last_stderr: Arc<Mutex<String>>,
}

impl Process {
    /// Starts the program `words[0]` with the other words as its arguments.
    pub(super) fn spawn(words: &[String]) -> io::Result<Self> {
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut group = spawn_group(command)?;
        let pipes = group.0.stdin().take().zip(group.0.stdout().take()).zip(group.0.stderr().take());
        let ((mut stdin, stdout), stderr) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;

        // A thread for each pipe, so that a program which stops reading or writing blocks nobody.
        let (input, to_write) = mpsc::channel::<String>();
        thread::spawn(move || to_write.iter().try_for_each(|line| stdin.write_all(line.as_bytes())));
        let (read, output) = mpsc::sync_channel(QUEUED_LINES);
        thread::spawn(move || lines(stdout).try_for_each(|line| read.send(line)));
        let last_stderr = Arc::new(Mutex::new(String::new()));
        let slot = Arc::clone(&last_stderr);
        thread::spawn(move || {
            lines(stderr).try_for_each(|line| slot.lock().ok().map(|mut slot| *slot = line))
        });
        Ok(Self {
            #[cfg(unix)]
            _watchdog: spawn_watchdog(group.0.id())?,
            group,
            input,
            output,
            last_stderr,
        })
    }

    /// Sends a line. If the program has ended, the next [`receive`](Self::receive) says so.
    pub(super) fn send(&self, line: &str) {
        let _ = self.input.send(format!("{line}\n"));
    }

    /// The next line that is not blank.
    pub(super) fn receive(&mut self, deadline: Deadline, cancel: Cancel) -> Result<String, ReceiveError> {
        loop {
            if cancel() {
                return Err(ReceiveError::Cancelled);
            }
            let left = deadline.left().ok_or(ReceiveError::TimedOut)?;
            match self.output.recv_timeout(left.min(POLL)) {
                Ok(line) => return Ok(line),
                Err(RecvTimeoutError::Disconnected) => return Err(ReceiveError::Ended),
                // Something that the program started may still hold the pipe open.
                Err(RecvTimeoutError::Timeout) if self.has_failed() => {
                    return self.output.recv_timeout(GRACE).map_err(|_| ReceiveError::Ended);
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }

    fn has_failed(&mut self) -> bool {
        matches!(self.group.0.inner_mut().try_wait(), Ok(Some(status)) if !status.success())
    }

    /// How the program ended, with its last words on standard error.
    pub(super) fn exit_message(&mut self) -> String {
        let status = self.wait_briefly().map_or("closed its output".into(), |status| status.to_string());
        let deadline = Instant::now() + GRACE;
        while Arc::strong_count(&self.last_stderr) > 1 && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(2));
        }
        match self.last_stderr.lock() {
            Ok(line) if !line.is_empty() => format!("{status}: {line:.200}"),
            _ => status,
        }
    }

    fn wait_briefly(&mut self) -> Option<ExitStatus> {
        let deadline = Instant::now() + GRACE;
        loop {
            match self.group.0.inner_mut().try_wait() {
                Ok(None) if Instant::now() < deadline => thread::sleep(Duration::from_millis(2)),
                ended => return ended.ok().flatten(),
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.wait_briefly();
    }
}

/// Starts `command` so that it can be ended with all that it starts. On Unix that is a process group,
/// which is also out of reach of the terminal's Ctrl-C.
fn spawn_group(command: Command) -> io::Result<Group> {
    let mut command = CommandWrap::from(command);
    #[cfg(unix)]
    command.wrap(process_wrap::std::ProcessGroup::leader());
    #[cfg(windows)]
    command.wrap(process_wrap::std::JobObject).wrap(process_wrap::std::KillOnDrop);
    command.spawn().map(Group)
}

/// A shell that kills the group when its own input closes, which happens even after `kill -9`.
#[cfg(unix)]
fn spawn_watchdog(group: u32) -> io::Result<Group> {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", &format!("trap '' HUP INT TERM; read -r line; kill -s KILL -- -{group}")]);
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    spawn_group(command)
}

/// Processes that end when this is dropped.
struct Group(Box<dyn ChildWrapper>);

impl Drop for Group {
    fn drop(&mut self) {
        // This fails when none of them is left.
        let _ = self.0.start_kill();
        let _ = self.0.inner_mut().wait();
    }
}

/// The lines of a pipe, trimmed, whatever their encoding. An endless line comes in pieces.
fn lines(pipe: impl Read) -> impl Iterator<Item = String> {
    let mut reader = BufReader::new(pipe);
    let next = move || {
        let mut bytes = Vec::new();
        let count = reader.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes).ok()?;
        (count > 0).then(|| String::from_utf8_lossy(&bytes).replace(char::is_control, " ").trim().to_owned())
    };
    std::iter::from_fn(next).filter(|line| !line.is_empty())
}
