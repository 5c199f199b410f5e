//! An outside program that is spoken to in lines, and that never outlives Tercet.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use crate::interrupt;

const LONGEST_LINE: u64 = 1 << 16;
const QUEUED_LINES: usize = 256;
const POLL: Duration = Duration::from_millis(20);
/// How long a program gets to end by itself.
const GRACE: Duration = Duration::from_millis(300);

/// Why no line came.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Silence {
    Ended,
    TimedOut,
    Cancelled,
}

/// A running program. Dropping it ends the program and all that it started.
pub(crate) struct Process {
    child: Child,
    guard: Option<Child>,
    input: Sender<String>,
    output: Receiver<String>,
    last_complaint: Arc<Mutex<String>>,
}

impl Process {
    /// Starts the program `words[0]` with the other words as its arguments.
    pub(crate) fn spawn(words: &[String]) -> io::Result<Self> {
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut guard = guard(&mut command)?;
        let mut child = command.spawn().inspect_err(|_| release(&mut guard))?;
        let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
        let ((mut stdin, stdout), stderr) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;

        // A thread for each pipe, so that a program which stops reading or writing blocks nobody.
        let (input, to_write) = mpsc::channel::<String>();
        thread::spawn(move || to_write.iter().try_for_each(|line| stdin.write_all(line.as_bytes())));
        let (read, output) = mpsc::sync_channel(QUEUED_LINES);
        thread::spawn(move || lines(stdout).try_for_each(|line| read.send(line)));
        let last_complaint = Arc::new(Mutex::new(String::new()));
        let slot = Arc::clone(&last_complaint);
        thread::spawn(move || {
            lines(stderr).try_for_each(|line| slot.lock().ok().map(|mut slot| *slot = line))
        });
        Ok(Self { child, guard, input, output, last_complaint })
    }

    /// Sends a line. If the program has ended, the next [`receive`](Self::receive) says so.
    pub(crate) fn send(&self, line: &str) {
        let _ = self.input.send(format!("{line}\n"));
    }

    /// The next line that is not blank. Ctrl-C cancels the wait too.
    pub(crate) fn receive(&mut self, deadline: Instant, cancel: &AtomicBool) -> Result<String, Silence> {
        loop {
            if cancel.load(Ordering::Relaxed) || interrupt::requested() {
                return Err(Silence::Cancelled);
            }
            let left = deadline.checked_duration_since(Instant::now()).ok_or(Silence::TimedOut)?;
            match self.output.recv_timeout(left.min(POLL)) {
                Ok(line) => return Ok(line),
                Err(RecvTimeoutError::Disconnected) => return Err(Silence::Ended),
                // Something that the program started may still hold the pipe open.
                Err(RecvTimeoutError::Timeout) if self.has_failed() => {
                    return self.output.recv_timeout(GRACE).map_err(|_| Silence::Ended);
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }

    fn has_failed(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(Some(status)) if !status.success())
    }

    /// How the program ended, with its last words on standard error.
    pub(crate) fn post_mortem(&mut self) -> String {
        let status = self.wait_briefly().map_or("closed its output".into(), |status| status.to_string());
        let deadline = Instant::now() + GRACE;
        while Arc::strong_count(&self.last_complaint) > 1 && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(2));
        }
        match self.last_complaint.lock() {
            Ok(complaint) if !complaint.is_empty() => format!("{status}: {complaint:.200}"),
            _ => status,
        }
    }

    fn wait_briefly(&mut self) -> Option<std::process::ExitStatus> {
        let deadline = Instant::now() + GRACE;
        loop {
            match self.child.try_wait() {
                Ok(None) if Instant::now() < deadline => thread::sleep(Duration::from_millis(2)),
                ended => return ended.ok().flatten(),
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.wait_briefly();
        release(&mut self.guard);
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Puts `command` in a process group of its own, out of reach of the terminal's Ctrl-C. The group
/// is led by a shell that kills it when its input closes, which happens however Tercet ends.
#[cfg(unix)]
fn guard(command: &mut Command) -> io::Result<Option<Child>> {
    use std::os::unix::process::CommandExt;
    let guard = Command::new("/bin/sh")
        .args(["-c", "trap '' HUP INT TERM; read -r line; kill -s KILL 0"])
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .process_group(0)
        .spawn()?;
    command.process_group(guard.id() as i32);
    Ok(Some(guard))
}

#[cfg(not(unix))]
fn guard(_: &mut Command) -> io::Result<Option<Child>> {
    Ok(None)
}

fn release(guard: &mut Option<Child>) {
    // Waiting closes the guard's input first.
    let _ = guard.take().map(|mut guard| guard.wait());
}

/// The lines of a pipe, trimmed, whatever their encoding. An endless line comes in pieces.
fn lines(pipe: impl Read) -> impl Iterator<Item = String> {
    let mut reader = BufReader::new(pipe);
    let next = move || {
        let mut bytes = Vec::new();
        let count = reader.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut bytes).ok()?;
        (count > 0).then(|| String::from_utf8_lossy(&bytes).replace(char::is_control, " ").trim().to_owned())
    };
    std::iter::from_fn(next).filter(|line| !line.is_empty())
}
