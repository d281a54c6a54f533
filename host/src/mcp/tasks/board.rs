//! Where tasks are posted for their callers to read and answer: in memory, or in the Redis that replicas share.
//!
//! A final status is never replaced, so whoever posts one first (the job, a cancel, a replica that finds
//! the job's server gone) decides how the task ended.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use redis::{FromRedisValue, Script};

use super::TaskError;
use super::memory::Memory;
use super::task::{Status, Task};
use crate::capability::store::RedisLink;
use crate::tool::Object;

/// A task is abandoned when its server has not renewed it for this long.
const LEASE: Duration = Duration::from_secs(10);

const NOTHING: Option<u8> = None;

static SCRIPT: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("board.lua")));

/// A task is found only together with its caller, so nobody else can reach it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Address {
    pub caller: String,
    pub id: String,
}

pub struct Posting {
    pub task: Task,
    /// The keys of the requests that have been answered.
    pub answered: Vec<String>,
    pub is_abandoned: bool,
}

pub enum Board {
    Memory(Memory),
    Redis(Arc<RedisLink>),
}

impl Board {
    pub async fn create(&self, at: &Address, task: &Task) -> Result<(), TaskError> {
        match self {
            Self::Memory(memory) => memory.create(at, task),
            Self::Redis(link) => run(link, at, "create", (task.json(), task.ttl_ms)).await,
        }
    }

    /// Does nothing to a task that has ended. Answers last only while input is required.
    pub async fn update(&self, at: &Address, task: &Task) -> Result<(), TaskError> {
        match self {
            Self::Memory(memory) => {
                memory.update(at, task);
                Ok(())
            }
            Self::Redis(link) => {
                let flags = (task.status.is_final(), task.status == Status::InputRequired);
                run(link, at, "update", (task.json(), flags)).await
            }
        }
    }

    pub async fn read(&self, at: &Address) -> Result<Option<Posting>, TaskError> {
        match self {
            Self::Memory(memory) => Ok(memory.read(at)),
            Self::Redis(link) => {
                let posting: Option<(String, Vec<String>, bool)> = run(link, at, "read", NOTHING).await?;
                let Some((task, answered, is_abandoned)) = posting else { return Ok(None) };
                Ok(Some(Posting { task: serde_json::from_str(&task)?, answered, is_abandoned }))
            }
        }
    }

    /// The first answer to each request stands.
    pub async fn answer(&self, at: &Address, answers: Object) -> Result<(), TaskError> {
        match self {
            Self::Memory(memory) => {
                memory.answer(at, answers);
                Ok(())
            }
            Self::Redis(link) => {
                let pairs: Vec<_> = answers.into_iter().map(|(key, answer)| (key, answer.to_string())).collect();
                run(link, at, "answer", pairs).await
            }
        }
    }

    /// Says that the job still runs. Gives the answers so far, or nothing if the task has ended.
    pub async fn renew(&self, at: &Address) -> Result<Option<Object>, TaskError> {
        match self {
            Self::Memory(memory) => Ok(memory.answers(at)),
            Self::Redis(link) => {
                let pairs: Option<Vec<(String, String)>> = run(link, at, "renew", NOTHING).await?;
                let parse = |(key, answer): (String, String)| Ok((key, serde_json::from_str(&answer)?));
                pairs.map(|pairs| pairs.into_iter().map(parse).collect()).transpose()
            }
        }
    }

    pub async fn remove(&self, at: &Address) -> Result<(), TaskError> {
        match self {
            Self::Memory(memory) => {
                memory.remove(at);
                Ok(())
            }
            Self::Redis(link) => run(link, at, "remove", NOTHING).await,
        }
    }
}

async fn run<T: FromRedisValue>(
    link: &RedisLink,
    at: &Address,
    operation: &str,
    arguments: impl redis::ToRedisArgs,
) -> Result<T, TaskError> {
    let mut script = SCRIPT.prepare_invoke();
    script.key(link.key(&["task", &at.caller, &at.id])).key(link.key(&["answers", &at.caller, &at.id]));
    script.arg(operation).arg(LEASE.as_millis() as u64).arg(arguments);
    Ok(link.run(&script).await?)
}
