//! One instance of a program. Every entry into a guest, start functions included, is here and under limits.

use std::sync::Arc;

use tokio::time::Instant;
use wasmtime::{CallHook, Store, UpdateDeadline};
use wasmtime_wasi::{I32Exit, WasiCtxView, WasiView};
use wasmtime_wasi_http::{WasiHttpCtxView, WasiHttpView};

use super::memory::Limiter;
use super::plain::CommandLine;
use super::program::Kind;
use super::scheduler::Slice;
use super::{Fault, Json, Outcome, Program, Sandbox};
use crate::capability::{Capabilities, Grants, HasCapabilities, MAX_HANDLES};
use crate::config::{Limits, Size, Span};
use crate::tool::{Caller, Description, NoticeSink, Returned};

/// What one call may use.
#[derive(Clone)]
pub struct Allowance {
    pub fuel: u64,
    pub fuel_key: &'static str,
    pub timeout: Span,
    pub timeout_key: &'static str,
    pub deadline: Instant,
    pub limits: Limits,
    pub caller: Option<Arc<Caller>>,
    pub notices: Option<NoticeSink>,
    pub is_in_burst: bool,
}

impl Allowance {
    /// Its time starts now.
    pub fn new(limits: Limits, is_task: bool) -> Self {
        let (fuel, fuel_key, timeout, timeout_key) = match is_task {
            true => (limits.task_fuel, "limits.task_fuel", limits.task_timeout, "limits.task_timeout"),
            false => (limits.fuel, "limits.fuel", limits.timeout, "limits.timeout"),
        };
        let deadline = Instant::now() + timeout.0;
        Self { fuel, fuel_key, timeout, timeout_key, deadline, limits, caller: None, notices: None, is_in_burst: false }
    }

    /// The most that a guest may hand over at once. It is above the output limit so that long text can be cut.
    pub(super) fn transfer_limit(&self) -> Size {
        Size::mib(32).max(Size(self.limits.output.0.saturating_mul(2)))
    }

    pub fn timed_out(&self) -> Fault {
        Fault::Timeout { limit: self.timeout, key: self.timeout_key }
    }
}

#[derive(Debug, Clone, Copy)]
pub enum Invocation<'a> {
    Tool { name: &'a str, arguments: &'a Json },
    Resource { uri: &'a str },
    Prompt { name: &'a str, arguments: &'a Json },
    Completion { request: &'a Json },
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Usage {
    pub fuel: u64,
    pub memory: usize,
}

pub struct State {
    capabilities: Capabilities,
    limiter: Limiter,
    slice: Slice,
    is_ahead_of_call: bool,
}

impl State {
    fn admit_host_call(&mut self) -> wasmtime::Result<()> {
        // The first look only gives the guest a handle. Stopping it there leaves nothing changed outside a call.
        wasmtime::ensure!(!(self.is_ahead_of_call && self.capabilities.has_looked()), "it must start with its call");
        Ok(self.slice.note_host_call()?)
    }
}

impl HasCapabilities for State {
    fn capabilities(&mut self) -> &mut Capabilities {
        &mut self.capabilities
    }
}

impl WasiView for State {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        self.capabilities.ctx()
    }
}

impl WasiHttpView for State {
    fn http(&mut self) -> WasiHttpCtxView<'_> {
        self.capabilities.http()
    }
}

pub struct Instance {
    store: Store<State>,
    component: Option<wasmtime::component::Instance>,
    pub is_described: bool,
}

impl Instance {
    /// Runs nothing yet.
    pub fn new(sandbox: &Sandbox, grants: Arc<Grants>) -> Self {
        let state = State {
            capabilities: Capabilities::new(grants),
            limiter: Limiter::new(sandbox.budget.clone()),
            slice: sandbox.machine().ticker.slice(),
            is_ahead_of_call: false,
        };
        let mut store = Store::new(&sandbox.machine().engine, state);
        store.limiter(|state| &mut state.limiter);
        // Filling handles takes time, so once a tick is often enough to count them.
        store.epoch_deadline_callback(|mut store| {
            let State { capabilities, limiter, slice, .. } = store.data_mut();
            slice.end();
            limiter.hold(capabilities.held_bytes())?;
            Ok(UpdateDeadline::Yield(1))
        });
        store.call_hook(|mut store, hook| match hook {
            CallHook::CallingHost => store.data_mut().admit_host_call(),
            _ => Ok(()),
        });
        store.set_max_component_handles(MAX_HANDLES * 4);
        Self { store, component: None, is_described: false }
    }

    pub fn has_looked(&self) -> bool {
        self.store.data().capabilities.has_looked()
    }

    pub fn memory(&self) -> usize {
        self.store.data().limiter.used()
    }

    pub fn holds_granted_folders(&self) -> bool {
        self.store.data().capabilities.holds_granted_folders()
    }

