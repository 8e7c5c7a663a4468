use std::io::Read;
use std::process::{Child, Command, ExitStatus, Output, Stdio};
use std::sync::mpsc::{self, Receiver};

#[cfg(unix)]
use rustix::process::{Pid, Signal};

use crate::{PATIENCE, wait_until};

/// A child that is ended when it is dropped.
pub struct Process(pub Child);

impl Process {
    pub fn spawn(command: &mut Command) -> Self {
        Self(command.spawn().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}")))
    }

    /// As [`Command::output`], but a command that hangs is named, and fails the test.
    #[track_caller]
    pub fn output_of(command: &mut Command) -> Output {
        let mut process = Self::spawn(command.stdout(Stdio::piped()).stderr(Stdio::piped()));
        let stdout = read_aside(process.0.stdout.take().unwrap());
        let stderr = read_aside(process.0.stderr.take().unwrap());
        // Enough for a whole script on an emulated machine.
        let [stdout, stderr] = [stdout, stderr].map(|bytes| {
            bytes.recv_timeout(3 * PATIENCE).unwrap_or_else(|_| panic!("{command:?} hangs"))
        });
        Output { status: process.wait(), stdout, stderr }
    }

    #[cfg(unix)]
    pub fn signal(&self, signal: Signal) {
        rustix::process::kill_process(Pid::from_child(&self.0), signal).unwrap();
    }

    pub fn has_ended(&mut self) -> bool {
        self.0.try_wait().unwrap().is_some()
    }

    #[track_caller]
    pub fn wait(&mut self) -> ExitStatus {
        wait_until("the process ends", || self.has_ended());
        self.0.wait().unwrap()
    }

    /// Asks it to end, and waits until it has.
    #[cfg(unix)]
    #[track_caller]
    pub fn terminate(&mut self) -> ExitStatus {
        self.signal(Signal::TERM);
        self.wait()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn read_aside(mut pipe: impl Read + Send + 'static) -> Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        pipe.read_to_end(&mut bytes).unwrap();
        sender.send(bytes)
    });
    receiver
}
