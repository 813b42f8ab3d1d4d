//! The server as an OAuth resource server, against an issuer with real signatures.

use std::time::Duration;

use mcp_gen_runtime::{HttpServer, OAuth};
use ring::hmac;
use serde_json::{Value, json};

use crate::support::issuer::{Issuer, Key, METADATA, RESOURCE, jwt, now};
use crate::support::{Answer, Peer, Program, build_error, command, eventually, failure, serve};

const POINTER: &str =
    r#"resource_metadata="https://mcp.example.com/.well-known/oauth-protected-resource/mcp""#;

struct Setup {
    key: Key,
    issuer: Issuer,
    peer: Peer,
    _server: HttpServer,
}

impl Setup {
    async fn new(configure: impl FnOnce(OAuth) -> OAuth) -> Self {
        let key = Key::new("first");
        let issuer = Issuer::start(&[&key]).await;
        let oauth = configure(OAuth::new(issuer.name(), RESOURCE));
        let (_server, peer) = serve(|server| server.oauth(oauth)).await;
        Self {
            key,
            issuer,
            peer: peer.with("host", "mcp.example.com"),
            _server,
        }
    }

    /// A client whose token has good claims, but for these changes.
    fn claiming(&self, changes: Value) -> Peer {
        self.peer
            .bearing(&self.key.sign(&self.issuer.claims(changes)))
    }

    /// The same, with this `typ` in the token's header, unless it is `null`.
    fn typed(&self, typ: Value, changes: Value) -> Peer {
        let mut header = json!({"alg": "ES256", "kid": "first"});
        if !typ.is_null() {
            header["typ"] = typ;
        }
        let claims = self.issuer.claims(changes);
        self.peer.bearing(&self.key.sign_under(&header, &claims))
    }

    fn signed_by(&self, key: &Key) -> Peer {
        self.peer.bearing(&key.sign(&self.issuer.claims(json!({}))))
    }
}

#[track_caller]
fn assert_invalid(answer: &Answer, reason: &str) {
    let challenge = format!(
        r#"Bearer error="invalid_token", error_description="The access token {reason}", {POINTER}"#
    );
    assert_eq!(
        (answer.status(), answer.header("www-authenticate")),
        (401, &*challenge)
    );
}

#[tokio::test]
async fn a_client_without_a_token_is_led_to_the_issuer() {
    let Setup {
        issuer,
        peer,
        _server,
        ..
    } = Setup::new(|oauth| oauth).await;
    let refused = peer.whoami().await;
    assert_eq!(refused.status(), 401);
    assert_eq!(
        refused.header("www-authenticate"),
        format!("Bearer {POINTER}")
    );

    let metadata = json!({
        "resource": RESOURCE,
        "authorization_servers": [issuer.name()],
        "bearer_methods_supported": ["header"],
        "scopes_supported": ["notes:read", "notes:write"],
    });
    for suffix in ["/mcp", ""] {
        let path = format!("/.well-known/oauth-protected-resource{suffix}");
        assert_eq!(peer.get(&path).await.json().await, metadata);
    }
    assert_eq!(
        peer.get("/.well-known/oauth-protected-resource/other")
            .await
            .status(),
        404
    );
    assert_eq!(issuer.requested(), [""; 0]);
}

#[tokio::test]
async fn the_metadata_leaves_out_the_scopes_of_hidden_tools() {
    let oauth = OAuth::new(Issuer::start(&[]).await.name(), RESOURCE);
    let chosen = oauth.clone().advertise_scopes(["basic"]);
    for (oauth, scopes) in [(oauth, ["notes:read"]), (chosen, ["basic"])] {
        let (_server, peer) = serve(|server| server.oauth(oauth).read_only(true)).await;
        let metadata = peer
            .get("/.well-known/oauth-protected-resource")
            .await
            .json()
            .await;
        assert_eq!(metadata["scopes_supported"], json!(scopes));
    }
}