    pub fn begin(&mut self, allowance: &Allowance) {
        self.store.set_fuel(allowance.fuel).expect("fuel is on");
        self.store.set_hostcall_fuel(allowance.transfer_limit().0);
        // The next tick may be due at once, so the first slice runs to the one after.
        self.store.set_epoch_deadline(2);
        let State { capabilities, limiter, slice, is_ahead_of_call } = self.store.data_mut();
        *is_ahead_of_call = false;
        slice.restart();
        limiter.limit = allowance.limits.memory;
        capabilities.begin_call(allowance.caller.clone(), allowance.notices.clone(), allowance.limits.store.0);
    }

    pub fn end<T>(&mut self, result: Result<T, Fault>, allowance: &Allowance) -> Outcome<T> {
        let fuel = allowance.fuel.saturating_sub(self.store.get_fuel().unwrap_or_default());
        let (printed, denials) = self.store.data_mut().capabilities.end_call();
        Outcome { result, usage: Usage { fuel, memory: self.memory() }, printed, denials, lost_state: None }
    }

    /// Instantiates, unless that is done. An instance made ahead of its call still answers to that call's limit.
    async fn start(&mut self, program: &Program) -> wasmtime::Result<wasmtime::component::Instance> {
        let (needed, limit) = (Size(self.memory()), self.store.data().limiter.limit);
        match (self.component, &program.0) {
            (Some(_), _) if needed > limit => Err(Fault::Memory { needed, limit }.into()),
            (Some(component), _) => Ok(component),
            (None, Kind::Tools(pre, _) | Kind::Plain(pre, _)) => {
                Ok(*self.component.insert(pre.instantiate_async(&mut self.store).await?))
            }
            (None, Kind::Command(_) | Kind::Module(_)) => unreachable!("a command starts with its arguments"),
        }
    }

    /// Instantiates before there is a call. Of no use if the guest then [`Self::has_looked`].
    pub async fn start_ahead(&mut self, program: &Program) -> wasmtime::Result<()> {
        self.store.data_mut().is_ahead_of_call = true;
        self.start(program).await.map(drop)
    }

    pub async fn describe(&mut self, program: &Program, first_ctx: &Json, ctx: &Json) -> wasmtime::Result<Description> {
        self.is_described = true;
        let Kind::Tools(_, exports) = &program.0 else { return Ok(Description::default()) };
        let component = self.start(program).await?;
        exports.describe(&mut self.store, &component, first_ctx, ctx).await
    }

    pub async fn invoke(
        &mut self,
        program: &Program,
        invocation: Invocation<'_>,
        ctx: &Json,
        allowance: &Allowance,
    ) -> wasmtime::Result<Returned> {
        match (&program.0, invocation) {
            (Kind::Tools(_, exports), _) => {
                let component = self.start(program).await?;
                exports.invoke(&mut self.store, &component, invocation, ctx).await
            }
            // Boxed, so that these rarer kinds do not enlarge the future of every call.
            (Kind::Plain(_, functions), Invocation::Tool { name, arguments }) => {
                let component = self.start(program).await?;
                Box::pin(functions.call(&mut self.store, &component, name, arguments)).await
            }
            (_, Invocation::Tool { arguments, .. }) => Box::pin(self.run_command(program, arguments, allowance)).await,
            _ => unreachable!("only the `tools` interface comes with resources and prompts"),
        }
    }

    async fn run_command(
        &mut self,
        program: &Program,
        arguments: &str,
        allowance: &Allowance,
    ) -> wasmtime::Result<Returned> {
        let CommandLine { args, stdin } = serde_json::from_str(arguments)?;
        // One byte over the limit is enough for the result to be cut, and to say so.
        self.store.data_mut().capabilities.prepare_command(&args, stdin, allowance.limits.output.0 + 1);
        let status = match self.run_to_exit(program).await {
            Ok(status) => status,
            Err(error) => error.downcast::<I32Exit>()?.0,
        };
        let stdout = self.store.data_mut().capabilities.take_command_stdout();
        if status == 0 {
            return Ok(Returned::text(stdout, false));
        }
        let stderr = self.store.data().capabilities.peek_stderr();
        let streams = [("stderr", stderr), ("stdout", stdout)].into_iter().filter(|(_, text)| !text.is_empty());
        let printed: String = streams.map(|(stream, text)| format!("\n{stream}:\n{}", text.trim_end())).collect();
        Ok(Returned::text(format!("The command exited with status {status}.{printed}"), true))
    }

    async fn run_to_exit(&mut self, program: &Program) -> wasmtime::Result<i32> {
        let store = &mut self.store;
        match &program.0 {
            Kind::Command(pre) => {
                let command = pre.instantiate_async(&mut *store).await?;
                Ok(command.wasi_cli_run().call_run(store).await?.is_err().into())
            }
            Kind::Module(pre) => {
                store.data_mut().capabilities.open_module_folders().await;
                let module = pre.instantiate_async(&mut *store).await?;
                module.get_typed_func::<(), ()>(&mut *store, "_start")?.call_async(store, ()).await.map(|()| 0)
            }
            Kind::Tools(..) | Kind::Plain(..) => unreachable!("not a command"),
        }
    }
}
