//! Checks a tools folder: its configuration, each component, and what was granted to it.

use super::Finding;
use super::Severity::{Fine, Problem, Warning};
use super::leftovers::of_missing_components;
use crate::catalog::{ComponentReport, Report};
use crate::config::{Folder, Overrides, Policy};
use crate::setup::grants::{Grant, needs};
use crate::setup::survey;

pub async fn check_folder(folder: &Folder) -> Vec<Finding> {
    let names = match survey::component_names(folder) {
        Ok(names) => names,
        Err(error) => {
            let fix = "create the folder, or correct --dir; if it has moved, run `install` again";
            return vec![Problem.says(error).fix(fix.to_owned())];
        }
    };
    let file = folder.config_file();
    let policy = match Policy::load(folder, Overrides::default()) {
        Ok(policy) => policy,
        Err(error) => return vec![Problem.says(error).fix("correct the file; no server starts until then".to_owned())],
    };
    let state = if file.exists() { "" } else { " (no file yet, so the defaults apply)" };
    let mut findings = vec![
        Fine.says(format!("the configuration is {}{state}", file.display())),
        Fine.says(format!("secrets and stores are in {}", folder.data_dir().display())),
    ];
    if names.is_empty() {
        let fix = format!(
            "add a .wasm, .py, .js or .ts file, or run {}",
            folder.command("new", &["hello", "--lang", "python"])
        );
        findings.push(Warning.says("the folder holds no components").fix(fix));
    }
    match survey::report(folder, policy.clone()).await {
        Ok(report) => {
            for component in &report.components {
                findings.extend(check_component(folder, component, &report, &policy));
                findings.extend(check_grants(folder, &component.name, &policy));
            }
            findings.extend(report.problems.iter().map(|problem| Problem.says(problem)));
        }
        Err(error) => findings.push(Problem.says(error)),
    }
    findings.extend(of_missing_components(folder, &policy.config, &names));
    findings
}

fn check_component(folder: &Folder, component: &ComponentReport, report: &Report, policy: &Policy) -> Vec<Finding> {
    let name = &component.name;
    if let Some(error) = &component.error {
        let fix = format!("correct or rebuild {}, or start its name with `_` to have it skipped", component.file);
        return vec![Problem.says(format!("{name} does not load: {error}")).fix(fix)];
    }
    let tools: Vec<_> = report.tools.iter().filter(|tool| tool.component == *name).collect();
    let names: Vec<_> = tools.iter().map(|tool| tool.name.as_str()).collect();
    let served = if names.is_empty() { "no tools".to_owned() } else { names.join(", ") };
    let mut findings = vec![Fine.says(format!("{name} serves {served}"))];
    // Refused grants are told by `check_grants`, with their fix.
    let is_refusal =
        |warning: &String| policy.settings(name).refused.iter().any(|(_, reason)| warning.ends_with(reason));
    findings.extend(
        component
            .warnings
            .iter()
            .filter(|warning| !is_refusal(warning))
            .map(|warning| Warning.says(format!("{name}: {warning}"))),
    );
    for tool in tools {
        findings.extend(tool.warnings.iter().map(|warning| Warning.says(format!("{}: {warning}", tool.name))));
    }
    findings.extend(component.unmet.iter().map(|need| {
        let text = format!("{name} asks {}: {:?}", needs::describe(need), need.reason);
        Warning.says(text).fix(needs::command(folder, name, need))
    }));
    findings
}

fn check_grants(folder: &Folder, name: &str, policy: &Policy) -> Vec<Finding> {
    let settings = policy.settings(name);
    let granted = policy.config.components.get(&name.to_lowercase()).map(Grant::all_in).unwrap_or_default();
    let check = |grant: &Grant| match grant {
        Grant::Folder(access, _) => {
            let (path, reason) =
                settings.refused.iter().find(|(path, _)| grant.is_written_as(&path.to_string_lossy()))?;
            let revoke = folder.command("revoke", &[name, access.flag(), &path.to_string_lossy()]);
            Some(Problem.says(format!("{name} cannot use {grant}: {reason}")).fix(format!("do that, or run {revoke}")))
        }
        Grant::Env(variable) if !settings.env.contains_key(variable) => {
            let store = folder.command("secret set", &[name, variable]);
            let fix = format!("set it under \"env\" in the client's entry, or run {store}");
            Some(Warning.says(format!("{name} is granted {variable}, which is not set here")).fix(fix))
        }
        _ => None,
    };
    granted.iter().map(|grant| check(grant).unwrap_or_else(|| Fine.says(format!("{name} has {grant}")))).collect()
}
