//! A component: code, joined to its grants, that has described itself.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;

use super::remembered::Remembered;
use super::{Code, LoadError, Loader, Prompt, Resource, Tool, offers, tools};
use crate::capability::{Grants, guest_path};
use crate::config::Settings;
use crate::sandbox::{Fault, Outcome, Runner};
use crate::tool::text::shortened;
use crate::tool::{Caller, Description, InstanceKind, Manifest, Need};

const MAX_DESCRIPTION_BYTES: usize = 8 << 20;
const MAX_WARNINGS: usize = 100;

#[derive(Clone)]
pub struct Component {
    pub code: Arc<Code>,
    pub settings: Settings,
    pub runner: Arc<Runner>,
    pub tools: Vec<Arc<Tool>>,
    pub prompts: Vec<Arc<Prompt>>,
    pub resources: Vec<Arc<Resource>>,
    pub needs: Vec<Need>,
    pub warnings: Vec<String>,
    wanted_instance: Option<InstanceKind>,
    is_superseded: Arc<AtomicBool>,
}

impl Component {
    pub fn name(&self) -> &Arc<str> {
        &self.code.name
    }

    pub fn is_visible_to(&self, caller: Option<&Caller>) -> bool {
        let scopes = &self.settings.scopes;
        caller.is_none_or(|caller| scopes.is_empty() || scopes.iter().any(|scope| caller.scopes.contains(scope)))
    }

    pub fn unmet_needs(&self) -> impl Iterator<Item = &Need> {
        self.needs.iter().filter(|need| !self.settings.meets(need))
    }

    /// Its grants have changed. New calls wait for the version that has the new ones.
    pub fn supersede(&self) {
        self.is_superseded.store(true, Ordering::SeqCst);
    }

    pub fn is_superseded(&self) -> bool {
        self.is_superseded.load(Ordering::SeqCst)
    }

    /// The same instances, under settings that grant the same.
    pub fn with_limits(&self, settings: &Settings) -> Arc<Self> {
        Arc::new(Self { settings: settings.clone(), ..self.clone() })
    }
}

fn is_kept(code: &Code, settings: &Settings, wanted: Option<InstanceKind>) -> bool {
    settings.instance.or(wanted).map_or(code.script.is_some(), |kind| kind == InstanceKind::Kept)
}

fn manifest(description: &Description) -> serde_json::Result<Manifest> {
    description.manifest.as_deref().map_or_else(|| Ok(Manifest::default()), serde_json::from_str)
}

fn wanted(description: &Description) -> Option<InstanceKind> {
    manifest(description).ok()?.instance
}

impl Loader {
    pub async fn describe(&self, code: Arc<Code>, settings: &Settings) -> Result<Arc<Component>, LoadError> {
        let runner = self.runner(&code, settings);
        // A kept instance must describe itself anyway, and that is not for its first call to pay.
        let remembered = code.remembered.lock().take().filter(|remembered| {
            remembered.holds_for(&runner, settings) && !is_kept(&code, settings, wanted(&remembered.description))
        });
        let Remembered { description, mut warnings, .. } = match remembered {
            Some(remembered) => remembered,
            None => self.ask(&code, &runner, settings).await?,
        };
        let Manifest { instance: wanted_instance, needs } = manifest(&description).unwrap_or_else(|error| {
            warnings.push(format!("its manifest is ignored, since it is not valid: {error}"));
            Manifest::default()
        });
        let tools = tools::check(description.tools, self.raw_schemas, &mut warnings);
        let prompts = offers::prompts(description.prompts.as_deref(), &mut warnings);
        let resources = offers::resources(description.resources.as_deref(), &mut warnings);
        if tools.is_empty() && prompts.is_empty() && resources.is_empty() {
            warnings.push("it offers no tools, prompts or resources".into());
        }
        let warnings =
            warnings.iter().take(MAX_WARNINGS).map(|warning| shortened(warning, 1000).into_owned()).collect();
        let (settings, is_superseded) = (settings.clone(), Arc::default());
        Ok(Arc::new(Component {
            code,
            settings,
            runner,
            tools,
            prompts,
            resources,
            needs,
            warnings,
            wanted_instance,
            is_superseded,
        }))
    }