#[tokio::test]
async fn a_good_token_reaches_the_method_with_its_claims() {
    let setup = Setup::new(|oauth| oauth).await;
    let ada = setup.claiming(json!({"email": "ada@example.com", "aud": ["other", RESOURCE]}));
    for _ in 0..2 {
        let output = ada.whoami().await.output().await;
        assert_eq!(
            output,
            json!({"subject": "ada", "email": "ada@example.com"})
        );
    }
    assert_eq!(setup.issuer.requested(), [METADATA, "/keys"]);

    // A session outlives its token, and belongs to the subject.
    let session = ada.session().await;
    for (subject, status) in [("ada", 200), ("bob", 404)] {
        let token = setup
            .key
            .sign(&setup.issuer.claims(json!({"sub": subject})));
        assert_eq!(session.bearing(&token).status().await, status);
    }
}

#[tokio::test]
async fn each_bad_claim_is_refused_by_name() {
    let setup = Setup::new(|oauth| oauth).await;
    for (changes, reason) in [
        (
            json!({"aud": "https://other.example.com/mcp"}),
            "is for another audience",
        ),
        (
            json!({"aud": "https://mcp.example.com"}),
            "is for another audience",
        ),
        (json!({"aud": []}), "is for another audience"),
        (
            json!({"iss": setup.issuer.origin}),
            "is from another issuer",
        ),
        (json!({"exp": now() - 600}), "has expired"),
        (json!({"nbf": now() + 600}), "is not valid yet"),
        (json!({"aud": null}), "has no valid aud claim"),
        (json!({"iss": null}), "has no valid iss claim"),
        (json!({"exp": null}), "has no valid exp claim"),
        (json!({"exp": "never"}), "has no valid exp claim"),
        (json!({"nbf": "tomorrow"}), "has no valid nbf claim"),
        (json!({"sub": null}), "has no valid sub claim"),
        (json!({"sub": ""}), "has no valid sub claim"),
    ] {
        assert_invalid(&setup.claiming(changes).whoami().await, reason);
    }
}

#[tokio::test]
async fn a_token_that_is_marked_as_another_type_is_refused() {
    let setup = Setup::new(|oauth| oauth).await;
    let logout = json!({"events": {"http://schemas.openid.net/event/backchannel-logout": {}}});
    let entra = json!({"tid": "t", "uti": "u", "roles": ["admin"]});
    for (typ, marks, other) in [
        ("JWT", json!({"typ": "ID"}), "an ID token"),
        ("JWT", json!({"typ": "Serialized-ID"}), "an ID token"),
        ("JWT", json!({"token_use": "id"}), "an ID token"),
        ("JWT", json!({"tokenName": "id_token"}), "an ID token"),
        ("JWT", json!({"jti": "ID.4eAWJOCMB3"}), "an ID token"),
        ("JWT", json!({"c_hash": "LDktKdoQ"}), "an ID token"),
        ("JWT", entra, "an ID token"),
        ("id_token+jwt", json!({}), "an ID token"),
        ("JWT", json!({"typ": "Refresh"}), "a refresh token"),
        ("at+jwt", json!({"typ": "Offline"}), "a refresh token"),
        ("JWT", logout, "a logout token"),
        ("application/Logout+JWT", json!({}), "a logout token"),
        ("dpop+jwt", json!({}), "a JWT of another type"),
        ("secevent+jwt", json!({}), "a JWT of another type"),
    ] {
        let answer = setup.typed(json!(typ), marks).whoami().await;
        assert_invalid(&answer, &format!("is not one, but {other}"));
    }
}

