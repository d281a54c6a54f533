//! Runs one version of a component under one set of grants, on fresh instances or on kept ones.

use std::collections::HashMap;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::OwnedMutexGuard;
use tokio::task::coop::unconstrained;
use tokio_util::sync::CancellationToken;

use super::instance::Instance;
use super::kept::{Occupant, Seat};
use super::standby::Standby;
use super::{Allowance, Fault, Invocation, Json, LazyProgram, Program, Sandbox, Usage, off_io_thread};
use crate::capability::{Denial, Grants, Printed, move_to_disk_thread};
use crate::config::{Limits, Span};
use crate::tool::{Caller, Description, Returned};

const DESCRIBE_TIME: Span = Span(Duration::from_secs(5));
/// A start function that takes longer than this is left for the call to run, and to be charged for.
const SPARE_FUEL: u64 = 1_000_000;
const SPARE_TIME: Span = Span(Duration::from_millis(250));

pub struct Outcome<T = Returned> {
    pub result: Result<T, Fault>,
    pub usage: Usage,
    pub printed: Printed,
    pub denials: Vec<Denial>,
    /// A sentence, if a kept instance's state is gone and the client has not been told.
    pub lost_state: Option<String>,
}

/// The right to make the next call. For a kept instance, one at a time.
pub struct Turn(Option<OwnedMutexGuard<Occupant>>);

pub struct Runner {
    pub grants: Arc<Grants>,
    /// The JSON object of facts that every call gets.
    pub ctx: String,
    /// `ctx` with the source that an interpreter must be given before any call.
    script_ctx: Option<String>,
    sandbox: Arc<Sandbox>,
    program: Arc<LazyProgram>,
    is_kept: AtomicBool,
    looks_at_start: AtomicBool,
    seats: Mutex<HashMap<Option<String>, Arc<Seat>>>,
    standby: Arc<Standby>,
    revoked: CancellationToken,
}

impl Runner {
    pub fn new(
        sandbox: Arc<Sandbox>,
        program: Arc<LazyProgram>,
        grants: Grants,
        ctx: String,
        script_ctx: Option<String>,
    ) -> Arc<Self> {
        let (seats, standby, revoked, is_kept, looks_at_start) = Default::default();
        let grants = Arc::new(grants);
        Arc::new(Self { grants, ctx, script_ctx, sandbox, program, is_kept, looks_at_start, seats, standby, revoked })
    }

    /// Stops the calls that are running, and any that are still to come.
    pub fn revoke(&self) {
        self.revoked.cancel();
    }

    pub fn is_kept(&self) -> bool {
        self.is_kept.load(Ordering::Relaxed)
    }

    pub fn set_kept(&self, is_kept: bool) {
        self.is_kept.store(is_kept && !self.program.is_command(), Ordering::Relaxed);
    }

    /// If `is_kept` says so of the description, the instance that gave it goes on to serve the calls.
    pub async fn describe(
        self: &Arc<Self>,
        limits: Limits,
        is_kept: impl FnOnce(&Description) -> bool,
    ) -> Outcome<Description> {
        // A low limit on calls should not stop a component from loading.
        let limits = Limits { timeout: DESCRIBE_TIME, fuel: limits.fuel.max(Limits::default().fuel), ..limits };
        let (allowance, runner) = (Allowance::new(limits, false), self.clone());
        let work = Box::pin(async move {
            let mut instance = runner.new_instance();
            instance.begin(&allowance);
            let result = runner.limited(&allowance, pin!(runner.describe_to(&mut instance))).await;
            // A guest is handed all its variables at once, so having any counts as looking.
            let is_repeatable = !instance.has_looked() && !runner.grants.has_variables();
            let result = result.map(|description| Description { is_repeatable, ..description });
            let outcome = instance.end(result, &allowance);
            (instance, outcome)
        });
        let (instance, mut outcome) = off_io_thread(work, self.grants.may_block()).await;
        match &outcome.result {
            Ok(description) => self.set_kept(is_kept(description)),
            Err(Fault::Timeout { .. }) => {
                let reason = format!(
                    "`describe` and top-level code may take at most {DESCRIBE_TIME}; move slow work into a tool"
                );
                outcome.result = Err(Fault::Describe(reason));
            }
            Err(_) => {}
        }
        if let (Ok(_), Turn(Some(mut seat))) = (&outcome.result, self.turn(None).await)
            && self.sandbox.kept.admit(&mut seat, self.sandbox.budget.idle_share(), false)
        {
            seat.instance = Some(instance);
        }
        outcome
    }

    pub async fn turn(&self, caller: Option<&Caller>) -> Turn {
        if !self.is_kept() {
            return Turn(None);
        }
        let seat = self.seats.lock().entry(caller.map(|caller| caller.id.clone())).or_default().clone();
        Turn(Some(seat.lock_owned().await))
    }

