//! Checks access tokens against one set of signing keys.

use std::sync::Arc;

use indexmap::IndexMap;
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::jwk::{Jwk, PublicKeyUse};
use jsonwebtoken::{AlgorithmFamily, DecodingKey, Header, Validation, get_current_timestamp};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::Rejection;
use crate::config::Auth;
use crate::tool::Caller;

pub const UNKNOWN_KEY: Rejection = Rejection::BadToken("is not signed by a current key of the issuer; sign in again");
const EXPIRED: Rejection = Rejection::BadToken("has expired; refresh it, or sign in again");
const NOT_A_JWT: Rejection = Rejection::BadToken("is not a JWT signed with a public-key algorithm; sign in again");
const BAD_CLAIMS: Rejection =
    Rejection::BadToken("needs the claims iss, aud, exp and sub (1 to 256 bytes); check the issuer's settings");

const REMEMBERED_TOKENS: usize = 10_000;
const SUBJECT_BYTES: usize = 256;

#[derive(Clone)]
struct Verified {
    caller: Arc<Caller>,
    expires: u64,
}

pub struct Keys {
    keys: Vec<(Jwk, DecodingKey)>,
    validation: Validation,
    /// By the token's digest. Checking a signature takes longer than a whole call.
    verified: Mutex<IndexMap<[u8; 32], Verified>>,
}

impl Keys {
    /// Skips the keys of a JWKS document that cannot sign for an issuer. Gives nothing if none is left.
    pub fn new(jwks: &Value, settings: &Auth) -> Option<Self> {
        let usable = |entry: &Value| {
            let jwk = Jwk::deserialize(entry).ok()?;
            let key = DecodingKey::from_jwk(&jwk).ok()?;
            let signs = matches!(jwk.common.public_key_use, None | Some(PublicKeyUse::Signature));
            // A published shared secret would let anyone sign.
            (signs && key.family() != AlgorithmFamily::Hmac).then_some((jwk, key))
        };
        let keys: Vec<_> = jwks["keys"].as_array()?.iter().filter_map(usable).collect();
        let mut validation = Validation::default();
        validation.set_required_spec_claims(&["iss", "aud", "exp", "sub"]);
        validation.set_issuer(&[settings.issuer.as_str()]);
        // Clients send the resource as a parsed URL, which adds a slash to a bare origin.
        validation.set_audience(&[settings.audience.as_str(), settings.audience.url().as_str()]);
        // With the library's minute of leeway, for an issuer whose clock is ahead.
        validation.validate_nbf = true;
        (!keys.is_empty()).then(|| Self { keys, validation, verified: Mutex::default() })
    }

    pub fn same_as(&self, other: &Self) -> bool {
        self.keys.len() == other.keys.len()
            && other.keys.iter().all(|(theirs, _)| self.keys.iter().any(|(ours, _)| ours == theirs))
    }

    pub fn verify(&self, token: &str) -> Result<Arc<Caller>, Rejection> {
        let digest: [u8; 32] = Sha256::digest(token).into();
        let remembered = self.verified.lock().get(&digest).cloned();
        let verified = match remembered {
            Some(verified) => verified,
            None => self.remember(digest, self.decode(token)?),
        };
        if get_current_timestamp() < verified.expires { Ok(verified.caller) } else { Err(EXPIRED) }
    }

    fn remember(&self, digest: [u8; 32], verified: Verified) -> Verified {
        let mut known = self.verified.lock();
        if known.len() >= REMEMBERED_TOKENS {
            // A digest is as good as a random choice, which needs no record of use.
            known.swap_remove_index(usize::from(u16::from_le_bytes([digest[0], digest[1]])) % REMEMBERED_TOKENS);
        }
        known.insert(digest, verified.clone());
        verified
    }

    fn decode(&self, token: &str) -> Result<Verified, Rejection> {
        let header = jsonwebtoken::decode_header(token).map_err(|_| NOT_A_JWT)?;
        if header.alg.family() == AlgorithmFamily::Hmac {
            return Err(NOT_A_JWT);
        }
        let validation = Validation { algorithms: vec![header.alg], ..self.validation.clone() };
        for (_, key) in self.keys.iter().filter(|(jwk, key)| may_have_signed(jwk, key, &header)) {
            return match jsonwebtoken::decode::<Value>(token, key, &validation).map_err(|error| error.into_kind()) {
                Ok(token) => read_claims(&token.claims).ok_or(BAD_CLAIMS),
                Err(ErrorKind::InvalidSignature | ErrorKind::InvalidEcdsaKey) => continue,
                Err(ErrorKind::ExpiredSignature) => Err(EXPIRED),
                Err(ErrorKind::ImmatureSignature) => Err(Rejection::BadToken("is not valid yet; check the clocks")),
                Err(ErrorKind::InvalidIssuer) => Err(Rejection::BadToken("is from another issuer; sign in again")),
                Err(ErrorKind::InvalidAudience) => {
                    Err(Rejection::BadToken("is for another audience; ask for one with this server as its resource"))
                }
                Err(ErrorKind::MissingRequiredClaim(_) | ErrorKind::InvalidClaimFormat(_)) => Err(BAD_CLAIMS),
                Err(_) => Err(NOT_A_JWT),
            };
        }
        Err(UNKNOWN_KEY)
    }
}

fn may_have_signed(jwk: &Jwk, key: &DecodingKey, header: &Header) -> bool {
    key.family() == header.alg.family()
        && (header.kid.is_none() || header.kid == jwk.common.key_id)
        && jwk.common.key_algorithm.is_none_or(|only| only.to_string().parse() == Ok(header.alg))
}

fn read_claims(claims: &Value) -> Option<Verified> {
    let id = claims["sub"].as_str().filter(|id| (1..=SUBJECT_BYTES).contains(&id.len()))?.to_owned();
    // RFC 9068 has `scope`, a string. Entra ID has `scp`, a string, and Okta has `scp`, an array.
    let lists = [&claims["scope"], &claims["scp"]].into_iter();
    let texts = lists.flat_map(|list| list.as_array().map_or(std::slice::from_ref(list), Vec::as_slice));
    let scopes = texts.filter_map(Value::as_str).flat_map(str::split_whitespace).map(str::to_owned).collect();
    Some(Verified { caller: Arc::new(Caller { id, scopes }), expires: claims["exp"].as_f64()? as u64 })
}
