//! The doctor's findings and the set-up, which both take a while and so run on threads.

use eframe::egui::Context;
use panecam::{Diagnosis, DiagnosisOptions, Error, Finding, Setup, SetupOptions, Status};

use crate::errand::Errand;

pub struct Report {
    /// Those that call for something to be done, worst first.
    pub faults: Vec<Finding>,
    /// What setting up would change.
    pub changes: Result<Vec<String>, Error>,
    /// How setting up went, if that is what led to this report.
    pub setup: Option<Result<(), Error>>,
}

pub enum Step<'a> {
    /// It makes these changes.
    SetUp(&'a [String]),
    /// This keeps the camera from being set up.
    Overcome(&'a Error),
    Mend(&'a Finding),
}

impl Report {
    pub fn next_step(&self) -> Option<Step<'_>> {
        match (&self.setup, &self.changes, self.faults.first()) {
            (Some(Err(error)), ..) => Some(Step::Overcome(error)),
            (_, Ok(changes), _) if !changes.is_empty() => Some(Step::SetUp(changes)),
            (.., Some(fault)) => Some(Step::Mend(fault)),
            (_, Err(error), None) => Some(Step::Overcome(error)),
            (_, Ok(_), None) => None,
        }
    }
}

/// The first thing that it says to run, or else all of the advice.
pub fn command_in(advice: &str) -> &str {
    let command = advice.split_once("run `").and_then(|(_, rest)| rest.split_once('`'));
    command.map_or(advice, |(command, _)| command)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Task {
    /// The doctor opens the GPU, so it is called only if the camera is not installed.
    Glance,
    Examine,
    SetUp,
}

#[derive(Default)]
pub struct Checkup {
    pub report: Option<Report>,
    errand: Errand<Report>,
    last_task: Option<Task>,
}

impl Checkup {
    pub fn start(&mut self, context: &Context, name: &str, task: Task) {
        if self.task().is_some_and(|running| running == Task::SetUp || running == task) {
            return;
        }
        let mut options = SetupOptions::default();
        options.name = name.into();
        self.last_task = Some(task);
        self.errand.start(context, move || carry_out(task, &options));
    }

    /// The one that is running.
    pub fn task(&self) -> Option<Task> {
        self.last_task.filter(|_| self.errand.is_running())
    }

    /// Tells whether a set-up has just succeeded.
    pub fn poll(&mut self) -> bool {
        let Some(report) = self.errand.take_answer() else { return false };
        matches!(self.report.insert(report).setup, Some(Ok(())))
    }

    /// The first finding of this gravity whose id starts so.
    pub fn fault(&self, status: Status, id: &str) -> Option<&Finding> {
        self.report.as_ref()?.faults.iter().find(|it| it.status == status && it.id.starts_with(id))
    }
}

fn carry_out(task: Task, options: &SetupOptions) -> Report {
    let setup = (task == Task::SetUp).then(|| Setup::plan_install(options)?.apply());
    let changes = Setup::plan_install(options).map(|plan| plan.changes().to_vec());
    let mut faults = Vec::new();
    if task != Task::Glance || !changes.as_ref().is_ok_and(Vec::is_empty) {
        faults = Diagnosis::run(&DiagnosisOptions::default()).findings;
        faults.retain(|finding| matches!(finding.status, Status::Problem | Status::Warning));
        faults.sort_by_key(|finding| finding.status != Status::Problem);
    }
    faults.iter().for_each(|fault| log::warn!("{}: {}", fault.id, fault.summary));
    if let Some(Err(error)) = &setup {
        log::warn!("setting up failed: {error}");
    }
    Report { faults, changes, setup }
}
