// A second language server. Its answers have the shape of terraform-ls's, wherever it is asked.

import { Buffer } from "node:buffer";
import process from "node:process";
import { setTimeout } from "node:timers";

const start = { line: 0, character: 0 };
const answers = {
  initialize: () => ({
    capabilities: {
      textDocumentSync: 1,
      completionProvider: {},
      definitionProvider: true,
      signatureHelpProvider: { triggerCharacters: ["("] },
    },
  }),
  "textDocument/completion": () => ({
    isIncomplete: false,
    items: ["var.replicas", "var.theirs"].map((label) => ({ label, kind: 6 })),
  }),
  "textDocument/definition": ({ textDocument }) => [{ uri: textDocument.uri, range: { start, end: start } }],
  "textDocument/signatureHelp": () => ({ signatures: [{ label: "their_signature()" }] }),
};

let unread = Buffer.alloc(0);
process.stdin.on("data", (bytes) => {
  unread = Buffer.concat([unread, bytes]);
  for (;;) {
    const header = /^Content-Length: (\d+)\r\n\r\n/.exec(unread.toString("latin1"));
    const end = header ? header[0].length + Number(header[1]) : Infinity;
    if (unread.length < end) {
      return;
    }
    const { id, method, params } = JSON.parse(unread.subarray(header[0].length, end));
    unread = unread.subarray(end);
    if (method === "exit") {
      process.exit();
    }
    if (id !== undefined) {
      const body = JSON.stringify({ jsonrpc: "2.0", id, result: answers[method]?.(params) ?? null });
      // Slow enough for a user to ask again meanwhile.
      const delay = method === "textDocument/completion" ? 500 : 0;
      setTimeout(() => process.stdout.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`), delay);
    }
  }
});