    pub async fn run(
        self: &Arc<Self>,
        turn: Turn,
        invocation: Invocation<'_>,
        ctx: &Json,
        allowance: &Allowance,
    ) -> Outcome {
        let Turn(mut seat) = turn;
        let (instance, lost_earlier) = match &mut seat {
            None => (self.standby.take(), None),
            Some(seat) => {
                if !self.sandbox.kept.admit(seat, self.sandbox.budget.idle_share(), true) {
                    return self.new_instance().end(Err(Fault::PoolFull("server.kept_instances")), allowance);
                }
                // Stays if this future is dropped.
                (seat.instance.take(), seat.lost.replace("an earlier call was cancelled while it ran"))
            }
        };
        let mut instance = instance.unwrap_or_else(|| self.new_instance());
        let memory_before = instance.memory();
        instance.begin(allowance);
        let needs_describing = !instance.is_described && (seat.is_some() || self.script_ctx.is_some());
        let result = {
            let work = pin!(async {
                if instance.holds_granted_folders() {
                    move_to_disk_thread().await;
                }
                if needs_describing {
                    Box::pin(self.describe_to(&mut instance)).await?;
                }
                instance.invoke(self.program().await?, invocation, ctx, allowance).await
            });
            self.limited(allowance, work).await
        };
        let mut outcome = instance.end(result, allowance);
        match &mut seat {
            // A failed instance may hold much memory, and in a burst there is no idle time to clear one in.
            None if outcome.result.is_err() || allowance.is_in_burst => {}
            None => self.retire(instance, allowance.limits),
            Some(seat) => {
                // Only a tool's final result, or an error, has a place for the news.
                let is_told = outcome.result.as_ref().map_or(true, Returned::is_final_tool_result);
                (seat.lost, seat.last_call) = (lost_earlier.filter(|_| !is_told), Some(std::time::Instant::now()));
                let budget = &self.sandbox.budget;
                if outcome.result.is_ok() && instance.memory() > memory_before && budget.used() > budget.idle_share() {
                    self.sandbox.kept.trim(budget.idle_share().saturating_sub(instance.memory()));
                }
                let lost = outcome.result.as_ref().map_or(Some("of this failure"), |_| lost_earlier);
                outcome.lost_state = lost.map(|reason| {
                    let component = &self.grants.component;
                    format!("`{component}` was restarted and its in-memory state was lost, because {reason}. Its store is intact.")
                });
                seat.instance = outcome.result.is_ok().then_some(instance);
            }
        }
        outcome
    }

    /// A command needs its arguments first, and a start function must see the world as it is at the call.
    fn can_start_ahead(&self) -> bool {
        !self.program.is_command() && !self.looks_at_start.load(Ordering::Relaxed)
    }

    fn new_instance(&self) -> Instance {
        Instance::new(&self.sandbox, self.grants.clone())
    }

    async fn program(&self) -> Result<&Program, Fault> {
        self.program.load_for_call(&self.sandbox).await.map_err(|error| Fault::Load(error.to_string()))
    }

    async fn describe_to(&self, instance: &mut Instance) -> wasmtime::Result<Description> {
        instance.describe(self.program().await?, self.script_ctx.as_ref().unwrap_or(&self.ctx), &self.ctx).await
    }

    /// Fuel and memory are the store's to enforce. Time and revocation are enforced from outside, since the guest
    /// may be asleep. It comes pinned because such a future is kilobytes, and each move would copy it.
    async fn limited<T>(
        &self,
        allowance: &Allowance,
        guest: Pin<&mut impl Future<Output = wasmtime::Result<T>>>,
    ) -> Result<T, Fault> {
        if self.revoked.is_cancelled() {
            return Err(Fault::Revoked);
        }
        tokio::select! {
            biased;
            result = self.sandbox.machine().ticker.drive(guest) => result.map_err(|error| Fault::from_error(error, allowance)),
            // A guest can use up the task's budget with tokio, and a sleep would then never end.
            () = async { unconstrained(tokio::time::sleep_until(allowance.deadline)).await } => Err(allowance.timed_out()),
            () = self.revoked.cancelled() => Err(Fault::Revoked),
        }
    }

    fn retire(self: &Arc<Self>, instance: Instance, limits: Limits) {
        if self.standby.retire(instance, &self.sandbox.spares) {
            let runner = self.clone();
            tokio::spawn(async move {
                // The reply goes first.
                tokio::task::yield_now().await;
                let budget = &runner.sandbox.budget;
                let is_wanted =
                    runner.standby.clear() && runner.can_start_ahead() && budget.used() < budget.idle_share() / 2;
                let spare = if is_wanted {
                    off_io_thread(Box::pin(runner.clone().make_spare(limits)), runner.grants.may_block()).await
                } else {
                    None
                };
                runner.standby.stock(spare);
            });
        }
    }

    async fn make_spare(self: Arc<Self>, limits: Limits) -> Option<Instance> {
        let allowance =
            Allowance::new(Limits { fuel: limits.fuel.min(SPARE_FUEL), timeout: SPARE_TIME, ..limits }, false);
        let mut instance = self.new_instance();
        instance.begin(&allowance);
        let started = self.limited(&allowance, pin!(instance.start_ahead(self.program().await.ok()?))).await;
        if instance.has_looked() {
            self.looks_at_start.store(true, Ordering::Relaxed);
            return None;
        }
        started.ok().map(|()| instance)
    }
}