#[tokio::test]
async fn access_tokens_pass_as_real_issuers_write_them() {
    let setup = Setup::new(|oauth| oauth).await;
    for (typ, claims) in [
        (json!("at+jwt"), json!({})),
        (json!("application/AT+JWT"), json!({})),
        (json!("application/okta-internal-at+jwt"), json!({})),
        (json!("JOSE"), json!({})),
        (json!("JWT"), json!({"typ": "Bearer", "nonce": "n"})),
        (json!("JWT"), json!({"tid": "t", "uti": "u", "azp": "c"})),
        (json!("JWT"), json!({"tid": "t", "uti": "u", "appid": "c"})),
        (json!("JWT"), json!({"tid": "t", "type": 7, "events": []})),
        (Value::Null, json!({"token_use": "access", "auth_time": 1})),
        (Value::Null, json!({"jti": "AT.0mP4JKAZX1"})),
        (Value::Null, json!({"at_hash": "HK6E_P6D", "nonce": "n"})),
    ] {
        let status = setup.typed(typ.clone(), claims.clone()).status().await;
        assert_eq!(status, 200, "{typ} {claims}");
    }
}

#[tokio::test]
async fn a_remembered_token_still_expires() {
    let setup = Setup::new(|oauth| oauth.clock_skew(Duration::ZERO)).await;
    let mut brief = setup.peer.clone();
    eventually(async || {
        brief = setup.claiming(json!({"exp": now() + 2}));
        brief.status().await == 200
    })
    .await;
    eventually(async || brief.status().await != 200).await;
    assert_invalid(&brief.whoami().await, "has expired");
}

#[tokio::test]
async fn only_an_asymmetric_signature_counts() {
    let setup = Setup::new(|oauth| oauth).await;
    let shared = json!({"kty": "oct", "kid": "shared", "alg": "HS256", "k": "c2VjcmV0"});
    setup
        .issuer
        .put("/keys", json!({"keys": [setup.key.jwk(), shared]}));
    let claims = setup.issuer.claims(json!({}));
    let mac = |signed: &[u8]| {
        hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, b"secret"), signed)
            .as_ref()
            .to_vec()
    };
    for token in [
        jwt(&json!({"alg": "none"}), &claims, |_| Vec::new()),
        jwt(&json!({"alg": "None", "kid": "first"}), &claims, |_| {
            Vec::new()
        }),
        jwt(&json!({"alg": "HS256", "kid": "shared"}), &claims, mac),
        jwt(&json!({"alg": "HS256", "kid": "first"}), &claims, mac),
        "opaque".to_owned(),
        "..".to_owned(),
    ] {
        let answer = setup.peer.bearing(&token).whoami().await;
        assert_invalid(
            &answer,
            "is not a JWT with an RSA, ECDSA or Ed25519 signature",
        );
    }
    assert_eq!(setup.claiming(json!({})).status().await, 200);
}

#[tokio::test]
async fn strange_keys_are_refused_and_cause_no_flood_of_fetches() {
    let setup = Setup::new(|oauth| oauth.key_cooldown(Duration::MAX)).await;
    let (stranger, claims) = (Key::new("stranger"), setup.issuer.claims(json!({})));
    let elsewhere = format!("{}/other-keys", setup.issuer.origin);
    setup
        .issuer
        .put("/other-keys", json!({"keys": [stranger.jwk()]}));
    for token in [
        stranger.sign(&claims),
        Key::new("first").sign(&claims),
        stranger.sign_under(&json!({"alg": "ES256"}), &claims),
        stranger.sign_under(
            &json!({"alg": "ES256", "jwk": stranger.jwk(), "jku": elsewhere}),
            &claims,
        ),
        jwt(&json!({"alg": "ES256", "kid": "first"}), &claims, |_| {
            vec![0; 64]
        }),
        jwt(&json!({"alg": "ES256", "kid": "first"}), &claims, |_| {
            Vec::new()
        }),
    ] {
        let answer = setup.peer.bearing(&token).whoami().await;
        assert_invalid(&answer, "is not signed by any of the issuer's keys");
    }
    assert_eq!(setup.claiming(json!({})).status().await, 200);
    assert_eq!(setup.issuer.requested(), [METADATA, "/keys"]);
}

