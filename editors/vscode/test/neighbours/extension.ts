// Starts two more servers for the languages of its manifest, as another Terraform extension would.

import { LanguageClient } from "vscode-languageclient/node";

export async function activate(): Promise<void> {
  const options = { documentSelector: [{ scheme: "file", language: "opentofu" }] };
  await new LanguageClient("other", { command: "node", args: [process.env.TFCOND_NEIGHBOUR ?? ""] }, options).start();
  await new LanguageClient("tflint", { command: "tflint", args: ["--langserver"] }, options).start();
}