    /// Has the component describe itself, and remembers an answer that it would give again.
    async fn ask(&self, code: &Code, runner: &Arc<Runner>, settings: &Settings) -> Result<Remembered, LoadError> {
        let program = code.program.load(&self.sandbox).await?;
        let outcome = {
            let _turn = self.describes.acquire().await;
            runner.describe(settings.limits, |description| is_kept(code, settings, wanted(description))).await
        };
        outcome.printed.log(&code.name);
        let was_silent = outcome.printed.stdout.is_empty() && outcome.printed.stderr.is_empty();
        let (mut description, mut warnings) = (self.description(outcome, runner, settings)?, Vec::new());
        if let Some(derived) = program.derived_tools(&code.name, &code.descriptions) {
            (description.tools, warnings) = derived;
        }
        let is_repeatable = description.is_repeatable && was_silent && !program.is_command();
        let answer = Remembered::new(description, warnings, runner, settings);
        if let Some(place) = code.place.as_ref().filter(|_| is_repeatable) {
            place.write(&answer);
        }
        Ok(answer)
    }

    /// What `earlier` offered, under new grants. For a component that cannot describe itself under them.
    pub fn regrant(&self, earlier: &Component, settings: &Settings) -> Arc<Component> {
        let runner = self.runner(&earlier.code, settings);
        runner.set_kept(is_kept(&earlier.code, settings, earlier.wanted_instance));
        Arc::new(Component { settings: settings.clone(), runner, is_superseded: Arc::default(), ..earlier.clone() })
    }

    fn runner(&self, code: &Code, settings: &Settings) -> Arc<Runner> {
        let mut ctx = json!({ "component": code.name, "timezone": timezone() });
        if !settings.folders.is_empty() {
            ctx["folders"] = settings.folders.iter().map(|grant| guest_path(&grant.path)).collect();
            if let Some(home) = std::env::home_dir() {
                ctx["home"] = guest_path(&home).into();
            }
        }
        let plain_ctx = ctx.to_string();
        let script_ctx = code.script.clone().map(|script| {
            ctx["script"] = script;
            ctx.to_string()
        });
        let grants = Grants::new(code.name.clone(), settings, code.library.clone(), self.services.clone());
        Runner::new(self.sandbox.clone(), code.program.clone(), grants, plain_ctx, script_ctx)
    }

    fn description(
        &self,
        outcome: Outcome<Description>,
        runner: &Runner,
        settings: &Settings,
    ) -> Result<Description, LoadError> {
        let description = outcome.result.map_err(|fault| {
            let mut lines = vec![match &fault {
                Fault::Describe(reason) => shortened(&runner.grants.redactor.redact(reason.clone()), 4000).into_owned(),
                fault => format!("while loading, it {}", fault.with_cause(&outcome.printed)),
            }];
            let explain = |denial: &crate::capability::Denial| {
                denial.explain(&runner.grants.component, settings, &self.services.folder)
            };
            lines.extend(outcome.denials.iter().map(explain));
            LoadError::Describe { reason: lines.join("\n"), fault: Some(fault) }
        })?;
        if description.bytes() > MAX_DESCRIPTION_BYTES {
            let reason = "its definitions are larger than 8 MiB; split it into several components".into();
            return Err(LoadError::Describe { reason, fault: None });
        }
        Ok(description)
    }
}

/// `TZ` overrides the system's zone, as it does for other programs.
fn timezone() -> String {
    let chosen = std::env::var("TZ").ok().map(|zone| zone.trim_start_matches(':').to_owned());
    let chosen = chosen.filter(|zone| zone.starts_with(char::is_alphabetic));
    chosen.or_else(|| iana_time_zone::get_timezone().ok()).unwrap_or_else(|| "UTC".into())
}
