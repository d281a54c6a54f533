//! The embedded store, across processes.

use super::*;

#[test]
fn two_servers_share_a_store_and_a_kill_loses_no_acknowledged_write() {
    let setup = TestHost::with(["jobs"]);
    let tally = |host: &TestHost, id| host.finish_call(id).structured()["result"].as_u64().unwrap();
    let mut acknowledged = Vec::new();
    for _ in 0..3 {
        let hosts = [setup.start(), setup.start()];
        let calls: Vec<_> =
            hosts.iter().cycle().take(600).map(|host| (host, host.begin_call("tally", json!({})))).collect();
        // Dropping a host kills it, with the remaining writes under way.
        acknowledged.extend(calls.into_iter().take(300).map(|(host, id)| tally(host, id)));
    }
    let last = setup.start();
    let next = tally(&last, last.begin_call("tally", json!({})));

    // A lost write would give a later one the same number.
    let distinct: std::collections::BTreeSet<_> = acknowledged.iter().copied().collect();
    assert_eq!(distinct.len(), acknowledged.len());
    assert!(distinct.last() < Some(&next));
}
