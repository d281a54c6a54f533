//! Tells clients that a list or a resource has changed: through the session in the older era, and through
//! `subscriptions/listen` in the newer.

use std::collections::BTreeSet;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::broadcast;
use tokio::sync::broadcast::error::RecvError;

use super::message::{FromObject, Id, Params, RpcError, notification, required, to_json};
use super::outbox::Outbox;
use super::server::{Server, Success};
use super::session::Peer;
use crate::capability::ResourceUpdate;
use crate::catalog::{Catalog, Lists, STATUS_URI};
use crate::reload::Catalogs;
use crate::tool::Caller;

const MAX_SUBSCRIPTIONS: usize = 1024;
const MAX_URI_BYTES: usize = 2048;

/// In the shape of the newer era's filter.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Interests {
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    tools_list_changed: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    prompts_list_changed: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    resources_list_changed: bool,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    resource_subscriptions: BTreeSet<String>,
}

impl Interests {
    pub fn follow_all_lists(&mut self) {
        (self.tools_list_changed, self.prompts_list_changed, self.resources_list_changed) = (true, true, true);
    }

    pub fn subscribe(&mut self, uri: String) -> Result<(), RpcError> {
        if self.resource_subscriptions.len() >= MAX_SUBSCRIPTIONS || uri.len() > MAX_URI_BYTES {
            let message = format!(
                "A client may subscribe to {MAX_SUBSCRIPTIONS} URIs of {MAX_URI_BYTES} bytes; unsubscribe from some."
            );
            return Err(RpcError::invalid_params(message));
        }
        self.resource_subscriptions.insert(uri);
        Ok(())
    }

    pub fn unsubscribe(&mut self, uri: &str) {
        self.resource_subscriptions.remove(uri);
    }
}

/// Sees every change from the moment that it is made.
pub struct Follower {
    catalogs: Catalogs,
    updates: broadcast::Receiver<ResourceUpdate>,
    seen_version: u64,
    seen_lists: Lists,
    is_compact: bool,
}

impl Follower {
    pub fn new(server: &Server) -> Self {
        let catalogs = server.dispatcher.catalogs.clone();
        let (updates, catalog) = (catalogs.services.updates.subscribe(), catalogs.current());
        Self {
            catalogs,
            updates,
            seen_version: catalog.version,
            seen_lists: catalog.list_changes,
            is_compact: server.is_compact,
        }
    }

    /// Never returns. While the client is not reading, changes to a list merge into one notification.
    pub async fn forward(
        &mut self,
        interests: &Mutex<Interests>,
        caller: Option<&Caller>,
        outbox: &Outbox,
        subscription: Option<&Id>,
    ) {
        loop {
            let seen = self.seen_version;
            let notices = tokio::select! {
                catalog = self.catalogs.first(|catalog| catalog.version > seen) => self.list_notices(&catalog, &interests.lock()),
                update = self.updates.recv() => self.update_notices(update, &interests.lock(), caller),
            };
            for (method, params) in notices {
                outbox.send(notification(method, &Tagged::new(params, subscription))).await;
            }
        }
    }

    fn list_notices(&mut self, catalog: &Catalog, interests: &Interests) -> Vec<(&'static str, Value)> {
        self.seen_version = catalog.version;
        let (then, now) = (std::mem::replace(&mut self.seen_lists, catalog.list_changes), catalog.list_changes);
        let lists = [
            (
                "notifications/tools/list_changed",
                interests.tools_list_changed && now.tools != then.tools && !self.is_compact,
            ),
            ("notifications/prompts/list_changed", interests.prompts_list_changed && now.prompts != then.prompts),
            (
                "notifications/resources/list_changed",
                interests.resources_list_changed && now.resources != then.resources,
            ),
        ];
        let lists = lists.into_iter().filter(|(_, is_wanted)| *is_wanted).map(|(method, _)| (method, json!({})));
        lists.chain(interests.resource_subscriptions.get(STATUS_URI).map(updated)).collect()
    }

    fn update_notices(
        &self,
        update: Result<ResourceUpdate, RecvError>,
        interests: &Interests,
        caller: Option<&Caller>,
    ) -> Vec<(&'static str, Value)> {
        // After missing some, any of them may have changed.
        let Ok(update) = update else { return interests.resource_subscriptions.iter().map(updated).collect() };
        // A component speaks only for its own resources, and what one caller changed is no news for another.
        let is_owner = |uri: &&String| {
            let catalog = self.catalogs.current();
            catalog
                .resources
                .find(uri)
                .ok()
                .flatten()
                .is_some_and(|found| *found.served.component.name() == update.component)
        };
        let is_same_caller = update.caller.as_ref().map(|caller| &caller.id) == caller.map(|caller| &caller.id);
        interests
            .resource_subscriptions
            .get(&update.uri)
            .filter(|uri| is_same_caller && is_owner(uri))
            .map(updated)
            .into_iter()
            .collect()
    }
}

fn updated(uri: &String) -> (&'static str, Value) {
    ("notifications/resources/updated", json!({ "uri": uri }))
}

/// Members, with the id of their subscription exactly as the client sent it.
#[derive(Serialize)]
struct Tagged<'a> {
    #[serde(flatten)]
    members: Value,
    #[serde(rename = "_meta", skip_serializing_if = "Option::is_none")]
    meta: Option<Tag<'a>>,
}

#[derive(Serialize)]
struct Tag<'a> {
    #[serde(rename = "io.modelcontextprotocol/subscriptionId")]
    id: &'a Id,
}

impl<'a> Tagged<'a> {
    fn new(members: Value, subscription: Option<&'a Id>) -> Self {
        Self { members, meta: subscription.map(|id| Tag { id }) }
    }
}

impl Server {
    /// Its result comes only when the server ends the subscription.
    pub(super) async fn listen(&self, id: &Id, params: &Params, peer: &Peer) -> Result<Success, RpcError> {
        let FromObject::<Interests>(mut interests) =
            required(&params.notifications, "notifications", "a filter object")?;
        for uri in std::mem::take(&mut interests.resource_subscriptions) {
            interests.subscribe(uri)?;
        }
        interests.tools_list_changed &= !self.is_compact;
        let _patient = self.become_patient(peer)?;
        let mut follower = Follower::new(self);
        let acknowledgement = Tagged::new(json!({ "notifications": interests }), Some(id));
        peer.outbox.send(notification("notifications/subscriptions/acknowledged", &acknowledgement)).await;
        let interests = Mutex::new(interests);
        tokio::select! {
            () = follower.forward(&interests, peer.caller.as_deref(), &peer.outbox, Some(id)) => {}
            () = peer.session.ended.cancelled() => {}
            () = self.draining.cancelled() => {}
        }
        Ok(to_json(&Tagged::new(json!({ "resultType": "complete" }), Some(id))).into())
    }
}