#[tokio::test]
async fn a_rotated_key_is_fetched_and_the_old_one_dropped() {
    let setup = Setup::new(|oauth| oauth.key_cooldown(Duration::ZERO)).await;
    let old = setup.signed_by(&setup.key);
    assert_eq!(old.status().await, 200);
    let next = Key::ed25519("second");
    setup.issuer.publish(&[&next]);
    assert_eq!(setup.signed_by(&next).status().await, 200);
    assert_eq!(old.status().await, 401);
}

#[tokio::test]
async fn old_keys_serve_through_an_outage_but_not_once_withdrawn() {
    let setup = Setup::new(|oauth| {
        oauth
            .key_cooldown(Duration::ZERO)
            .key_lifetime(Duration::ZERO)
    })
    .await;
    let ada = setup.claiming(json!({}));
    setup.issuer.take("/keys");
    assert_eq!(ada.status().await, 503);
    setup.issuer.publish(&[&setup.key]);
    assert_eq!(ada.status().await, 200);
    setup.issuer.take("/keys");
    assert_eq!(ada.status().await, 200);
    setup.issuer.publish(&[]);
    assert_eq!(ada.status().await, 401);
}

#[tokio::test]
async fn a_missing_scope_gets_a_challenge_that_names_it() {
    let setup = Setup::new(|oauth| oauth.require_scopes(["mcp"])).await;
    let nameless = setup.peer.whoami().await;
    assert_eq!(
        nameless.header("www-authenticate"),
        format!(r#"Bearer scope="mcp", {POINTER}"#)
    );
    for (held, needed) in [
        ("notes:write", "mcp"),
        ("mcp notes:writer", "mcp notes:write"),
    ] {
        let refused = setup
            .claiming(json!({"scope": held}))
            .call("touch", json!({"id": 1}))
            .await;
        let challenge =
            format!(r#"Bearer error="insufficient_scope", scope="{needed}", {POINTER}"#);
        assert_eq!(
            (refused.status(), refused.header("www-authenticate")),
            (403, &*challenge)
        );
    }
    for enough in [
        json!({"scope": "notes:write mcp"}),
        json!({"scp": ["mcp", "notes:write"]}),
    ] {
        setup
            .claiming(enough)
            .call("touch", json!({"id": 1}))
            .await
            .result()
            .await;
    }
}

#[tokio::test]
async fn discovery_tries_openid_and_checks_whose_metadata_it_is() {
    const OPENID: &str = "/tenant/.well-known/openid-configuration";
    let setup = Setup::new(|oauth| oauth.key_cooldown(Duration::ZERO)).await;
    let (issuer, ada) = (&setup.issuer, setup.claiming(json!({})));
    let metadata = issuer.take(METADATA);
    issuer.put(
        OPENID,
        json!({"issuer": issuer.origin, "jwks_uri": metadata["jwks_uri"]}),
    );
    assert_eq!(ada.status().await, 503);
    assert_eq!(
        issuer.requested(),
        [METADATA, "/.well-known/openid-configuration/tenant", OPENID]
    );
    issuer.put(OPENID, metadata);
    assert_eq!(ada.status().await, 200);
}

#[tokio::test]
async fn rsa_tokens_verify_against_keys_at_a_given_url() {
    let fixture: Value = serde_json::from_str(include_str!("rsa.json")).unwrap();
    let site = Issuer::start(&[]).await;
    site.put(
        "/keys",
        json!({"keys": [{"kty": "unheard-of"}, 7, fixture["key"]]}),
    );
    let oauth =
        OAuth::new("http://127.0.0.1/issuer", RESOURCE).jwks_url(format!("{}/keys", site.origin));
    let (_server, peer) = serve(|server| server.oauth(oauth)).await;
    let [pkcs1, pss] = [0, 1].map(|index| fixture["tokens"][index].as_str().unwrap());
    assert_eq!(peer.bearing(pkcs1).status().await, 200);
    assert_eq!(peer.bearing(pss).status().await, 200);
    let crossed = format!(
        "{}.{}",
        pkcs1.rsplit_once('.').unwrap().0,
        pss.rsplit_once('.').unwrap().1
    );
    assert_eq!(peer.bearing(&crossed).status().await, 401);
    assert_eq!(site.requested(), ["/keys"]);
}

#[tokio::test]
async fn every_algorithm_verifies_what_openssl_signed_and_nothing_else() {
    let fixture: Value = serde_json::from_str(include_str!("algorithms.json")).unwrap();
    let site = Issuer::start(&[]).await;
    site.put("/keys", json!({"keys": fixture["keys"]}));
    let oauth =
        OAuth::new("http://127.0.0.1/issuer", RESOURCE).jwks_url(format!("{}/keys", site.origin));
    let (_server, peer) = serve(|server| server.oauth(oauth)).await;
    for (name, token) in fixture["tokens"].as_object().unwrap() {
        let token = token.as_str().unwrap();
        assert_eq!(peer.bearing(token).status().await, 200, "{name}");
        let parts = Vec::from_iter(token.split('.'));
        // These claims are `{}`.
        let forged = peer.bearing(&[parts[0], "e30", parts[2]].join("."));
        assert_invalid(
            &forged.whoami().await,
            "is not signed by any of the issuer's keys",
        );
    }
}

#[tokio::test]
async fn a_header_that_needs_an_extension_is_refused() {
    let setup = Setup::new(|oauth| oauth).await;
    let claims = setup.issuer.claims(json!({}));
    for header in [
        json!({"alg": "ES256", "crit": ["exp"], "exp": 1}),
        json!({"alg": "ES256", "crit": []}),
        json!({"alg": "ES256", "crit": ["b64"]}),
        json!({"alg": "ES256", "b64": false}),
    ] {
        let peer = setup.peer.bearing(&setup.key.sign_under(&header, &claims));
        assert_invalid(
            &peer.whoami().await,
            "is not a JWT with an RSA, ECDSA or Ed25519 signature",
        );
    }
}

#[tokio::test]
async fn flags_set_up_oauth_with_an_issuer_whose_certificate_is_trusted() {
    let key = Key::new("first");
    let (issuer, certificate) = Issuer::start_https(&[&key]).await;
    let (_, unrelated) = Issuer::start_https(&[]).await;
    let token = key.sign(&issuer.claims(json!({"aud": "api://probe", "scope": "mcp"})));
    for (trusted, status) in [(certificate, 200), (unrelated, 503)] {
        let roots = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&roots, trusted).unwrap();
        let mut command = command(&["--http", "127.0.0.1:0", "--oauth-issuer", &issuer.name()]);
        command.args([
            "--oauth-resource",
            RESOURCE,
            "--oauth-audience",
            "api://probe",
            "--oauth-scopes",
            "mcp",
        ]);
        let program = Program::serve(command.env("SSL_CERT_FILE", roots.path())).await;
        assert_eq!(program.peer.bearing(&token).status().await, status);
    }
    let (code, complaint) = failure(&mut command(&["--oauth-issuer", &issuer.name()])).await;
    assert_eq!(code, Some(2));
    assert!(complaint.contains("--oauth-resource"), "{complaint}");
}

#[test]
fn unsafe_or_malformed_urls_fail_the_build() {
    const LOCAL: &str = "http://127.0.0.1/issuer";
    for (oauth, complaint) in [
        (
            OAuth::new("http://auth.example.com", RESOURCE),
            "must use https",
        ),
        (OAuth::new("auth.example.com", RESOURCE), "is not a URL"),
        (
            OAuth::new(LOCAL, "https://mcp.example.com#top"),
            "no fragment",
        ),
        (
            OAuth::new(LOCAL, RESOURCE).jwks_url("http://auth.example.com/keys"),
            "must use https",
        ),
        (
            OAuth::new(LOCAL, RESOURCE).clock_skew(Duration::MAX),
            "at most an hour",
        ),
    ] {
        let error = build_error(|server| server.oauth(oauth));
        assert!(error.contains(complaint), "{error}");
    }
}
