// An OAuth authorization server on loopback, for tests and the benchmark. It signs in anyone as anyone.
//
//   node issuer.mjs [PATH]   logs "issuer at URL" to stderr
//   GET  URL/mint?claims=JSON&alg=RS256   a token; a null claim is left out
//   POST URL/rotate, /withdraw, /down, /up   sign with new keys; unpublish the old; refuse or serve the keys

import { createHash, createHmac, generateKeyPairSync, randomUUID, sign } from "node:crypto";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

const KINDS = {
  RS256: { type: "rsa", options: { modulusLength: 2048 }, digest: "sha256" },
  ES256: { type: "ec", options: { namedCurve: "P-256" }, digest: "sha256" },
  EdDSA: { type: "ed25519", digest: null },
};
const SHARED_SECRET = "a secret that was published by mistake";

const encode = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");

function newKeys() {
  return Object.entries(KINDS).map(([alg, { type, options }]) => {
    const { publicKey, privateKey } = generateKeyPairSync(type, options);
    return { privateKey, jwk: { ...publicKey.export({ format: "jwk" }), alg, use: "sig", kid: randomUUID() } };
  });
}

const path = process.argv[2] ?? "";
const grants = new Map();
let issuer;
let current = newKeys();
let published = current;
let isDown = false;
let keyFetches = 0;

function signature(alg, key, message) {
  if (alg === "none") return "";
  if (alg === "HS256") return createHmac("sha256", SHARED_SECRET).update(message).digest("base64url");
  const signer = { key: key.privateKey, dsaEncoding: "ieee-p1363" };
  return sign(KINDS[alg].digest, Buffer.from(message), signer).toString("base64url");
}

function mint(claims, alg = "RS256") {
  const key = current.find(({ jwk }) => jwk.alg === alg);
  const all = { iss: issuer, exp: Math.floor(Date.now() / 1000) + 3600, jti: randomUUID(), ...claims };
  const payload = Object.fromEntries(Object.entries(all).filter(([, value]) => value !== null));
  const message = `${encode({ alg, typ: "at+jwt", kid: key?.jwk.kid ?? "shared" })}.${encode(payload)}`;
  return `${message}.${signature(alg, key, message)}`;
}

function keySet() {
  keyFetches += 1;
  const unusable = [
    { kty: "oct", kid: "shared", k: Buffer.from(SHARED_SECRET).toString("base64url") },
    { kty: "AKP", kid: "a kind from the future" },
  ];
  return isDown ? { status: 503 } : { json: { keys: [...unusable, ...published.map(({ jwk }) => jwk)] } };
}

function authorize(query) {
  const [code, back] = [randomUUID(), new URL(query.get("redirect_uri"))];
  grants.set(code, query);
  back.searchParams.set("code", code);
  return { status: 302, headers: { location: back.href } };
}

function exchange(form) {
  const asked = grants.get(form.get("code") ?? form.get("refresh_token"));
  const proof = createHash("sha256").update(form.get("code_verifier") ?? "");
  if (!asked || (form.has("code") && proof.digest("base64url") !== asked.get("code_challenge"))) {
    return { status: 400, json: { error: "invalid_grant" } };
  }
  const token = mint({ sub: asked.get("login_hint"), aud: form.get("resource"), scope: asked.get("scope") });
  return { json: { access_token: token, token_type: "Bearer", refresh_token: form.get("code") ?? undefined } };
}

const metadata = () => ({
  issuer,
  jwks_uri: `${issuer}/keys`,
  authorization_endpoint: `${issuer}/authorize`,
  token_endpoint: `${issuer}/token`,
  registration_endpoint: `${issuer}/register`,
  response_types_supported: ["code"],
  code_challenge_methods_supported: ["S256"],
  subject_types_supported: ["public"],
  id_token_signing_alg_values_supported: ["RS256"],
});

const routes = {
  // With a path it is found only as Keycloak and its like are.
  [path ? "/.well-known/openid-configuration" : "/.well-known/oauth-authorization-server"]: () => ({
    json: metadata(),
  }),
  "/keys": keySet,
  "/register": (_, body) => ({ status: 201, json: { ...JSON.parse(body), client_id: randomUUID() } }),
  "/authorize": authorize,
  "/token": (_, body) => exchange(new URLSearchParams(body)),
  "/mint": (query) => ({ body: mint(JSON.parse(query.get("claims")), query.get("alg") ?? undefined) }),
  "/fetches": () => ({ json: keyFetches }),
  "/rotate": () => void (published = [...published, ...(current = newKeys())]),
  "/withdraw": () => void (published = current),
  "/down": () => void (isDown = true),
  "/up": () => void (isDown = false),
};

const server = createServer(async (request, response) => {
  const url = new URL(request.url, issuer);
  const route = url.pathname.startsWith(path) && routes[url.pathname.slice(path.length)];
  const reply = route ? route(url.searchParams, await text(request)) : { status: 404 };
  const { status = 200, headers = {}, json, body } = reply ?? {};
  response.writeHead(status, json === undefined ? headers : { "content-type": "application/json" });
  response.end(body ?? JSON.stringify(json));
});

server.listen(0, "127.0.0.1", () => {
  issuer = `http://127.0.0.1:${server.address().port}${path}`;
  console.error(`issuer at ${issuer}`);
});
