//! Tells the time in any zone. A component cannot see the system's zone database, so it carries its own.

use jiff::Timestamp;
use jiff::tz::{self, TimeZone};
use mcp_wasm_sdk::prelude::*;

/// Get the current date and time, in ISO 8601 with the offset from UTC.
#[tool(read_only, open_world = false)]
fn get_current_time(
    /// An IANA zone such as "Asia/Tokyo" or "UTC", or "local" for the user's own.
    #[arg(default = "local")]
    timezone: &str,
) -> Result<String> {
    format(Timestamp::now(), timezone)
}

fn format(instant: Timestamp, zone: &str) -> Result<String> {
    let name = if zone.trim().eq_ignore_ascii_case("local") { ctx::timezone() } else { zone.trim().replace(' ', "_") };
    let zone =
        TimeZone::get(&name).map_err(|_| anyhow!("{name:?} is not an IANA time zone; try {}", suggest(&name)))?;
    Ok(instant.to_zoned_datetime(zone).strftime("%Y-%m-%dT%H:%M:%S%:z").to_string())
}

/// People often give only the city, or put it on the wrong continent.
fn suggest(name: &str) -> String {
    let city = name.rsplit('/').next().unwrap_or(name).to_lowercase();
    let zones = tz::db().available().map(|zone| zone.to_string());
    let similar: Vec<_> = zones.filter(|zone| city.len() > 2 && zone.to_lowercase().contains(&city)).take(5).collect();
    if similar.is_empty() { "a name such as Europe/Paris or UTC".to_owned() } else { similar.join(" or ") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_offset_follows_daylight_saving_time() {
        let at = |instant: &str, zone| format(instant.parse().unwrap(), zone).unwrap();
        assert_eq!(at("2026-03-08T06:59:59Z", "America/New_York"), "2026-03-08T01:59:59-05:00");
        assert_eq!(at("2026-03-08T07:00:00Z", "america/new york"), "2026-03-08T03:00:00-04:00");
        assert_eq!(at("2026-03-08T07:00:00Z", "UTC"), "2026-03-08T07:00:00+00:00");
    }
}
