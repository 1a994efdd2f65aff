//! The life cycle of the server, and messages that a careful client would not send.

use serde_json::{Value, json};

use crate::client::{Client, assert_contains};
use crate::folder::{Folder, REPLICAS};

#[test]
fn exit_after_shutdown_succeeds() {
    let folder = Folder::with(&[]);
    let mut client = Client::start(&folder);
    assert_eq!(client.request("shutdown", Value::Null), Value::Null);
    assert_eq!(client.try_request("tfcond/waitUntilIdle", Value::Null)["error"]["code"], -32600);
    client.notify("exit", Value::Null);
    assert_eq!(client.exit_status(), Some(0));
}

#[test]
fn exit_without_shutdown_fails() {
    let folder = Folder::with(&[]);
    let mut client = Client::start(&folder);
    client.notify("exit", Value::Null);
    assert_eq!(client.exit_status(), Some(1));
}

#[test]
fn the_server_ends_with_its_input() {
    let folder = Folder::with(&[]);
    let mut client = Client::start(&folder);
    client.wait_until_idle();
    client.close_input();
    assert_eq!(client.exit_status(), Some(1));
}

#[test]
fn requests_out_of_place_get_errors() {
    let folder = Folder::with(&[]);
    let mut client = Client::spawn(&folder);
    assert_eq!(client.try_request("shutdown", Value::Null)["error"]["code"], -32002);
    client.request("initialize", json!({ "capabilities": {} }));
    assert_eq!(client.try_request("no/such/method", json!({}))["error"]["code"], -32601);
    assert_eq!(client.try_request("textDocument/hover", json!({}))["error"]["code"], -32602);
}

#[test]
fn a_bad_frame_costs_only_itself() {
    let folder = Folder::with(&[]);
    let mut client = Client::start(&folder);
    let frames: [(&[u8], Option<i32>); 7] = [
        (b"Content-Length: 5\r\n\r\n{nope", Some(-32700)),
        (b"Content-Length: 2\r\n\r\n\xff\xfe", Some(-32700)),
        (b"Content-Length: 3\r\n\r\n{\"too\":\"long\"}", Some(-32700)),
        (b"Content-Length: 2\r\n\r\n[]", Some(-32600)),
        (b"Content-Length: 7\r\n\r\n{\"a\":1}", Some(-32600)),
        (b"Content-Length: many\r\n\r\n{}", None),
        (b"not a header\r\n\r\n", None),
    ];
    for (frame, code) in frames {
        client.send_bytes(frame);
        if let Some(code) = code {
            assert_eq!(client.wait_for(|it| it.get("error").is_some())["error"]["code"], code);
        }
        client.wait_until_idle();
    }
}

#[test]
fn a_lone_surrogate_keeps_later_columns_right() {
    let folder = Folder::with(&[("main.tf", REPLICAS)]);
    let mut client = Client::start(&folder);
    client.open_with("terraform.tfvars", "");
    let params = json!({
        "textDocument": { "uri": client.uri("terraform.tfvars"), "version": 2 },
        "contentChanges": [{ "text": "replicas = /*HALF*/ 9" }],
    });
    let message = json!({ "jsonrpc": "2.0", "method": "textDocument/didChange", "params": params });
    client.send(&message.to_string().replace("HALF", r"\ud83d"));
    assert_eq!(client.diagnostics("terraform.tfvars")[0]["range"]["start"]["character"], 17);
}

#[test]
fn a_burst_of_edits_applies_in_order_and_nothing_stale_is_published() {
    let folder = Folder::with(&[("main.tf", REPLICAS)]);
    let mut client = Client::start(&folder);
    client.open("main.tf");
    client.open_with("terraform.tfvars", "replicas = 1001");
    for version in 1002..=2000 {
        client.replace("terraform.tfvars", &(version - 1).to_string(), &version.to_string());
        if version % 100 == 0 {
            assert_contains(&client.hover("main.tf", "var.replicas"), &version.to_string());
        }
    }
    let mut latest = 0;
    for params in client.publications("terraform.tfvars") {
        let Some(version) = params["version"].as_i64() else { continue };
        assert!(version >= latest);
        latest = version;
        let message = params["diagnostics"][0]["message"].as_str().unwrap();
        assert_contains(message, &format!("{} replicas are too many.", 1000 + version));
    }
    assert_eq!(latest, 1000);
}

#[test]
fn a_capable_client_is_asked_to_watch_files_and_shown_progress() {
    let folder = Folder::with(&[("a/main.tf", REPLICAS), ("b/main.tf", REPLICAS)]);
    let capabilities = json!({
        "workspace": { "didChangeWatchedFiles": { "dynamicRegistration": true } },
        "window": { "workDoneProgress": true },
    });
    let mut client = Client::start_with(&folder, json!({ "capabilities": capabilities }));
    client.wait_for(|message| message["params"]["value"]["kind"] == "end");
    assert_eq!(client.params_of("$/progress").next().unwrap()["value"]["kind"], "begin");
    let registration = client.params_of("client/registerCapability").next().unwrap();
    assert_eq!(registration["registrations"][0]["method"], "workspace/didChangeWatchedFiles");
}

#[test]
fn a_plain_client_is_asked_for_nothing() {
    let folder = Folder::with(&[("main.tf", REPLICAS)]);
    let mut client = Client::start(&folder);
    client.wait_until_idle();
    assert_eq!(client.received, [Value::Null; 0]);
}

#[test]
fn settings_apply_at_once_and_bad_ones_are_reported() {
    let folder = Folder::with(&[("main.tf", REPLICAS)]);
    let options = json!({ "initializationOptions": { "hover": false } });
    let mut client = Client::start_with(&folder, options);
    client.open("main.tf");
    assert_eq!(client.hover("main.tf", "var.replicas"), "");

    client.notify("workspace/didChangeConfiguration", json!({ "settings": { "tfcond": {} } }));
    assert_contains(&client.hover("main.tf", "var.replicas"), "unknown");

    let settings = json!({ "settings": { "tfcond": { "probe": "no" } } });
    client.notify("workspace/didChangeConfiguration", settings);
    let warning = client.wait_for(|message| message["method"] == "window/showMessage");
    assert_contains(warning["params"]["message"].as_str().unwrap(), "expected a boolean");
}
