// Starts two more servers for the languages of its manifest, as another Terraform extension would.

import { LanguageClient } from "vscode-languageclient/node";

export async function activate(): Promise<void> {
  // The extension host takes its PATH from a login shell.
  const { TFCOND_NEIGHBOUR: other = "", TFCOND_TFLINT: tflint = "" } = process.env;
  const options = { documentSelector: [{ scheme: "file", language: "opentofu" }] };
  await new LanguageClient("other", { command: "node", args: [other] }, options).start();
  await new LanguageClient("tflint", { command: tflint, args: ["--langserver"] }, options).start();
}
