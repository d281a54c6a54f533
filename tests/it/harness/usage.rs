//! What a server uses of the machine: memory, threads, descriptors, time, child processes and disk.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use rustix::process::{Pid, Signal, kill_process};

use super::*;

impl Server {
    /// The processes that this one has started and that still run.
    pub fn children(&self) -> Vec<u32> {
        let listed = run(Command::new("pgrep").args(["-P", &self.pid().to_string()]));
        listed.stdout.lines().map(|pid| pid.parse().unwrap()).filter(|pid| is_running(*pid)).collect()
    }

    /// Waits until the server is well into a [`slow_to_compile`] component, and gives that compiler's process id.
    pub fn compiler(&self) -> u32 {
        // A compiler of anything small stays well below this many KiB.
        let is_large = |pid: &u32| ps("rss=", *pid).parse().is_ok_and(|resident: u64| resident > 70_000);
        let mut child = None;
        eventually("a compiler is at work", || {
            child = self.children().into_iter().find(is_large);
            child.is_some()
        });
        child.unwrap()
    }

    /// A number from Linux's account of the process, such as `Threads`, or `VmRSS` in KiB.
    pub fn gauge(&self, name: &str) -> u64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.pid())).expect("this test needs Linux");
        let line = status.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':')).unwrap();
        line.trim_end_matches("kB").trim().parse().unwrap()
    }

    pub fn descriptors(&self) -> u64 {
        fs::read_dir(format!("/proc/{}/fd", self.pid())).expect("this test needs Linux").count() as u64
    }

    /// What the threads of this name have read so far.
    pub fn bytes_read_by(&self, thread: &str) -> u64 {
        let threads = fs::read_dir(format!("/proc/{}/task", self.pid())).expect("this test needs Linux");
        let named = threads.map(|entry| entry.unwrap().path());
        let named = named.filter(|path| fs::read_to_string(path.join("comm")).is_ok_and(|name| name.trim() == thread));
        let accounts = named.map(|path| fs::read_to_string(path.join("io")).unwrap());
        accounts
            .map(|io| io.lines().find_map(|line| line.strip_prefix("rchar: ")).unwrap().parse::<u64>().unwrap())
            .sum()
    }

    /// Processor time so far, in hundredths of a second.
    pub fn ticks(&self) -> u64 {
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.pid())).expect("this test needs Linux");
        stat.rsplit(')').next().unwrap().split(' ').skip(12).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum()
    }

    /// Asserts that resident memory has never passed this size. Only Linux keeps that figure.
    #[track_caller]
    pub fn assert_peak_below(&self, mib: u64) {
        if cfg!(target_os = "linux") {
            let peak = self.gauge("VmHWM") / 1024;
            assert!(peak < mib, "the server grew to {peak} MiB, and should stay below {mib}");
        }
    }
}

/// False for a process that has ended, even if nobody has collected it yet.
pub fn is_running(pid: u32) -> bool {
    let state = ps("stat=", pid);
    !state.is_empty() && !state.contains('Z')
}

fn ps(column: &str, pid: u32) -> String {
    run(Command::new("ps").args(["-o", column, "-p", &pid.to_string()])).stdout.trim().to_owned()
}

/// Signals a compiler of the test's own server, if it still runs.
pub fn signal_compiler(pid: u32, signal: Signal) {
    let _ = kill_process(Pid::from_raw(pid as i32).unwrap(), signal);
}

/// Waits for a process to end, and fails if it does much more work first. Processor time ignores the machine's load.
#[track_caller]
pub fn assert_stops_working(pid: u32) {
    let seconds = || ps("time=", pid).split(':').fold(0.0, |total, part| total * 60.0 + part.parse().unwrap_or(0.0));
    let allowed: f64 = seconds() + 2.0;
    eventually("the process ends", || {
        assert!(seconds() <= allowed, "process {pid} works on");
        !is_running(pid)
    });
}

/// Every file below a folder, at any depth.
pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}
